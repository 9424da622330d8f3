// Going from one selection to another, with the keyboard's focus always in view.

/** The class counts as in view if this much of its card is: the heading, and a line or two of words. */
const LEAST_CLASS_PIXELS = 150;

/** Select what an address names, and note where the reader was, for the Back button. */
function go(address) {
  const focused = document.activeElement;
  // Links have no id. They are made anew for each selection, so Back returns to the list that held them.
  history.replaceState({ focusId: focused.closest("[id]")?.id, scrollY }, "");
  if (new URL(address, location.href).hash !== location.hash) location.hash = address;
  else window.dispatchEvent(new CustomEvent("reselect"));
}

/** Scroll no further than it takes to see what the keys would act on. */
function revealFocus() {
  const focused = document.activeElement;
  if (focused === document.body) return;
  // The map is read with its labels and figures, and the tree's focus is on one of its rows.
  const row = byId(focused.getAttribute("aria-activedescendant"));
  for (const part of [focused.closest("#map-and-readout"), focused, row]) {
    part?.scrollIntoView({ block: "nearest" });
  }
}

/** If the class is off the screen, or the focus was on a link that is now gone, take the reader to it. */
function turnToClass(focused) {
  const card = byId("class-card");
  if (focused.id === "plot" || card.contains(focused)) return revealFocus();
  const { top } = card.getBoundingClientRect();
  const isInView = 0 <= top && top + LEAST_CLASS_PIXELS <= innerHeight;
  if (!isInView) card.scrollIntoView();
  if (isInView && focused.isConnected) revealFocus();
  else byId("class-heading").focus({ preventScroll: true });
}

/** Make a change to the page, and scroll so that one part of it stays where it was on the screen. */
function holdingStill(part, change) {
  const { top } = part.getBoundingClientRect();
  change();
  scrollBy(0, part.getBoundingClientRect().top - top);
}

/** Go back to the place and the focus that `go` noted. */
function returnTo({ focusId, scrollY }) {
  scrollTo(0, scrollY);
  const target = byId(focusId);
  const control = target?.matches("input, button, [tabindex]") ? target : target?.querySelector("a");
  if (control) control.focus({ preventScroll: true });
  else document.activeElement.blur();
  revealFocus();
}

/** Call `show` with the selection, now and whenever it changes. */
function followAddress(show) {
  /** `visit` is what `go` noted on leaving this address, or null if the reader has not been here. */
  function arrive(visit) {
    const focused = document.activeElement;
    const isBackInTree = visit?.focusId === "tree" && focused.id !== "tree";
    const showSelection = () => show({ ...selectionAt(location.hash), isBackInTree });
    // The class may be above the map and change its height, which would move the map from under the pointer.
    if (focused.id === "plot") holdingStill(focused, showSelection);
    else showSelection();
    if (visit) returnTo(visit);
    else turnToClass(focused);
  }
  history.scrollRestoration = "manual";
  window.addEventListener("hashchange", () => arrive(history.state));
  window.addEventListener("reselect", () => arrive(null));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.hash);
  });
  if (location.hash) arrive(null);
  else show(selectionAt(""));
}

/** The reader may have scrolled away from the focus, and zooming or turning the screen moves it. */
function keepFocusInView() {
  document.addEventListener("keydown", (event) => event.defaultPrevented && revealFocus());
  document.addEventListener("keyup", (event) => event.key === "Tab" && revealFocus());
  let width = innerWidth;
  window.addEventListener("resize", () => {
    // A phone changes its height as the reader scrolls.
    if (innerWidth !== width) revealFocus();
    width = innerWidth;
  });
}

/** A click on these changes what is under the pointer, so a second would land on something else. */
function ignoreDoubleClicks() {
  let isRepeatIgnored = false;
  function ignoreRepeat(event) {
    const isFirstClick = event.detail <= 1;
    if (isFirstClick) isRepeatIgnored = event.target.closest("a, #tree, #matches, #more, #plot") !== null;
    else if (isRepeatIgnored) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  for (const type of ["mousedown", "click"]) window.addEventListener(type, ignoreRepeat, { capture: true });
}

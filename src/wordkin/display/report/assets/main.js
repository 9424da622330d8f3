// Showing, in every view, the word or class that the address names.

const views = [new Tree(), new ClassPanel(), ...(text ? [new HeatMap()] : [])];
new Search();

function showSelection() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const word = words.indexOf(asked.get("word"));
  let place = word < 0 ? labels.indexOf(asked.get("class")) : classOf(word);
  if (place < 0) place = commonestClass({ start: 0, stop: classCount });
  const focused = document.activeElement;
  for (const view of views) view.show(place, word);
  // A link that has just been followed is gone, and the keyboard would be sent back to the top.
  if (!focused.isConnected) byId("class-card").focus({ preventScroll: true });
}

window.addEventListener("hashchange", () => {
  showSelection();
  // Where the cards are stacked, the class may be off the screen. The map stays put while it is in use.
  if (document.activeElement.id !== "plot") byId("class-heading").scrollIntoView({ block: "nearest" });
});
showSelection();

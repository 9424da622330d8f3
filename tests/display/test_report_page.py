"""The report page as its reader meets it, in Chromium and in Firefox."""

import itertools
import re

import oracles
import pytest
from browsers import PROGRAMS, browser_program
from helpers import MESSY, planted_text, write_text
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect, sync_playwright

import wordkin
from wordkin.display.report import neighbours

DESKTOP = {"width": 1440, "height": 900}
LAPTOP = {"width": 1366, "height": 650}
PHONE = {"width": 390, "height": 500}
LAPTOP_AT_200_PERCENT = {"width": 683, "height": 325}
AWKWARD = [
    *["</script>", "<!--", "<script>", "<b>bold</b>", "{{x}}", "{%", "&amp;", "__proto__", "constructor"],
    *['"', "\\", "%41+#&=", "a\u2028b", "a\x00b", "\u00a0", "\u202eabc", "שלום", "猫", "🐈"],
]
LONG_WORDS = [
    *["Donaudampfschifffahrtsgesellschaft", "Donaudampfschifffahrtskapitän", "KRAFTFAHRZEUG-HAFTPFLICHT"],
    *["epäjärjestelmällisyydellänsäkään", "Çekoslovakyalılaştıramadıklarımız", "ngingakuthengiselanga"],
]


@pytest.fixture(scope="module", params=PROGRAMS)
def tab(request):
    """One tab serves all of a browser's tests, since Firefox takes seconds to open another."""
    name = request.param
    program = browser_program(name)
    with sync_playwright() as playwright:
        # This channel drives Mozilla's own Firefox, through WebDriver BiDi.
        channel = "moz-firefox" if name == "firefox" else None
        browser = getattr(playwright, name).launch(executable_path=program, channel=channel)
        try:
            page = browser.new_page(offline=True)
        except BrowserError as error:
            if name != "firefox" or "unknown command" not in error.message:
                raise
            pytest.skip("this Firefox is too old for this Playwright: see the pin in pyproject.toml")
        page.set_default_timeout(15_000)
        yield page


@pytest.fixture
def open_report(tab, tmp_path):
    """Write a report and open it. The test fails if the page has an error or requests anything."""
    path, faults = tmp_path / "report.html", []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def write_and_open(classes, text=None, *, window=DESKTOP, address=""):
        wordkin.write_report(classes, path, text)
        tab.set_viewport_size(window)
        tab.emulate_media(color_scheme="light")
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri() + address)
        settle(tab)
        return tab

    yield write_and_open
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def planted(class_count, sentences=1500):
    """Make a text and its classes. Class 7 has one word, which is "7_0"."""
    text = planted_text(class_count, 1, sentences)
    return {word: int(word.split("_")[0]) for sentence in text for word in sentence}, text


def settle(page):
    """Wait until the page has acted on a new address or size, and has been drawn."""
    page.evaluate(
        """async () => {
            await new Promise((done) => setTimeout(done));
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        }"""
    )


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def go_back(page):
    """Playwright's own `go_back` waits for a load, which Firefox does not report within one page."""
    page.evaluate("new Promise((done) => { addEventListener('hashchange', () => done()); history.back(); })")
    settle(page)


def boxes(page, selector):
    return page.eval_on_selector_all(
        selector, "all => all.map((one) => one.getBoundingClientRect().toJSON())"
    )


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def focus_box(page):
    """Find where the keys act, which in the tree is the cursor's row, and check that it is on the screen."""
    is_in_tree = page.evaluate("document.activeElement.id") == "tree"
    (box,) = boxes(page, "#tree .cursor" if is_in_tree else "body :focus")
    assert -1 <= box["top"] < box["bottom"] <= page.viewport_size["height"] + 1
    return box


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def matches(page, query):
    page.fill("#query", query)
    return texts(page, "#matches li > bdi")


def choose(page, word):
    page.fill("#query", word)
    page.keyboard.press("Enter")
    page.locator("#found bdi").filter(has_text=re.compile(f"^{re.escape(word)}$")).wait_for()


def rows(page):
    return [row.split() for row in texts(page, "#tree-rows .sample")]


def test_a_class_shows_its_words_and_neighbours(open_report):
    page = open_report({"the": 7, "cat": 3, "dog": 3}, [["the", "dog"]] * 3 + [["big", "cat", "the"]])
    choose(page, "cat")
    expect(page.locator("#class-heading")).to_have_text("Class 3")
    assert texts(page, "#members li > *") == ["dog", "3", "cat", "1"]
    assert texts(page, "#before-classes li") == ["the 75%", "words with no class25%"]
    assert texts(page, "#after-classes li") == ["line end75%", "the 25%"]
    assert texts(page, "#before-words li") == ["the3", "big1"]
    page.click("#before-words a")
    expect(page.locator("#class-heading")).to_have_text("Class 7")
    expect(page.locator("#class-heading")).to_be_focused()
    go_back(page)
    expect(page.locator("#members .found bdi")).to_have_text("cat")


def test_search_order_and_keys(open_report):
    sentence = ["dismay"] * 9 + ["mayor"] * 5 + ["Maybe"] * 6 + ["may"] * 3 + ["May", "Straße", "οδός", "كَتَبَ"]
    page = open_report({word: len(word) for word in sentence}, [sentence])
    page.keyboard.press("/")
    page.keyboard.type("May")
    assert texts(page, "#matches li > bdi") == ["May", "may", "Maybe", "mayor", "dismay"]
    for key in ["ArrowDown"] * 9 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#found")).to_have_text("dismay is word 1 of this class, seen 9 times.")
    assert [matches(page, query) for query in (" STRASS", "ΟΔΟΣ", "كتب")] == [["Straße"], ["οδός"], ["كَتَبَ"]]
    assert matches(page, "toString") == []
    expect(page.locator("#match-count")).to_have_text("No word matches.")


def test_awkward_words_and_file_names_stay_text(open_report, tmp_path):
    name = "<b>{{x}}&amp;<!--"
    classes = write_text(tmp_path / f"{name}.tsv", [(word, "0") for word in AWKWARD])
    page = open_report(classes, write_text(tmp_path / f"{name}.txt", [AWKWARD]))
    assert sorted(texts(page, "#members bdi")) == sorted(AWKWARD)
    assert (page.title(), texts(page, "h1")) == (f"{name}.tsv · wordkin", [f"{name}.tsv"])
    assert texts(page, "#figures bdi") == [f"{name}.txt"]
    assert page.locator("b").count() == 0
    assert page.locator('#members [data-code="2028"]').count() == 1
    for word in AWKWARD:
        assert matches(page, word)[0] == word
        press(page, "Enter")
        assert texts(page, "#found bdi") == [word]


def test_right_to_left_words_keep_their_places(open_report):
    page = open_report(dict.fromkeys(["אחד", "שני", "\u2069\u202eab", "cd", "ef"], 0))
    lefts = [word.bounding_box()["x"] for word in page.locator("#tree-rows bdi").all()]
    assert len(lefts) == 5
    assert lefts == sorted(lefts)


def test_the_policy_refuses_any_other_script(tab, tmp_path):
    path = tmp_path / "page.html"
    wordkin.write_report(MESSY / "init.tsv", path)
    path.write_bytes(path.read_bytes() + b"<script>window.ran = true</script>")
    tab.goto(path.as_uri())
    expect(tab.locator("#class-heading")).to_contain_text("Class")
    assert tab.evaluate("window.ran") is None
    assert "default-src 'none'" in tab.get_attribute("meta[http-equiv]", "content")


def test_the_tree_of_a_paths_file_folds_and_follows_the_selection(open_report, tmp_path):
    (tmp_path / "paths").write_text("0000\ta\t9\n00011\tb\t5\n0110\tc\t7\n11\td\t2\n")
    page = open_report(tmp_path / "paths")
    assert rows(page) == [["a"], ["b"], ["c"], ["d"]]
    assert texts(page, "#members li") == ["a9"]
    assert not any("tree" in addition or "count" in addition for addition in texts(page, "#additions li"))
    page.press("#tree", "ArrowLeft")
    assert rows(page) == [["a", "b"], ["c"], ["d"]]
    page.get_by_title("Fold 3 classes").click()
    assert rows(page) == [["a", "c", "b"], ["d"]]
    choose(page, "c")
    assert rows(page) == [["a", "b"], ["c"], ["d"]]
    assert texts(page, "#tree [aria-selected=true]") == ["c "]
    for key in "Home", "ArrowRight", "ArrowDown", "Enter":
        page.press("#tree", key)
    expect(page.locator("#class-heading")).to_have_text("Class 00011")


def test_a_tree_may_be_a_long_chain(open_report, tmp_path):
    (tmp_path / "paths").write_text("".join(f"{'1' * depth}0\tw{depth}\t1\n" for depth in range(1500)))
    page = open_report(tmp_path / "paths")
    choose(page, "w1499")
    expect(page.locator("#tree [aria-selected=true]")).to_be_in_viewport()


def test_many_classes_and_words_without_a_text(open_report):
    page = open_report({f"w{n}": min(n, 19_999) for n in range(20_200)})
    assert len(texts(page, "#additions li")) == 4
    choose(page, "w20199")
    expect(page.locator("#tree [aria-selected=true]")).to_contain_text("w19999")
    assert page.locator("body *").count() < 2000
    page.click("#more")
    assert texts(page, "#members bdi") == [f"w{n}" for n in range(19_999, 20_200)]
    expect(page.locator("#more")).to_be_hidden()


def cell_position(page, row, column, side):
    (plot,) = boxes(page, "#plot")
    return {"x": (column + 0.5) * plot["width"] / side, "y": (row + 0.5) * plot["height"] / side}


def test_each_cell_of_the_heat_map(open_report):
    sentences = [list("abc")] * 4 + [list("bab")] * 2 + [list("cca")]
    page, bigrams = open_report({"a": 0, "b": 1, "c": 2}, sentences), oracles.count_bigrams(sentences)
    order = texts(page, "#row-labels a")
    assert order == texts(page, "#column-labels a") == [word for (word,) in rows(page)]
    page.select_option("#measure", "count")
    pixels = page.evaluate(
        "[...document.querySelector('#cells').getContext('2d').getImageData(0, 0, 3, 3).data]"
    )
    green_of = {}
    for row, first in enumerate(order):
        for column, second in enumerate(order):
            times = bigrams[first, second]
            page.hover("#plot", position=cell_position(page, row, column, 3))
            assert texts(page, "#tip bdi") == [first, second]
            expect(page.locator("#tip .figures")).to_have_text(re.compile(f"^{times or 'never'}"))
            green_of[times] = pixels[4 * (3 * row + column) + 1]
    assert green_of[0] > green_of[1] > green_of[2] > green_of[4] > green_of[6]
    page.click("#plot", position=cell_position(page, order.index("a"), order.index("b"), 3))
    expect(page.locator("#class-heading")).to_have_text("Class 0")
    # Of 28 bigrams, 7 start with a and 8 end with b, so chance gives 2.
    assert texts(page, "#readout .figures span") == [
        "6 times",
        "86% of the row",
        "3× commoner than by chance",
    ]


@pytest.mark.parametrize("band", [1, 2])
def test_a_large_heat_map_zooms_and_moves(open_report, monkeypatch, band):
    monkeypatch.setattr(neighbours, "MOST_MAP_ROWS", 300 // band)
    classes, sentences = planted(300)
    page, bigrams = open_report(classes, sentences), oracles.count_bigrams(sentences)

    def check_readout(classes_in_cell):
        first, second = (side.split() for side in texts(page, "#readout .sample"))
        assert len(first) == len(second) == classes_in_cell
        times = sum(bigrams[a, b] for a in first for b in second)
        assert texts(page, "#readout .figures span")[0].split()[0] == str(times or "never")
        return times

    assert check_readout(2) > 0
    page.press("#plot", "Enter")
    assert check_readout(band) > 0
    page.press("#plot", "ArrowDown")
    check_readout(band)
    page.click("#plot")
    page.mouse.down()
    before = texts(page, "#row-labels a")
    assert len(set(before)) == len(before) == int(page.get_attribute("#cells", "width")) < 50
    page.hover("#plot", position={"x": 5, "y": 5})
    page.mouse.up()
    assert texts(page, "#row-labels a") != before
    page.press("#plot", "Escape")
    expect(page.locator("#cells")).to_have_attribute("width", "150")


def test_a_narrow_screen(open_report):
    sentence = ["x" * 500, "y" * 500, "z"]
    page = open_report({word: place for place, word in enumerate(sentence)}, [sentence])
    page.set_viewport_size({"width": 320, "height": 600})
    choose(page, sentence[0])
    matches(page, "y")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_page_follows_the_dark_setting(open_report):
    page = open_report(*planted(3, 10))
    light = page.evaluate("document.querySelector('#cells').toDataURL()")
    page.emulate_media(color_scheme="dark")
    if not page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches"):
        pytest.skip("Playwright cannot make this browser dark")
    settle(page)
    assert page.evaluate("document.querySelector('#cells').toDataURL()") != light


def pointed_at(page):
    """List the words of the row and of the column under the pointer."""
    return [side.split() for side in texts(page, "#tip .sample")]


def test_each_label_of_the_map_is_level_with_its_own_class(open_report):
    page = open_report(*planted(200), window=LAPTOP, address="#class=77")
    (plot,) = boxes(page, "#plot")
    for axis, selector in enumerate(["#row-labels a", "#column-labels a"]):
        labels, places = texts(page, selector), boxes(page, selector)
        assert len(labels) > 10
        assert "77_0" in labels
        for label, (x, y) in zip(labels, map(middle, places), strict=True):
            page.mouse.move(*[(plot["x"] + 9, round(y)), (round(x), plot["y"] + 9)][axis])
            assert pointed_at(page)[axis][0] == label
        start, end = [("top", "bottom"), ("left", "right")][axis]
        assert all(one[end] <= other[start] + 0.1 for one, other in itertools.pairwise(places))


def test_zooming_after_a_drag_stays_where_the_drag_ended(open_report):
    page = open_report(*planted(200))
    page.focus("#plot")
    press(page, "Enter", *["Shift+ArrowUp", "Shift+ArrowLeft"] * 2)
    (plot,) = boxes(page, "#plot")
    before = set(texts(page, "#row-labels a"))
    for _ in range(2):
        page.mouse.move(plot["right"] - 9, plot["bottom"] - 9)
        page.mouse.down()
        page.mouse.move(plot["left"] + 9, plot["top"] + 9, steps=2)
        page.mouse.up()
    dragged_to = [set(texts(page, f"#{axis}-labels a")) for axis in ("row", "column")]
    assert not before & dragged_to[0]
    press(page, "+")
    assert set(texts(page, "#row-labels a")) < dragged_to[0]
    assert set(texts(page, "#column-labels a")) < dragged_to[1]


def test_the_readout_holds_still_while_the_pointer_goes_to_its_links(open_report):
    page = open_report(*planted(12, 100))
    readout, link = texts(page, "#readout"), page.locator("#readout a").last
    label = link.text_content().split("_")[0]
    for row in range(0, 12, 3):
        page.hover("#plot", position=cell_position(page, row, 1, 12))
        assert texts(page, "#readout") == readout
    link.click()
    expect(page.locator("#class-heading")).to_have_text(f"Class {label}")
    expect(page.locator("#tip")).to_be_hidden()


@pytest.mark.parametrize("band", [1, 4])
def test_a_click_on_a_block_lands_on_the_class_that_is_marked_there(open_report, monkeypatch, band):
    monkeypatch.setattr(neighbours, "MOST_MAP_ROWS", 400 // band)
    page = open_report(*planted(400), window=LAPTOP)
    (plot,) = boxes(page, "#plot")
    # Neighbours in the tree take each place in a block in turn.
    for _ in range(4):
        page.click("#next")
        page.press("#plot", "Escape")
        settle(page)
        word, heading = texts(page, "#members bdi")[0], texts(page, "#class-heading")
        for _ in ("zoom", "select"):
            (row,) = boxes(page, "#row-mark")
            page.mouse.click(plot["x"] + 9, round(middle(row)[1]))
            settle(page)
            assert texts(page, "#readout bdi")[0] == word
        assert texts(page, "#class-heading") == heading


def test_the_map_and_its_readout_fit_a_laptop(open_report):
    classes, sentences = planted(200)
    page = open_report(classes, [*sentences, ["unlisted"]], window=LAPTOP)
    expect(page.locator(".notice")).to_be_visible()
    for part in "#map", "#readout":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("window", [PHONE, LAPTOP_AT_200_PERCENT], ids=["phone", "zoomed"])
def test_the_focus_follows_a_choice_in_the_tree_and_back_returns(open_report, window):
    page = open_report(*planted(12, 100), window=window)
    page.focus("#tree")
    press(page, "End")
    row = texts(page, "#tree .cursor")
    press(page, "Enter")
    focus_box(page)
    expect(page.locator("#class-heading")).to_be_focused()
    assert texts(page, "#members bdi") == row[0].split()
    go_back(page)
    expect(page.locator("#tree")).to_be_focused()
    focus_box(page)
    assert texts(page, "#tree .cursor") == row


@pytest.mark.parametrize("window", [LAPTOP, PHONE, LAPTOP_AT_200_PERCENT], ids=["laptop", "phone", "zoomed"])
def test_tab_follows_the_page_and_stays_in_view(open_report, window):
    page = open_report(*planted(3, 20), window=window)
    page.focus("#query")
    cards = []
    while not page.locator("#readout a:focus").count():
        assert len(cards) < 60, "Tab never reaches the readout"
        press(page, "Tab")
        focus_box(page)
        cards.append(page.evaluate("document.activeElement.closest('.card').id"))
    corners = [boxes(page, f"#{card}")[0] for card, _ in itertools.groupby(cards)]
    assert len(corners) == 3
    assert corners == sorted(corners, key=lambda box: (box["top"], box["left"]))


def test_keys_and_zooming_bring_the_focus_back_into_view(open_report):
    page = open_report(*planted(30, 100), window=LAPTOP)
    page.focus("#plot")
    page.set_viewport_size(LAPTOP_AT_200_PERCENT)
    settle(page)
    focus_box(page)
    for part, far_end in ("#plot", 0), ("#tree", 9999):
        page.focus(part)
        page.evaluate("(y) => scrollTo(0, y)", far_end)
        press(page, "ArrowDown")
        focus_box(page)


def test_the_focus_stays_in_view_after_a_search_and_after_showing_more(open_report):
    page = open_report({f"w{n}": 0 for n in range(300)}, window=PHONE)
    choose(page, "w7")
    settle(page)
    focus_box(page)
    expect(page.locator("#found")).to_be_in_viewport()
    page.press("#more", "Enter")
    focus_box(page)
    assert texts(page, ":focus") == ["w60"]


def test_neighbours_are_before_and_after_whichever_way_the_text_runs(open_report):
    sentence = ["הילד", "קורא", "ספר"]
    page = open_report({word: n for n, word in enumerate(sentence)}, [sentence], address="#word=קורא")
    assert texts(page, "#neighbours h3, #neighbours bdi") == [
        *["Classes before it", "הילד", "Words before it", "הילד"],
        *["Classes after it", "ספר", "Words after it", "ספר"],
    ]
    assert texts(page, "#readout .side") == ["firstקורא ", "thenספר "]


def test_lists_of_words_start_on_the_right_in_a_right_to_left_text(open_report):
    page = open_report(dict.fromkeys(["أحمد", "2024", "فاطمة"], 0))
    for words in "#members bdi", "#tree-rows bdi":
        first, second, third = (box["x"] for box in boxes(page, words))
        assert first > second > third
    # A word in digits or Latin letters is set off from its neighbours like any other.
    drawn = boxes(page, "#tree-rows bdi")
    assert all(one["left"] - other["right"] > 4 for one, other in itertools.pairwise(drawn))


def test_an_address_that_names_nothing_here_says_so(open_report):
    classes = {"the": 0, "Monday": 1, "AT": 2, "AT&T": 3, "C++": 4, "100%": 5}
    page = open_report(classes, address="#class=999")
    assert texts(page, "#problem") == ["There is no class “999” here. Class 0 is shown instead."]
    for address, label, problem in [
        ("word=monday", 1, "There is no word “monday” here. “Monday” is shown instead."),
        ("word=<b>yak", 0, "There is no word “<b>yak” here. Class 0 is shown instead."),
        ("Monday", 0, "The address names no word or class. Class 0 is shown instead."),
        *[(f"word={word}", label, "") for word, label in classes.items()],
    ]:
        page.evaluate("(address) => { location.hash = address; }", address)
        settle(page)
        assert texts(page, "#problem, #class-heading") == [problem, f"Class {label}"]


def test_search_finds_what_a_keyboard_makes_hard_to_type(open_report):
    typed_for = {"أحمد": "احمد", "إلى": "الي", "Łódź": "lodz", "don’t": "don't", "l'eau": "l’eau"}
    typed_for |= {"ƙasa": "kasa", "Søren": "soren", "Đà": "da", "می\u200cروم": "ميروم", "צה״ל": 'צה"ל'}
    typed_for |= {"été": "ete", "cœur": "coeur"}
    page = open_report(dict.fromkeys(typed_for, 0))
    assert {word: matches(page, typed) for word, typed in typed_for.items()} == {w: [w] for w in typed_for}


def test_the_word_that_was_searched_for_is_among_those_shown(open_report):
    words = [f"w{n}" for n in range(700)]
    page = open_report(dict.fromkeys(words, 0))
    for rank, after_the_first in (59, []), (60, ["w60"]), (600, ["… 540 more …", "w600"]):
        choose(page, words[rank])
        assert texts(page, "#members li") == words[:60] + after_the_first
        assert texts(page, "#members .found") == [words[rank]]
    page.click("#more")
    assert texts(page, "#members li") == [*words[:540], "… 60 more …", "w600"]
    page.click("#more")
    assert texts(page, "#members li") == words


@pytest.mark.parametrize("window", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_long_words_are_shown_whole(open_report, window):
    sentence = ["a", "Donaudampfschifffahrtsgesellschaft", "b", "example.org/" + "long/" * 30, "c"]
    page = open_report(dict.fromkeys(sentence, 0), [sentence], window=window)
    choose(page, sentence[3])
    matches(page, "a")
    shown = "#members bdi, #found bdi, .neighbour-words bdi, #matches li > bdi"
    assert (
        page.eval_on_selector_all(shown, "all => all.filter((e) => e.scrollWidth > e.clientWidth).length")
        == 0
    )
    assert max(box["right"] for box in boxes(page, shown)) < window["width"]


def long_words(class_count):
    """Make a text and its classes, each of which has one long word."""
    words = [f"{word}{n}" for n, word in zip(range(class_count), itertools.cycle(LONG_WORDS))]
    return {word: n for n, word in enumerate(words)}, [words, words[::-1], words[::2]]


def whole_words(page, selector):
    """List the words of which every letter can be seen, inside its own box and that of its row."""
    return page.eval_on_selector_all(
        selector,
        """all => all.filter((word) => {
            const letters = document.createRange();
            letters.selectNodeContents(word);
            const { top, right, bottom } = letters.getBoundingClientRect();
            return [word, word.closest("[role=treeitem], li, p")]
                .map((holder) => holder.getBoundingClientRect())
                .every((box) => box.top < top + 2 && right < box.right + 1 && bottom < box.bottom + 2);
        }).map((word) => word.textContent)""",
    )


@pytest.mark.parametrize("window", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize("has_text", [True, False], ids=["tree", "list"])
def test_long_words_are_whole_in_the_tree_and_among_the_neighbours(open_report, window, has_text):
    classes, sentences = long_words(24)
    page = open_report(classes, sentences if has_text else None, window=window)
    page.focus("#tree")
    for key in "Home", "PageDown", "End":
        press(page, key)
        focus_box(page)
        first_words = "main .sample > bdi:first-child"
        assert whole_words(page, first_words) == texts(page, first_words) != []
        drawn = sorted(boxes(page, "#tree-rows > *"), key=lambda box: box["top"])
        assert all(abs(upper["bottom"] - lower["top"]) < 0.1 for upper, lower in itertools.pairwise(drawn))


def test_the_cursor_stays_in_view_when_rows_grow_in_a_narrower_window(open_report):
    page = open_report(long_words(60)[0], window={"width": 700, "height": 500})
    page.focus("#tree")
    press(page, "End")
    page.set_viewport_size({"width": 280, "height": 500})
    expect(page.locator("#tree .cursor")).to_be_in_viewport(ratio=0.99)


def test_the_keys_and_a_tap_spell_out_each_label_of_the_map(open_report):
    page = open_report(*long_words(6), window=PHONE | {"width": 320})
    labels, first_words = texts(page, "#row-labels a"), "#readout .sample > bdi:first-child"
    page.focus("#plot")
    press(page, "Shift+ArrowUp", "Shift+ArrowLeft")
    for label in labels:
        assert whole_words(page, first_words) == [label, label]
        press(page, "ArrowDown", "ArrowRight")
    for axis, place in ("row", 1), ("column", 4):
        page.locator(f"#{axis}-labels a").nth(place).click()
        settle(page)
        assert whole_words(page, first_words)[0] == labels[place]
        expect(page.locator("#readout")).to_be_in_viewport(ratio=0.99)


def test_the_map_holds_still_when_the_class_above_it_changes_height(open_report):
    many = [f"w{n}" for n in range(24)]
    classes = {"a": 0} | dict.fromkeys(many, 1)
    page = open_report(classes, [["a", word, "a"] for word in many], window=PHONE | {"height": 1200})
    page.evaluate("scrollTo(0, 9999)")
    (plot,) = boxes(page, "#plot")
    row = texts(page, "#row-labels a").index("w0")
    page.click("#plot", position=cell_position(page, row, 0, 2))
    expect(page.locator("#class-heading")).to_have_text("Class 1")
    settle(page)
    assert boxes(page, "#plot")[0]["top"] == pytest.approx(plot["top"], abs=1)


def test_the_map_and_its_readout_fit_a_zoomed_window(open_report):
    page = open_report(*planted(12, 100), window=LAPTOP_AT_200_PERCENT)
    page.focus("#plot")
    press(page, "ArrowDown")
    for part in "#map", "#readout":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_the_forks_are_explained_and_large_enough_to_hit(open_report):
    page = open_report(*planted(60, 300))
    forks = boxes(page, "#forks > *")
    assert len(forks) >= 15
    assert min(min(box["width"], box["height"]) for box in forks) >= 24
    forks.sort(key=lambda box: box["top"])
    assert all(upper["bottom"] <= lower["top"] + 0.1 for upper, lower in itertools.pairwise(forks))
    expect(page.locator("#tree-advice")).to_contain_text("to fold")


def test_a_double_click_does_what_one_click_does(open_report):
    page = open_report(*planted(60, 300))
    if page.context.browser.browser_type.name == "firefox":
        pytest.skip("Playwright sends Firefox two single clicks for a double one")
    heading = texts(page, "#class-heading")
    page.dblclick("#plot", position={"x": 9, "y": 9})
    page.locator("#tree-rows > :has(.badge)").last.dblclick()
    settle(page)
    assert texts(page, "#class-heading") == heading
    assert page.evaluate("location.hash + getSelection()") == ""
    expect(page.locator("#plot")).to_have_class(re.compile("zoomed"))
    # A button stays where it is, so each click on it counts.
    page.dblclick("#zoom-out")
    expect(page.locator("#plot")).not_to_have_class(re.compile("zoomed"))

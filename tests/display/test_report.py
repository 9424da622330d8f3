"""The report's data against brute force, and its page in a browser."""

import json
import os
import re
import shutil
from collections import Counter

import oracles
import pytest
from helpers import BASE, MESSY, fail, planted_text, small_texts, succeed, write_text
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

import wordkin
from wordkin.display.report import neighbours

CLASSES = MESSY / "init.tsv"
AWKWARD = [
    *["</script>", "<!--", "<script>", "<b>bold</b>", "{{x}}", "{%", "&amp;", "__proto__", "constructor"],
    *['"', "\\", "%41+#&=", "a\u2028b", "a\x00b", "\u00a0", "\u202eabc", "שלום", "猫", "🐈"],
]


def data_of(path):
    (data,) = re.findall('<script id="data" type="application/json">(.*?)</script>', path.read_text("utf-8"))
    return json.loads(data)


def planted(classes, words_per_class, sentences):
    text = planted_text(classes, words_per_class, sentences)
    return {word: int(word.split("_")[0]) for sentence in text for word in sentence}, text


def check_against_brute_force(data, classes, sentences, min_count=1, band=1):
    bigrams = oracles.count_bigrams(sentences, min_count)
    words, counts, paths = (data["classes"][key] for key in ("words", "counts", "paths"))
    labels = map(int, data["classes"]["labels"])
    assert {word: label for label, members in zip(labels, words, strict=True) for word in members} == classes
    assert paths == sorted(set(paths))
    assert data["text"]["events"] == bigrams.total()
    place_of = {word: place for place, members in enumerate(words) for word in members}
    place_of["\n"] = len(words) + 1

    for place, members in enumerate(words):
        frequencies = [sum(n for (first, _), n in bigrams.items() if first == word) for word in members]
        assert counts[place] == frequencies == sorted(frequencies, reverse=True)
        for side, own in ("left", 1), ("right", 0):
            by_class, by_word = Counter(), Counter()
            for pair, n in bigrams.items():
                if pair[own] in members:
                    by_class[place_of.get(pair[1 - own], len(words))] += n
                    by_word[pair[1 - own]] += n
            del by_word["\n"], by_word[" "]
            check_commonest(data["text"][side]["classes"][place], by_class, neighbours.NEIGHBOUR_CLASSES)
            check_commonest(data["text"][side]["words"][place], by_word, neighbours.NEIGHBOUR_WORDS)

    cells = Counter()
    for (first, second), n in bigrams.items():
        if first in classes and second in classes:
            cells[place_of[first] // band, place_of[second] // band] += n
    bands = range((len(words) - 1) // band + 1)
    assert data["text"]["map"] == {"band": band, "cells": [[cells[a, b] for b in bands] for a in bands]}


def check_commonest(listed, expected, top):
    """Ties may fall either way."""
    assert [n for _, n in listed] == [n for _, n in expected.most_common(top)]
    assert dict(listed).items() <= expected.items()
    assert len(dict(listed)) == len(listed)


@given(small_texts, st.dictionaries(st.sampled_from("abcdefghxy"), st.integers(-1, 9)), st.integers(1, 2))
def test_data_of_small_texts(tmp_path_factory, sentences, classes, min_count):
    """Some words have no class, some are under the minimum count, and some classes are never seen."""
    sentences, classes = [*sentences, ["a"], ["a"]], {"a": 0, **classes}
    path = tmp_path_factory.getbasetemp() / "small.html"
    wordkin.write_report(classes, path, sentences, min_count=min_count, as_is=True)
    check_against_brute_force(data_of(path), classes, sentences, min_count)


@pytest.mark.parametrize(("most_rows", "band"), [(20, 1), (19, 2), (7, 3)])
def test_data_with_more_neighbours_and_classes_than_are_shown(tmp_path, monkeypatch, most_rows, band):
    monkeypatch.setattr(neighbours, "MOST_MAP_ROWS", most_rows)
    sentences = planted_text(20, 8, 200)
    classes = {word: place % 20 for place, word in enumerate(sorted(set().union(*sentences)))}
    wordkin.write_report(classes, tmp_path / "page", sentences)
    check_against_brute_force(data_of(tmp_path / "page"), classes, sentences, band=band)


def test_every_form_of_input_gives_the_same_page(tmp_path):
    classes, counts = wordkin.read_classes(CLASSES), wordkin.count(BASE)
    sentences = (line.split() for line in BASE.read_text().splitlines())
    pages = set()
    for some_classes, text in (CLASSES, counts), (classes, sentences), (dict(classes), [counts]):
        wordkin.write_report(some_classes, tmp_path / "page", text, title="Base")
        pages.add((tmp_path / "page").read_bytes())
    assert len(pages) == 1


def test_the_command_gives_the_same_bytes_anywhere(tmp_path):
    classes, sentences = planted(12, 5, 100)
    text = write_text(tmp_path / "text.txt", sentences)
    class_file = write_text(tmp_path / "classes.tsv", [(word, str(n)) for word, n in classes.items()])
    arguments = ["classes", "report", class_file, text, "--min-count", 9, "--threads", 3, "-o", "-"]
    page = succeed(*arguments, env={"PYTHONHASHSEED": "1", "LC_ALL": "C"}).stdout
    wordkin.write_report(class_file, tmp_path / "page", text, min_count=9, threads=1)
    assert page == (tmp_path / "page").read_bytes()
    assert b"text.txt" in page
    assert tmp_path.name.encode() not in page


def test_the_command_needs_no_text_and_names_flags_in_its_errors():
    assert b"<title>Mine " in succeed("classes", "report", CLASSES, "--title", "Mine", "-o", "-").stdout
    assert "--min-count must be" in fail("classes", "report", CLASSES, BASE, "--min-count", 0, "-o", "-")


def test_a_text_keeps_the_tree_of_a_paths_file_and_replaces_its_counts(tmp_path):
    (tmp_path / "paths").write_text("11\tb\t1\n000\tc\t9\n000\ta\t1\n01\td\t1\n")
    wordkin.write_report(tmp_path / "paths", tmp_path / "page", [list("abadb")])
    assert data_of(tmp_path / "page")["classes"] == {
        "labels": ["000", "01", "11"],
        "paths": ["000", "01", "11"],
        "words": [["a", "c"], ["d"], ["b"]],
        "counts": [[2, 0], [1], [2]],
    }


def test_a_file_name_need_not_be_utf8(tmp_path):
    wordkin.write_report(shutil.copy(CLASSES, tmp_path / os.fsdecode(b"caf\xe9")), tmp_path / "page")
    assert "<title>caf" in (tmp_path / "page").read_text("utf-8")


def test_the_page_and_a_warning_tell_of_a_text_that_differs(tmp_path, caplog):
    wordkin.write_report({"cat": 0, "dog": 0, "yak": 1}, tmp_path / "page", BASE)
    page = (tmp_path / "page").read_text("utf-8")
    assert "The classes lack 7 words of the text" in page
    assert "lacks 1 word of the classes" in page
    assert caplog.text.count("lack 7 words") == 1


def test_the_destination_is_checked_first(tmp_path):
    assert "does not exist" in fail("classes", "report", "missing.tsv", "-o", tmp_path / "no" / "page")
    classes, text = shutil.copy(CLASSES, tmp_path), shutil.copy(BASE, tmp_path)
    for output in classes, text:
        with pytest.raises(wordkin.OutputError, match="also an input"):
            wordkin.write_report(classes, output, tmp_path.glob("*.txt"))


@pytest.mark.parametrize(
    ("classes", "text", "message"),
    [
        ({}, None, "no classes"),
        ({"yak": 0}, BASE, "None of the text's words"),
        (BASE, CLASSES, "base.txt:1: expected"),
        (CLASSES, MESSY / "latin1.txt", "`encoding`"),
        (CLASSES, iter([["the", "cat"], "a dog"]), "sentence 2 is the string"),
    ],
)
def test_bad_input_leaves_no_page(tmp_path, classes, text, message):
    with pytest.raises(wordkin.InputError, match=message):
        wordkin.write_report(classes, tmp_path / "page", text)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(browser, tmp_path):
    """Write a report and open it. The test fails if the page has an error or requests anything."""
    path, faults = tmp_path / "report.html", []
    with browser.new_context(viewport={"width": 1440, "height": 900}, offline=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

        def write_and_open(classes, text=None):
            wordkin.write_report(classes, path, text)
            page.goto(path.as_uri())
            return page

        yield write_and_open
    assert faults == []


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
    assert texts(page, "#left-classes li") == ["the 75%", "words with no class25%"]
    assert texts(page, "#right-classes li") == ["line end75%", "the 25%"]
    assert texts(page, "#left-words li") == ["the3", "big1"]
    page.click("#left-words a")
    expect(page.locator("#class-heading")).to_have_text("Class 7")
    expect(page.locator("#class-card")).to_be_focused()
    page.go_back()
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
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.evaluate("new Promise(requestAnimationFrame)")
        assert texts(page, "#found bdi") == [word]


def test_right_to_left_words_keep_their_places(open_report):
    page = open_report(dict.fromkeys(["אחד", "שני", "\u2069\u202eab", "cd", "ef"], 0))
    lefts = [word.bounding_box()["x"] for word in page.locator("#tree-rows bdi").all()]
    assert len(lefts) == 5
    assert lefts == sorted(lefts)


def test_the_policy_refuses_any_other_script(browser, tmp_path):
    wordkin.write_report(CLASSES, tmp_path / "page.html")
    with browser.new_page() as page:
        page.set_content((tmp_path / "page.html").read_text("utf-8") + "<script>window.ran = true</script>")
        expect(page.locator("#class-heading")).to_contain_text("Class")
        assert page.evaluate("window.ran") is None
        assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")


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
    size = page.locator("#plot").bounding_box()["width"] / side
    return {"x": (column + 0.5) * size, "y": (row + 0.5) * size}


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
            assert texts(page, "#readout bdi") == [first, second]
            expect(page.locator("#readout .figures")).to_have_text(re.compile(f"^{times or 'never'}"))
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
    classes, sentences = planted(300, 1, 1500)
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


def test_a_narrow_dark_screen(open_report):
    sentence = ["x" * 500, "y" * 500, "z"]
    page = open_report({word: place for place, word in enumerate(sentence)}, [sentence])
    light = page.evaluate("document.querySelector('#cells').toDataURL()")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 320, "height": 600})
    choose(page, sentence[0])
    matches(page, "y")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("document.querySelector('#cells').toDataURL()") != light

"""The report's data against brute force. `test_report_page.py` tries its page in browsers."""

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

import wordkin
from wordkin.display.report import neighbours

CLASSES = MESSY / "init.tsv"


def data_of(path):
    (data,) = re.findall('<script id="data" type="application/json">(.*?)</script>', path.read_text("utf-8"))
    return json.loads(data)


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
        for side, own in ("before", 1), ("after", 0):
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
    sentences = planted_text(12, 5, 100)
    classes = {word: int(word.split("_")[0]) for sentence in sentences for word in sentence}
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

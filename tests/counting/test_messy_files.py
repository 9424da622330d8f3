"""Text as people really save it. Most files in data/messy are base.txt with one change."""

import tarfile

import pytest
from helpers import BASE, BASE_GROUPS, MESSY, fail, groups, succeed
from oracles import split_text

import wordkin

NO_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture(scope="module")
def base_output():
    return succeed("cluster", BASE, "-c", 4).stdout


def columns(data):
    """The words at each place in the sentence, which are the right groups."""
    return set(map(frozenset, zip(*split_text(data), strict=True)))


def test_base():
    classes = wordkin.cluster(BASE, 4)
    assert groups(classes) == BASE_GROUPS
    assert round(classes.perplexity, 5) == 1.88818


@pytest.mark.parametrize("name", ["crlf", "cr_only", "bom", "blank_lines", "spaces_tabs", "formfeed"])
def test_layout_does_not_matter(name, base_output):
    assert succeed("cluster", MESSY / f"{name}.txt", "-c", 4).stdout == base_output


def test_compression_and_pipes_do_not_matter(base_output):
    packed = MESSY / "base.txt.gz"
    assert succeed("cluster", packed, "-c", 4).stdout == base_output
    for name, source in ("-", BASE), ("-", packed), ("/dev/stdin", packed):
        assert succeed("cluster", name, "-c", 4, stdin=source.read_bytes()).stdout == base_output


@pytest.mark.parametrize("name", ["nbsp", "non_ascii", "dollar", "punct_tokens", "numbers", "url_91_bytes"])
def test_words_stay_whole_under_any_locale(name, tmp_path):
    text, output = MESSY / f"{name}.txt", tmp_path / "classes"
    output.write_bytes(succeed("cluster", text, "-c", 4, env=NO_LOCALE).stdout)
    assert groups(wordkin.read_classes(output)) == columns(text.read_bytes())
    shown = succeed("classes", "show", output, env=NO_LOCALE).stdout
    assert {frozenset(line[1:]) for line in split_text(shown)} == columns(text.read_bytes())


@pytest.mark.parametrize("name", ["no_final_newline", "rare", "line_20k_bytes"])
def test_every_token_is_counted_and_listed(name):
    tokens = (MESSY / f"{name}.txt").read_text().split()
    classes = wordkin.cluster(MESSY / f"{name}.txt", 4)
    assert set(classes) == set(tokens)
    assert classes.text.tokens == len(tokens)


def test_markers_are_words():
    assert groups(wordkin.cluster(MESSY / "markers.txt", 6)) == columns((MESSY / "markers.txt").read_bytes())


@pytest.mark.parametrize(("name", "encoding"), [("latin1", "latin-1"), ("utf16", "utf-16")])
def test_other_encodings_must_be_named(name, encoding):
    text = MESSY / f"{name}.txt"
    error = fail("cluster", text, "-c", 4)
    assert str(text) in error
    assert "--encoding" in error
    assert groups(wordkin.cluster(text, 4, encoding=encoding)) == columns(text.read_text(encoding).encode())


def test_a_tar_file_is_not_text(tmp_path):
    with tarfile.open(tmp_path / "corpus.tar.gz", "w:gz") as archive:
        archive.add(BASE)
    assert "Unpack it" in fail("cluster", tmp_path / "corpus.tar.gz")


def test_nothing_to_cluster():
    assert "empty.txt: there are no words" in fail("cluster", MESSY / "empty.txt")
    assert "only_newlines.txt: there are no words" in fail("cluster", MESSY / "only_newlines.txt")
    assert "no word reaches --min-count 99" in fail("cluster", BASE, "--min-count", 99)


@pytest.mark.parametrize(("name", "words"), [("one_word", 1), ("one_type", 1), ("base", 9)])
def test_more_classes_than_words(name, words, tmp_path):
    result = succeed("cluster", MESSY / f"{name}.txt", "-c", 50, "-o", tmp_path / "classes", "--quiet")
    assert f"there can be only {words} class" in result.stderr
    assert sorted(wordkin.read_classes(tmp_path / "classes").values()) == list(range(words))


def test_one_word_a_line():
    assert "No two words are adjacent" in succeed("cluster", MESSY / "one_per_line.txt", "-c", 4).stderr


@pytest.mark.parametrize("effort", ["fast", "normal"])
def test_no_class_is_empty(effort):
    assert set(wordkin.cluster(MESSY / "groups12.txt", 20, effort=effort).values()) == set(range(20))


@pytest.mark.parametrize("name", ["init", "init_spaces", "init_no_final_newline"])
def test_starting_classes(name, base_output):
    assert groups(wordkin.read_classes(MESSY / f"{name}.tsv")) == BASE_GROUPS
    assert succeed("cluster", BASE, "--init", MESSY / f"{name}.tsv").stdout == base_output

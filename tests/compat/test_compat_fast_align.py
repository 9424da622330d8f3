"""`compat fast_align` takes the flags and the files that fast_align takes."""

import pytest
from helpers import CASES, run, succeed

TENSION = CASES / "tension.bitext"


def links(path, *flags):
    return succeed("compat", "fast_align", "-i", path, *flags).stdout.decode().splitlines()


@pytest.mark.parametrize("flags", [["-T", 4], ["--diagonal_tension=4"], ["--favor"], ["-dov"]])
def test_a_tension_favours_the_diagonal(flags):
    assert links(TENSION, *flags)[0] == "0-0 1-1"


def test_flags_that_change_nothing_here():
    flags = "--beam_threshold", -4, "-t", -3.5, "--mean_srclen_multiplier", 1.1, "--p0", 0.1, "--alpha=0.1"
    assert links(TENSION, "-d", *flags) == links(TENSION, "-d")


def test_without_a_null_word_every_word_has_a_link(file):
    text = file(TENSION.read_text() + "a ||| x q r s t\n")
    assert links(text, "--no_null_word")[-1] == links(text, "-d", "-N")[-1] == "0-0 0-1 0-2 0-3 0-4"


def test_later_bars_are_words():
    found = links(CASES / "bars.bitext", "-d", "-N")
    assert (len(found), found[2]) == (4, "0-0 0-1 0-2")


def test_a_line_comes_out_for_each_line(file):
    text = file("a\tb ||| x y\na b\tx y\nno separator\n\n||| x\n" + TENSION.read_text())
    result = succeed("compat", "fast_align", "-i", text, "-d")
    assert result.stdout.decode().splitlines()[:6] == ["0-0 1-1", "0-0 1-1", "", "", "", "0-0 1-1"]
    assert "file:3: this pair has an empty side" in result.stderr


def test_a_file_with_no_pair_is_an_error(file):
    result = run("compat", "fast_align", "-i", file("a b\nc d\n"))
    assert (result.returncode, "no pairs" in result.stderr) == (1, True)


def test_text_is_not_second_guessed(file):
    assert len(links(file('source\ttarget\n{"a": 我们今天去北京看朋友。 ||| "b"}\n'))) == 2

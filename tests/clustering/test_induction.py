"""The classes that other models get from raw text."""

import unicodedata

import pytest
from helpers import planted_text

from wordkin.clustering.induction import RawText, induced_groupings
from wordkin.core.progress import ignore_progress
from wordkin.text.columns import column_of

LABELLED = ["the", "cat", "naps", ".", "a", "dog", "eats", "."]
PROSE = [line.split() for line in ("the cat naps, a dog eats.", "a cat eats, the dog naps.")] * 20


def induced(text, tokenize=None):
    raw = RawText(text, tokenize, encoding="utf-8", as_is=False)
    return induced_groupings(raw, column_of(LABELLED), seed=0, threads=1, progress=ignore_progress)


@pytest.mark.parametrize(("words_per_class", "sizes"), [(4, [10]), (20, [50])])
def test_a_small_vocabulary_gets_four_words_to_a_class(words_per_class, sizes):
    groupings = induced(planted_text(10, words_per_class, 2000))
    assert [len(set(grouping.values())) for grouping in groupings] == sizes


def test_prose_is_split_like_the_labelled_words_unless_that_is_turned_off():
    (split,), (whole,) = induced(PROSE), induced(PROSE, tokenize=False)
    assert set(split) == {*LABELLED, ","}
    assert "naps." in whole


def test_two_spellings_of_an_accent_are_one_word():
    (grouping,) = induced([["the", unicodedata.normalize(form, "café"), "opens"] for form in ("NFC", "NFD")])
    assert set(grouping) == {"the", "café", "opens"}

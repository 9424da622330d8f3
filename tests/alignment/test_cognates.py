"""Names and cognates get a head start, in one script or across two."""

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.alignment.cognates import cognate_starts


@pytest.mark.parametrize(
    "words",
    [
        "photo фото φωτογραφία fotó",
        "Commission комиссия komisjon",
        "system система",
        "hotel отель",
        "zone зона",
    ],
)
def test_cognates_share_their_start(words):
    assert len(set(cognate_starts(words.split(), by_sound=True))) == 1


def test_other_words_do_not():
    words = ["2004", "2005", "h", "ь", "cat", "city", "猫", "狗", ".", ","]
    assert len(set(cognate_starts(words, by_sound=True))) == len(words)


@given(st.lists(st.text("cehpхь\u0301İ1", min_size=1, max_size=5), max_size=5), st.booleans())
def test_a_word_is_respelled_whatever_its_neighbours(words, by_sound):
    alone = [cognate_starts([word], by_sound=by_sound)[0] for word in words]
    assert cognate_starts(words, by_sound=by_sound) == alone


def test_unseen_names_are_linked_across_scripts(tmp_path):
    pairs = [(["a", "b"], ["y", "x"]), (["a"], ["x"]), (["b"], ["y"]), (["a", "b"], ["x", "y"])]
    wordkin.train_aligner(pairs * 5).save(tmp_path / "model")
    assert wordkin.load(tmp_path / "model").align(["Obama", "Putin"], ["Путин", "Обама"]) == [(0, 1), (1, 0)]


@pytest.mark.parametrize(("version", "compares_sounds"), [(2, False), (4, True)])
def test_a_model_keeps_its_way_of_comparing(version, compares_sounds, tmp_path):
    wordkin.load(ROOT / "tests" / "data" / "formats" / f"aligner-hmm-v{version}.model").save(
        tmp_path / "again"
    )
    alike, unlike = wordkin.load(tmp_path / "again").predict([(["putin"], ["путин"]), (["putin"], ["обама"])])
    assert (alike.score > unlike.score) == compares_sounds

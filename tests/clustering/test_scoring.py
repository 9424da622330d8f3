"""`score_classes`, against slow definitions and figures worked by hand."""

import math

import pytest
from helpers import BASE, small_texts
from hypothesis import given
from hypothesis import strategies as st
from oracles import ClassModel, count_bigrams

import wordkin

some_classes = st.dictionaries(st.sampled_from("bcdefghx"), st.integers(-1, 2)).map(
    lambda rest: {"a": 0, **rest}
)


def conllu(path, tagged):
    rows = [f"{i}\t{form}\t_\t{tag}\t_\t_\t0\troot\t_\t_" for i, (form, tag) in enumerate(tagged, start=1)]
    not_words = ["# text = x", "1-2\tab" + "\t_" * 8, "0.1\ta\t_\tX" + "\t_" * 6]
    path.write_bytes("\r\n".join(["\ufeff", *not_words, *rows, ""]).encode())
    return path


@given(small_texts, small_texts, some_classes, st.integers(1, 3))
def test_perplexities_match_their_definitions(text, heldout, classes, min_count):
    text, heldout = [*text, ["a"] * 3], [*heldout, ["a", "unseen"]]
    model = ClassModel(count_bigrams(text, min_count), classes)
    scores = wordkin.score_classes(classes, text, heldout=heldout, min_count=min_count)
    assert scores.perplexity == pytest.approx(model.perplexity())
    assert scores.mutual_information == pytest.approx(model.mutual_information(), abs=1e-12)
    assert scores.heldout_perplexity == pytest.approx(model.heldout_perplexity(heldout))
    assert scores.unlisted == len(model.words.keys() - classes.keys() - {" ", "\n"})


def test_agreement_with_tags_by_hand(tmp_path):
    gold = conllu(tmp_path / "gold", [("a", "DET"), ("b", "DET"), ("b", "NOUN"), ("new", "NOUN")])
    scores = wordkin.score_classes({"a": 0, "b": 0}, gold=gold)
    within_first_class = math.log(3) - 2 / 3 * math.log(2)
    homogeneity = 1 - 3 / 4 * within_first_class / math.log(2)
    completeness = 1 - math.log(2) / 2 / (math.log(4) - 3 / 4 * math.log(3))
    assert (scores.many_to_one, scores.gold_unlisted) == (75, 25)
    assert scores.v_measure == pytest.approx(200 * homogeneity * completeness / (homogeneity + completeness))
    assert scores.perplexity is None


def test_the_settings_of_counts_apply_to_the_other_inputs(tmp_path):
    counts = wordkin.count(BASE, lowercase=True, tokenize=True)
    classes, gold = wordkin.cluster(counts, 4), conllu(tmp_path / "gold", [("The", "DET"), ("CAT", "NOUN")])
    raw = wordkin.score_classes(classes, counts, heldout=[["The", "CAT", "naps."]], gold=gold)
    clean = wordkin.score_classes(classes, counts, heldout=[["the", "cat", "naps", "."]])
    assert (raw.heldout_perplexity, raw.many_to_one) == (clean.heldout_perplexity, 100)


def test_gold_is_utf8_whatever_the_text_is(tmp_path):
    (text := tmp_path / "text").write_bytes("café noir".encode("latin-1"))
    gold = conllu(tmp_path / "gold", [("café", "NOUN"), ("noir", "ADJ")])
    assert (
        wordkin.score_classes({"café": 0, "noir": 1}, text, gold=gold, encoding="latin-1").gold_unlisted == 0
    )


def test_scores_that_would_mean_nothing_are_refused(tmp_path):
    for options, message in [
        ({}, "Give the text"),
        ({"text": [["other", "words"]]}, "None of the text's words"),
        ({"text": BASE, "heldout": [["other"]]}, "no bigram of known words"),
        ({"text": BASE, "heldout": wordkin.count(BASE, min_count=9)}, "lack rare words"),
        ({"gold": BASE}, "base.txt:1: expected CoNLL-U"),
        ({"gold": conllu(tmp_path / "untagged", [("the", "_")])}, "no UPOS tags"),
        ({"gold": conllu(tmp_path / "foreign", [("der", "DET")])}, "None of the words"),
    ]:
        with pytest.raises(wordkin.InputError, match=message):
            wordkin.score_classes({"the": 0}, **options)

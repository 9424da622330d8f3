"""The CRF that scores tags by their parts: its kernels against brute force, and taggers that use it."""

import itertools
import json
import logging
import math
import pickle
import random

import numpy as np
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from sealing import contents

import wordkin
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import NO_VALUES, Features
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import Tokens
from wordkin.loglinear.template_table import TemplateTable
from wordkin.tagging.factored.lattice import PrunedLattice
from wordkin.tagging.factored.pruning import MOST_CANDIDATES, empty_candidates, prune, pruning_workspace
from wordkin.tagging.factored.tag_set import tag_set_of
from wordkin.tagging.features import default_templates, feature_set
from wordkin.text.columns import Sentences, column_of, starts_of

PARTS = 10
CASES = {"": "Nom", "ot": "Acc", "ban": "Ine", "nak": "Dat"}
NUMBERS = {"": "Sing", "ek": "Plur"}


def random_lattice(seed, lengths, tags, beam):
    """Make a pruned lattice of small whole scores, which often tie, and the scores of all the tags."""
    rng = np.random.default_rng(seed)
    parts = [np.flatnonzero(rng.random(PARTS) < 0.3) for _ in range(tags)]
    tag_parts = Features(starts_of(map(len, parts)), np.concatenate(parts).astype(np.uint32), NO_VALUES)
    part_scores, transitions = zero_rows(sum(lengths), PARTS), zero_rows(PARTS, PARTS)
    for table in part_scores, transitions:
        table[:, :PARTS] = rng.integers(-2, 3, (len(table), PARTS))
    candidates = empty_candidates(sum(lengths))
    prune(tag_parts, part_scores, float(beam), pruning_workspace(tags, PARTS), candidates)
    scores = [[float(row[own].sum()) for own in parts] for row in part_scores]
    moves = [[float(transitions[np.ix_(first, second)].sum()) for second in parts] for first in parts]
    return PrunedLattice(candidates, starts_of(lengths), tag_parts, transitions), scores, moves


@given(st.integers(0, 999), st.integers(0, 20), st.integers(1, 30), st.integers(0, 9))
def test_pruning_keeps_the_best_tags_within_the_beam(seed, tokens, tags, beam):
    lattice, scores, _ = random_lattice(seed, [tokens], tags, beam)
    for row, count, kept, kept_scores in zip(scores, *lattice.candidates, strict=True):
        ranked = sorted(range(tags), key=lambda tag: -row[tag])
        expected = [tag for tag in ranked if row[tag] >= max(row) - beam][:MOST_CANDIDATES]
        assert kept[:count].tolist() == expected
        assert kept_scores[:count].tolist() == [row[tag] for tag in expected]


@given(st.integers(0, 999), st.lists(st.integers(0, 3), max_size=3), st.integers(1, 10), st.integers(0, 6))
def test_the_best_path_and_the_marginals_equal_those_of_brute_force(seed, lengths, tags, beam):
    lattice, scores, moves = random_lattice(seed, lengths, tags, beam)
    best, probabilities = lattice.best_tags().tolist(), lattice.probabilities()
    counts, kept, _ = lattice.candidates
    for (start, stop), (plain, states) in zip(
        itertools.pairwise(lattice.starts), lattice.plain_lattices(), strict=True
    ):
        choices = [kept[token, : counts[token]].tolist() for token in range(start, stop)]
        score_of = {
            path: sum(scores[start + t][tag] for t, tag in enumerate(path))
            + sum(moves[x][y] for x, y in itertools.pairwise(path))
            for path in itertools.product(*choices)
        }
        assert score_of[tuple(best[start:stop])] == max(score_of.values())
        expected, total = np.zeros((stop - start, tags)), sum(map(math.exp, score_of.values()))
        for path, score in score_of.items():
            expected[range(len(path)), path] += math.exp(score) / total
            own = states.searchsorted(path)
            steps = plain.transitions[own[:-1], own[1:]]
            assert plain.scores[range(len(path)), own].sum() + steps.sum() == score
        assert np.allclose(probabilities[start:stop], expected, atol=1e-6)


@given(st.lists(st.lists(st.text("aB1é-", min_size=1, max_size=5), max_size=5), max_size=4))
def test_a_template_table_gives_the_features_that_an_extractor_does(sentences):
    words = column_of(itertools.chain(*sentences))
    tokens = Sentences(starts_of(map(len, sentences)), [words, words.mapped(w[0] for w in words.values)])
    features = feature_set(default_templates(2, 1), 2, lexicon_of([{"a": 1, "b": 2}]), {"é": 1})
    table = KeyTable()
    expected = features.of(Tokens(tokens), table.add)
    assert TemplateTable(features).rows(tokens, table.find).ravel().tolist() == expected.rows.tolist()


def test_unseen_tags_combine_only_the_features_of_one_part_of_speech():
    seen = ["N\tCase=Nom|Number=Sing", "N\tCase=Acc|Number=Plur", "V\tNumber=Dual", "X\t_"]
    unseen = set(tag_set_of(dict.fromkeys(seen, 2)).tags) - set(seen)
    assert unseen == {"N\tCase=Acc|Number=Sing", "N\tCase=Nom|Number=Plur"}


@pytest.mark.parametrize("separator", ["", ":"])
def test_tags_that_spell_out_the_morphology_have_few_parts(separator):
    tag_set = tag_set_of(dict.fromkeys(map(separator.join, itertools.product("ABCDEFGHIJ", repeat=3)), 1))
    assert len(tag_set.parts) == 31
    assert set(np.diff(tag_set.tag_parts.starts)) == {4}


@pytest.fixture(scope="module")
def nouns():
    """Make sentences of an article without features and a noun. No noun is both plural and dative."""
    rng, sentences = random.Random(1), []
    for (case, case_name), (number, number_name) in 12 * [*itertools.product(CASES.items(), NUMBERS.items())]:
        if (case_name, number_name) != ("Dat", "Plur"):
            noun = "".join(rng.choices("lmprsuvz", k=4)) + number + case
            sentences.append([("az", None), (noun, f"Case={case_name}|Number={number_name}")])
    forms, feats = ([[word[field] for word in each] for each in sentences] for field in (0, 1))
    return wordkin.Document(forms, feats=feats)


@pytest.fixture(scope="module")
def tagger(nouns):
    return wordkin.train_tagger(nouns, column="feats")


def test_a_tagger_learns_feats_and_their_absence(tagger, nouns):
    assert tagger.tag(["az", "lumpekot"]) == ["_", "Case=Acc|Number=Plur"]
    assert "Case=Dat|Number=Plur" in tagger.labels
    assert tagger.evaluate(nouns)[:3] == (100, None, nouns.word_count)
    assert tagger.predict([[], ["az"]]) == [[], ["_"]]
    assert tagger.predict([]) == []


def test_its_marginals_and_labellings_agree_and_obey_pins(tagger):
    words = ["lump", "vizek", "az"]
    for pinned in None, {2: "Case=Dat|Number=Plur"}:
        labellings, marginals = tagger.nbest(words, 1000, pinned), tagger.marginals(words, pinned)
        assert labellings[0].labels == tagger.tag(words, pinned)
        for place, row in enumerate(marginals):
            for label, probability in row.items():
                total = sum(each.probability for each in labellings if each.labels[place] == label)
                assert probability == pytest.approx(total, abs=1e-5)
    assert labellings[0].labels[2] == "Case=Dat|Number=Plur"


def test_it_is_the_same_from_a_file_and_after_storage(tagger, nouns, tmp_path):
    wordkin.write_document(nouns, treebank := tmp_path / "nouns.conllu")
    wordkin.train_tagger(treebank, column="feats").save(tmp_path / "first")
    tagger.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    for copy in wordkin.load(tmp_path / "first"), pickle.loads(pickle.dumps(tagger)):
        assert copy.marginals(["az", "lump"]) == tagger.marginals(["az", "lump"])


def test_it_fills_the_feats_of_a_file(tagger, nouns, tmp_path):
    wordkin.write_document(wordkin.Document(nouns.to_lists()), bare := tmp_path / "bare.conllu")
    tagger.predict(bare, tmp_path / "tagged.conllu", confidence=True)
    assert wordkin.read_document(tmp_path / "tagged.conllu").to_lists("feats") == nouns.to_lists("feats")
    tagger.predict(bare, tmp_path / "tagged.json", nbest=2)
    first = json.loads((tmp_path / "tagged.json").read_text().splitlines()[0])
    assert first["nbest"][0]["labels"] == first["labels"] == ["_", "Case=Nom|Number=Sing"]


@pytest.mark.parametrize(
    "options",
    [{"epochs": 1}, {"cutoff": 2, "templates": "suffix2[1]"}, {"model": "maxent"}, {"model": "hmm"}],
)
def test_no_features_is_a_label_whatever_the_options(nouns, options):
    assert wordkin.train_tagger(nouns, column="feats", **options).tag(["az", "lump"])[0] == "_"


def test_dev_data_picks_the_pass(nouns, caplog):
    with caplog.at_level(logging.INFO, "wordkin"):
        wordkin.train_tagger(nouns, column="feats", dev=nouns, epochs=8)
    assert "The best figure on `dev` was 100.00" in caplog.text


def test_thousands_of_labels_with_parts_are_learned():
    labels = [
        "|".join(parts) for parts in itertools.product("abcdefghijklm", "nopqrstuvwxyz", "αβγδεζηθικλμν")
    ]
    sentences = [[(label.replace("|", ""), label)] for label in labels]
    assert wordkin.train_tagger(sentences, epochs=4).evaluate(sentences).accuracy > 99


def test_version_3_opens_whole(tmp_path):
    stored = ROOT / "tests" / "data" / "formats" / "tagger-factored-v3.model"
    tagger = wordkin.load(stored)
    assert tagger.tag(["the", "cats", "nap"]) == ["_", "Case=Nom|Number=Plur", "Number=Plur|Tense=Pres"]
    tagger.save(tmp_path / "model")
    assert contents(tmp_path / "model")[1]["version"] == 3
    assert (tmp_path / "model").read_bytes() == stored.read_bytes()


def test_an_empty_column_of_features_is_named(file):
    with pytest.raises(wordkin.InputError, match="its column FEATS is empty"):
        wordkin.train_tagger(file("1\tAnn\t_\tPROPN\t_\t_\t0\troot\t_\t_\n\n"), column="feats")

"""Fertility, against the enumeration of all sets of links, and through the API."""

import math
import random
from itertools import product

import numpy as np
import pytest
from helpers import fail
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.alignment import training
from wordkin.alignment.batches import batches_of
from wordkin.alignment.bitext import read_blocks
from wordkin.alignment.fertility import expected_fertilities, weigh_links
from wordkin.alignment.pairs import pairs_in


def distribution(links):
    """Find how likely each number of these independent links is, with 5 for any more too."""
    found = np.zeros(6)
    for made in product([0, 1], repeat=len(links)):
        found[min(sum(made), 5)] += math.prod(p if on else 1 - p for p, on in zip(links, made, strict=True))
    return found


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 7)), min_size=1, max_size=3), st.integers(0, 99))
def test_fertilities_and_messages_by_enumeration(shapes, seed):
    rng = np.random.default_rng(seed)
    lines = next(read_blocks([(["a"] * sources, ["x"] * targets) for sources, targets in shapes], "utf-8"))
    (batch,) = batches_of(pairs_in(lines))
    posteriors = rng.uniform(-0.2, 1.2, (batch.cells, 2)).clip(0, 1).astype(np.float32)
    for direction, starts in enumerate([batch.source_starts, batch.target_starts]):
        fertilities = rng.dirichlet([1] * 6, starts[-1]).astype(np.float32)
        cells, expected = np.full((batch.cells, 2), 0.5, np.float32), np.zeros((starts[-1], 6))
        weigh_links(batch, posteriors, direction, fertilities, cells)
        grids = zip(starts, batch.grids(posteriors), batch.grids(cells), strict=False)
        for start, *both in grids:
            links, weighed = (each[..., 1].T if direction else each[..., 0] for each in both)
            for i, row in enumerate(links.tolist()):
                expected[start + i] = distribution(row)
                factor = fertilities[start + i] * [1, 1, 2, 6, 24, 120]
                for j in range(len(row)):
                    on, off = (distribution([*row[:j], p, *row[j + 1 :]]) @ factor for p in (1, 0))
                    assert weighed[i, j] == pytest.approx(0.5 * on / off, rel=1e-4)
        assert (cells[:, 1 - direction] == 0.5).all()
        assert expected_fertilities(batch, posteriors, direction) == pytest.approx(expected, abs=1e-6)


def translation(number):
    """An even word becomes two words, and an odd one becomes one."""
    return [f"{number + 50}y", f"{number + 70}z"][: 2 - number % 2]


def sentences(count):
    rng = random.Random(0)
    numbers = [rng.sample(range(20), rng.randint(2, 6)) for _ in range(count)]
    return [([f"{n:02}x" for n in each], [word for n in each for word in translation(n)]) for each in numbers]


PAIRS = sentences(200)


def test_planted_fertilities_are_learned_and_move_links():
    with_it, without = (wordkin.train_aligner(PAIRS, jump_classes=0, fertility=f) for f in (True, False))
    source = with_it._parameters.sides[0]
    for word, probabilities in zip(source.vocabulary.words, source.fertilities[1:], strict=True):
        assert probabilities[len(translation(int(word[:2])))] > 0.9
    pair = ["02x", "03x"], ["52y", "72z", "53y", "53y"]
    of_even, of_odd = with_it.posteriors(*pair).sum(axis=1) - without.posteriors(*pair).sum(axis=1)
    assert of_even > 0.05
    assert of_odd < -0.05


def test_only_a_small_bitext_gets_fertility_by_default(tmp_path, monkeypatch):
    def saved(**options):
        wordkin.train_aligner(PAIRS, **options).save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    with_it, without = saved(fertility=True), saved(fertility=False)
    assert saved() == with_it != without
    monkeypatch.setattr(training, "_MOST_FERTILE_CELLS", 100)
    assert (saved(), saved(fertility=True)) == (without, with_it)


def test_only_an_hmm_has_fertility(file, tmp_path):
    arguments = file("a ||| x\n"), "-o", tmp_path / "model", "--model", "ibm1", "--fertility"
    assert "cannot learn --fertility" in fail("align", "train", *arguments)

"""Training on words whose labels are not known, against enumeration and numerical derivatives."""

import math
import random
from itertools import pairwise, product

import numpy as np
import pytest
from helpers import CASES, planted_text
from hypothesis import given
from hypothesis import strategies as st
from loglinear_oracles import FEATURES, STRUCTURES, check_loss_and_gradient, random_problem

import wordkin
from wordkin.loglinear.lbfgs import loss_and_gradient
from wordkin.loglinear.objective import GLOBAL, INDEPENDENT, margins_of
from wordkin.loglinear.rows import zero_rows
from wordkin.tagging.states import task_of
from wordkin.tagging.tokens import labelled_tokens

MODELS = ["crf", "memm", "maxent", "hmm"]


def partial_problem(structure, labels, seed, lengths):
    """Most items get a set of labels that holds their own."""
    problem, weights = random_problem(structure, labels, seed, lengths)
    rng, right = np.random.default_rng(seed), problem.labels.copy()
    problem.allowed[:, 0] = 1  # An MEMM needs a way on from every label.
    choices = zero_rows(len(right), labels)
    choices[:, :labels] = rng.random((len(right), labels)) < 0.6
    choices[np.arange(len(right)), right] = 1
    is_hidden = (rng.random(len(right)) < 0.6) | (np.arange(len(right)) == 1)
    right[is_hidden] = labels + np.flatnonzero(is_hidden)
    costs = seed % 3 * np.vstack([1 - np.eye(labels), 1 - choices[:, :labels]])
    return problem._replace(labels=right, choices=choices, margins=margins_of(costs)), weights


def loss_by_definition(problem, weights):
    structure, (starts, rows, values), right, sequences, allowed, margins, choices = problem
    labels, moves, loss = range(len(margins) - len(choices)), weights[1 + FEATURES :], 0

    def potential(item, previous, label, margin):
        entries = range(starts[item], starts[item + 1])
        score = sum(weights[rows[e], label] * (float(values[e]) if len(values) else 1) for e in entries)
        score += margin * float(margins[right[item], label])
        if structure == INDEPENDENT:
            return math.exp(score)
        return math.exp(score + moves[previous, label]) * float(allowed[previous, label])

    def weight(start, path, margin):
        total = 1
        for item, (previous, label) in enumerate(pairwise([-2, *path]), start):
            total *= potential(item, previous, label, margin)
            if structure != GLOBAL:
                total /= sum(potential(item, previous, other, 1) for other in labels)
        if structure != INDEPENDENT:
            total *= float(allowed[-1, path[-1]]) * (
                math.exp(moves[-1, path[-1]]) if structure == GLOBAL else 1
            )
        return total

    for start, stop in pairwise(sequences):
        fitting = [
            [y] if y in labels else np.flatnonzero(choices[y - len(labels)]) for y in right[start:stop]
        ]
        loss -= math.log(sum(weight(start, path, 0) for path in product(*fitting)))
        if structure == GLOBAL:
            loss += math.log(sum(weight(start, path, 1) for path in product(labels, repeat=stop - start)))
    return loss


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize(("labels", "seed"), [*product([2, 3], range(5)), (9, 1), (17, 2)])
def test_the_loss_and_its_gradient(structure, labels, seed):
    problem, weights = partial_problem(structure, labels, seed, (1, 4, 2) if labels < 9 else (2, 1))
    check_loss_and_gradient(problem, weights, labels, loss_by_definition)


@pytest.mark.parametrize("structure", STRUCTURES)
def test_huge_weights_and_long_sequences_stay_finite(structure):
    problem, weights = partial_problem(structure, 3, 1, (2000,))
    loss, gradient = loss_and_gradient(problem, weights * 1000)
    assert np.isfinite([loss, *gradient.ravel()]).all()


def spelled(spans, scheme):
    """Each span is a type, or O, and a length."""
    first, inner, last, single = scheme
    letters = {1: [single], 2: [first, last], 3: [first, inner, last]}
    return [
        label
        for kind, n in spans
        for label in (["O"] if kind == "O" else [f"{c}-{kind}" for c in letters[n]])
    ]


@given(
    st.lists(st.tuples(st.sampled_from("XYO"), st.integers(1, 3)), min_size=1, max_size=3),
    st.sampled_from(["BIIB", "BIES"]),
    st.sets(st.integers(0, 3)),
)
def test_the_paths_that_fit_are_the_labellings_that_fit(spans, scheme, hidden):
    labels = spelled(spans, scheme)
    labels = labels if len(labels) <= 4 else spelled(spans[:1], scheme)
    known = [None if place in hidden else label for place, label in enumerate(labels)]
    every = spelled([("X", 3), ("X", 1), ("O", 1), ("Y", 3), ("Y", 1)], scheme)
    task = task_of(*labelled_tokens([["w"] * len(known), ["w"] * len(every)], [known, every], None))
    names, allowed = task.states.labels.tolist(), task.states.allowed

    def labellings(candidates):
        paths = (path for path in product(*candidates) if allowed[-1, path[-1]])
        paths = (path for path in paths if all(allowed[step] for step in pairwise([-2, *path])))
        return sorted([names[state] for state in path] for path in paths)

    expected = [
        each
        for each in labellings([range(len(names))] * len(known))
        if all(given in (None, label) for given, label in zip(known, each, strict=True))
    ]
    assert labels in expected
    assert labellings(map(np.flatnonzero, task.candidates()[task.right[: len(known)]])) == expected


@pytest.mark.parametrize("model", MODELS)
def test_an_underscore_is_no_label(model):
    tagger = wordkin.train_tagger(CASES / "partial.tsv", model=model)
    assert tagger.labels == ("DET", "NOUN", "VERB")
    assert tagger.evaluate(CASES / "partial.tsv").tokens == 4
    if model != "maxent":
        assert (
            tagger.tag_all([["a", "kutya", "ugat"], ["a", "macska", "alszik"]])
            == [["DET", "NOUN", "VERB"]] * 2
        )


@pytest.mark.parametrize("model", ["crf", "hmm"])
def test_a_word_inside_an_entity_is_learned_from_its_neighbours(model, file):
    tagger = wordkin.train_tagger(file((CASES / "partial-ner.tsv").read_text() * 5), model=model)
    assert "_" not in tagger.labels
    labels = tagger.tag(["la", "unión", "de", "europa"])
    assert (labels[:2], labels[2][1:], labels[3]) == (["O", "B-ORG"], "-ORG", "I-ORG")


@pytest.mark.parametrize("model", MODELS)
def test_half_the_labels_teach_nearly_as_much(model):
    text, rng = planted_text(5, 12, 700), random.Random(0)
    words = [[f"w{random.Random(word).getrandbits(60):x}" for word in line] for line in text]
    labels = [[word[0] for word in line] for line in text]
    half = [[label if rng.random() < 0.5 else None for label in line] for line in labels[:500]]
    assert (
        wordkin.train_tagger(words[:500], half, model=model).evaluate(words[500:], labels[500:]).accuracy > 99
    )


def test_unlabelled_words_do_not_count_in_the_figures():
    data = [[("Ann", "B-PER"), ("Lee", "I-PER"), ("saw", "O"), ("Rome", "B-LOC")]] * 9
    gold = [[("Ann", "B-PER"), ("Lee", None), ("saw", "O"), ("Rome", "B-LOC")]]
    scores = wordkin.train_tagger(data).evaluate(gold)
    assert (scores.tokens, scores.accuracy, scores.f1, list(scores.by_type)) == (3, 100, 100, ["LOC"])


def test_an_underscore_that_stands_for_outside_is_refused(file):
    path = file("Ann\tB-PER\nLee\tI-PER\nnaps\t_\n")
    with pytest.raises(wordkin.InputError, match="Label those O"):
        wordkin.train_tagger(path)
    assert wordkin.train_tagger(path, as_is=True).labels == ("B-PER", "I-PER")

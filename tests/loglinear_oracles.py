"""Random log-linear problems, their loss by enumeration, and its gradient by differences."""

import math
from itertools import pairwise, product

import numpy as np
import pytest

from wordkin.loglinear.features import NO_VALUES, Features
from wordkin.loglinear.lbfgs import loss_and_gradient
from wordkin.loglinear.objective import GLOBAL, INDEPENDENT, LOCAL, Problem, margins_of
from wordkin.loglinear.rows import zero_rows
from wordkin.text.columns import starts_of

FEATURES = 4
STRUCTURES = [INDEPENDENT, LOCAL, GLOBAL]


def random_problem(structure, labels, seed, lengths=(1, 3, 2)):
    rng, items = np.random.default_rng(seed), sum(lengths)
    starts = starts_of(rng.integers(0, 4, items))
    values = rng.normal(size=starts[-1]).astype(np.float32) if seed % 2 else NO_VALUES
    features = Features(starts, rng.integers(1, FEATURES + 1, starts[-1]).astype(np.uint32), values)
    right, sequences = rng.integers(labels, size=items), starts_of(lengths)
    allowed = zero_rows(0 if structure == INDEPENDENT else labels + 2, labels)
    allowed[:, :labels] = rng.random((len(allowed), labels)) < 0.7
    if len(allowed):
        for start, stop in pairwise(sequences):
            allowed[[-2, *right[start : stop - 1], -1], [*right[start:stop], right[stop - 1]]] = 1
    margins = margins_of(seed % 3 * (1 - np.eye(labels)))
    weights = zero_rows(1 + FEATURES + len(allowed), labels)
    weights[1:, :labels] = rng.normal(size=(len(weights) - 1, labels))
    return Problem(structure, features, right, sequences, allowed, margins), weights


def loss_by_definition(problem, weights):
    structure, (starts, rows, values), right, sequences, allowed, margins, _ = problem
    labels, moves, loss = range(len(margins)), weights[1 + FEATURES :], 0

    def step(item, previous, label):
        if structure != INDEPENDENT and not allowed[previous, label]:
            return -math.inf
        entries = range(starts[item], starts[item + 1])
        own = sum(weights[rows[e], label] * (float(values[e]) if len(values) else 1) for e in entries)
        return own + float(margins[right[item], label]) + (moves[previous, label] if len(moves) else 0)

    def whole(start, path):
        steps = [step(start + n, *pair) for n, pair in enumerate(pairwise([-2, *path]))]
        return sum(steps) + (moves[-1, path[-1]] if allowed[-1, path[-1]] else -math.inf)

    for start, stop in pairwise(sequences):
        if structure == GLOBAL:
            total = sum(math.exp(whole(start, path)) for path in product(labels, repeat=stop - start))
            loss += math.log(total) - whole(start, right[start:stop])
            continue
        for item, (previous, label) in enumerate(pairwise([-2, *right[start:stop]]), start):
            loss += math.log(sum(math.exp(step(item, previous, y)) for y in labels)) - step(
                item, previous, label
            )
    return loss


def check_loss_and_gradient(problem, weights, labels, oracle):
    loss, gradient = loss_and_gradient(problem, weights)
    exact = weights.astype(float)
    assert loss == pytest.approx(oracle(problem, exact), abs=1e-3)
    cells = list(product(range(1, len(weights)), range(labels)))
    for cell in cells[:: len(cells) // 40 + 1]:
        nudge = np.zeros_like(exact)
        nudge[cell] = 1e-5
        slope = oracle(problem, exact + nudge) - oracle(problem, exact - nudge)
        assert gradient[cell] == pytest.approx(slope / 2e-5, abs=1e-3)

"""The inside algorithm, which sums the probabilities of all a node's parses, even of infinitely many.

The totals x of the nodes in a cycle are the least solution of x = c + L(x) + Q(x, x), where c is constant, L
linear and Q bilinear, since a backpointer has two children at most. Newton's method solves it. Q is zero
unless the phrases are empty, so one step is nearly always enough, and is exact.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wordkin.core.errors import InputError
from wordkin.semantics.grammars.chart import ChartNode
from wordkin.semantics.grammars.components import Component
from wordkin.semantics.grammars.weighted.ranking import scores_through

ZERO = -math.inf
"""This is the log10 of a probability of 0."""

_NEGLIGIBLE = -14.0
"""Newton's method stops when the log10 of each total's residual, as a share of the total, is below this."""
_CERTAIN = -1e-12
"""Allowing for rounding, a cycle whose log10 is over this has a probability of 1."""


def log10_of_sum(scores: Sequence[float]) -> float:
    """Add up numbers that are given as their log10, without underflow."""
    if len(scores) == 1:
        return scores[0]
    if (top := max(scores, default=ZERO)) == ZERO:
        return ZERO
    return top + math.log10(math.fsum([10.0 ** (score - top) for score in scores]))


def inside(components: Iterable[Component], best: Mapping[ChartNode, float]) -> dict[ChartNode, float]:
    """Find the log10 of each node's total, given that of its best parse."""
    totals: dict[ChartNode, float] = {}
    for component in components:
        if len(component) == 1:
            (node,) = component
            totals[node] = log10_of_sum(scores_through(node.backpointers, totals))
            continue
        totals.update({node: ZERO for node in component if best[node] == ZERO})
        # Partly matched rules have few children, so the equations stay sparse if those are eliminated first.
        nodes = sorted((node for node in component if node not in totals), key=lambda node: bool(node.label))
        numbers = {node: number for number, node in enumerate(nodes)}
        solution = _least_solution([_equation(node, numbers, totals) for node in nodes])
        totals.update(zip(nodes, solution, strict=True))
    return totals


class _Equation(NamedTuple):
    """The terms of one total. Each is a coefficient, and the numbers of the totals that it multiplies."""

    constant: float
    linear: list[tuple[float, int]]
    quadratic: list[tuple[float, int, int]]


def _equation(
    node: ChartNode, numbers: Mapping[ChartNode, int], totals: Mapping[ChartNode, float]
) -> _Equation:
    constants, linear, quadratic = [], [], []
    for rule, *children in node.backpointers:
        coefficient, unknowns = rule.log10 if rule else 0.0, []
        for child in children:
            if child in numbers:
                unknowns.append(numbers[child])
            else:
                coefficient += totals[child]
        match unknowns:
            case []:
                constants.append(coefficient)
            case [only]:
                linear.append((coefficient, only))
            case [first, second]:
                quadratic.append((coefficient, first, second))
    return _Equation(log10_of_sum(constants), linear, quadratic)


def _least_solution(equations: Sequence[_Equation]) -> list[float]:
    """Run Newton's method from 0. After a step d the residual is Q(d, d), so nothing is ever subtracted."""
    totals = [ZERO] * len(equations)
    residuals = [equation.constant for equation in equations]
    while any(residual > total + _NEGLIGIBLE for residual, total in zip(residuals, totals, strict=True)):
        step = _solve_linear([_gradient(equation, totals) for equation in equations], residuals)
        totals = [log10_of_sum(pair) for pair in zip(totals, step, strict=True)]
        residuals = [
            log10_of_sum([coefficient + step[i] + step[j] for coefficient, i, j in equation.quadratic])
            for equation in equations
        ]
    return totals


def _gradient(equation: _Equation, totals: Sequence[float]) -> dict[int, float]:
    row: dict[int, float] = {}
    for coefficient, i in equation.linear:
        _add_to(row, i, coefficient)
    for coefficient, i, j in equation.quadratic:
        _add_to(row, i, coefficient + totals[j])
        _add_to(row, j, coefficient + totals[i])
    return row


def _solve_linear(rows: Sequence[dict[int, float]], constants: Sequence[float]) -> list[float]:
    """Solve x = rows x + constants by Gaussian elimination, which uses up the rows."""
    solution = list(constants)
    for i, row in enumerate(rows):
        while row and (j := min(row)) < i:
            factor = row.pop(j)
            solution[i] = log10_of_sum((solution[i], factor + solution[j]))
            for k, coefficient in rows[j].items():
                _add_to(row, k, factor + coefficient)
        if i in row:
            factor = _geometric_series(row.pop(i))
            solution[i] += factor
            for k in row:
                row[k] += factor
    for i in reversed(range(len(rows))):
        terms = [coefficient + solution[k] for k, coefficient in rows[i].items()]
        solution[i] = log10_of_sum([solution[i], *terms])
    return solution


def _add_to(row: dict[int, float], column: int, score: float) -> None:
    row[column] = log10_of_sum((row[column], score)) if column in row else score


def _geometric_series(score: float) -> float:
    """Sum 1 + p + p² + ... as 1 / (1 - p), for the probability p of going round a cycle."""
    if score > _CERTAIN:
        raise InputError(
            "the total probability is infinite, since a phrase can hold itself and no more words, by rules "
            "that are too probable. Make each category's probabilities sum to exactly 1."
        )
    return -math.log10(-math.expm1(score * math.log(10)))

"""The states of a lattice. They are the labels, except that every entity type has all four roles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Ints
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.rows import empty_rows
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.entities import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE,
    marks_entities,
    parts_of,
    prefixes_for,
    spans_of,
)
from wordkin.text.columns import Column, column_of


class States(NamedTuple):
    labels: Column
    """What each state is written as."""
    allowed: Float32s
    """As in `Problem`."""
    is_outside: Bools
    """True for the states outside all entities, if there are entities."""

    @property
    def size(self) -> int:
        return len(self.labels.numbers)


class Task(NamedTuple):
    tokens: Tokens
    states: States
    right: Ints
    """The state of each token."""


def states_of(labels: Column, starts: Ints) -> tuple[States, Ints]:
    """The states for some training labels, and the state of each token."""
    if not marks_entities(labels.values):
        names = sorted(labels.values)
        state_of = np.array(list(map(names.index, labels.values)))
        return _states([(OUTSIDE, name) for name in names], names), state_of[labels.numbers]
    spans, prefixes = spans_of(labels, starts), prefixes_for(labels.values)
    roles_of = {
        kind: [OUTSIDE] if role == OUTSIDE else range(OUTSIDE) for role, kind in map(parts_of, labels.values)
    }
    parts = [(role, kind) for kind in sorted(roles_of) for role in roles_of[kind]]
    state_of = np.zeros((OUTSIDE + 1, len(spans.kinds.values)), np.int64)
    for state, (role, kind) in enumerate(parts):
        state_of[role, spans.kinds.values.index(kind)] = state
    names = [kind if role == OUTSIDE else prefixes[role] + kind for role, kind in parts]
    return _states(parts, names), state_of[spans.roles, spans.kinds.numbers]


def _states(parts: Sequence[tuple[int, str]], names: Sequence[str]) -> States:
    roles, kinds = np.array([role for role, _ in parts]), column_of(kind for _, kind in parts).numbers
    is_open, continues = np.isin(roles, [BEGIN, INSIDE]), np.isin(roles, [INSIDE, END])
    allowed = empty_rows(len(parts) + 2, len(parts))
    within = continues & (kinds[:, None] == kinds)
    allowed[:START, : len(parts)] = np.where(is_open[:, None], within, ~continues)
    allowed[START, : len(parts)], allowed[STOP, : len(parts)] = ~continues, ~is_open
    return States(column_of(names), allowed, (roles == OUTSIDE) & is_open.any())

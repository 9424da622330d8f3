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
    NO_LABEL,
    OUTSIDE,
    letters_for,
    marks_entities,
    parts_of,
    possible_roles,
    with_letter,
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
    """The state of each token. If that is not known, the number of states plus a row of `choices`."""
    choices: Bools
    """Sets of states, one of which is right."""

    def candidates(self) -> Bools:
        """Tell which states each value of `right` stands for."""
        return np.vstack([np.eye(self.states.size, dtype=bool), self.choices])

    def labelled_words(self) -> tuple[Column, Column]:
        """List the words that have a label, and their labels."""
        candidates = self.candidates()
        is_labelled = ((candidates.sum(axis=1) < self.states.size) | (self.states.size == 1))[self.right]
        labels = self.states.labels.taken(candidates.argmax(axis=1)[self.right[is_labelled]])
        return self.tokens.sentences.columns[0].selected(is_labelled), labels


def task_of(tokens: Tokens, labels: Column, is_partial: bool = True) -> Task:
    """Find the states for some training labels. If they are partial, NO_LABEL stands for any."""
    names = [label for label in labels.values if label != NO_LABEL or not is_partial]
    if marks_entities(names):
        letters = letters_for(names)
        roles_of = {
            kind: [OUTSIDE] if role == OUTSIDE else range(OUTSIDE) for role, kind in map(parts_of, names)
        }
        parts = [(role, kind) for kind in sorted(roles_of) for role in roles_of[kind]]
        names = [kind if role == OUTSIDE else with_letter(kind, letters[role]) for role, kind in parts]
        kinds = labels.mapped(parts_of(label)[1] for label in labels.values)
        role_sets = possible_roles(labels, tokens.sentences.starts) @ (1 << np.arange(OUTSIDE + 1))
    else:
        names.sort()
        parts, kinds = [(OUTSIDE, name) for name in names], labels
        role_sets = np.full(len(labels.numbers), 1 << OUTSIDE)
    return Task(tokens, _states(parts, names), *_right_states(parts, kinds, role_sets))


def _states(parts: Sequence[tuple[int, str]], names: Sequence[str]) -> States:
    roles, kinds = np.array([role for role, _ in parts]), column_of(kind for _, kind in parts).numbers
    is_open, continues = np.isin(roles, [BEGIN, INSIDE]), np.isin(roles, [INSIDE, END])
    allowed = empty_rows(len(parts) + 2, len(parts))
    within = continues & (kinds[:, None] == kinds)
    allowed[:START, : len(parts)] = np.where(is_open[:, None], within, ~continues)
    allowed[START, : len(parts)], allowed[STOP, : len(parts)] = ~continues, ~is_open
    return States(column_of(names), allowed, (roles == OUTSIDE) & is_open.any())


def _right_states(parts: Sequence[tuple[int, str]], kinds: Column, role_sets: Ints) -> tuple[Ints, Bools]:
    """Work out `right` and `choices`, from each token's kind and its possible roles, which are bits."""
    state_of, sets = {part: state for state, part in enumerate(parts)}, 1 << (OUTSIDE + 1)
    keys = kinds.numbers.astype(np.int64) * sets + role_sets
    right_of, choices = np.zeros(len(kinds.values) * sets, np.int64), list[Bools]()
    for key in np.flatnonzero(np.bincount(keys)).tolist():
        own = [(role, kinds.values[key // sets]) for role in range(OUTSIDE + 1) if key >> role & 1]
        states = [state_of[part] for part in own if part in state_of] or list(range(len(parts)))
        right_of[key] = states[0] if len(states) == 1 else len(parts) + len(choices)
        if len(states) > 1:
            choices.append(np.isin(np.arange(len(parts)), states))
    return right_of[keys], np.array(choices, bool).reshape(-1, len(parts))

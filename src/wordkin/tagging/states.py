"""The states of a lattice. They are the labels, except that every entity type has all four roles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Ints
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import Tokens
from wordkin.text.columns import NO_VALUE, Column, column_of
from wordkin.text.entities import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE,
    kind_of,
    letters_for,
    marks_entities,
    possible_roles,
    role_of,
    with_letter,
)


class _StateName(NamedTuple):
    """A state is a role in some kind of entity, or a plain label. It is written as its label."""

    role: int
    kind: str
    label: str


class States(NamedTuple):
    """These are the states of a tagger, and the steps that it may take between them."""

    labels: Column
    """Each state is written as this label."""
    allowed: Float32s
    """This is 1 where one state may follow another. The last two rows are for a sentence's start and stop."""
    is_outside: Bools
    """If there are entities, this is true for the states that are outside them all."""

    @property
    def size(self) -> int:
        """This is the number of states."""
        return len(self.labels.numbers)


class TaggingTask(NamedTuple):
    """A task is some training tokens, with what is known of the state of each."""

    tokens: Tokens
    states: States
    right: Ints
    """This is each token's state, or, if that is not known, the number of states plus a row of `choices`."""
    choices: Bools
    """Each row is a set of states, one of which is right."""

    def candidates(self) -> Bools:
        """Tell which states each value of `right` stands for."""
        return np.vstack([np.eye(self.states.size, dtype=bool), self.choices])

    def labelled_words(self) -> tuple[Column, Column]:
        """List the words that have a label, and their labels."""
        candidates = self.candidates()
        is_labelled = ((candidates.sum(axis=1) < self.states.size) | (self.states.size == 1))[self.right]
        labels = self.states.labels.taken(candidates.argmax(axis=1)[self.right[is_labelled]])
        return self.tokens.sentences.words.selected(is_labelled), labels


def task_of(tokens: Tokens, labels: Column, is_partial: bool = True) -> TaggingTask:
    """Find the states for some training labels. If they are partial, `NO_VALUE` stands for any label."""
    given = _given_labels(labels, is_partial)
    if marks_entities(given):
        kinds = labels.mapped(map(kind_of, labels.values))
        role_sets = possible_roles(labels, tokens.sentences.starts) @ (1 << np.arange(OUTSIDE + 1))
    else:
        kinds, role_sets = labels, np.full(len(labels.numbers), 1 << OUTSIDE)
    names = _state_names(given)
    return TaggingTask(tokens, _states(names), *_right_states(names, kinds, role_sets))


def count_labels(labels: Column, is_partial: bool) -> int:
    """Count the labels that a tagger will be able to give, once it has learned from these."""
    return len({name.label for name in _state_names(_given_labels(labels, is_partial))})


def _given_labels(labels: Column, is_partial: bool) -> list[str]:
    return [label for label in labels.values if label != NO_VALUE or not is_partial]


def _state_names(labels: Sequence[str]) -> list[_StateName]:
    if not marks_entities(labels):
        return [_StateName(OUTSIDE, label, label) for label in sorted(labels)]
    letters, names = letters_for(labels), []
    for kind in sorted(set(map(kind_of, labels))):
        if role_of(kind) == OUTSIDE:
            names.append(_StateName(OUTSIDE, kind, kind))
        else:
            names += [
                _StateName(role, kind, with_letter(kind, letter)) for role, letter in enumerate(letters)
            ]
    return names


def _states(names: Sequence[_StateName]) -> States:
    """Allow just the steps that keep entities well formed."""
    roles, kinds = np.array([name.role for name in names]), column_of(name.kind for name in names).numbers
    is_open, continues = np.isin(roles, [BEGIN, INSIDE]), np.isin(roles, [INSIDE, END])
    allowed = zero_rows(len(names) + 2, len(names))
    within = continues & (kinds[:, None] == kinds)
    allowed[:START, : len(names)] = np.where(is_open[:, None], within, ~continues)
    allowed[START, : len(names)], allowed[STOP, : len(names)] = ~continues, ~is_open
    return States(column_of(name.label for name in names), allowed, (roles == OUTSIDE) & is_open.any())


def _right_states(names: Sequence[_StateName], kinds: Column, role_sets: Ints) -> tuple[Ints, Bools]:
    """Work out `right` and `choices`, from each token's kind and its possible roles, which are bits."""
    state_of, sets = {(name.role, name.kind): state for state, name in enumerate(names)}, 1 << (OUTSIDE + 1)
    keys = kinds.numbers.astype(np.int64) * sets + role_sets
    right_of, choices = np.zeros(len(kinds.values) * sets, np.int64), list[Bools]()
    for key in np.flatnonzero(np.bincount(keys)).tolist():
        own = [(role, kinds.values[key // sets]) for role in range(OUTSIDE + 1) if key >> role & 1]
        states = [state_of[part] for part in own if part in state_of] or list(range(len(names)))
        right_of[key] = states[0] if len(states) == 1 else len(names) + len(choices)
        if len(states) > 1:
            choices.append(np.isin(np.arange(len(names)), states))
    return right_of[keys], np.array(choices, bool).reshape(-1, len(names))

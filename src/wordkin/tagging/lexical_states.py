"""An HMM gives the commonest words states of their own: what follows "to" is not what follows "of"."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.rows import zero_rows
from wordkin.tagging.states import States, TaggingTask

_MOST_STATES, _LEAST_COUNT = 80, 30


class LexicalStates(NamedTuple):
    """A lexical state stands for one word in one general state. These come after all the general ones."""

    words: Ints
    generals: Ints

    def may_emit(self, words: int, states: int) -> Bools:
        """Tell which states may emit each word. It has one for each label, so a labelling is one path."""
        may_emit, first = np.zeros((words, states), bool), states - len(self.words)
        may_emit[:, :first] = True
        may_emit[self.words, self.generals], may_emit[self.words, np.arange(first, states)] = False, True
        return may_emit


NO_LEXICAL_STATES = LexicalStates(np.zeros(0, np.int64), np.zeros(0, np.int64))


def with_lexical_states(task: TaggingTask) -> tuple[TaggingTask, LexicalStates]:
    """Give the commonest pairs of a word and a state new states, which may go wherever the old ones may."""
    old, words = task.states, task.tokens.sentences.words.numbers.astype(np.int64)
    is_known = task.right < old.size
    keys = (words * old.size + task.right)[is_known]
    pairs, pair_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
    chosen = np.argsort(-counts, kind="stable")[: min(_MOST_STATES, np.count_nonzero(counts >= _LEAST_COUNT))]
    state_of = pairs % old.size
    lexical, general_of = LexicalStates(pairs[chosen] // old.size, state_of[chosen]), np.arange(old.size)
    general_of = np.append(general_of, lexical.generals)
    state_of[chosen] = np.arange(old.size, len(general_of))
    allowed = zero_rows(len(general_of) + 2, len(general_of))
    allowed[:, : len(general_of)] = old.allowed[np.ix_(np.append(general_of, [START, STOP]), general_of)]
    states = States(old.labels.taken(general_of), allowed, old.is_outside[general_of])
    right = task.right + len(chosen)
    right[is_known] = state_of[pair_of]
    return TaggingTask(task.tokens, states, right, task.choices[:, general_of]), lexical

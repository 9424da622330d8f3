"""Answering small queries, of one word or one sentence, at the cost of about one call of a kernel.

For so little work, most of the time would go on passing a dozen arrays for each model of a mixture. So the
kernels take one table of their addresses.
"""

import math
from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Bytes, Float32s, Floats, Ints, Matrix, UInt32s, UInt64s
from wordkin.core.errors import InputError
from wordkin.kernels.children import Children, Searches
from wordkin.kernels.decorators import direct, inline, kernel
from wordkin.kernels.hints import array_at, either, prefetch
from wordkin.lm.components import Component
from wordkin.lm.mixture import Mixture
from wordkin.lm.scoring import ViewedText, score_text
from wordkin.lm.stepping import Contexts
from wordkin.lm.symbols import BOUNDARY, UNKNOWN
from wordkin.lm.trie import Ngrams
from wordkin.lm.word_lookup import find_word, hash_words

State = bytes
"""A state has order - 1 slots of 32 bits for each model of a mixture.

Slot k has the trie's node for the last k + 1 symbols, or 0 if there is no such context or it cannot matter.
So histories with equal states have the same future.
"""

_STEPS_PER_CALL = 1 << 14
_LN_10 = math.log(10)
_WORKSPACE_ROWS = 7
_ARRAYS_PER_PART = 12
_FOREIGN_STATE = "This is not a state of this model. Give one that its own start() or step() returned."


class _Part(NamedTuple):
    """One model of a mixture, as the kernels take it."""

    ngrams: Ngrams
    history_of: UInt32s
    target_of: UInt32s
    emissions: Float32s
    weight: float
    first_slot: int
    """Its contexts start at this slot of a state."""
    is_shared: bool


class _Workspace(NamedTuple):
    """The arrays in which one line is scored."""

    symbols: UInt32s
    histories: UInt32s
    targets: UInt32s
    searches: Searches
    positions: UInt32s
    scores: Float32s
    probs: Floats


class Querier:
    """A mixture that is ready for small queries. It keeps nothing between them, so threads may share it.

    Attributes:
        no_history: The state with no contexts.
        sentence_start: The state after <s>.
    """

    def __init__(self, mixture: Mixture) -> None:
        self._edges = np.cumsum([0, *(each.ngrams.order - 1 for each in mixture.components)]).tolist()
        parts = map(_arrays_of, mixture.components, mixture.weights, self._edges)
        self._arrays = [np.require(each, requirements=["C", "ALIGNED"]) for part in parts for each in part]
        # A kernel's entry reads a memory view faster than it does an array.
        self._table: Any = np.array([(each.ctypes.data, len(each)) for each in self._arrays]).ravel().data
        self._step_mixture, self._score_line = direct(_step_mixture), direct(_score_line)
        self._unknown_share = mixture.unknown_share
        self.no_history: State = array("I", [0] * self._edges[-1]).tobytes()
        _, self.sentence_start, _ = self.step(self.no_history, BOUNDARY)

    def step(self, state: State, symbol: int) -> tuple[float, State, int]:
        """Find a symbol's log probability, the state after it, and the longest order that lists it."""
        try:
            slots: Any = array("I", state)
        except (TypeError, ValueError):
            raise InputError(_FOREIGN_STATE) from None
        log_prob, length = self._step_mixture(self._table, slots, symbol)
        if not length:
            raise InputError(_FOREIGN_STATE)
        return log_prob, slots.tobytes(), length

    def step_all(self, states: Sequence[State], symbols: UInt32s) -> tuple[Floats, list[State]]:
        """Do as `step` does for each state and its symbol."""
        size = len(self.no_history)
        if not (set(map(type, states)) <= {bytes} and set(map(len, states)) <= {size}):
            raise InputError(_FOREIGN_STATE)
        slots = np.frombuffer(bytearray().join(states), np.uint32).reshape(len(states), self._edges[-1])
        log_probs = np.empty(len(states))
        for first in range(0, len(states), _STEPS_PER_CALL):
            rows = slice(first, first + _STEPS_PER_CALL)
            if not _step_rows(self._table, slots[rows], symbols[rows], log_probs[rows]):
                raise InputError(_FOREIGN_STATE)
        return log_probs, slots.view(f"V{size}").ravel().tolist() if size else list(states)

    def score(self, words: UInt64s, line: bytes, starts: bool, ends: bool) -> tuple[float, int, int]:
        """Score a line of spaced words by a `word_table`, with or without a sentence's start and its end.

        Return its log probability, which is NaN if it has a <s> or a </s>, and count its words and spaces.
        """
        text: Any = line
        workspace = np.empty((_WORKSPACE_ROWS, len(line) // 2 + 3), np.uint64)
        return self._score_line(self._table, words, text, starts, ends, self._unknown_share, workspace)

    def contexts(self, state: State) -> tuple[Contexts, ...]:
        """List the nodes that a state has for each model."""
        self.step(state, BOUNDARY)  # This refuses another model's state.
        slots = array("I", state)
        return tuple(tuple(filter(None, slots[start:stop])) for start, stop in pairwise(self._edges))


def _arrays_of(component: Component, weight: float, first_slot: int) -> list[NDArray[Any]]:
    """List a model's arrays in the order, and with the types, in which `_part_at` reads them."""
    ngrams, view = component.ngrams, component.view
    numbers = [*ngrams.contexts, *ngrams.events, view.history_of, view.target_of]
    logarithms = [ngrams.log_probs, ngrams.backoffs, component.emissions]
    return [
        *(np.asarray(each, np.uint32) for each in numbers),
        *(np.asarray(each, np.float32) for each in logarithms),
        np.asarray(ngrams.levels, np.int64),
        np.array([weight], np.float64),
        np.array([first_slot, ngrams.is_shared], np.int64),
    ]


@inline
def _part_at(table: Ints, number: int) -> _Part:
    """Make a part from its row of the table, which has the address and the length of each array."""
    row = table[2 * _ARRAYS_PER_PART * number :]
    contexts = Children(array_at(row[0], row[1], np.uint32), array_at(row[2], row[3], np.uint32))
    events = Children(array_at(row[4], row[5], np.uint32), array_at(row[6], row[7], np.uint32))
    history_of, target_of = array_at(row[8], row[9], np.uint32), array_at(row[10], row[11], np.uint32)
    log_probs, backoffs = array_at(row[12], row[13], np.float32), array_at(row[14], row[15], np.float32)
    emissions, levels = array_at(row[16], row[17], np.float32), array_at(row[18], row[19], np.int64)
    weight, facts = array_at(row[20], row[21], np.float64), array_at(row[22], row[23], np.int64)
    ngrams = Ngrams(contexts, events, log_probs, backoffs, levels)
    return _Part(ngrams, history_of, target_of, emissions, weight[0], facts[0], facts[1] != 0)


@inline
def _count_parts(table: Ints) -> int:
    return len(table) // (2 * _ARRAYS_PER_PART)


@kernel
def _step_mixture(table: Ints, slots: UInt32s, symbol: int) -> tuple[float, int]:
    """Step each part. Return the log probability and the longest order, which is 0 for a foreign state."""
    parts = _count_parts(table)
    last = _part_at(table, parts - 1)
    if len(slots) != last.first_slot + len(last.ngrams.levels) - 2:
        return 0.0, 0
    total, longest = 0.0, 0
    for number in range(parts):
        part = _part_at(table, number)
        log_prob, length = _step(part, slots, symbol)
        if parts == 1 or not length:
            return log_prob, length
        total, longest = total + part.weight * math.exp(_LN_10 * log_prob), max(longest, length)
    return math.log10(total), longest


@kernel
def _step_rows(table: Ints, slots: Matrix[np.uint32], symbols: UInt32s, log_probs: Floats) -> bool:
    """Step each row of slots. Return whether all were the mixture's own states."""
    for row in range(len(symbols)):
        log_probs[row], length = _step_mixture(table, slots[row], symbols[row])
        if not length:
            return False
    return True


@inline
def _step(part: _Part, slots: UInt32s, symbol: int) -> tuple[float, int]:
    """Score a symbol, backing off from the longest context, and move the part's slots on past it."""
    ngrams, first, longest = part.ngrams, part.first_slot, len(part.ngrams.levels) - 2
    target, history = part.target_of[symbol], part.history_of[symbol]
    log_prob, found = np.float64(part.emissions[symbol]), 0
    for length in range(longest, 0, -1):
        node, longer = slots[first + length - 1], 0
        if node:
            if not ngrams.levels[length] <= node < ngrams.levels[length + 1]:
                return 0.0, 0
            event = longer = _child(ngrams.events, node, target)
            if not found and event:
                log_prob, found = log_prob + ngrams.log_probs[event], length + 1
            elif not found:
                log_prob += ngrams.backoffs[node]
            if not part.is_shared:
                longer = _child(ngrams.contexts, node, history)
        if length < longest:
            slots[first + length] = 0 if symbol == BOUNDARY else longer
    if longest:
        slots[first] = history + 1
        for slot in range(first, first + longest):  # The next step will need these.
            prefetch(ngrams.events.starts, slots[slot])
            prefetch(ngrams.backoffs, slots[slot])
        _drop_dead_ends(part, slots)
    return (log_prob, found) if found else (log_prob + ngrams.log_probs[target + 1], 1)


@inline
def _drop_dead_ends(part: _Part, slots: UInt32s) -> None:
    """Clear the longest contexts, for as long as they change no probability and lead to no longer context."""
    ngrams = part.ngrams
    for slot in range(part.first_slot + len(ngrams.levels) - 3, part.first_slot - 1, -1):
        node = slots[slot]
        if node and (
            _has_children(ngrams.events, node)
            or ngrams.backoffs[node]
            or _has_children(ngrams.contexts, node)
        ):
            return
        slots[slot] = 0


@inline
def _has_children(children: Children, parent: int) -> bool:
    return bool(children.starts[parent] < children.starts[parent + 1])


@inline
def _child(children: Children, parent: int, symbol: int) -> int:
    """Find the child of `parent` that has this symbol by binary search, or return 0."""
    first: Any = np.int64(children.starts[parent])
    width = children.starts[parent + 1] - first
    while width > 1:
        half = width >> 1
        prefetch(children.symbols, first + (half >> 1))
        prefetch(children.symbols, first + half + (half >> 1))
        first = either(children.symbols[np.uint64(first + half)] <= symbol, first + half, first)
        width -= half
    return first if width and children.symbols[first] == symbol else 0


@kernel
def _score_line(
    table: Ints,
    words: UInt64s,
    text: Bytes,
    starts: bool,
    ends: bool,
    unknown_share: float,
    memory: Matrix[np.uint64],
) -> tuple[float, int, int]:
    count, spaces = hash_words(words, text, memory[0])
    first = 1 if starts else 0
    work = _workspace_in(memory, first + count + (1 if ends else 0))
    work.symbols[:] = BOUNDARY
    total = 0.0
    for word in range(count):
        symbol = find_word(words, memory[0, word])
        if symbol == BOUNDARY:
            return math.nan, count, spaces
        if symbol < 0:
            symbol, total = UNKNOWN, total + unknown_share
        work.symbols[first + word] = symbol
    if len(work.symbols) > first:
        total += _score_mixture(table, work, first)
    return total, count, spaces


@inline
def _workspace_in(memory: Matrix[np.uint64], size: int) -> _Workspace:
    """Divide the rows after the first, which has the words' keys. One array is quicker to make than many."""
    pairs = memory.view(np.uint32)  # Each row of these has room for two arrays.
    half = memory.shape[1]
    return _Workspace(
        symbols=pairs[2][:size],
        histories=pairs[2][half : half + size],
        targets=pairs[3][:size],
        searches=Searches(
            pairs[3][half:], pairs[4][:half], pairs[4][half:], pairs[5][:half], pairs[5][half:]
        ),
        positions=pairs[6][:half],
        scores=pairs[6][half:].view(np.float32),
        probs=memory[1].view(np.float64),
    )


@inline
def _score_mixture(table: Ints, work: _Workspace, first: int) -> float:
    """Sum the log probabilities of the symbols from `first` on."""
    parts, size, total = _count_parts(table), len(work.symbols), 0.0
    work.probs[:size] = 0
    for number in range(parts):
        part = _part_at(table, number)
        _score_part(part, work)
        if parts > 1:
            for position in range(first, size):
                work.probs[position] += part.weight * math.exp(_LN_10 * np.float64(work.scores[position]))
    for position in range(first, size):
        total += math.log10(work.probs[position]) if parts > 1 else np.float64(work.scores[position])
    return total


@inline
def _score_part(part: _Part, work: _Workspace) -> None:
    """Score each symbol as `Component.score` does, and the first with no history."""
    symbols, histories, targets, searches, positions, scores, _ = work
    for position in range(len(symbols)):
        histories[position] = part.history_of[symbols[position]]
        targets[position] = part.target_of[symbols[position]]
        prefetch(part.emissions, symbols[position])
    score_text(part.ngrams, ViewedText(histories, targets, part.is_shared), searches, positions, scores)
    for position in range(len(symbols)):
        scores[position] += part.emissions[symbols[position]]

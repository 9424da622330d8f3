"""Drawing millions of words from a mixture, by growing many sentences side by side.

The method is that of `sampling.py`, which draws one sentence at a time.
"""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats, Ints, Matrix, UInt32s, UInt64s
from wordkin.core.progress import OnProgress, Progress
from wordkin.kernels.children import Children
from wordkin.kernels.decorators import inline, kernel
from wordkin.lm.components import Component
from wordkin.lm.mixture import Mixture, probabilities
from wordkin.lm.ngram_table import Fragments, joined
from wordkin.lm.options import MAX_ORDER
from wordkin.lm.symbols import BOUNDARY

_MAX_WORDS = 200
"""A sentence is cut off after this many words."""
_MAX_SENTENCES_AT_ONCE = 1 << 16
_MAX_REJECTIONS = 50
"""After so many, a draw stands. Only another tool's large back-offs make that likely."""


class _Intervals(NamedTuple):
    """Some lists of choices. Choice i is as likely as the interval from edges[i] to edges[i + 1] is long."""

    choices: Children
    edges: Floats


class _Sampler(NamedTuple):
    """One model of a mixture, made ready to draw from."""

    history_of: UInt32s
    contexts: Children
    backoffs: Floats
    events: _Intervals
    """Each context chooses among its targets."""
    words: _Intervals
    """Each target chooses among its words."""
    order: int


class _Workspace(NamedTuple):
    """The contexts of one history by their length, their running masses, and the generator's state."""

    nodes: Ints
    masses: Floats
    random: UInt64s


def sample_text(
    mixture: Mixture, tokens: int, random: np.random.Generator, progress: OnProgress
) -> Fragments:
    """Draw sentences, each with its own two boundaries, until they have at least so many tokens."""
    samplers = list(map(_sampler, mixture.components))
    batches: list[Fragments] = []
    drawn, sentences, mean_length = 0, 0, float(_MAX_WORDS)
    while drawn < tokens:
        progress(Progress("Sampling", drawn / tokens, f"{drawn:,} tokens"))
        count = min(int((tokens - drawn) / mean_length) + 1, _MAX_SENTENCES_AT_ONCE)
        batches.append(_sentences(samplers, mixture.weights, count, random))
        drawn, sentences = drawn + len(batches[-1].symbols) - count, sentences + count
        mean_length = drawn / sentences
    return joined(batches)


def _sampler(component: Component) -> _Sampler:
    ngrams, view = component.ngrams, component.view
    by_target = view.target_of.argsort(kind="stable").astype(np.uint32)
    words = Children(np.append(0, np.bincount(view.target_of).cumsum()).astype(np.uint32), by_target)
    return _Sampler(
        view.history_of,
        ngrams.contexts,
        probabilities(ngrams.backoffs),
        events=_Intervals(ngrams.events, np.append(0, probabilities(ngrams.log_probs).cumsum())),
        words=_Intervals(words, np.append(0, probabilities(component.emissions[by_target]).cumsum())),
        order=ngrams.order,
    )


def _sentences(
    samplers: list[_Sampler], weights: Floats, count: int, random: np.random.Generator
) -> Fragments:
    """Draw some sentences a word at a time. Each word comes from one model, which is picked by weight."""
    words = np.full((count, _MAX_WORDS + 1), BOUNDARY, np.uint32)
    lengths, unfinished = np.zeros(count, np.int64), np.arange(count)
    state = random.integers(2**64, size=1, dtype=np.uint64)
    workspace = _Workspace(np.zeros(MAX_ORDER, np.int64), np.zeros(MAX_ORDER), state)
    for place in range(1, _MAX_WORDS + 1):
        models = random.choice(len(samplers), len(unfinished), p=weights / weights.sum())
        for model, sampler in enumerate(samplers):
            _draw_words(sampler, workspace, words, unfinished[models == model], place)
        lengths[unfinished] = place + 1
        if not len(unfinished := unfinished[words[unfinished, place] != BOUNDARY]):
            break
    places = np.arange(_MAX_WORDS + 1)
    is_used = places < lengths[:, None]
    reach = np.minimum(places + 1, MAX_ORDER).astype(np.uint8)
    return Fragments(words[is_used], np.broadcast_to(reach, is_used.shape)[is_used])


@kernel
def _draw_words(
    sampler: _Sampler, workspace: _Workspace, words: Matrix[np.uint32], rows: Ints, place: int
) -> None:
    """Draw the word at one place of some rows, given the words before it."""
    for row in rows:
        history = words[row, max(place - sampler.order + 1, 0) : place]
        count = _find_contexts(sampler.contexts, sampler.history_of, history, workspace.nodes)
        target = _draw_target(sampler.events, sampler.backoffs, workspace, count)
        words[row, place] = _pick(sampler.words, target, _uniform(workspace.random))


@inline
def _find_contexts(contexts: Children, history_of: UInt32s, history: UInt32s, nodes: Ints) -> int:
    """List the nodes of a history's suffixes after the root, shortest first. Return the list's length."""
    count = 1
    for first in range(len(history) - 1, -1, -1):
        node = int(history_of[history[first]]) + 1
        for word in history[first + 1 :]:
            node = _child(contexts, node, history_of[word]) if node else 0
        if node:
            nodes[count] = node
            count += 1
    return count


@inline
def _draw_target(events: _Intervals, backoffs: Floats, workspace: _Workspace, count: int) -> int:
    """Pick a context and one of its events. Start again if a longer context has that event too."""
    nodes, masses, starts = workspace.nodes, workspace.masses, events.choices.starts
    total, weight, target = 0.0, 1.0, 0
    for place in range(count - 1, -1, -1):
        node = nodes[place]
        total += weight * (events.edges[starts[node + 1]] - events.edges[starts[node]])
        masses[place] = total
        weight *= backoffs[node]
    for _ in range(_MAX_REJECTIONS):
        point, place = _uniform(workspace.random) * total, count - 1
        while place > 0 and masses[place] <= point:
            place -= 1
        target = _pick(events, nodes[place], _uniform(workspace.random))
        place += 1
        while place < count and not _child(events.choices, nodes[place], target):
            place += 1
        if place == count:
            break
    return target


@inline
def _pick(intervals: _Intervals, parent: int, fraction: float) -> int:
    """Find the symbol of the choice that lies this fraction of the way through a parent's intervals."""
    starts, edges = intervals.choices.starts, intervals.edges
    first, width = np.int64(starts[parent]), np.int64(starts[parent + 1]) - np.int64(starts[parent])
    point = edges[first] + fraction * (edges[first + width] - edges[first])
    while width > 1:
        half = width >> 1
        first += half * (edges[first + half] <= point)
        width -= half
    return int(intervals.choices.symbols[first])


@inline
def _child(children: Children, parent: int, symbol: int) -> int:
    """Find the child of `parent` that has this symbol, or return 0."""
    first = np.int64(children.starts[parent])
    width = np.int64(children.starts[parent + 1]) - first
    while width > 1:
        half = width >> 1
        first += half * (children.symbols[first + half] <= symbol)
        width -= half
    return int(first) if width and children.symbols[first] == symbol else 0


@inline
def _uniform(state: UInt64s) -> float:
    """Draw a number from 0 up to 1, by SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53

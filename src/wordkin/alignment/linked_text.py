"""A whole bitext with its links, in the flat arrays from which phrases are extracted."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from wordkin.alignment.bitext import Pair
from wordkin.alignment.link_formats import PairLinks
from wordkin.core.arrays import Floats, Ints, UInt32s
from wordkin.core.progress import OnProgress, Progress, plural
from wordkin.text.columns import starts_of

NO_WORD = 0
"""Words are numbered from 1 in sorted order, so this sorts before them all. It is also the null word."""


class LinkedSide(NamedTuple):
    """The tokens of one side, which are numbered through all of its sentences."""

    words: UInt32s
    sentence_starts: Ints
    link_starts: Ints
    """Token t is linked to the other side's tokens partners[link_starts[t]:link_starts[t + 1]], in order."""
    partners: Ints
    weights: Floats
    """This is the mean of P(the token's word | a partner's word), or P(its word | null) if it has no link."""


class LinkedText(NamedTuple):
    """Both sides of a bitext. Each vocabulary starts with an empty string for `NO_WORD`."""

    sides: tuple[LinkedSide, LinkedSide]
    vocabularies: tuple[Sequence[str], Sequence[str]]


class _GrowingSide:
    """The sentences of one side, as they are read."""

    def __init__(self) -> None:
        self._number_of: dict[str, int] = defaultdict(count().__next__)
        self._numbers, self._starts = array("I"), array("q", [0])

    def add(self, sentence: Sequence[str]) -> None:
        self._numbers.extend(map(self._number_of.__getitem__, sentence))
        self._starts.append(len(self._numbers))

    def finished(self) -> tuple[list[str], UInt32s, Ints]:
        """Give the sorted vocabulary, each token's place in it, and where each sentence starts."""
        vocabulary = sorted(self._number_of)
        ranks = np.empty(len(vocabulary), np.uint32)
        ranks[[self._number_of[word] for word in vocabulary]] = np.arange(1, len(vocabulary) + 1)
        return ["", *vocabulary], ranks[np.asarray(self._numbers)], np.array(self._starts, np.int64)


def linked_text(rows: Iterable[tuple[Pair, PairLinks]], progress: OnProgress) -> LinkedText:
    """Gather some pairs and their links. A pair with an empty side is left out."""
    growing, positions, link_counts = (_GrowingSide(), _GrowingSide()), array("I"), array("q")
    for done, (pair, links) in enumerate(rows, start=1):
        if all(pair):
            for side, sentence in zip(growing, pair, strict=True):
                side.add(sentence)
            positions.extend(chain.from_iterable(sorted(links.possible)))
            link_counts.append(len(links.possible))
        if done % 1000 == 0:
            progress(Progress("Reading", None, plural(done, "pair")))
    vocabularies, words, starts = zip(*(side.finished() for side in growing), strict=True)
    ends = [np.repeat(starts[side][:-1], link_counts) + np.asarray(positions)[side::2] for side in (0, 1)]
    source, target = (
        LinkedSide(
            words=words[own],
            sentence_starts=starts[own],
            link_starts=starts_of(np.bincount(ends[own], minlength=len(words[own]))),
            partners=ends[other][ends[own].argsort(kind="stable")],
            weights=_lexical_weights(words[own], ends[own], words[other], ends[other]),
        )
        for own, other in ((0, 1), (1, 0))
    )
    return LinkedText((source, target), vocabularies)


def _lexical_weights(words: UInt32s, ends: Ints, other_words: UInt32s, other_ends: Ints) -> Floats:
    """Find `LinkedSide.weights`, from the ends of each link. An unlinked token counts as linked to null."""
    unlinked, other_unlinked = _unlinked(words, ends), _unlinked(other_words, other_ends)
    tokens = np.append(ends, unlinked)
    given = np.append(other_words[other_ends], np.full(len(unlinked), NO_WORD))
    totals = np.bincount(np.append(given, other_words[other_unlinked]))
    _, kinds, counts = np.unique(given << 32 | words[tokens], return_inverse=True, return_counts=True)
    return np.bincount(tokens, counts[kinds] / totals[given]) / np.bincount(tokens)


def _unlinked(words: UInt32s, ends: Ints) -> Ints:
    return np.flatnonzero(np.bincount(ends, minlength=len(words)) == 0)

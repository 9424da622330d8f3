"""Phrase pairs that are consistent with word links, and Moses' table of them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import groupby
from operator import itemgetter
from sys import intern
from typing import Any, NamedTuple

from wordkin.alignment.bitext import Bitext, Pair, with_links
from wordkin.alignment.link_formats import GivenLinks, Link, Numbering, links_text
from wordkin.core.errors import InputError, require_at_least
from wordkin.core.progress import OnProgress, Progress, ignore_progress, plural

Span = tuple[int, int]

LONGEST_PHRASE = 20

_NULL = ""
# Moses takes bars for factors and fields, square brackets for a non-terminal, and angle brackets for XML.
_ESCAPES = str.maketrans({"|": "&#124;", "[": "&#91;", "]": "&#93;", "<": "&lt;", ">": "&gt;"})


class PhrasePair(NamedTuple):
    source: str
    target: str
    scores: tuple[float, float, float, float]
    """p(source | target), its lexical weight, p(target | source), and its lexical weight."""
    links: tuple[Link, ...]
    counts: tuple[int, int, int]
    """Of the target, the source and the pair."""

    def __str__(self) -> str:
        """Write a row of Moses' phrase table, with the characters that Moses would misread escaped."""
        phrases = (phrase.translate(_ESCAPES) for phrase in self[:2])
        figures = (
            " ".join(map("{:.6g}".format, self.scores)),
            links_text(self.links),
            " ".join(map(str, self.counts)),
        )
        return " ||| ".join([*phrases, *figures])


def consistent_spans(
    sources: int, targets: int, links: Set[Link], longest: int
) -> Iterator[tuple[Span, Span]]:
    """Those with a link between them, and none from either to outside the other."""
    of_source, of_target = [list[int]() for _ in range(sources)], [list[int]() for _ in range(targets)]
    for i, j in links:
        of_source[i].append(j)
        of_target[j].append(i)
    for start in range(sources):
        left, right = targets, 0
        for stop in range(start + 1, min(start + longest, sources) + 1):
            for j in of_source[stop - 1]:
                left, right = min(left, j), max(right, j + 1)
            if right - left > longest:
                break
            if left < right and all(start <= i < stop for own in of_target[left:right] for i in own):
                yield from (((start, stop), span) for span in _widened(left, right, of_target, longest))


def _widened(left: int, right: int, of_target: Sequence[list[int]], longest: int) -> Iterator[Span]:
    """Over the unlinked words on both sides."""
    for start in range(left, max(right - longest, 0) - 1, -1):
        if start < left and of_target[start]:
            return
        for stop in range(right, min(start + longest, len(of_target)) + 1):
            if stop > right and of_target[stop - 1]:
                break
            yield start, stop


class _WordWeights:
    """How often each word is linked to each other. An unlinked word counts once against null."""

    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._totals = Counter[str](), Counter[str]()

    def add(self, pair: Pair, links: Set[Link]) -> None:
        (source, target), linked = pair, ({i for i, _ in links}, {j for _, j in links})
        found = [(source[i], target[j]) for i, j in links]
        found += [(word, _NULL) for i, word in enumerate(source) if i not in linked[0]]
        found += [(_NULL, word) for j, word in enumerate(target) if j not in linked[1]]
        self._pairs.update(found)
        for side, totals in enumerate(self._totals):
            totals.update([words[side] for words in found])

    def weight(self, phrases: Sequence[list[str]], links: Sequence[Link], side: int) -> float:
        """The product over one side's words of their mean probability given their partners."""
        made, given, totals = phrases[side], phrases[1 - side], self._totals[1 - side]
        partners: list[list[str]] = [[] for _ in made]
        for link in links:
            partners[link[side]].append(given[link[1 - side]])
        weight = 1.0
        for word, others in zip(made, partners, strict=True):
            shares = [self._pairs[(o, word) if side else (word, o)] / totals[o] for o in others or [_NULL]]
            weight *= sum(shares) / len(shares)
        return weight


def phrase_table(
    bitext: Bitext,
    links: GivenLinks | None = None,
    *,
    max_length: int = 7,
    one_based_links: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    progress: OnProgress = ignore_progress,
) -> Iterator[PhrasePair]:
    """Sorted by source and target. A pair that was linked in several ways is given its commonest."""
    require_at_least(1, max_length, "--max-length")
    if max_length > LONGEST_PHRASE:
        raise InputError(f"--max-length is {max_length:,}, and the limit is {LONGEST_PHRASE}. Use less.")
    words, found, shapes = _WordWeights(), Counter[tuple[str, str, tuple[Link, ...]]](), dict[Any, Any]()
    rows = with_links(bitext, links, encoding, Numbering("--one-based-links", one_based_links, as_is))
    for done, ((source, target), own) in enumerate(rows, start=1):
        if source and target:
            words.add((source, target), own.possible)
        ordered = sorted(own.possible)
        for (start, stop), (left, right) in consistent_spans(
            len(source), len(target), own.possible, max_length
        ):
            inside = ordered[bisect_left(ordered, (start, 0)) : bisect_left(ordered, (stop, 0))]
            shape = tuple([(i - start, j - left) for i, j in inside])
            found[
                intern(" ".join(source[start:stop])),
                intern(" ".join(target[left:right])),
                shapes.setdefault(shape, shape),
            ] += 1
        if done % 1000 == 0:
            progress(Progress("Extracting phrases", None, plural(done, "pair")))
    return _scored(found, words)


def _scored(found: Counter[tuple[str, str, tuple[Link, ...]]], words: _WordWeights) -> Iterator[PhrasePair]:
    sources, targets = Counter[str](), Counter[str]()
    for (source, target, _), count in found.items():
        sources[source] += count
        targets[target] += count
    for (source, target), group in groupby(sorted(found), itemgetter(0, 1)):
        ways = list(group)
        count, links = sum(map(found.__getitem__, ways)), max(ways, key=found.__getitem__)[2]
        backward, forward = (
            words.weight([source.split(" "), target.split(" ")], links, side) for side in (0, 1)
        )
        scores = count / targets[target], backward, count / sources[source], forward
        yield PhrasePair(source, target, scores, links, (targets[target], sources[source], count))

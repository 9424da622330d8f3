"""Phrase pairs that are consistent with word links, and Moses' table of them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import groupby
from operator import itemgetter
from sys import intern
from typing import NamedTuple, Unpack

from wordkin.alignment.bitext import Bitext, Pair, with_links
from wordkin.alignment.link_formats import GivenLinks, Link, LinkNumbering, links_text
from wordkin.alignment.options import LONGEST_PHRASE, PhraseTableOptions
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.progress import Progress, plural

Span = tuple[int, int]
_LinkedPhrases = tuple[str, str, tuple[Link, ...]]
"""This is a source phrase, a target phrase and the links between them."""

_SOURCE, _TARGET = 0, 1
_NULL = ""
_without_links = itemgetter(_SOURCE, _TARGET)
# Moses takes bars for factors and fields, square brackets for a non-terminal, and angle brackets for XML.
_ESCAPES = str.maketrans({"|": "&#124;", "[": "&#91;", "]": "&#93;", "<": "&lt;", ">": "&gt;"})


class PhrasePair(NamedTuple):
    """One row of a phrase table. Its `str` is the row as Moses reads it.

    Attributes:
        source: The words of the source phrase, with spaces between them.
        target: The words of the target phrase, with spaces between them.
        scores: `p(source | target)`, its lexical weight, `p(target | source)` and its lexical weight.
        links: The links between the two, counted from their starts. Phrases that were linked in several
            ways are given the commonest.
        counts: How often the target, the source and the two together were extracted.
    """

    source: str
    target: str
    scores: tuple[float, float, float, float]
    links: tuple[Link, ...]
    counts: tuple[int, int, int]

    def __str__(self) -> str:
        """Write a row of Moses' phrase table, with the characters that Moses would misread escaped."""
        phrases = (phrase.translate(_ESCAPES) for phrase in (self.source, self.target))
        figures = (
            " ".join(map("{:.6g}".format, self.scores)),
            links_text(self.links),
            " ".join(map(str, self.counts)),
        )
        return " ||| ".join([*phrases, *figures])


def consistent_spans(
    sources: int, targets: int, links: Set[Link], longest: int
) -> Iterator[tuple[Span, Span]]:
    """Yield the pairs of spans with a link between them, and none from either to outside the other."""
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
    """Yield a target span, and each span that adds only unlinked words to its ends."""
    for start in range(left, max(right - longest, 0) - 1, -1):
        if start < left and of_target[start]:
            return
        for stop in range(right, min(start + longest, len(of_target)) + 1):
            if stop > right and of_target[stop - 1]:
                break
            yield start, stop


class _LexicalWeights:
    """Counts of how often each word is linked to each other. An unlinked word counts once against null."""

    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._totals = Counter[str](), Counter[str]()

    def add(self, pair: Pair, links: Set[Link]) -> None:
        """Count the links of one sentence pair."""
        source, target = pair
        linked_sources, linked_targets = {i for i, _ in links}, {j for _, j in links}
        found = [(source[i], target[j]) for i, j in links]
        found += [(word, _NULL) for i, word in enumerate(source) if i not in linked_sources]
        found += [(_NULL, word) for j, word in enumerate(target) if j not in linked_targets]
        self._pairs.update(found)
        for side, totals in enumerate(self._totals):
            totals.update([words[side] for words in found])

    def weight(self, phrases: Sequence[list[str]], links: Sequence[Link], side: int) -> float:
        """Multiply together, for one side's words, their mean probabilities given their partners."""
        generated, given, totals = phrases[side], phrases[1 - side], self._totals[1 - side]
        partners: list[list[str]] = [[] for _ in generated]
        for link in links:
            partners[link[side]].append(given[link[1 - side]])
        weight = 1.0
        for word, others in zip(generated, partners, strict=True):
            shares = [
                self._pairs[(word, other) if side == _SOURCE else (other, word)] / totals[other]
                for other in others or [_NULL]
            ]
            weight *= sum(shares) / len(shares)
        return weight


@with_options
def phrase_table(
    bitext: Bitext, links: GivenLinks | None = None, **options: Unpack[PhraseTableOptions]
) -> Iterator[PhrasePair]:
    """Extract and score every pair of phrases that is consistent with some links, as Moses does.

    Two phrases are consistent if a link joins them, and no link leads from either to outside the other.

    Args:
        bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a source
            file and a target file.
        links: The path of a file of links, or for each pair a list of links `(i, j)` or an `Alignment`.
            Without it, the bitext is a file whose lines have their links as a third field.
        **options: The keywords of `PhraseTableOptions`.

    Returns:
        An iterator of the table's rows, sorted by source and then by target.

    Example:
        >>> for row in wordkin.phrase_table([(["red", "fox"], ["zorro", "rojo"])], [[(0, 1), (1, 0)]]):
        ...     print(row)
        fox ||| zorro ||| 1 1 1 1 ||| 0-0 ||| 1 1 1
        red ||| rojo ||| 1 1 1 1 ||| 0-0 ||| 1 1 1
        red fox ||| zorro rojo ||| 1 1 1 1 ||| 0-1 1-0 ||| 1 1 1
    """
    longest = options["max_length"]
    if longest > LONGEST_PHRASE:
        raise InputError(f"`max_length` is {longest:,}, and the limit is {LONGEST_PHRASE}. Use less.")
    numbering = LinkNumbering("one_based_links", options["one_based_links"], options["as_is"])
    rows = with_links(bitext, links, options["encoding"], numbering)
    weights, found = _LexicalWeights(), Counter[_LinkedPhrases]()
    interned_links: dict[tuple[Link, ...], tuple[Link, ...]] = {}
    for done, ((source, target), own) in enumerate(rows, start=1):
        if source and target:
            weights.add((source, target), own.possible)
        ordered = sorted(own.possible)
        for (start, stop), (left, right) in consistent_spans(len(source), len(target), own.possible, longest):
            inside = ordered[bisect_left(ordered, (start, 0)) : bisect_left(ordered, (stop, 0))]
            relative = tuple([(i - start, j - left) for i, j in inside])
            found[
                intern(" ".join(source[start:stop])),
                intern(" ".join(target[left:right])),
                interned_links.setdefault(relative, relative),
            ] += 1
        if done % 1000 == 0:
            options["progress"](Progress("Extracting phrases", None, plural(done, "pair")))
    return _scored(found, weights)


def _scored(found: Counter[_LinkedPhrases], weights: _LexicalWeights) -> Iterator[PhrasePair]:
    """Make a row of each pair of phrases, from the counts of all the ways in which they were linked."""
    sources, targets = Counter[str](), Counter[str]()
    for (source, target, _), count in found.items():
        sources[source] += count
        targets[target] += count
    for (source, target), group in groupby(sorted(found), _without_links):
        ways = list(group)
        count = sum(map(found.__getitem__, ways))
        _, _, links = max(ways, key=found.__getitem__)
        words = source.split(" "), target.split(" ")
        scores = (
            count / targets[target],
            weights.weight(words, links, _SOURCE),
            count / sources[source],
            weights.weight(words, links, _TARGET),
        )
        yield PhrasePair(source, target, scores, links, (targets[target], sources[source], count))

"""Reading alignments, the heuristics that join two directions, and the alignment error rate."""

import os
from collections.abc import Iterator, Set
from itertools import chain, islice
from typing import Literal, NamedTuple

from wordkin.alignment.link_checks import SAMPLE_PAIRS, in_step, require_same_numbering
from wordkin.alignment.link_formats import (
    FROM_ZERO,
    GivenLinks,
    Link,
    Links,
    Numbering,
    from_zero,
    match_naacl_row,
    naacl_links,
    parse_links,
)
from wordkin.core.errors import InputError, require_one_of
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats.inputs import read_chunks

Heuristic = Literal["intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]

_ENCODING = Encoding("utf-8", option=None, counts_lines=True)
_NEIGHBOURS = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]


class AlignmentScores(NamedTuple):
    """In percent, but for the last."""

    aer: float
    precision: float
    recall: float
    pairs: int


def links_of(given: GivenLinks, numbering: Numbering) -> Iterator[Links]:
    if isinstance(given, str | os.PathLike):
        return read_links(given, numbering)
    sets = ({(int(i), int(j)) for i, j in getattr(each, "links", each)} for each in given)
    return (from_zero(f"pair {n}", links, links, numbering) for n, links in enumerate(sets, start=1))


def read_links(path: FilePath, numbering: Numbering = FROM_ZERO) -> Iterator[Links]:
    """Yield the links of each pair. The first line that is not blank tells the format."""
    name, chunks = display_name(path), read_chunks(path, _ENCODING)
    first = next(chunks, b"")
    lines = (line for chunk in chain([first], chunks) for line in chunk.split(b"\n")[:-1])
    if match_naacl_row(first.lstrip().partition(b"\n")[0]):
        yield from naacl_links(name, lines)
    else:
        yield from (parse_links(f"{name}:{n}", line, numbering) for n, line in enumerate(lines, start=1))


def symmetrize(
    forward: GivenLinks,
    reverse: GivenLinks,
    method: Heuristic = "grow-diag-final-and",
    *,
    one_based_forward: bool = False,
    one_based_reverse: bool = False,
    as_is: bool = False,
) -> Iterator[list[Link]]:
    """Join two alignments, pair by pair. Both have the source word first.

    Links that count from 1 are renumbered if their `one_based` keyword is set. Unless `as_is`, two
    alignments that seem to be numbered differently are refused.
    """
    require_one_of(Heuristic, method, "--method")
    both = in_step(
        links_of(forward, Numbering("--one-based-forward", one_based_forward, as_is)),
        links_of(reverse, Numbering("--one-based-reverse", one_based_reverse, as_is)),
        _name_of(forward, "the forward links"),
    )
    return (joined(first.possible, second.possible, method) for first, second in _alike(both, as_is))


def joined(forward: Set[Link], reverse: Set[Link], method: Heuristic) -> list[Link]:
    if method in ("intersect", "union"):
        return sorted(forward & reverse if method == "intersect" else forward | reverse)
    links = set(forward & reverse)
    sources, targets = {i for i, _ in links}, {j for _, j in links}

    def add(i: int, j: int) -> None:
        links.add((i, j))
        sources.add(i)
        targets.add(j)

    candidates, size = sorted(forward ^ reverse), -1
    while len(links) > size:
        size = len(links)
        for i, j in candidates:
            if (i not in sources or j not in targets) and any(
                (i + a, j + b) in links for a, b in _NEIGHBOURS
            ):
                add(i, j)
    if method != "grow-diag":
        for i, j in sorted(forward - links) + sorted(reverse - links):
            if (i not in sources) + (j not in targets) > (method == "grow-diag-final-and"):
                add(i, j)
    return sorted(links)


def compare(rows: Iterator[tuple[Links, Links]], as_is: bool) -> AlignmentScores:
    """AER = 1 - (|A & S| + |A & P|) / (|A| + |S|), where A is found, S is sure and P is possible."""
    pairs = found = sure = right = fair = 0
    for own, gold in _alike(rows, as_is):
        links = own.possible
        pairs, found, sure = pairs + 1, found + len(links), sure + len(gold.sure)
        right, fair = right + len(links & gold.sure), fair + len(links & gold.possible)
    if not sure:
        raise InputError("There are no sure links to compare with. Give gold links such as 0-1.")
    return AlignmentScores(
        100 - 100 * (right + fair) / (found + sure), 100 * fair / max(found, 1), 100 * right / sure, pairs
    )


def score_links(
    links: GivenLinks,
    gold: GivenLinks,
    *,
    one_based_links: bool = False,
    one_based_gold: bool = False,
    as_is: bool = False,
) -> AlignmentScores:
    """Score any tool's links against gold ones.

    Links that count from 1 are renumbered if their `one_based` keyword is set. Unless `as_is`, two
    alignments that seem to be numbered differently are refused.
    """
    both = in_step(
        links_of(links, Numbering("--one-based-links", one_based_links, as_is)),
        links_of(gold, Numbering("--one-based-gold", one_based_gold, as_is)),
        _name_of(links, "the links"),
    )
    return compare(both, as_is)


def _name_of(links: GivenLinks, otherwise: str) -> str:
    return display_name(links) if isinstance(links, str | os.PathLike) else otherwise


def _alike(rows: Iterator[tuple[Links, Links]], as_is: bool) -> Iterator[tuple[Links, Links]]:
    """Pass on the rows of two alignments, once the first have shown that both are numbered alike."""
    sample = list(islice(rows, SAMPLE_PAIRS))
    if not as_is:
        require_same_numbering([first for first, _ in sample], [second for _, second in sample])
    return chain(sample, rows)

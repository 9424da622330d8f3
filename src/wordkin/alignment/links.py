"""Files of `i-j` links, the heuristics that join two directions, and the alignment error rate."""

import os
import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import zip_longest
from typing import Literal, NamedTuple, TypeVar

from wordkin.core.errors import InputError, excerpt, require_one_of
from wordkin.core.progress import log
from wordkin.core.reading import FilePath, display_name
from wordkin.corpus.text import Inputs
from wordkin.formats.inputs import whole_lines

Item = TypeVar("Item", bound=Iterable[object])
Link = tuple[int, int]
"""The places, from 0, of a source word and a target word."""
Heuristic = Literal["intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]

_LINK = re.compile(rb"([0-9]{1,9})([-?p])([0-9]{1,9})(?::[0-9.]+)?").fullmatch
_ENOUGH_TO_TELL = 20
_NEIGHBOURS = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]


class Links(NamedTuple):
    where: str
    sure: set[Link]
    possible: set[Link]
    """With the sure ones."""

    def check(self, sources: int, targets: int) -> None:
        for i, j in self.possible:
            if not (0 <= i < sources and 0 <= j < targets):
                raise InputError(
                    f"{self.where}: the link {i}-{j} is outside its pair, of {sources} and {targets} words. "
                    "Links count from 0, with the source first."
                )


class AlignmentScores(NamedTuple):
    """In percent, but for the last."""

    aer: float
    precision: float
    recall: float
    pairs: int


def read_links(path: FilePath) -> Iterator[Links]:
    chunks, name = whole_lines(Inputs(path, "utf-8", option=None).running_text()), display_name(path)
    lines = (line for chunk in chunks for line in chunk.split(b"\n")[:-1])
    return _from_zero(name, (parse_links(f"{name}:{n}", line) for n, line in enumerate(lines, start=1)))


def _from_zero(name: str, rows: Iterator[Links]) -> Iterator[Links]:
    """Many gold files count from 1, and without their bitext nothing else shows it."""
    filled, has_zero = 0, False
    for links in rows:
        filled += bool(links.possible)
        has_zero = has_zero or any(0 in link for link in links.possible)
        yield links
    if filled >= _ENOUGH_TO_TELL and not has_zero:
        log.warning(f"{name}: no link has a 0, so they seem to count from 1. If so, take 1 from each number.")


def parse_links(where: str, line: bytes) -> Links:
    """Posteriors, and a score after bars or a tab, are passed over."""
    parsed = list(map(_link, fields := re.split(rb"\|\|\||\t(?=-?[0-9.]+\s*$)", line)[0].split()))
    if None in parsed:
        culprit = excerpt(fields[parsed.index(None)].decode())
        raise InputError(f"{where}: expected links such as 0-1, or 0?1 if only possible, found {culprit}.")
    marked = list(filter(None, parsed))
    return Links(where, {link for link, is_sure in marked if is_sure}, {link for link, _ in marked})


@lru_cache(1 << 16)
def _link(field: bytes) -> tuple[Link, bool] | None:
    match = _LINK(field)
    return ((int(match[1]), int(match[3])), match[2] == b"-") if match else None


def links_of(given: FilePath | Iterable[Iterable[Link]]) -> Iterator[Links]:
    if isinstance(given, str | os.PathLike):
        return read_links(given)
    sets = ({(int(i), int(j)) for i, j in getattr(each, "links", each)} for each in given)
    return (Links(f"pair {number}", links, links) for number, links in enumerate(sets, start=1))


def links_text(links: Iterable[Link]) -> str:
    return " ".join(map(_link_text, links))


@lru_cache(1 << 16)
def _link_text(link: Link) -> str:
    return "{}-{}".format(*link)


def in_step(items: Iterable[Item], links: Iterable[Links], of_items: str) -> Iterator[tuple[Item, Links]]:
    """Like `zip`, with an error if either runs out. Blank lines at the very end do not count."""
    for number, (item, own) in enumerate(zip_longest(items, links), start=1):
        if item is None and own.possible:
            raise InputError(f"{own.where}: this line is past the end of {of_items}. Give one for each pair.")
        if own is None and any(item.possible if isinstance(item, Links) else item):
            raise InputError(f"{of_items}:{number}: the other file has no such line. Give one for each pair.")
        if item is not None and own is not None:
            yield item, own


def symmetrize(
    forward: FilePath | Iterable[Iterable[Link]],
    reverse: FilePath | Iterable[Iterable[Link]],
    method: Heuristic = "grow-diag-final-and",
) -> Iterator[list[Link]]:
    """Join two alignments, pair by pair. Both have the source word first."""
    require_one_of(Heuristic, method, "--method")
    name = display_name(forward) if isinstance(forward, str | os.PathLike) else "the forward links"
    both = in_step(links_of(forward), links_of(reverse), name)
    return (joined(first.possible, second.possible, method) for first, second in both)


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


def compare(rows: Iterable[tuple[Set[Link], Links]]) -> AlignmentScores:
    """AER = 1 - (|A & S| + |A & P|) / (|A| + |S|), where A is found, S is sure and P is possible."""
    pairs = found = sure = right = fair = 0
    for links, gold in rows:
        pairs, found, sure = pairs + 1, found + len(links), sure + len(gold.sure)
        right, fair = right + len(links & gold.sure), fair + len(links & gold.possible)
    if not sure:
        raise InputError("There are no sure links to compare with. Give gold links such as 0-1.")
    return AlignmentScores(
        100 - 100 * (right + fair) / (found + sure), 100 * fair / max(found, 1), 100 * right / sure, pairs
    )


def score_links(
    links: FilePath | Iterable[Iterable[Link]], gold: FilePath | Iterable[Iterable[Link]]
) -> AlignmentScores:
    """Of any tool's links."""
    name = display_name(links) if isinstance(links, str | os.PathLike) else "the links"
    return compare((found.possible, right) for found, right in in_step(links_of(links), links_of(gold), name))

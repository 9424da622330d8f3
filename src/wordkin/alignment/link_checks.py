"""Refusing links that do not belong to their pairs, count from 1, or have the target first."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import zip_longest
from typing import TypeVar

from wordkin.alignment.link_formats import Link, Links, lowered
from wordkin.core.errors import InputError, suspicion

Item = TypeVar("Item", bound=Iterable[object])

SAMPLE_PAIRS = 1000
"""So many pairs are looked at before any is used."""

_LONG_FILE = 20
"""Among so many pairs with links, some first word is all but sure to have one."""
_FEW_NULLS = 0.1
_CLEAR_GAIN_BY_SHIFTING, _CLEAR_GAIN_BY_SWAPPING = 3, 10


def in_step(items: Iterable[Item], links: Iterable[Links], of_items: str) -> Iterator[tuple[Item, Links]]:
    """Like `zip`, with an error if either runs out. Blank lines at the very end do not count."""
    for number, (item, own) in enumerate(zip_longest(items, links), start=1):
        if item is None and own.possible:
            raise InputError(f"{own.where}: this line is past the end of {of_items}. Give one for each pair.")
        if own is None and any(item.possible if isinstance(item, Links) else item):
            raise InputError(f"{of_items}:{number}: the other file has no such line. Give one for each pair.")
        if item is not None and own is not None:
            yield item, own


def require_inside(links: Links, sources: int, targets: int) -> None:
    """Refuse a link to a word that its pair, of these lengths, lacks."""
    if outside := [(i, j) for i, j in links.possible if not (0 <= i < sources and 0 <= j < targets)]:
        cure = "Check that they are for this bitext, with the source first"
        if links.option and all(0 < i <= sources and 0 < j <= targets for i, j in links.possible):
            cure = f"If the links count from 1, pass {links.option}"
        first = 0 if links.option else 1
        i, j = min(outside)
        raise InputError(
            f"{links.where}: the link {i + first}-{j + first} is outside its pair, of {sources} and "
            f"{targets} words. {cure}."
        )


def require_a_zero(rows: Sequence[Links]) -> None:
    """Refuse many rows that leave the first word of every sentence without a link."""
    if _could_count_from_one(rows) and _is_long(rows):
        raise _counts_from_one(rows, "")


def require_same_numbering(first: Sequence[Links], second: Sequence[Links]) -> None:
    """Refuse two alignments of the same pairs that agree better once one is renumbered or turned round."""
    shared = _shared([row.possible for row in first], second)
    for rows, others in (second, first), (first, second):
        if _could_count_from_one(rows):
            gain = _shared([lowered(row.possible) for row in rows], others) - shared
            if gain >= _CLEAR_GAIN_BY_SHIFTING:
                raise _counts_from_one(rows, ", and they fit the other links better with 1 taken off")
            # If both count from 1, they can be compared and joined as they are.
            if gain >= 0 and not _could_count_from_one(others):
                require_a_zero(rows)
    turned = [{(j, i) for i, j in row.possible} for row in second]
    if _shared(turned, first) >= 2 * shared + _CLEAR_GAIN_BY_SWAPPING:
        raise suspicion(
            f"{_first_filled(second).where}: these links fit the others far better as j-i than as i-j",
            "Put the source first in both",
        )


def _shared(links: Sequence[Set[Link]], others: Sequence[Links]) -> int:
    return sum(len(own & other.possible) for own, other in zip(links, others, strict=True))


def _could_count_from_one(rows: Sequence[Links]) -> bool:
    """Counting from 0, nearly every pair has one. Counting from 1, a few may, for the null word."""
    zeros = sum(any(0 in link for link in row.possible) for row in rows)
    return all(row.option for row in rows) and zeros <= _FEW_NULLS * sum(bool(row.possible) for row in rows)


def _is_long(rows: Sequence[Links]) -> bool:
    return sum(bool(row.possible) for row in rows) >= _LONG_FILE


def _first_filled(rows: Sequence[Links]) -> Links:
    return next(row for row in rows if row.possible)


def _counts_from_one(rows: Sequence[Links], more_evidence: str) -> InputError:
    row = _first_filled(rows)
    return suspicion(
        f"{row.where}: the links seem to count from 1, as they have next to no 0{more_evidence}",
        f"Pass {row.option}",
    )

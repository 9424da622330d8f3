"""Refusing links that do not belong to their pairs, count from 1, or have the target first."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, islice, zip_longest
from typing import TypeVar

from wordkin.alignment.link_formats import Link, PairLinks, renumbered_from_zero
from wordkin.core.errors import InputError, suspicion

Item = TypeVar("Item", bound=Iterable[object])

SAMPLE_PAIRS = 1000
"""So many pairs are looked at before any is used."""

_LONG_FILE = 20
"""Among so many pairs with links, some first word is all but sure to have one."""
_FEW_NULLS = 0.1
"""In links that count from 1, up to this share of the pairs may have a 0, for the null word."""
_CLEAR_GAIN_BY_SHIFTING, _CLEAR_GAIN_BY_SWAPPING = 3, 10


def zip_with_links(
    items: Iterable[Item], links: Iterable[PairLinks], of_items: str
) -> Iterator[tuple[Item, PairLinks]]:
    """Give each item its links, and fail if either runs out. Blank lines at the very end do not count."""
    for number, (item, own) in enumerate(zip_longest(items, links), start=1):
        if item is None and own.possible:
            raise InputError(f"{own.where}: this line is past the end of {of_items}. Give one for each pair.")
        if own is None and any(item.possible if isinstance(item, PairLinks) else item):
            raise InputError(f"{of_items}:{number}: the other file has no such line. Give one for each pair.")
        if item is not None and own is not None:
            yield item, own


def require_inside(links: PairLinks, sources: int, targets: int) -> None:
    """Refuse a link to a word that its pair, of these lengths, lacks."""
    if outside := [(i, j) for i, j in links.possible if not (0 <= i < sources and 0 <= j < targets)]:
        cure = "Check that they are for this bitext, with the source first"
        if links.one_based_keyword and all(0 < i <= sources and 0 < j <= targets for i, j in links.possible):
            cure = f"If the links count from 1, pass `{links.one_based_keyword}=True`"
        first = 0 if links.one_based_keyword else 1  # The message counts as the file does.
        i, j = min(outside)
        raise InputError(
            f"{links.where}: the link {i + first}-{j + first} is outside its pair, of {sources} and "
            f"{targets} words. {cure}."
        )


def require_a_zero(rows: Sequence[PairLinks]) -> None:
    """Refuse many rows that leave the first word of every sentence without a link."""
    if _could_count_from_one(rows) and _is_long(rows):
        raise _counts_from_one(rows, "")


def numbered_alike(
    rows: Iterator[tuple[PairLinks, PairLinks]], as_is: bool
) -> Iterator[tuple[PairLinks, PairLinks]]:
    """Pass on the rows of two alignments, once the first have shown that both are numbered alike."""
    sample = list(islice(rows, SAMPLE_PAIRS))
    if not as_is:
        _require_same_numbering([first for first, _ in sample], [second for _, second in sample])
    return chain(sample, rows)


def _require_same_numbering(first: Sequence[PairLinks], second: Sequence[PairLinks]) -> None:
    """Refuse two alignments of the same pairs that agree better once one is renumbered or turned round."""
    shared = _shared([row.possible for row in first], second)
    for rows, others in (second, first), (first, second):
        if _could_count_from_one(rows):
            gain = _shared([renumbered_from_zero(row.possible) for row in rows], others) - shared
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


def _shared(links: Sequence[Set[Link]], others: Sequence[PairLinks]) -> int:
    """Count the links that two alignments have in common."""
    return sum(len(own & other.possible) for own, other in zip(links, others, strict=True))


def _could_count_from_one(rows: Sequence[PairLinks]) -> bool:
    """Tell whether links that were read from 0 have too few zeros: nearly every pair should have one."""
    zeros = sum(any(0 in link for link in row.possible) for row in rows)
    were_read_from_zero = all(row.one_based_keyword for row in rows)
    return were_read_from_zero and zeros <= _FEW_NULLS * sum(bool(row.possible) for row in rows)


def _is_long(rows: Sequence[PairLinks]) -> bool:
    return sum(bool(row.possible) for row in rows) >= _LONG_FILE


def _first_filled(rows: Sequence[PairLinks]) -> PairLinks:
    return next(row for row in rows if row.possible)


def _counts_from_one(rows: Sequence[PairLinks], more_evidence: str) -> InputError:
    row = _first_filled(rows)
    return suspicion(
        f"{row.where}: the links seem to count from 1, as they have next to no 0{more_evidence}",
        f"Pass `{row.one_based_keyword}=True`",
    )

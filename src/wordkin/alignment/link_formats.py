"""The notations of links: lines of `i-j`, and the rows of the NAACL 2003 shared task."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, Protocol

from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.reading import FilePath

Link = tuple[int, int]
"""A link is the positions, from 0, of a source word and a target word."""


class HasLinks(Protocol):
    """A result for one pair that holds its links, such as an `Alignment`."""

    @property
    def links(self) -> Iterable[Link]: ...


GivenLinks = FilePath | Iterable[Iterable[Link] | HasLinks]
"""Users give links as a file, or as a list or a result for each pair."""

_LINK = re.compile(rb"([0-9]{1,9})([-?p])([0-9]{1,9})(?::[0-9.]+)?").fullmatch
_BEFORE_SCORE = re.compile(rb"\|\|\||\t(?=-?[0-9.]+\s*$)")
match_naacl_row = re.compile(
    rb"\s*([0-9]{1,7})\s+([0-9]{1,9})\s+([0-9]{1,9})(?:\s+([SP]))?(?:\s+[0-9.]+)?\s*", re.IGNORECASE
).fullmatch


class LinkNumbering(NamedTuple):
    """How the user says that some links count, and the keyword by which they say so."""

    keyword: str = "one_based_links"
    is_one_based: bool = False
    as_is: bool = False


FROM_ZERO = LinkNumbering()


class PairLinks(NamedTuple):
    """The links of one pair."""

    where: str
    """This names their place in messages."""
    sure: set[Link]
    possible: set[Link]
    """The possible links include the sure ones."""
    one_based_keyword: str | None = None
    """This keyword would read them as counting from 1. It is None if they have been read so."""


def parse_links(where: str, line: bytes, numbering: LinkNumbering) -> PairLinks:
    """Read a line of links. Posteriors, and a score after bars or a tab, are passed over."""
    without_score, *_ = _BEFORE_SCORE.split(line)
    fields = without_score.split()
    parsed = list(map(_parse_link, fields))
    if None in parsed:
        culprit = excerpt(fields[parsed.index(None)].decode())
        raise InputError(f"{where}: expected links such as 0-1, or 0?1 if only possible, found {culprit}.")
    marked = list(filter(None, parsed))
    sure, possible = {link for link, is_sure in marked if is_sure}, {link for link, _ in marked}
    return pair_links(where, sure, possible, numbering)


def renumbered_from_zero(links: Iterable[Link]) -> set[Link]:
    """Renumber links that count from 1. There 0 is the null word, and a link to it is no link."""
    return {(i - 1, j - 1) for i, j in links if i and j}


def links_text(links: Iterable[Link]) -> str:
    """Write links as `0-1 1-0`."""
    return " ".join(map(_link_text, links))


@lru_cache(1 << 16)
def _link_text(link: Link) -> str:
    return "{}-{}".format(*link)


@lru_cache(1 << 16)
def _parse_link(field: bytes) -> tuple[Link, bool] | None:
    """Read a link and whether it is sure, or give None if the field is no link."""
    if not (match := _LINK(field)):
        return None
    source, mark, target = match.groups()
    return (int(source), int(target)), mark == b"-"


def pair_links(where: str, sure: set[Link], possible: set[Link], numbering: LinkNumbering) -> PairLinks:
    """Make a pair's links count from 0, however they were given."""
    if not numbering.is_one_based:
        return PairLinks(where, sure, possible, numbering.keyword)
    if not numbering.as_is and any(0 in link for link in possible):
        raise suspicion(
            f"{where}: a link has a 0, which in links that count from 1 would be the null word",
            f"Leave out `{numbering.keyword}`",
        )
    return PairLinks(where, renumbered_from_zero(sure), renumbered_from_zero(possible))


def naacl_links(name: str, lines: Iterable[bytes]) -> Iterator[PairLinks]:
    """Read rows of sentence, source, target and S or P.

    They may come in any order, and a sentence that has none has no links.
    """
    found: dict[int, PairLinks] = {}
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        if not (row := _parse_naacl_row(line)):
            raise InputError(
                f"{name}:{number}: expected the numbers, from 1, of a sentence, a source word and a target "
                f"word, and then S or P, found {excerpt(line.decode())}. Mend the row."
            )
        sentence, link, is_sure = row
        own = found.setdefault(sentence, PairLinks(f"{name}:{number}", set(), set()))
        links = renumbered_from_zero([link])
        own.possible.update(links)
        if is_sure:
            own.sure.update(links)
    for sentence in range(1, max(found) + 1):
        yield found.get(sentence, PairLinks(name, set(), set()))


def _parse_naacl_row(line: bytes) -> tuple[int, Link, bool] | None:
    """Read a row's sentence, its link and whether that is sure, or give None if the row is malformed."""
    if not (match := match_naacl_row(line)):
        return None
    *numbers, mark = match.groups()
    sentence, source, target = map(int, numbers)
    if sentence == 0 or source == target == 0:
        return None
    return sentence, (source, target), mark not in (b"P", b"p")

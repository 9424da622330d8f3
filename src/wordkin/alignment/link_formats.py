"""The notations of links: lines of `i-j`, and the rows of the NAACL 2003 shared task."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.reading import FilePath

Link = tuple[int, int]
"""A link is the places, from 0, of a source word and a target word."""
GivenLinks = FilePath | Iterable[Iterable[Link]]

_LINK = re.compile(rb"([0-9]{1,9})([-?p])([0-9]{1,9})(?::[0-9.]+)?").fullmatch
match_naacl_row = re.compile(
    rb"\s*([0-9]{1,7})\s+([0-9]{1,9})\s+([0-9]{1,9})(?:\s+([SP]))?(?:\s+[0-9.]+)?\s*", re.IGNORECASE
).fullmatch


class Numbering(NamedTuple):
    """How the user says that some links count, and the option by which they say so."""

    option: str = "--one-based-links"
    is_one_based: bool = False
    as_is: bool = False


FROM_ZERO = Numbering()


class Links(NamedTuple):
    """The links of one pair."""

    where: str
    sure: set[Link]
    possible: set[Link]
    """The possible links include the sure ones."""
    option: str | None = None
    """This option would read them from 1. It is None if they have been read so."""


def parse_links(where: str, line: bytes, numbering: Numbering) -> Links:
    """Read a line of links. Posteriors, and a score after bars or a tab, are passed over."""
    parsed = list(map(_link, fields := re.split(rb"\|\|\||\t(?=-?[0-9.]+\s*$)", line)[0].split()))
    if None in parsed:
        culprit = excerpt(fields[parsed.index(None)].decode())
        raise InputError(f"{where}: expected links such as 0-1, or 0?1 if only possible, found {culprit}.")
    marked = list(filter(None, parsed))
    sure, possible = {link for link, is_sure in marked if is_sure}, {link for link, _ in marked}
    return from_zero(where, sure, possible, numbering)


def lowered(links: Iterable[Link]) -> set[Link]:
    """Renumber links that count from 1. There 0 is the null word, and a link to it is no link."""
    return {(i - 1, j - 1) for i, j in links if i and j}


def links_text(links: Iterable[Link]) -> str:
    return " ".join(map(_link_text, links))


@lru_cache(1 << 16)
def _link_text(link: Link) -> str:
    return "{}-{}".format(*link)


@lru_cache(1 << 16)
def _link(field: bytes) -> tuple[Link, bool] | None:
    match = _LINK(field)
    return ((int(match[1]), int(match[3])), match[2] == b"-") if match else None


def from_zero(where: str, sure: set[Link], possible: set[Link], numbering: Numbering) -> Links:
    """Make a pair's links count from 0, however they were given."""
    if not numbering.is_one_based:
        return Links(where, sure, possible, numbering.option)
    if not numbering.as_is and any(0 in link for link in possible):
        raise suspicion(
            f"{where}: a link has a 0, which in links that count from 1 would be the null word",
            f"Leave out {numbering.option}",
        )
    return Links(where, lowered(sure), lowered(possible))


def naacl_links(name: str, lines: Iterable[bytes]) -> Iterator[Links]:
    """Read rows of sentence, source, target and S or P.

    They may come in any order, and a sentence that has none has no links.
    """
    found: dict[int, Links] = {}
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        if not (row := match_naacl_row(line)) or not int(row[1]) or int(row[2]) == int(row[3]) == 0:
            raise InputError(
                f"{name}:{number}: expected the numbers, from 1, of a sentence, a source word and a target "
                f"word, and then S or P, found {excerpt(line.decode())}. Mend the row."
            )
        own = found.setdefault(int(row[1]), Links(f"{name}:{number}", set(), set()))
        link = lowered([(int(row[2]), int(row[3]))])
        own.possible.update(link)
        if row[4] not in (b"P", b"p"):
            own.sure.update(link)
    for sentence in range(1, max(found) + 1):
        yield found.get(sentence, Links(name, set(), set()))

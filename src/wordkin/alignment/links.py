"""Reading the links of a whole bitext, from a file or from lists."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any

from wordkin.alignment.link_formats import (
    FROM_ZERO,
    GivenLinks,
    Link,
    LinkNumbering,
    PairLinks,
    match_naacl_row,
    naacl_links,
    pair_links,
    parse_links,
)
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats.inputs import read_chunks

_ENCODING = Encoding("utf-8", option=None, counts_lines=True)


def links_of(given: GivenLinks, numbering: LinkNumbering) -> Iterator[PairLinks]:
    """Yield the links of each pair. Those that are given as lists are all sure."""
    if isinstance(given, str | os.PathLike):
        yield from read_links(given, numbering)
        return
    for number, item in enumerate(given, start=1):
        links = _link_set(where := f"pair {number}", item)
        yield pair_links(where, links, links, numbering)


def read_links(path: FilePath, numbering: LinkNumbering = FROM_ZERO) -> Iterator[PairLinks]:
    """Yield the links of each pair in a file. The first line that is not blank tells the format."""
    name, chunks = display_name(path), read_chunks(path, _ENCODING)
    first = next(chunks, b"")
    lines = (line for chunk in chain([first], chunks) for line in chunk.split(b"\n")[:-1])
    first_line, _, _ = first.lstrip().partition(b"\n")
    if match_naacl_row(first_line):
        yield from naacl_links(name, lines)
    else:
        yield from (parse_links(f"{name}:{n}", line, numbering) for n, line in enumerate(lines, start=1))


def name_of_links(links: GivenLinks, otherwise: str) -> str:
    """Name some links in a message, by their file if they have one."""
    return display_name(links) if isinstance(links, str | os.PathLike) else otherwise


def _link_set(where: str, item: Any) -> set[Link]:
    """Take the links of a list, or of a result that has some, such as an `Alignment`."""
    try:
        return {(int(i), int(j)) for i, j in getattr(item, "links", item)}
    except (TypeError, ValueError):
        raise InputError(
            f"{where}: expected its links, found {excerpt(str(item))}. Give a list of (i, j) for each pair."
        ) from None

"""Reading pairs of sentences: `source ||| target`, tab-separated, two files, or lists of words."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple, cast

import numpy as np

from wordkin.alignment.links import Link, Links, in_step, links_of, parse_links
from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import FilePath, check_inputs, display_name
from wordkin.corpus.text import Inputs, as_line
from wordkin.formats.inputs import whole_lines
from wordkin.text.columns import Column, Sentences, starts_of
from wordkin.text.passages import passage_of
from wordkin.text.spelling import TextSettings

Pair = tuple[Sequence[str], Sequence[str]]
Bitext = FilePath | Sequence[FilePath] | Iterable[Pair]
"""A file of pairs, a file for each side, or pairs of lists of words."""

BARS = "|||"

_OURS = "\uffff|\uffff"
"""The separator of lines that we have joined, so that ||| may be a word in them."""
_EXTRA_TABS = re.compile(rb"(?m)^([^\t\n]*\t[^\t\n]*)\t[\t\r ]*$").sub
_QUOTED_CELLS = re.compile(rb'"(?<![^\t\n]")(?! )((?:[^"\t\n]|"")*+)(?<! )"(?=[\t\r\n])').sub
"""A tokenized sentence that is a quotation has spaces inside its marks."""
_BLOCK_BYTES, _BLOCK_LINES = 1 << 19, 2048


class Lines(NamedTuple):
    name: str
    first: int
    text: bytes
    separator: str


class Pairs(NamedTuple):
    source: Sentences
    target: Sentences

    @property
    def lengths(self) -> tuple[Ints, Ints]:
        return np.diff(self.source.starts), np.diff(self.target.starts)


def files_of(bitext: Any) -> list[FilePath]:
    paths = (
        [bitext] if isinstance(bitext, str | os.PathLike) else bitext if isinstance(bitext, Sequence) else []
    )
    return list(paths) if all(isinstance(path, str | os.PathLike) for path in paths) else []


def read_lines(bitext: Bitext, encoding: str) -> Iterator[Lines]:
    check_inputs(paths := files_of(bitext))
    if len(paths) > 2:
        raise InputError("Give one file of pairs, or two files: the source and the target.")
    texts = [whole_lines(Inputs(path, encoding).running_text(_BLOCK_BYTES)) for path in paths]
    if len(paths) == 1:
        return lines_in(display_name(paths[0]), texts[0])
    rows = _zipped(paths, texts) if paths else map(_joined, enumerate(cast(Any, bitext), start=1))
    return _numbered(display_name(paths[0]) if paths else "the pairs", _in_blocks(rows), _OURS)


def lines_in(name: str, chunks: Iterator[bytes]) -> Iterator[Lines]:
    """The first line that is not blank tells whether bars or a tab separate the sides."""
    first = next(chunks, b"")
    line = _first_line(first)
    if BARS.encode() in line.split() and any(b"\t" in side.strip() for side in line.split(BARS.encode())):
        raise InputError(
            f"{name}: its lines have both {BARS} and columns between tabs. Drop the other columns."
        )
    if BARS.encode() in line.split() or b"\t" not in line:
        yield from _numbered(name, chain([first], chunks), BARS)
    else:
        yield from _numbered(name, map(_without_tabs, chain([first], chunks)), _OURS)


def pairs_in(lines: Lines) -> Pairs:
    """A blank line is a pair of empty sentences."""
    words, numbers = passage_of(lines.text, TextSettings())
    ends = np.flatnonzero(numbers == 0)
    starts = np.append(0, ends + 1)[:-1]
    is_separator = numbers == (
        words.index(lines.separator) + 1 if lines.separator in words else len(words) + 1
    )
    separators = np.diff(is_separator.cumsum()[ends], prepend=0)
    for line in np.flatnonzero((separators != 1) & (ends > starts))[:1].tolist():
        text = lines.text.split(b"\n")[line].decode().replace(f" {_OURS} ", "\t")
        expected = f"one {BARS} with spaces around it" if lines.separator == BARS else "one tab"
        raise InputError(
            f"{lines.name}:{lines.first + line}: expected {expected} between two sentences, found "
            f"{excerpt(text)}. Mend the line, or give a file for each side."
        )
    middles = ends.copy()
    middles[ends > starts] = np.flatnonzero(is_separator)
    is_source = np.arange(len(numbers)) < np.repeat(middles, ends - starts + 1)
    tokens = Column(["", *words], numbers)
    source = Sentences(starts_of(middles - starts), [tokens.selected(is_source)])
    is_target = ~is_source & ~is_separator & (numbers > 0)
    return Pairs(
        source, Sentences(starts_of(np.maximum(ends - middles - 1, 0)), [tokens.selected(is_target)])
    )


def word_pairs(bitext: Bitext, encoding: str) -> Iterator[Pair]:
    for lines in read_lines(bitext, encoding):
        yield from zip(*(side.split(side.columns[0].tolist()) for side in pairs_in(lines)), strict=True)


def with_links(
    bitext: Bitext, links: FilePath | Iterable[Iterable[Link]] | None, encoding: str
) -> Iterator[tuple[Pair, Links]]:
    """If `links` is None, they are the third field of each line."""
    names = list(map(display_name, files_of(bitext))) or ["the pairs"]
    rows = (
        _with_third_field(bitext, encoding)
        if links is None
        else in_step(word_pairs(bitext, encoding), links_of(links), names[0])
    )
    for pair, own in rows:
        own.check(*map(len, pair))
        yield pair, own


def _with_third_field(bitext: Bitext, encoding: str) -> Iterator[tuple[Pair, Links]]:
    has_links = False  # A last tab with no links after it has been dropped as padding.
    for name, first, text, separator in read_lines(bitext, encoding):
        for number, line in enumerate(text.split(b"\n")[:-1], start=first):
            fields = line.split(separator.encode())
            fields += [b""] * (len(fields) == 2 and separator == _OURS and has_links)
            has_links |= len(fields) == 3
            if len(fields) != 3 and line.strip():
                raise InputError(
                    f"{name}:{number}: expected source ||| target ||| links. Or give the bitext, and then a "
                    "file of its links."
                )
            if line.strip():
                source, target = ([word.decode() for word in field.split()] for field in fields[:2])
                yield (source, target), parse_links(f"{name}:{number}", fields[2])


def _first_line(chunk: bytes) -> bytes:
    return found[0] if (found := re.search(rb"(?m)^.*\S.*", chunk)) else b""


def _one_side(path: FilePath, chunks: Iterator[bytes]) -> Iterator[bytes]:
    line = _first_line(first := next(chunks, b""))
    if BARS.encode() in line.split() or b"\t" in line.strip():
        raise InputError(
            f"{display_name(path)}: it has {BARS} or a tab, as a whole bitext does. Join bitexts into one "
            "file, or give a file of sources and one of targets."
        )
    return (line for chunk in chain([first], chunks) for line in chunk.split(b"\n")[:-1])


def _without_tabs(chunk: bytes) -> bytes:
    """Spreadsheets pad rows with more tabs, and quote a cell that holds a quotation mark or a comma."""
    chunk = _QUOTED_CELLS(lambda cell: cell[1].replace(b'""', b'"'), chunk)
    return _EXTRA_TABS(rb"\1", chunk).replace(b"\t", f" {_OURS} ".encode())


def _numbered(name: str, chunks: Iterable[bytes], separator: str) -> Iterator[Lines]:
    line = 1
    for chunk in filter(None, chunks):
        yield Lines(name, line, chunk, separator)
        line += chunk.count(b"\n")


def _in_blocks(rows: Iterator[bytes]) -> Iterator[bytes]:
    return iter(lambda: b"".join(islice(rows, _BLOCK_LINES)), b"")


def _zipped(paths: Sequence[FilePath], texts: Sequence[Iterator[bytes]]) -> Iterator[bytes]:
    sides = list(map(_one_side, paths, texts))
    for number, (source, target) in enumerate(zip_longest(*sides), start=1):
        if (source is None and target.strip()) or (target is None and source.strip()):
            longer, shorter = map(display_name, paths[::-1] if source is None else paths)
            raise InputError(
                f"{longer}:{number}: {shorter} has no such line. Give files that match line for line."
            )
        if source is not None and target is not None:
            yield b"%b %b %b\n" % (source, _OURS.encode(), target)


def _joined(numbered: tuple[int, Any]) -> bytes:
    number, pair = numbered
    if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
        raise InputError(f"pair {number} is {excerpt(str(pair))}. Give each side as a list of words.")
    return b"%b %b %b" % (as_line(number, pair[0])[:-1], _OURS.encode(), as_line(number, pair[1]))

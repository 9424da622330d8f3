"""Finding the fields of lines of text, and copying the text with some of them changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bytes, Ints
from wordkin.kernels.decorators import inline, kernel
from wordkin.text.columns import Column, starts_of
from wordkin.text.vocabulary import Vocabulary

_TAB, _NEWLINE, _SPACE = b"\t\n "
_IS_SPACE = np.array([bytes([byte]).isspace() for byte in range(256)])
_INNER_SPACE = 0xFE
"""This stands for white space inside a field, which `Vocabulary` would split at. No UTF-8 holds it."""


class Fields(NamedTuple):
    """These are the cells or words of some lines. Field f is `text[starts[f]:stops[f]]`, never empty."""

    text: Bytes
    starts: Ints
    stops: Ints
    firsts: Ints
    """Line n has the fields from firsts[n] up to firsts[n + 1]."""

    def column(self, fields: Ints) -> Column:
        """Gather some of the fields as a column."""
        starts, stops = self.starts[fields], self.stops[fields]
        words = np.empty((stops - starts).sum() + len(fields), np.uint8)
        _copy_as_words(self.text, starts, stops, words)
        vocabulary = Vocabulary(capacity=1 << min(len(fields).bit_length(), 16))
        numbers = vocabulary.encode(words.tobytes()) - np.uint32(1)
        lines = vocabulary.as_text().replace(b" ", b"\n").replace(bytes([_INNER_SPACE]), b" ")
        return Column(lines.decode().split("\n")[:-1], numbers)

    def line(self, line: int) -> str:
        """Give a line that is not blank, from its first field to its last."""
        first, last = self.firsts[line], self.firsts[line + 1] - 1
        return self.text[self.starts[first] : self.stops[last]].tobytes().decode()


def find_fields(lines: bytes, at_tabs: bool) -> Fields:
    """Split whole lines at tabs alone, or at all white space."""
    text, most_fields = np.frombuffer(bytearray(lines), np.uint8), len(lines) // 2 + 1
    starts, stops = np.empty(most_fields, np.int64), np.empty(most_fields, np.int64)
    fields = Fields(text, starts, stops, firsts=np.zeros(lines.count(b"\n") + 1, np.int64))
    count = _find_fields(fields, at_tabs)
    return fields._replace(starts=fields.starts[:count], stops=fields.stops[:count])


def fields_of(rows: Sequence[Sequence[str]]) -> Fields:
    """Hold cells that are split already, with a row for a line. An empty cell becomes a space."""
    cells = [cell.encode() or b" " for row in rows for cell in row]
    ends = starts_of(len(cell) + 1 for cell in cells)
    text = np.frombuffer(bytearray(b"\t".join(cells)), np.uint8)
    return Fields(text, ends[:-1], ends[1:] - 1, starts_of(map(len, rows)))


class Edit(NamedTuple):
    """An edit has a stretch of text for each token, and the value to put in its place."""

    starts: Ints
    stops: Ints
    column: Column


def edited(text: Bytes, edits: Sequence[Edit]) -> bytes:
    """Copy a text with some edits, whose stretches must not overlap."""
    values = [value.encode() for edit in edits for value in edit.column.values]
    ends = np.cumsum([0, *map(len, values)])
    offsets = np.cumsum([0, *(len(edit.column.values) for edit in edits)])
    choices = np.concatenate([edit.column.numbers + n for edit, n in zip(edits, offsets, strict=False)])
    starts = np.concatenate([edit.starts for edit in edits])
    stops = np.concatenate([edit.stops for edit in edits])
    if len(edits) > 1:
        order = starts.argsort(kind="stable")
        starts, stops, choices = starts[order], stops[order], choices[order]
    result = np.empty(len(text) - (stops - starts).sum() + np.diff(ends)[choices].sum(), np.uint8)
    pool = np.frombuffer(bytearray(b"".join(values)), np.uint8)
    _splice(text, _Stretches(starts, stops), pool, _Stretches(ends[choices], ends[choices + 1]), result)
    return result.tobytes()


class _Stretches(NamedTuple):
    starts: Ints
    stops: Ints


@kernel
def _find_fields(fields: Fields, at_tabs: bool) -> int:
    """Fill in the fields, and count them. It adds booleans, as a branch for each byte would be slow."""
    count, line, is_open = 0, 0, False
    for place in range(len(fields.text)):
        byte = fields.text[place]
        is_printed = not _IS_SPACE[byte]
        fields.starts[np.uint64(count)] = place
        count += is_printed & (not is_open)
        # White space writes to the place of a field that has not begun.
        fields.stops[np.uint64(count - is_printed)] = place + 1
        is_open = is_printed | (is_open & at_tabs & (byte != _TAB) & (byte != _NEWLINE))
        line += byte == _NEWLINE
        fields.firsts[np.uint64(min(line + (byte != _NEWLINE), len(fields.firsts) - 1))] = count
    return count


@kernel
def _copy_as_words(text: Bytes, starts: Ints, stops: Ints, words: Bytes) -> None:
    """Copy fields with a space after each, and none inside, for `Vocabulary` to number."""
    end = 0
    for field in range(len(starts)):
        for byte in text[starts[field] : stops[field]]:
            words[np.uint64(end)] = _INNER_SPACE if _IS_SPACE[byte] else byte
            end += 1
        words[end] = _SPACE
        end += 1


@kernel
def _splice(text: Bytes, old: _Stretches, pool: Bytes, new: _Stretches, result: Bytes) -> None:
    """Copy the text, with each old stretch of it replaced by the new stretch of the pool."""
    end = done = 0
    for i in range(len(old.starts)):
        end = _append(text[done : old.starts[i]], result, end)
        end, done = _append(pool[new.starts[i] : new.stops[i]], result, end), old.stops[i]
    _append(text[done:], result, end)


@inline
def _append(part: Bytes, result: Bytes, end: int) -> int:
    for place in range(len(part)):
        result[np.uint64(end + place)] = part[place]
    return end + len(part)

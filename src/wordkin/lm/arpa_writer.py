"""Writing a word model, or a mixture of them, as an ARPA file."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import packed_words
from wordkin.core.arrays import Bytes, Float32s, Ints, Matrix
from wordkin.core.errors import InputError
from wordkin.core.paging import give_back
from wordkin.core.progress import OnProgress, Progress, log
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import writing
from wordkin.kernels.decorators import inline, kernel
from wordkin.lm.arpa_rows import LOG_OF_ZERO, UNKNOWN_TYPES_COMMENT
from wordkin.lm.merging import merged
from wordkin.lm.mixture import Mixture
from wordkin.lm.symbols import BOUNDARY, UNKNOWN
from wordkin.lm.trie import Ngrams

NO_CLASSES_IN_ARPA = (
    "ARPA cannot hold a model with classes: it gives its own probability to every n-gram, seen or not, and a "
    "back-off table lists only some. Save it as a wordkin model. To approximate that with a model of words, "
    "see the help of 'wordkin lm export', or approximate_lm()."
)

_ROWS_PER_CALL = 1 << 16
_DECIMALS = 7
_NUMBER_BYTES = _DECIMALS + 6
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"


class _PackedWords(NamedTuple):
    """A vocabulary in one array of bytes, which a kernel can copy from."""

    text: Bytes
    starts: Ints
    """Word n and a space are text[starts[n]:starts[n + 1]]. The last word is <s>."""


class _ArpaRows(NamedTuple):
    """Some n-grams of one order, each a row of `words`, with their numbers."""

    words: Matrix[np.int64]
    log_probs: Float32s
    backoffs: Float32s
    """There are none at the top order."""


def write_arpa(path: FilePath, mixture: Mixture, workers: Workers, progress: OnProgress) -> None:
    """Write a model of words, or a mixture of them as one. Refuse a model with classes."""
    if mixture.has_classes:
        raise InputError(NO_CLASSES_IN_ARPA)
    (component,) = merged(mixture).components
    if any(mixture.settings):
        log.warning(
            f"ARPA does not record {mixture.settings.as_options()}, so prepare text that way to score it."
        )
    ngrams, text = component.ngrams, packed_words([*mixture.names, "<s>", ""]).copy()
    packed = _PackedWords(text, np.append(0, np.flatnonzero(text == ord(" ")) + 1))
    sections = ngrams.event_ranges()
    if ngrams.order == 1:  # KenLM wants two orders or more, but takes an empty one.
        sections.append(range(0))
    with writing(path) as write:
        write(_header(sections, mixture.unknown_types))
        for length, events in enumerate(sections, start=1):
            write(b"\n\\%d-grams:\n" % length)
            blocks = _rows(ngrams, length, events, sentence_start=len(mixture.names))
            blocks = map(partial(_with_unknown_share, mixture.unknown_share), blocks)
            for start, lines in zip(
                _starts(events), workers.map(partial(_lines, packed), blocks), strict=True
            ):
                write(lines)
                progress(Progress("Writing", start / len(ngrams.log_probs), f"{length}-grams"))
        write(b"\n\\end\\\n")


def _header(sections: list[range], unknown_types: int) -> bytes:
    sizes = list(map(len, sections))
    sizes[0] += 1  # The unigrams gain <s>.
    comment = b"%s%d\n" % (UNKNOWN_TYPES_COMMENT, unknown_types) if unknown_types > 1 else b""
    lines = (b"ngram %d=%d\n" % (length, size) for length, size in enumerate(sizes, start=1))
    return b"".join([comment, b"\\data\\\n", *lines])


def _starts(events: range) -> range:
    return events[::_ROWS_PER_CALL]


def _rows(ngrams: Ngrams, length: int, events: range, sentence_start: int) -> Iterator[_ArpaRows]:
    """Spell out the events of one order, a block at a time, by climbing from each to the trie's root."""
    for start in _starts(events):
        block = slice(start, min(start + _ROWS_PER_CALL, events.stop))
        words, nodes = np.empty((block.stop - start, length), np.int64), np.arange(start, block.stop)
        for place in reversed(range(length)):
            words[:, place] = ngrams.events.symbols[nodes]
            nodes = ngrams.events.starts.searchsorted(nodes.astype(np.uint32), "right") - 1
        rows = _ArpaRows(words, ngrams.log_probs[block], ngrams.backoffs[block])
        if length > 1:
            words[words[:, 0] == BOUNDARY, 0] = sentence_start
        elif start == BOUNDARY + 1:
            rows = _with_sentence_start(rows, sentence_start)
        yield rows
        give_back(*ngrams.events, ngrams.log_probs, ngrams.backoffs)  # A model may be larger than memory.


def _with_unknown_share(share: float, rows: _ArpaRows) -> _ArpaRows:
    """Other tools give each unknown word the probability that is listed for <unk>, so list one word's."""
    shares = np.float32(share) * (rows.words[:, -1] == UNKNOWN)
    return rows._replace(log_probs=rows.log_probs + shares)


def _with_sentence_start(rows: _ArpaRows, sentence_start: int) -> _ArpaRows:
    """Our one boundary is two of ARPA's words: <s> has its back-off, and </s> its probability."""
    never, no_backoff = np.float32(LOG_OF_ZERO), np.float32(0)
    backoffs = np.insert(rows.backoffs, 1, no_backoff) if len(rows.backoffs) else rows.backoffs
    return _ArpaRows(np.vstack([[sentence_start], rows.words]), np.append(never, rows.log_probs), backoffs)


def _lines(packed: _PackedWords, rows: _ArpaRows) -> bytes:
    lengths = packed.starts[rows.words + 1] - packed.starts[rows.words]
    text = np.empty(lengths.sum() + 2 * _NUMBER_BYTES * len(rows.words), np.uint8)
    return text[: _write_rows(packed, rows, text)].tobytes()


@kernel
def _write_rows(packed: _PackedWords, rows: _ArpaRows, text: Bytes) -> int:
    """Write the rows as lines of text, and return where they end."""
    end = 0
    for row in range(len(rows.words)):
        end = _write_number(rows.log_probs[row], text, end)
        text[end] = _TAB
        end += 1
        for word in rows.words[row]:
            for byte in packed.text[packed.starts[word] : packed.starts[word + 1]]:
                text[end] = byte
                end += 1
        if len(rows.backoffs):
            text[end - 1] = _TAB
            end = _write_number(rows.backoffs[row], text, end) + 1
        text[end - 1] = _NEWLINE
    return end


@inline
def _write_number(number: float, text: Bytes, end: int) -> int:
    """Write a number in fixed point, and return where it ends."""
    units = int(abs(np.float64(number)) * 10**_DECIMALS + 0.5)
    text[end] = _MINUS
    end += number < 0 and units > 0  # This keeps the sign or lets it be overwritten, with no branch.
    if units == 0:
        text[end] = _ZERO
        return end + 1
    # There is a point, and one to three digits before it. Adding the comparisons saves branches.
    length: int = _DECIMALS + 2 + (units >= 10 ** (_DECIMALS + 1)) + (units >= 10 ** (_DECIMALS + 2))
    for place in range(length):
        if place == _DECIMALS:
            text[end + length - 1 - place] = _POINT
        else:
            text[end + length - 1 - place] = _ZERO + units % 10
            units //= 10
    return end + length

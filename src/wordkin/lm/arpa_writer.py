"""Writing a word model as an ARPA file."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import packed_words
from wordkin.core.arrays import Bytes, Float32s, Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, Progress, log
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import writing
from wordkin.kernels.decorators import inline, kernel
from wordkin.lm.arpa_rows import UNKNOWN_TYPES
from wordkin.lm.mixture import Mixture
from wordkin.lm.symbols import BOUNDARY, UNKNOWN
from wordkin.lm.trie import Ngrams

NO_CLASSES_IN_ARPA = (
    "ARPA cannot hold a model with classes: it gives its own probability to every n-gram, seen or not, and a "
    "back-off table lists only some. Save it as a wordkin model, or train without classes."
)

_ROWS_PER_CALL = 1 << 16
_DECIMALS = 7
_NUMBER_BYTES = _DECIMALS + 6
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"


class _Spellings(NamedTuple):
    text: Bytes
    starts: Ints
    """Word n and a space are text[starts[n]:starts[n + 1]]. The last word is <s>."""


class _Rows(NamedTuple):
    words: Ints
    log_probs: Float32s
    backoffs: Float32s
    """Empty at the top order."""


def write_arpa(path: FilePath, mixture: Mixture, workers: Workers, progress: OnProgress) -> None:
    component, *others = mixture.components
    if others or component.view.form != "words":
        raise InputError(NO_CLASSES_IN_ARPA)
    if any(mixture.settings):
        log.warning(f"ARPA does not record {mixture.settings.flags()}, so prepare text that way to score it.")
    ngrams, text = component.ngrams, packed_words([*mixture.names, "<s>", ""]).copy()
    spellings = _Spellings(text, np.append(0, np.flatnonzero(text == ord(" ")) + 1))
    # KenLM wants two orders or more, but takes an empty one.
    sections = [*ngrams.event_ranges(), *[range(0)] * (ngrams.order == 1)]
    with writing(path) as write:
        sizes = (b"ngram %d=%d\n" % (n, len(events) + (n == 1)) for n, events in enumerate(sections, start=1))
        if mixture.unknown_types > 1:
            write(b"%s%d\n" % (UNKNOWN_TYPES, mixture.unknown_types))
        write(b"".join([b"\\data\\\n", *sizes]))
        for length, events in enumerate(sections, start=1):
            write(b"\n\\%d-grams:\n" % length)
            blocks = _rows(ngrams, length, events, sentence_start=len(mixture.names))
            blocks = map(partial(_with_unknown_share, mixture.unknown_share), blocks)
            for start, lines in zip(
                _starts(events), workers.map(partial(_lines, spellings), blocks), strict=True
            ):
                write(lines)
                progress(Progress("Writing", start / len(ngrams.log_probs), f"{length}-grams"))
        write(b"\n\\end\\\n")


def _starts(events: range) -> range:
    return events[::_ROWS_PER_CALL]


def _rows(ngrams: Ngrams, length: int, events: range, sentence_start: int) -> Iterator[_Rows]:
    for start in _starts(events):
        block = slice(start, min(start + _ROWS_PER_CALL, events.stop))
        words, nodes = np.empty((block.stop - start, length), np.int64), np.arange(start, block.stop)
        for place in reversed(range(length)):
            words[:, place] = ngrams.events.symbols[nodes]
            nodes = ngrams.events.starts.searchsorted(nodes.astype(np.uint32), "right") - 1
        rows = _Rows(words, ngrams.log_probs[block], ngrams.backoffs[block])
        if length > 1:
            words[words[:, 0] == BOUNDARY, 0] = sentence_start
        elif start == BOUNDARY + 1:
            rows = _with_sentence_start(rows, sentence_start)
        yield rows


def _with_unknown_share(share: float, rows: _Rows) -> _Rows:
    """Other tools give each unknown word the probability that is listed for <unk>, so list one word's."""
    shares = np.float32(share) * (rows.words[:, -1] == UNKNOWN)
    return rows._replace(log_probs=rows.log_probs + shares)


def _with_sentence_start(rows: _Rows, sentence_start: int) -> _Rows:
    """Our one boundary is two of ARPA's words: <s> has its back-off, and </s> its probability."""
    never, no_backoff = np.float32(-99), np.float32(0)
    backoffs = np.insert(rows.backoffs, 1, no_backoff) if len(rows.backoffs) else rows.backoffs
    return _Rows(np.vstack([[sentence_start], rows.words]), np.append(never, rows.log_probs), backoffs)


def _lines(spellings: _Spellings, rows: _Rows) -> bytes:
    lengths = spellings.starts[rows.words + 1] - spellings.starts[rows.words]
    text = np.empty(lengths.sum() + 2 * _NUMBER_BYTES * len(rows.words), np.uint8)
    return text[: _write_rows(spellings, rows, text)].tobytes()


@kernel
def _write_rows(spellings: _Spellings, rows: _Rows, text: Bytes) -> int:
    end = 0
    for row in range(len(rows.words)):
        end = _write_number(rows.log_probs[row], text, end)
        text[end] = _TAB
        end += 1
        for word in rows.words[row]:
            for byte in spellings.text[spellings.starts[word] : spellings.starts[word + 1]]:
                text[end] = byte
                end += 1
        if len(rows.backoffs):
            text[end - 1] = _TAB
            end = _write_number(rows.backoffs[row], text, end) + 1
        text[end - 1] = _NEWLINE
    return end


@inline
def _write_number(number: float, text: Bytes, end: int) -> int:
    """In fixed point. Return where it ends."""
    units = int(abs(np.float64(number)) * 10**_DECIMALS + 0.5)
    text[end] = _MINUS
    end += number < 0 and units > 0
    if units == 0:
        text[end] = _ZERO
        return end + 1
    length: int = _DECIMALS + 2 + (units >= 10 ** (_DECIMALS + 1)) + (units >= 10 ** (_DECIMALS + 2))
    for place in range(length):
        if place == _DECIMALS:
            text[end + length - 1 - place] = _POINT
        else:
            text[end + length - 1 - place] = _ZERO + units % 10
            units //= 10
    return end + length

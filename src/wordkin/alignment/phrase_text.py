"""Writing the rows of a phrase table as Moses reads them, with no Python object for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.linked_text import LinkedSide
from wordkin.alignment.phrase_counts import ScoredPhrases
from wordkin.alignment.phrase_spans import SOURCE_START, SOURCE_STOP, TARGET_START, TARGET_STOP
from wordkin.core.arrays import Bytes, Floats, Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel, subroutine
from wordkin.text.columns import starts_of

# Moses takes bars for factors and fields, square brackets for a non-terminal, and angle brackets for XML.
ESCAPES = str.maketrans({"|": "&#124;", "[": "&#91;", "]": "&#93;", "<": "&lt;", ">": "&gt;"})

_DIGITS = 6
_LEAST_PLAIN_EXPONENT = -4
_BYTES_PER_LINK, _BYTES_FOR_THE_REST = 6, 140
_SPACE, _BAR, _DASH, _POINT, _ZERO, _E, _LINE_END = b" |-.0e\n"


class SpelledSide(NamedTuple):
    """The tokens of a side, with the bytes of each word. Those are escaped, and end with a space."""

    words: UInt32s
    spellings: Bytes
    spelling_starts: Ints


class _Decimals(NamedTuple):
    """Rounded numbers, each as six digits d.ddddd and a power of ten."""

    digits: Matrix[np.int64]
    exponents: Matrix[np.int64]


def spelled_side(side: LinkedSide, vocabulary: Sequence[str]) -> SpelledSide:
    """Spell each word of a side once."""
    spellings = [f"{word.translate(ESCAPES)} ".encode() for word in vocabulary]
    starts = starts_of(np.array(list(map(len, spellings)), np.int64))
    return SpelledSide(side.words, np.frombuffer(b"".join(spellings), np.uint8), starts)


def moses_rows(phrases: ScoredPhrases, links: LinkedSide, source: SpelledSide, target: SpelledSide) -> bytes:
    """Write some rows just as `str(PhrasePair)` would. `links` is the source side."""
    out = np.empty(_most_bytes(phrases.spans, links.link_starts, source, target), np.uint8)
    size = _write_rows(phrases, _decimals(phrases.scores), links, source, target, out)
    return out[:size].tobytes()


def _decimals(values: Floats) -> _Decimals:
    """Round some probabilities above 0 as Python's format `.6g` does."""
    exponents = np.floor(np.log10(values)).astype(np.int64)
    powers = 10.0 ** np.arange(_DIGITS - exponents.min())
    scaled = values * powers[_DIGITS - 1 - exponents]
    digits = np.rint(scaled)
    # Scaling may have moved a value across a tie, so those near one are rounded exactly.
    is_close = np.abs(scaled - digits) > 0.499999
    exact = [float(f"{value:.{_DIGITS}g}") for value in values[is_close].tolist()]
    digits[is_close] = np.rint(exact * powers[_DIGITS - 1 - exponents[is_close]])
    has_carried = digits == 10**_DIGITS
    digits[has_carried] /= 10
    return _Decimals(digits.astype(np.int64), exponents + has_carried)


@kernel
def _most_bytes(spans: Matrix[np.int64], link_starts: Ints, source: SpelledSide, target: SpelledSide) -> int:
    size = 0
    for span in spans:
        links = link_starts[span[SOURCE_STOP]] - link_starts[span[SOURCE_START]]
        size += _BYTES_FOR_THE_REST + _BYTES_PER_LINK * links
        for word in source.words[span[SOURCE_START] : span[SOURCE_STOP]]:
            size += source.spelling_starts[word + 1] - source.spelling_starts[word]
        for word in target.words[span[TARGET_START] : span[TARGET_STOP]]:
            size += target.spelling_starts[word + 1] - target.spelling_starts[word]
    return size


@kernel
def _write_rows(
    phrases: ScoredPhrases,
    scores: _Decimals,
    links: LinkedSide,
    source: SpelledSide,
    target: SpelledSide,
    out: Bytes,
) -> int:
    """Write the rows, and return their size. Each piece below writes at `at`, and returns where it ended."""
    at = 0
    for row in range(len(phrases.spans)):
        span = phrases.spans[row]
        at = _bars(out, _phrase(out, at, source, span[SOURCE_START], span[SOURCE_STOP]))
        at = _bars(out, _phrase(out, at, target, span[TARGET_START], span[TARGET_STOP]))
        for column in range(scores.digits.shape[1]):
            at = _byte(
                out, _probability(out, at, scores.digits[row, column], scores.exponents[row, column]), _SPACE
            )
        at = _bars(out, at)
        for token in range(span[SOURCE_START], span[SOURCE_STOP]):
            for link in range(links.link_starts[token], links.link_starts[token + 1]):
                at = _byte(out, _number(out, at, token - span[SOURCE_START], 1), _DASH)
                at = _byte(out, _number(out, at, links.partners[link] - span[TARGET_START], 1), _SPACE)
        at = _bars(out, at)
        for count in phrases.counts[row]:
            at = _byte(out, _number(out, at, count, 1), _SPACE)
        out[at - 1] = _LINE_END
    return at


@inline
def _byte(out: Bytes, at: int, byte: int) -> int:
    out[at] = byte
    return at + 1


@inline
def _bars(out: Bytes, at: int) -> int:
    out[at : at + 3] = _BAR
    return _byte(out, at + 3, _SPACE)


@inline
def _phrase(out: Bytes, at: int, side: SpelledSide, start: int, stop: int) -> int:
    for word in side.words[start:stop]:
        for byte in side.spellings[side.spelling_starts[word] : side.spelling_starts[word + 1]]:
            at = _byte(out, at, byte)
    return at


@subroutine
def _number(out: Bytes, at: int, number: int, least_digits: int) -> int:
    """Write a whole number, with zeros before it if it has too few digits."""
    width, rest = 1, number // 10
    while rest or width < least_digits:
        width, rest = width + 1, rest // 10
    for place in range(at + width - 1, at - 1, -1):
        out[place] = _ZERO + number % 10
        number //= 10
    return at + width


@inline
def _probability(out: Bytes, at: int, digits: int, exponent: int) -> int:
    """Write a number up to 1 with no zeros at its end, as 0.00123 or, if it is smaller, as 1.23e-05."""
    is_plain = exponent >= _LEAST_PLAIN_EXPONENT
    whole = 0 if is_plain and exponent < 0 else digits // 10 ** (_DIGITS - 1)
    fraction = digits - whole * 10 ** (_DIGITS - 1)
    at = _byte(out, at, _ZERO + whole)
    if fraction:
        at = _number(out, _byte(out, at, _POINT), fraction, _DIGITS - 1 - (exponent if is_plain else 0))
        while out[at - 1] == _ZERO:
            at -= 1
    if is_plain:
        return at
    return _number(out, _byte(out, _byte(out, at, _E), _DASH), -exponent, 2)

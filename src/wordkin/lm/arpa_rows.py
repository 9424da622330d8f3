"""Taking the numbers out of the rows of an ARPA file, which leaves their words."""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bytes, Float32s, Ints
from wordkin.kernels.decorators import inline, kernel

LOG_OF_ZERO = -99.0
"""By custom, ARPA files give this as the logarithm of 0."""
UNKNOWN_TYPES_COMMENT = b"# Each probability of <unk> is that of one unknown word out of "
"""This comment, and then a number, is the first line of a model that was trained with words left out."""

_SPACE, _NEWLINE, _PLUS, _MINUS, _POINT, _ZERO, _E = b" \n+-.0e"
_IS_SPACE = np.array([bytes([byte]).isspace() for byte in range(256)])
_MINUS_INFINITY = np.frombuffer(b"-infinity", np.uint8)
_LOWER_CASE = 0x20
_ROUNDING = 1e-4
"""Some tools write a probability of 1 as a logarithm just over 0."""


class ArpaNumbers(NamedTuple):
    """The numbers in some rows of an ARPA file."""

    lines: Ints
    """Each row is on this line, counted from 0."""
    log_probs: Float32s
    backoffs: Float32s


class BadArpaRowError(Exception):
    """A row has the wrong number of fields, or a number that cannot be right."""

    def __init__(self, line: int) -> None:
        self.line = line


def split_rows(lines: bytes, length: int) -> tuple[ArpaNumbers, bytes]:
    """Parse rows that have `length` words. Return their numbers, and the text with spaces in their place."""
    text, max_rows = np.frombuffer(bytearray(lines), np.uint8), lines.count(b"\n")
    rows = ArpaNumbers(
        np.empty(max_rows, np.int64), np.empty(max_rows, np.float32), np.empty(max_rows, np.float32)
    )
    if (count := _split_rows(text, length, rows)) < 0:
        raise BadArpaRowError(~count)
    return ArpaNumbers(rows.lines[:count], rows.log_probs[:count], rows.backoffs[:count]), text.tobytes()


@kernel
def _split_rows(text: Bytes, length: int, rows: ArpaNumbers) -> int:
    """Return the number of rows, or ~line for the first bad one."""
    row = line = fields = start = 0
    log_prob = backoff = 0.0
    for end in range(len(text)):
        if not _IS_SPACE[text[end]]:
            continue
        if end > start:
            if fields == 0:
                log_prob, backoff = _take_number(text[start:end]), 0.0
            elif fields > length:
                backoff = _take_number(text[start:end])
            fields += 1
        start = end + 1
        if text[end] == _NEWLINE:
            if fields:
                if not (1 <= fields - length <= 2 and log_prob <= _ROUNDING and backoff <= -LOG_OF_ZERO):
                    return ~line
                rows.lines[row] = line
                rows.log_probs[row] = max(min(log_prob, 0), LOG_OF_ZERO)
                rows.backoffs[row] = max(backoff, LOG_OF_ZERO)
                row += 1
            line, fields = line + 1, 0
    return row


@inline
def _take_number(field: Bytes) -> float:
    """Parse a field and overwrite it with spaces. Return NaN if it is no number."""
    number = LOG_OF_ZERO if _is_minus_infinity(field) else _scientific(field)
    for place in range(len(field)):
        field[place] = _SPACE
    return number


@inline
def _is_minus_infinity(field: Bytes) -> bool:
    matches = len(field) == len("-inf") or len(field) == len(_MINUS_INFINITY)
    for place in range(len(field) if matches else 0):
        matches &= field[place] | _LOWER_CASE == _MINUS_INFINITY[place]
    return matches


@inline
def _scientific(field: Bytes) -> float:
    """Parse a number that may have an exponent, such as -2.5e-01."""
    for place in range(len(field)):
        if field[place] | _LOWER_CASE == _E:
            scale: float = np.power(10.0, min(_decimal(field[place + 1 :]), 300))
            return _decimal(field[:place]) * scale
    return _decimal(field)


@inline
def _decimal(field: Bytes) -> float:
    """Parse digits with perhaps a sign and a point. Return NaN for anything else."""
    is_signed = len(field) > 0 and (field[0] == _MINUS or field[0] == _PLUS)
    digits, has_point, value, scale = 0, False, 0.0, 1.0
    for byte in field[int(is_signed) :]:
        if _ZERO <= byte < _ZERO + 10:
            digits, value, scale = digits + 1, 10 * value + (byte - _ZERO), scale * (10 if has_point else 1)
        elif byte == _POINT and not has_point:
            has_point = True
        else:
            return np.nan
    return np.nan if digits == 0 else -value / scale if field[0] == _MINUS else value / scale

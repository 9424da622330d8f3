"""The errors that users are meant to read: one line that says where, what and how to mend it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import get_args

_VISIBLE = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)]}

_FIND_SURROGATE = re.compile("[\ud800-\udfff]").search


class WordkinError(Exception):
    """The base class of the errors that wordkin raises, each with a message of one line."""


class InputError(WordkinError, ValueError):
    """A file, a sentence or an option cannot be used. It is also a `ValueError`."""


class ColumnError(InputError):
    """The columns of some data cannot be told. A command that has no options for them gives its own cure."""

    def __init__(self, cause: str, cure: str, is_suspicion: bool = False) -> None:
        super().__init__(cause, cure, is_suspicion)
        self.cause, self.cure, self.is_suspicion = cause, cure, is_suspicion

    def __str__(self) -> str:
        return str(suspicion(self.cause, self.cure)) if self.is_suspicion else f"{self.cause}. {self.cure}."


class OutputError(WordkinError):
    """A result cannot be written."""


def suspicion(cause: str, cure: str) -> InputError:
    """Make the refusal of input that looks like a mistake, but that `as_is` would let through."""
    return InputError(f"{cause}. {cure}. If it is as you meant, pass `as_is=True`.")


@contextmanager
def curing_columns(cure: str) -> Iterator[None]:
    """Give any `ColumnError` this cure, in the place of the reader's own."""
    try:
        yield
    except ColumnError as error:
        raise ColumnError(error.cause, cure, error.is_suspicion) from None


def require_at_least(least: int, value: object, option: str) -> None:
    """Refuse a value unless it is a whole number, no less than `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{option} must be a whole number, {least} or more, but is {value!r}.")


def require_in_range(value: float, limit: float, option: str) -> None:
    """Refuse a value unless it is from 0 up to `limit`, but not equal to it."""
    if not (isinstance(value, Real) and 0 <= float(value) < limit):
        raise InputError(f"{option} must be at least 0 and below {limit:g}, but is {value!r}.")


def require_one_of(choices: object, value: object, option: str) -> None:
    """Refuse a value that is not one of those of a `Literal` type."""
    if value not in get_args(choices):
        raise InputError(
            f"{option} must be one of {', '.join(map(str, get_args(choices)))}, but is {value!r}."
        )


def require_encodable(text: str, name: str) -> None:
    """Refuse a string that has half of a UTF-16 pair, which no file can hold."""
    if surrogate := _FIND_SURROGATE(text):
        raise InputError(
            f"{name} has a lone surrogate at offset {surrogate.start():,}, which is no character. "
            "Check how it was decoded."
        )


def excerpt(text: str, length: int = 60) -> str:
    """Quote a user's text, and cut it to fit in a message."""
    return repr(text) if len(text) <= length else f"{text[:length]!r}..."


def printable(text: str) -> str:
    """Spell out the control characters in a user's text, which would break a line or command the terminal."""
    return text.translate(_VISIBLE)

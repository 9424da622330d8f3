"""Reading the notations that the .lark files define, with errors that give the file, line and column.

Lark is imported only when a notation is read, as that would be a fifth of the time of a short run.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, open_source, text_blocks

if TYPE_CHECKING:
    from lark import Lark, Token

_ENDS = {"$END": "the end", "<END-OF-FILE>": "the end", "_NEWLINE": "the end of the line"}
_MOST_CHOICES = 4


class Syntax(Protocol):
    """A node of Lark's tree, whose children are nodes, tokens, and None for a part that is left out.

    A token is a string that knows its place.
    """

    data: str
    children: list[Any]


class Place(NamedTuple):
    """A position in a file, at which some text starts."""

    name: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.name}:{self.line}:{self.column}"

    def at(self, line: int, column: int) -> Place:
        """Turn a line and column of the text that starts here into a position in the file."""
        indent = self.column - 1 if line == 1 else 0
        return Place(self.name, self.line + line - 1, indent + column)

    def of(self, token: Token, skipping: int = 0) -> Place:
        """Find a token of the text that starts here, or the character `skipping` places into it."""
        return self.at(token.line or 1, (token.column or 1) + skipping)

    def error(self, message: str) -> NotationError:
        return NotationError(self, message)


class NotationError(InputError):
    """This is an error at a known place in a file."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(place, message)
        self.place, self.message = place, message

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


@contextmanager
def errors_located_at(where: object) -> Iterator[None]:
    """Put a file and line in front of the errors of code that cannot know them."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def read_text(path: FilePath, encoding: str) -> tuple[str, Place]:
    """Read a whole file, and give the place where it starts."""
    with open_source(path) as source:
        return b"".join(text_blocks(source, Encoding(encoding))).decode(), Place(source.name)


def parse(notation: str, text: str, place: Place, cure: str, start: str = "start") -> Syntax:
    """Parse a text by the .lark file that `notation` names. An error's message ends with `cure`."""
    from lark import UnexpectedCharacters, UnexpectedToken

    parser = _parser(notation, start)
    try:
        return parser.parse(text)
    except UnexpectedCharacters as error:
        raise place.at(error.line, error.column).error(f"did not expect {error.char!r}. {cure}") from None
    except UnexpectedToken as error:
        token = error.token
        where = place.of(token)
        if token.type == "$END":
            lines = text.rstrip().split("\n")
            where = place.at(len(lines), len(lines[-1]) + 1)
        found = _ENDS.get(token.type) or excerpt(str(token))
        choices = sorted(filter(None, (_describe(parser, name) for name in error.accepts or ())))
        if 0 < len(choices) <= _MOST_CHOICES:
            raise where.error(f"expected {' or '.join(choices)}, found {found}. {cure}") from None
        raise where.error(f"did not expect {found}. {cure}") from None


@cache
def _parser(notation: str, start: str) -> Lark:
    from lark import Lark

    rules = (Path(__file__).parent / f"{notation}.lark").read_text(encoding="utf-8")
    return Lark(rules, parser="lalr", start=start)


def _describe(parser: Lark, terminal: str) -> str:
    """Name a terminal in a message. An operator with several spellings gets no name."""
    if terminal in _ENDS:
        return _ENDS[terminal]
    if (pattern := parser.get_terminal(terminal).pattern).type == "str":
        return repr(pattern.value)
    return "" if terminal.startswith("_") else f"a {terminal.lower().replace('_', ' ')}"

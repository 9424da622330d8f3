"""The error for a quoted word in which a backslash was meant to escape a quote."""

import re

from wordkin.core.errors import printable
from wordkin.semantics.syntax import Place

_BRACKET_OR_ESCAPED_QUOTE = re.compile(r"""[\[\]]|(["'])(?:(?!\1)[^\\\s]|\\\S)*+\1""")


def refuse_escaped_quotes(text: str, fault: Place) -> None:
    r"""Explain a fault that follows a word such as 'it\'s'. NLTK has no escapes: its '\' is a backslash."""
    line, depth = text.split("\n")[fault.line - 1], 0
    for found in _BRACKET_OR_ESCAPED_QUOTE.finditer(line):
        depth += (found[0] == "[") - (found[0] == "]")
        quote, inside = found[1], found[0][1:-1]
        if quote and quote in inside and not depth and found.start() < fault.column:
            name, other = ("double", '"') if quote == "'" else ("single", "'")
            word = printable(inside.replace(f"\\{quote}", quote))
            cure = f"Use {name} quotes: {other}{word}{other}."
            if other in word:
                cure = "Use double quotes around ' and single quotes around \". No word can hold both."
            raise fault._replace(column=found.start() + 1).error(
                f"a backslash does not escape a quote in a word. {cure}"
            ) from None

"""What spreadsheets and typists do to the cells of a table."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from wordkin.core.errors import excerpt
from wordkin.core.progress import log

is_quoted = re.compile(r'"(?:[^"]|"")+"').fullmatch


def unquoted(cell: str) -> str:
    """Even between tabs, spreadsheets quote a cell that holds a quotation mark or a comma."""
    return cell[1:-1].replace('""', '"') if is_quoted(cell) else cell


def warn_of_twins(name: str, labels: Iterable[str]) -> None:
    """Of labels that were probably meant to be one, such as good and GOOD, or 1 and 1.0."""
    first_of: dict[str, str] = {}
    for label in labels:
        key = normalize("NFKC", label).casefold().strip().removesuffix(".0")
        if (first := first_of.setdefault(key, label)) != label:
            log.warning(
                f"{name}: {excerpt(first)} and {excerpt(label)} count as two labels. "
                "If they are one, spell them with the same characters."
            )
            return

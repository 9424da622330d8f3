"""Reading CoNLL-U, the format of the Universal Dependencies treebanks."""

import re
from collections.abc import Iterator

from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, numbered_lines, open_source

_COLUMNS = 10
_ID = re.compile(r"[0-9]+([-.][0-9]+)?").fullmatch


def tagged_words(path: FilePath) -> Iterator[tuple[str, str]]:
    """The form and UPOS tag of each word. Ranges and empty nodes are not words."""
    with open_source(path) as source:
        lines = numbered_lines(source, Encoding("UTF-8", option=None))
    for line, text in lines:
        if not text.strip() or text.startswith("#"):
            continue
        columns = text.rstrip("\t ").split("\t")
        if len(columns) != _COLUMNS or not _ID(columns[0]):
            raise InputError(
                f"{source.name}:{line}: expected CoNLL-U, with an ID and nine more columns separated by "
                f"tabs, found {excerpt(text)}. Mend the row, or convert the file to CoNLL-U."
            )
        if columns[0].isdigit():
            yield columns[1], columns[3]

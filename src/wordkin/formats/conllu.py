"""CoNLL-U, the format of the Universal Dependencies treebanks, and CoNLL-U Plus, which names its columns."""

import re
from collections.abc import Sequence

COLUMNS = "id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"

EMPTY = "_"
"""The value of a field that has none."""

is_word_id = re.compile("[0-9]+").fullmatch
is_range_or_empty_node = re.compile(r"[0-9]+(-[0-9]+|\.[1-9][0-9]*)").fullmatch

# An ID, five cells, a head and three more. Other separators, or IDs such as 1.0, are CoNLL-U with a fault.
_IS_ROW = re.compile(
    r"""[0-9][-.0-9]* (?: (\t[^\t]+){9} | (\s+\S+){5} \s+ ([0-9.]+|_) (\s+\S+){3}
                        | ([,;]) (("([^"]|"")*"|[^,;"]+)\5){5} ([0-9]+|_) \5 [^,;]+ \5 .* )""",
    re.VERBOSE,
).fullmatch
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)").match


def is_conllu(lines: Sequence[str]) -> bool:
    """Tell whether the first lines of a file are those of CoNLL-U."""
    rows = [row for line in lines if (row := line.strip()) and not row.startswith(("#", '"#'))]
    return any(map(_DECLARATION, lines)) or 2 * sum(bool(_IS_ROW(row)) for row in rows) > len(rows)


def declared_columns(lines: Sequence[str]) -> tuple[str, ...] | None:
    """Read the names, in lower case, that a comment `# global.columns = ...` gives the columns."""
    return next((tuple(match[1].lower().split()) for match in map(_DECLARATION, lines) if match), None)


def attributes_of(misc: str) -> dict[str, str]:
    """Read a cell of MISC, such as `SpaceAfter=No|NER=O`."""
    pairs = (attribute.partition("=") for attribute in misc.split("|"))
    return {key: value for key, equals, value in pairs if equals}


def with_attribute(misc: str, key: str, value: str) -> str:
    """Set a key in a cell of MISC: in its old place if it has one, and otherwise last."""
    new = f"{key}={value}"
    attributes = [new if old.startswith(f"{key}=") else old for old in misc.split("|") if old != EMPTY]
    return "|".join(attributes if new in attributes else [*attributes, new])

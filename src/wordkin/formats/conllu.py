"""CoNLL-U, the format of the Universal Dependencies treebanks, and CoNLL-U Plus, which names its columns."""

import re
from collections.abc import Sequence

COLUMNS = "id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"

ENTITY_KEY = "NER"
"""Entities have this key in MISC, unless the user names another."""

_EMPTY_CELL = "_"
_CONLLU_NAME_OF = {"relation": "deprel", "entity": ENTITY_KEY, "confidence": "Confidence"}
"""A `Document` has other names than CoNLL-U for these."""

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
    if not rows and all(any(line.startswith(key) for line in lines) for key in ("# sent_id = ", "# text = ")):
        return True  # The text of a long first sentence may fill the whole sample.
    return any(map(_DECLARATION, lines)) or 2 * sum(bool(_IS_ROW(row)) for row in rows) > len(rows)


def declared_columns(lines: Sequence[str]) -> tuple[str, ...] | None:
    """Read the names, in lower case, that a comment `# global.columns = ...` gives the columns."""
    return next((tuple(match[1].lower().split()) for match in map(_DECLARATION, lines) if match), None)


def name_in_conllu(name: str) -> str:
    """Give the column of CoNLL-U, or the key in MISC, that holds a document's column."""
    return _CONLLU_NAME_OF.get(name, name)


def name_in_document(name: str) -> str:
    """Give a document's name for a column of CoNLL-U, or for a key in MISC."""
    name = name.lower() if name.lower() in COLUMNS else name
    return next((own for own, other in _CONLLU_NAME_OF.items() if other == name), name)


def attributes_of(misc: str) -> dict[str, str]:
    """Read a cell of MISC, such as `SpaceAfter=No|NER=O`."""
    pairs = (attribute.partition("=") for attribute in misc.split("|"))
    return {key: value for key, equals, value in pairs if equals}


def with_attribute(misc: str, key: str, value: str) -> str:
    """Set a key in a cell of MISC: in its old place if it has one, and otherwise last."""
    new = f"{key}={value}"
    attributes = [new if old.startswith(f"{key}=") else old for old in misc.split("|") if old != _EMPTY_CELL]
    return "|".join(attributes if new in attributes else [*attributes, new])


def without_attribute(misc: str, key: str) -> str:
    """Take a key out of a cell of MISC."""
    return "|".join(old for old in misc.split("|") if not old.startswith(f"{key}=")) or _EMPTY_CELL

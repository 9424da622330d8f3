"""Lists of labels as people write them: in one cell, with a separator or as Python prints a list."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress

from wordkin.core.errors import InputError

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ARE_STRINGS_IN_BRACKETS = re.compile(
    rf"set\(\)|[\[({{](?:{_STRING}|np\.str_\((?:{_STRING})\)|[\s,;|])*+[\])}}]"
).fullmatch
_BARE_LIST = re.compile(r"\[([^\[\]]*)\]").fullmatch
_INDICATORS = {"0", "1", "0.0", "1.0", "false", "true", "False", "True"}


def split_labels(cell: str, separator: str) -> list[str]:
    """Read the labels in a cell, which may have none. pandas writes a list, tuple or set in brackets."""
    parts = (bare[1] if (bare := _BARE_LIST(cell)) else cell).split(separator)
    if _ARE_STRINGS_IN_BRACKETS(cell):
        with suppress(SyntaxError, ValueError):
            parts = [ast.literal_eval(string) for string in re.findall(_STRING, cell)]
    return [label for part in parts if (label := " ".join(part.split()))]


def joined_labels(labels: Sequence[str], separator: str) -> str:
    """Write some labels as a cell from which `split_labels` reads them again."""
    cell = separator.join(labels)
    return cell if split_labels(cell, separator) == list(labels) else json.dumps(labels, ensure_ascii=False)


def refuse_indicator_rows(name: str, lists: Sequence[Sequence[str]]) -> None:
    """Refuse the rows of an indicator matrix, which as lists would give the two labels 0 and 1."""
    are_rows = len(set(map(len, lists))) == 1 and len(lists[0]) > 1
    if are_rows and all(map(_INDICATORS.issuperset, lists)):
        raise InputError(
            f"{name}: the labels of each text are {len(lists[0]):,} marks such as 0 and 1. List the names of "
            "its labels in their place or, in Python, give a matrix of numbers."
        )

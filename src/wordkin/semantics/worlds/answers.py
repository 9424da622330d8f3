"""A model's answers, and the ways to print them."""

import json

from wordkin.core.errors import printable
from wordkin.semantics.worlds.formulas import EntityTuple

Answer = bool | frozenset[str] | frozenset[EntityTuple]
"""An answer is a truth value, a set of entities, or a set of tuples of them."""


def sorted_answer(answer: Answer) -> bool | list[str | EntityTuple]:
    """Turn a set into a sorted list, which JSON can hold."""
    return answer if isinstance(answer, bool) else sorted(answer)


def answer_lines(answer: Answer) -> list[str]:
    """Write true or false, or a line for each entity or tuple, with tabs inside a tuple."""
    if isinstance(rows := sorted_answer(answer), bool):
        return [json.dumps(rows)]
    return ["\t".join(map(printable, [row] if isinstance(row, str) else row)) for row in rows]


def answer_in_one_line(answer: Answer) -> str:
    """Write true or false, or a set in the notation of a .val file."""
    if isinstance(rows := sorted_answer(answer), bool):
        return json.dumps(rows)
    members = (row if isinstance(row, str) else f"({', '.join(row)})" for row in rows)
    return printable(f"{{{', '.join(members)}}}")

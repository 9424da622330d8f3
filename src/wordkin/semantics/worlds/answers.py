"""A model's answers, and the ways to print them."""

import json

from wordkin.core.errors import printable
from wordkin.semantics.worlds.formulas import EntityTuple

Answer = bool | int | frozenset[str] | frozenset[EntityTuple]
"""An answer is a truth value, a count, a set of entities, or a set of tuples of them."""


def sorted_answer(answer: Answer | None) -> int | list[str | EntityTuple] | None:
    """Turn a set into a sorted list, which JSON can hold."""
    return sorted(answer) if isinstance(answer, frozenset) else answer


def answer_lines(answer: Answer) -> list[str]:
    """Write true, false or a count, or a line for each entity or tuple, with tabs inside a tuple."""
    if not isinstance(rows := sorted_answer(answer), list):
        return [json.dumps(rows)]
    return ["\t".join(map(printable, [row] if isinstance(row, str) else row)) for row in rows]


def answer_in_one_line(answer: Answer | None) -> str:
    """Write true, false or a count, or a set in the notation of a .val file. None is written as undefined."""
    if not isinstance(rows := sorted_answer(answer), list):
        return "undefined" if rows is None else json.dumps(rows)
    members = (row if isinstance(row, str) else f"({', '.join(row)})" for row in rows)
    return printable(f"{{{', '.join(members)}}}")

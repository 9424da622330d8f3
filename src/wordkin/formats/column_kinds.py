"""What the first cells of a column of tokens show it to hold: words, tags, token numbers or sentence ids."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from wordkin.core.errors import ColumnError, excerpt, suspicion
from wordkin.formats import conllu
from wordkin.formats.delimited import Head
from wordkin.formats.unspaced_text import require_spaced_words

Item = TypeVar("Item")

is_capital_tag = re.compile(r"[A-Z][A-Z0-9$*_:+-]*|[BIMELSU][-_]\S+|_").fullmatch
_IS_LIST = re.compile(r"""(?s)\[\s*['"].*\]""").fullmatch
_IS_SIGN = re.compile(r"\W+").fullmatch
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(\.0)?").fullmatch
_MOST_PARTS_OF_A_WORD = 2.5
"""A column whose cells have more spaced parts than this, on average, holds texts. Vietnamese has 1.3."""


def check_words(head: Head, place: int, is_positional: bool) -> None:
    """Refuse a column that was taken for the words, but holds something else."""
    words = [row.cells[place] for row in head.sample if place < len(row.cells)]
    is_called_text = head.names[place : place + 1] in (["text"], ["Text"])
    most_parts = 1.5 if is_called_text else _MOST_PARTS_OF_A_WORD
    if sum(len(word.split()) for word in words) > most_parts * len(words) or most(words, _IS_LIST):
        raise ColumnError(
            f"{head.name}: this table has texts, such as {excerpt(max(words, key=len))}, where words belong",
            "Give a word in each row, and name their column with `word_column`",
            is_suspicion=True,
        )
    if len(words) > 1 and most(words, re.compile('".+"').fullmatch):
        raise suspicion(f"{head.name}: its words are in quotation marks", "Save it as CSV, or without them")
    if is_positional and (kind := _other_kind(head, place, words)):
        cause = f"{head.name}: column {place + 1}, with {excerpt(words[0])}, looks like {kind}"
        raise ColumnError(cause, "Name the column of words with `word_column`", is_suspicion=True)
    require_spaced_words(head.name, words)


def _other_kind(head: Head, place: int, cells: list[str]) -> str | None:
    """Tell ids and labels from words, by how they compare with the next column."""
    nexts = [row.cells[place + 1] for row in head.sample if place + 1 < len(row.cells)]
    if len(nexts) <= 2:
        return None
    if (
        most(cells, is_capital_tag, share=0.8)
        and not most(nexts, is_tag)
        and len(set(cells)) < len(set(nexts))
    ):
        return "labels"
    lasts_long = _changes(cells) < len(cells) / 2 and len(set(nexts)) > 2 * len(set(cells))
    has_digits = most(cells, re.compile("[0-9]").search, share=0.95)
    return "ids" if head.width - place > 2 and (lasts_long or has_digits) else None


def token_number(cell: str) -> int:
    """Read a cell as a token's number, or as -1."""
    return int(match[1]) if (match := _WHOLE_NUMBER(cell)) else -1


def are_token_numbers(cells: list[str]) -> bool:
    """Token numbers go up by one, or start again."""
    numbers = [token_number(cell) for cell in cells if not conllu.is_range_or_empty_node(cell)]
    steps = [after in (0, 1, before + 1) for before, after in pairwise(numbers)]
    return len(numbers) > 1 and min(numbers) >= 0 and most(steps, bool, share=0.75)


def are_sentence_ids(cells: list[str]) -> bool:
    """Sentence ids have digits, and each lasts for some rows: it is repeated, or those below are empty."""
    have_digits = all(re.search("[0-9]", cell) for cell in cells if cell)
    return have_digits and len(cells) > 1.5 * (_changes(cells) + 1)


def _changes(cells: list[str]) -> int:
    """Count the filled cells that differ from the one above."""
    return sum(bool(after) and after != before for before, after in pairwise(cells))


def is_tag(cell: str) -> bool:
    """A tag is in capitals, or is a mark, as Penn's tags for punctuation are."""
    return bool(is_capital_tag(cell) or _IS_SIGN(cell))


def are_tags(cells: Sequence[str]) -> bool:
    """Tell whether nearly all the cells of a column are tags, and most are more than marks."""
    return most(cells, is_tag, share=0.9) and most(cells, is_capital_tag)


def most(items: Sequence[Item], test: Callable[[Item], object], share: float = 0.5) -> bool:
    """Tell whether more than a share of the items pass a test."""
    return sum(bool(test(item)) for item in items) > share * len(items)

"""Reading the words of a list, or of a table such as a frequency list or a class file."""

from itertools import filterfalse

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import log, plural
from wordkin.formats.delimited import Head, Role, is_number, read_head
from wordkin.formats.inputs import find_white_space
from wordkin.formats.options import ColumnName
from wordkin.formats.rows import Row, columns_of, has_quoted_cells, read_rows

_WORD = Role("word_column", ("words?|tokens?|terms?|forms?|vocab(ulary)?",))
_COUNT = Role("", ("counts?|freq(uency)?|rank|id|class|cluster",))
"""This column is never read. Its names only help to tell a header."""


def listed_words(name: str, content: bytes, column: ColumnName | None) -> list[str]:
    """Take the column of words from a table, or every word from anything else."""
    role = _WORD._replace(given=column)
    head = read_head(name, content, [role, _COUNT])
    if head.separator is None and has_quoted_cells(content.decode()):  # A spreadsheet of one column.
        head = read_head(name, content, [role, _COUNT], separator="\t")
    rows = [row for row in head.data(read_rows(name, [content], head.separator)) if row.cells]
    has_numbers = _has_column_of_numbers(head)
    if has_numbers and head.may_have_unknown_header:
        log.info(f"{head.describe()} is taken for a header, as it has a name above a column of numbers.")
        del rows[0]
    if (place := head.place(role)) is None:
        is_table = has_numbers or (head.separator is not None and head.width > 1 and len(rows) > 1)
        if not is_table:
            return [word for row in rows for word in row.cells if word]
        place = _most_varied_column(head, rows)
    width = head.width
    cells = [head.fitted(row, width, needed=place + 1)[place] for row in rows]
    if phrases := list(filter(find_white_space, cells)):
        log.warning(
            f"{name}: skipped {plural(len(phrases), 'phrase')}, such as {excerpt(phrases[0])}, as no word of "
            "a text holds white space."
        )
    return list(filter(_could_be_word, cells))


def _has_column_of_numbers(head: Head) -> bool:
    numbers = (sum(bool(is_number(cell)) for cell in each) for each in columns_of(head.sample, head.width))
    return head.width > 1 and 2 * max(numbers) > len(head.sample)


def _could_be_word(cell: str) -> bool:
    return bool(cell) and not find_white_space(cell)


def _most_varied_column(head: Head, rows: list[Row]) -> int:
    """Find the column with the most distinct words that are not numbers."""
    sizes = [
        len(set(filterfalse(is_number, filter(_could_be_word, each))))
        for each in columns_of(rows, head.width)
    ]
    places = [place for place, size in enumerate(sizes) if size == max(sizes)]
    if len(places) > 1:
        numbers = " or ".join(f"`word_column={place + 1}`" for place in places)
        raise InputError(f"{head.describe()} has several columns that could be the words. Pass {numbers}.")
    return places[0]

"""Telling from the start of a table what separates its cells, where its header is, and what that names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from wordkin.core.errors import ColumnError, InputError, excerpt
from wordkin.core.progress import plural
from wordkin.formats.inputs import first_lines
from wordkin.formats.options import ColumnName
from wordkin.formats.rows import Row, columns_of, match_stated_separator, read_rows

_SEPARATORS = "\t;,|"
_MOST_TITLES = 10
_IS_PLACEHOLDER = re.compile(r"(?i)(v|x|col(umn)?_?)[0-9]+").fullmatch
_IS_TABLE_FILE = re.compile(r"(?i)\.[ct]sv(\.\w+)?$").search
_HAS_LETTER = re.compile(r"[^\W\d_]").search
_IS_ENTITY_LABEL = re.compile(r"[BIMELSU][-_]\S+|[Oo_]").fullmatch
_IS_IN_CAPITALS = re.compile(r"[!-`{-~]+").fullmatch  # ASCII, with no small letter or space.

is_number = re.compile(r"(?i)[-+]?(\d[\d.,'\s]*(e[-+]?\d+|%)?|inf(inity)?|nan|#?n/?a)").fullmatch


class Role(NamedTuple):
    """A column that a task needs."""

    option: str
    """This is the option by which users name the column, or what messages call it."""
    names: tuple[str, ...]
    """These patterns match the column's usual names. A column that fits an earlier one is preferred."""
    given: ColumnName | None = None
    is_telling: bool = True
    """Whether the name suggests a header. Names such as `id` and `no` are as likely to be data."""

    def places(self, header: Sequence[str]) -> list[int]:
        """List the columns of a header that have the given name, or else the likeliest usual one."""
        names = list(map(_plain_name, header))
        patterns = self.names if self.given is None else [re.escape(_plain_name(str(self.given)))]
        found = ([n for n, name in enumerate(names) if re.fullmatch(each, name)] for each in patterns)
        return next(filter(None, found), [])

    def usual_places(self, header: Sequence[str]) -> list[int]:
        """List the columns of a header that have the likeliest usual name, whichever one was given."""
        return self._replace(given=None).places(header)


@dataclass(frozen=True)
class Head:
    """What the start of a table shows: its separator, its header and its first rows."""

    name: str
    separator: str | None
    """The separator is None if it is any white space."""
    header: Row | None
    sample: list[Row]
    """These are the first rows of data that are not blank."""

    @cached_property
    def names(self) -> list[str]:
        """The header's cells, without padding. There are none if there is no header."""
        return _trimmed(self.header.cells) if self.header else []

    @cached_property
    def width(self) -> int:
        """The number of columns is that of the header, or else the commonest, without padding."""
        return len(self.names) or _commonest_width(self.sample)[0]

    @property
    def may_have_unknown_header(self) -> bool:
        """Whether the first row, though it has no usual name, is names that are unlike the data below."""
        if self.header or len(self.sample) < 2:
            return False
        names, columns = self.sample[0].cells, columns_of(self.sample[1:], self.width)
        in_one_case = len({name.isupper() for name in names if name}) == 1
        return all(map(is_name, filter(None, names))) and any(
            _stands_out(name, list(filter(None, cells)), in_one_case)
            for name, cells in zip(names, columns, strict=False)
        )

    def refuse_unknown_header(self) -> None:
        """Ask the user about a first row that could be a header, if enough rows show it."""
        if len(self.sample) > 3 and self.may_have_unknown_header:
            cause = f"{self.describe()} looks like a header"
            raise ColumnError(cause, "Pass `header=True` or `header=False`", is_suspicion=True)

    def place(self, role: Role) -> int | None:
        """Find a role's column, from 0. It is None if neither an option nor the header says."""
        places = role.places(self.names)
        if len(places) > 1:
            numbers = " or ".join(f"`{role.option}={place + 1}`" for place in places)
            raise ColumnError(f"{self.describe()} has several columns that could be meant", f"Pass {numbers}")
        if places or role.given is None:
            return places[0] if places else None
        if re.fullmatch("[0-9]{1,9}", str(role.given)) and 0 < int(role.given) <= self.width:
            return int(role.given) - 1
        raise InputError(
            f"{self.describe()} has no column {excerpt(str(role.given))}. "
            f"Give `{role.option}` a name from the header, or a number from 1 to {self.width}."
        )

    def describe(self) -> str:
        """Start a message about the table's columns."""
        line, cells = self.header or next(iter(self.sample), Row(1, []))
        row = "the header" if self.header else "the first row"
        return f"{self.name}:{line}: {row}, {excerpt(', '.join(cells), 100)},"

    def data(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Leave out titles and the header, which joined files repeat. A blank row has no cells."""
        first, names = (self.header.line, self.names) if self.header else (0, None)
        return (row for row in rows if row.line > first and _trimmed(row.cells) != names)

    def fitted(self, row: Row, width: int, needed: int) -> list[str]:
        """Give a row `width` cells. Between tabs it may stop after `needed`, as editors trim lines."""
        line, cells = row
        if any(cells[width:]) or len(cells) < (needed if self.separator == "\t" else width):
            cure = "Put quotation marks around a cell that holds the separator"
            raise InputError(
                f"{self.name}:{line}: expected {plural(width, 'column')}, found {len(_trimmed(cells))} in "
                f"{excerpt((self.separator or ' ').join(cells))}. "
                f"{cure if len(cells) > width else 'Mend the row, or drop it if it is a title or a note'}."
            )
        return cells[:width] + [""] * (width - len(cells))


def read_head(
    name: str,
    start: bytes,
    roles: Sequence[Role] = (),
    separator: str | None = None,
    has_single_words: bool = False,
    header: bool | None = None,
) -> Head:
    """Find the separator and the header of the table that starts so.

    The separator is the one that a first line such as `sep=;` states, or else `separator`, or else
    the one that gives a header, or else the one that the rows have. In a table that
    `has_single_words` in its cells, white space goes before a comma or the like that leaves it in them.
    `header` says whether there is one, if the user has.
    """
    text = "\n".join(first_lines(start))
    stated = match[1] if (match := match_stated_separator(text)) else separator
    choices: list[str | None] = [stated] if stated else [*(s for s in _SEPARATORS if s in text), None]
    samples = {choice: _sample(text, choice) for choice in choices}
    chosen = stated or _usual_separator(samples, text)
    if has_single_words and not stated and chosen != "\t" and _has_phrases(samples[chosen]):
        chosen = None
    if header is False or not samples[chosen]:
        return Head(name, chosen, None, samples[chosen])
    lines = text.split("\n")
    for choice, rows in samples.items():
        if (place := _header_place(rows, roles, choice, lines)) is not None:
            return _with_header(name, choice, rows, place)
    tabbed = samples["\t"] if "\t" in samples else _sample(text, "\t")
    if tabbed and _heads_lone_column(name, tabbed[0].cells, roles):
        return _with_header(name, "\t", tabbed, 0)
    if header:
        chosen = chosen or (None if has_single_words and len(samples[chosen][0].cells) > 1 else "\t")
        return _with_header(name, chosen, _sample(text, chosen), 0)
    return Head(name, chosen, None, samples[chosen])


def _sample(text: str, separator: str | None) -> list[Row]:
    """List the filled rows, as far as they can be read."""
    rows: list[Row] = []
    with suppress(InputError):
        rows.extend(row for row in read_rows("", [text.encode()], separator) if row.cells)
    return rows


def _with_header(name: str, separator: str | None, rows: list[Row], place: int) -> Head:
    (line, names), later = rows[place], rows[place + 1 :]
    if later and all(len(row.cells) == len(names) + 1 and row.cells[0].isdecimal() for row in later):
        names = ["", *names]  # R gives its column of row numbers no cell in the header.
    head = Head(name, separator, Row(line, names), [])
    return replace(head, sample=list(head.data(rows)))


def _header_place(
    rows: list[Row], roles: Sequence[Role], separator: str | None, lines: list[str]
) -> int | None:
    """Find the header among the first rows. Only titles, which are narrower, may be above it."""
    for place, (line, cells) in enumerate(rows[: _MOST_TITLES if separator else 1]):
        later = rows[place + 1 :]
        is_table = len(cells) > 1 and 2 * sum(len(row.cells) > 1 for row in later) >= len(later)
        if not is_table or any(_filled(row.cells) >= _filled(cells) for row in rows[:place]):
            continue
        if any(_is_named_by_user(role, cells) for role in roles):
            return place
        named = {n for role in roles for n in role.usual_places(cells)}
        telling = {n for role in roles if role.is_telling for n in role.usual_places(cells)}
        # White space, or a comma with a space after it, may be that of prose.
        if separator is None or (separator != "\t" and f"{separator} " in lines[line - 1]):
            is_header = len(telling) > 1 or (bool(separator and telling) and len(named) == len(cells))
        else:
            is_header = bool(telling) and (
                len(named) > 1 or (not place and _is_unlike_data(cells, later, separator))
            )
        if is_header or (roles and _are_placeholders(cells)):
            return place
    return None


def _heads_lone_column(name: str, cells: list[str], roles: Sequence[Role]) -> bool:
    """Take a first line such as `text` for a header if an option or the file's name implies a table."""
    is_table = _IS_TABLE_FILE(name) or any(role.given is not None for role in roles)
    is_usual = any(role.is_telling and role.usual_places(cells) for role in roles)
    return len(cells) == 1 and (
        bool(is_table and is_usual) or any(_is_named_by_user(role, cells) for role in roles)
    )


def _is_named_by_user(role: Role, cells: list[str]) -> bool:
    return role.given is not None and not str(role.given).isdecimal() and bool(role.places(cells))


def _are_placeholders(cells: list[str]) -> bool:
    """Tell whether cells are the names that R and pandas make up for columns that have none."""
    names = cells if cells[0] else cells[1:]
    return all(map(_IS_PLACEHOLDER, names)) or cells == ["", *map(str, range(len(cells) - 1))]


def _is_unlike_data(cells: list[str], later: list[Row], separator: str) -> bool:
    """Tell whether a first row is made of names, in one case, that do not come again below."""
    rows, names = [row for row in later if row.cells != cells], list(filter(None, cells))
    if not all(map(is_name, names)) or len({name.isupper() for name in names}) > 1 or not rows:
        return False
    columns = columns_of(rows, len(cells))
    # Two columns with tabs often have no header, so a name must stand out from values that repeat.
    has_repeats = any(len(set(column)) < len(column) for column in columns)
    is_telling = (
        separator != "\t" or len(cells) > 2 or (has_repeats and not re.search("[ -]", "".join(names)))
    )
    return is_telling and not any(
        cell and cell in column for cell, column in zip(cells, columns, strict=True)
    )


def _stands_out(name: str, cells: list[str], in_one_case: bool) -> bool:
    """Tell whether a name is the only cell of its column of its kind, the only rare one, or the shortest."""
    if not name or not cells or name in cells:
        return False
    kinds = is_number, _IS_ENTITY_LABEL, _IS_IN_CAPITALS
    is_other_kind = any(all(map(fits, cells)) and not fits(name) for fits in kinds)
    is_only_rare = in_one_case and len(cells) >= 6 and min(Counter(cells).values()) > 1
    is_shortest = len(cells) >= 20 and all(len(cell.split()) > len(name.split()) for cell in cells)
    return is_other_kind or is_only_rare or is_shortest


def is_name(cell: str) -> bool:
    """Tell whether a cell could be the name of a column."""
    is_words = bool(_HAS_LETTER(cell)) and not is_number(cell)
    return is_words and len(cell.split()) <= 3 and cell[-1] not in ".!?"


def _usual_separator(samples: dict[str | None, list[Row]], text: str) -> str | None:
    """Choose the tab if most rows have one, or else the most regular separator that nearly all have."""
    lines = text.rstrip().split("\n")

    def share(separator: str) -> float:
        are_split = [len(row.cells) > 1 for row in samples[separator]]
        is_cut_short = not are_split or 2 * samples[separator][-1].line <= len(lines)  # By a stray mark.
        if is_cut_short:
            return sum(separator in line for line in lines) / max(sum(map(bool, lines)), 1)
        titles = next((n for n, is_split in enumerate(are_split[: len(are_split) // 2 + 1]) if is_split), 0)
        return sum(are_split[titles:]) / (len(are_split) - titles)

    if "\t" in samples and share("\t") >= 0.5:
        return "\t"
    fitting = [separator for separator in samples if separator and share(separator) >= 0.9]
    return max(fitting, key=lambda separator: _commonest_width(samples[separator])[1], default=None)


def _has_phrases(rows: list[Row]) -> bool:
    return 2 * sum(any(" " in cell for cell in row.cells) for row in rows) > len(rows)


def _commonest_width(rows: list[Row]) -> tuple[int, int]:
    """Return the width that most rows have without their padding, and how many have it."""
    widths = Counter(len(_trimmed(row.cells)) for row in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _plain_name(cell: str) -> str:
    """Spell "Sentence #", "sentence-ID" and the like in lower case, with underscores."""
    return re.sub(r"[\s_.-]+", "_", cell.casefold().strip())

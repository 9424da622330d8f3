"""Which columns of a file a tagger reads, and where its labels are."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wordkin.core.errors import ColumnError, InputError, excerpt
from wordkin.formats import conllu
from wordkin.formats.delimited import Role
from wordkin.formats.fields import Edit
from wordkin.formats.layouts import LABEL, Layout
from wordkin.formats.options import ColumnName, TableOptions
from wordkin.formats.token_tables import HOW_TO_LABEL, Table
from wordkin.text.columns import Column, column_of

MISC_KEY = re.compile(r"(?i)(?:misc[:.=])?([^\s|=]+)").fullmatch
"""A user may name a key in MISC alone, or as in misc:NER."""


class InputColumns(NamedTuple):
    """These are the columns that a tagger reads for each word, the word's own among them."""

    width: int | None
    """This is their number. In training, None stands for all that the data has."""
    names: Sequence[str] = ()
    """These are the names of all but the word's, if the training data named them."""


ALL_INPUTS = InputColumns(None)


class LabelPlace(NamedTuple):
    """This says where in a table some labels are read or written."""

    place: int
    """This is their column, from 0."""
    key: str | None = None
    """This is their key, if the column is MISC."""

    def read(self, table: Table) -> Column:
        """Read the labels. A cell of MISC that lacks the key gives an empty one."""
        cells = table.column(self.place)
        if self.key:
            return cells.mapped(conllu.attributes_of(cell).get(self.key, "") for cell in cells.values)
        return cells.mapped(cell.strip() for cell in cells.values)


def label_place_in(layout: Layout, options: TableOptions, conllu_column: str) -> LabelPlace:
    """Find the labels of a table: by an option, by its header, or else in its last column."""
    if layout.format == "conllu":
        return _place_in_conllu(layout, str(options["label_column"] or conllu_column))
    place = layout.head.place(LABEL._replace(given=options["label_column"]))
    if place is not None:
        return LabelPlace(place)
    others = _other_columns(layout, taken=_feature_places(layout, options["feature_columns"]))
    if not others:
        raise InputError(f"{layout.head.describe()} has no label. {HOW_TO_LABEL}")
    if layout.head.header and len(others) > 1:
        raise ColumnError(
            f"{layout.head.describe()} names no labels", "Name their column with `label_column`"
        )
    return LabelPlace(others[-1])


def confidence_place(layout: Layout) -> LabelPlace:
    """Find where confidences go in CoNLL-U."""
    return LabelPlace(layout.conllu_place("misc"), conllu.name_in_conllu("confidence"))


def input_places(layout: Layout, options: TableOptions, inputs: InputColumns, label: int | None) -> list[int]:
    """List the word's column and then the other input columns. `label` is None if none is needed."""
    features: list[int] = []
    if layout.format == "columns" and inputs.width != 1:
        header = layout.head.names
        labels = [label] if label is not None else LABEL.places(header)
        others = [place for place in _other_columns(layout, labels) if header or place > layout.word]
        if names := options["feature_columns"] or (inputs.names if header else ()):
            features = _feature_places(layout, names)
        elif layout.is_positional or (inputs.width and not header):
            features = others[: inputs.width and inputs.width - 1]  # A width of None takes them all.
        elif inputs.width == len(others) + 1:
            features = others
    if label in [layout.word, *features] and layout.format == "columns":
        raise InputError(f"{layout.head.describe()} would have its labels read as input. Name other columns.")
    if inputs.width and inputs.width != len(features) + 1:
        raise InputError(
            f"{layout.head.name}: the model reads {inputs.width} columns for each word, but this has "
            f"{len(features) + 1}. Give the same columns, with `input_format='columns'` or `feature_columns` "
            "if need be, or train with `words_only=True`."
        )
    return [layout.word, *features]


def conllu_edits(table: Table, values: Sequence[tuple[LabelPlace, Column]]) -> list[Edit]:
    """List the changes that write columns of CoNLL-U, and keys in MISC."""
    cells_of: dict[int, Column] = {}
    for (place, key), column in values:
        if key is None:
            cells_of[place] = column
            continue
        if any("|" in value for value in column.values):
            raise InputError("A label has a |, so it cannot go into MISC. Name another place with `column`.")
        pairs = zip((cells_of.get(place) or table.column(place)).tolist(), column.tolist(), strict=True)
        cells_of[place] = column_of(conllu.with_attribute(misc, key, value) for misc, value in pairs)
    return [table.replacing(place, cells) for place, cells in cells_of.items()]


def _place_in_conllu(layout: Layout, column: str) -> LabelPlace:
    if re.fullmatch("[0-9]{1,9}", column) and 0 < int(column) <= layout.width:
        column = layout.names[int(column) - 1]
    name, key = column.lower(), MISC_KEY(column)
    if name in ("upos", "xpos", "feats") or (name in layout.names and name not in conllu.COLUMNS):
        return LabelPlace(layout.conllu_place(name))
    if name in conllu.COLUMNS or not key:
        raise InputError(
            f"`column` must be upos, xpos, feats, a further column of CoNLL-U Plus or a key in MISC, but is "
            f"{excerpt(column)}."
        )
    return LabelPlace(layout.conllu_place("misc"), key[1])


def _feature_places(layout: Layout, names: Sequence[ColumnName]) -> list[int]:
    places = (layout.head.place(Role("feature_columns", (), name)) for name in names)
    return [place for place in places if place is not None]


def _other_columns(layout: Layout, taken: Sequence[int]) -> list[int]:
    """List the columns that hold neither words nor ids, and are not taken."""
    return [place for place in layout.other_columns() if place not in taken]

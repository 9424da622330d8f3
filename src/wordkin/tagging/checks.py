"""Refusing labelled data that would give a wrong tagger or wrong figures, unless the user insists."""

from collections.abc import Sequence

import numpy as np

from wordkin.core.errors import ColumnError, excerpt, suspicion
from wordkin.core.progress import plural
from wordkin.formats.layouts import LABEL, WORD, Layout, names_columns
from wordkin.formats.options import TableOptions
from wordkin.formats.token_tables import Table
from wordkin.text.columns import NO_VALUE, Column
from wordkin.text.entities import OUTSIDE, kind_of, marks_entities, role_of, type_of
from wordkin.text.labels import refuse_twins, require_shared_labels

_ENOUGH_TO_TELL = 100
"""With no more tokens than this, odd proportions may be chance."""
_NAME_THEM = "Name the columns with `word_column` and `label_column`"


def check_columns(table: Table, label_place: int, is_named: bool) -> None:
    """Look for a header among the rows, and for another column that could as well be the labels."""
    layout, labels = table.layout, table.column(label_place)
    is_heading = labels.where(lambda label: LABEL.places([label]) and not label.isupper())
    if is_heading.any():
        is_heading &= table.column(layout.word).where(lambda word: WORD.places([word]))
        if is_heading.any():
            where = table.where(int(is_heading.argmax()))
            raise suspicion(f"{where}: this looks like a header", "Drop it, or the rows above it")
    if is_named or layout.head.header:
        return
    for place in range(layout.word + 1, label_place):
        if _could_be_labels(table.column(place), labels):
            raise ColumnError(
                f"{layout.head.name}: columns {place + 1} and {label_place + 1} could both be the labels",
                f"Pass `label_column={place + 1}` or `label_column={label_place + 1}`",
                is_suspicion=True,
            )


def check_rows(layout: Layout, words: Column, labels: Column, options: TableOptions) -> None:
    """Look for columns in the wrong order, and for a first or last row that is no data."""
    if not names_columns(options):
        _check_order(layout.head.name, words, labels)
    if options["header"] is None:
        layout.head.refuse_unknown_header()
    _refuse_total(layout.head.name, words, labels)


def check_training_labels(name: str, labels: Column, has_real_twins: bool) -> None:
    """Look for a single label, for two spellings of one, and for _ in the place of O."""
    names = [label for label in labels.values if label != NO_VALUE]
    if len(names) == 1 and len(labels.numbers) > _ENOUGH_TO_TELL:
        raise suspicion(
            f"{name}: every word has the label {excerpt(names[0])}", "Check that it is the right column"
        )
    if not has_real_twins:
        refuse_twins(name, _kinds(names))
    has_types = marks_entities(names) and any(map(type_of, names))
    if has_types and NO_VALUE in labels.values and all(role_of(label) != OUTSIDE for label in names):
        raise suspicion(
            f"{name}: it has entities and {NO_VALUE}, which means unlabelled, but no word outside an entity",
            "Label those O",
        )


def check_gold_labels(name: str, gold: Column, known: Sequence[str]) -> None:
    """Refuse data to be judged by, if its labels are not those of the training data."""
    labels = [label for label in gold.values if label != NO_VALUE]
    if marks_entities(known):  # All tag sets of entities share O.
        labels, known = ([kind_of(label) for label in each if label != "O"] for each in (labels, known))
    require_shared_labels(name, set(labels), set(known))


def _kinds(labels: Sequence[str]) -> list[str]:
    """Reduce the labels of entities to one for each type."""
    return [kind_of(label) for label in labels] if marks_entities(labels) else list(labels)


def _could_be_labels(other: Column, labels: Column) -> bool:
    """Tell whether another column could be the labels. Entities could, but chunks are input."""
    are_chunks = "NP" in map(type_of, other.values)
    if marks_entities(other.values) and not are_chunks:
        return True
    has_tags = _share_in_capitals(other) > 0.7 > 2 * _share_in_capitals(labels)
    if has_tags and len(labels.values) > len(other.values):
        return True  # The last column is lemmas, as TreeTagger writes them.
    return len(other.values) > 1 and len(set(other.values) & set(labels.values)) > 0.8 * len(other.values)


def _check_order(name: str, words: Column, labels: Column) -> None:
    """Look for numbers in the place of words, and for words in the place of labels."""
    is_large = len(words.numbers) > _ENOUGH_TO_TELL
    if is_large and len(words.values) > 10 and all(map(str.isdecimal, words.values)):
        raise ColumnError(f"{name}: its words are all numbers", _NAME_THEM, is_suspicion=True)
    if is_large and len(labels.values) > 3 * len(words.values) + 10:
        raise ColumnError(
            f"{name}: it has {plural(len(labels.values), 'label')}, such as {excerpt(labels.values[0])}, for "
            f"{plural(len(words.values), 'word')}, but the word should come first and the label last",
            _NAME_THEM,
            is_suspicion=True,
        )


def _refuse_total(name: str, words: Column, labels: Column) -> None:
    """Find a last row whose label is a number, and is the only one that is unlike a tag."""
    if marks_entities(labels.values) and any(map(type_of, labels.values)):
        is_odd = labels.where(lambda label: label not in ("O", "o", NO_VALUE) and not type_of(label))
    else:
        is_odd = labels.where(lambda label: any(map(str.isalnum, label)) and not label.isupper())
    if len(is_odd) <= 3 or is_odd.sum() != 1:
        return
    word, label = (column.values[column.numbers[is_odd.argmax()]] for column in (words, labels))
    if is_odd[-1] and not any(map(str.isalpha, label)):
        raise suspicion(f"{name}: its last row, {excerpt(f'{word} {label}')}, looks like a total", "Drop it")


def _share_in_capitals(column: Column) -> float:
    """Measure the share of the tokens that are in capitals."""
    return float(np.mean(column.where(str.isupper)))

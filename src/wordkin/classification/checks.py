"""Refusing labelled texts that would give a wrong classifier, unless the user insists."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from wordkin.core.errors import excerpt, suspicion
from wordkin.formats.delimited import Head
from wordkin.formats.plain_text import require_spaced_words
from wordkin.text.columns import Column, Sentences
from wordkin.text.labels import refuse_twins

_IS_TOTAL = re.compile(r"(?i)(grand |sub)?totals?:?|sum").fullmatch
_FEW_TEXTS = 6
_SAMPLE_TOKENS = 10_000


class Row(NamedTuple):
    label: str
    text: str


def refuse_odd_rows(head: Head, rows: list[Row]) -> None:
    """Find a title or a total: each has a label of its own."""
    counts, last = Counter(row.label for row in rows), rows[-1]
    with_text = {row.label for row in rows if row.text}
    if with_text and (textless := set(counts) - with_text):
        cause = f"{head.name}: the label {excerpt(min(textless))} never has a text"
        raise suspicion(cause, "Drop its row if it is a title or a total")
    if len(rows) < 4 or len(counts) < 3:
        return
    is_count = not any(map(str.isalpha, last.text)) and any(map(str.isalpha, rows[-2].text))
    if counts[last.label] == 1 and (_IS_TOTAL(last.label) or (is_count and len(counts) < len(rows) / 2)):
        raise suspicion(
            f"{head.name}: its last row, {excerpt(' '.join(last))}, looks like a total", "Drop it"
        )


def check_training_data(name: str, documents: Sentences, labels: Column, is_named: bool) -> None:
    """`is_named` is whether the user has said which the labels are."""
    if not is_named and documents.tokens and _are_swapped(documents, labels):
        raise suspicion(
            f"{name}: the labels, such as {excerpt(labels.values[0])}, look like texts or row numbers",
            "Name the column of labels with --label-column",
        )
    refuse_twins(name, labels.values)
    if combined := _combined_label(labels.values):
        cause = f"{name}: {excerpt(combined)} looks like several labels, but a text can have only one"
        raise suspicion(cause, "Give each text one")
    values, numbers = documents.columns[0]
    require_spaced_words(name, [values[number] for number in numbers[:_SAMPLE_TOKENS].tolist()])


def _are_swapped(documents: Sentences, labels: Column) -> bool:
    """Texts seldom repeat, and labels do."""
    words, rows = documents.columns[0].numbers, len(labels.numbers)
    texts = {
        words[start:stop].tobytes() for start, stop in islice(pairwise(documents.starts), _SAMPLE_TOKENS)
    }
    label_words = sum(len(label.split()) * count for label, count in labels.counts().items())
    are_row_numbers = len(labels.values) == rows > _FEW_TEXTS and all(map(str.isdecimal, labels.values))
    are_too_many = len(labels.values) > 0.9 * rows > 20 or (
        rows <= _SAMPLE_TOKENS and len(labels.values) > len(texts) > 1
    )
    return are_row_numbers or are_too_many or label_words > 2 * documents.tokens


def _combined_label(labels: Sequence[str]) -> str | None:
    """Find one such as `sport,politics`, whose parts are labels by themselves or in other lists."""
    lists = {label: _parts(label, "[,;|]") for label in labels}
    uses = Counter(part for parts in lists.values() for part in parts)
    alone = {part for parts in lists.values() if len(parts) == 1 for part in parts}
    for label, parts in lists.items():
        if len(parts) > 1 and (parts & alone or all(uses[part] > 1 for part in parts)):
            return label
        if len(words := _parts(label, r"[\s+/&]")) > 1 and words <= alone:
            return label
    return None


def _parts(label: str, separator: str) -> set[str]:
    """Brackets and quotation marks come off, as lists from Python have them."""
    return {part.strip(" []'\"") for part in re.split(separator, label)} - {""}

"""Texts with their labels, from files or from memory."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

import numpy as np

from wordkin.classification.label_lists import refuse_indicator_rows
from wordkin.classification.labels import GivenLabels, TextLabels, given_labels, labels_from_lists
from wordkin.classification.options import ClassifierEvaluationOptions, ClassifierOptions
from wordkin.classification.reading import LabelledRow, read_rows
from wordkin.classification.texts import TextOrWords, WordSplitting, texts_of
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath
from wordkin.formats.inputs import name_of, paths_of
from wordkin.formats.options import ColumnName
from wordkin.text.columns import Sentences

LabelledTexts = FilePath | Iterable[FilePath] | Iterable[TextOrWords]
"""Labelled data is one or more files, or texts whose labels are given apart."""

_SAMPLED_TEXTS = 100
_LABELS_HINT = "In Python, give the labels of texts as the second argument."


class TextsWithLabels(NamedTuple):
    """Some texts, and the labels of each."""

    name: str
    """Messages call the data by this name."""
    texts: Sentences
    labels: TextLabels
    rows: Sequence[LabelledRow] = ()
    """If the texts are from files, each has its row."""

    def require_single_labels(self, cure: str) -> None:
        """Refuse the first text that has several labels, or none."""
        counts = np.diff(self.labels.starts)
        if (counts != 1).any():
            text = int((counts != 1).argmax())
            where = f"{self.rows[text].file}:{self.rows[text].line}" if self.rows else f"text {text + 1}"
            raise InputError(f"{where}: expected one label, found {counts[text]}. {cure}")


def read_labelled(
    data: LabelledTexts,
    labels: GivenLabels | None,
    options: ClassifierOptions | ClassifierEvaluationOptions,
    splitting: WordSplitting,
    *,
    weight_column: ColumnName | None = None,
    hint: str = _LABELS_HINT,
) -> TextsWithLabels:
    """Take the data as texts in memory if there are `labels`, and otherwise read it from files.

    `hint` is for a caller who has given texts and forgotten their labels.
    """
    if options["label_separator"] == "":
        raise InputError(
            "`label_separator` is empty. Give the mark that stands between labels, such as a comma."
        )
    if labels is None:
        found = _from_files(paths_of(data, hint), options, splitting, weight_column)
    else:
        texts = texts_of(cast(Iterable[TextOrWords], data), splitting, options["threads"])
        checked = given_labels(
            labels, len(texts.starts) - 1, options["label_names"], options["label_separator"]
        )
        found = TextsWithLabels("the texts", texts, checked)
    if not found.labels.text_count:
        raise InputError(f"{found.name}: there are no labelled texts in it. Give label<TAB>text rows.")
    return found


def _from_files(
    paths: Sequence[FilePath],
    options: ClassifierOptions | ClassifierEvaluationOptions,
    splitting: WordSplitting,
    weight_column: ColumnName | None,
) -> TextsWithLabels:
    rows = [row for path in paths for row in read_rows(path, options, weight_column)]
    if splitting.tokenizer and not options["as_is"]:
        sample = rows[:: len(rows) // _SAMPLED_TEXTS + 1]
        splitting.tokenizer.require_suitable(name_of(paths), "\n".join(row.text for row in sample))
    texts = texts_of((row.text for row in rows), splitting, options["threads"])
    refuse_indicator_rows(name_of(paths), lists := [row.labels for row in rows])
    labels = labels_from_lists(lists, any(row.is_list for row in rows))
    return TextsWithLabels(name_of(paths), texts, labels, rows)

"""`Classifier`: what users hold, and its file."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, Literal, NamedTuple, get_args

import numpy as np

from wordkin.classification.by_language import LanguageModels
from wordkin.classification.documents import (
    Document,
    LabelledTexts,
    documents_in,
    documents_of,
    in_lines,
    read_labelled,
)
from wordkin.classification.linear import Linear, linear_from
from wordkin.classification.reading import Reading, TextFormat, read_texts
from wordkin.core.archive import Archive, Format, read_model_file, write_archive
from wordkin.core.arrays import Floats
from wordkin.core.errors import excerpt, require_at_least
from wordkin.core.measures import Matches, matches
from wordkin.core.progress import log
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.formats.inputs import Files, paths_of
from wordkin.formats.options import ColumnName
from wordkin.lm.model_file import stored_mixture
from wordkin.loglinear.training import check_labels
from wordkin.text.columns import Sentences
from wordkin.text.labels import in_one_spelling, require_shared_labels

Model = Literal["maxent", "nb", "lm"]

FORMAT = Format("classifier", 2)


class ClassifierScores(NamedTuple):
    """In percent."""

    accuracy: float
    f1: float
    """The mean over the labels."""
    texts: int
    by_label: dict[str, Matches]
    confusion: dict[str, dict[str, int]]
    """By right label, and then by predicted label."""


class Clue(NamedTuple):
    label: str
    feature: str
    ratio: float
    """The factor by which it raises the odds of the label against the one that it favours next."""


class Classifier:
    """Made by `train_classifier` or `load`."""

    def __init__(
        self,
        model: Model,
        labels: Sequence[str],
        scorer: Linear | LanguageModels,
        tokenize: bool,
        is_literal: bool = False,
    ) -> None:
        """A model `is_literal` if it comes from version 1, which did not put words in NFC."""
        self.model: Final = model
        self.labels: Final = tuple(labels)
        self._scorer, self._tokenize, self._is_literal = scorer, tokenize, is_literal

    def __repr__(self) -> str:
        return f"<Classifier: {self.model} with {len(self.labels):,} labels>"

    def classify(self, text: Document) -> str:
        return self.predict([text])[0]

    def probabilities(self, text: Document) -> dict[str, float]:
        """Of every label, highest first."""
        return self.ranked(self.predict_proba([text])[0])

    def predict(self, texts: Iterable[Document]) -> list[str]:
        return [self.labels[best] for best in self.predict_proba(texts).argmax(axis=1).tolist()]

    def predict_proba(self, texts: Iterable[Document]) -> Floats:
        """A row for each text, and a column for each of `labels`."""
        return np.vstack([np.zeros((0, len(self.labels))), *map(self._of_lines, in_lines(texts))])

    def predict_files(
        self,
        files: Files,
        *,
        text_column: ColumnName | None = None,
        header: bool | None = None,
        as_is: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> Iterator[Floats]:
        """Yield blocks as from `predict_proba`, with a row for each line, or for each row of a table."""
        reading = Reading(None, None, text_column, encoding, as_is, header)
        chunks = (chunk for path in paths_of(files) for chunk in read_texts(path, reading) if chunk)
        with Workers(threads) as workers:
            yield from workers.map(self._of_lines, chunks)

    def ranked(self, row: Floats) -> dict[str, float]:
        return {self.labels[n]: float(row[n]) for n in np.argsort(-row, kind="stable").tolist()}

    def evaluate(
        self,
        data: LabelledTexts,
        labels: Iterable[str] | None = None,
        *,
        input_format: TextFormat | None = None,
        label_column: ColumnName | None = None,
        text_column: ColumnName | None = None,
        header: bool | None = None,
        as_is: bool = False,
        encoding: str = "utf-8",
    ) -> ClassifierScores:
        """On labelled texts, in any form that `train_classifier` takes."""
        reading = Reading(input_format, label_column, text_column, encoding, as_is, header)
        name, documents, gold = read_labelled(data, labels, reading, self._tokenize)
        gold = in_one_spelling(gold, self.labels)
        if not as_is:
            require_shared_labels(name, gold.values, self.labels)
        if strangers := sorted(set(gold.values) - set(self.labels)):
            check_labels(len(strangers), name)
            log.warning(f"{name}: the classifier lacks some of its labels, such as {excerpt(strangers[0])}.")
        names = [*self.labels, *strangers]
        right = np.array(list(map(names.index, gold.values)))[gold.numbers]
        table = np.zeros((len(names), len(names)), np.int64)
        np.add.at(table, (right, self._scorer.scores(self._spelled(documents)).argmax(axis=1)), 1)
        counts = np.column_stack([table.diagonal(), table.sum(axis=0), table.sum(axis=1)]).tolist()
        by_label = {label: matches(*row) for label, row in zip(names, counts, strict=True) if any(row)}
        rows = (dict(zip(self.labels, row, strict=False)) for row in table.tolist())
        return ClassifierScores(
            accuracy=100 * int(table.trace()) / len(right),
            f1=sum(row.f1 for row in by_label.values()) / len(by_label),
            texts=len(right),
            by_label=by_label,
            confusion=dict(zip(names, rows, strict=True)),
        )

    def explain(self, text: Document | None = None, top: int = 10) -> list[Clue]:
        """For each label, the features of the model, or of one text, that favour it most."""
        require_at_least(1, top, "--top")
        weights, name_of = self._scorer.evidence(
            None if text is None else self._spelled(documents_of([text], self._tokenize))
        )
        favoured, ordered = weights.argmax(axis=1), np.sort(weights, axis=1)
        leads, clues = ordered[:, -1] - ordered[:, -2], []
        for number, label in enumerate(self.labels):
            places = np.flatnonzero((favoured == number) & (leads > 0))
            for place in places[np.argsort(-leads[places], kind="stable")[:top]].tolist():
                clues.append(Clue(label, name_of(place), math.exp(min(leads[place], 700))))
        return clues

    def save(self, path: FilePath) -> None:
        settings, arrays = self._scorer.contents()
        own = {
            "model": self.model,
            "labels": self.labels,
            "tokenize": self._tokenize,
            "literal": self._is_literal,
        }
        write_archive(path, FORMAT, settings | own, arrays)

    def _spelled(self, documents: Sentences) -> Sentences:
        return documents if self._is_literal else documents.composed()

    def _of_lines(self, lines: bytes) -> Floats:
        scores = self._scorer.scores(self._spelled(documents_in(lines, self._tokenize)))
        shares: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares


def classifier_from(archive: Archive) -> Classifier:
    archive.expect(FORMAT)
    model, labels = archive.setting("model", str), archive.setting("labels", list)
    is_listed = len(labels) > 1 and set(map(type, labels)) == {str}
    archive.require(is_listed and model in get_args(Model), "its settings are broken")
    tokenize = archive.setting("tokenize", bool)
    is_literal = archive.format.version == 1 or archive.setting("literal", bool)
    if model != "lm":
        return Classifier(model, labels, linear_from(archive, len(labels)), tokenize, is_literal)
    mixture = stored_mixture(archive)
    is_plain = [component.view.form for component in mixture.components] == ["words"] * len(labels)
    archive.require(is_plain, "its models do not match its labels")
    return Classifier(model, labels, LanguageModels(mixture), tokenize, is_literal)


def read_classifier(path: FilePath) -> Classifier:
    return classifier_from(read_model_file(path, FORMAT))

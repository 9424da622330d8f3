"""Writing what a classifier makes of a stream of texts: labels, JSON, or the texts most worth labelling."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from wordkin.classification.label_lists import joined_labels
from wordkin.classification.layouts import GUESS_SEPARATOR
from wordkin.classification.options import ClassifyFilesOptions
from wordkin.classification.streaming import TextBlock
from wordkin.classification.trained import Answer, TrainedClassifier
from wordkin.core.arrays import Floats
from wordkin.core.reading import FilePath
from wordkin.core.selection import Candidate, most_uncertain
from wordkin.core.writing import writing
from wordkin.formats.guesses import LABEL_TO_CHECK, LABELS_TO_CHECK
from wordkin.formats.json_lines import Record

ClassifiedBlocks = Iterable[tuple[TextBlock, Floats]]

_LINES_PER_WRITE = 256


class GuessedText(NamedTuple):
    """A text that may be worth labelling, with the classifier's guess."""

    place: int
    text: str
    record: Record | None
    guess: Answer


def ranked(probabilities: Floats, labels: Sequence[str]) -> dict[str, float]:
    """Map the labels to one text's probabilities, highest first."""
    return {labels[n]: float(probabilities[n]) for n in np.argsort(-probabilities, kind="stable").tolist()}


def write_predictions(
    blocks: ClassifiedBlocks, classifier: TrainedClassifier, output: FilePath, options: ClassifyFilesOptions
) -> int:
    """Write a line for each text as its block comes, or for each that is chosen, and count those texts."""
    if options["to_label"] is None:
        lines = (line for block, rows in blocks for line in _lines(block, rows, classifier, options))
    else:
        chosen = texts_to_label(blocks, classifier, options["to_label"])
        lines = (_line_to_label(each.item, classifier) for each in chosen)
    count = 0
    with writing(output) as write:
        if options["to_label"] is not None and options["field"] is None:
            write(f"{_guess_key(classifier)}\ttext\n".encode())
        while batch := list(islice(lines, _LINES_PER_WRITE)):
            write("\n".join([*batch, ""]).encode(errors="surrogateescape"))
            count += len(batch)
    return count


def texts_to_label(
    blocks: ClassifiedBlocks, classifier: TrainedClassifier, count: int
) -> list[Candidate[GuessedText]]:
    """Choose the texts whose labels the classifier is least sure of, with no blank one and no two alike."""

    def candidates() -> Iterator[Candidate[GuessedText]]:
        first = 0
        for block, rows in blocks:
            texts, uncertainties = block.texts(), classifier.rule.uncertainties(rows).tolist()
            for place, guess in enumerate(classifier.answers(rows)):
                if text := " ".join(texts[place].split()):
                    record = block.records[place] if block.records else None
                    yield Candidate(
                        uncertainties[place], text, GuessedText(first + place, text, record, guess)
                    )
            first += len(rows)

    return most_uncertain(candidates(), count)


def _lines(
    block: TextBlock, rows: Floats, classifier: TrainedClassifier, options: ClassifyFilesOptions
) -> Iterable[str]:
    """Write each text's record with more fields, or an object of its own, or its labels between tabs."""
    labels = classifier.labels
    if block.records:
        return map(Record.with_fields, block.records, _json_fields(rows, classifier, options))
    if options["json"]:
        return (json.dumps(each, ensure_ascii=False) for each in _json_fields(rows, classifier, options))
    if options["confidence"]:
        chosen = zip(classifier.chosen_labels(rows), rows, strict=True)
        return ("\t".join(f"{labels[n]}\t{row[n]:.4f}" for n in own) for own, row in chosen)
    answers = classifier.answers(rows)
    return map("\t".join, answers) if classifier.rule.is_multilabel else answers


def _json_fields(
    rows: Floats, classifier: TrainedClassifier, options: ClassifyFilesOptions
) -> Iterator[dict[str, Any]]:
    is_multilabel = classifier.rule.is_multilabel
    for answer, own, row in zip(classifier.answers(rows), classifier.chosen_labels(rows), rows, strict=True):
        fields = {"labels" if is_multilabel else "label": answer}
        if options["json"]:
            fields["probabilities"] = ranked(row, classifier.labels)
        elif options["confidence"]:
            fields["confidence"] = row[own].tolist() if is_multilabel else float(row[own[0]])
        yield fields


def _line_to_label(guessed: GuessedText, classifier: TrainedClassifier) -> str:
    """Write a text with its guess, as a line that training reads."""
    _, text, record, guess = guessed
    if record:
        return record.with_fields({_guess_key(classifier): guess})
    if classifier.rule.is_multilabel:
        guess = joined_labels(guess, classifier.label_separator or GUESS_SEPARATOR)
    return f"{guess}\t{text}"


def _guess_key(classifier: TrainedClassifier) -> str:
    return LABELS_TO_CHECK if classifier.rule.is_multilabel else LABEL_TO_CHECK

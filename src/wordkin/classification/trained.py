"""All that a trained classifier consists of, and its file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from wordkin.classification.decisions import DecisionRule, stored_rule
from wordkin.classification.options import ClassifierModel
from wordkin.classification.scoring import TextScorer
from wordkin.classification.streaming import TextBlock
from wordkin.classification.texts import WordSplitting, texts_in_chunk
from wordkin.core.archive import Archive, Format
from wordkin.core.arrays import Floats
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.text.columns import Sentences, by_sentence
from wordkin.text.learned_tokenizer import (
    VERSION_WITH_TOKENIZER,
    Tokenizer,
    stored_tokenizer,
    write_with_tokenizers,
)

FORMAT = Format("classifier", 4)
"""Version 4 brought stacks, class weights and thresholds. A classifier with none of those is not of it."""

Answer = Any
"""This is a label, or a list of them from a classifier that gives several. Callers know which they have."""

_SCORES_IN_A_BLOCK = 1 << 22


class TrainedClassifier(NamedTuple):
    """These are the parts of a `Classifier`, which checks its callers' arguments and then uses them."""

    model: ClassifierModel
    labels: Sequence[str]
    scorer: TextScorer
    rule: DecisionRule
    splitting: WordSplitting
    label_separator: str | None = None
    is_literal: bool = False
    """Version 1 of the file did not put words in NFC."""

    @property
    def texts_in_a_block(self) -> int:
        """Texts are scored no more than so many at a time, which bounds the memory for many labels."""
        return _SCORES_IN_A_BLOCK // len(self.labels)

    def with_tokenizer(self, tokenizer: Tokenizer | None) -> "TrainedClassifier":
        return self._replace(splitting=self.splitting._replace(tokenizer=tokenizer))

    def normalised(self, texts: Sentences) -> Sentences:
        """Spell accents as they were spelled in training."""
        return texts if self.is_literal else texts.composed()

    def probabilities(self, texts: Sentences) -> Floats:
        """Return a row of probabilities for each text."""
        return self.rule.probabilities(self.scorer.scores(self.normalised(texts)))

    def of_blocks(
        self, blocks: Iterable[TextBlock], threads: int | None
    ) -> Iterator[tuple[TextBlock, Floats]]:
        """Yield each block with its texts' probabilities."""

        def classify(task: tuple[TextBlock, bytes]) -> tuple[TextBlock, Floats]:
            block, spaced = task
            return block, self.probabilities(texts_in_chunk(spaced, self.splitting.tokenize))

        with Workers(threads) as workers:
            tasks = ((each, b"".join(self.splitting.spaced([each.lines], threads))) for each in blocks)
            yield from workers.map(classify, tasks)

    def chosen_labels(self, probabilities: Floats) -> list[list[int]]:
        """List the numbers of the labels that each text gets, the likeliest first."""
        texts, labels = self.rule.chosen(probabilities).nonzero()
        order = np.lexsort([-probabilities[texts, labels], texts])
        return by_sentence(texts.searchsorted(np.arange(len(probabilities) + 1)), labels[order].tolist())

    def answers(self, probabilities: Floats) -> list[Answer]:
        """Give each text its label or, if it may have several, a list of them."""
        if self.rule.is_multilabel:
            return [[self.labels[label] for label in own] for own in self.chosen_labels(probabilities)]
        return [self.labels[best] for best in probabilities.argmax(axis=1).tolist()]

    def save(self, path: FilePath) -> None:
        """Write a file of the earliest version that holds the classifier."""
        (settings, arrays), (rule_settings, rule_arrays) = self.scorer.contents(), self.rule.contents()
        settings |= rule_settings | {
            "model": self.model,
            "labels": self.labels,
            "tokenize": self.splitting.tokenize,
            "literal": self.is_literal,
        }
        if self.label_separator:
            settings["label_separator"] = self.label_separator
        is_new = self.model == "stack" or bool(rule_arrays)
        write_with_tokenizers(
            path,
            FORMAT if is_new else FORMAT._replace(version=VERSION_WITH_TOKENIZER),
            (settings, arrays | rule_arrays),
            plain_version=FORMAT.version if is_new else 2,
            tokenizer=self.splitting.tokenizer,
        )


def trained_classifier_from(archive: Archive) -> TrainedClassifier:
    """Check the contents of a classifier's file, and make its parts."""
    archive.expect(FORMAT)
    model, labels = archive.setting("model", str), archive.setting("labels", list)
    are_labels_sound = len(labels) > 1 and set(map(type, labels)) == {str}
    archive.require(are_labels_sound and model in get_args(ClassifierModel), "its settings are broken")
    return TrainedClassifier(
        model,
        tuple(labels),
        _stored_scorer(archive, model, len(labels)),
        stored_rule(archive, len(labels)),
        WordSplitting(archive.setting("tokenize", bool), stored_tokenizer(archive)),
        archive.setting("label_separator", str) if "label_separator" in archive.settings else None,
        is_literal=archive.format.version == 1 or archive.setting("literal", bool),
    )


def _stored_scorer(archive: Archive, model: ClassifierModel, labels: int) -> TextScorer:
    """Read the model in a classifier's file, and import only the code for its kind."""
    if model == "lm":
        from wordkin.classification.language_models import language_model_scorer_from

        return language_model_scorer_from(archive, labels)
    if model == "stack":
        from wordkin.classification.stack.scorer import stack_scorer_from

        return stack_scorer_from(archive, labels)
    from wordkin.classification.linear import linear_scorer_from

    return linear_scorer_from(archive, labels)

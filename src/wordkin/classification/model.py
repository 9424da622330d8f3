"""The trained classifier that users hold."""

import os
from collections.abc import Iterable, Iterator
from typing import Final, Unpack, cast, overload

import numpy as np

from wordkin.classification.evaluation import (
    ClassifierScores,
    check_right_labels,
    compare_labels,
    list_mistakes,
)
from wordkin.classification.explanation import most_informative
from wordkin.classification.labelled_texts import LabelledTexts, read_labelled
from wordkin.classification.labels import GivenLabels
from wordkin.classification.options import (
    ClassifierEvaluationOptions,
    ClassifyFilesOptions,
    TextStreamOptions,
    TopFeatures,
)
from wordkin.classification.predictions import ClassifiedBlocks, ranked, texts_to_label, write_predictions
from wordkin.classification.streaming import in_blocks, read_blocks
from wordkin.classification.texts import TextOrWords, as_chunks, texts_of
from wordkin.classification.trained import FORMAT, Answer, TrainedClassifier, trained_classifier_from
from wordkin.core.archive import Archive, read_model_file
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError, excerpt, require_at_least
from wordkin.core.evidence import InformativeFeature
from wordkin.core.mistakes import check_mistake_options
from wordkin.core.options import changed, default_of, select, with_options
from wordkin.core.reading import FilePath
from wordkin.core.selection import ItemToLabel
from wordkin.core.writing import check_destination, require_output_path
from wordkin.formats.inputs import Files, paths_of
from wordkin.text.learned_tokenizer import chosen_tokenizer, tokenizer_files
from wordkin.text.options import KeptTokenizerOptions


class Classifier:
    """A model that gives a whole text one label, or several.

    `train_classifier` makes one, and `load` opens one.

    A text is a string, or a list of its words. Several texts may be in any iterable, or in a data frame
    of one column. If it was trained with a `tokenizer`, that splits every text.

    Attributes:
        labels: The labels that it can give, in sorted order.
        model: The kind of model, which is `'stack'`, `'maxent'`, `'nb'` or `'lm'`.
        is_multilabel: Whether it was trained on lists of labels, and so gives each text a list.
    """

    def __init__(self, trained: TrainedClassifier) -> None:
        self.model: Final = trained.model
        self.labels: Final = tuple(trained.labels)
        self.is_multilabel: Final = trained.rule.is_multilabel
        self._trained = trained

    def __repr__(self) -> str:
        return f"<Classifier: {self.model} with {len(self.labels):,} labels>"

    @property
    def thresholds(self) -> dict[str, float] | None:
        """The probability from which a text gets each label, or None if a text gets only its likeliest."""
        thresholds = self._trained.rule.thresholds
        return None if thresholds is None else dict(zip(self.labels, thresholds.tolist(), strict=True))

    def classify(self, text: TextOrWords) -> Answer:
        """Choose the likeliest label for one text.

        Args:
            text: A string, or a list of words.

        Returns:
            One of `labels` or, if `is_multilabel`, a list of them with the likeliest first.

        Example:
            >>> classifier = wordkin.train_classifier(["a fine film", "far too long"], ["good", "bad"])
            >>> classifier.classify("Too long!")
            'bad'
        """
        (answer,) = self._trained.answers(self.predict_proba([text]))
        return answer

    def probabilities(self, text: TextOrWords) -> dict[str, float]:
        """Give the probability of every label for one text.

        They sum to 1 unless `is_multilabel`. Those of `'nb'` and `'lm'` are far too sure on long texts.

        Args:
            text: A string, or a list of words.

        Returns:
            A dictionary from labels to probabilities, highest first.

        Example:
            >>> classifier = wordkin.train_classifier(["fine", "dull"], ["good", "bad"], model="nb", ngrams=1)
            >>> classifier.probabilities("fine")
            {'good': 0.666..., 'bad': 0.333...}
        """
        (row,) = self.predict_proba([text])
        return ranked(row, self.labels)

    @overload
    def predict(
        self, texts: Iterable[TextOrWords], **options: Unpack[KeptTokenizerOptions]
    ) -> list[Answer]: ...

    @overload
    def predict(self, texts: Files, output: FilePath, **options: Unpack[ClassifyFilesOptions]) -> int: ...

    @with_options
    def predict(
        self,
        texts: Iterable[TextOrWords] | Files,
        output: FilePath | None = None,
        **options: Unpack[ClassifyFilesOptions],
    ) -> list[Answer] | int:
        """Label texts in memory, or write a label for each text in some files.

        Files are read as a stream. Each line is a text, even a blank one, unless the file is a table, when
        each row below the header is. With `field`, each record of JSON Lines is written with its label added.

        Args:
            texts: The texts or, if there is an `output`, the path of a file or a list of paths.
            output: The file in which to write a line for each text, or `'-'` for standard output.
                Without it, only `tokenizer` and `pretokenized` apply.
            **options: The keywords of `ClassifyFilesOptions`.

        Returns:
            What `classify` gives each text, in order. With an `output`, the number of texts written.

        Example:
            >>> classifier = wordkin.train_classifier("film-reviews.tsv")
            >>> classifier.predict(["A warm and funny film.", "Dull, and far too long."])
            ['good', 'bad']
            >>> classifier.predict("film-reviews-new.txt", "labels.txt", confidence=True)
            3
        """
        trained = self._for(options)
        if output is None:
            _refuse_file_arguments(texts, options)
            blocks = _in_memory(cast(Iterable[TextOrWords], texts), trained)
            return [answer for _, rows in blocks for answer in trained.answers(rows)]
        require_output_path(output)
        paths = paths_of(texts, hint="In Python, leave out the output to label texts that are in memory.")
        check_destination(output, [*paths, *tokenizer_files(options)])
        if options["to_label"] is not None and (options["json"] or options["confidence"]):
            raise InputError("`to_label` writes data to train on. Leave out `json` and `confidence`.")
        return write_predictions(_in_files(paths, trained, options), trained, output, options)

    def predict_proba(self, texts: Iterable[TextOrWords]) -> Floats:
        """Give the probability of every label for each of some texts.

        Args:
            texts: The texts, each a string or a list of words.

        Returns:
            An array with a row for each text, and a column for each of `labels`.

        Example:
            >>> classifier = wordkin.train_classifier(["fine", "dull"], ["good", "bad"], model="nb", ngrams=1)
            >>> classifier.labels
            ('bad', 'good')
            >>> classifier.predict_proba(["fine", "dull dull"]).round(2)
            array([[0.33, 0.67],
                   [0.8 , 0.2 ]])
        """
        no_rows = np.zeros((0, len(self.labels)))
        return np.vstack([no_rows, *(rows for _, rows in _in_memory(texts, self._trained))])

    @with_options
    def predict_files(self, files: Files, **options: Unpack[TextStreamOptions]) -> Iterator[Floats]:
        """Give the probabilities for the texts in some files, a block of texts at a time.

        Args:
            files: The path of a file, or a list of paths. They are read as `predict` reads them.
            **options: The keywords of `TextStreamOptions`.

        Yields:
            Arrays like those of `predict_proba`, which between them have a row for each text, in order.
        """
        for _, rows in _in_files(paths_of(files), self._for(options), options):
            yield rows

    def to_label(self, texts: Iterable[TextOrWords], count: int) -> list[ItemToLabel]:
        """Choose the texts that are most worth labelling: those whose labels are the closest calls.

        Blank texts and repeats are passed over. For files, give `predict` the option `to_label`.

        Args:
            texts: The texts, each a string or a list of words.
            count: The most texts to choose.

        Returns:
            The chosen texts, as strings, with their places and guesses. The most uncertain is first.

        Example:
            >>> classifier = wordkin.train_classifier(["a fine film", "far too long"], ["good", "bad"])
            >>> [each.item for each in classifier.to_label(["a fine film", "so so", "too long"], 1)]
            ['so so']
        """
        require_at_least(1, count, "`count`")
        chosen = texts_to_label(_in_memory(texts, self._trained), self._trained, count)
        return [ItemToLabel(each.place, each.text, each.guess, doubt) for doubt, _, each in chosen]

    @with_options
    def evaluate(
        self,
        data: LabelledTexts,
        labels: GivenLabels | None = None,
        **options: Unpack[ClassifierEvaluationOptions],
    ) -> ClassifierScores:
        """Measure how often the classifier is right, and which labels it confuses.

        Args:
            data: The path of a labelled file, a list of paths or, if there are `labels`, the texts.
            labels: The right labels, as `train_classifier` takes them, if the texts are in memory.
            **options: The keywords of `ClassifierEvaluationOptions`.

        Returns:
            The accuracy, each label's precision, recall and F1, the confusion table, and any mistakes.

        Example:
            >>> classifier = wordkin.train_classifier(["a fine film", "far too long"], ["good", "bad"])
            >>> scores = classifier.evaluate(["fine", "too long", "not fine"], ["good", "bad", "bad"])
            >>> scores
            <ClassifierScores: accuracy 66.67%, mean F1 66.67%, on 3 texts with 2 labels>
            >>> scores.confusion["bad"]
            {'bad': 1, 'good': 1}
        """
        check_mistake_options(options)
        trained = self._for(options)
        if options["label_separator"] is None:
            options["label_separator"] = trained.label_separator
        found = read_labelled(data, labels, options, trained.splitting)
        if not self.is_multilabel:
            found.require_single_labels("The classifier gives a text one. Train it on such data first.")
        right = found.labels.in_one_spelling(self.labels)._replace(is_multilabel=self.is_multilabel)
        check_right_labels(found.name, right, self.labels, options["as_is"])
        found = found._replace(
            labels=right.numbered_as([*self.labels, *sorted({*right.names} - {*self.labels})])
        )
        probabilities = trained.probabilities(found.texts)
        is_chosen = trained.rule.chosen(probabilities)
        errors = list_mistakes(found, probabilities, is_chosen, options["top"]) if options["errors"] else None
        return compare_labels(found.labels, is_chosen)._replace(errors=errors)

    @with_options
    def explain(
        self, text: TextOrWords | None = None, top: TopFeatures = default_of(TopFeatures)
    ) -> list[InformativeFeature]:
        """List the features that most favour each label, in the whole model or in one text.

        Args:
            text: A string or a list of words. Without one, all the features of the model are compared.
                If `is_multilabel`, only the labels that the text gets are explained.
            top: The most features to list for each label.

        Returns:
            Tuples of a label, a feature and a ratio, in the order of `labels` and then by falling ratio.

        Example:
            >>> classifier = wordkin.train_classifier(["fine", "dull"], ["good", "bad"], model="nb", ngrams=1)
            >>> for label, feature, ratio in classifier.explain():
            ...     print(f"{feature} favours {label} by {ratio:.1f} to 1")
            dull favours bad by 2.0 to 1
            fine favours good by 2.0 to 1
        """
        trained = self._trained
        words = None if text is None else trained.normalised(texts_of([text], trained.splitting, threads=1))
        features = most_informative(trained.scorer.contributions(words), self.labels, top, self.is_multilabel)
        shown = self.classify(text) if self.is_multilabel and text is not None else self.labels
        return [each for each in features if each.label in shown]

    def save(self, path: FilePath) -> None:
        """Write the classifier to a file, which `load` opens again.

        The file holds the words and n-grams of the training texts.

        Args:
            path: Where to write. A name that ends in `.gz`, `.bz2`, `.xz` or `.zst` gets a compressed file.
        """
        self._trained.save(path)

    def _for(self, options: KeptTokenizerOptions) -> TrainedClassifier:
        """Give the classifier with the tokenizer that some options ask for."""
        return self._trained.with_tokenizer(chosen_tokenizer(options, self._trained.splitting.tokenizer))


def _in_memory(texts: Iterable[TextOrWords], trained: TrainedClassifier) -> ClassifiedBlocks:
    return trained.of_blocks(in_blocks(as_chunks(texts), trained.texts_in_a_block), threads=1)


def _in_files(
    paths: Iterable[FilePath], trained: TrainedClassifier, options: TextStreamOptions
) -> ClassifiedBlocks:
    tokenizer, most_texts = trained.splitting.tokenizer, trained.texts_in_a_block
    blocks = (block for path in paths for block in read_blocks(path, options, tokenizer, most_texts))
    return trained.of_blocks(blocks, options["threads"])


def _refuse_file_arguments(texts: object, options: ClassifyFilesOptions) -> None:
    """Refuse a call of `predict` that has no output, but has a path or an option that is for files."""
    if isinstance(texts, str | os.PathLike):
        raise InputError(
            f"Expected a list of texts, found {excerpt(str(texts))}. Put a single text in a list. "
            "To label the texts in a file, give an `output` too."
        )
    allowed = select(KeptTokenizerOptions)
    if names := [name for name in changed(ClassifyFilesOptions, options) if name not in allowed]:
        raise InputError(
            f"`{names[0]}` applies only to files, with an `output`. For texts in memory, leave it out. "
            "predict_proba gives their probabilities."
        )


def classifier_from(archive: Archive) -> Classifier:
    """Check the contents of a classifier's file, and make the classifier."""
    return Classifier(trained_classifier_from(archive))


def read_classifier(path: FilePath) -> Classifier:
    """Open a classifier's file, and refuse a file of any other kind."""
    return classifier_from(read_model_file(path, FORMAT))

"""The trained classifier that users hold, and its file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, Unpack, cast, get_args, overload

import numpy as np

from wordkin.classification.evaluation import ClassifierScores, check_right_labels, compare_labels
from wordkin.classification.explanation import InformativeFeature, most_informative
from wordkin.classification.options import (
    ClassifierEvaluationOptions,
    ClassifierModel,
    ClassifyFilesOptions,
    TextStreamOptions,
    TopFeatures,
)
from wordkin.classification.predictions import ranked, write_predictions
from wordkin.classification.reading import read_texts
from wordkin.classification.scoring import TextScorer
from wordkin.classification.texts import (
    LabelledTexts,
    TextOrWords,
    WordSplitting,
    as_chunks,
    read_labelled,
    texts_in_chunk,
    texts_of,
)
from wordkin.core.archive import Archive, Format, read_model_file
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import changed, default_of, select, with_options
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, require_output_path
from wordkin.formats.inputs import Files, paths_of
from wordkin.text.columns import Sentences
from wordkin.text.labels import in_one_spelling
from wordkin.text.learned_tokenizer import (
    chosen_tokenizer,
    stored_tokenizer,
    tokenizer_files,
    write_with_tokenizers,
)
from wordkin.text.options import KeptTokenizerOptions

FORMAT = Format("classifier", 3)


class Classifier:
    """A model that gives a whole text one label. `train_classifier` makes one, and `load` opens one.

    A text is a string, or a list of its words. Several texts may be in any iterable, or in a data frame
    of one column. If it was trained with a `tokenizer`, that splits every text.

    Attributes:
        labels: The labels that it can give, in sorted order.
        model: The kind of model, which is `'maxent'`, `'nb'` or `'lm'`.
    """

    def __init__(
        self,
        model: ClassifierModel,
        labels: Sequence[str],
        scorer: TextScorer,
        splitting: WordSplitting,
        *,
        is_literal: bool = False,
    ) -> None:
        self.model: Final = model
        self.labels: Final = tuple(labels)
        self._scorer, self._splitting = scorer, splitting
        self._is_literal = is_literal  # Version 1 of the file did not put words in NFC.

    def __repr__(self) -> str:
        return f"<Classifier: {self.model} with {len(self.labels):,} labels>"

    def classify(self, text: TextOrWords) -> str:
        """Choose the likeliest label for one text.

        Args:
            text: A string, or a list of words.

        Returns:
            One of `labels`.

        Example:
            >>> classifier = wordkin.train_classifier(["a fine film", "far too long"], ["good", "bad"])
            >>> classifier.classify("Too long!")
            'bad'
        """
        (row,) = self.predict_proba([text])
        return self.labels[int(row.argmax())]

    def probabilities(self, text: TextOrWords) -> dict[str, float]:
        """Give the probability of every label for one text.

        Those of the models `'nb'` and `'lm'` are far too sure on long texts.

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
    def predict(self, texts: Iterable[TextOrWords], **options: Unpack[KeptTokenizerOptions]) -> list[str]: ...

    @overload
    def predict(self, texts: Files, output: FilePath, **options: Unpack[ClassifyFilesOptions]) -> int: ...

    @with_options
    def predict(
        self,
        texts: Iterable[TextOrWords] | Files,
        output: FilePath | None = None,
        **options: Unpack[ClassifyFilesOptions],
    ) -> list[str] | int:
        """Label texts in memory, or write a label for each text in some files.

        Files are read as a stream. Each line is a text, even a blank one, unless the file is a table, when
        each row below the header is.

        Args:
            texts: The texts or, if there is an `output`, the path of a file or a list of paths.
            output: The file in which to write a line for each text, or `'-'` for standard output.
                Without it, only `tokenizer` and `pretokenized` apply.
            **options: The keywords of `ClassifyFilesOptions`.

        Returns:
            The label of each text, in order. With an `output`, the number of lines that were written.

        Example:
            >>> classifier = wordkin.train_classifier("film-reviews.tsv")
            >>> classifier.predict(["A warm and funny film.", "Dull, and far too long."])
            ['good', 'bad']
            >>> classifier.predict("film-reviews-new.txt", "labels.txt", confidence=True)
            3
        """
        if output is None:
            _refuse_file_arguments(texts, options)
            rows = self._probabilities_of(cast(Iterable[TextOrWords], texts), self._splitting_for(options))
            return [self.labels[best] for best in rows.argmax(axis=1).tolist()]
        require_output_path(output)
        paths = paths_of(texts, hint="In Python, leave out the output to label texts that are in memory.")
        check_destination(output, [*paths, *tokenizer_files(options)])
        blocks = self.predict_files(paths, **select(TextStreamOptions, options))
        return write_predictions(blocks, self.labels, output, options)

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
        return self._probabilities_of(texts, self._splitting)

    @with_options
    def predict_files(self, files: Files, **options: Unpack[TextStreamOptions]) -> Iterator[Floats]:
        """Give the probabilities for the texts in some files, a block of texts at a time.

        Args:
            files: The path of a file, or a list of paths. They are read as `predict` reads them.
            **options: The keywords of `TextStreamOptions`.

        Yields:
            Arrays like those of `predict_proba`, which between them have a row for each text, in order.
        """
        paths, splitting = paths_of(files), self._splitting_for(options)
        chunks = (
            chunk for path in paths for chunk in read_texts(path, options, splitting.tokenizer) if chunk
        )
        with Workers(options["threads"]) as workers:
            yield from workers.map(self._probabilities_in, splitting.spaced(chunks, workers.threads))

    @with_options
    def evaluate(
        self,
        data: LabelledTexts,
        labels: Iterable[str] | None = None,
        **options: Unpack[ClassifierEvaluationOptions],
    ) -> ClassifierScores:
        """Measure how often the classifier is right, and which labels it confuses.

        Args:
            data: The path of a labelled file, a list of paths or, if there are `labels`, the texts.
            labels: The right label of each text, if the texts are in memory.
            **options: The keywords of `ClassifierEvaluationOptions`.

        Returns:
            The accuracy, each label's precision, recall and F1, and the confusion table.

        Example:
            >>> classifier = wordkin.train_classifier(["a fine film", "far too long"], ["good", "bad"])
            >>> scores = classifier.evaluate(["fine", "too long", "not fine"], ["good", "bad", "bad"])
            >>> scores
            <ClassifierScores: accuracy 66.67%, mean F1 66.67%, on 3 texts with 2 labels>
            >>> scores.confusion["bad"]
            {'bad': 1, 'good': 1}
        """
        name, texts, right = read_labelled(data, labels, options, self._splitting_for(options))
        right = in_one_spelling(right, self.labels)
        check_right_labels(name, right, self.labels, options["as_is"])
        predicted = self._scorer.scores(self._normalised(texts)).argmax(axis=1)
        return compare_labels(right, predicted, self.labels)

    @with_options
    def explain(
        self, text: TextOrWords | None = None, top: TopFeatures = default_of(TopFeatures)
    ) -> list[InformativeFeature]:
        """List the features that most favour each label, in the whole model or in one text.

        Args:
            text: A string or a list of words. Without one, all the features of the model are compared.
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
        words = None if text is None else self._normalised(texts_of([text], self._splitting, threads=1))
        return list(most_informative(self._scorer.contributions(words), self.labels, top))

    def save(self, path: FilePath) -> None:
        """Write the classifier to a file, which `load` opens again.

        The file holds the words and n-grams of the training texts.

        Args:
            path: Where to write. A name that ends in `.gz`, `.bz2`, `.xz` or `.zst` gets a compressed file.
        """
        settings, arrays = self._scorer.contents()
        own = {
            "model": self.model,
            "labels": self.labels,
            "tokenize": self._splitting.tokenize,
            "literal": self._is_literal,
        }
        write_with_tokenizers(path, FORMAT, (settings | own, arrays), tokenizer=self._splitting.tokenizer)

    def _splitting_for(self, options: KeptTokenizerOptions) -> WordSplitting:
        return self._splitting._replace(tokenizer=chosen_tokenizer(options, self._splitting.tokenizer))

    def _probabilities_of(self, texts: Iterable[TextOrWords], splitting: WordSplitting) -> Floats:
        no_rows, chunks = np.zeros((0, len(self.labels))), splitting.spaced(as_chunks(texts), threads=1)
        return np.vstack([no_rows, *map(self._probabilities_in, chunks)])

    def _probabilities_in(self, chunk: bytes) -> Floats:
        """Return a row of probabilities for each line of a chunk: the softmax of its scores."""
        scores = self._scorer.scores(self._normalised(texts_in_chunk(chunk, self._splitting.tokenize)))
        probabilities: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def _normalised(self, texts: Sentences) -> Sentences:
        """Spell accents as they were spelled in training."""
        return texts if self._is_literal else texts.composed()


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
    archive.expect(FORMAT)
    model, labels = archive.setting("model", str), archive.setting("labels", list)
    are_labels_sound = len(labels) > 1 and set(map(type, labels)) == {str}
    archive.require(are_labels_sound and model in get_args(ClassifierModel), "its settings are broken")
    splitting = WordSplitting(archive.setting("tokenize", bool), stored_tokenizer(archive))
    is_literal = archive.format.version == 1 or archive.setting("literal", bool)
    scorer = _stored_scorer(archive, model, len(labels))
    return Classifier(model, labels, scorer, splitting, is_literal=is_literal)


def _stored_scorer(archive: Archive, model: ClassifierModel, labels: int) -> TextScorer:
    """Read the model in a classifier's file, and import only the code for its kind."""
    if model == "lm":
        from wordkin.classification.language_models import language_model_scorer_from

        return language_model_scorer_from(archive, labels)
    from wordkin.classification.linear import linear_scorer_from

    return linear_scorer_from(archive, labels)


def read_classifier(path: FilePath) -> Classifier:
    """Open a classifier's file, and refuse a file of any other kind."""
    return classifier_from(read_model_file(path, FORMAT))

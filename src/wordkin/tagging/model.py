"""`Tagger` is the trained tagger that users hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any, Final, Unpack, overload

import numpy as np

from wordkin.core.archive import Archive, read_model_file
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError, require_at_least
from wordkin.core.evidence import InformativeFeature
from wordkin.core.mistakes import check_mistake_options
from wordkin.core.options import changed, default_of, select, with_options
from wordkin.core.pictures import chosen_format, writing_results
from wordkin.core.progress import Progress, plural
from wordkin.core.reading import FilePath
from wordkin.core.selection import ItemToLabel
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination
from wordkin.formats.inputs import Files, as_list, is_path, paths_of
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.checks import check_gold_labels
from wordkin.tagging.documents import sentences_of, tokens_in
from wordkin.tagging.evaluation import TaggerScores, compare, with_confusion
from wordkin.tagging.explanation import WordExplanation, explain_model, explain_sentence
from wordkin.tagging.file_input import words_in_line
from wordkin.tagging.files import (
    block_to_label,
    blocks_to_tag,
    tagged_block,
    tagged_document,
    tokens_in_files,
)
from wordkin.tagging.mistakes import entity_mistakes, label_mistakes
from wordkin.tagging.options import (
    MOST_NBEST,
    TaggerAnnotationOptions,
    TaggerEvaluationOptions,
    TaggerExplanationOptions,
    TaggerPredictionOptions,
    TopTaggerFeatures,
)
from wordkin.tagging.reading import LabelRequest, TaggedData, read_labelled
from wordkin.tagging.sentence_choice import choose_in_memory, refuse_other_outputs, write_chosen
from wordkin.tagging.storage import FORMAT, format_of, stored_tagger, tagger_contents
from wordkin.tagging.tokens import Labels, Token, paths_to_predict, require_sentences_in_memory, tokens_of
from wordkin.tagging.trained import AnyLattice, Labelling, Pins, TrainedTagger, log10_totals
from wordkin.text.columns import NO_VALUE, column_of
from wordkin.text.document import Document, require_document
from wordkin.text.labels import in_one_spelling
from wordkin.text.learned_tokenizer import (
    VERSION_WITH_TOKENIZER,
    Tokenizer,
    stored_tokenizer,
    tokenizer_files,
    write_with_tokenizers,
)

Pinned = Mapping[int, str | None] | None
"""This maps some positions of a sentence, from 0, to the labels that they must have."""


class Tagger:
    """A tagger gives each word a label. `train_tagger` makes one, and `load` opens one that was saved.

    Attributes:
        model: Its kind: `"crf"`, `"memm"`, `"maxent"` or `"hmm"`.
        labels: All the labels that it can give.
    """

    def __init__(self, trained: TrainedTagger, tokenizer: Tokenizer | None = None) -> None:
        self._trained, self._tokenizer = trained, tokenizer
        self.model: Final = trained.model
        self.labels: Final = tuple(trained.states.values)

    def __repr__(self) -> str:
        return f"<Tagger: {self.model} with {plural(len(self.labels), 'label')}>"

    def tag(self, words: Sequence[Token], pinned: Pinned = None) -> list[str]:
        """Label one sentence.

        Args:
            words: The sentence, with tokens like those of the training data.
            pinned: A mapping from positions, which count from 0, to the labels that they must have.

        Returns:
            The best label for each word.

        Example:
            >>> tagger = wordkin.train_tagger("trees.conllu")
            >>> tagger.tag(["The", "dog", "naps"])
            ['DET', 'NOUN', 'VERB']
            >>> tagger.tag(["The", "dog", "naps"], pinned={2: "NOUN"})[2]
            'NOUN'
        """
        return self._trained.best_labels(self._lattice(words, pinned)).tolist()

    def tag_all(self, sentences: Iterable[Sequence[Token]] | Document) -> list[list[str]]:
        """Label many sentences, far more quickly than a loop over `tag` would.

        Args:
            sentences: The sentences, or a `Document`.

        Returns:
            A list of labels for each sentence, in order.
        """
        trained = self._trained
        if isinstance(sentences, Document):
            tokens = tokens_in(sentences, trained.inputs)
        else:
            tokens = tokens_of(sentences, trained.inputs.width)
        return tokens.sentences.split(trained.guess(tokens).labels.tolist())

    @with_options
    def annotate(self, document: Document, **options: Unpack[TaggerAnnotationOptions]) -> Document:
        """Label the words of a document.

        The labels go in the column that the tagger learned from. If its data had no named column, entities
        go in `entity` and other labels in `upos`. Their probabilities, if asked for, go in `confidence`.

        Args:
            document: The document, which is left as it is.
            **options: The keywords of `TaggerAnnotationOptions`.

        Returns:
            A new document, which has the labels too.

        Example:
            >>> tagger = wordkin.train_tagger("names.tsv")
            >>> tagger.annotate(wordkin.Document.from_text("Ann Lee lives in Oslo.")).entities
            (<Entity: PER 'Ann Lee' at 0:7>, <Entity: LOC 'Oslo' at 17:21>)
        """
        require_document(document)
        trained = self._for_column(options["column"])
        return trained.annotate(document, pinned=options["pinned"], confidence=options["confidence"])

    def marginals(self, words: Sequence[Token], pinned: Pinned = None) -> list[dict[str, float]]:
        """Work out the probability of every label at each word of a sentence.

        Args:
            words: The sentence.
            pinned: A mapping from positions, which count from 0, to the labels that they must have.

        Returns:
            For each word, a dictionary from labels to probabilities that sum to 1.
        """
        rows = self._trained.label_probabilities(self._lattice(words, pinned)).tolist()
        return [dict(zip(self.labels, row, strict=True)) for row in rows]

    def nbest(self, words: Sequence[Token], n: int = 5, pinned: Pinned = None) -> list[Labelling]:
        """List the likeliest ways to label a sentence.

        Args:
            words: The sentence.
            n: The most to list, up to 1,000.
            pinned: A mapping from positions, which count from 0, to the labels that they must have.

        Returns:
            Pairs of `labels` and their `probability`, the best first.

        Example:
            >>> best, second = wordkin.train_tagger("trees.conllu").nbest(["The", "dog", "naps"], 2)
            >>> best.labels, best.probability > second.probability
            (['DET', 'NOUN', 'VERB'], True)
        """
        require_at_least(1, n, "`n`")
        _limit_nbest(n, "`n`")
        return next(self._trained.best_labellings(self._lattice(words, pinned), n))

    def score(self, words: Sequence[Token]) -> float:
        """Work out the probability of a sentence, which only an `hmm` can do.

        Args:
            words: The sentence.

        Returns:
            The log10 of its probability, summed over all the ways to label it.
        """
        if self.model != "hmm":
            raise InputError(f"Only an hmm gives words a probability, and this is a {self.model}.")
        return log10_totals(self._lattice(words, pinned=None))[0]

    @overload
    def predict(self, files: Iterable[Sequence[Token]] | Document) -> list[list[str]]: ...

    @overload
    def predict(self, files: Files, output: FilePath, **options: Unpack[TaggerPredictionOptions]) -> int: ...

    @with_options
    def predict(
        self, files: Any, output: FilePath | None = None, **options: Unpack[TaggerPredictionOptions]
    ) -> list[list[str]] | int:
        """Label sentences in memory, or tag files as `wordkin tag predict` does.

        Files are read as a stream, and come back in their own layout. With `to_label`, only the sentences
        that are most worth labelling come back, as CoNLL-U if they were that, and otherwise as columns.

        Args:
            files: Without `output`, a list of sentences or a `Document`. With it, a path or a list of paths.
            output: The file to write. `-` is standard output.
            **options: The keywords of `TaggerPredictionOptions`. They apply to files.

        Returns:
            A list of labels for each sentence, in order; or, for files, the number of tokens.

        Example:
            >>> tagger = wordkin.train_tagger("trees.conllu")
            >>> tagger.predict([["Ann", "naps"], []])
            [['PROPN', 'VERB'], []]
            >>> tagger.predict("new-sentences.txt", "tagged.txt")
            10
        """
        if output is None:
            require_sentences_in_memory(files, options, TaggerPredictionOptions)
            return self.tag_all(files)
        paths = paths_to_predict(files)
        check_destination(output, [*paths, *tokenizer_files(options)])
        _limit_nbest(options["nbest"] or 1, "`nbest`")
        trained, tokens = self._for_column(options["column"]), 0
        if options["to_label"]:
            refuse_other_outputs(TaggerPredictionOptions, options, ["confidence", "json", "nbest"])
        picture = chosen_format(options, output, not_drawn=["json", "nbest", "to_label"])
        tag = partial(tagged_document if picture else tagged_block, trained, options)
        with Workers(options["threads"]) as workers, writing_results(output, picture, "Tagged text") as write:
            blocks = blocks_to_tag(trained, options, paths, self._tokenizer)
            if options["to_label"]:
                chosen = workers.map(partial(block_to_label, trained, options), blocks)
                return write_chosen(chosen, options["to_label"], write, options["progress"])
            for result, count in workers.map(tag, blocks):
                write(result)
                tokens += count
                options["progress"](Progress("Tagging", None, f"{tokens:,} tokens"))
        return tokens

    def to_label(self, items: Iterable[Sequence[Token]] | Document, count: int) -> list[ItemToLabel]:
        """Choose the unlabelled sentences that are most worth labelling next.

        They are those in which the tagger expects the most wrong labels for their length. Empty sentences and
        duplicates are passed over. For files, give `to_label` to `predict`.

        Args:
            items: The sentences, in any iterable, which is read once; or a `Document`.
            count: The most to choose.

        Returns:
            The chosen sentences, the best first, each with its `place` and the labels that are its `guess`.

        Example:
            >>> tagger = wordkin.train_tagger("trees.conllu")
            >>> (chosen,) = tagger.to_label([["The", "dog", "naps", "."], ["Quietly", "snow", "fell"]], 1)
            >>> chosen.place, chosen.item, len(chosen.guess)
            (1, ['Quietly', 'snow', 'fell'], 3)
        """
        trained = self._trained

        def guess(tokens: Tokens) -> tuple[list[list[str]], Floats]:
            labels, confidences = trained.guess(tokens, confidence=True)
            return tokens.sentences.split(labels.tolist()), confidences

        sentences = sentences_of(items, trained.inputs) if isinstance(items, Document) else items
        return choose_in_memory(sentences, count, trained.inputs.width, guess)

    @with_options
    def evaluate(
        self, data: TaggedData, labels: Labels | None = None, **options: Unpack[TaggerEvaluationOptions]
    ) -> TaggerScores:
        """Compare the tagger's labels with the right ones.

        Unlabelled words do not count, and nor do the entities whose extent they leave open.

        Args:
            data: Labelled data, in any form that `train_tagger` takes.
            labels: A list of labels for each sentence, if `data` is sentences without them.
            **options: The keywords of `TaggerEvaluationOptions`.

        Returns:
            The accuracy, the precision, recall and F1 of each label or type of entity, a confusion table,
            and with `errors=True` the mistakes.

        Example:
            >>> tagger = wordkin.train_tagger("names.tsv")
            >>> scores = tagger.evaluate([[("Ann", "B-PER"), ("lives", "O"), ("in", "O"), ("Oslo", "B-LOC")]])
            >>> scores.accuracy, scores.f1, list(scores.by_type)
            (100.0, 100.0, ['LOC', 'PER'])
            >>> (mistake,) = tagger.evaluate([[("Ann", "O"), ("lives", "O")]], errors=True).errors
            >>> mistake.kind, mistake.text, mistake.predicted
            ('spurious', 'Ann', 'PER')
        """
        check_mistake_options(options)
        trained = self._trained
        gold = read_labelled(data, labels, LabelRequest(options, trained.inputs, usual_column=trained.column))
        assert gold.labels is not None
        right = in_one_spelling(gold.labels, self.labels)
        if not options["as_is"]:
            check_gold_labels(gold.name, right, self.labels)
        sentences = gold.tokens.sentences
        is_unknown = (
            ~trained.knows(sentences.words) if sentences.columns else np.zeros(sentences.tokens, bool)
        )
        predicted, confidences = trained.guess(gold.tokens, confidence=options["errors"])
        scores = compare(right, predicted, sentences.starts, is_unknown, gold.are_feats)
        scores = with_confusion(scores, right, predicted, sentences.starts, gold.is_labelled())
        if not options["errors"]:
            return scores
        gold = gold._replace(labels=right)
        if scores.by_type is not None:
            return scores._replace(errors=entity_mistakes(trained, gold, predicted, options["top"]))
        return scores._replace(errors=label_mistakes(gold, predicted, confidences, options["top"]))

    @overload
    def explain(
        self, words: None = None, top: int = ..., **options: Unpack[TaggerExplanationOptions]
    ) -> list[InformativeFeature]: ...

    @overload
    def explain(self, words: Sequence[Token] | str, top: int = ...) -> list[WordExplanation]: ...

    @with_options
    def explain(
        self,
        words: Sequence[Token] | str | None = None,
        top: TopTaggerFeatures = default_of(TopTaggerFeatures),
        **options: Unpack[TaggerExplanationOptions],
    ) -> list[InformativeFeature] | list[WordExplanation]:
        """List the features that most favour each label, or say why each word of a sentence got its label.

        A tagger holds its features as hashes, so of the whole model it can list only those that it finds in
        `names_from`, or else in the words that it holds.

        Args:
            words: A sentence, or None for the whole model. A string is split as `predict` splits a line.
            top: The most features to list for each label or word.
            **options: The keywords of `TaggerExplanationOptions`. They apply to the whole model.

        Returns:
            For the whole model, each label's features, the strongest first. For a sentence, an explanation of
            each word's label.

        Example:
            >>> tagger = wordkin.train_tagger("trees.conllu")
            >>> [each.label for each in tagger.explain(top=1, names_from="trees.conllu")][:2]
            ['ADJ', 'ADP']
            >>> the, dog, naps = tagger.explain(["The", "dog", "naps"], top=3)
            >>> naps.label, naps.clues[0].label, len(naps.clues)
            ('VERB', 'VERB', 3)
        """
        trained = self._trained
        if words is None:
            texts = None if options["names_from"] is None else self._tokens_to_name_from(options)
            return explain_model(trained, texts, top)
        if given := changed(TaggerExplanationOptions, options):
            raise InputError(
                f"`{given[0]}` is for explaining the whole model. Leave out that or the sentence."
            )
        if isinstance(words, str):
            words = words_in_line(trained, words, self._tokenizer)
        return explain_sentence(trained, tokens_of([words], trained.inputs.width), top)

    def save(self, path: FilePath) -> None:
        """Write the tagger to one file, which `load` opens again.

        Args:
            path: The file, which is compressed if its name asks for that.
        """
        contents, version = tagger_contents(self._trained), format_of(self._trained).version
        with_tokenizer = FORMAT._replace(version=max(version, VERSION_WITH_TOKENIZER))
        write_with_tokenizers(
            path, with_tokenizer, contents, plain_version=version, tokenizer=self._tokenizer
        )

    def _tokens_to_name_from(self, options: TaggerExplanationOptions) -> Iterator[Tokens]:
        trained, data = self._trained, options["names_from"]
        if isinstance(data, Document):
            yield tokens_in(data, trained.inputs)
        elif all(map(is_path, items := as_list(data))):
            as_for_tagging = select(TaggerPredictionOptions, {**options, "threads": 1})
            yield from tokens_in_files(trained, as_for_tagging, paths_of(items), self._tokenizer)
        else:
            yield tokens_of(items, trained.inputs.width)

    def _for_column(self, column: str | None) -> TrainedTagger:
        return self._trained._replace(column=column or self._trained.column)

    def _lattice(self, words: Sequence[Token], pinned: Pinned) -> AnyLattice:
        tokens = tokens_of([words], self._trained.inputs.width)
        if not pinned:
            return self._trained.lattice(tokens)
        length = tokens.sentences.tokens
        if not all(isinstance(place, Integral) and 0 <= place < length for place in pinned):
            raise InputError(f"The pinned positions must be from 0 to {length - 1}, but are {list(pinned)}.")
        labels = (NO_VALUE if pinned.get(place) is None else str(pinned[place]) for place in range(length))
        return self._trained.lattice(tokens, Pins(column_of(labels), "position {}".format))


def parts_of_tagger(tagger: Tagger) -> tuple[TrainedTagger, Tokenizer | None]:
    """Give what a tagger was made from, for the packages that build on taggers."""
    return tagger._trained, tagger._tokenizer


def read_tagger(path: FilePath) -> Tagger:
    """Open a tagger's file, and refuse any other kind."""
    return tagger_from(read_model_file(path, FORMAT))


def tagger_from(archive: Archive) -> Tagger:
    """Make a tagger from the contents of its file."""
    archive.expect(FORMAT)
    return Tagger(stored_tagger(archive), stored_tokenizer(archive))


def _limit_nbest(n: int, option: str) -> None:
    if n > MOST_NBEST:
        raise InputError(f"{option} is {n:,}, and the limit is {MOST_NBEST:,}. Ask for fewer.")

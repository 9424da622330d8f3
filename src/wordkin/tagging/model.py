"""`Tagger`: what users hold."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Final

import numpy as np

from wordkin.core.archive import Archive, read_model_file
from wordkin.core.errors import InputError, require_at_least
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, writing
from wordkin.formats.inputs import Files, paths_of
from wordkin.formats.layouts import TableFormat, TableOptions
from wordkin.formats.options import ColumnName
from wordkin.tagging.checks import check_gold_labels
from wordkin.tagging.decoder import FORMAT, Analysis, Decoder, Pins, decoder_from, write_decoder
from wordkin.tagging.entities import NO_LABEL
from wordkin.tagging.evaluation import TaggerScores, compare
from wordkin.tagging.files import Wishes, blocks_to_tag, tagged_block
from wordkin.tagging.label_columns import Inputs
from wordkin.tagging.lattice import Lattice, marginals
from wordkin.tagging.reading import Reading, TaggedData, read_labelled
from wordkin.tagging.tokens import Labels, Token, tokens_of
from wordkin.text.columns import column_of
from wordkin.text.labels import in_one_spelling

Pinned = Mapping[int, str | None] | None
"""Labels that some positions of a sentence must have."""

MOST_NBEST = 1000


class Tagger:
    """Made by `train_tagger` or `load`."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self.model: Final = decoder.model
        self.labels: Final = tuple(decoder.states.values)

    def __repr__(self) -> str:
        return f"<Tagger: {self.model} with {len(self.labels):,} labels>"

    def tag(self, words: Sequence[Token], pinned: Pinned = None) -> list[str]:
        return self._decoder.best_labels(self._lattice(words, pinned)).tolist()

    def tag_all(self, sentences: Iterable[Sequence[Token]]) -> list[list[str]]:
        tokens = tokens_of(sentences, self._decoder.inputs)
        return tokens.sentences.split(self._decoder.best_labels(self._decoder.lattice(tokens)).tolist())

    def marginals(self, words: Sequence[Token], pinned: Pinned = None) -> list[dict[str, float]]:
        """The probability of every label at each word."""
        rows = self._decoder.label_probabilities(self._lattice(words, pinned)).tolist()
        return [dict(zip(self.labels, row, strict=True)) for row in rows]

    def nbest(self, words: Sequence[Token], n: int = 5, pinned: Pinned = None) -> list[Analysis]:
        """The likeliest labellings, best first."""
        _check_nbest(n)
        return next(self._decoder.analyses(self._lattice(words, pinned), n))

    def score(self, words: Sequence[Token]) -> float:
        """The log10 probability of a sentence under an HMM, summed over all of its labellings."""
        if self.model != "hmm":
            raise InputError(f"Only an hmm gives words a probability, and this is a {self.model}.")
        return float(marginals(self._lattice(words, None)).log_totals[0] / np.log(10))

    def predict(
        self,
        files: Files,
        output: FilePath,
        *,
        input_format: TableFormat | None = None,
        column: str | None = None,
        word_column: ColumnName | None = None,
        label_column: ColumnName | None = None,
        feature_columns: Sequence[ColumnName] = (),
        sentence_column: ColumnName | None = None,
        header: bool | None = None,
        as_is: bool = False,
        pinned: bool = False,
        confidence: bool = False,
        json: bool = False,
        nbest: int | None = None,
        tokenize: bool | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
        progress: OnProgress = ignore_progress,
    ) -> int:
        """Tag files as a stream, as `wordkin tag predict` does. Return the number of tokens."""
        check_destination(output, paths := paths_of(files))
        if nbest is not None:
            _check_nbest(nbest)
        decoder, tokens = self._for_column(column), 0
        options = TableOptions(
            input_format,
            encoding,
            word_column=word_column,
            label_column=label_column,
            feature_columns=feature_columns,
            sentence_column=sentence_column,
            header=header,
            as_is=as_is,
            tokenize=tokenize,
        )
        wishes = Wishes(options, pinned, confidence, bool(json or nbest), nbest)
        tag = partial(tagged_block, decoder, wishes)
        with Workers(threads) as workers, writing(output) as write:
            for text, count in workers.map(tag, blocks_to_tag(decoder, wishes, paths)):
                write(text)
                tokens += count
                progress(Progress("Tagging", None, f"{tokens:,} tokens"))
        return tokens

    def evaluate(
        self,
        data: TaggedData,
        labels: Labels | None = None,
        *,
        input_format: TableFormat | None = None,
        column: str | None = None,
        word_column: ColumnName | None = None,
        label_column: ColumnName | None = None,
        feature_columns: Sequence[ColumnName] = (),
        sentence_column: ColumnName | None = None,
        header: bool | None = None,
        as_is: bool = False,
        encoding: str = "utf-8",
    ) -> TaggerScores:
        """On labelled data, in any form that `train_tagger` takes."""
        decoder = self._for_column(column)
        options = TableOptions(
            input_format,
            encoding,
            word_column=word_column,
            label_column=label_column,
            feature_columns=feature_columns,
            sentence_column=sentence_column,
            header=header,
            as_is=as_is,
        )
        reading = Reading(options, decoder.column, Inputs(decoder.inputs, decoder.feature_names))
        name, tokens, gold, *_ = read_labelled(data, labels, reading)
        assert gold is not None
        gold = in_one_spelling(gold, self.labels)
        if not as_is:
            check_gold_labels(name, gold, self.labels)
        is_unknown = (
            ~decoder.knows(tokens.sentences.columns[0])
            if decoder.inputs
            else np.zeros(len(gold.numbers), bool)
        )
        return compare(
            gold, decoder.best_labels(decoder.lattice(tokens)), tokens.sentences.starts, is_unknown
        )

    def save(self, path: FilePath) -> None:
        write_decoder(path, self._decoder)

    def _for_column(self, column: str | None) -> Decoder:
        return self._decoder._replace(column=column or self._decoder.column)

    def _lattice(self, words: Sequence[Token], pinned: Pinned) -> Lattice:
        tokens = tokens_of([words], self._decoder.inputs)
        if not pinned:
            return self._decoder.lattice(tokens)
        length = tokens.sentences.tokens
        if not all(isinstance(place, Integral) and 0 <= place < length for place in pinned):
            raise InputError(f"The pinned positions must be from 0 to {length - 1}, but are {list(pinned)}.")
        labels = column_of(
            NO_LABEL if pinned.get(place) is None else str(pinned[place]) for place in range(length)
        )
        return self._decoder.lattice(tokens, Pins(labels, "position {}".format))


def read_tagger(path: FilePath) -> Tagger:
    return Tagger(decoder_from(read_model_file(path, FORMAT)))


def _check_nbest(n: int) -> None:
    require_at_least(1, n, "--nbest")
    if n > MOST_NBEST:
        raise InputError(f"--nbest is {n:,}, and the limit is {MOST_NBEST:,}. Ask for fewer.")


def tagger_from(archive: Archive) -> Tagger:
    """Make a model from the contents of its file."""
    return Tagger(decoder_from(archive))

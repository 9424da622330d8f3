"""All that a trained tagger is, and its file."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np

from wordkin.core.archive import Archive, Contents, Format, write_archive
from wordkin.core.arrays import Bools, Float32s, Floats
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import FilePath
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.rows import NEVER, empty_rows
from wordkin.loglinear.scorer import Scorer, Tokens, scorer_from, stored_table
from wordkin.tagging.entities import NO_LABEL, marks_entities
from wordkin.tagging.hmm import Emitter, emitter_from
from wordkin.tagging.label_columns import ENTITY_KEY
from wordkin.tagging.lattice import Lattice, best_paths, lattice_for, marginals, ranked_paths
from wordkin.text.columns import Column, column_of
from wordkin.text.prose import STOPS

Model = Literal["crf", "memm", "maxent", "hmm"]

FORMAT = Format("tagger", 2)


class Pins(NamedTuple):
    labels: Column
    """NO_LABEL leaves a token free."""
    where: Callable[[int], str]
    """Names a token in a message."""


class Analysis(NamedTuple):
    labels: list[str]
    probability: float


class Decoder(NamedTuple):
    model: Model
    states: Column
    """The label of each."""
    scorer: Scorer | Emitter
    transitions: Float32s
    words: KeyTable
    """Those of the training data."""
    inputs: int
    takes_dicts: bool
    column: str
    """Where its labels go in CoNLL-U: a column, or a key in MISC."""
    feature_names: Sequence[str] = ()
    """What the training data's header called the input columns after the word."""
    is_tokenized: bool = True
    """Whether the training data had its punctuation split off its words."""
    is_literal: bool = False
    """Whether it comes from version 1, which did not put words in NFC or read lists of numbers."""

    def knows(self, words: Column) -> Bools:
        """Tell whether each token's word was in the training data."""
        values, numbers = words if self.is_literal else words.composed()
        is_known: Bools = (self.words.find(string_keys(values)) > 0)[numbers]
        return is_known

    def known_among(self, words: Sequence[str]) -> set[str]:
        return set(compress(words, self.knows(column_of(words)).tolist()))

    def lattice(self, tokens: Tokens, pins: Pins | None = None) -> Lattice:
        if tokens.sentences.tokens and (tokens.dicts is not None) != self.takes_dicts:
            given = "with" if self.takes_dicts else "without"
            raise InputError(f"The tagger was trained {given} dictionaries of features. Give it like tokens.")
        sentences = tokens.sentences if self.is_literal else tokens.sentences.composed()
        tokens = Tokens(sentences, tokens.dicts, self.is_literal)
        lattice = lattice_for(
            self.model, self.scorer.scores(tokens), tokens.sentences.starts, self.transitions
        )
        if self.model == "hmm":
            lattice.scores[lattice.scores == NEVER] = -np.inf
        if pins is not None:
            self._pin(lattice, pins)
        return lattice

    def best_labels(self, lattice: Lattice) -> Column:
        return self.states.taken(best_paths(lattice))

    def label_probabilities(self, lattice: Lattice) -> Floats:
        of_states = marginals(lattice).probabilities
        of_labels = np.zeros((len(of_states), len(self.states.values)))
        for state, label in enumerate(self.states.numbers):
            of_labels[:, label] += of_states[:, state]
        return of_labels.clip(max=1)

    def analyses(self, lattice: Lattice, most: int) -> Iterator[list[Analysis]]:
        """The likeliest labellings of each sentence."""
        names, edges = self.states.tolist(), pairwise(lattice.starts)
        for (start, stop), total in zip(edges, marginals(lattice).log_totals.tolist(), strict=True):
            paths = ranked_paths(lattice.scores[start:stop], lattice.transitions, most)
            yield [
                Analysis([names[state] for state in path], math.exp(min(score - total, 0)))
                for score, path in paths
            ]

    def _pin(self, lattice: Lattice, pins: Pins) -> None:
        for number, label in enumerate(pins.labels.values):
            tokens = np.flatnonzero(pins.labels.numbers == number)
            if label in self.states.values and label != NO_LABEL:
                lattice.scores[np.ix_(tokens, np.flatnonzero(self.states.where(label.__ne__)))] = -np.inf
            elif label != NO_LABEL:
                raise InputError(f"{pins.where(tokens[0])}: the tagger has no label {excerpt(label)} to pin.")
        for token in np.flatnonzero(best_paths(lattice) < 0)[:1]:
            raise InputError(
                f"{pins.where(token)}: this sentence's pins break an entity. Start each with B-."
            )


def write_decoder(path: FilePath, decoder: Decoder) -> None:
    write_archive(path, FORMAT, *decoder_contents(decoder))


def decoder_contents(decoder: Decoder) -> Contents:
    states = len(decoder.states.numbers)
    settings, arrays = decoder.scorer.contents(states)
    settings |= {key: getattr(decoder, key) for key in ("model", "inputs", "takes_dicts", "column")}
    settings |= {
        "features": list(decoder.feature_names),
        "tokenized": decoder.is_tokenized,
        "literal": decoder.is_literal,
    }
    arrays |= {"transitions": decoder.transitions[:, :states].ravel(), "words": decoder.words.keys}
    return settings | {"states": decoder.states.tolist()}, arrays


def decoder_from(archive: Archive) -> Decoder:
    archive.expect(FORMAT)
    return stored_decoder(archive)


def stored_decoder(archive: Archive) -> Decoder:
    names, inputs = archive.setting("states", list), archive.setting("inputs", int)
    model, column = archive.setting("model", str), archive.setting("column", str)
    archive.require(len(names) > 0 and set(map(type, names)) == {str}, "its labels are broken")
    is_known = model in get_args(Model) and inputs >= (model == "hmm")
    archive.require(is_known, "its settings are broken")
    words, states = stored_table(archive, "words"), len(names)
    scorer = emitter_from(archive, words, states) if model == "hmm" else scorer_from(archive, inputs, states)
    transitions, takes_dicts = _stored_transitions(archive, states), archive.setting("takes_dicts", bool)
    decoder = Decoder(model, column_of(names), scorer, transitions, words, inputs, takes_dicts, column)
    if archive.format.version == 1:
        return _from_version_1(decoder)
    return decoder._replace(
        feature_names=list(map(str, archive.setting("features", list))),
        is_tokenized=archive.setting("tokenized", bool),
        is_literal=archive.setting("literal", bool),
    )


def _from_version_1(decoder: Decoder) -> Decoder:
    """Work out what it did not record. Its column is upos whatever it learned from."""
    has_entities = decoder.column == "upos" and marks_entities(decoder.states.values)
    return decoder._replace(
        column=ENTITY_KEY if has_entities else decoder.column,
        is_tokenized=bool(decoder.known_among(STOPS)),
        is_literal=True,
    )


def _stored_transitions(archive: Archive, states: int) -> Float32s:
    stored = archive.vector("transitions", np.float32)
    archive.require(len(stored) == (states + 2) * states, "its transitions do not match its labels")
    transitions = empty_rows(states + 2, states) - np.float32(np.inf)
    transitions[:, :states] = stored.reshape(-1, states)
    is_allowed = np.isfinite(transitions[:, :states])
    singles = is_allowed[START] & is_allowed[STOP]
    has_path = (singles & is_allowed.diagonal()).any()
    archive.require((stored < 1e9).all() and has_path, "a transition is out of range")
    return transitions

"""The parts of a trained tagger, and how it labels tokens. `Tagger` wraps one, and a parser carries one."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Floats
from wordkin.core.errors import InputError, excerpt
from wordkin.core.threads import slices
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.rows import NEVER
from wordkin.loglinear.scorer import Scorer, Tokens
from wordkin.tagging.documents import column_named, labels_in, tokens_in
from wordkin.tagging.factored.lattice import PrunedLattice
from wordkin.tagging.factored.model import FactoredCrf
from wordkin.tagging.hmm import EmissionModel
from wordkin.tagging.label_columns import InputColumns
from wordkin.tagging.lattice import Lattice, best_paths, lattice_for, marginals, ranked_paths
from wordkin.tagging.options import TaggerKind
from wordkin.text.columns import NO_VALUE, Column, column_of, lengths_of
from wordkin.text.document import Document, describe_word
from wordkin.text.labels import in_one_spelling

AnyLattice = Lattice | PrunedLattice

_SCORES_PER_BATCH = 4_000_000
"""A lattice has a score for each token and state, so a long text is given several of about this size."""


class Pins(NamedTuple):
    """Pins are labels that some tokens must be given."""

    labels: Column
    """A token that has `NO_VALUE` is free."""
    where: Callable[[int], str]
    """This names a token in a message."""

    def between(self, start: int, stop: int) -> "Pins":
        """Give the pins of some consecutive tokens, which keep their names in messages."""
        return Pins(self.labels.taken(np.arange(start, stop)), lambda token: self.where(start + token))


class Guesses(NamedTuple):
    """These are the best labels of some tokens."""

    labels: Column
    confidences: Floats
    """This has each label's marginal probability. It is empty if those were not asked for."""


class Labelling(NamedTuple):
    """A labelling is one of the ways to label a sentence that `Tagger.nbest` lists.

    Attributes:
        labels: A label for each word.
        probability: The probability of all those labels together, given the words.
    """

    labels: list[str]
    probability: float


class TrainedTagger(NamedTuple):
    """This is everything that a tagger has learned, and that its file holds."""

    model: TaggerKind
    states: Column
    """This has the label of each state of the lattice. Several states may have one label."""
    scorer: Scorer | EmissionModel | FactoredCrf
    transitions: Float32s
    """These are between states, or, in a factored CRF, between their parts."""
    words: KeyTable
    """These are the hashes of the training data's words."""
    inputs: InputColumns
    takes_dicts: bool
    """This is true if its tokens had dictionaries of features."""
    column: str
    """Its labels go in this column of CoNLL-U, or under this key in MISC."""
    is_tokenized: bool = True
    """This is true if the training data had its punctuation split off its words."""
    is_literal: bool = False
    """A tagger from a version 1 file does not put words in NFC, or read lists of numbers as vectors."""

    def annotate(self, document: Document, *, pinned: bool = False, confidence: bool = False) -> Document:
        """Fill in the tagger's column of a document."""
        pins = None
        if pinned and (given := labels_in(document, self.column)):
            pins = Pins(
                in_one_spelling(given, self.states.values), lambda word: describe_word(document, word)
            )
        labels, confidences = self.guess(tokens_in(document, self.inputs), pins, confidence=confidence)
        tagged = document.with_columns(**{column_named(document, self.column): labels})
        return tagged.with_columns(confidence=confidences) if confidence else tagged

    def guess(self, tokens: Tokens, pins: Pins | None = None, *, confidence: bool = False) -> Guesses:
        """Find the best labels of some sentences, a batch at a time, and if asked their marginals."""
        numbers, confidences = [], [np.zeros(0)]
        for lattice in self.lattices(tokens, pins):
            labels = self.best_labels(lattice)
            numbers.append(labels.numbers)
            if confidence:
                confidences.append(self.confidences(lattice, labels))
        return Guesses(Column(self.states.values, np.concatenate(numbers)), np.concatenate(confidences))

    def knows(self, words: Column) -> Bools:
        """Tell whether each token's word was in the training data."""
        values, numbers = words if self.is_literal else words.composed()
        is_known: Bools = (self.words.find(string_keys(values)) > 0)[numbers]
        return is_known

    def known_among(self, words: Sequence[str]) -> set[str]:
        """Pick out the words that were in the training data."""
        return set(compress(words, self.knows(column_of(words)).tolist()))

    def lattices(self, tokens: Tokens, pins: Pins | None = None) -> Iterator[AnyLattice]:
        """Yield the lattice of each batch of some sentences, in order."""
        starts = tokens.sentences.starts
        batch_size = _SCORES_PER_BATCH // len(self.states.numbers)
        if starts[-1] <= batch_size:
            yield self.lattice(tokens, pins)
            return
        for batch in slices(lengths_of(starts), range(batch_size, starts[-1], batch_size)):
            own_pins = pins and pins.between(starts[batch.start], starts[batch.stop])
            yield self.lattice(tokens.of_sentences(batch), own_pins)

    def lattice(self, tokens: Tokens, pins: Pins | None = None) -> AnyLattice:
        """Score every state at every token, and rule out the states that do not fit the pins."""
        if tokens.sentences.tokens and (tokens.dicts is not None) != self.takes_dicts:
            given = "with" if self.takes_dicts else "without"
            raise InputError(f"The tagger was trained {given} dictionaries of features. Give it like tokens.")
        sentences = tokens.sentences if self.is_literal else tokens.sentences.composed()
        lattice: AnyLattice
        if isinstance(self.scorer, FactoredCrf):
            lattice = self.scorer.lattice(self.scorer.part_scores(sentences), sentences.starts)
        else:
            scores = self.scorer.scores(Tokens(sentences, tokens.dicts, self.is_literal))
            lattice = lattice_for(self.model, scores, sentences.starts, self.transitions)
            if self.model == "hmm":
                lattice.scores[lattice.scores == NEVER] = -np.inf
        if pins is not None:
            self._pin(lattice, pins)
        return lattice

    def best_labels(self, lattice: AnyLattice) -> Column:
        """Find the labels on the best path through each sentence."""
        return self.states.taken(
            lattice.best_tags() if isinstance(lattice, PrunedLattice) else best_paths(lattice)
        )

    def label_probabilities(self, lattice: AnyLattice) -> Floats:
        """Work out the marginal probability of every label, in a row for each token."""
        if isinstance(lattice, PrunedLattice):
            return lattice.probabilities()
        of_states = marginals(lattice).probabilities
        of_labels = np.zeros((len(of_states), len(self.states.values)))
        for state, label in enumerate(self.states.numbers):
            of_labels[:, label] += of_states[:, state]
        return of_labels.clip(max=1)

    def confidences(self, lattice: AnyLattice, labels: Column) -> Floats:
        """Work out the marginal probability of each of the `best_labels`."""
        own: Floats = self.label_probabilities(lattice)[np.arange(len(labels.numbers)), labels.numbers]
        return own

    def best_labellings(self, lattice: AnyLattice, most: int) -> Iterator[list[Labelling]]:
        """Yield the likeliest labellings of each sentence."""
        if isinstance(lattice, PrunedLattice):
            for sentence, tags in lattice.plain_lattices():
                yield from _ranked_labellings(sentence, self.states.taken(tags).tolist(), most)
        else:
            yield from _ranked_labellings(lattice, self.states.tolist(), most)

    def _pin(self, lattice: AnyLattice, pins: Pins) -> None:
        for number, label in enumerate(pins.labels.values):
            tokens = np.flatnonzero(pins.labels.numbers == number)
            if label == NO_VALUE or not len(tokens):
                continue
            if label not in self.states.values:
                raise InputError(f"{pins.where(tokens[0])}: the tagger has no label {excerpt(label)} to pin.")
            states = self.states.numbers == self.states.values.index(label)
            if isinstance(lattice, PrunedLattice):
                lattice.pin(tokens, int(states.argmax()))
            else:
                lattice.scores[np.ix_(tokens, np.flatnonzero(~states))] = -np.inf
        if isinstance(lattice, Lattice) and (has_no_path := best_paths(lattice) < 0).any():
            where = pins.where(int(has_no_path.argmax()))
            raise InputError(f"{where}: this sentence's pins break an entity. Start each with B-.")


def log10_totals(lattice: AnyLattice) -> list[float]:
    """Work out the log10 of the probability of each sentence, from the lattice of an HMM."""
    assert isinstance(lattice, Lattice)
    totals: list[float] = (marginals(lattice).log_totals / np.log(10)).tolist()
    return totals


def _ranked_labellings(lattice: Lattice, names: Sequence[str], most: int) -> Iterator[list[Labelling]]:
    """Yield the likeliest labellings of each sentence of a lattice whose states have these labels."""
    totals = marginals(lattice).log_totals.tolist()
    for (start, stop), total in zip(pairwise(lattice.starts), totals, strict=True):
        yield [
            Labelling([names[state] for state in path], math.exp(min(score - total, 0)))
            for score, path in ranked_paths(lattice.scores[start:stop], lattice.transitions, most)
        ]

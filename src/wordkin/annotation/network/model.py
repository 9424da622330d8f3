"""A trained network: two layers of BiLSTMs under three scorers, after Dozat and Manning (2017)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordkin.annotation.network.inputs import input_templates
from wordkin.annotation.network.layers import Tape
from wordkin.annotation.network.lstm import GATES
from wordkin.annotation.network.products import aligned_copy
from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Float32s, Ints
from wordkin.core.threads import slices
from wordkin.kernels.keys import KeyTable
from wordkin.kernels.lanes import WIDTH
from wordkin.loglinear.features import features_from_table, scores_of
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.scorer import stored_table
from wordkin.loglinear.template_table import TemplateTable
from wordkin.parsing.edge_vectors import EDGE_WIDTH, head_rows
from wordkin.parsing.parts import LONGEST
from wordkin.text.columns import Sentences

_EMBEDDING, _STATE, _HIDDEN, _RELATION = 128, 128, 256, 128
"""These are the widths of the layers."""
_WORDS_AT_ONCE = 500


class Activations(NamedTuple):
    """These are the network's outputs, each with a row for each word."""

    edges: Float32s
    """These are the vectors of `edge_vectors`."""
    as_dependent: Float32s
    """A word's relation is scored from this row, plus its head's row of `as_head`."""
    as_head: Float32s
    tag_parts: Float32s
    """This is the evidence, in log odds, that the word's tag has each part of the morphology's tag set."""


class NetworkSizes(NamedTuple):
    """These count the things that a network has a row or a column of weights for."""

    features: int
    relations: int
    tag_parts: int

    def shapes(self) -> dict[str, tuple[int, int]]:
        """Give the shape of each matrix of weights."""
        relations, parts = (-(-count // WIDTH) * WIDTH for count in (self.relations, self.tag_parts))
        return {
            "embeddings": (self.features + 1, _EMBEDDING),
            "gates1": (_EMBEDDING + 1, 2 * GATES * _STATE),
            "recurrence1": (2 * _STATE, GATES * _STATE),
            "gates2": (2 * _STATE + 1, 2 * GATES * _STATE),
            "recurrence2": (2 * _STATE, GATES * _STATE),
            "hidden": (2 * _STATE + 1, _HIDDEN),
            "outputs": (_HIDDEN + 1, EDGE_WIDTH + 2 * _RELATION + parts),
            "relations": (_RELATION + 1, relations),
        }


@dataclass(frozen=True, eq=False)
class Network:
    """The network reads tagged sentences, and its scores are added to those of the linear models."""

    lexicon: Lexicon
    table: KeyTable
    """This finds a feature's row of embeddings. Row 0, for unknown features, is all zeros."""
    relations: Sequence[str]
    sizes: NetworkSizes
    weights: Mapping[str, Float32s]

    def encode(self, sentences: Sentences) -> Activations:
        """Work out the outputs for the `input_columns` of some sentences."""
        rows, outputs = self._templates.rows(sentences, self.table.find), []
        for starts in _batches(sentences.starts):
            features = features_from_table(rows[starts[0] : starts[-1]].T)
            embedded = scores_of(features, self.weights["embeddings"])
            outputs.append(outputs_of(Tape(self.weights), embedded, starts - starts[0]))
        return activations_in(np.concatenate(outputs), self.sizes)

    def relation_scores(
        self, activations: Activations, starts: Ints, heads: Ints, names: Sequence[str]
    ) -> Float32s:
        """Score each of the named relations between each word and its head."""
        scores = relation_scores(Tape(self.weights), activations, head_rows(starts, heads))
        return scores[:, list(map(self.relations.index, names))]

    def contents(self) -> Contents:
        """Give the settings and arrays from which `network_from` makes this network again."""
        halves = {
            name: each.astype(np.float16).view(np.uint16).ravel() for name, each in self.weights.items()
        }
        settings = {"relations": list(self.relations), "tag_parts": self.sizes.tag_parts}
        return settings, {"keys": self.table.keys, **halves}

    @cached_property
    def _templates(self) -> TemplateTable:
        return input_templates(self.lexicon)


def network_from(archive: Archive, lexicon: Lexicon, names: Sequence[str]) -> Network:
    """Read and check a network that must score the named relations."""
    table, weights = stored_table(archive, "keys"), {}
    relations = archive.setting("relations", list)
    archive.require(all(name in relations for name in names), "its network lacks a relation")
    sizes = NetworkSizes(len(table), len(relations), archive.setting("tag_parts", int))
    for name, (rows, columns) in sizes.shapes().items():
        halves = archive.vector(name, np.uint16, mapped=True).view(np.float16)
        archive.require(len(halves) == rows * columns, "its network lacks some weights")
        weights[name] = aligned_copy(halves.reshape(rows, columns))
        archive.require(np.abs(weights[name]).max() < 100, "a weight is out of range")
    return Network(lexicon, table, relations, sizes, weights)


def outputs_of(tape: Tape, embedded: Float32s, starts: Ints) -> Float32s:
    """Take the summed embeddings of some sentences' words through the layers that the scorers share."""
    states = embedded
    for layer in 1, 2:
        states = tape.bilstm(f"recurrence{layer}", tape.dense(f"gates{layer}", tape.dropout(states)), starts)
    hidden = tape.leaky_relu(tape.dense("hidden", tape.dropout(states)))
    return tape.dense("outputs", tape.dropout(hidden))


def activations_in(outputs: Float32s, sizes: NetworkSizes) -> Activations:
    """Give views of the columns of the outputs, or of any matrix that is as wide."""
    ends = np.cumsum([EDGE_WIDTH, _RELATION, _RELATION, sizes.tag_parts])
    return Activations._make(np.hsplit(outputs, ends)[:-1])


def relation_scores(tape: Tape, activations: Activations, heads: Ints) -> Float32s:
    """Score the relations of words whose heads are given as rows. The last columns are only padding."""
    return tape.dense("relations", tape.leaky_relu(activations.as_dependent + activations.as_head[heads]))


def _batches(starts: Ints) -> Iterator[Ints]:
    """Yield the starts and the end of a few sentences at a time. One of over `LONGEST` words is cut."""
    long = np.flatnonzero(np.diff(starts) > LONGEST)
    cuts = [np.arange(starts[each], starts[each + 1], LONGEST) for each in long]
    starts = np.unique(np.concatenate([starts, *cuts]))
    for some in slices(np.diff(starts), range(0, starts[-1], _WORDS_AT_ONCE)):
        yield starts[some.start : some.stop + 1]

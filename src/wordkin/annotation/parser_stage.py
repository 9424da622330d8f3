"""The stage that fills in heads and relations, from the words and the tags that earlier stages gave them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.annotation.morphology import TAG_COLUMNS
from wordkin.annotation.network.inputs import input_columns
from wordkin.annotation.network.model import Activations, Network, network_from
from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Bytes, Float32s
from wordkin.kernels.lanes import aligned_zeros
from wordkin.loglinear.sparse import sparse_contents, sparse_scorer_from
from wordkin.parsing.edge_vectors import NO_VECTORS
from wordkin.parsing.storage import stored_tree_model, tree_model_contents
from wordkin.parsing.trained import TreeModel
from wordkin.parsing.views import plain_view, rich_view
from wordkin.text.columns import column_of_numbers, merged_columns
from wordkin.text.document import Document, composed, narrowed, sentences_with

_ZERO = 128
"""A weight of a tree's part is stored as a byte, which is this plus its number of steps."""
_TABLES = "first", "second"
_RELATION_SHARE, _TAG_SHARE = 2.0, 0.25
"""The network's scores are multiplied by these before they are added to those of the linear models."""


class ParserStage(NamedTuple):
    """This is one tree model, with what is needed to show it the words as it saw them in training."""

    tag_columns: Sequence[str]
    """It reads these, out of `upos`, `xpos` and `feats`."""
    tags: Sequence[str]
    """These are the treebank's UPOS tags, in the order that the model numbers them."""
    model: TreeModel
    network: Network | None
    """This comes with `effort="best"`."""

    def encode(self, words: Document) -> Activations | None:
        """Run tagged words through the network, if there is one, and weigh its scores of their tags."""
        if not self.network:
            return None
        activations = self.network.encode(input_columns(words, self.tag_columns))
        return activations._replace(tag_parts=_TAG_SHARE * activations.tag_parts)

    def annotate(self, words: Document, activations: Activations | None) -> Document:
        """Parse the sentences that have no heads, and name the relations that are missing.

        No sentence may be empty, and one that has any head must have a whole tree. `activations` are
        from `encode`, perhaps for other tags.
        """
        view, heads = view_of(words, self.tag_columns), words.columns["head"].whole_numbers()
        if (needs_tree := ~sentences_with(words, "head")).any():
            unparsed = view if needs_tree.all() else view.select(needs_tree)
            vectors = activations.edges[heads < 0] if activations else NO_VECTORS
            heads[heads < 0] = self.model.best_heads(unparsed, self.tags, vectors, expects_junk=True).heads
        labeller, added_scores = self.model.labeller, None
        if self.network and activations:
            scores = self.network.relation_scores(activations, view.starts, heads, labeller.relations)
            added_scores = _RELATION_SHARE * scores
        relations = labeller.label(view, heads, added_scores)
        if "relation" in words.columns:
            given = words.columns["relation"]
            relations = merged_columns(given.is_given(), given, relations)
        return words.with_columns(head=column_of_numbers(heads), relation=relations)

    def contents(self) -> Contents:
        """Give the settings and arrays from which `parser_stage_from` makes this stage again."""
        labeller = self.model.labeller
        settings, arrays = tree_model_contents(
            self.model, sparse_contents(labeller.scorer, len(labeller.relations))
        )
        for table in _TABLES:
            arrays[table], settings[f"{table}_exponent"] = _as_steps(arrays[table])
        settings |= {"columns": list(self.tag_columns), "tags": list(self.tags)}
        of_network, network_arrays = nested({"network": self.network.contents()} if self.network else {})
        return settings | of_network, arrays | network_arrays


def parser_stage_from(archive: Archive) -> ParserStage:
    """Read and check what `ParserStage.contents` stored."""
    columns, tags = archive.setting("columns", list), archive.setting("tags", list)
    are_known = columns == [name for name in TAG_COLUMNS if name in columns]
    archive.require(are_known and all(type(tag) is str for tag in tags), "its parser's tags are broken")
    arrays = dict(archive.arrays)
    for table in _TABLES:
        exponent = archive.setting(f"{table}_exponent", int)
        archive.require(abs(exponent) < 100, "a weight is out of range")
        arrays[table] = _from_steps(archive.vector(table, np.uint8, mapped=True), exponent)
    model, network = stored_tree_model(archive._replace(arrays=arrays), sparse_scorer_from), None
    if "network" in archive.settings:
        lexicon, relations = model.labeller.scorer.features.lexicon, model.labeller.relations
        network = network_from(archive.section("network"), lexicon, relations)
    return ParserStage(columns, tags, model, network)


def view_of(words: Document, tag_columns: Sequence[str]) -> Document:
    """Show the words with some of their tags. With no tags finer than UPOS, their endings stand in."""
    words = composed(narrowed(words, ["form", *tag_columns]), ["form", *tag_columns])
    return rich_view(words) if {"xpos", "feats"}.intersection(tag_columns) else plain_view(words)


def rounded_weights(weights: Float32s) -> Float32s:
    """Round a table of weights to those that will be stored, so that storing changes no result."""
    return _from_steps(*_as_steps(weights))


def _as_steps(weights: Float32s) -> tuple[Bytes, int]:
    """Count each weight in the smallest steps that fit in a byte. A step is 2 to the exponent returned."""
    largest = max(float(np.abs(weights).max(initial=0)), 1e-9)
    exponent = math.ceil(math.log2(largest / (_ZERO - 1)))
    return (np.rint(np.ldexp(weights, -exponent)) + _ZERO).astype(np.uint8), exponent


def _from_steps(steps: Bytes, exponent: int) -> Float32s:
    weights = aligned_zeros(len(steps), np.float32)
    np.subtract(steps, np.float32(_ZERO), out=weights)
    weights *= 2.0**exponent
    return weights

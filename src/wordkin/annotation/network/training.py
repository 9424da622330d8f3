"""Training the network on heads, relations and the parts of tags, all at once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.annotation.network.adam import adam_for, adam_step, summed_rows
from wordkin.annotation.network.inputs import TAG_TEMPLATES, input_templates
from wordkin.annotation.network.layers import Tape
from wordkin.annotation.network.model import (
    Network,
    NetworkSizes,
    activations_in,
    outputs_of,
    relation_scores,
)
from wordkin.annotation.network.products import aligned_copy
from wordkin.core.arrays import Float32s, Floats, Ints, UInt32s
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import slices
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.features import features_from_table, scores_of
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.training import frequent_features
from wordkin.parsing.edge_vectors import edge_gradient, head_rows
from wordkin.text.columns import Sentences, starts_of

UNNAMED = -1

_WORDS_TO_SEE = 200_000
"""Training makes enough passes to see this many words, within the two bounds below."""
_LEAST_EPOCHS, _MOST_EPOCHS = 20, 60
_WORDS_IN_BATCH = 200
_RATE = 0.003
_SCHEDULE = (0, 0.04, 0.33, 1), (0, 1, 1, 0)
"""At these shares of training, the learning rate is these shares of its peak."""
_FEATURE_DROPOUT, _TAG_DROPOUT, _SPELLING_DROPOUT = 0.2, 0.25, 0.15
"""The first hides single features. The others hide all of a word's tags, or all else about it."""
_TAG_LOSS_WEIGHT = 0.4


class NetworkTargets(NamedTuple):
    """These are the right answers, for each of some words."""

    heads: Ints
    relations: Ints
    """This is the number of the word's relation, or `UNNAMED`."""
    tag_parts: Float32s
    """This has 1 for each part that the word's tag has, -1 for each that it lacks, and else 0."""


def fit_network(
    inputs: Sentences,
    targets: NetworkTargets,
    relations: Sequence[str],
    lexicon: Lexicon,
    *,
    seed: int,
    progress: OnProgress,
) -> Network:
    """Train a network on the `input_columns` of some trees, whose tags should be predicted ones."""
    random, table = np.random.default_rng(seed), KeyTable()
    features = features_from_table(input_templates(lexicon).rows(inputs, table.add).T)
    features, table = frequent_features(features, table, cutoff=2)
    rows = features.rows.reshape(inputs.tokens, -1)
    sizes = NetworkSizes(len(table), len(relations), targets.tag_parts.shape[1])
    prior = np.log(((targets.tag_parts > 0).sum(axis=0) + 1) / ((targets.tag_parts < 0).sum(axis=0) + 1))
    weights = _initial_weights(sizes, prior, random)
    states = {name: adam_for(matrix) for name, matrix in weights.items()}
    epochs, seen = min(max(_WORDS_TO_SEE // len(rows), _LEAST_EPOCHS), _MOST_EPOCHS), 0
    for epoch in range(1, epochs + 1):
        for words, starts in _shuffled_batches(inputs.starts, random):
            own_targets = NetworkTargets._make(column[words] for column in targets)
            batch = TrainingBatch(_kept(rows[words], random), starts, own_targets)
            seen += len(words)
            done = seen / (epochs * len(rows))
            rate = _RATE * float(np.interp(done, *_SCHEDULE))
            for name, (used, gradient) in gradients_of(batch, weights, sizes, random).items():
                adam_step(states[name], used, gradient, rate)
            weights["embeddings"][0] = 0
            progress(Progress("Training the network", done, f"pass {epoch} of {epochs}"))
    weights["embeddings"] *= 1 - _FEATURE_DROPOUT
    # The morphology knows how common each part is, so the network gives it only the evidence.
    activations_in(weights["outputs"], sizes).tag_parts[-1] -= prior
    rounded = {name: aligned_copy(matrix.astype(np.float16)) for name, matrix in weights.items()}
    return Network(lexicon, table, relations, sizes, rounded)


class TrainingBatch(NamedTuple):
    """These are the sentences of one step."""

    rows: UInt32s
    """Each word has a row of embeddings for each template."""
    starts: Ints
    targets: NetworkTargets


def gradients_of(
    batch: TrainingBatch,
    weights: Mapping[str, Float32s],
    sizes: NetworkSizes,
    random: np.random.Generator | None,
) -> dict[str, tuple[Ints, Float32s]]:
    """Differentiate a batch's loss. Give for each matrix the numbers of some rows, and their gradients."""
    (rows, starts, targets), shared, of_relations = batch, Tape(weights, random), Tape(weights)
    outputs = outputs_of(shared, scores_of(features_from_table(rows.T), weights["embeddings"]), starts)
    of_outputs, heads = np.zeros_like(outputs), head_rows(starts, targets.heads)
    found, gradient = activations_in(outputs, sizes), activations_in(of_outputs, sizes)

    gradient.edges[:] = edge_gradient(found.edges, starts, targets.heads)
    errors = _softmax_errors(relation_scores(of_relations, found, heads), targets.relations, sizes.relations)
    gradient.as_dependent[:] = of_pairs = of_relations.backpropagate(errors)
    used, of_heads = summed_rows(heads[:, None], of_pairs)
    gradient.as_head[used] = of_heads
    signs = targets.tag_parts  # The logistic function is (1 + tanh(x / 2)) / 2.
    gradient.tag_parts[:] = _TAG_LOSS_WEIGHT * (np.tanh(found.tag_parts / 2) * abs(signs) - signs) / 2

    of_embeddings = summed_rows(rows, shared.backpropagate(of_outputs))
    gradients = shared.gradients | of_relations.gradients
    of_layers = {name: (np.arange(len(each)), each) for name, each in gradients.items()}
    return of_layers | {"embeddings": of_embeddings}


def _initial_weights(sizes: NetworkSizes, prior: Floats, random: np.random.Generator) -> dict[str, Float32s]:
    """Draw weights with which the network knows only the prior log odds of the parts of tags."""
    weights = {
        name: aligned_copy(random.normal(0, (shape[1] if name == "embeddings" else shape[0]) ** -0.5, shape))
        for name, shape in sizes.shapes().items()
    }
    outputs = activations_in(weights["outputs"], sizes)
    outputs.edges[:] *= 0.3
    weights["embeddings"][0] = weights["relations"][:] = outputs.tag_parts[:] = 0
    outputs.tag_parts[-1] = prior
    return weights


def _shuffled_batches(starts: Ints, random: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
    """Yield the numbers of each batch's words, and where its sentences start among them."""
    order = random.permutation(len(starts) - 1)
    lengths = np.diff(starts)[order]
    for some in slices(lengths, range(0, starts[-1], _WORDS_IN_BATCH)):
        own = starts_of(lengths[some].tolist())
        yield np.arange(own[-1]) + (starts[order[some]] - own[:-1]).repeat(lengths[some]), own


def _kept(rows: UInt32s, random: np.random.Generator) -> UInt32s:
    """Turn some features into row 0 at random."""
    is_kept = random.random((len(rows), rows.shape[1])) >= _FEATURE_DROPOUT
    is_kept[:, :TAG_TEMPLATES] &= random.random((len(rows), 1)) >= _TAG_DROPOUT
    is_kept[:, TAG_TEMPLATES:] &= random.random((len(rows), 1)) >= _SPELLING_DROPOUT
    return rows * is_kept


def _softmax_errors(scores: Float32s, labels: Ints, label_count: int) -> Float32s:
    """Find the gradient of the cross-entropy of the labels. That of padding, or of an unnamed word, is 0."""
    errors, named = np.zeros_like(scores), np.flatnonzero(labels != UNNAMED)
    real = scores[named, :label_count]
    odds = np.exp((real - real.max(axis=1, keepdims=True)).clip(min=-30))
    errors[named, :label_count] = odds / odds.sum(axis=1, keepdims=True)
    errors[named, labels[named]] -= 1
    return errors

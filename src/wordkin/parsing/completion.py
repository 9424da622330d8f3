"""Completing partial trees, for the models that can learn only from whole ones."""

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.kernels.decorators import kernel
from wordkin.parsing.decoding import TreeWeights
from wordkin.parsing.first_order import EdgeWorkspace, edge_workspace, score_edges, short_runs
from wordkin.parsing.parts import EncodedText, load_keys
from wordkin.parsing.trees import NO_HEAD, best_projective, best_spanning, rule_out_other_heads
from wordkin.text.columns import longest_of


def completed_heads(text: EncodedText, heads: Ints, weights: TreeWeights) -> Ints:
    """Give each sentence the first-order model's best tree among those that have its known heads."""
    is_partial = np.logical_or.reduceat(heads == NO_HEAD, text.starts[:-1])
    if not is_partial.any():
        return heads
    completed, work = heads.copy(), edge_workspace(text, weights.reaches)
    tree = np.zeros(longest_of(text.starts) + 1, np.int64)
    for run in short_runs(text, np.flatnonzero(is_partial)):
        _complete(text, run, weights, work, tree, completed)
    return completed


@kernel
def _complete(
    text: EncodedText, run: Ints, weights: TreeWeights, work: EdgeWorkspace, space: Ints, heads: Ints
) -> None:
    """Fill in the heads of a run of sentences. Edges cross only if they may, or if the known ones must."""
    for number in run:
        words = load_keys(text, number, work.sentence, np.int64(1))
        own, tree = heads[text.starts[number] : text.starts[number + 1]], space[: words + 1]
        score_edges(work, weights.first, words)
        rule_out_other_heads(work.scores, own)
        fits = weights.is_projective
        if fits:
            best_projective(work.scores, tree, work.decoder)
            for word in range(words):
                fits &= own[word] == NO_HEAD or own[word] == tree[word + 1]
        if not fits:
            best_spanning(work.scores, tree, work.decoder)
        for word in range(words):
            own[word] = tree[word + 1]

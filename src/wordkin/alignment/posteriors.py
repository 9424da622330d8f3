"""The posterior probabilities of links under any of the models: the E step, which decoding uses too."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import LONGEST_SENTENCE, PairBatch
from wordkin.alignment.hmm import JUMP_KINDS, JumpModel, hmm_posteriors, trellis_for
from wordkin.alignment.options import AlignmentModel
from wordkin.alignment.parameters import SideParameters
from wordkin.alignment.positions import UNIFORM, DiagonalPrior, DirectionResult, position_posteriors
from wordkin.alignment.vocabularies import WordProperties
from wordkin.core.arrays import Float32s, Floats

_PRIOR_OF = {
    "ibm1": DiagonalPrior(tension=UNIFORM, null=0.0),
    "diagonal": DiagonalPrior(tension=2.5, null=0.1),
}
_HMM_NULL = 0.2
"""This is the HMM's prior probability that a word comes from null."""


class BatchExpectations(NamedTuple):
    """What a batch gives besides the posteriors of its links. Each list has an entry for each direction."""

    directions: list[DirectionResult]
    jump_counts: list[Floats]


def find_posteriors(
    model: AlignmentModel,
    sides: Sequence[SideParameters],
    words: Sequence[WordProperties],
    batch: PairBatch,
    cells: Float32s,
    *,
    counts_jumps: bool,
) -> BatchExpectations:
    """Turn `cells`, in place, from translation probabilities into the posteriors of links."""
    expectations = BatchExpectations([], [])
    trellis = trellis_for(batch) if model == "hmm" else None
    for direction, tokens in enumerate([batch.target, batch.source]):
        given, generated = sides[direction], sides[1 - direction]
        result = DirectionResult(
            nulls=generated.nulls[words[1 - direction].numbers[tokens]],
            log_probs=np.zeros(len(batch.cell_starts) - 1),
        )
        counts = np.zeros((len(given.jumps) if counts_jumps else 0, JUMP_KINDS))
        if trellis is None:
            workspace = np.empty((3, LONGEST_SENTENCE), np.float32)
            position_posteriors(batch, cells, direction, _PRIOR_OF[model], result, workspace)
        else:
            jumps = JumpModel(given.jumps, given.class_of[words[direction].numbers], _HMM_NULL, counts)
            hmm_posteriors(batch, cells, direction, jumps, result, trellis)
        expectations.directions.append(result)
        expectations.jump_counts.append(counts)
    return expectations

"""The posterior probabilities of links under any of the models: the E step, which decoding uses too."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import FORWARD, LONGEST_SENTENCE, REVERSE, PairBatch
from wordkin.alignment.fertility import fertility_groups, weigh_links
from wordkin.alignment.hmm import JUMP_KINDS, JumpModel, JumpTrellis, hmm_posteriors, trellis_for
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
    for direction in FORWARD, REVERSE:
        given, generated = sides[direction], sides[1 - direction]
        result = DirectionResult(
            nulls=generated.nulls[words[1 - direction].numbers[batch.given_tokens(1 - direction)]],
            log_probs=np.zeros(len(batch.cell_starts) - 1),
        )
        counts = np.zeros((len(given.jumps) if counts_jumps else 0, JUMP_KINDS))
        if trellis is None:
            workspace = np.empty((3, LONGEST_SENTENCE), np.float32)
            position_posteriors(batch, cells, direction, _PRIOR_OF[model], result, workspace)
        else:
            jumps = JumpModel(given.jumps, given.class_of[words[direction].numbers], _HMM_NULL, counts)
            if given.fertilities is None:
                hmm_posteriors(batch, cells, direction, jumps, result, trellis)
            else:
                groups = fertility_groups(words[direction], batch.given_tokens(direction))
                _fertile_posteriors(
                    batch, cells, direction, jumps, given.fertilities[groups], result, trellis
                )
        expectations.directions.append(result)
        expectations.jump_counts.append(counts)
    return expectations


def _fertile_posteriors(
    batch: PairBatch,
    cells: Float32s,
    direction: int,
    jumps: JumpModel,
    fertilities: Float32s,
    result: DirectionResult,
    trellis: JumpTrellis,
) -> None:
    """Run the HMM alone, and again with the links weighed by their words' fertilities.

    The log probabilities are those of the first run, since the weighed model does not sum to 1.
    """
    alone, uncounted = cells.copy(), jumps._replace(counts=np.zeros((0, JUMP_KINDS)))
    hmm_posteriors(batch, alone, direction, uncounted, result._replace(nulls=result.nulls.copy()), trellis)
    weigh_links(batch, alone, direction, fertilities, cells)
    unscored = result._replace(log_probs=np.zeros_like(result.log_probs))
    hmm_posteriors(batch, cells, direction, jumps, unscored, trellis)

"""All that an alignment model is, and the posteriors that it gives a batch."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from wordkin.alignment.batches import LONGEST, Batch
from wordkin.alignment.hmm import NEAR, Jumps, hmm_posteriors, trellis_for
from wordkin.alignment.languages import Language, Words
from wordkin.alignment.positions import UNIFORM, Outcome, Prior, position_posteriors
from wordkin.alignment.translations import Smoothing, Table
from wordkin.core.arrays import Float32s, Floats, UInt32s

Model = Literal["hmm", "diagonal", "ibm1"]

SMOOTHING_OF = {"ibm1": Smoothing(0.0, 0.0, 0.0, 0.0)} | dict.fromkeys(
    ["diagonal", "hmm"], Smoothing(shrink=0.5, doubt=1.0, identical=1.0, cognate=0.3)
)
_PRIOR_OF = {"ibm1": Prior(UNIFORM, 0.0), "diagonal": Prior(2.5, 0.1)}
_NULL = 0.2


class Side(NamedTuple):
    """Each array of words starts with an entry for the unknown word."""

    language: Language
    nulls: Float32s
    """P(word | null)."""
    class_of: UInt32s
    jumps: Floats
    """From this side's words, as they generate the other's."""


class Parameters(NamedTuple):
    model: Model
    lowercase: bool
    sides: tuple[Side, Side]
    tables: Sequence[Table]
    composes_accents: bool = True
    """Words are compared in NFC, except by a model that was first saved in version 1."""


class Expectations(NamedTuple):
    """A pair of each, by direction."""

    outcomes: list[Outcome]
    jumps: list[Floats]


def expect(
    model: Model,
    sides: Sequence[Side],
    words: Sequence[Words],
    batch: Batch,
    cells: Float32s,
    counts_jumps: bool,
) -> Expectations:
    """Turn `cells` from the probabilities of words into those of links."""
    result, trellis = Expectations([], []), trellis_for(batch) if model == "hmm" else None
    for direction, tokens in enumerate([batch.target, batch.source]):
        given, made = sides[direction], sides[1 - direction]
        outcome = Outcome(
            made.nulls[words[1 - direction].known[tokens]], np.zeros(len(batch.cell_starts) - 1)
        )
        counts = np.zeros((len(given.jumps) * counts_jumps, NEAR + 1))
        if trellis is None:
            position_posteriors(
                batch, cells, direction, _PRIOR_OF[model], outcome, np.empty((3, LONGEST), np.float32)
            )
        else:
            jumps = Jumps(given.jumps, given.class_of[words[direction].known], _NULL, counts)
            hmm_posteriors(batch, cells, direction, jumps, outcome, trellis)
        result.outcomes.append(outcome)
        result.jumps.append(counts)
    return result

"""The checks by which a pair is told from noise. Each gives a margin, which is negative if the pair fails.

The pairs are dealt into two folds, and each fold is judged by models of the other. A model that had seen a
pair would have learned its rare words as translations of each other, whatever they mean.
"""

from typing import Literal, NamedTuple

import numpy as np

from wordkin.alignment.batches import FORWARD, LONGEST_SENTENCE, REVERSE, PairBatch, batches_of
from wordkin.alignment.decoding import LinkDecoder
from wordkin.alignment.main_language import foreignness, trigrams_of
from wordkin.alignment.options import AlignerModelOptions
from wordkin.alignment.pairs import SentencePairs, words_of
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.training import fit_aligner
from wordkin.alignment.truncation import ending_log_probabilities, truncation_margins
from wordkin.clustering.job import Job
from wordkin.core.arrays import Bools, Floats, Ints, UInt64s
from wordkin.core.errors import InputError
from wordkin.core.options import select
from wordkin.core.threads import Workers
from wordkin.kernels.keys import string_keys
from wordkin.text.columns import Sentences, joined_columns

Reason = Literal["empty", "too-long", "copied", "wrong-language", "misaligned", "truncated"]

_ALIGNER = {"epochs": 3, "jump_classes": 0, "fertility": False}
_MOST_TRAINING_CELLS = 20_000_000
_LEAST_FOLD = 10
_MOST_DECOYS = 2000
_MOST_NATS = 5.0
"""A link gives no more evidence than this, so that one shared name cannot vouch for a pair."""

_MOST_COPIED = 0.8
_LEAST_EVIDENCE = 0.2


class _Measures(NamedTuple):
    """What the other fold's models find in each pair."""

    evidence: Floats
    """This is 0 for a typical pair of unrelated sentences, and 1 for a good pair of this bitext."""
    foreignness: Floats
    """This is the greater of the two sides'."""
    ending_ratios: Floats
    """This is the log of how much likelier the source's last word is to end a sentence than the target's."""


def unalignable(pairs: SentencePairs) -> dict[Reason, Bools]:
    """Tell which pairs cannot be checked at all, by their cause."""
    lengths = pairs.lengths
    return {"empty": np.minimum(*lengths) == 0, "too-long": np.maximum(*lengths) > LONGEST_SENTENCE}


def margins_of(pairs: SentencePairs, name: str, job: Job) -> dict[Reason, Floats]:
    """Check some pairs that can be aligned. A check comes before those that its kind of noise also fails.

    The constants put all the margins on one scale, on which a clear failure has about -1.
    """
    copied = copied_shares(pairs)
    source_keys, target_keys = map(_sentence_keys, pairs)
    # A repeated pair counts once, or boilerplate would set the standard.
    _, firsts = np.unique(source_keys + np.uint64(3) * target_keys, return_index=True)
    is_model = _marked(firsts, len(copied)) & (copied <= _MOST_COPIED)
    # The source decides the fold, so that no pair is judged by a repeat of itself.
    is_odd = source_keys % np.uint64(2) == 1
    evidence, foreign, ending_ratios = _held_out_measures(pairs, is_model, is_odd, name, job)
    # Where the words translate well, it takes more to doubt the language or the length.
    trust = evidence.clip(0, 1)
    return {
        "copied": 5 * (_MOST_COPIED - copied),
        "wrong-language": 2 * (0.3 + 0.5 * trust - foreign),
        "misaligned": evidence / _LEAST_EVIDENCE - 1,
        "truncated": truncation_margins(pairs, is_model, trust, ending_ratios),
    }


def copied_shares(pairs: SentencePairs) -> Floats:
    """Find the share of each pair's characters that are in words which both of its sides have."""
    words = joined_columns([words_of(side) for side in pairs])
    owners = np.concatenate([_sentence_of_token(side) for side in pairs])
    keys = (owners * len(words.values) + words.numbers).astype(np.int64)
    sources, targets = np.split(keys, [pairs.source.tokens])
    is_shared = np.concatenate([_is_among(sources, targets), _is_among(targets, sources)])
    sizes = np.array(list(map(len, words.values)))[words.numbers]
    return np.bincount(owners, sizes * is_shared) / np.bincount(owners, sizes)


def _is_among(keys: Ints, others: Ints) -> Bools:
    ordered = np.sort(others)
    is_among: Bools = ordered.take(ordered.searchsorted(keys), mode="clip") == keys
    return is_among


def _held_out_measures(
    pairs: SentencePairs, is_model: Bools, is_odd: Bools, name: str, job: Job
) -> _Measures:
    """Measure each fold with models of the other, which learn only from the pairs marked `is_model`."""
    folds = is_odd, ~is_odd
    if min(np.count_nonzero(is_model & fold) for fold in folds) < _LEAST_FOLD:
        raise _too_little_to_learn(name)
    measures = _Measures(*np.zeros((len(_Measures._fields), len(is_odd))))
    trigrams = list(map(trigrams_of, pairs))
    for is_judged in folds:
        is_training = _sample(pairs, is_model & ~is_judged, job.seed)
        options = select(AlignerModelOptions, _ALIGNER)
        parameters = fit_aligner(pairs.selected(is_training), options, job).parameters
        evidence = _evidence(parameters, pairs.selected(is_judged), job.workers)
        by_chance = _evidence(parameters, _decoys(pairs, is_model & is_judged), job.workers)
        good = np.quantile(evidence[is_model[is_judged]], 0.75)
        typical, lucky = np.quantile(by_chance, [0.5, 0.9])
        if good <= lucky:
            raise _too_little_to_learn(name)
        measures.evidence[is_judged] = (evidence - typical) / (good - typical)
        of_sides = [foreignness(side, is_training) for side in trigrams]
        measures.foreignness[is_judged] = np.maximum(*of_sides)[is_judged]
        endings = [ending_log_probabilities(side, is_training) for side in pairs]
        measures.ending_ratios[is_judged] = np.subtract(*endings)[is_judged]
    return measures


def _too_little_to_learn(name: str) -> InputError:
    return InputError(
        f"{name}: too few of its pairs are translations for good ones to be told from bad. Add more pairs, "
        "and check that the sides match line for line."
    )


def _evidence(parameters: AlignerParameters, pairs: SentencePairs, workers: Workers) -> Floats:
    """Sum each pair's links, weighted by log P(target word | source word) / P(target word), for each word.

    A link counts by the product of its two posteriors. The words are those of the longer side.
    """
    decoder = LinkDecoder(parameters, pairs)
    _, target = parameters.sides
    words = words_of(pairs.target).values
    frequencies = target.vocabulary.counts_of(words).clip(0.5) / target.vocabulary.counts.sum()

    def of_batch(batch: PairBatch) -> Floats:
        _, targets = batch.words_of_cells()
        cells = decoder.translation_probabilities(batch)
        nats = np.log(cells[:, FORWARD] / frequencies[targets]).clip(0, _MOST_NATS)
        decoder.turn_into_posteriors(batch, cells)
        sums: Floats = np.add.reduceat(nats * cells[:, FORWARD] * cells[:, REVERSE], batch.cell_starts[:-1])
        return sums

    sources, targets = pairs.lengths
    longer = np.maximum(sources, targets * np.median(sources / targets))
    evidence: Floats = np.concatenate(list(workers.map(of_batch, batches_of(pairs)))) / longer
    return evidence


def _decoys(pairs: SentencePairs, is_candidate: Bools) -> SentencePairs:
    """Pair some early sources with some late targets, which they do not translate."""
    candidates = np.flatnonzero(is_candidate)
    half = len(candidates) // 2
    early = np.arange(0, half, half // _MOST_DECOYS + 1)
    is_early, is_late = (_marked(candidates[places], len(is_candidate)) for places in (early, early + half))
    return SentencePairs(pairs.source.selected(is_early), pairs.target.selected(is_late))


def _sample(pairs: SentencePairs, is_candidate: Bools, seed: int) -> Bools:
    """Choose at random as many pairs as are worth training on."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(is_candidate))
    cells = np.multiply(*pairs.lengths)[shuffled].cumsum()
    return _marked(shuffled[cells <= _MOST_TRAINING_CELLS], len(is_candidate))


def _marked(places: Ints, size: int) -> Bools:
    is_marked = np.zeros(size, bool)
    is_marked[places] = True
    return is_marked


def _sentence_keys(side: Sentences) -> UInt64s:
    """Hash the words of each sentence, in any order."""
    words, numbers = words_of(side)
    keys: UInt64s = np.add.reduceat(string_keys(words)[numbers], side.starts[:-1])
    return keys


def _sentence_of_token(side: Sentences) -> Ints:
    return np.repeat(np.arange(len(side.starts) - 1), np.diff(side.starts))

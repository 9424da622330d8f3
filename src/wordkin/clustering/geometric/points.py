"""Each word of a text gets a point in space, from its contexts or from the user's vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.clustering.job import Job
from wordkin.core.arrays import Bools, Float32s, Floats, Ints
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import Progress, log, plural
from wordkin.counting.counts import Counts
from wordkin.vectors.algebra import blocks, unit_rows
from wordkin.vectors.build import default_vectors
from wordkin.vectors.word_vectors import WordVectors

_ABSENT = -1
_FITTED_WORDS = 10_000
_RIDGE = 0.01


class WordPoints(NamedTuple):
    """These are the words' points, commonest word first."""

    coordinates: Float32s
    weights: Floats
    """A word weighs as much as its count."""

    def head(self, size: int) -> tuple[Floats, Floats]:
        """Give the coordinates and the weights of the commonest words."""
        return self.coordinates[:size].astype(np.float64), self.weights[:size]


def word_points(
    counts: Counts, vectors: WordVectors | None, job: Job, *, unit_length: bool, as_is: bool
) -> WordPoints:
    """Take each word's point from `vectors`, and estimate those that they lack. None builds them all."""
    job.progress(Progress("Building vectors", None, plural(len(counts.words), "word")))
    weights = counts.frequencies[: counts.rare].astype(np.float64)
    if vectors is None:
        return WordPoints(default_vectors(counts, job.workers), weights)
    rows = _rows_for(counts.words, vectors)
    _check_coverage(counts, vectors, rows, as_is)
    coordinates = vectors.matrix[rows]
    # Either way no number is above 1 afterwards, so nothing that follows can overflow.
    if unit_length:
        _scale_to_unit_length(coordinates)
    else:
        coordinates[rows == _ABSENT] = 0
        coordinates /= max(coordinates.max(), -coordinates.min()) or 1
    if (rows == _ABSENT).any():
        _estimate(WordPoints(coordinates, weights), rows != _ABSENT, default_vectors(counts, job.workers))
        if unit_length:
            _scale_to_unit_length(coordinates)
    return WordPoints(coordinates, weights)


def _rows_for(words: Sequence[str], vectors: WordVectors) -> Ints:
    """Find each word's row, or else the first that differs only in case, as many files are in lower case."""
    rows = dict.fromkeys(words, _ABSENT)
    folded_rows = dict.fromkeys(map(str.casefold, words), _ABSENT)
    for row, word in enumerate(vectors.words):
        if word in rows:
            rows[word] = row
        if folded_rows.get(word.casefold()) == _ABSENT:
            folded_rows[word.casefold()] = row
    return np.array([folded_rows[word.casefold()] if row == _ABSENT else row for word, row in rows.items()])


def _check_coverage(counts: Counts, vectors: WordVectors, rows: Ints, as_is: bool) -> None:
    """Refuse vectors that lack most of the text, and otherwise say how much they lack."""
    absent = rows == _ABSENT
    if absent.all():
        raise InputError(
            f"`vectors` has none of the text's words: it starts with {excerpt(vectors.words[0])}, and the "
            f"text's commonest is {excerpt(counts.words[0])}. Check that it is for this language."
        )
    if not (lacking := sum(word not in vectors for word in counts.words)):
        return
    share = counts.frequencies[: counts.rare][absent].sum() / counts.tokens
    if share > 0.5 and not as_is:
        raise suspicion(
            f"`vectors` lacks the words of {share:.0%} of the text's tokens, so most would be estimates",
            "Leave it out, to build vectors from the text",
        )
    log.info(
        f"`vectors` lacks {plural(lacking, 'word')} of the text. Matched in another case: "
        f"{lacking - absent.sum():,}. Placed by context: {absent.sum():,} ({share:.1%} of the tokens)."
    )


def _estimate(points: WordPoints, known: Bools, by_context: Float32s) -> None:
    """Fill in the unknown points, by a ridge regression from the known words' context vectors to theirs."""
    fitted, unknown = np.flatnonzero(known)[:_FITTED_WORDS], np.flatnonzero(~known)
    inputs, outputs, weights = by_context[fitted], points.coordinates[fitted], points.weights[fitted]
    # Unweighted, the many rare words would set the slopes, and their vectors are mostly noise.
    weighted = inputs.T * (weights / weights.mean())
    mean = np.average(outputs, axis=0, weights=weights)
    slopes = np.linalg.solve(weighted @ inputs + _RIDGE * np.eye(len(weighted)), weighted @ (outputs - mean))
    for block in blocks(len(unknown), len(mean)):
        points.coordinates[unknown[block]] = by_context[unknown[block]] @ slopes + mean


def _scale_to_unit_length(coordinates: Float32s) -> None:
    for rows in blocks(*coordinates.shape):
        coordinates[rows] = unit_rows(coordinates[rows])

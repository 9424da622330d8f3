"""From a user's options to the resources that a tagger is given."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from wordkin.clustering.induction import least_clustered_count
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import log
from wordkin.counting.counts import Counts
from wordkin.formats.inputs import is_path
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.resources.compression import compressed
from wordkin.tagging.resources.embeddings import Embeddings
from wordkin.tagging.resources.fitting import NO_RESOURCES, GivenResources
from wordkin.tagging.resources.gazetteer import Gazetteer
from wordkin.tagging.resources.gazetteer_leaks import without_leaks
from wordkin.tagging.resources.gazetteer_reading import read_gazetteer
from wordkin.tagging.resources.unlabeled import UnlabeledStatistics
from wordkin.text.columns import Column, Sentences
from wordkin.text.entities import type_of
from wordkin.vectors.vector_reader import given_vectors
from wordkin.vectors.word_vectors import WordVectors

_LEAST_COVERAGE = 0.5


def given_resources(data: LabelledTokens, options: Mapping[str, Any]) -> GivenResources:
    """Read the options `gazetteer` and `vectors`, and check that they suit some training data."""
    lists = options["gazetteer"]
    has_lists = bool(lists) if isinstance(lists, list | tuple) else lists is not None
    if not has_lists and options["vectors"] is None:
        return NO_RESOURCES
    sentences = data.tokens.sentences
    if not sentences.columns:
        raise InputError(
            "`gazetteer` and `vectors` need words, and the tokens are only features. Give each token as "
            "(word, features)."
        )
    assert data.labels is not None  # Only an HMM learns from plain text, and it takes no resources.
    gazetteer = _gazetteer(sentences, data.labels, options) if has_lists else None
    return GivenResources(
        gazetteer=gazetteer,
        training_gazetteer=gazetteer and without_leaks(gazetteer, sentences, data.labels),
        vectors=None if options["vectors"] is None else _vectors(sentences.words, options),
    )


def with_unlabeled(
    given: GivenResources, counts: Counts, groupings: range, options: Mapping[str, Any]
) -> GivenResources:
    """Add the counts of raw text, from which some `groupings` of the tagger's lexicon were made."""
    statistics = partial(
        UnlabeledStatistics,
        counts,
        groupings,
        least_clustered_count(counts),
        options["threads"],
        options["progress"],
    )
    return given._replace(unlabeled=statistics)


def _gazetteer(sentences: Sentences, labels: Column, options: Mapping[str, Any]) -> Gazetteer:
    """Read lists of names. Their weights are learned from the names that the training data has."""
    types = set(filter(None, map(type_of, labels.values)))
    gazetteer = read_gazetteer(options["gazetteer"], types, options["encoding"], options["as_is"])
    if not gazetteer.column(sentences).numbers.any() and not options["as_is"]:
        raise suspicion(
            "No name of `gazetteer` is in the training data, so the tagger cannot learn their worth",
            "Give a fuller list, with one name on each line",
        )
    return gazetteer


def _vectors(words: Column, options: Mapping[str, Any]) -> Embeddings:
    """Read and compress word vectors, and warn if they lack most of the training data's tokens."""
    if not (is_path(options["vectors"]) or isinstance(options["vectors"], WordVectors)):
        raise InputError(
            f"`vectors` is of the type {excerpt(type(options['vectors']).__name__)}. Give the path of one "
            "file, or wordkin.WordVectors(words, matrix)."
        )
    vectors = given_vectors(options["vectors"], options["progress"])
    embeddings = compressed(vectors.words, vectors.matrix)
    share = np.mean(np.count_nonzero(embeddings.of(words.values), axis=1)[words.numbers] > 0)
    if share < _LEAST_COVERAGE:
        log.warning(f"The vectors cover only {share:.0%} of the training words. Are they for this text?")
    return embeddings

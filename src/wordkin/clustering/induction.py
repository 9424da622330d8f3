"""The entry point by which other models get word classes: from their own counts, or from raw text."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from unicodedata import is_normalized, normalize

from wordkin.classes.word_classes import composed_classes
from wordkin.clustering.cluster import cluster
from wordkin.clustering.exchange.schedule import Effort
from wordkin.clustering.exchange.search import SearchOptions, cluster_by_exchange
from wordkin.clustering.job import Job
from wordkin.core.arrays import Ints
from wordkin.core.memory import Budget
from wordkin.core.progress import OnProgress, log
from wordkin.core.threads import Workers
from wordkin.counting.count import count
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Text
from wordkin.counting.ranking import ranking_of, renumbered
from wordkin.counting.raw_counts import RawCounts
from wordkin.text.columns import Column
from wordkin.text.prose import is_tokenized, split_token

_LEAST_WORDS = 200
"""A text with more than this that occur twice has its other words left out."""
_INDUCED_SIZES = 50, 300, 800
_WORDS_TO_TELL_BY = 5000


class RawText(NamedTuple):
    """Unlabelled text, and how to read it."""

    text: Text
    tokenize: bool | None
    """None splits raw prose, if the labelled words are split."""
    encoding: str
    as_is: bool


def induce_classes(
    counts: Counts,
    size: int,
    job: Job,
    *,
    method: str = "exchange",
    effort: Effort = "normal",
    spelling: bool = False,
) -> Ints:
    """Put the words of some counts in `size` classes, and return the class of each word."""
    return cluster_by_exchange(counts, size, SearchOptions(method, effort, None, spelling), job).class_of


def induced_groupings(
    raw: RawText, labelled_words: Column, seed: int, threads: int | None, progress: OnProgress
) -> list[Mapping[str, int]]:
    """Cluster without spelling, which a model's other features know already."""
    counts = count(
        raw.text,
        tokenize=bool(raw.tokenize),
        encoding=raw.encoding,
        as_is=raw.as_is,
        threads=threads,
        progress=progress,
    )
    commonest = dict(
        zip(counts.words[:_WORDS_TO_TELL_BY], counts.frequencies[:_WORDS_TO_TELL_BY].tolist(), strict=False)
    )
    splits = raw.tokenize is None and not is_tokenized(commonest) and is_tokenized(labelled_words.counts())
    if splits or not is_normalized("NFC", " ".join(counts.words)):
        counts = _respelled(counts, set(labelled_words.values) if splits else None, threads)
    min_count = 2 if counts.frequencies[: counts.rare][_LEAST_WORDS:].max(initial=0) > 1 else 1
    counts = count(counts, min_count=max(min_count, counts.min_count), threads=threads)
    words = len(counts.words)
    sizes = [size for size in _INDUCED_SIZES if 4 * size <= words] or [max(words // 4, 2)]
    return [
        composed_classes(cluster(counts, size, seed=seed, threads=threads, progress=progress))
        for size in sizes
    ]


def _respelled(counts: Counts, known: set[str] | None, threads: int | None) -> Counts:
    """Put the words in NFC, and if some are `known`, split their punctuation off."""
    if known is None and counts.rare_words:  # These cannot be added up again. The commoner spelling will do.
        return counts

    def words_of(token: str) -> list[str]:
        token = normalize("NFC", token)
        return [token] if known is None or token.isalnum() else split_token(token, known)

    if known is not None:
        log.info("Splitting the punctuation off the words of --unlabeled, as it is in the labelled data.")
    with Workers(threads) as workers:
        raw = RawCounts(workers, budget := Budget())
        raw.add_counts("--unlabeled", counts, counts.settings)
        raw.replace_tokens(words_of)
        words, numbers, _ = ranking_of(raw.vocabulary, raw.frequencies(), 1, "--unlabeled")
        return replace(
            counts,
            words=words,
            min_count=1,
            bigrams=renumbered(raw.bigrams.drain(), numbers, workers, budget),
        )

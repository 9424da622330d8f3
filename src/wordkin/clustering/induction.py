"""This is the entry point by which other models get word classes, from their own counts or from raw text."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from unicodedata import is_normalized, normalize

from wordkin.classes.word_classes import composed_classes
from wordkin.clustering.cluster import cluster
from wordkin.clustering.exchange.search import SearchOptions, cluster_by_exchange
from wordkin.clustering.job import Job
from wordkin.clustering.options import Effort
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
from wordkin.text.learned_tokenizer import WORD_JOINER, Tokenizer
from wordkin.text.prose import is_tokenized, split_token

_LEAST_WORDS = 200
"""If more words than this occur at least twice, those that occur once are left out."""
_INDUCED_SIZES = 50, 300, 800
_LEAST_WORDS_PER_CLASS = 4
_SAMPLED_WORDS = 5000
"""So many of the commonest words tell whether a text is tokenized."""


class RawText(NamedTuple):
    """This is some unlabelled text, with the options that say how to read it."""

    text: Text
    tokenize: bool | None
    """None splits raw prose, if the labelled words are split."""
    encoding: str
    as_is: bool
    tokenizer: Tokenizer | None = None
    line_is_sentence: bool = False


def unlabeled_text(options: Mapping[str, Any], tokenizer: Tokenizer | None) -> RawText:
    """Take the text of the option `unlabeled`, and the options that say how to read it."""
    return RawText(
        options["unlabeled"],
        tokenize=options["tokenize"],
        encoding=options["encoding"],
        as_is=options["as_is"],
        tokenizer=tokenizer,
        line_is_sentence=options["line_is_sentence"],
    )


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
    """Cluster raw text into a few numbers of classes, as features for a model of some labelled words."""
    counts = unlabeled_counts(raw, labelled_words, threads, progress)
    return groupings_of(counts, labelled_words, seed, threads, progress)


def unlabeled_counts(
    raw: RawText, labelled_words: Column, threads: int | None, progress: OnProgress
) -> Counts:
    """Count raw text, with its words split and spelled as some labelled words are."""
    counts = count(
        raw.text,
        tokenize=bool(raw.tokenize),
        tokenizer=raw.tokenizer,
        line_is_sentence=raw.line_is_sentence,
        encoding=raw.encoding,
        as_is=raw.as_is,
        threads=threads,
        progress=progress,
    )
    if raw.tokenize is None and not _is_tokenized(counts) and is_tokenized(labelled_words.counts()):
        counts = _respelled(counts, set(labelled_words.values), threads)
    elif not is_normalized("NFC", " ".join(counts.words)):
        counts = _respelled(counts, known=None, threads=threads)
    return counts


def least_clustered_count(counts: Counts) -> int:
    """Give the count that a word needs to get a class from `groupings_of`."""
    has_many_repeats = counts.frequencies[: counts.rare][_LEAST_WORDS:].max(initial=0) > 1
    return max(2 if has_many_repeats else 1, counts.min_count)


def groupings_of(
    counts: Counts, labelled_words: Column, seed: int, threads: int | None, progress: OnProgress
) -> list[Mapping[str, int]]:
    """Cluster counted text into a few numbers of classes.

    Spelling plays no part, since a model's other features know it already.
    """
    counts = count(counts, min_count=least_clustered_count(counts), threads=threads)
    most = len(counts.words) // _LEAST_WORDS_PER_CLASS
    sizes = [size for size in _INDUCED_SIZES if size <= most] or [max(most, 2)]
    groupings = [
        composed_classes(cluster(counts, size, seed=seed, threads=threads, progress=progress))
        for size in sizes
    ]
    if counts.tokenizer and any(" " in word for word in labelled_words.values):
        return list(map(_with_spaced_words, groupings))
    return groupings


def _with_spaced_words(classes: Mapping[str, int]) -> Mapping[str, int]:
    """List each word whose parts a tokenizer has joined as a treebank spells it, too."""
    return {word.replace(WORD_JOINER, " "): number for word, number in classes.items()} | dict(classes)


def _is_tokenized(counts: Counts) -> bool:
    words, frequencies = counts.words[:_SAMPLED_WORDS], counts.frequencies[:_SAMPLED_WORDS].tolist()
    return is_tokenized(dict(zip(words, frequencies, strict=False)))


def _respelled(counts: Counts, known: set[str] | None, threads: int | None) -> Counts:
    """Put the words in NFC, and if some are `known`, split their punctuation off."""
    if known is None and counts.rare_words:  # These cannot be added up again. The commoner spelling will do.
        return counts

    def words_of(token: str) -> list[str]:
        token = normalize("NFC", token)
        return [token] if known is None or token.isalnum() else split_token(token, known)

    if known is not None:
        log.info("Splitting the punctuation off the words of `unlabeled`, as it is in the labelled data.")
    with Workers(threads) as workers:
        raw = RawCounts(workers, budget := Budget())
        raw.add_counts("`unlabeled`", counts, counts.settings)
        raw.replace_tokens(words_of)
        words, numbers, _ = ranking_of(raw.vocabulary, raw.frequencies(), 1, "`unlabeled`")
        bigrams = renumbered(raw.bigrams.drain(), numbers, workers, budget)
        return replace(counts, words=words, min_count=1, bigrams=bigrams)

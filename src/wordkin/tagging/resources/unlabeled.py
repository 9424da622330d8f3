"""What an entity tagger learns from raw text besides classes: its words' capitals, and their contexts.

Raw text often holds the labelled sentences too. Every labelled word then has statistics, as many new words
will not. So all of these can also be had as they would be without some of the labelled sentences.
"""

from collections.abc import Callable

import numpy as np

from wordkin.core.arrays import Bools, Floats, Ints
from wordkin.core.options import select
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers
from wordkin.counting.counts import Counts
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.lexicon import Lexicon
from wordkin.tagging.resources.capitals import Capitals, capital_codes
from wordkin.tagging.resources.compression import compressed
from wordkin.tagging.resources.embeddings import MOST_DIMENSIONS, Embeddings
from wordkin.tagging.resources.tables import HashedRows, joined, lower_case_keys
from wordkin.text.columns import Sentences, column_of
from wordkin.vectors.options import EmbeddingOptions

_MOST_WORDS = 100_000
"""Only so many of the commonest words in lower case are kept, which bounds the size of a model."""
_CONTEXT_WORDS = 5_000
_LEAST_SHARED_WORDS = 0.85
"""A text that holds some sentences may still lack a few of their words, as it was split differently."""
_LEAST_TOKENS_FOR_VECTORS = 2_000_000
"""The vectors of a smaller text add nothing to its classes, and would make training slower."""


class UnlabeledStatistics:
    """These are the statistics of a raw text."""

    def __init__(
        self, counts: Counts, groupings: range, least_count: int, threads: int | None, progress: OnProgress
    ) -> None:
        """Take a text's counts. The `groupings` of a lexicon are of its words that have `least_count`."""
        self._groupings, self._least_count = groupings, least_count
        frequencies = counts.frequencies[: counts.rare]
        self._frequencies = _counted(joined(counts.words), frequencies)
        lowered = column_of(joined(map(str.lower, counts.words)))
        totals = np.bincount(lowered.numbers, frequencies)
        kept = np.argsort(-totals, kind="stable")[:_MOST_WORDS]
        words = [lowered.values[place] for place in kept.tolist()]
        self._table, self._totals = KeyTable(string_keys(words)), np.append(0, totals[kept])
        rows = self._table.find(string_keys(lowered.values))[lowered.numbers].astype(np.int64)
        self._cases = np.zeros((len(words) + 1, 2))
        spellings = _Spellings([*counts.words, "a", ""])  # The rare symbol is a word, and the boundary none.
        for piece in counts.bigrams.pieces():
            is_word = piece.right < counts.rare
            left, right = piece.left[is_word], piece.right[is_word]
            spellings.add_cases(left, right, piece.counts[is_word], rows[right], self._cases)
        self._vectors = None
        if counts.tokens >= _LEAST_TOKENS_FOR_VECTORS:
            progress(Progress("Building vectors", None, f"{len(words):,} words"))
            self._vectors = _context_vectors(counts, words, rows, threads)

    def seems_to_hold(self, sentences: Sentences) -> bool:
        """Tell whether the text has nearly all the distinct words of some sentences."""
        counts = self._frequencies.find(string_keys(joined(sentences.words.values)))
        return bool(np.count_nonzero(counts) >= _LEAST_SHARED_WORDS * len(counts))

    def capitals(self, held_out: Sentences | None = None) -> Capitals:
        """Make the table of capitals, as it would be if the text lacked some sentences."""
        own = np.zeros_like(self._cases)
        if held_out:
            words = held_out.words
            rows = self._table.find(lower_case_keys(words.values))[words.numbers].astype(np.int64)
            left, right = held_out.shifted(0, -1).astype(np.int64), words.numbers.astype(np.int64)
            _Spellings([*words.values, ""]).add_cases(left, right, np.ones_like(right), rows, own)
        codes = capital_codes((self._cases - own).clip(min=0))
        codes[0] = 0
        return Capitals(HashedRows(self._table, codes))

    def contexts(self, held_out: Sentences | None = None) -> Embeddings | None:
        """Give any vectors of the words, without those of the words that only some sentences have."""
        if not (held_out and self._vectors):
            return self._vectors
        table, codes = self._vectors.codes
        rows = table.find(lower_case_keys(held_out.words.values))[held_out.words.numbers]
        is_elsewhere = self._totals > np.bincount(rows, minlength=len(codes))
        return Embeddings(HashedRows(table, codes * is_elsewhere[:, None]))

    def classes(self, lexicon: Lexicon, held_out: Sentences) -> Lexicon:
        """Take the text's classes from the words that would be too rare for one without some sentences."""
        own = held_out.words.counts()
        left = self._frequencies.find(string_keys(joined(own)))[:, 0] - list(own.values())
        too_rare = [word for word, count in zip(own, left.tolist(), strict=True) if count < self._least_count]
        return lexicon.without(too_rare, self._groupings)


class _Spellings:
    """This knows which of some words start with a small letter or a capital, and which may end a sentence."""

    def __init__(self, words: list[str]) -> None:
        def where(test: Callable[[str], bool]) -> Bools:
            return np.fromiter(map(test, words), bool, len(words))

        self._is_small = where(lambda word: word[:1].islower())
        self._is_capital = where(lambda word: word[:1].isupper())
        self._goes_on = where(lambda word: word[-1:].isalnum() or word == ",")

    def add_cases(self, left: Ints, right: Ints, counts: Ints, rows: Ints, cases: Floats) -> None:
        """Add each bigram's count to its row of `cases`, if its right word shows its own case.

        Column 0 is for small letters. Column 1 is for capitals, which count only after a word or a comma.
        """
        for column, is_counted in enumerate(
            [self._is_small[right], self._is_capital[right] & self._goes_on[left]]
        ):
            cases[:, column] += np.bincount(rows, counts * is_counted, len(cases))


def _counted(words: list[str], frequencies: Ints) -> HashedRows:
    table = KeyTable()
    rows = table.add(string_keys(words))
    return HashedRows(table, np.bincount(rows, frequencies)[:, None])


def _context_vectors(counts: Counts, words: list[str], rows: Ints, threads: int | None) -> Embeddings:
    """Embed some words by their neighbours. `rows` has the place among them, from 1, of each counted word."""
    # SciPy and scikit-learn take long to import, and no other tagger needs them.
    from wordkin.vectors.contexts import adjacent_contexts
    from wordkin.vectors.embedding import embed

    rare, boundary = len(words), len(words) + 1
    bigrams = counts.grouped(np.append(np.where(rows, rows - 1, rare), [rare, boundary]))
    lowered = Counts(tuple(words), counts.settings, counts.min_count, counts.rare_words, bigrams)
    options = select(
        EmbeddingOptions, {"weight": "ppmi", "contexts": _CONTEXT_WORDS, "dimensions": MOST_DIMENSIONS}
    )
    with Workers(threads) as workers:
        return compressed(words, embed(adjacent_contexts(lowered, options, workers), options, workers))

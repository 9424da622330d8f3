"""Adding up chunks of text and saved counts, before the words are ranked."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.memory import Budget
from wordkin.core.progress import OnProgress, Progress, plural
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, adjacent_pairs, pack, sorted_bigrams, totals
from wordkin.counting.counts import Counts
from wordkin.counting.tally import Tally
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import LINE_END, Vocabulary

_BYTES_PER_WORD = 300
"""A word takes this much at the peak, which is while words are ranked, lowercased or tokenized."""
_BYTES_PER_THREAD = 30_000_000


class RawCounts:
    """Counts that can still grow, whose words are numbered in the order that they were met.

    Attributes:
        vocabulary: The words, which are numbered from 1. The number `LINE_END` is the sentence boundary.
        bigrams: The running sum of the bigrams of those numbers.
    """

    def __init__(self, workers: Workers, budget: Budget) -> None:
        self._workers, self._budget = workers, budget
        self.vocabulary, self.bigrams = Vocabulary(), Tally(workers, budget)
        job = f"Counting on {plural(workers.threads, 'thread')}"
        budget.hold("chunks", _BYTES_PER_THREAD * (workers.threads + 1), job, "lower `threads`")

    def frequencies(self) -> Ints:
        """Give the count of each word by its number. The count of `LINE_END` is that of the sentences."""
        return totals(self.bigrams.tables(), len(self.vocabulary) + 1)

    def add_text(self, chunks: Iterable[bytes], progress: OnProgress) -> None:
        """Add a text that comes in consecutive chunks of UTF-8."""
        self.bigrams.add(self._count_chunks(chunks, progress))

    def add_counts(self, name: str, saved: Counts, settings: TextSettings) -> None:
        """Add saved counts, which must agree with the `settings` that the sum is to have."""
        _check_reusable(name, saved, settings)
        numbers = np.full(saved.boundary + 1, LINE_END)
        numbers[: saved.rare] = self._number(" ".join(saved.words).encode())
        self.bigrams.add_renumbered(saved.bigrams.pieces(), numbers, numbers)

    def apply_settings(self, settings: TextSettings) -> None:
        """Lowercase and tokenize as the settings ask, once for each distinct token."""
        if any(settings):
            self.replace_tokens(settings.apply)

    def replace_tokens(self, words_of: Callable[[str], list[str]]) -> None:
        """Change to the counts of a text that has other words in the place of each distinct token.

        If u becomes u1 .. un and v becomes v1 .. vm, then the bigram (u, v) becomes (un, v1), and
        each (ui, ui+1) occurs as often as u does.
        """
        frequencies, old = self.frequencies()[1:], self.bigrams
        # A line for each token, so that the line ends show where its parts stop.
        lines = "".join(f"{' '.join(words_of(token))}\n" for token in self.vocabulary.words())
        self.vocabulary, self.bigrams = Vocabulary(), Tally(self._workers, self._budget)
        parts = self.vocabulary.encode(f"\n{lines}".encode()).astype(np.int64)
        is_end = parts == LINE_END
        ends = np.flatnonzero(is_end)
        firsts = np.insert(parts[ends[:-1] + 1], 0, LINE_END)
        lasts = np.insert(parts[ends[1:] - 1], 0, LINE_END)
        inner = np.flatnonzero(~is_end[:-1] & ~is_end[1:])
        parts_per_token = np.diff(ends) - 1
        inner_counts = np.repeat(frequencies, parts_per_token - 1)
        self.bigrams.add([sorted_bigrams(pack(parts[inner], parts[inner + 1]), inner_counts)])
        self.bigrams.add_renumbered(old.drain(), as_left=lasts, as_right=firsts)

    def _number(self, words: bytes) -> UInt32s:
        """Number some words in the shared vocabulary, and stop if it has outgrown the budget."""
        numbers, size = self.vocabulary.encode(words), len(self.vocabulary)
        job = f"Counting, with {size:,} distinct words so far,"
        self._budget.hold("words", _BYTES_PER_WORD * size, job, "give less text")
        return numbers

    def _count_chunks(self, chunks: Iterable[bytes], progress: OnProgress) -> Iterator[Bigrams]:
        """Yield the bigrams of each chunk, and then those that span two chunks.

        A thread numbers its chunk's words in a vocabulary of its own, so that only the chunk's distinct
        words have to pass through the shared one.
        """
        chunk_edges = [LINE_END]  # The first and the last symbol of each chunk follow.

        def with_shared_numbers() -> Iterator[tuple[UInt32s, UInt32s]]:
            tokens = 0
            for symbols, words in self._workers.map(_encode_alone, chunks):
                if len(symbols):
                    renumbering = np.insert(self._number(words), 0, LINE_END)
                    chunk_edges.extend(renumbering[symbols[[0, -1]]].tolist())
                    tokens += int(np.count_nonzero(symbols))
                    progress(Progress("Counting", None, f"{tokens:,} tokens"))
                    yield symbols, renumbering

        yield from self._workers.map(lambda chunk: adjacent_pairs(*chunk), with_shared_numbers())
        # Each chunk's last symbol and the next one's first are a bigram too, unless both end lines.
        across = pack(np.array(chunk_edges[:-1:2], np.int64), np.array(chunk_edges[1::2], np.int64))
        across = across[across != pack(LINE_END, LINE_END)]
        yield sorted_bigrams(across, np.ones_like(across))


def _encode_alone(chunk: bytes) -> tuple[UInt32s, bytes]:
    """Number a chunk's words afresh. Return its symbols, and its distinct words in their order."""
    vocabulary = Vocabulary()
    return vocabulary.encode(chunk), vocabulary.as_text()


def _check_reusable(name: str, saved: Counts, settings: TextSettings) -> None:
    if saved.rare_words:
        raise InputError(
            f"{name}: these counts lack the words under `min_count={saved.min_count}`, so they cannot be "
            "lowercased, tokenized or added to other input. Count the text again."
        )
    if settings.union(saved.settings) != settings:
        raise InputError(
            f"{name}: these counts were made with {saved.settings.as_options()}. Pass the same here, so that "
            "all inputs agree."
        )

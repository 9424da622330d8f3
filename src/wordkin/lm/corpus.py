"""Reading a whole training text as one array of symbols, which is mapped from a file if it is long."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.disk_arrays import concatenated
from wordkin.core.errors import InputError
from wordkin.core.memory import Budget
from wordkin.core.paging import in_blocks, is_mapped
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers
from wordkin.counting.inputs import Inputs
from wordkin.formats.inputs import whole_lines
from wordkin.lm import memory_estimates
from wordkin.lm.symbols import (
    BOUNDARY,
    FIRST_WORD,
    MARKERS,
    MAX_TOKENS,
    NAMES,
    UNKNOWN,
    frequencies_of,
    marked_passage,
    numbering,
)
from wordkin.text.tokenizing import TextSettings

SYMBOLS_PER_BLOCK = 1 << 20


class Corpus(NamedTuple):
    """A text whose words have been numbered."""

    names: tuple[str, ...]
    """Each symbol is spelled as the name at its index."""
    symbols: UInt32s
    """A boundary comes before the first sentence and after each. No sentence is empty."""

    def tokens(self) -> int:
        """Count the running words, without the boundaries."""
        return sum(int(np.count_nonzero(block != BOUNDARY)) for block in self.blocks())

    def sentences(self) -> int:
        """Count the sentences."""
        return len(self.symbols) - 1 - self.tokens()

    def frequencies(self) -> Ints:
        """Count each symbol. The boundary counts once for each sentence."""
        frequencies = np.zeros(len(self.names), np.int64)
        for block in in_blocks(self.symbols[1:], max(SYMBOLS_PER_BLOCK, len(self.names))):
            frequencies += frequencies_of(block, len(self.names))
        return frequencies

    def blocks(self) -> Iterator[UInt32s]:
        """Go through the symbols without bringing them all into memory."""
        return in_blocks(self.symbols, SYMBOLS_PER_BLOCK)

    @property
    def room(self) -> float:
        """The bytes of memory that a copy of this text may take. It has none if this one is on disk."""
        return 0 if is_mapped(self.symbols) else math.inf

    def in_numbers_of(self, other: "Corpus") -> UInt32s:
        """Spell this text in another's symbols. The words that the other lacks become <unk>."""
        numbers = map(numbering(other.names).get, self.names, repeat(UNKNOWN))
        return np.fromiter(numbers, np.uint32)[self.symbols]


def read_corpus(
    inputs: Inputs, settings: TextSettings, workers: Workers, progress: OnProgress, budget: Budget
) -> Corpus:
    """Read a text, and number its words as they first appear."""
    number_of = _GrowingNumbering()

    def pieces() -> Iterator[UInt32s]:
        tokens, chunks = 0, _chunks(inputs, settings, workers.threads, budget)
        for words, numbers in workers.map(partial(marked_passage, settings=settings), chunks):
            yield np.array([BOUNDARY, *map(number_of.__getitem__, words)], np.uint32)[numbers]
            memory_estimates.hold_words(budget, len(number_of))
            tokens += len(numbers)
            progress(Progress("Reading", None, f"{tokens:,} tokens"))
            if tokens > MAX_TOKENS:
                raise InputError(
                    f"{inputs.describe()}: it has over {MAX_TOKENS:,} tokens, the limit. Use less."
                )

    symbols = as_sentences(pieces(), memory_estimates.room_for_text(budget))
    budget.release("reading")
    if len(symbols) == 1:
        raise InputError(
            f"{inputs.describe()}: there are no words in it. Give text with one sentence a line."
        )
    return Corpus(tuple(number_of.names), symbols)


def ranked_words(frequencies: Ints, min_count: int) -> Ints:
    """List the symbols of the words that are seen `min_count` times or more, by falling frequency."""
    words = FIRST_WORD + np.argsort(-frequencies[FIRST_WORD:], kind="stable")
    return words[: np.count_nonzero(frequencies[words] >= min_count)]


def as_sentences(pieces: Iterable[UInt32s], room: float = math.inf) -> UInt32s:
    """Join the pieces between two boundaries, with no empty sentence. Past `room` bytes, use the disk."""
    boundary = np.array([BOUNDARY], np.uint32)
    return concatenated(_without_empty_sentences(chain([boundary], pieces, [boundary])), room)


def _without_empty_sentences(pieces: Iterable[UInt32s]) -> Iterator[UInt32s]:
    follows_word = True  # This keeps the first boundary.
    for piece in pieces:
        is_word = np.append(follows_word, piece != BOUNDARY)
        yield piece[is_word[1:] | is_word[:-1]]
        follows_word = is_word[-1]


def _chunks(inputs: Inputs, settings: TextSettings, threads: int, budget: Budget) -> Iterator[bytes]:
    """Yield a text in whole lines, and refuse one that is too long for the budget before it is all read."""
    in_progress, unfinished = deque[int](maxlen=threads), 0

    def checked(parts: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal unfinished
        for part in parts:
            unfinished += len(part)
            size, has_tokenizer = sum(in_progress) + unfinished, bool(inputs.reading.tokenizer)
            memory_estimates.hold_reading(budget, size, threads, settings.characters, has_tokenizer)
            yield part

    for chunk in whole_lines(checked(inputs.running_text())):
        in_progress.append(len(chunk))
        unfinished -= len(chunk)
        yield chunk


class _GrowingNumbering(dict[str, int]):
    """A map from words to symbols that gives each new word the next number."""

    def __init__(self) -> None:
        super().__init__(MARKERS)
        self.names = list[str](NAMES)

    def __missing__(self, word: str) -> int:
        self[word] = len(self.names)
        self.names.append(word)
        return self[word]

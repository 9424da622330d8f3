"""Reading a whole training text into memory, as one array of symbols."""

from collections.abc import Iterable
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers
from wordkin.counting.inputs import Inputs
from wordkin.formats.inputs import whole_lines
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


class Corpus(NamedTuple):
    """A text whose words have been numbered."""

    names: tuple[str, ...]
    """Each symbol is spelled as the name at its index."""
    symbols: UInt32s
    """A boundary comes before the first sentence and after each. No sentence is empty."""

    def tokens(self) -> int:
        """Count the running words, without the boundaries."""
        return int(np.count_nonzero(self.symbols != BOUNDARY))

    def sentences(self) -> int:
        """Count the sentences."""
        return int(np.count_nonzero(self.symbols[1:] == BOUNDARY))

    def frequencies(self) -> Ints:
        """Count each symbol. The boundary counts once for each sentence."""
        return frequencies_of(self.symbols[1:], len(self.names))

    def in_numbers_of(self, other: "Corpus") -> UInt32s:
        """Spell this text in another's symbols. The words that the other lacks become <unk>."""
        numbers = map(numbering(other.names).get, self.names, repeat(UNKNOWN))
        return np.fromiter(numbers, np.uint32)[self.symbols]


def read_corpus(inputs: Inputs, settings: TextSettings, workers: Workers, progress: OnProgress) -> Corpus:
    """Read a text, and number its words as they first appear."""
    number_of, pieces, tokens = _GrowingNumbering(), [], 0
    passages = workers.map(partial(marked_passage, settings=settings), whole_lines(inputs.running_text()))
    for words, numbers in passages:
        pieces.append(np.array([BOUNDARY, *(number_of[word] for word in words)], np.uint32)[numbers])
        tokens += len(numbers)
        progress(Progress("Reading", None, f"{tokens:,} tokens"))
        if tokens > MAX_TOKENS:
            raise InputError(f"{inputs.describe()}: it has over {MAX_TOKENS:,} tokens, the limit. Use less.")
    symbols = as_sentences(pieces)
    if len(symbols) == 1:
        raise InputError(
            f"{inputs.describe()}: there are no words in it. Give text with one sentence a line."
        )
    return Corpus(tuple(number_of.names), symbols)


def ranked_words(frequencies: Ints, min_count: int) -> Ints:
    """List the symbols of the words that are seen `min_count` times or more, by falling frequency."""
    words = FIRST_WORD + np.argsort(-frequencies[FIRST_WORD:], kind="stable")
    return words[: np.count_nonzero(frequencies[words] >= min_count)]


def as_sentences(pieces: Iterable[UInt32s]) -> UInt32s:
    """Join the pieces between two boundaries, and drop the empty sentences."""
    boundary = np.array([BOUNDARY], np.uint32)
    symbols = np.concatenate([boundary, *pieces, boundary])
    is_word = symbols != BOUNDARY
    sentences: UInt32s = symbols[is_word | np.append(True, is_word[:-1])]
    return sentences


class _GrowingNumbering(dict[str, int]):
    """A map from words to symbols that gives each new word the next number."""

    def __init__(self) -> None:
        super().__init__(MARKERS)
        self.names = list[str](NAMES)

    def __missing__(self, word: str) -> int:
        self[word] = len(self.names)
        self.names.append(word)
        return self[word]

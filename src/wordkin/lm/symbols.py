"""How a language model sees text: one stream of numbers, with a boundary between sentences."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, Progress
from wordkin.core.threads import Workers
from wordkin.counting.inputs import Inputs
from wordkin.formats.inputs import whole_lines
from wordkin.text.passages import Passage, passage_of
from wordkin.text.tokenizing import TextSettings

BOUNDARY, UNKNOWN, FIRST_WORD = 0, 1, 2
"""The boundary is </s> where it is predicted, and <s> in a history."""
NAMES = "</s>", "<unk>"
MARKERS = {"<s>": BOUNDARY, "</s>": BOUNDARY, "<unk>": UNKNOWN, "<UNK>": UNKNOWN}

MOST_TOKENS = 10**9


class Corpus(NamedTuple):
    names: tuple[str, ...]
    """Of each symbol."""
    symbols: UInt32s
    """Sentences, none empty, with a boundary before the first and after each."""

    def frequencies(self) -> Ints:
        return frequencies_of(self.symbols[1:], len(self.names))

    def in_numbers_of(self, other: "Corpus") -> UInt32s:
        numbers = map(numbering(other.names).get, self.names, repeat(UNKNOWN))
        return np.fromiter(numbers, np.uint32)[self.symbols]


def frequencies_of(symbols: UInt32s, alphabet: int) -> Ints:
    frequencies = np.zeros(alphabet, np.int64)
    for start in range(0, len(symbols), 1 << 22):  # `bincount` would make a 64-bit copy of the whole.
        frequencies += np.bincount(symbols[start : start + (1 << 22)], minlength=alphabet)
    return frequencies


def numbering(names: Sequence[str]) -> dict[str, int]:
    return {**dict(zip(names, range(len(names)), strict=True)), **MARKERS}


def marked_passage(lines: bytes, settings: TextSettings) -> Passage:
    """Without the <s> and </s> that only repeat a line's own start or end."""
    words, numbers = passage = passage_of(lines, settings, untouched=MARKERS)
    if "<s>" not in words and "</s>" not in words:
        return passage
    is_marker = np.array([False, *(MARKERS.get(word) == BOUNDARY for word in words)])[numbers]
    return Passage(words, numbers[~is_marker | _splits_line(is_marker, (numbers > 0) & ~is_marker)])


def _splits_line(is_marker: Bools, is_word: Bools) -> Bools:
    """Whether a token comes straight after a word, with more words to come after any markers."""
    others = np.flatnonzero(~is_marker)
    next_other = others[others.searchsorted(np.arange(len(is_marker)))]
    splits: Bools = np.roll(is_word, 1) & is_word[next_other]
    return splits


def symbols_of(passage: Passage, number_of: Mapping[str, int]) -> UInt32s:
    numbers = [BOUNDARY, *map(number_of.get, passage.words, repeat(UNKNOWN))]
    return np.array(numbers, np.uint32)[passage.numbers]


def as_sentences(pieces: Iterable[UInt32s]) -> UInt32s:
    """Join the pieces between two boundaries, and drop the empty sentences."""
    boundary = np.array([BOUNDARY], np.uint32)
    symbols = np.concatenate([boundary, *pieces, boundary])
    is_word = symbols != BOUNDARY
    sentences: UInt32s = symbols[is_word | np.append(True, is_word[:-1])]
    return sentences


class _GrowingNumbering(dict[str, int]):
    def __init__(self) -> None:
        super().__init__(MARKERS)
        self.names = list[str](NAMES)

    def __missing__(self, word: str) -> int:
        self[word] = len(self.names)
        self.names.append(word)
        return self[word]


def read_corpus(inputs: Inputs, settings: TextSettings, workers: Workers, progress: OnProgress) -> Corpus:
    """Words are numbered as they first appear."""
    number_of, pieces, tokens = _GrowingNumbering(), [], 0
    passages = workers.map(partial(marked_passage, settings=settings), whole_lines(inputs.running_text()))
    for words, numbers in passages:
        pieces.append(np.array([BOUNDARY, *map(number_of.__getitem__, words)], np.uint32)[numbers])
        tokens += len(numbers)
        progress(Progress("Reading", None, f"{tokens:,} tokens"))
        if tokens > MOST_TOKENS:
            raise InputError(f"{inputs.describe()}: it has over {MOST_TOKENS:,} tokens, the limit. Use less.")
    symbols = as_sentences(pieces)
    if len(symbols) == 1:
        raise InputError(
            f"{inputs.describe()}: there are no words in it. Give text with one sentence a line."
        )
    return Corpus(tuple(number_of.names), symbols)

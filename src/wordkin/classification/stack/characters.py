"""The character n-grams of texts, weighted by TF-IDF.

A word is folded, as for templates, and has a space added at each end. Its n-grams never reach past those.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, UInt32s, UInt64s
from wordkin.core.threads import slices
from wordkin.kernels.decorators import kernel
from wordkin.kernels.keys import KeyTable, Strings, mixed, strings_of
from wordkin.loglinear.features import NO_VALUES, Features
from wordkin.text.columns import Sentences, starts_of

LONGEST_CHARACTER_NGRAM = 5

_DIGITS_AS_ZERO = str.maketrans("123456789", "000000000")
_NGRAMS_PER_CALL = 1 << 22


class CharacterCounts(NamedTuple):
    """The character n-grams that some texts have, numbered from 1 by a table of their own."""

    table: KeyTable
    of_words: Features
    """Each distinct word is an item, which lists an n-gram as often as it has it."""
    of_texts: Features
    """Each text is an item, which lists an n-gram once, with its count as the value."""


def folded(word: str) -> str:
    """Put a word in lower case, with 0 for each digit."""
    return word.lower().translate(_DIGITS_AS_ZERO)


def count_characters(texts: Sentences) -> CharacterCounts:
    """Count the character n-grams of each text. A text lists them in the order that it first has them."""
    starts, keys = _ngram_keys(texts.words.values)
    table = KeyTable()
    of_words = Features(starts, table.add(keys), NO_VALUES)
    before_text = starts_of(np.diff(starts)[texts.words.numbers])[texts.starts]
    cuts = range(_NGRAMS_PER_CALL, int(before_text[-1]), _NGRAMS_PER_CALL)
    # The arrays have room for every n-gram to be a new one. Pages that are never written take no memory.
    room = min(int(before_text[-1]), len(table) * (len(texts.starts) - 1))
    counted = Features(np.zeros_like(texts.starts), np.empty(room, np.uint32), np.empty(room, np.float32))
    counts = np.zeros(len(table) + 1, np.float32)
    for part in slices(np.diff(before_text), cuts):
        ends = slice(part.start, part.stop + 1)
        own = counted._replace(starts=counted.starts[ends])
        _count_ngrams(of_words, texts.words.numbers, texts.starts[ends], counts, own)
    size = counted.starts[-1]
    return CharacterCounts(
        table, of_words, Features(counted.starts, counted.rows[:size], counted.values[:size])
    )


def inverse_document_frequencies(counts: CharacterCounts) -> Float32s:
    """Give each n-gram 1 + ln((1 + texts) / (1 + the texts that have it)). Row 0 is for one that none has."""
    frequencies, rows = np.zeros(len(counts.table) + 1, np.int64), counts.of_texts.rows
    for start, stop in pairwise([*range(0, len(rows), _NGRAMS_PER_CALL), len(rows)]):
        frequencies += np.bincount(rows[start:stop], minlength=len(frequencies))
    idf: Float32s = (1 + np.log(len(counts.of_texts.starts) / (1 + frequencies))).astype(np.float32)
    return idf


def apply_tf_idf(of_texts: Features, idf: Float32s) -> Float32s:
    """Replace each count by (1 + ln count) * IDF, over its text's Euclidean length. Return those lengths."""
    lengths = np.empty(len(of_texts.starts) - 1, np.float32)
    cuts = range(_NGRAMS_PER_CALL, len(of_texts.rows), _NGRAMS_PER_CALL)
    for part in slices(np.diff(of_texts.starts), cuts):
        _weigh(of_texts._replace(starts=of_texts.starts[part.start : part.stop + 1]), idf, lengths[part])
    return lengths


def _ngram_keys(words: Sequence[str]) -> tuple[Ints, UInt64s]:
    """Hash the n-grams of some words. Return where each word's keys start, and the keys."""
    padded = strings_of(folded("".join(f" {word} \n" for word in words)))
    lengths = padded.stops - padded.starts
    counts = np.zeros_like(lengths)
    for shorter in range(LONGEST_CHARACTER_NGRAM):
        counts += np.maximum(lengths - shorter, 0)
    keys = np.empty(counts.sum(), np.uint64)
    _hash_ngrams(padded, keys)
    return starts_of(counts), keys


@kernel
def _hash_ngrams(words: Strings, keys: UInt64s) -> None:
    size = 0
    for word in range(len(words.starts)):
        codes = words.codes[words.starts[word] : words.stops[word]]
        for start in range(len(codes)):
            key = np.uint64(0)
            for code in codes[start : start + LONGEST_CHARACTER_NGRAM]:
                key = mixed(key, np.uint64(code))
                keys[size] = key
                size += 1


@kernel
def _count_ngrams(
    of_words: Features, words: UInt32s, text_starts: Ints, counts: Float32s, of_texts: Features
) -> None:
    """Go on filling `of_texts` from its first start. `counts` is all zeros before and after each text."""
    for text in range(len(text_starts) - 1):
        size = of_texts.starts[text]
        for word in words[text_starts[text] : text_starts[text + 1]]:
            for row in of_words.rows[of_words.starts[word] : of_words.starts[word + 1]]:
                if counts[row] == 0:
                    of_texts.rows[size] = row
                    size += 1
                counts[row] += 1
        for place in range(of_texts.starts[text], size):
            row = of_texts.rows[place]
            of_texts.values[place], counts[row] = counts[row], 0
        of_texts.starts[text + 1] = size


@kernel
def _weigh(of_texts: Features, idf: Float32s, lengths: Float32s) -> None:
    for text in range(len(lengths)):
        span = slice(of_texts.starts[text], of_texts.starts[text + 1])
        rows, values, squares = of_texts.rows[span], of_texts.values[span], 0.0
        for i in range(len(rows)):
            values[i] = idf[rows[i]] * (1 + math.log(values[i]) if values[i] > 1 else 1)
            squares += values[i] * values[i]
        lengths[text] = math.sqrt(squares)
        for i in range(len(rows)):
            values[i] /= lengths[text]

"""The kernel that makes synthetic text. The compiler imports it, so it cannot be in the script.

Each word has an endless list of habitual followers, and takes the k-th with a chance that falls as a power
of k. A follower is fixed by a hash of the word and k: it picks a class that suits the word's class, and
then a rank in that class by another power law. So there is no last word or bigram, and no table to keep.
"""

import numpy as np

from wordkin.core.arrays import Bytes
from wordkin.kernels.decorators import inline, kernel

CLASSES = 1000
# These four make the numbers of words and bigrams close to those of English at 1 and 13 million tokens.
SPREAD, TAIL = 0.018, 1.8
HABITS, HABIT_TAIL = 5.0, 4.0
TOKENS_PER_SENTENCE = 22
LONGEST_WORD = 24


@inline
def mixed(bits):
    """SplitMix64."""
    bits = np.uint64(bits) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@inline
def uniform(bits):
    return (np.int64(bits >> np.uint64(12)) + 1) * 2.0**-52


@inline
def follower(word, habit):
    """A word is rank * CLASSES + class. The first classes are common and small, as function words are."""
    bits = mixed(mixed(word) + np.uint64(habit))
    taste = np.int64(1 / uniform(bits)) + (habit > 30) * habit % 64
    share = uniform(mixed(mixed(word % CLASSES) + np.uint64(taste)))
    number = np.int64(CLASSES * 0.999999 * share**3)
    rank = SPREAD * (0.1 + min(number, 30)) * (uniform(mixed(bits)) ** -TAIL - 1)
    return np.int64(min(rank, 1e12)) * CLASSES + number


@inline
def spell(word, text, end):
    """Its digits in base 26, and up to three more letters for a word that is not among the first."""
    rest, padding = word, (word > 5) * (1 + (word * 7 >> 2) % 3)
    for _ in range(padding):
        text[end], end = 65 + word % 26, end + 1
    while True:
        text[end], end, rest = 97 + rest % 26, end + 1, rest // 26
        if not rest:
            return end


@kernel
def write_block(seed: int, tokens: int, text: Bytes) -> int:
    end, word, state = 0, -1, mixed(seed)
    for token in range(tokens):
        state = mixed(state + np.uint64(token))
        word = follower(word, np.int64(min(HABITS * (uniform(state) ** -HABIT_TAIL - 1), 1e15)))
        end = spell(word, text, end) + 1
        is_last = state % np.uint64(TOKENS_PER_SENTENCE) == 0 or token == tokens - 1
        text[end - 1], word = (10, -1) if is_last else (32, word)
    return end

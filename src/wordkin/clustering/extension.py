"""`extend_classes` finds a class for each word that the classes lack, by its contexts and its spelling."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from wordkin.classes.class_file import Classes
from wordkin.classes.word_classes import WordClasses, as_word_classes, by_falling_count
from wordkin.clustering.exchange.search import new_exchange
from wordkin.clustering.exchange.spelling_prior import PRIOR_WEIGHT
from wordkin.clustering.exchange.sweeps import Exchange
from wordkin.clustering.given import count_given, read_given
from wordkin.clustering.job import check_class_limit
from wordkin.clustering.options import ClassesAndTextOptions
from wordkin.clustering.tables import FIRST_CLASS, UNASSIGNED
from wordkin.core.arrays import Ints
from wordkin.core.errors import suspicion
from wordkin.core.options import with_options
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, pack
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Text
from wordkin.kernels import lanes

_PASSES = 2
"""In the second pass, all of a word's neighbours have classes."""
_SMOOTHING = 30.0
"""So many tokens are added to each class, in the average word's contexts, as the text may be one line."""


@with_options
def extend_classes(classes: Classes, text: Text, **options: Unpack[ClassesAndTextOptions]) -> WordClasses:
    """Give each new word of a text the class that best suits its neighbours and its spelling.

    No old word moves, and no class is opened or renamed, so whatever was trained on the old classes still
    fits the new ones.

    Args:
        classes: A class file, or any mapping from words to class numbers.
        text: The text with the new words, in any form that `count` takes. If it is short, add the text that
            the classes were made from, or spelling all but decides.
        **options: The keywords of `ClassesAndTextOptions`.

    Returns:
        New classes, with the old words and the new.

    Example:
        >>> old = {"the": 0, "a": 0, "cat": 1, "dog": 1, "naps": 2, "eats": 2}
        >>> lines = ["the cat naps", "a dog eats", "the wolf eats", "a wolf naps"] * 5
        >>> wordkin.extend_classes(old, [line.split() for line in lines]).kin("wolf")
        ('cat', 'dog')
    """
    old, progress = as_word_classes(read_given(classes, options)), options["progress"]
    check_class_limit(len(old.members))
    counts = count_given(text, old, options)
    new = [number for number, word in enumerate(counts.words) if word not in old]
    is_word_list = counts.tokens == counts.sentences  # Then spelling is all that there is to go by.
    if len(new) == len(counts.words) and not (is_word_list or options["as_is"]):
        raise suspicion(
            "None of the text's words has a class, so spelling alone would decide",
            "Name the text that the classes were made from too",
        )
    log.info(f"Adding {plural(len(new), 'new word')} to the {len(old):,} that have classes.")
    members = {number: list(words) for number, words in old.members.items()}
    with Workers(options["threads"]) as workers:
        exchange = _with_old_words(counts, old, workers)
        _place(exchange, np.array(new, np.int64), progress)
    numbers = list(members)
    for word, slot in zip(new, exchange.class_of[new].tolist(), strict=True):
        members[numbers[slot - FIRST_CLASS]].append(counts.words[word])
    count_of = None if old.counts is None else counts.of_words() | dict(old.counts)
    return by_falling_count(members, count_of, old.tree(progress), old.origin)


def _with_old_words(counts: Counts, old: WordClasses, workers: Workers) -> Exchange:
    """Set up an exchange with the old words in their classes, and the new ones unassigned.

    The old words that the text lacks are there too, with no bigrams, since their spellings count.
    """
    words = tuple(dict.fromkeys([*counts.words, *old]))
    symbols = np.append(np.arange(counts.rare), [len(words), len(words) + 1])
    bigrams = Bigrams(
        pack(symbols[counts.bigrams.left], symbols[counts.bigrams.right]), counts.bigrams.counts
    )
    exchange = new_exchange(
        "exchange", replace(counts, words=words, bigrams=bigrams), len(old.members), workers, spelling=True
    )
    slot_of = {number: slot for slot, number in enumerate(old.members, FIRST_CLASS)}
    slots = np.array([slot_of[old[word]] if word in old else UNASSIGNED for word in words])
    exchange.move(np.arange(len(words)), slots)
    return exchange


def _place(exchange: Exchange, words: Ints, progress: OnProgress) -> None:
    """Take each block of new words out of their classes, and put them where screening scores them highest."""
    blocks = exchange.split_into_blocks(words) * _PASSES
    for done, block in enumerate(blocks, 1):
        exchange.move(block.words, np.full(len(block.words), UNASSIGNED))
        exchange.take_snapshot(prior_weight=PRIOR_WEIGHT)
        _smooth(exchange)
        exchange.move(block.words, exchange.screen(block).targets)
        progress(Progress("Placing new words", done / len(blocks), f"{len(words):,} in all"))


def _smooth(exchange: Exchange) -> None:
    """Add pseudo-counts, without which the class that the text shows least of would fit every word best."""
    sizes = exchange.partition.sizes + 1
    shares = np.append(np.repeat(sizes / sizes.sum(), 2), 1 / len(sizes))
    for rows in exchange.snapshot.rows:
        lanes.add_to_halves(rows, _SMOOTHING * shares[:, None])
    exchange.snapshot.sizes[:] += _SMOOTHING

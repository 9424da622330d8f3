"""`extend_classes`: a class for each word that the classes lack, by its contexts and its spelling."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wordkin.classes.class_file import given_classes
from wordkin.classes.word_classes import WordClasses, as_word_classes, by_falling_count
from wordkin.clustering.exchange.search import new_exchange
from wordkin.clustering.exchange.spelling_prior import PRIOR_WEIGHT
from wordkin.clustering.exchange.sweeps import Exchange
from wordkin.clustering.job import check_limit
from wordkin.clustering.tables import FIRST_CLASS, HELD
from wordkin.core.arrays import Ints
from wordkin.core.errors import suspicion
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, pack
from wordkin.counting.count import count_for_classes
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Inputs, Text
from wordkin.kernels import lanes
from wordkin.text.tokenizing import TextSettings

_PASSES = 2
"""In the second, all of a word's neighbours have classes."""
_SMOOTHING = 30.0
"""Tokens added to each class, in the contexts of the average word. The text may be a single line."""


def extend_classes(
    classes: Mapping[str, int] | FilePath,
    text: Text,
    *,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> WordClasses:
    """Add the words of `text` that `classes` lack. No old word moves, and no class is opened or renamed."""
    old = as_word_classes(given_classes(classes, classes_encoding, as_is))
    check_limit(len(old.members))
    inputs, settings = Inputs(text, encoding, as_is=as_is), TextSettings(bool(lowercase), bool(tokenize))
    counts = count_for_classes(old, inputs, settings, min_count, threads, progress)
    new = [number for number, word in enumerate(counts.words) if word not in old]
    is_word_list = counts.tokens == counts.sentences  # Then spelling is all that there is to go by.
    if len(new) == len(counts.words) and not (is_word_list or as_is):
        raise suspicion(
            "None of the text's words has a class, so spelling alone would decide",
            "Name the text that the classes were made from too",
        )
    log.info(f"Adding {plural(len(new), 'new word')} to the {len(old):,} that have classes.")
    members = {number: list(words) for number, words in old.members.items()}
    with Workers(threads) as workers:
        exchange = _with_old_words(counts, old, workers)
        _place(exchange, np.array(new, np.int64), progress)
    numbers = list(members)
    for word, slot in zip(new, exchange.class_of[new].tolist(), strict=True):
        members[numbers[slot - FIRST_CLASS]].append(counts.words[word])
    count_of = None if old.counts is None else counts.of_words() | dict(old.counts)
    return by_falling_count(members, count_of, old.tree(progress), old.origin)


def _with_old_words(counts: Counts, old: WordClasses, workers: Workers) -> Exchange:
    """The old words that the text lacks are there too, with no bigrams, since their spellings count."""
    words = tuple(dict.fromkeys([*counts.words, *old]))
    symbols = np.append(np.arange(counts.rare), [len(words), len(words) + 1])
    bigrams = Bigrams(
        pack(symbols[counts.bigrams.left], symbols[counts.bigrams.right]), counts.bigrams.counts
    )
    exchange = new_exchange(
        "exchange", replace(counts, words=words, bigrams=bigrams), len(old.members), workers, spelling=True
    )
    slot_of = {number: slot for slot, number in enumerate(old.members, FIRST_CLASS)}
    slots = np.array([slot_of[old[word]] if word in old else HELD for word in words])
    exchange.move(np.arange(len(words)), slots)
    return exchange


def _place(exchange: Exchange, words: Ints, progress: OnProgress) -> None:
    blocks = exchange.deal(words) * _PASSES
    for done, block in enumerate(blocks, 1):
        exchange.move(block.words, np.full(len(block.words), HELD))
        exchange.take_snapshot(pull=PRIOR_WEIGHT)
        _smooth(exchange)
        exchange.move(block.words, exchange.screen(block).targets)
        progress(Progress("Placing new words", done / len(blocks), f"{len(words):,} in all"))


def _smooth(exchange: Exchange) -> None:
    """Without this, the class that the text shows least of would fit every word best."""
    sizes = exchange.census.sizes + 1
    shares = np.append(np.repeat(sizes / sizes.sum(), 2), 1 / len(sizes))
    for rows in exchange.snapshot.rows:
        lanes.add_to_halves(rows, _SMOOTHING * shares[:, None])
    exchange.snapshot.sizes[:] += _SMOOTHING

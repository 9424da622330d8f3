"""Counting the words and bigrams of a text. Memory grows with the distinct ones, and not with its length."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.memory import Budget
from wordkin.core.options import with_options
from wordkin.core.paging import give_back
from wordkin.core.progress import OnProgress, plural
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import adjacent_pairs
from wordkin.counting.counts import Counts
from wordkin.counting.dask_client import connected
from wordkin.counting.inputs import Inputs, Text, reading_of, require_same_tokenizer
from wordkin.counting.options import LargeCountOptions
from wordkin.counting.ranking import ranking_of, ranking_with_minimum, renumbered
from wordkin.counting.raw_counts import RawCounts
from wordkin.counting.remote import CountRequest, count_remotely
from wordkin.counting.tally import Tally
from wordkin.text.mismatch import KnownWords
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import LINE_END

_TOKENS_PER_TASK = 1 << 19
_TOKENIZER_BYTES_PER_THREAD = 40_000_000


@with_options
def count(text: Text, **options: Unpack[LargeCountOptions]) -> Counts:
    """Count the words and bigrams of a text.

    A line is a sentence, and words are split at ASCII white space. A bigram is a pair of adjacent words.
    Several inputs are summed. Counts that are the only input keep the `lowercase`, `tokenize`, `tokenizer`
    and `min_count` that they were made with, though `min_count` may be raised.

    Args:
        text: A path, `Counts`, a list of those, or sentences as lists of words.
        **options: The keywords of `LargeCountOptions`.

    Returns:
        The counts, which stand in for the text wherever the order of its words does not matter.

    Example:
        >>> counts = wordkin.count([["the", "cat", "naps"], ["the", "dog", "naps"]])
        >>> counts.tokens, counts.words
        (6, ('naps', 'the', 'cat', 'dog'))
    """
    settings = TextSettings(bool(options["lowercase"]), bool(options["tokenize"]))
    min_count, reading = options["min_count"], reading_of(options)
    budget, progress = Budget(options["memory"]), options["progress"]
    with Workers(options["threads"]) as workers:
        if options["scheduler"] is None:
            return count_inputs(Inputs(text, reading), settings, min_count, workers, progress, budget)
        with connected(options["scheduler"]) as client:
            counts = count_remotely(client, text, CountRequest(settings, min_count, reading), progress)
            return counts.gathered(workers, budget, progress)


def count_inputs(
    inputs: Inputs,
    settings: TextSettings,
    min_count: int | None,
    workers: Workers,
    progress: OnProgress,
    budget: Budget | None = None,
) -> Counts:
    """Count on this machine as `count` does, for a caller that has its own inputs and threads."""
    budget = budget or Budget()
    raw, reading = RawCounts(workers, budget), inputs.reading
    if reading.tokenizer:
        job = f"Tokenizing on {plural(workers.threads, 'thread')}"
        budget.hold("tokenizer", _TOKENIZER_BYTES_PER_THREAD * workers.threads, job, "lower `threads`")
    raw.add_text(inputs.chunks(), progress)
    if len(inputs.names) == len(inputs.saved_counts) == 1:
        [(name, saved)] = inputs.saved_counts
        settings = settings.union(saved.settings)
        reading = reading._replace(tokenizer=reading.tokenizer or saved.tokenizer)
        if (settings, reading.tokenizer) == (saved.settings, saved.tokenizer):
            return _with_minimum(saved, int(min_count or saved.min_count), name, workers, budget)
    for name, saved in inputs.saved_counts:
        require_same_tokenizer(name, saved, reading)
        raw.add_counts(name, saved, settings)
    raw.apply_settings(settings)
    min_count = int(min_count or 1)
    words, numbers, rare_words = ranking_of(raw.vocabulary, raw.frequencies(), min_count, inputs.describe())
    bigrams = renumbered(raw.bigrams.drain(), numbers, workers, budget)
    return Counts(words, settings, min_count, rare_words, bigrams, tokenizer=reading.tokenizer)


def count_for_classes(
    classes: Mapping[str, int],
    inputs: Inputs,
    settings: TextSettings,
    min_count: int | None,
    threads: int | None,
    progress: OnProgress,
) -> Counts:
    """Count a text whose words will be looked up in classes, and so must be spelled as theirs are."""
    inputs.check_against(KnownWords("the classes", classes, settings))
    with Workers(threads) as workers:
        return count_inputs(inputs, settings, min_count, workers, progress)


def _with_minimum(saved: Counts, min_count: int, name: str, workers: Workers, budget: Budget) -> Counts:
    """Apply another minimum count to saved counts. Their bigrams are copied only if some word drops out."""
    words, numbers, rare_words = ranking_with_minimum(saved, min_count, name)
    if len(words) == len(saved.words):
        return saved if min_count == saved.min_count else replace(saved, min_count=min_count)
    bigrams = renumbered(saved.bigrams.pieces(), numbers, workers, budget)
    return Counts(words, saved.settings, min_count, rare_words, bigrams, tokenizer=saved.tokenizer)


def count_sequence(
    symbols: UInt32s, names: Sequence[str], words: Ints, workers: Workers, budget: Budget | None = None
) -> Counts:
    """Count a text whose words are numbers already, with `LINE_END` before and after each sentence.

    `names` spells each number. `words` lists the numbers to keep, by falling count, and the rest are rare.
    """
    rare, boundary = len(words), len(words) + 1
    numbers = np.full(len(names), rare, np.uint32)
    numbers[words], numbers[LINE_END] = np.arange(len(words)), boundary
    pieces = (
        symbols[start : start + _TOKENS_PER_TASK + 1] for start in range(0, len(symbols), _TOKENS_PER_TASK)
    )
    tally = Tally(workers, budget)
    for table in workers.map(lambda piece: adjacent_pairs(piece, numbers), pieces):
        tally.add([table])
        give_back(symbols)
    kept = tuple(names[word] for word in words.tolist())
    rare_words = len(names) - 1 - len(words)  # LINE_END has a name too, but is no word.
    return Counts(kept, TextSettings(), min_count=1, rare_words=rare_words, bigrams=tally.result())

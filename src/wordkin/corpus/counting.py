"""Counting the words and bigrams of any amount of text, in memory that follows the distinct ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.errors import require_at_least
from wordkin.core.memory import Budget, Size
from wordkin.core.progress import OnProgress, ignore_progress
from wordkin.core.remote import Scheduler, connected
from wordkin.core.threads import Workers
from wordkin.corpus.bigrams import adjacent_pairs
from wordkin.corpus.counts import Counts
from wordkin.corpus.mismatch import KnownWords
from wordkin.corpus.ranking import raised_minimum, ranking_of, renumbered
from wordkin.corpus.raw_counts import RawCounts
from wordkin.corpus.remote_counting import Request, count_remotely
from wordkin.corpus.tally import Tally
from wordkin.corpus.text import Inputs, Text
from wordkin.text.spelling import TextSettings
from wordkin.text.vocabulary import LINE_END

_TOKENS_PER_TASK = 1 << 19


def count(
    text: Text,
    *,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    memory: Size | None = None,
    scheduler: Scheduler | None = None,
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Counts:
    """Count words and bigrams. A line is a sentence, and words are split at ASCII white space.

    Words seen fewer than `min_count` times (by default, once) become one token. Counts that are the
    only input keep their own settings, and may be given a higher minimum. Several inputs are summed.
    Bigrams that do not fit in `memory` go to temporary files. With a `scheduler`, Dask's workers count.
    A file that is plainly no running text, such as JSON Lines or a table, is refused unless `as_is`.
    """
    settings, budget = TextSettings(bool(lowercase), bool(tokenize)), Budget(memory)
    with Workers(threads) as workers:
        if scheduler is None:
            return count_inputs(
                Inputs(text, encoding, as_is=as_is), settings, min_count, workers, progress, budget
            )
        with connected(scheduler) as client:
            counts = count_remotely(client, text, Request(settings, min_count, encoding, as_is), progress)
            return counts.gathered(workers, budget, progress)


def count_inputs(
    inputs: Inputs,
    settings: TextSettings,
    min_count: int | None,
    workers: Workers,
    progress: OnProgress,
    budget: Budget | None = None,
) -> Counts:
    """`count`, for a caller that has more to do with the inputs."""
    if min_count is not None:
        require_at_least(1, min_count, "--min-count")
    raw = RawCounts(workers, budget := budget or Budget())
    raw.add_text(inputs.chunks(), progress)
    if len(inputs.names) == len(inputs.counted) == 1:
        name, saved = inputs.counted[0]
        settings = settings.union(saved.settings)
        if settings == saved.settings:
            return _with_minimum(saved, int(min_count or saved.min_count), name, workers, budget)
    for name, saved in inputs.counted:
        raw.add_counts(name, saved, settings)
    raw.respell(settings)
    min_count = int(min_count or 1)
    words, numbers, rare_words = ranking_of(raw.vocabulary, raw.frequencies(), min_count, inputs.describe())
    return Counts(
        words, settings, min_count, rare_words, renumbered(raw.bigrams.drain(), numbers, workers, budget)
    )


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
    words, numbers, rare_words = raised_minimum(saved, min_count, name)
    if len(words) == len(saved.words):
        return saved if min_count == saved.min_count else replace(saved, min_count=min_count)
    bigrams = renumbered(saved.bigrams.pieces(), numbers, workers, budget)
    return Counts(words, saved.settings, min_count, rare_words, bigrams)


def count_sequence(symbols: UInt32s, names: Sequence[str], words: Ints, workers: Workers) -> Counts:
    """Of numbered text with a 0 around each sentence. `words` are the symbols to keep, by falling count."""
    numbers = np.full(len(names), len(words), np.uint32)
    numbers[words], numbers[LINE_END] = np.arange(len(words)), len(words) + 1
    pieces = (
        symbols[start : start + _TOKENS_PER_TASK + 1] for start in range(0, len(symbols), _TOKENS_PER_TASK)
    )
    tally = Tally(workers)
    tally.add(workers.map(lambda piece: adjacent_pairs(piece, numbers), pieces))
    kept = tuple(names[word] for word in words.tolist())
    return Counts(kept, TextSettings(), 1, len(names) - 1 - len(words), tally.result())

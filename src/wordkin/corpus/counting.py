"""Counting the words and bigrams of any amount of text, in memory that follows the distinct ones."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.errors import InputError, require_at_least
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.core.threads import Workers
from wordkin.corpus.bigrams import Bigrams, adjacent_pairs, pack, sorted_bigrams
from wordkin.corpus.counts import Counts
from wordkin.corpus.ranking import RawCounts, ranked, respelled, with_minimum
from wordkin.corpus.spelling import TextSettings
from wordkin.corpus.tally import Tally
from wordkin.corpus.text import Inputs, Text
from wordkin.corpus.vocabulary import LINE_END, Vocabulary

_TOKENS_PER_TASK = 1 << 19


def count(
    text: Text,
    *,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Counts:
    """Count words and bigrams. A line is a sentence, and words are split at ASCII white space.

    Words seen fewer than `min_count` times (by default, once) become one token. Counts that are the
    only input keep their own settings, and may be given a higher minimum. Several inputs are summed.
    """
    settings, inputs = TextSettings(bool(lowercase), bool(tokenize)), Inputs(text, encoding)
    with Workers(threads) as workers:
        return count_inputs(inputs, settings, min_count, workers, progress)


def count_inputs(
    inputs: Inputs, settings: TextSettings, min_count: int | None, workers: Workers, progress: OnProgress
) -> Counts:
    """`count`, for a caller that has more to do with the inputs."""
    if min_count is not None:
        require_at_least(1, min_count, "--min-count")
    raw = RawCounts(Vocabulary(), Tally(workers))
    raw.bigrams.add(_count_chunks(inputs.chunks(), raw.vocabulary, workers, progress))
    if len(inputs.names) == len(inputs.counted) == 1:
        _, saved = inputs.counted[0]
        settings = settings.union(saved.settings)
        if settings == saved.settings:
            return with_minimum(saved, int(min_count or saved.min_count), inputs.describe(), workers)
    for name, saved in inputs.counted:
        _check_reusable(name, saved, settings)
        _add_counts(raw, saved)
    if any(settings):
        raw = respelled(raw, settings, workers)
    return ranked(raw, settings, int(min_count or 1), inputs.describe(), workers)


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
    return Counts(kept, tally.result(), TextSettings(), min_count=1, rare_words=len(names) - 1 - len(words))


def _count_chunks(
    chunks: Iterable[bytes], vocabulary: Vocabulary, workers: Workers, progress: OnProgress
) -> Iterator[Bigrams]:
    """Threads number each chunk's words by themselves; only its distinct words go through `vocabulary`."""
    seams = [LINE_END]

    def with_shared_numbers() -> Iterator[tuple[UInt32s, UInt32s]]:
        tokens = 0
        for symbols, words in workers.map(_encode_alone, chunks):
            if len(symbols):
                renumbering = np.insert(vocabulary.encode(words), 0, LINE_END)
                seams.extend(renumbering[symbols[[0, -1]]].tolist())
                tokens += int(np.count_nonzero(symbols))
                progress(Progress("Counting", None, f"{tokens:,} tokens"))
                yield symbols, renumbering

    yield from workers.map(lambda chunk: adjacent_pairs(*chunk), with_shared_numbers())
    # Each chunk's last symbol and the next one's first are a bigram too, unless both end lines.
    across = pack(np.array(seams[:-1:2], np.int64), np.array(seams[1::2], np.int64))
    across = across[across != pack(LINE_END, LINE_END)]
    yield sorted_bigrams(across, np.ones_like(across))


def _encode_alone(chunk: bytes) -> tuple[UInt32s, bytes]:
    vocabulary = Vocabulary()
    return vocabulary.encode(chunk), vocabulary.as_text()


def _check_reusable(name: str, saved: Counts, settings: TextSettings) -> None:
    if saved.rare_words:
        raise InputError(
            f"{name}: these counts lack the words under --min-count {saved.min_count}, so they cannot be "
            "respelled or added to other input. Count the text again."
        )
    if settings.union(saved.settings) != settings:
        raise InputError(
            f"{name}: these counts were made with {saved.settings.flags()}. Pass the same here, so that "
            "all inputs agree."
        )


def _add_counts(raw: RawCounts, saved: Counts) -> None:
    numbers = np.full(saved.boundary + 1, LINE_END)
    numbers[: saved.rare] = raw.vocabulary.encode(" ".join(saved.words).encode())
    raw.bigrams.add_renumbered(saved.bigrams.pieces(), numbers, numbers)

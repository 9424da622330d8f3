"""Counting on a Dask cluster: ranges of files are counted apart, and renumbered once the words are ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import is_archive_file, read_archive
from wordkin.core.arrays import Ints
from wordkin.core.memory import Budget
from wordkin.core.progress import OnProgress, Progress, ignore_progress, plural
from wordkin.core.reading import open_source
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, pack
from wordkin.counting.counts import Counts, counts_from
from wordkin.counting.dask_client import Client, Future, results
from wordkin.counting.inputs import Inputs, Text, TextReading, require_same_tokenizer
from wordkin.counting.ranges import FileRange, ranges_of
from wordkin.counting.ranking import pooled_numbers, ranking_of, ranking_with_minimum
from wordkin.counting.raw_counts import RawCounts
from wordkin.counting.shards import ShardedCounts, sharded
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import LINE_END, Vocabulary

_BYTES_PER_SHARD = 2_000_000_000
"""There is a shard for this much text, which has some 30 million distinct bigrams."""
_BIGRAMS_PER_SLICE = 10_000_000
"""One task reads this many bigrams of saved counts."""
_SLICES_PER_SHARD = 3
_FAN_IN = 8
"""One task sums at most this many word lists."""


class CountRequest(NamedTuple):
    """The options of counting that the workers need."""

    settings: TextSettings
    min_count: int | None
    reading: TextReading


@dataclass(frozen=True)
class _CountedWords:
    """The distinct words of some ranges, numbered from 1, and their counts."""

    text: bytes
    """The words are in UTF-8, and each is followed by a space."""
    frequencies: Ints


_RangeCounts = tuple[_CountedWords, Bigrams]
"""A counted range is its words, and its bigrams in the numbers of those words."""
_KeptWords = tuple[bytes, int]
"""A ranking travels as the kept words in order, with spaces between them, and the number of rare ones."""


def count_remotely(client: Client, text: Text, request: CountRequest, progress: OnProgress) -> ShardedCounts:
    """Count files on a cluster, and leave their bigrams there."""
    threads = sum(client.nthreads().values()) or 1
    settings, reading = request.settings, request.reading
    # Where a sentence of prose starts depends on the text before it, which another range would lack.
    ranges = ranges_of(text, reading.encoding, wanted=2 * threads, stay_whole=reading.finds_sentences)
    if len(ranges) == 1 and is_archive_file(ranges[0].path):
        saved = _read_counts(ranges[0])
        settings = settings.union(saved.settings)
        reading = reading._replace(tokenizer=reading.tokenizer or saved.tokenizer)
        request = request._replace(settings=settings, reading=reading)
        if (settings, reading.tokenizer) == (saved.settings, saved.tokenizer):
            return _shard_saved_counts(client, ranges[0], saved, request.min_count, threads)

    parts = [client.submit(_count_range, each, request, pure=False) for each in ranges]
    word_lists = [client.submit(_words_of, part, pure=False) for part in parts]
    _wait_for(client, word_lists, progress)
    while len(word_lists) > _FAN_IN:
        groups = (word_lists[start : start + _FAN_IN] for start in range(0, len(word_lists), _FAN_IN))
        word_lists = [client.submit(_merge_word_lists, *group, pure=False) for group in groups]

    name = ranges[0].path if ranges[0].path == ranges[-1].path else "the input"
    min_count = int(request.min_count or 1)
    ranking = client.submit(_rank_words, min_count, name, *word_lists, pure=False)
    tables = [client.submit(_in_final_numbers, part, ranking, pure=False) for part in parts]
    [(kept_text, rare_words)] = results(client, [ranking])
    words = tuple(kept_text.decode().split(" "))

    text_bytes = sum(each.file_size for each in ranges if each.start == 0)
    shard_count = max(threads, -(-text_bytes // _BYTES_PER_SHARD))
    shards = sharded(client, tables, symbols=len(words) + 2, shards=shard_count)
    return ShardedCounts(words, settings, min_count, rare_words, client, shards, tokenizer=reading.tokenizer)


def _wait_for(client: Client, futures: Sequence[Future], progress: OnProgress) -> None:
    """Wait for tasks in order, so that of several faults the first is reported, as in a local run."""
    # A task's fault passes to the tasks that depend on it, so its large result need not be fetched.
    signals = [client.submit(bool, future, pure=False) for future in futures]
    for done, signal in enumerate(signals, start=1):
        results(client, [signal])
        progress(Progress("Counting", done / len(futures), plural(len(futures), "part")))


def _count_range(part: FileRange, request: CountRequest) -> _RangeCounts:
    settings, reading = request.settings, request.reading
    # As in a local run, only a file's start tells what kind of file it is.
    reading = reading._replace(as_is=reading.as_is or part.start > 0, threads=1)
    with part.opened(reading.encoding) as source, Workers(threads=1) as workers:
        inputs, raw = Inputs(source, reading), RawCounts(workers, Budget())
        raw.add_text(inputs.chunks(), ignore_progress)
        for name, saved in inputs.saved_counts:
            require_same_tokenizer(name, saved, reading)
            raw.add_counts(name, saved, settings)
        raw.apply_settings(settings)
        return _CountedWords(raw.vocabulary.as_text(), raw.frequencies()), raw.bigrams.result()


def _words_of(part: _RangeCounts) -> _CountedWords:
    words, _ = part
    return words


def _sum_frequencies(word_lists: Sequence[_CountedWords]) -> tuple[Vocabulary, Ints]:
    """Number the words of several lists in one vocabulary, and add up their counts."""
    vocabulary = Vocabulary()
    numbers = [np.insert(vocabulary.encode(words.text), 0, LINE_END) for words in word_lists]
    frequencies = np.zeros(len(vocabulary) + 1, np.int64)
    for own, words in zip(numbers, word_lists, strict=True):
        frequencies[own] += words.frequencies
    return vocabulary, frequencies


def _merge_word_lists(*word_lists: _CountedWords) -> _CountedWords:
    vocabulary, frequencies = _sum_frequencies(word_lists)
    return _CountedWords(vocabulary.as_text(), frequencies)


def _rank_words(min_count: int, name: str, *word_lists: _CountedWords) -> _KeptWords:
    ranking = ranking_of(*_sum_frequencies(word_lists), min_count, name)
    return " ".join(ranking.words).encode(), ranking.rare_words


def _in_final_numbers(part: _RangeCounts, kept: _KeptWords) -> Bigrams:
    """Renumber a range's bigrams by the ranks of their words in the whole text."""
    (words, table), (kept_text, _) = part, kept
    # The kept words get the first numbers of a new vocabulary, so any later number is a rare word's.
    vocabulary = Vocabulary()
    rare = len(vocabulary.encode(kept_text))
    boundary = rare + 1
    numbers = np.minimum(vocabulary.encode(words.text).astype(np.int64) - 1, rare)
    return _renumbered_unsorted(table, np.insert(numbers, LINE_END, boundary))


def _renumbered_unsorted(table: Bigrams, numbers: Ints) -> Bigrams:
    """Renumber a table, and leave it to the shards to sort the pairs and to sum those that repeat."""
    return Bigrams(pack(numbers[table.left], numbers[table.right]), table.counts)


def _read_counts(file: FileRange) -> Counts:
    with open_source(file.path) as source:
        return counts_from(read_archive(source))


def _shard_saved_counts(
    client: Client, file: FileRange, saved: Counts, min_count: int | None, threads: int
) -> ShardedCounts:
    """Have the workers read a file of counts in slices. Its words are ranked already."""
    min_count = int(min_count or saved.min_count)
    words, _, rare_words = ranking_with_minimum(saved, min_count, file.path)
    sizes = {"words": len(saved.words), "kept": len(words)}
    tables = [
        client.submit(_read_slice, file, start, start + _BIGRAMS_PER_SLICE, **sizes, pure=False)
        for start in range(0, saved.distinct_bigrams, _BIGRAMS_PER_SLICE)
    ]
    shard_count = max(threads, len(tables) // _SLICES_PER_SHARD)
    shards = sharded(client, tables, symbols=len(words) + 2, shards=shard_count)
    return ShardedCounts(
        words, saved.settings, min_count, rare_words, client, shards, tokenizer=saved.tokenizer
    )


def _read_slice(file: FileRange, start: int, stop: int, words: int, kept: int) -> Bigrams:
    """Read some of the bigrams in a file of counts, and make all but the first `kept` of its words rare."""
    with file.opened("utf-8") as source:
        arrays = read_archive(source, verify=False).arrays  # The client has verified it.
    table = Bigrams(arrays["pairs"], arrays["counts"]).part(start, stop)
    return _renumbered_unsorted(table.copy(), pooled_numbers(words, kept))

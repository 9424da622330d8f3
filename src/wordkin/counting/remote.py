"""Counting on a Dask cluster: ranges of files are counted apart, and renumbered once the words are ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import is_archive_file, read_archive
from wordkin.core.arrays import Ints
from wordkin.core.errors import require_at_least
from wordkin.core.memory import Budget
from wordkin.core.progress import OnProgress, Progress, ignore_progress, plural
from wordkin.core.reading import open_source
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, pack
from wordkin.counting.counts import Counts, counts_from
from wordkin.counting.dask_client import Client, Future, results
from wordkin.counting.inputs import Inputs, Text
from wordkin.counting.ranges import Range, ranges_of
from wordkin.counting.ranking import pooling, raised_minimum, ranking_of
from wordkin.counting.raw_counts import RawCounts
from wordkin.counting.shards import ShardedCounts, sharded
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import LINE_END, Vocabulary

_BYTES_PER_SHARD = 2_000_000_000
"""Of text, which give some 30 million distinct bigrams."""
_BIGRAMS_PER_SLICE = 10_000_000
_FAN_IN = 8


class Request(NamedTuple):
    settings: TextSettings
    min_count: int | None
    encoding: str
    as_is: bool = False


@dataclass(frozen=True)
class _Words:
    text: bytes
    """Each is followed by a space. They are numbered from 1."""
    frequencies: Ints


def count_remotely(client: Client, text: Text, request: Request, progress: OnProgress) -> ShardedCounts:
    if request.min_count is not None:
        require_at_least(1, request.min_count, "--min-count")
    threads = sum(client.nthreads().values()) or 1
    ranges = ranges_of(text, request.encoding, 2 * threads)
    if len(ranges) == 1 and is_archive_file(ranges[0].path):
        saved = _saved(ranges[0])
        request = request._replace(settings=request.settings.union(saved.settings))
        if request.settings == saved.settings:
            return _from_saved(client, ranges[0], saved, request.min_count, threads)
    parts = [client.submit(_count_range, each, request, pure=False) for each in ranges]
    lists = [client.submit(_words_of, part, pure=False) for part in parts]
    _wait_for(client, lists, progress)
    while len(lists) > _FAN_IN:
        groups = (lists[start : start + _FAN_IN] for start in range(0, len(lists), _FAN_IN))
        lists = [client.submit(_joined, *group, pure=False) for group in groups]
    name = ranges[0].path if ranges[0].path == ranges[-1].path else "the input"
    min_count = int(request.min_count or 1)
    kept = client.submit(_kept_words, min_count, name, *lists, pure=False)
    tables = [client.submit(_renumbered, part, kept, pure=False) for part in parts]
    text, rare_words = results(client, [kept])[0]
    words = tuple(text.decode().split(" "))
    size = sum(each.file_size for each in ranges if not each.start)
    shards = sharded(client, tables, len(words) + 2, max(threads, -(-size // _BYTES_PER_SHARD)))
    return ShardedCounts(words, request.settings, min_count, rare_words, client, shards)


def _wait_for(client: Client, futures: Sequence[Future], progress: OnProgress) -> None:
    """In order, so that of several faults the first is reported, as in a local run."""
    receipts = [client.submit(bool, future, pure=False) for future in futures]
    for done, receipt in enumerate(receipts, start=1):
        results(client, [receipt])
        progress(Progress("Counting", done / len(futures), plural(len(futures), "part")))


def _count_range(part: Range, request: Request) -> tuple[_Words, Bigrams]:
    settings, encoding = request.settings, request.encoding
    # As in a local run, only a file's start tells what kind of file it is.
    as_is = request.as_is or part.start > 0
    with part.opened(encoding) as source, Workers(1) as workers:
        inputs, raw = Inputs(source, encoding, as_is=as_is), RawCounts(workers, Budget())
        raw.add_text(inputs.chunks(), ignore_progress)
        for name, saved in inputs.counted:
            raw.add_counts(name, saved, settings)
        raw.respell(settings)
        return _Words(raw.vocabulary.as_text(), raw.frequencies()), raw.bigrams.result()


def _words_of(part: tuple[_Words, Bigrams]) -> _Words:
    return part[0]


def _summed(lists: Sequence[_Words]) -> tuple[Vocabulary, Ints]:
    vocabulary = Vocabulary()
    numbers = [np.insert(vocabulary.encode(words.text), 0, LINE_END) for words in lists]
    frequencies = np.zeros(len(vocabulary) + 1, np.int64)
    for own, words in zip(numbers, lists, strict=True):
        frequencies[own] += words.frequencies
    return vocabulary, frequencies


def _joined(*lists: _Words) -> _Words:
    vocabulary, frequencies = _summed(lists)
    return _Words(vocabulary.as_text(), frequencies)


def _kept_words(min_count: int, name: str, *lists: _Words) -> tuple[bytes, int]:
    """In their order, and how many are left out."""
    ranking = ranking_of(*_summed(lists), min_count, name)
    return " ".join(ranking.words).encode(), ranking.rare_words


def _renumbered(part: tuple[_Words, Bigrams], kept: tuple[bytes, int]) -> Bigrams:
    (words, table), vocabulary = part, Vocabulary()
    rare = len(vocabulary.encode(kept[0]))
    numbers = np.minimum(vocabulary.encode(words.text).astype(np.int64) - 1, rare)
    return _in_numbers(table, np.insert(numbers, LINE_END, rare + 1))


def _in_numbers(table: Bigrams, numbers: Ints) -> Bigrams:
    """Not sorted, and with repeats, which the shards will sum."""
    return Bigrams(pack(numbers[table.left], numbers[table.right]), table.counts)


def _saved(file: Range) -> Counts:
    with open_source(file.path) as source:
        return counts_from(read_archive(source))


def _from_saved(
    client: Client, file: Range, saved: Counts, min_count: int | None, threads: int
) -> ShardedCounts:
    min_count = int(min_count or saved.min_count)
    words, _, rare_words = raised_minimum(saved, min_count, file.path)
    parts = [
        (start, start + _BIGRAMS_PER_SLICE) for start in range(0, saved.distinct_bigrams, _BIGRAMS_PER_SLICE)
    ]
    tables = [client.submit(_slice, file, *part, len(words), saved.rare, pure=False) for part in parts]
    shards = sharded(client, tables, len(words) + 2, max(threads, len(parts) // 3))
    return ShardedCounts(words, saved.settings, min_count, rare_words, client, shards)


def _slice(file: Range, start: int, stop: int, kept: int, words: int) -> Bigrams:
    with file.opened("utf-8") as source:
        arrays = read_archive(source, verify=False).arrays  # The client has verified it.
    table = Bigrams(arrays["pairs"], arrays["counts"]).part(start, stop)
    return _in_numbers(table.copy(), pooling(words, kept))

"""This module estimates the memory of training, and chooses between working in memory and on disk.

The sizes are a little above the peaks that were measured on English and on synthetic text.
"""

import math
from collections.abc import Iterable

from wordkin.core.arrays import UInt32s
from wordkin.core.memory import Budget
from wordkin.core.paging import is_mapped
from wordkin.core.progress import plural
from wordkin.core.threads import usable_cores
from wordkin.counting.inputs import CHUNK_BYTES

_BYTES_PER_WORD, _BYTES_PER_WORD_AND_MODEL = 200, 50
_BYTES_PER_LISTED_WORD = 160
_LIST_BYTES_PER_LINE, _LIST_BYTES_PER_BYTE = 140, 12
"""Parsing a list takes this much besides its words, and Python gives little of it back."""
_READING_BYTES_PER_BYTE, _READING_BYTES_PER_CHARACTER = 16, 48
_TOKENIZER_BYTES_PER_THREAD = 40_000_000
_SHARE_FOR_THREADS = 1 / 3
"""Unless the user sets their number, threads may take this share of what is free to read the text."""
_SHARE_FOR_TEXT = 1 / 20
"""A text stays in memory up to this share of what is free. Holding some of it out takes several copies."""
_HELD_OUT_BYTES, _HELD_OUT_BYTES_PER_MODEL = 100, 32

_COUNTING_BYTES_PER_TOKEN = 50
_SHARED_BYTES_PER_NGRAM, _UNSHARED_BYTES_PER_NGRAM = 17, 26
"""A model takes more if its contexts are not its events, as they then have a table of their own."""

_LEAST_BLOCK, _BEST_BLOCK = 1 << 16, 1 << 19
_MOST_RUNS = 2000
"""A level is read in about runs x runs pieces, so a very long text needs long runs."""
_BYTES_PER_PIECE = 160
_TASK_BYTES_PER_TOKEN, _TASK_BYTES_PER_WORD = 80, 30
_WAITING_TASKS = 2
"""Besides one for each thread, there is a task that is being stored, and one that waits."""


def default_threads(budget: Budget, characters: bool, has_tokenizer: bool) -> int:
    """Choose a thread for each core, or fewer if the budget is too small for so many."""
    each = _reading_bytes(CHUNK_BYTES, 1, characters, has_tokenizer)
    return max(1, min(usable_cores(), int(budget.free * _SHARE_FOR_THREADS / each)))


def hold_word_list(budget: Budget, content: bytes) -> None:
    """Allow for the file of `vocab`, before it is parsed."""
    lines = content.count(b"\n")
    size = _LIST_BYTES_PER_LINE * lines + _LIST_BYTES_PER_BYTE * len(content)
    job, cure = f"Reading the {plural(lines, 'line')} of `vocab`", "give a shorter `vocab`"
    hold_listed_words(budget, lines)
    budget.hold("word list", size, job, cure)


def hold_listed_words(budget: Budget, words: int) -> None:
    """Allow for the words of `classes` and `vocab`."""
    job = f"Training with {plural(words, 'listed word')}" if words else "Training"
    cure = "give fewer `classes` or a shorter `vocab`" if words else "leave `memory` out"
    budget.hold("listed words", _BYTES_PER_LISTED_WORD * words, job, cure)


def hold_reading(
    budget: Budget, text_bytes: int, threads: int, characters: bool, has_tokenizer: bool
) -> None:
    """Allow for the chunks of text that are being read, each of which has whole lines."""
    size = _reading_bytes(text_bytes, threads, characters, has_tokenizer)
    job = f"Reading the text on {plural(threads, 'thread')}"
    budget.hold("reading", size, job, _or_fewer_threads("split any very long lines", threads))


def hold_words(budget: Budget, words: int) -> None:
    """Allow for the distinct words of a text, which cannot go to disk."""
    job = f"Reading the first {plural(words, 'distinct word')}"
    budget.hold("words", _BYTES_PER_WORD * words, job, "use less text")


def room_for_text(budget: Budget) -> float:
    """Tell how many bytes of a numbered text to keep in memory."""
    return budget.free * _SHARE_FOR_TEXT


def hold_text(budget: Budget, name: str, symbols: UInt32s) -> None:
    """Allow for a numbered text, unless it is on disk."""
    budget.hold(name, 0 if is_mapped(symbols) else symbols.nbytes, "Holding the text", "use less text")


def hold_views(budget: Budget, words: int, models: int) -> None:
    """Allow for each model's class and emission of each word."""
    job = f"Training {plural(models, 'model')} of {plural(words, 'word')}"
    budget.hold("views", _BYTES_PER_WORD_AND_MODEL * words * models, job, "raise `min_count`")


def hold_held_out(budget: Budget, tokens: int, models: int) -> None:
    """Allow for each model's probability of each held-out token."""
    job = f"Trying {plural(models, 'model')} on {plural(tokens, 'held-out token')}"
    size = tokens * (_HELD_OUT_BYTES + _HELD_OUT_BYTES_PER_MODEL * models)
    budget.hold("held-out text", size, job, "give a shorter `dev`")


def fits_in_memory(budget: Budget, tokens: int, models: Iterable[tuple[int, bool]]) -> bool:
    """Tell whether some models are sure to fit in memory together, even if every n-gram is new.

    Each comes as its order, and whether its contexts and events share a table.
    """
    sizes = [
        order * (_SHARED_BYTES_PER_NGRAM if is_shared else _UNSHARED_BYTES_PER_NGRAM)
        for order, is_shared in models
    ]
    # A model is there twice while its levels are joined.
    return tokens * (_COUNTING_BYTES_PER_TOKEN + sum(sizes) + max(sizes)) <= budget.free


def block_on_disk(budget: Budget, tokens: int, words: int, threads: int) -> int:
    """Choose how many tokens a thread works on at a time, and refuse the job if no number fits."""
    least = max(_LEAST_BLOCK, math.ceil(tokens / _MOST_RUNS))
    block = max(least, _BEST_BLOCK)
    while block // 2 >= least and _disk_bytes(block, tokens, words, threads) > budget.free:
        block //= 2
    job = f"Training on {plural(tokens, 'token')} with {plural(threads, 'thread')}"
    budget.hold(
        "blocks", _disk_bytes(block, tokens, words, threads), job, _or_fewer_threads("use less text", threads)
    )
    return block


def _or_fewer_threads(cure: str, threads: int) -> str:
    return f"lower `threads`, or {cure}" if threads > 1 else cure


def _reading_bytes(text_bytes: int, threads: int, characters: bool, has_tokenizer: bool) -> int:
    size = text_bytes * (_READING_BYTES_PER_CHARACTER if characters else _READING_BYTES_PER_BYTE)
    return size + (_TOKENIZER_BYTES_PER_THREAD * threads if has_tokenizer else 0)


def _disk_bytes(block: int, tokens: int, words: int, threads: int) -> int:
    task = _TASK_BYTES_PER_TOKEN * block + _TASK_BYTES_PER_WORD * words
    return task * (threads + _WAITING_TASKS) + _BYTES_PER_PIECE * math.ceil(tokens / block) ** 2

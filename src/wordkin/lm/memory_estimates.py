"""This module estimates the memory of training, and chooses between working in memory and on disk.

The sizes are a little above the peaks that were measured on English and on synthetic text.
"""

import math
from collections.abc import Sequence

from wordkin.core.arrays import UInt32s
from wordkin.core.memory import Budget
from wordkin.core.paging import is_mapped
from wordkin.core.progress import plural

_BYTES_PER_WORD, _BYTES_PER_WORD_AND_MODEL = 200, 50
_BYTES_PER_LISTED_WORD = 160
_READING_BYTES_PER_BYTE = 16
_TOKENIZER_BYTES_PER_THREAD = 40_000_000
_SHARE_FOR_TEXT = 1 / 20
"""A text stays in memory up to this share of what is free. Holding some of it out takes several copies."""
_HELD_OUT_BYTES, _HELD_OUT_BYTES_PER_MODEL = 100, 32

_COUNTING_BYTES_PER_TOKEN, _BYTES_PER_TOKEN_AND_ORDER = 50, 24
"""In memory, these are for the worst case, in which every n-gram is new."""

_LEAST_BLOCK, _BEST_BLOCK = 1 << 16, 1 << 19
_MOST_RUNS = 2000
"""A level is read in about runs x runs pieces, so a very long text needs long runs."""
_BYTES_PER_PIECE = 160
_TASK_BYTES_PER_TOKEN, _TASK_BYTES_PER_WORD = 80, 30
_WAITING_TASKS = 2
"""Besides one for each thread, there is a task that is being stored, and one that waits."""

_FEWER_THREADS = "lower `threads`"


def hold_listed_words(budget: Budget, words: int) -> None:
    """Allow for the words of `classes` and `vocab`."""
    job = f"Training with {plural(words, 'listed word')}" if words else "Training"
    cure = "give fewer `classes` or a shorter `vocab`" if words else "leave `memory` out"
    budget.hold("listed words", _BYTES_PER_LISTED_WORD * words, job, cure)


def hold_reading(budget: Budget, text_bytes: int, threads: int, has_tokenizer: bool) -> None:
    """Allow for the chunks of text that are being read, each of which has whole lines."""
    size = _READING_BYTES_PER_BYTE * text_bytes
    size += _TOKENIZER_BYTES_PER_THREAD * threads if has_tokenizer else 0
    job = f"Reading the text on {plural(threads, 'thread')}"
    budget.hold("reading", size, job, f"{_FEWER_THREADS}, or split any very long lines")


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


def fits_in_memory(budget: Budget, tokens: int, orders: Sequence[int]) -> bool:
    """Tell whether models of these orders are sure to fit in memory together."""
    return tokens * (_COUNTING_BYTES_PER_TOKEN + _BYTES_PER_TOKEN_AND_ORDER * sum(orders)) <= budget.free


def block_on_disk(budget: Budget, tokens: int, words: int, threads: int) -> int:
    """Choose how many tokens a thread works on at a time, and refuse the job if no number fits."""
    least = max(_LEAST_BLOCK, math.ceil(tokens / _MOST_RUNS))
    block = max(least, _BEST_BLOCK)
    while block // 2 >= least and _disk_bytes(block, tokens, words, threads) > budget.free:
        block //= 2
    job = f"Training on {plural(tokens, 'token')} with {plural(threads, 'thread')}"
    budget.hold(
        "blocks", _disk_bytes(block, tokens, words, threads), job, f"{_FEWER_THREADS} or use less text"
    )
    return block


def _disk_bytes(block: int, tokens: int, words: int, threads: int) -> int:
    task = _TASK_BYTES_PER_TOKEN * block + _TASK_BYTES_PER_WORD * words
    return task * (threads + _WAITING_TASKS) + _BYTES_PER_PIECE * math.ceil(tokens / block) ** 2

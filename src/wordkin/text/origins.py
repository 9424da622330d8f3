"""Where labelled words came from, so that a mistake can be shown at the place where it can be mended."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.mistakes import CONTEXT_WORDS, Mistake
from wordkin.text.columns import Column, Sentences, joined_columns


class Origins(NamedTuple):
    """Origins give each token's file and line, or for data in memory the place of its sentence."""

    files: Column | None
    """Data in memory has none."""
    numbers: Ints
    """These are lines from 1, or places of sentences from 0."""

    def selected(self, is_kept: Bools) -> "Origins":
        """Keep some of the tokens."""
        return Origins(self.files and self.files.selected(is_kept), self.numbers[is_kept])


def origins_in_file(name: str, lines: Ints) -> Origins:
    """Make the origins of tokens that are on these lines of a file."""
    return Origins(Column([name], np.zeros(len(lines), np.uint32)), lines)


def origins_in_memory(lengths: Iterable[int]) -> Origins:
    """Make the origins of the tokens of sentences that have these lengths."""
    repeats = np.fromiter(lengths, np.int64)
    return Origins(None, np.repeat(np.arange(len(repeats)), repeats))


def joined_origins(parts: Sequence[Origins]) -> Origins:
    """Put the origins of several files, or of several parts of one, end to end."""
    files = joined_columns([part.files for part in parts if part.files])
    return Origins(files, np.concatenate([np.zeros(0, np.int64), *(part.numbers for part in parts)]))


def words_between(sentences: Sentences, start: int, stop: int) -> str:
    """Write the words of some tokens. Tokens that are only features have none."""
    if not sentences.columns:
        return ""
    return " ".join(sentences.words.taken(np.arange(start, stop)).tolist())


def located(mistake: Mistake, sentences: Sentences, origins: Origins, start: int, stop: int) -> Mistake:
    """Fill in the words, the context and the origin of a mistake about the tokens from `start` to `stop`."""
    sentence = int(sentences.starts.searchsorted(start, "right")) - 1
    first, end = sentences.starts[sentence : sentence + 2].tolist()
    mistake = mistake._replace(
        text=words_between(sentences, start, stop),
        before=words_between(sentences, max(first, start - CONTEXT_WORDS), start),
        after=words_between(sentences, stop, min(end, stop + CONTEXT_WORDS)),
        word=start - first,
    )
    files, number = origins.files, int(origins.numbers[start])
    if files is None:
        return mistake._replace(item=number)
    return mistake._replace(file=files.values[files.numbers[start]], line=number)

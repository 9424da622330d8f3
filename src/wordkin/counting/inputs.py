"""Text in the forms that callers give it, cut into chunks that threads can count."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, starmap
from typing import Any

from wordkin.core.archive import is_archive, read_archive
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, Source, open_source, text_blocks
from wordkin.counting.counts import Counts, counts_from
from wordkin.formats.inputs import as_line, in_chunks, is_path, paths_of
from wordkin.formats.plain_text import require_plain_text
from wordkin.text.mismatch import KnownWords, first_tokens, require_same_spelling

Text = FilePath | Source | Counts | Iterable[FilePath | Counts] | Iterable[Sequence[str]]
"""A text is a file of text or counts, `Counts`, several of those, or sentences as lists of words."""

CHUNK_BYTES = 1 << 21

_FILE_OR_COUNTS = (str, os.PathLike, Source, Counts)


class Inputs:
    """A reader that makes one pass over a `Text`.

    Attributes:
        files: The paths among the inputs.
        as_is: Whether to accept a file that is plainly not running text, such as a table.
        names: What messages call each input. `chunks` fills this in as it goes.
        saved_counts: The name and `Counts` of each input that was counted already. `chunks` fills this in
            too, as such an input has no text to yield.
    """

    def __init__(self, text: Text, encoding: str, *, as_is: bool = False) -> None:
        self._files_and_counts, self._sentences = _split_off_sentences(text)
        self._known: list[KnownWords] = []
        self._encoding = Encoding(encoding)
        self.files = paths_of(filter(is_path, self._files_and_counts))
        self.as_is = as_is
        self.names: list[str] = []
        self.saved_counts: list[tuple[str, Counts]] = []

    def check_against(self, known: KnownWords) -> None:
        """Unless `as_is`, refuse each input whose start turns out to be spelled unlike the known words."""
        if not self.as_is:
            self._known.append(known)

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        """Yield the text as UTF-8, in chunks that are cut at white space after about `size` bytes.

        Every file and every sentence ends with a line end.
        """
        size = size or CHUNK_BYTES
        for item in self._files_and_counts:
            if isinstance(item, Counts):
                self.names.append("the counts")
                self._add_counts("the counts", item)
            else:
                yield from self._file_chunks(item, size)
        if self._sentences is not None:
            self.names.append("the sentences")
            chunks = in_chunks(starmap(as_line, enumerate(self._sentences, start=1)), size)
            first = next(chunks)
            self._check_spelling("the sentences", first)
            yield first
            yield from chunks

    def running_text(self, size: int | None = None) -> Iterator[bytes]:
        """Yield `chunks` to a caller that needs the words in their order, and so cannot use counts."""
        self._encoding = self._encoding._replace(counts_lines=True)
        for chunk in self.chunks(size):
            if self.saved_counts:
                break
            yield chunk
        if self.saved_counts:
            name, _ = self.saved_counts[0]
            raise InputError(
                f"{name}: these are counts, which do not keep the order of words. Give the text."
            )

    def describe(self) -> str:
        """Name the inputs in a message that is about them all."""
        return self.names[0] if len(self.names) == 1 else "the input"

    def _file_chunks(self, file: FilePath | Source, size: int) -> Iterator[bytes]:
        with nullcontext(file) if isinstance(file, Source) else open_source(file) as source:
            self.names.append(source.name)
            if is_archive(source):
                self._add_counts(source.name, counts_from(read_archive(source)))
            else:
                chunks = in_chunks(text_blocks(source, self._encoding), size)
                first = next(chunks)
                if not self.as_is:
                    require_plain_text(source.name, first)
                self._check_spelling(source.name, first)
                yield first
                yield from chunks

    def _check_spelling(self, name: str, start: bytes) -> None:
        for known in self._known:
            require_same_spelling(name, first_tokens(start), known)

    def _add_counts(self, name: str, counts: Counts) -> None:
        for known in self._known:
            require_same_spelling(name, counts.of_words(), known)
        self.saved_counts.append((name, counts))


def _split_off_sentences(text: Text) -> tuple[list[Any], Iterator[Any] | None]:
    """Separate the files and counts at the start of a text from its sentences, if it has any."""
    if isinstance(text, _FILE_OR_COUNTS):
        return [text], None
    try:
        items = iter(text)
    except TypeError:
        raise InputError(
            f"Expected a text, found {excerpt(str(text))}. Give a path, or sentences as lists of words."
        ) from None
    files_and_counts: list[Any] = []
    for item in items:
        if not isinstance(item, _FILE_OR_COUNTS):
            return files_and_counts, chain([item], items)
        files_and_counts.append(item)
    return files_and_counts, None

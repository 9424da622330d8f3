"""Text in the forms that callers give it, cut into chunks that threads can count."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import nullcontext
from itertools import chain, starmap
from typing import Any

from wordkin.core.archive import is_archive, read_archive
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, Source, open_source, text_blocks
from wordkin.counting.counts import Counts, counts_from
from wordkin.formats.inputs import find_white_space, in_chunks, is_path, paths_of
from wordkin.formats.plain_text import require_plain_text
from wordkin.text.mismatch import KnownWords, first_tokens, require_same_spelling

Text = FilePath | Source | Counts | Iterable[FilePath | Counts] | Iterable[Sequence[str]]
"""A file of text or counts, by name or open, `Counts`, several of those, or sentences as lists of words."""

CHUNK_BYTES = 1 << 21

_WHOLE = (str, os.PathLike, Source, Counts)
_SENTENCE_HINT = "Give each sentence as a list of words, such as line.split()."


class Inputs:
    """One pass over a `Text`. After `chunks` has run, the attributes say what else it met."""

    def __init__(self, text: Text, encoding: str, *, as_is: bool = False) -> None:
        """Unless `as_is`, a file that is plainly no running text is refused."""
        items = iter([text] if isinstance(text, _WHOLE) else text)
        wholes: list[Any] = []
        for item in items:
            if not isinstance(item, _WHOLE):
                items = chain([item], items)
                break
            wholes.append(item)
        self.files = paths_of(filter(is_path, wholes))
        self._wholes, self._sentences, self.as_is = wholes, items, as_is
        self._known: list[KnownWords] = []
        self._encoding = Encoding(encoding)
        self.names: list[str] = []
        self.counted: list[tuple[str, Counts]] = []
        """The inputs that were counts already, by name."""

    def check_against(self, known: KnownWords) -> None:
        """Unless `as_is`, refuse each input whose start turns out to be spelled unlike the known words."""
        if not self.as_is:
            self._known.append(known)

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        """UTF-8 text cut at white space after `size` bytes. Every file and sentence ends with a line end."""
        size = size or CHUNK_BYTES
        for item in self._wholes:
            if isinstance(item, Counts):
                self.names.append("the counts")
                self._add_counts("the counts", item)
            else:
                yield from self._file_chunks(item, size)
        for first in self._sentences:
            self.names.append("the sentences")
            lines = starmap(as_line, enumerate(chain([first], self._sentences), start=1))
            chunks = in_chunks(lines, size)
            self._check_spelling("the sentences", start := next(chunks))
            yield start
            yield from chunks

    def running_text(self, size: int | None = None) -> Iterator[bytes]:
        """`chunks`, for a caller that needs the words in their order."""
        self._encoding = self._encoding._replace(counts_lines=True)
        for chunk in self.chunks(size):
            if self.counted:
                break
            yield chunk
        for name, _ in self.counted:
            raise InputError(
                f"{name}: these are counts, which do not keep the order of words. Give the text."
            )

    def describe(self) -> str:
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
        self.counted.append((name, counts))


def as_line(number: int, sentence: Any) -> bytes:
    if isinstance(sentence, str):
        raise InputError(f"sentence {number} is the string {excerpt(sentence)}. {_SENTENCE_HINT}")
    if isinstance(sentence, Mapping | Set):
        raise InputError(f"sentence {number} is a {type(sentence).__name__}. {_SENTENCE_HINT}")
    try:
        words = list(sentence)
        line = f"{' '.join(words)}\n".encode()
    except TypeError:
        raise InputError(f"sentence {number} is not a list of strings. {_SENTENCE_HINT}") from None
    except UnicodeEncodeError:
        raise InputError(f"sentence {number} holds a lone surrogate. Check how it was decoded.") from None
    if not all(words) or find_white_space("".join(words)):
        culprit = next(word for word in words if not word or find_white_space(word))
        raise InputError(
            f"sentence {number} has the word {excerpt(culprit)}, but a word cannot be empty or hold "
            "white space. Split it, drop it, or join its parts with an underscore."
        )
    return line

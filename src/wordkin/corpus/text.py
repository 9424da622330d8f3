"""Text in the forms that callers give it, cut into chunks that threads can count."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import nullcontext
from itertools import chain, starmap
from typing import Any

from wordkin.core.archive import is_archive, read_archive
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, Source, open_source, text_blocks
from wordkin.corpus.counts import Counts, counts_from

Text = FilePath | Source | Counts | Iterable[FilePath | Counts] | Iterable[Sequence[str]]
"""A file of text or counts, by name or open, `Counts`, several of those, or sentences as lists of words."""

CHUNK_BYTES = 1 << 21

_WHOLE = (str, os.PathLike, Source, Counts)
_WHITE_SPACE = " \t\n\r\v\f"
_FIND_WHITE_SPACE = re.compile(f"[{_WHITE_SPACE}]").search
_FIND_CONLLU_ROW = re.compile(
    rb"(?m)^1\t\S+\t\S+\t([A-Z]+|_)\t\S+\t(_|\S+=\S+)\t([0-9]+|_)(\t\S+){3}$"
).search
_SENTENCE_HINT = "Give each sentence as a list of words, such as line.split()."


class Inputs:
    """One pass over a `Text`. After `chunks` has run, the attributes say what else it met."""

    def __init__(self, text: Text, encoding: str, option: str | None = "--encoding") -> None:
        items = iter([text] if isinstance(text, _WHOLE) else text)
        wholes: list[Any] = []
        for item in items:
            if not isinstance(item, _WHOLE):
                items = chain([item], items)
                break
            wholes.append(item)
        self.files: list[FilePath] = [item for item in wholes if not isinstance(item, Source | Counts)]
        for path in self.files:  # Miss the last file now, and not after counting the others.
            require_file(path)
        self._wholes, self._sentences = wholes, items
        self._encoding = Encoding(encoding, option)
        self.names: list[str] = []
        self.counted: list[tuple[str, Counts]] = []
        """The inputs that were counts already, by name."""

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        """UTF-8 text cut at white space after `size` bytes. Every file and sentence ends with a line end."""
        size = size or CHUNK_BYTES
        for item in self._wholes:
            if isinstance(item, Counts):
                self.names.append("the counts")
                self.counted.append(("the counts", item))
            else:
                yield from self._file_chunks(item, size)
        for first in self._sentences:
            self.names.append("the sentences")
            yield from in_chunks(starmap(as_line, enumerate(chain([first], self._sentences), start=1)), size)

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
                self.counted.append((source.name, counts_from(read_archive(source))))
            else:
                chunks = in_chunks(text_blocks(source, self._encoding), size)
                _refuse_treebank(first := next(chunks), source.name)
                yield first
                yield from chunks


def _refuse_treebank(start: bytes, name: str) -> None:
    if _FIND_CONLLU_ROW(start, 0, 1 << 12):
        raise InputError(
            f"{name}: this is CoNLL-U, but plain text is needed here, with a sentence on each line. "
            "To get that, run: sed -n 's/^# text = //p' FILE"
        )


def require_file(path: Any, hint: str = "In Python, give a sentence as a list of words.") -> None:
    if path != "-" and not os.path.lexists(path):
        name = os.fspath(path)
        if _FIND_WHITE_SPACE(name):
            raise InputError(f"{excerpt(name, 300)}: no such file. Check the path. ({hint})")
        raise InputError(f"{name}: no such file. Check the path.")


def in_chunks(blocks: Iterable[bytes], least: int) -> Iterator[bytes]:
    waiting: list[bytes] = []
    size, last = 0, b"\n"
    for block in filter(None, blocks):
        size, last = size + len(block), block[-1:]
        if size >= least and (cut := max(map(block.rfind, _WHITE_SPACE.encode())) + 1):
            yield b"".join([*waiting, block[:cut]])
            waiting, size = [block[cut:]], 0
        else:
            waiting.append(block)
    yield b"".join([*waiting, b"" if last == b"\n" else b"\n"])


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
    if not all(words) or _FIND_WHITE_SPACE("".join(words)):
        culprit = next(word for word in words if not word or _FIND_WHITE_SPACE(word))
        raise InputError(
            f"sentence {number} has the word {excerpt(culprit)}, but a word cannot be empty or hold "
            "white space. Split it, drop it, or join its parts with an underscore."
        )
    return line

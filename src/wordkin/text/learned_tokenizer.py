"""The tokenizer that any reader of text can be given, and that a model keeps in its file.

It is an annotator's segmenter, whose code is in a higher layer than its users. So they know it only as a
`Tokenizer`, and `_implementation` alone imports that code, once there is a tokenizer to open.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from wordkin.core.reading import FilePath

if TYPE_CHECKING:
    from wordkin.core.archive import Archive, Contents, Format
    from wordkin.text.document import Document

WORD_JOINER = "_"
"""This is written for each space inside a word."""
SECTION = "tokenizer"
"""A file keeps its tokenizer in the section of this name."""
VERSION_WITH_TOKENIZER = 3
"""Every kind of file has kept a tokenizer since this version. A reader of older ones would pass over it."""

_OPTIONS = "tokenizer", "source_tokenizer", "target_tokenizer"


class Tokenizer(ABC):
    """A tokenizer splits raw text into sentences and words. Two are equal if they have learned the same.

    All but `segment` give the words with a space between each two, and `WORD_JOINER` for any inside one.
    """

    @abstractmethod
    def segment(self, text: str, *, line_is_sentence: bool = False) -> Document:
        """Make a document of a text. Unlike the other methods, this takes the whole text at once."""

    @abstractmethod
    def split_prose(self, blocks: Iterable[bytes], threads: int | None) -> Iterator[bytes]:
        """Yield a line for each sentence of a text in UTF-8, as `wordkin tokenize` writes them."""

    @abstractmethod
    def split_lines(self, chunks: Iterable[bytes], threads: int | None) -> Iterator[bytes]:
        """Yield exactly one line for each line of a text in UTF-8, which ends with a line end."""

    @abstractmethod
    def split_texts(self, texts: Sequence[str]) -> list[str]:
        """Split each of some texts as one sentence."""

    @abstractmethod
    def suits(self, text: str) -> bool:
        """Tell whether a text is written as the tokenizer's language is: with spaces, or in its script."""

    @abstractmethod
    def require_suitable(self, name: str, text: str, option: str = "tokenizer") -> None:
        """Refuse the start of an input if it plainly does not suit the tokenizer, which `option` names."""

    @abstractmethod
    def contents(self) -> Contents:
        """Give the settings and arrays that store the tokenizer."""

    def split_tokens(self, lines: bytes, is_word: Callable[[str], bool]) -> bytes:
        """Split each token of some lines by itself, unless it is a word already."""
        tokens = [token for token in dict.fromkeys(lines.split()) if not is_word(token.decode())]
        split = map(str.encode, self.split_texts(list(map(bytes.decode, tokens))))
        words_of = dict(zip(tokens, split, strict=True))
        return b"\n".join(
            b" ".join([words_of.get(token) or token for token in line.split()]) for line in lines.split(b"\n")
        )


class HasSegmenter(Protocol):
    """This is all that the lower layers know of an `Annotator`."""

    @property
    def segmenter(self) -> object: ...


GivenTokenizer = FilePath | HasSegmenter | Tokenizer
"""A user gives an annotator, or the path of one or of any file that keeps a tokenizer."""


def given_tokenizer(given: GivenTokenizer | None) -> Tokenizer | None:
    """Open the value of an option such as `tokenizer`."""
    if given is None or isinstance(given, Tokenizer):
        return given
    return cast(Tokenizer, _implementation().open_tokenizer(given))


def chosen_tokenizer(options: Mapping[str, Any], kept: Tokenizer | None) -> Tokenizer | None:
    """Choose what splits the input of a model: a tokenizer that is given, or else the one that it keeps."""
    return given_tokenizer(options["tokenizer"]) or (None if options["pretokenized"] else kept)


def tokenizer_files(options: Mapping[str, object]) -> list[FilePath]:
    """List the files that some options name as tokenizers, which no output may replace."""
    return [given for given in map(options.get, _OPTIONS) if isinstance(given, str | os.PathLike)]


def stored_tokenizer(archive: Archive, section: str = SECTION) -> Tokenizer | None:
    """Read and check a tokenizer that `write_with_tokenizers` stored, if there is one."""
    if section not in archive.settings:
        return None
    return cast(Tokenizer, _implementation().tokenizer_from(archive.section(section)))


def write_with_tokenizers(
    path: FilePath,
    file_format: Format,
    contents: Contents,
    *,
    plain_version: int = 2,
    **tokenizers: Tokenizer | None,
) -> None:
    """Write a file that has a section for each tokenizer. With none, it has the older `plain_version`."""
    from wordkin.core.archive import nested, write_archive  # It loads NumPy, which `meaning` does without.

    sections = {name: each.contents() for name, each in tokenizers.items() if each is not None}
    if not sections:
        file_format = file_format._replace(version=plain_version)
    (settings, arrays), (more_settings, more_arrays) = contents, nested(sections)
    write_archive(path, file_format, settings | more_settings, arrays | more_arrays)


def _implementation() -> Any:
    return import_module("wordkin.annotation.tokenizer")

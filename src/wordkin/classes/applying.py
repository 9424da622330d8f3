"""`apply_classes`: from a text to the same text in classes, as a stream."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from wordkin.classes.class_file import given_classes
from wordkin.classes.word_classes import WordClasses, as_word_classes
from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.core.reading import FilePath
from wordkin.core.writing import check_destination, writing
from wordkin.counting.inputs import Inputs, Text
from wordkin.text.mismatch import KnownWords
from wordkin.text.tokenizing import TextSettings

_CHUNK_BYTES = 1 << 16
_MOST_REMEMBERED = 1 << 18
# No UTF-8 text holds these bytes.
_LINE_END, _UNKNOWN = b"\xff", b"\xfe"


class Coverage(NamedTuple):
    tokens: int
    unknown: int
    """How many of the tokens have no class."""


def apply_classes(
    classes: Mapping[str, int] | FilePath,
    text: Text,
    output: FilePath,
    *,
    unknown: str = "<unk>",
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    progress: OnProgress = ignore_progress,
) -> Coverage:
    """Write the text line for line, with each word's class in its place, or `unknown` if it has none."""
    if (unknown_label := unknown.encode(errors="surrogateescape")).split() != [unknown_label]:
        raise InputError(f"--unknown must be one token with no white space, but is {excerpt(unknown)}.")
    inputs = Inputs(text, encoding, as_is=as_is)
    check_destination(output, inputs.files if isinstance(classes, Mapping) else [classes, *inputs.files])
    classes = as_word_classes(given_classes(classes, classes_encoding, as_is))
    settings = TextSettings(lowercase, tokenize)
    inputs.check_against(KnownWords("the classes", classes, settings))
    labels = _Labels(classes, settings)
    tokens = unknowns = 0
    with writing(output) as write:
        for chunk in _as_lines(map(labels.apply, inputs.running_text(_CHUNK_BYTES))):
            tokens, unknowns = tokens + len(chunk.split()), unknowns + chunk.count(_UNKNOWN)
            write(chunk.replace(_UNKNOWN, unknown_label))
            progress(Progress("Applying the classes", None, f"{tokens:,} tokens"))
    return Coverage(tokens, unknowns)


class _Labels(dict[bytes, bytes]):
    """The labels of the words that each token stands for, worked out when it is first seen."""

    def __init__(self, classes: WordClasses, settings: TextSettings) -> None:
        self._classes, self._settings = classes, settings
        self._label_of = {number: (classes.label(number) or "0").encode() for number in classes.members}

    def __missing__(self, token: bytes) -> bytes:
        if token == _LINE_END:
            return b"\n"
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        numbers = map(self._classes.get, self._settings.apply(token.decode()))
        self[token] = b" ".join([_UNKNOWN if n is None else self._label_of[n] for n in numbers])
        return self[token]

    def apply(self, chunk: bytes) -> bytes:
        return b" ".join(map(self.__getitem__, chunk.replace(b"\n", b" " + _LINE_END + b" ").split()))


def _as_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Put spaces between labels alone, also where a line runs on from one chunk to the next."""
    in_line = False
    for chunk in filter(None, chunks):
        yield (b" " * in_line + chunk).replace(b" \n", b"\n").replace(b"\n ", b"\n")
        in_line = not chunk.endswith(b"\n")

"""`apply_classes` rewrites a text in classes, as a stream."""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import NamedTuple, Unpack

from wordkin.classes.class_file import Classes, given_classes
from wordkin.classes.options import ApplyClassesOptions
from wordkin.classes.word_classes import WordClasses, as_word_classes
from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import with_options
from wordkin.core.progress import Progress
from wordkin.core.reading import FilePath
from wordkin.core.writing import check_destination, writing
from wordkin.counting.inputs import Inputs, Text, reading_of
from wordkin.text.learned_tokenizer import tokenizer_files
from wordkin.text.mismatch import KnownWords
from wordkin.text.tokenizing import TextSettings

_CHUNK_BYTES = 1 << 16
_MOST_REMEMBERED = 1 << 18
# No UTF-8 text holds these bytes.
_LINE_END, _UNKNOWN = b"\xff", b"\xfe"


class Coverage(NamedTuple):
    """How much of a text the classes covered in `apply_classes`.

    Attributes:
        tokens: How many tokens were replaced.
        unknown: How many of those had no class.
    """

    tokens: int
    unknown: int


@with_options
def apply_classes(
    classes: Classes, text: Text, output: FilePath, **options: Unpack[ApplyClassesOptions]
) -> Coverage:
    """Write a text line for line, with each word's class in its place.

    The text is streamed, so it may be of any size. Give the same `lowercase`, `tokenize` and `tokenizer` that
    the classes were made with.

    Args:
        classes: A class file, or any mapping from words to class numbers.
        text: A path, a list of paths, or sentences as lists of words.
        output: The file to write, or `"-"` for standard output.
        **options: The keywords of `ApplyClassesOptions`.

    Returns:
        The number of tokens, and how many of them had no class.

    Example:
        >>> wordkin.apply_classes({"the": 0, "cat": 1}, [["the", "cat", "naps"]], "classes.txt")
        Coverage(tokens=3, unknown=1)
        >>> from pathlib import Path
        >>> Path("classes.txt").read_text().split()
        ['0', '1', '<unk>']
    """
    unknown_label = options["unknown"].encode(errors="surrogateescape")
    if unknown_label.split() != [unknown_label]:
        raise InputError(
            f"`unknown` must be one token with no white space, but is {excerpt(options['unknown'])}."
        )
    inputs = Inputs(text, reading_of(options))
    class_files = [classes] if isinstance(classes, str | PathLike) else []
    check_destination(output, [*class_files, *inputs.files, *tokenizer_files(options)])
    classes = as_word_classes(given_classes(classes, options["classes_encoding"], options["as_is"]))
    settings = TextSettings(options["lowercase"], options["tokenize"])
    inputs.check_against(KnownWords("the classes", classes, settings))
    labels = _LabelCache(classes, settings)
    tokens = unknowns = 0
    with writing(output) as write:
        for chunk in _as_lines(map(labels.apply, inputs.running_text(_CHUNK_BYTES))):
            tokens += len(chunk.split())
            unknowns += chunk.count(_UNKNOWN)
            write(chunk.replace(_UNKNOWN, unknown_label))
            options["progress"](Progress("Applying the classes", None, f"{tokens:,} tokens"))
    return Coverage(tokens, unknowns)


class _LabelCache(dict[bytes, bytes]):
    """This maps each token to the labels of the words in it, which are worked out when it is first seen."""

    def __init__(self, classes: WordClasses, settings: TextSettings) -> None:
        self._classes, self._settings = classes, settings
        # With a single class, wcluster's bit string is empty.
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
        """Replace the tokens of a chunk with their labels. Line ends get spaces around them too."""
        return b" ".join(map(self.__getitem__, chunk.replace(b"\n", b" " + _LINE_END + b" ").split()))


def _as_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Put spaces between labels alone, also where a line runs on from one chunk to the next."""
    in_line = False
    for chunk in filter(None, chunks):
        spaced = b" " + chunk if in_line else chunk
        yield spaced.replace(b" \n", b"\n").replace(b"\n ", b"\n")
        in_line = not chunk.endswith(b"\n")

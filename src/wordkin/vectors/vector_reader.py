"""Reading vector files: word2vec's text and binary, and GloVe's text, which has no header."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, Unpack

import numpy as np

from wordkin.core.arrays import Float32s
from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import with_options
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.reading import Encoding, FilePath, Source, open_source
from wordkin.vectors.options import ReadVectorsOptions
from wordkin.vectors.vector_writer import is_named_binary
from wordkin.vectors.word_vectors import WordVectors

MOST_WORDS = 10**9
MOST_DIMENSIONS = 10**6

_HEADER = re.compile(rb"[ \t]*(-?\d{1,99})[ \t]+(-?\d{1,99})[ \t\r]*(?:\n|\Z)").match
_IS_FRACTION = re.compile(r"-?[0-9]+(\.[0-9]+|(\.[0-9]+)?[eE][-+][0-9]+)").fullmatch
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\ufffd]").search
_SHORTEST_CUT_WORD = 40
"""word2vec cuts words at 50 to 100 bytes, depending on its version."""
_LAYOUT = "Each row must be a word and its numbers, with spaces between them, as in word2vec and GloVe files."


class _MatrixShape(NamedTuple):
    """The number of rows that a file promises, and the length of each."""

    words: int | None
    """This is None if the file has no header."""
    dimensions: int


class _VectorRow(NamedTuple):
    """One row of a file, with its place for messages."""

    where: str
    word: str
    """The word is empty if the file has white space for it, or has cut it inside a character."""
    vector: Float32s


@with_options
def read_vectors(path: FilePath, **options: Unpack[ReadVectorsOptions]) -> WordVectors:
    """Read a file of word vectors in the format of word2vec, fastText or GloVe.

    What the file holds decides whether it is read as word2vec's text, which fastText's `.vec` files are
    too, as word2vec's binary, or as GloVe's text.

    Args:
        path: The file, which may be compressed.
        **options: The keywords of `ReadVectorsOptions`.

    Returns:
        The vectors, in the order of the file.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("glove.txt").write_text("cat 1 0\\ndog 0.5 2\\n")
        >>> wordkin.read_vectors("glove.txt")["dog"].tolist()
        [0.5, 2.0]
    """
    with open_source(path) as source:
        return parse_vectors(source, Encoding(options["encoding"]), options["progress"])


def given_vectors(vectors: WordVectors | FilePath, progress: OnProgress = ignore_progress) -> WordVectors:
    """Read vectors that come with a text, unless they are in memory. They are UTF-8 whatever the text is."""
    if isinstance(vectors, WordVectors):
        return vectors
    with open_source(vectors) as source:
        return parse_vectors(source, Encoding("utf-8", option=None), progress)


def parse_vectors(source: Source, encoding: Encoding, progress: OnProgress = ignore_progress) -> WordVectors:
    """Read an open file of vectors, and warn of any rows that are left out."""
    try:
        "".encode(encoding.name)
    except LookupError:
        raise InputError(
            f"`{encoding.option}` {encoding.name!r} is not a text encoding. Try utf-8."
        ) from None
    shape, rows = _binary_file(source, encoding) if _is_binary(source) else _text_file(source, encoding)
    # Memory grows with the rows that arrive, whatever the header promises.
    words: dict[str, None] = {}
    numbers, seen = bytearray(), 0
    repeated: list[_VectorRow] = []
    wordless: list[_VectorRow] = []
    with np.errstate(over="ignore"):
        for seen, row in enumerate(rows, start=1):
            _check_row(row, seen, shape)
            if not row.word:
                wordless.append(row)
            elif row.word in words:
                repeated.append(row)
            else:
                words[row.word] = None
                numbers += row.vector.tobytes()
            if seen % 10_000 == 0:
                fraction = seen / shape.words if shape.words else None
                progress(Progress("Reading vectors", fraction, f"{seen:,} words"))
    if shape.words and seen < shape.words:
        raise InputError(
            f"{source.name}:1: the header promises {plural(shape.words, 'vector')}, but the file ends after "
            f"{seen:,}. Copy it again, or mend the header if rows were dropped on purpose."
        )
    if not words or (not shape.words and all(map(_IS_FRACTION, words))):
        raise InputError(f"{source.name}: its rows have numbers but no words. {_LAYOUT}")
    if wordless:
        log.warning(
            f"{wordless[0].where}: this row's word is white space, or is cut inside a character. "
            f"Skipped {plural(len(wordless), 'such row')}."
        )
    if repeated:
        log.warning(
            f"{repeated[0].where}: {excerpt(repeated[0].word)} is listed again. Each word keeps its first "
            f"vector, which leaves out {plural(len(repeated), 'row')}."
        )
    return WordVectors(words, np.frombuffer(numbers, np.float32).reshape(len(words), -1))


def _check_row(row: _VectorRow, number: int, shape: _MatrixShape) -> None:
    if shape.words and number > shape.words:
        raise InputError(
            f"{row.where}: the header promises {plural(shape.words, 'vector')}, and this is one more. "
            "Mend the header."
        )
    if not np.isfinite(row.vector).all():
        raise InputError(
            f"{row.where}: the vector of {excerpt(row.word)} holds NaN, an infinity or a number too large "
            "for 32 bits. Drop the row, or make the vectors again."
        )


def _header_shape(header: re.Match[bytes], where: str) -> _MatrixShape:
    words, dimensions = map(int, header.groups())
    if not (0 < words <= MOST_WORDS and 0 < dimensions <= MOST_DIMENSIONS):
        raise InputError(
            f"{where}: the header promises {plural(words, 'vector')} of {plural(dimensions, 'number')}, but "
            f"the limits are 1 to {MOST_WORDS:,} and 1 to {MOST_DIMENSIONS:,}. Is this a word2vec file?"
        )
    return _MatrixShape(words, dimensions)


def _is_binary(source: Source) -> bool:
    """Tell word2vec's binary from its text, which starts with the same header.

    After the header, raw floats neither spell numbers nor pass for text.
    """
    start = source.stream.peek()
    if not (header := _HEADER(start)):
        return False
    body = start[header.end() :]
    # A number and its space take two bytes or more, and few floats could spell 40 such bytes by chance.
    _, dimensions = map(int, header.groups())
    least = min(max(2 * dimensions - 1, 1), 40)
    if re.match(rb"\s*\S+[ \t](?:[-+.\deE \t]{%d,}[\r\n]|[-+.\deE \t]{40})" % least, body):
        return False
    if is_named_binary(source.name):  # A handful of floats may pass for text.
        return True
    return bool(_CONTROL_CHARACTER(codecs.getincrementaldecoder("utf-8")("replace").decode(body)))


def _binary_file(source: Source, encoding: Encoding) -> tuple[_MatrixShape, Iterator[_VectorRow]]:
    header = _HEADER(source.stream.readline())
    assert header is not None
    shape = _header_shape(header, f"{source.name}:1")
    return shape, _binary_rows(source, encoding, shape.dimensions)


def _binary_rows(source: Source, encoding: Encoding, dimensions: int) -> Iterator[_VectorRow]:
    number = 0
    # word2vec ends each row with a newline. clustercat and gensim do not.
    while (spelling := _through_space(source.stream).lstrip(b"\r\n")) or source.stream.peek():
        number += 1
        if spelling == b" " and source.stream.peek().startswith(b" "):  # The word is itself a space.
            source.stream.read(1)
        where, numbers = f"{source.name}: binary row {number}", source.stream.read(4 * dimensions)
        if len(numbers) < 4 * dimensions:
            raise InputError(f"{where}: the file ends inside this row. Copy it again, or check its header.")
        if spelling.split() not in ([spelling[:-1]], []):
            raise InputError(f"{where}: expected a word here. The file is damaged, or its header is wrong.")
        try:
            word = _decoded(spelling.strip(), encoding.name)
        except UnicodeError:
            raise encoding.refusal(where) from None
        yield _VectorRow(where, word, np.frombuffer(numbers, "<f4").astype(np.float32))


def _decoded(spelling: bytes, encoding: str) -> str:
    """Decode a word, or return "" for one that word2vec has cut inside a character."""
    try:
        return spelling.decode(encoding)
    except UnicodeDecodeError as error:
        # A short word of ASCII letters and one other, such as "café" in Latin-1, only looks cut.
        could_be_cut = len(spelling) >= _SHORTEST_CUT_WORD or not spelling[: error.start].isascii()
        if could_be_cut and error.reason == "unexpected end of data":
            return ""
        raise


def _through_space(stream: io.BufferedReader) -> bytes:
    """Read up to and including the next space, or to the end of the file."""
    parts = []
    while (ahead := stream.peek()) and b" " not in ahead:
        parts.append(stream.read(len(ahead)))
    return b"".join([*parts, stream.read(ahead.find(b" ") + 1)])


def _text_file(source: Source, encoding: Encoding) -> tuple[_MatrixShape, Iterator[_VectorRow]]:
    """Find the shape of a text file from its header, or else from its first row, and start on its rows."""
    if b"\0\0\0\0" in source.stream.peek()[:100] or source.stream.peek().startswith((b"PK\3\4", b"\x80")):
        raise InputError(
            f"{source.name}: this is not a word2vec or GloVe file. Unpack it if it is an archive, or export "
            "it in word2vec's format if it is a model."
        )
    lines = _filled_lines(source, encoding)
    where, first = next(lines, (source.name, b""))
    fields = len(first.split())
    numbers = fields if _lacks_word(first) else fields - 1
    if header := _HEADER(first):
        shape = _header_shape(header, where)
    elif numbers > 1:  # A class file has one number to a word.
        shape, lines = _MatrixShape(None, numbers), chain([(where, first)], lines)
    else:
        found = _quoted(first) if first else "nothing"
        raise InputError(f"{where}: expected a header or a vector, found {found}. {_LAYOUT}")
    return shape, (_text_row(where, line, shape.dimensions, encoding) for where, line in lines)


def _filled_lines(source: Source, encoding: Encoding) -> Iterator[tuple[str, bytes]]:
    """Yield each line that is not blank as UTF-8, after its file and number."""
    # Bytes that do not decode pass through, because a word that is cut costs only its own row.
    with io.TextIOWrapper(source.stream, encoding.name, errors="surrogateescape") as text:
        try:
            for number, line in enumerate(text, start=1):
                where, row = f"{source.name}:{number}", line.removeprefix("\ufeff")
                if filled := row.encode(errors="surrogateescape").rstrip():
                    yield where, filled
                    if not line[-1].isspace():
                        _check_unended_row(where, filled)
        except UnicodeError:
            raise encoding.refusal(source.name) from None


def _check_unended_row(where: str, line: bytes) -> None:
    """Refuse a last row that has no line end if its last number is shorter than all of many others."""
    lengths = [len(number.lstrip(b"-")) for number in line.split()[1:]]
    if len(lengths) > 10 and lengths[-1] < min(lengths[:-1]):
        raise InputError(
            f"{where}: the file stops inside a number. Copy it again, or add a line end if it is whole."
        )
    log.warning(f"{where}: no line end follows this row, so it may be cut short.")


def _text_row(where: str, line: bytes, dimensions: int, encoding: Encoding) -> _VectorRow:
    """Parse a line. Its numbers are counted from the end, because a few of GloVe's words hold spaces."""
    word, *numbers = line.strip().rsplit(maxsplit=dimensions)
    if len(numbers) == dimensions - 1 and _lacks_word(line):
        word, numbers = b"", [word, *numbers]
    parts = word.split()
    if len(numbers) < dimensions or any(map(_is_number, parts[1:])):
        found = len(parts) - 1 + len(numbers)
        raise InputError(
            f"{where}: expected {plural(dimensions, 'number')} after {_quoted(parts[0])}, found "
            f"{found:,}. The file is cut short or damaged: copy it again, or mend the row."
        )
    try:
        return _VectorRow(
            where, _decoded(word, "utf-8"), np.fromiter(map(float, numbers), np.float32, dimensions)
        )
    except UnicodeError:
        raise encoding.refusal(where) from None
    except ValueError:
        culprit = next(field for field in numbers if not _is_number(field))
        raise InputError(f"{where}: {_quoted(culprit)} is not a number. {_LAYOUT}") from None


def _lacks_word(line: bytes) -> bool:
    """Tell whether a row starts with white space, which was its word, and has only numbers after that."""
    return line[:1].isspace() and all(map(_is_number, line.split()))


def _quoted(field: bytes) -> str:
    return excerpt(field.decode(errors="replace"))


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True

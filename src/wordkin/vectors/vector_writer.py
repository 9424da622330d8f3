"""Writing word2vec's text and binary files."""

import re
from collections.abc import Sequence
from pathlib import Path

from wordkin.core.arrays import Float32s
from wordkin.core.errors import OutputError, excerpt, require_one_of
from wordkin.core.reading import FilePath
from wordkin.core.writing import encode_lines, output_name, writing
from wordkin.vectors.algebra import blocks
from wordkin.vectors.options import VectorFormat

_UNWRITABLE = re.compile("[ \t\n\r\v\f\ud800-\udfff]").search


def is_named_binary(path: FilePath) -> bool:
    """Tell whether a name ends in .bin, or in that and one more suffix, such as .gz."""
    return ".bin" in Path(path).suffixes[-2:]


def write_vectors(
    path: FilePath, words: Sequence[str], matrix: Float32s, file_format: VectorFormat | None
) -> None:
    """Write a word2vec file. Without a format, its name decides."""
    if file_format is None:
        file_format = "binary" if is_named_binary(path) else "text"
    require_one_of(VectorFormat, file_format, "`format`")
    if culprit := next(filter(_UNWRITABLE, words), None):
        raise OutputError(
            f"{output_name(path)}: word2vec's formats cannot hold the word {excerpt(culprit)}. "
            "Drop it, or join its parts with an underscore."
        )
    encode = _binary_rows if file_format == "binary" else _text_rows
    with writing(path) as write:
        write(b"%d %d\n" % matrix.shape)
        for rows in blocks(*matrix.shape):
            write(encode(words[rows], matrix[rows]))


def _text_rows(words: Sequence[str], matrix: Float32s) -> bytes:
    numbers = " %.9g" * matrix.shape[1]  # Nine digits bring back any float32 exactly.
    rows = zip(words, matrix.tolist(), strict=True)
    return encode_lines(f"{word}{numbers % tuple(row)}\n" for word, row in rows)


def _binary_rows(words: Sequence[str], matrix: Float32s) -> bytes:
    rows = zip(words, matrix.astype("<f4"), strict=True)
    return b"".join(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in rows)

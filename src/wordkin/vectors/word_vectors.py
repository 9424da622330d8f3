"""A vector for each of a list of words."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordkin.core.arrays import Float32s
from wordkin.core.errors import InputError, excerpt, require_at_least
from wordkin.core.reading import FilePath
from wordkin.counting.summary import TextSummary
from wordkin.vectors.algebra import blocks, unit_rows
from wordkin.vectors.vector_writer import VectorFormat, write_vectors


class Neighbour(NamedTuple):
    word: str
    similarity: float
    """The cosine, from -1 to 1."""


class WordVectors(Mapping[str, Float32s]):
    """A read-only mapping from each word to its vector, made by `build_vectors` or `read_vectors`.

    To wrap vectors of your own, give distinct words and a matrix with a row for each.
    A float32 matrix is shared, not copied.
    """

    def __init__(self, words: Iterable[str], matrix: ArrayLike, *, text: TextSummary | None = None) -> None:
        self.words: Final = tuple(words)
        try:
            with np.errstate(over="ignore"):
                self._matrix = np.asarray(matrix, np.float32)
        except (TypeError, ValueError):
            raise InputError("the vectors must be rows of numbers, all of the same length.") from None
        self.text: Final = text
        """What the vectors were built from, or None for those from a file."""
        self._check()

    def _check(self) -> None:
        shape = self._matrix.shape
        if len(shape) != 2 or shape[0] != len(self.words) or 0 in shape:
            raise InputError(
                f"expected a row of numbers for each of {len(self):,} words, found shape {shape}."
            )
        for row, word in enumerate(self.words):
            if not isinstance(word, str) or not word or self._row_of[word] != row:
                raise InputError(f"words must be distinct strings, none empty, but word {row} is {word!r}.")
        if not np.isfinite([self._matrix.min(), self._matrix.max()]).all():
            word = self.words[np.isfinite(self._matrix).all(axis=1).argmin()]
            raise InputError(f"the vector of {excerpt(word)} holds NaN or an infinity. Drop or mend it.")

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @property
    def matrix(self) -> Float32s:
        """A row for each of `words`."""
        view = self._matrix.view()
        view.flags.writeable = False
        return view

    @property
    def dimensions(self) -> int:
        return int(self._matrix.shape[1])

    def __getitem__(self, word: str) -> Float32s:
        vector: Float32s = self.matrix[self._row_of[word]]
        return vector

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return self.keys() == other.keys() and all(np.array_equal(self[word], other[word]) for word in self)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words in {self.dimensions:,} dimensions>"

    def near(self, word: str, top: int = 10) -> list[Neighbour]:
        """The `top` other words with the highest cosine to this one. Ties go to the earlier word."""
        require_at_least(1, top, "--top")
        direction = unit_rows(self[word])
        if not direction.any():
            raise InputError(f"the vector of {excerpt(word)} is all zeros, so no word is near it.")
        parts = (unit_rows(self._matrix[rows]) for rows in blocks(*self._matrix.shape))
        # Unlike BLAS, einsum rounds every row alike, so equal vectors tie exactly.
        cosines = np.concatenate([np.einsum("ij,j->i", part, direction) for part in parts]).clip(-1, 1)
        best = np.argsort(-cosines, kind="stable")
        best = best[best != self._row_of[word]][:top]
        return [Neighbour(self.words[row], float(cosines[row])) for row in best]

    def save(self, path: FilePath, format: VectorFormat | None = None) -> None:
        """Write a word2vec file, "text" or "binary". By default, a name with .bin in it gets binary."""
        write_vectors(path, self.words, self._matrix, format)

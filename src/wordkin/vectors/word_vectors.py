"""Word vectors in memory, and the search for a word's nearest."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordkin.core.arrays import Float32s
from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import default_of, with_options
from wordkin.core.progress import plural
from wordkin.core.reading import FilePath
from wordkin.counting.summary import TextSummary
from wordkin.vectors.algebra import blocks, unit_rows
from wordkin.vectors.options import NeighbourCount, VectorFormat
from wordkin.vectors.vector_writer import write_vectors


class Neighbour(NamedTuple):
    """One of the words that `WordVectors.near` finds.

    Attributes:
        word: The word that was found.
        similarity: The cosine of the angle between the two vectors, from -1 to 1. Higher is nearer.
    """

    word: str
    similarity: float


class WordVectors(Mapping[str, Float32s]):
    """A read-only mapping from each word to its vector, which is a NumPy array of float32.

    `build_vectors` and `read_vectors` make them. You can also wrap vectors of your own, such as gensim's
    `index_to_key` and `vectors`.

    Args:
        words: Distinct words.
        matrix: A row of numbers for each word. A float32 array is shared, not copied.
        text: What the vectors were built from, if that is known.

    Attributes:
        words: The words, in the order of the rows of `matrix`.
        text: The `TextSummary` of vectors that `build_vectors` made, or None for those from a file.

    Example:
        >>> vectors = wordkin.WordVectors(["cat", "dog"], [[1, 0], [3, 4]])
        >>> vectors["dog"].tolist()
        [3.0, 4.0]
    """

    def __init__(self, words: Iterable[str], matrix: ArrayLike, *, text: TextSummary | None = None) -> None:
        self.words: Final = tuple(words)
        try:
            with np.errstate(over="ignore"):
                self._matrix = np.asarray(matrix, np.float32)
        except (TypeError, ValueError):
            raise InputError("the vectors must be rows of numbers, all of the same length.") from None
        self.text: Final = text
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
        """The vectors as one read-only array, with a row for each of `words`."""
        view = self._matrix.view()
        view.flags.writeable = False
        return view

    @property
    def dimensions(self) -> int:
        """The length of each vector."""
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
        return f"<WordVectors: {plural(len(self), 'word')} in {plural(self.dimensions, 'dimension')}>"

    @with_options
    def near(self, word: str, top: NeighbourCount = default_of(NeighbourCount)) -> list[Neighbour]:
        """Find the other words whose vectors have the highest cosine to a word's.

        The search is exact. Of words that tie, the earlier comes first.

        Args:
            word: The word to look up.
            top: How many words to list.

        Returns:
            Pairs of a word and its cosine, nearest first.

        Raises:
            KeyError: The word has no vector.
            InputError: Its vector is all zeros.

        Example:
            >>> vectors = wordkin.WordVectors(["cat", "dog", "the"], [[1, 0], [3, 4], [0, 1]])
            >>> vectors.near("cat", top=2)
            [Neighbour(word='dog', similarity=0.6), Neighbour(word='the', similarity=0.0)]
        """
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
        """Write the vectors as a word2vec file.

        Args:
            path: Where to write. A name that ends in `.gz`, `.bz2`, `.xz` or `.zst` is compressed.
            format: `'text'` or `'binary'`. By default it is binary for a name such as `FILE.bin` or
                `FILE.bin.gz`, and otherwise text.

        Example:
            >>> wordkin.WordVectors(["cat", "dog"], [[1, 0], [3, 4]]).save("pets.bin")
            >>> wordkin.read_vectors("pets.bin")
            <WordVectors: 2 words in 2 dimensions>
        """
        write_vectors(path, self.words, self._matrix, format)

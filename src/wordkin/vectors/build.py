"""Building word vectors from a text."""

from contextlib import ExitStack
from typing import Unpack

from scipy.sparse import csr_array

from wordkin.core.arrays import Float32s
from wordkin.core.errors import InputError
from wordkin.core.options import select, with_options
from wordkin.core.progress import Progress, log
from wordkin.core.threads import Workers
from wordkin.counting.count import count_inputs
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Inputs, Text, reading_of
from wordkin.text.tokenizing import TextSettings
from wordkin.vectors.contexts import adjacent_contexts, column_count, numbered_text, window_contexts
from wordkin.vectors.embedding import embed
from wordkin.vectors.options import MOST_SVD_DIMENSIONS, WIDEST_WINDOW, BuildVectorsOptions, EmbeddingOptions
from wordkin.vectors.replay import ReplayedInputs
from wordkin.vectors.word_vectors import WordVectors

_MOST_BYTES = 4 * 10**9
_BYTES_PER_NUMBER = 4
_SVD_BYTES_PER_NUMBER = 32
"""The SVD keeps about this much for each column of the table and each dimension."""


@with_options
def build_vectors(text: Text, **options: Unpack[BuildVectorsOptions]) -> WordVectors:
    """Describe each word of a text by a vector, so that words with like neighbours have like vectors.

    Each word's neighbours are counted, the counts are weighted, and a singular value decomposition (SVD)
    reduces them to a few numbers. The same input gives the same vectors on any number of threads.

    Args:
        text: A path, `Counts`, a list of those, or sentences as lists of words.
        **options: The keywords of `BuildVectorsOptions`.

    Returns:
        A vector for each word that reaches `min_count`, commonest first.

    Example:
        >>> lines = ["the cat naps", "the dog naps", "a cat eats", "a dog eats"]
        >>> vectors = wordkin.build_vectors([line.split() for line in lines], dimensions=4)
        >>> vectors
        <WordVectors: 6 words in 4 dimensions>
        >>> vectors.near("cat")[0].word
        'dog'
    """
    _check_limits(options)
    with Workers(options["threads"]) as workers:
        counts, table = _count_contexts(text, options, workers)
        status = f"{table.nnz:,} pairs of a word and a context"
        options["progress"](Progress("Building vectors", None, status))
        return WordVectors(counts.words, embed(table, options, workers), text=counts.summary)


def default_vectors(counts: Counts, workers: Workers) -> Float32s:
    """Build the vectors that `build_vectors` would with no options, as a row for each counted word."""
    defaults = select(EmbeddingOptions)
    return embed(adjacent_contexts(counts, defaults, workers), defaults, workers)


def _count_contexts(text: Text, options: BuildVectorsOptions, workers: Workers) -> tuple[Counts, csr_array]:
    """Count a text's words, and then their contexts. A window wider than a bigram reads the text again."""
    reading, progress = reading_of(options), options["progress"]
    settings = TextSettings(bool(options["lowercase"]), bool(options["tokenize"]))

    def count_words(inputs: Inputs) -> Counts:
        counts = count_inputs(inputs, settings, options["min_count"], workers, progress)
        _check_text(counts, options)
        return counts

    if options["window"] == 1:
        counts = count_words(Inputs(text, reading))
        return counts, adjacent_contexts(counts, options, workers)
    with ExitStack() as cleanup:
        inputs = ReplayedInputs(text, reading, cleanup)
        counts = count_words(inputs)
        symbols = numbered_text(inputs.replay(), counts, progress)
        return counts, window_contexts(symbols, counts, options, workers)


def _check_limits(options: EmbeddingOptions) -> None:
    """Check the limits that an `Option` cannot declare."""
    window, dimensions = options["window"], options["dimensions"]
    if window > WIDEST_WINDOW:
        raise InputError(f"`window` can be at most {WIDEST_WINDOW}, but is {window:,}.")
    if dimensions == 1 or dimensions > MOST_SVD_DIMENSIONS:
        raise InputError(
            f"`dimensions` must be from 2 to {MOST_SVD_DIMENSIONS:,}, but is {dimensions:,}. "
            "To keep every context, pass 0."
        )


def _check_text(counts: Counts, options: EmbeddingOptions) -> None:
    """Refuse a text whose vectors would be too large, and warn of one whose words have no neighbours."""
    words = len(counts.words)
    columns = column_count(words, options)
    width = options["dimensions"] or columns
    needed = _BYTES_PER_NUMBER * words * width
    if options["dimensions"]:
        needed += _SVD_BYTES_PER_NUMBER * columns * width
    if needed > _MOST_BYTES:
        raise InputError(
            f"{words:,} vectors of {width:,} numbers would need about {needed / 1e9:,.1f} GB of memory, "
            f"and the limit is {_MOST_BYTES // 10**9} GB. Raise `min_count`, lower `contexts`, or pass "
            "a small `dimensions`, such as 50."
        )
    if counts.tokens == counts.sentences:
        log.warning(
            "No two words are adjacent, as every line has just one, so the vectors mean nothing. "
            "Put a sentence on each line, with spaces between its words."
        )

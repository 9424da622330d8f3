"""`build_vectors`: from text to word vectors."""

from contextlib import ExitStack

from wordkin.core.arrays import Float32s
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log
from wordkin.core.threads import Workers
from wordkin.counting.count import count_inputs
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Inputs, Text
from wordkin.text.tokenizing import TextSettings
from wordkin.vectors.contexts import adjacent_contexts, numbered_text, window_contexts
from wordkin.vectors.embedding import embed
from wordkin.vectors.recipe import Recipe, Weight
from wordkin.vectors.replay import ReplayedInputs
from wordkin.vectors.word_vectors import WordVectors

MOST_NUMBERS = 10**9


def build_vectors(
    text: Text,
    *,
    window: int = Recipe.window,
    sides: bool = Recipe.sides,
    contexts: int = Recipe.contexts,
    weight: Weight = Recipe.weight,
    dimensions: int = Recipe.dimensions,
    min_count: int | None = None,
    lowercase: bool = False,
    tokenize: bool = False,
    as_is: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> WordVectors:
    """Describe each word by the words that stand up to `window` places before and after it.

    `sides` counts before and after apart. The `contexts` commonest words are told apart as neighbours.
    The counts are weighted by `weight`, and an SVD reduces them to `dimensions`, unless that is 0.
    The other options are those of `count`. The same input gives the same vectors on any number of threads.
    """
    recipe = Recipe(window, sides, contexts, weight, dimensions)
    settings = TextSettings(bool(lowercase), bool(tokenize))
    with Workers(threads) as workers, ExitStack() as cleanup:
        if window == 1:
            inputs = Inputs(text, encoding, as_is=as_is)
        else:
            inputs = ReplayedInputs(text, encoding, cleanup, as_is=as_is)
        counts = count_inputs(inputs, settings, min_count, workers, progress)
        _check_text(counts, recipe)
        if isinstance(inputs, ReplayedInputs):
            symbols = numbered_text(inputs.replay(), counts, progress)
            table = window_contexts(symbols, counts, recipe, workers)
        else:
            table = adjacent_contexts(counts, recipe, workers)
        progress(Progress("Building vectors", None, f"{table.nnz:,} pairs of a word and a context"))
        return WordVectors(counts.words, embed(table, recipe, workers), text=counts.summary)


def default_vectors(counts: Counts, workers: Workers) -> Float32s:
    """What `build_vectors` gives with no options, as a row for each of the counts' words."""
    return embed(adjacent_contexts(counts, Recipe(), workers), Recipe(), workers)


def _check_text(counts: Counts, recipe: Recipe) -> None:
    words, columns = len(counts.words), recipe.columns(len(counts.words))
    width = recipe.dimensions or columns
    # The SVD keeps about eight times the bytes for a column that the result does for a word.
    numbers = width * (words + 8 * columns if recipe.dimensions else words)
    if numbers > MOST_NUMBERS:
        raise InputError(
            f"{words:,} vectors of {width:,} numbers would need about {4 * numbers / 1e9:,.1f} GB of memory, "
            f"and the limit is {4 * MOST_NUMBERS // 10**9} GB. Raise --min-count, lower --contexts, or pass "
            "a small --dimensions, such as 50."
        )
    if counts.tokens == counts.sentences:
        log.warning(
            "No two words are adjacent, as every line has just one, so the vectors mean nothing. "
            "Put a sentence on each line, with spaces between its words."
        )

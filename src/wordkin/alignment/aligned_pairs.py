"""Aligned pairs with their words and all their posteriors, which is what a picture of them needs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordkin.alignment.batches import batches_of
from wordkin.alignment.bitext import as_lists
from wordkin.alignment.decoding import Alignment, LinkDecoder
from wordkin.alignment.link_formats import Link
from wordkin.alignment.pairs import SentencePairs
from wordkin.alignment.parameters import AlignerParameters
from wordkin.core.arrays import Float32s


class AlignedPair(NamedTuple):
    """This is a pair of sentences, and what a model makes of it."""

    source: Sequence[str]
    target: Sequence[str]
    links: list[Link]
    posteriors: Float32s
    """It has a row for each source word, and is empty if the pair cannot be aligned."""


def with_posteriors(
    parameters: AlignerParameters, pairs: SentencePairs, alignments: Sequence[Alignment]
) -> Iterator[AlignedPair]:
    """Yield each pair of an aligned block. Only one batch's posteriors are held at a time."""
    decoder = LinkDecoder(parameters, pairs)
    grids = (
        grid for batch in batches_of(pairs) for grid in batch.grids(decoder.posteriors(batch)[0].mean(axis=1))
    )
    for (source, target), alignment, grid in zip(as_lists(pairs), alignments, grids, strict=True):
        yield AlignedPair(source, target, alignment.links, grid)

"""Aligning a whole bitext, a block at a time, and writing its links."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from wordkin.alignment.batches import batches_of
from wordkin.alignment.bitext import Bitext, files_of, first_sentences, read_blocks
from wordkin.alignment.bracketing import LONGEST_BRACKETED
from wordkin.alignment.decoding import Alignment, LinkDecoder
from wordkin.alignment.link_formats import links_text
from wordkin.alignment.mismatches import require_suitable
from wordkin.alignment.options import AligningOptions, LinkWritingOptions
from wordkin.alignment.pairs import BitextBlock, SentencePairs, pairs_in
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.skipped_pairs import SkippedPairs
from wordkin.core.progress import Progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import writing

_LINES_PER_WRITE = 256


def align_bitext(
    parameters: AlignerParameters, bitext: Bitext, options: AligningOptions
) -> Iterator[Alignment]:
    """Yield an alignment for each pair, and then warn of the pairs that could not be aligned as asked."""

    def align_block(block: BitextBlock) -> tuple[BitextBlock, SentencePairs, list[Alignment]]:
        pairs = pairs_in(block)
        decoder, alignments = LinkDecoder(parameters, pairs), []
        for batch in batches_of(pairs):
            alignments += decoder.alignments(batch, options["decode"], options["threshold"])
        return block, pairs, alignments

    blocks = read_blocks(bitext, options["encoding"], as_is=options["as_is"])
    if files_of(bitext) and not options["as_is"] and (first := next(blocks, None)):
        require_suitable(first.name, first_sentences(first), parameters)
        blocks = chain([first], blocks)
    skipped, done, too_long = SkippedPairs(), 0, 0
    with Workers(options["threads"]) as workers:
        for block, pairs, alignments in workers.map(align_block, blocks):
            skipped.note(block, pairs)
            done += len(alignments)
            too_long += int(np.count_nonzero(np.maximum(*pairs.lengths) > LONGEST_BRACKETED))
            options["progress"](Progress("Aligning", None, plural(done, "pair")))
            yield from alignments
    skipped.warn()
    if options["decode"] == "itg" and too_long:
        log.warning(f"{plural(too_long, 'pair')} of over {LONGEST_BRACKETED} words got the ordinary decoder.")


def write_alignments(alignments: Iterator[Alignment], output: FilePath, options: LinkWritingOptions) -> int:
    """Write a line for each alignment as they come, and return how many there were."""
    lines = (_line_for(alignment, options["posteriors"], options["scores"]) for alignment in alignments)
    count = 0
    with writing(output) as write:
        while some := list(islice(lines, _LINES_PER_WRITE)):
            write("".join(some).encode())
            count += len(some)
    return count


def _line_for(alignment: Alignment, has_posteriors: bool, has_score: bool) -> str:
    if has_posteriors:
        weighted = zip(alignment.links, alignment.posteriors, strict=True)
        links = " ".join(f"{i}-{j}:{posterior:.3f}" for (i, j), posterior in weighted)
    else:
        links = links_text(alignment.links)
    return f"{links}\t{alignment.score:.4f}\n" if has_score else f"{links}\n"

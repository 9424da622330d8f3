"""Aligning a whole bitext, a block at a time, and writing its links."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from wordkin.alignment.aligned_pairs import with_posteriors
from wordkin.alignment.batches import batches_of
from wordkin.alignment.bitext import Bitext, as_lists, files_of, first_sentences
from wordkin.alignment.bracketing import LONGEST_BRACKETED
from wordkin.alignment.decoding import Alignment, LinkDecoder
from wordkin.alignment.link_formats import links_text
from wordkin.alignment.mismatches import require_suitable
from wordkin.alignment.options import AligningOptions, LinkWritingOptions
from wordkin.alignment.pairs import BARS, BitextBlock, SentencePairs, pairs_in
from wordkin.alignment.parameters import NO_TOKENIZERS, AlignerParameters
from wordkin.alignment.skipped_pairs import SkippedPairs
from wordkin.alignment.tokenizing import read_tokenized
from wordkin.core.pictures import writing_results
from wordkin.core.progress import Progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import writing

AlignedBlock = tuple[SentencePairs, list[Alignment]]


def align_bitext(
    parameters: AlignerParameters, bitext: Bitext, options: AligningOptions
) -> Iterator[Alignment]:
    """Yield an alignment for each pair."""
    return (each for _, alignments in aligned_blocks(parameters, bitext, options) for each in alignments)


def aligned_blocks(
    parameters: AlignerParameters, bitext: Bitext, options: AligningOptions
) -> Iterator[AlignedBlock]:
    """Yield the words and alignments of each block, and then warn of pairs that were not aligned as asked."""

    def align_block(block: BitextBlock) -> tuple[BitextBlock, SentencePairs, list[Alignment]]:
        pairs = pairs_in(block)
        decoder, alignments = LinkDecoder(parameters, pairs), []
        for batch in batches_of(pairs):
            alignments += decoder.alignments(batch, options["decode"], options["threshold"])
        return block, pairs, alignments

    # The links of lists must count their items, so the model's own tokenizers split only files.
    is_raw = files_of(bitext) and not options["pretokenized"]
    blocks, _ = read_tokenized(bitext, options, parameters.tokenizers if is_raw else NO_TOKENIZERS)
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
            yield pairs, alignments
    skipped.warn()
    if options["decode"] == "itg" and too_long:
        log.warning(f"{plural(too_long, 'pair')} of over {LONGEST_BRACKETED} words got the ordinary decoder.")


def write_alignments(blocks: Iterator[AlignedBlock], output: FilePath, options: LinkWritingOptions) -> int:
    """Write a line for each alignment as they come, and return how many there were."""
    count = 0
    with writing(output) as write:
        for pairs, alignments in blocks:
            lines = [_line_for(each, options["posteriors"], options["scores"]) for each in alignments]
            if options["words"]:
                lines = [
                    " ".join([*source, BARS, *target, BARS, line])
                    for (source, target), line in zip(as_lists(pairs), lines, strict=True)
                ]
            write("".join(lines).encode())
            count += len(lines)
    return count


def draw_alignments(
    parameters: AlignerParameters, blocks: Iterator[AlignedBlock], output: FilePath, file_format: str
) -> int:
    """Draw a grid for each pair as they come, and return how many there were."""
    count = 0
    with writing_results(output, file_format, "Alignments") as write:
        for pairs, alignments in blocks:
            for pair, alignment in zip(
                with_posteriors(parameters, pairs, alignments), alignments, strict=True
            ):
                count += 1
                write(f"Pair {count:,}, score {alignment.score:.2f}")
                write(pair)
    return count


def _line_for(alignment: Alignment, has_posteriors: bool, has_score: bool) -> str:
    if has_posteriors:
        weighted = zip(alignment.links, alignment.posteriors, strict=True)
        links = " ".join(f"{i}-{j}:{posterior:.3f}" for (i, j), posterior in weighted)
    else:
        links = links_text(alignment.links)
    return f"{links}\t{alignment.score:.4f}\n" if has_score else f"{links}\n"

"""Reading a whole bitext into memory, as numbered words."""

from collections.abc import Iterable

import numpy as np

from wordkin.alignment.batches import batches_of
from wordkin.alignment.pairs import BitextBlock, SentencePairs, pairs_in, words_of
from wordkin.alignment.skipped_pairs import SkippedPairs
from wordkin.alignment.vocabularies import normalized
from wordkin.clustering.job import Job
from wordkin.core.errors import InputError
from wordkin.core.progress import Progress, plural
from wordkin.text.columns import Column, Sentences, joined_sentences


def read_training_pairs(
    blocks: Iterable[BitextBlock], lowercase: bool, job: Job, *, warns: bool = True
) -> SentencePairs:
    """Join the blocks of a bitext, with their words spelled as the model will compare them.

    With `warns`, the user is told of the pairs that cannot be aligned.
    """
    parts, skipped, name = list[SentencePairs](), SkippedPairs(), "the input"
    interned: dict[str, str] = {}
    done = 0
    for block, pairs in job.workers.map(_parsed, blocks):
        skipped.note(block, pairs)
        parts.append(SentencePairs(*(_with_interned_words(side, interned) for side in pairs)))
        name, done = block.name, done + len(block.line_numbers)
        job.progress(Progress("Reading", None, plural(done, "pair")))
    if not any(batch.cells for pairs in parts for batch in batches_of(pairs)):
        raise InputError(f"{name}: there are no pairs of sentences in it. Give lines of source ||| target.")
    if warns:
        skipped.warn()
    sides = map(joined_sentences, zip(*parts, strict=True))
    return SentencePairs(*(_with_normalized_words(side, lowercase) for side in sides))


def _parsed(block: BitextBlock) -> tuple[BitextBlock, SentencePairs]:
    return block, SentencePairs(*map(_numbered_by_appearance, pairs_in(block)))


def _numbered_by_appearance(side: Sentences) -> Sentences:
    """Number a side's words as they first appear in it, so that where blocks are cut changes no result."""
    words, numbers = words_of(side)
    firsts = np.full(len(words), len(numbers))
    np.minimum.at(firsts, numbers, np.arange(len(numbers)))
    order = firsts.argsort()
    column = Column([words[number] for number in order.tolist()], order.argsort().astype(np.uint32)[numbers])
    return Sentences(side.starts, [column])


def _with_interned_words(side: Sentences, interned: dict[str, str]) -> Sentences:
    """Let all the blocks share one string for each word, which saves memory."""
    words, numbers = words_of(side)
    return Sentences(side.starts, [Column(list(map(interned.setdefault, words, words)), numbers)])


def _with_normalized_words(side: Sentences, lowercase: bool) -> Sentences:
    words = words_of(side)
    return Sentences(side.starts, [words.mapped(normalized(words.values, lowercase, composes_accents=True))])

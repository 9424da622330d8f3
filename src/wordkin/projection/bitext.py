"""Reading a bitext as words of the model's language and of the new one."""

from collections.abc import Callable, Container, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.alignment.bitext import Bitext, files_of
from wordkin.alignment.pairs import SentencePairs
from wordkin.alignment.tokenizing import read_tokenized
from wordkin.alignment.training_pairs import read_training_pairs
from wordkin.clustering.job import Job
from wordkin.core.arrays import Ints
from wordkin.core.errors import suspicion
from wordkin.core.progress import log
from wordkin.formats.inputs import name_of
from wordkin.projection.options import TransferOptions
from wordkin.projection.source import SourceModel, in_models_case, require_source_language
from wordkin.text.columns import Sentences, column_of, starts_of
from wordkin.text.learned_tokenizer import WORD_JOINER, Tokenizer
from wordkin.text.prose import is_tokenized, possible_words, split_token

_PAIRS_IN_A_STRETCH = 100
_LEAST_SPREAD = 4
"""Lengths tell nothing if their standard deviation is under this many words."""
_LEAST_CORRELATION = 0.4
"""The logs of the lengths of real translations have a correlation of about 0.9."""
_MOST_UNRELATED = 0.2


class OrientedBitext(NamedTuple):
    """This is a bitext whose source is the model's language, and in which no sentence is empty."""

    name: str
    pairs: SentencePairs
    target_tokenizer: Tokenizer | None


def read_bitext(bitext: Bitext, model: SourceModel, options: TransferOptions, job: Job) -> OrientedBitext:
    """Read a bitext, split any raw prose into words, and check that its source suits the model."""
    files = files_of(bitext)
    name, kept = name_of(files) if files else "the pairs", model.tokenizer if files else None
    blocks, tokenizers = read_tokenized(bitext, options, (None, kept) if options["reverse"] else (kept, None))
    sides = list(zip(read_training_pairs(blocks, lowercase=False, job=job), tokenizers, strict=True))
    (source, source_tokenizer), (target, target_tokenizer) = reversed(sides) if options["reverse"] else sides

    is_pair = (np.diff(source.starts) > 0) & (np.diff(target.starts) > 0)
    source = _as_words(source.selected(is_pair), "source", source_tokenizer, model.known_among)
    target = _as_words(target.selected(is_pair), "target", target_tokenizer, lambda _: ())
    if not options["as_is"]:
        require_source_language(name, model, source.words, target.words, options["reverse"])
        _require_translations(name, SentencePairs(source, target), np.flatnonzero(is_pair))
    source = Sentences(source.starts, [in_models_case(name, model, source.words, options["as_is"])])
    return OrientedBitext(name, SentencePairs(source, target), target_tokenizer)


def _require_translations(name: str, pairs: SentencePairs, numbers: Ints) -> None:
    """Refuse pairs whose lengths are unrelated over a long stretch, as when one side has lost a line.

    An aligner links about half the words of unrelated sentences, so its links would not show this.
    """
    if len(numbers) < _PAIRS_IN_A_STRETCH:
        return
    stretches = np.array_split(np.arange(len(numbers)), len(numbers) // _PAIRS_IN_A_STRETCH)
    lengths = np.array(pairs.lengths)
    unrelated = [
        stretch
        for stretch in stretches
        if lengths[:, stretch].std(axis=1).min() > _LEAST_SPREAD
        and np.corrcoef(np.log(lengths[:, stretch]))[0, 1] < _LEAST_CORRELATION
    ]
    if len(unrelated) > _MOST_UNRELATED * len(stretches):
        raise suspicion(
            f"{name}: from about pair {numbers[unrelated[0][0]] + 1:,}, its sides do not translate each "
            "other, as their lengths are unrelated",
            "Look there for a line that one side lacks",
        )


def _as_words(
    side: Sentences,
    name: str,
    tokenizer: Tokenizer | None,
    known_among: Callable[[Sequence[str]], Container[str]],
) -> Sentences:
    """Give a tokenizer's words their spaces back. With none, split the punctuation off raw prose."""
    tokens = side.words
    if tokenizer:
        spaced = (word.replace(WORD_JOINER, " ") if _is_joined(word) else word for word in tokens.values)
        return Sentences(side.starts, [tokens.mapped(spaced)])
    if is_tokenized(tokens.counts()):
        return side
    log.info(f"Splitting the punctuation off the words of the {name} side.")
    known = known_among(list({word for token in tokens.values for word in possible_words(token)}))
    parts = [split_token(token, known) for token in tokens.values]
    sizes = np.array(list(map(len, parts)))[tokens.numbers]
    words = column_of(chain.from_iterable(map(parts.__getitem__, tokens.numbers.tolist())))
    return Sentences(starts_of(sizes)[side.starts], [words])


def _is_joined(word: str) -> bool:
    """Tell a word such as Hà_Nội from one whose underscores are its own, such as __init__."""
    return all(part.isalnum() for part in word.split(WORD_JOINER))

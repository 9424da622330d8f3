"""What a parser is shown of each word: all the tags of a treebank, or only a part of speech."""

from collections.abc import Sequence

import numpy as np

from wordkin.core.arrays import UInt32s, UInt64s
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.templates import Extractor
from wordkin.parsing.parts import TAG_KINDS, Text
from wordkin.parsing.templates import part_templates
from wordkin.text.columns import Column, Sentences

_SYNTACTIC_FEATURES = "Case=", "VerbForm=", "PronType=", "Poss=", "Polarity=", "Voice="


def rich_view(tagged: Sentences) -> Sentences:
    """From the columns form, UPOS, XPOS and FEATS."""
    words, upos, xpos, feats = tagged.columns
    syntax = feats.mapped(
        "|".join(f for f in each.split("|") if f.startswith(_SYNTACTIC_FEATURES)) for each in feats.values
    )
    # Where XPOS spells out all the morphology, it is too fine to stand beside its neighbours.
    coarse = xpos.mapped(tag[:5] for tag in xpos.values)
    return tagged._replace(columns=[words, upos, paired(paired(upos, coarse), syntax), feats])


def plain_view(tagged: Sentences) -> Sentences:
    """Endings stand in for the finer tags."""
    words, upos, *_ = tagged.columns
    endings = words.mapped(word[-3:].lower() for word in words.values)
    fine = words.mapped(word.lower() if len(word) <= 3 else word[-2:].lower() for word in words.values)
    return tagged._replace(columns=[words, upos, paired(upos, fine), endings])


def paired(first: Column, second: Column) -> Column:
    pairs, numbers = np.unique(first.numbers.astype(np.int64) << 32 | second.numbers, return_inverse=True)
    values = [f"{first.values[pair >> 32]}\t{second.values[pair & 0xFFFFFFFF]}" for pair in pairs.tolist()]
    return Column(values, numbers.astype(np.uint32))


def text_of(view: Sentences, lexicon: Lexicon, tags: Sequence[str]) -> Text:
    templates, shapes = part_templates(len(lexicon) - 1)
    values = (
        Extractor(view, lexicon, _low_bits).of_tokens(templates).rows.reshape(view.tokens, len(templates))
    )
    number_of = {tag: number % TAG_KINDS for number, tag in enumerate(tags)}
    numbers = np.array([number_of.get(tag, TAG_KINDS - 1) for tag in view.columns[1].values], np.int64)
    return Text(view.starts, values, numbers[view.columns[1].numbers], shapes)


def _low_bits(keys: UInt64s) -> UInt32s:
    return keys.astype(np.uint32)

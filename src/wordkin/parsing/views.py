"""What a parser is shown of each word: all the tags of a treebank, or only a part of speech.

A view is a `Document` with the four `VIEW_COLUMNS`, which are all that the feature templates read.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from wordkin.core.arrays import UInt32s, UInt64s
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.scorer import FeatureSet
from wordkin.loglinear.template_table import TemplateTable
from wordkin.parsing.parts import TAG_KINDS, EncodedText
from wordkin.parsing.templates import VIEW_COLUMNS, part_templates
from wordkin.text.columns import Column
from wordkin.text.document import Document, narrowed, sentences_in

INPUT_COLUMNS = "form", "upos", "xpos", "feats"
"""The views are made from these columns of a document."""

_SYNTACTIC_FEATURES = "Case=", "VerbForm=", "PronType=", "Poss=", "Polarity=", "Voice="


def rich_view(document: Document) -> Document:
    """Show the words with their UPOS, XPOS and FEATS."""
    upos, xpos, feats = (document.columns[name] for name in ("upos", "xpos", "feats"))
    syntax = feats.mapped(map(_syntactic_features, feats.values))
    # Where XPOS spells out all the morphology, it is too fine to stand beside its neighbours.
    coarse = xpos.mapped(tag[:5] for tag in xpos.values)
    return _view(document, fine_tag=_paired(_paired(upos, coarse), syntax), morphology=feats)


def plain_view(document: Document) -> Document:
    """Show the words with only their UPOS. Their endings stand in for the finer tags."""
    words = document.columns["form"]
    endings = words.mapped(word[-3:].lower() for word in words.values)
    short = words.mapped(word.lower() if len(word) <= 3 else word[-2:].lower() for word in words.values)
    return _view(document, fine_tag=_paired(document.columns["upos"], short), morphology=endings)


def encoded_text(view: Document, lexicon: Lexicon, tags: Sequence[str]) -> EncodedText:
    """Hash every template at every word, and number the UPOS tags, for the kernels."""
    _, shapes = part_templates(len(lexicon) - 1)
    sentences, upos = sentences_in(view, VIEW_COLUMNS), view.columns["upos"]
    values = _template_table(lexicon).rows(sentences, _low_bits)
    number_of = {tag: number % TAG_KINDS for number, tag in enumerate(tags)}
    numbers = np.array([number_of.get(tag, TAG_KINDS - 1) for tag in upos.values], np.int64)
    return EncodedText(view.starts, values, numbers[upos.numbers], shapes)


@lru_cache(maxsize=4)
def _template_table(lexicon: Lexicon) -> TemplateTable:
    templates, _ = part_templates(len(lexicon) - 1)
    return TemplateTable(FeatureSet(templates, lexicon))


def _view(document: Document, fine_tag: Column, morphology: Column) -> Document:
    return narrowed(document, ["form", "upos"]).with_columns(fine_tag=fine_tag, morphology=morphology)


@lru_cache(1 << 12)
def _syntactic_features(feats: str) -> str:
    return "|".join(feature for feature in feats.split("|") if feature.startswith(_SYNTACTIC_FEATURES))


def _paired(first: Column, second: Column) -> Column:
    """Join each token's values in two columns."""
    pairs = first.numbers.astype(np.int64) << 32 | second.numbers
    distinct = sorted(set(pairs.tolist()))
    values = [f"{first.values[pair >> 32]}\t{second.values[pair & 0xFFFFFFFF]}" for pair in distinct]
    return Column(values, np.array(distinct, np.int64).searchsorted(pairs).astype(np.uint32))


def _low_bits(keys: UInt64s) -> UInt32s:
    return keys.astype(np.uint32)

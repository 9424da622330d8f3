"""The parameters of an alignment model, which are all that its file holds."""

from collections.abc import Sequence
from typing import NamedTuple

from wordkin.alignment.options import AlignmentModel
from wordkin.alignment.translations import TranslationTable
from wordkin.alignment.vocabularies import SideVocabulary
from wordkin.core.arrays import Float32s, Floats, UInt32s
from wordkin.text.learned_tokenizer import Tokenizer

SideTokenizers = tuple[Tokenizer | None, Tokenizer | None]
"""These split the source and the target. A side that has None is split at white space."""
NO_TOKENIZERS: SideTokenizers = None, None


class SideParameters(NamedTuple):
    """The parameters of the source or the target. An array by word starts with the unknown word's entry."""

    vocabulary: SideVocabulary
    nulls: Float32s
    """This is P(word | null) for each word."""
    class_of: UInt32s
    """This is each word's row in `jumps`."""
    jumps: Floats
    """These are the probabilities of the jumps among this side's words, as they generate the other's."""
    fertilities: Float32s | None = None
    """These are the probabilities of each group's fertilities, if the model has them."""


class AlignerParameters(NamedTuple):
    """The parameters of both directions."""

    model: AlignmentModel
    lowercase: bool
    sides: tuple[SideParameters, SideParameters]
    tables: Sequence[TranslationTable]
    """There is a table for each level of prefix. Model 1 has only that of whole words."""
    composes_accents: bool = True
    """Words are compared in NFC, except by a model that was first saved in version 1."""
    tokenizers: SideTokenizers = NO_TOKENIZERS

"""Telling text that is unlike what an aligner learned from: raw prose, or sides in the wrong order."""

from collections.abc import Sequence

from wordkin.alignment.pairs import SIDES
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.vocabularies import SideVocabulary, normalized
from wordkin.core.errors import excerpt, suspicion
from wordkin.text.prose import count_stops, ends_in_stop, is_tokenized

_ENOUGH_WORDS = 5


def require_suitable(
    name: str, sides: Sequence[Sequence[Sequence[str]]], parameters: AlignerParameters
) -> None:
    """Refuse the first sources and targets of a file if the model would misread them."""
    vocabularies = [side.vocabulary for side in parameters.sides]
    sentences = [
        [normalized(words, parameters.lowercase, parameters.composes_accents) for words in side]
        for side in sides
    ]
    if all(map(_fits_other_side, sentences, vocabularies, reversed(vocabularies))):
        raise suspicion(
            f"{name}: its sources are in the model's target language, and its targets in the source language",
            "Swap the sides",
        )
    for which, side, vocabulary in zip(SIDES, sentences, vocabularies, strict=True):
        attached = _with_attached_punctuation(side)
        unknown = [
            word for word, count in zip(attached, vocabulary.counts_of(attached), strict=True) if not count
        ]
        _, alone = count_stops(word for words in side for word in words)
        if len(unknown) > alone and has_tokenized_words(vocabulary):
            raise suspicion(
                f"{name}: it is raw prose, with words such as {excerpt(unknown[0])}, but the aligner was "
                "trained on tokenized text",
                f"Split the punctuation off its words, as `{which}_tokenizer` does in predicting",
            )


def has_tokenized_words(vocabulary: SideVocabulary) -> bool:
    """Tell whether a side's training text had its punctuation split off its words."""
    return is_tokenized(dict(zip(vocabulary.words, map(int, vocabulary.counts[1:].tolist()), strict=True)))


def _with_attached_punctuation(sentences: Sequence[Sequence[str]]) -> list[str]:
    """List the words that end in punctuation.

    A full stop counts only at the end of a sentence, since tokenizers leave it on abbreviations.
    """
    return [
        word
        for words in sentences
        for place, word in enumerate(words, start=1)
        if ends_in_stop(word) and (place == len(words) or not word.endswith("."))
    ]


def _fits_other_side(sentences: Sequence[Sequence[str]], own: SideVocabulary, other: SideVocabulary) -> bool:
    """Tell whether some sentences are in the other side's language.

    Each side has stray words of the other, so a word votes for the one in which it is commoner.
    """
    words = [word for sentence in sentences for word in sentence]
    ours, theirs = own.counts_of(words), other.counts_of(words)
    votes = int((theirs > ours).sum())
    return votes >= max(_ENOUGH_WORDS, len(words) / 2, 4 * int((ours > theirs).sum()))

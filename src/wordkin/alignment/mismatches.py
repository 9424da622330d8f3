"""Telling text that is unlike what an aligner learned from: raw prose, or sides in the wrong order."""

from collections.abc import Sequence

from wordkin.alignment.languages import Language, folded
from wordkin.alignment.parameters import Parameters
from wordkin.core.errors import excerpt, suspicion
from wordkin.text.prose import count_stops, ends_in_stop, is_tokenized

_ENOUGH_WORDS = 5


def require_suitable(name: str, sides: Sequence[Sequence[Sequence[str]]], parameters: Parameters) -> None:
    """Refuse the first sources and targets of a file if the model would misread them."""
    languages = [side.language for side in parameters.sides]
    sentences = [
        [folded(words, parameters.lowercase, parameters.composes_accents) for words in side] for side in sides
    ]
    if all(map(_fits_other_side, sentences, languages, reversed(languages))):
        raise suspicion(
            f"{name}: its sources are in the model's target language, and its targets in the source language",
            "Swap the sides",
        )
    for side, language in zip(sentences, languages, strict=True):
        stuck = _with_stuck_marks(side)
        unknown = [word for word, count in zip(stuck, language.counts_of(stuck), strict=True) if not count]
        _, alone = count_stops(word for words in side for word in words)
        if len(unknown) > alone and has_tokenized_words(language):
            raise suspicion(
                f"{name}: it is raw prose, with words such as {excerpt(unknown[0])}, but the aligner was "
                "trained on tokenized text",
                "Split the punctuation off its words",
            )


def has_tokenized_words(language: Language) -> bool:
    return is_tokenized(dict(zip(language.words, map(int, language.counts[1:].tolist()), strict=True)))


def _with_stuck_marks(sentences: Sequence[Sequence[str]]) -> list[str]:
    """A full stop counts only at the end of a sentence, since tokenizers leave it on abbreviations."""
    return [
        word
        for words in sentences
        for place, word in enumerate(words, start=1)
        if ends_in_stop(word) and (place == len(words) or not word.endswith("."))
    ]


def _fits_other_side(sentences: Sequence[Sequence[str]], own: Language, other: Language) -> bool:
    """Each language has stray words of the other, so a word goes to the one in which it is commoner."""
    words = [word for sentence in sentences for word in sentence]
    ours, theirs = own.counts_of(words), other.counts_of(words)
    votes = int((theirs > ours).sum())
    return votes >= max(_ENOUGH_WORDS, len(words) / 2, 4 * int((ours > theirs).sum()))

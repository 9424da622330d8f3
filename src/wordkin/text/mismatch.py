"""Refusing text that is not tokenized, cased or normalised like the words of a model or of classes."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Literal, NamedTuple
from unicodedata import is_normalized, normalize

from wordkin.core.errors import excerpt, suspicion
from wordkin.text.prose import STOPS
from wordkin.text.tokenizing import TextSettings, split_punctuation

_START_BYTES = 1 << 16
_SAMPLED_WORDS = 5000
_LEAST_SHARE = 0.01
"""A mismatch is one that costs at least this share of the tokens."""
_STRAY_SHARE = 0.02
"""This share of a vocabulary may be spelled unlike the rest, as abbreviations and slips are."""
_CLOSING_MARKS = STOPS + ';:)"”»…'
_HAS_LETTER = re.compile(r"[^\W\d_]").search
_NORMAL_FORMS: tuple[Literal["NFC", "NFD"], ...] = "NFC", "NFD"


class KnownWords(NamedTuple):
    """The words that a text will be looked up in."""

    owner: str
    """What a message calls the thing that has them, such as "the model"."""
    words: Collection[str]
    settings: TextSettings
    """These are applied to each token before it is looked up."""
    needs_characters: bool = False
    """Whether the words are those of a language model of characters, though the settings do not say so."""


def first_tokens(start: bytes) -> Counter[str]:
    """Count the tokens at the start of a UTF-8 text."""
    return Counter(token.decode(errors="ignore") for token in start[:_START_BYTES].split())


def require_same_spelling(name: str, tokens: Mapping[str, int], known: KnownWords) -> None:
    """Refuse counted tokens if `tokenize`, `lowercase` or a Unicode normal form would make many known.

    Any text has a few unknown words that one of these would make known by chance. So the known words
    must also show that they were prepared in that way.
    """
    least = _LEAST_SHARE * sum(tokens.values())
    words = _respelled(tokens, known.settings)
    if known.needs_characters:
        _require_characters(name, words, known, least)

    punctuated = Counter(
        {word: n for word, n in _unknown(words, known).items() if _hides_known_word(word, known.words)}
    )
    # A tokenized text has more marks that stand alone than abbreviations and slips.
    marks = sum(count for word, count in words.items() if not word.strip(_CLOSING_MARKS))
    tokenize = punctuated.total() > max(least, marks) and _is_tokenized(known.words)
    if tokenize:
        words = _respelled(words, TextSettings(tokenize=True))

    unknown = _unknown(words, known)
    capitalised = Counter({word: count for word, count in unknown.items() if word.lower() in known.words})
    lowercase = capitalised.total() > least and _is_lower_case(known)
    if lowercase or tokenize:
        kinds = {"tokenized": tokenize, "lower-case": lowercase}
        other_cure = ". If an annotator split them, name it with `tokenizer`" if tokenize else ""
        raise suspicion(
            f"{name}: words such as {_example(punctuated if tokenize else capitalised)} would be unknown, as "
            f"those of {known.owner} are from {', '.join(kind for kind in kinds if kinds[kind])} text",
            f"Add {TextSettings(lowercase, tokenize).as_options()}{other_cure}",
        )

    for form in _NORMAL_FORMS:
        lost = Counter({word: n for word, n in unknown.items() if normalize(form, word) in known.words})
        if lost.total() > least and _is_in_form(form, known.words):
            raise suspicion(
                f"{name}: words such as {_example(lost)} would be unknown, as those of {known.owner} have "
                f"their accents in Unicode's form {form}",
                f"Convert the text, as with uconv -x {form.lower()}",
            )


def _require_characters(name: str, words: Mapping[str, int], known: KnownWords, least: float) -> None:
    """Refuse a text of whole words. One that was spelled out beforehand passes."""
    whole = Counter({word: count for word, count in _unknown(words, known).items() if len(word) > 1})
    if whole.total() > least:
        raise suspicion(
            f"{name}: words such as {_example(whole)} would be unknown, as {known.owner} is of characters",
            "Add `characters=True`",
        )


def _respelled(tokens: Mapping[str, int], settings: TextSettings) -> Mapping[str, int]:
    if not any(settings):
        return tokens
    words = Counter[str]()
    for token, count in tokens.items():
        for word in settings.apply(token):
            words[word] += count
    return words


def _unknown(words: Mapping[str, int], known: KnownWords) -> dict[str, int]:
    return {word: count for word, count in words.items() if word not in known.words}


def _ends_in_mark(token: str) -> bool:
    """Tell "it." and "Monday," from words, and from "U.S.", addresses and emoticons."""
    stem = token.rstrip(_CLOSING_MARKS)
    return 1 < len(stem) < len(token) and "." not in stem and bool(_HAS_LETTER(stem))


def _hides_known_word(token: str, known: Collection[str]) -> bool:
    """A known full stop does not count, or every new abbreviation would."""
    parts = split_punctuation(token) if _ends_in_mark(token) else []
    return any(part != "." and (part in known or part.lower() in known) for part in parts)


def _is_tokenized(known: Collection[str]) -> bool:
    sample = _sample(known)
    punctuated = sum(
        _hides_known_word(word, known) if word.endswith(".") else _ends_in_mark(word) for word in sample
    )
    return punctuated <= _STRAY_SHARE * len(sample)


def _is_lower_case(known: KnownWords) -> bool:
    """Words that are all in capitals do not count, as they may be placeholders, such as NUM or -LRB-."""
    if known.settings.characters:  # Here a lone capital is no placeholder.
        return all(word == word.lower() for word in known.words if len(word) == 1)
    sample = [word for word in _sample(known.words) if word != word.upper()]
    return sum(word != word.lower() for word in sample) <= _STRAY_SHARE * len(sample)


def _is_in_form(form: Literal["NFC", "NFD"], known: Collection[str]) -> bool:
    sample = [word for word in _sample(known) if normalize("NFC", word) != normalize("NFD", word)]
    return sum(is_normalized(form, word) for word in sample) >= (1 - _STRAY_SHARE) * len(sample)


def _sample(words: Collection[str]) -> list[str]:
    return list(islice(words, 0, None, len(words) // _SAMPLED_WORDS + 1))


def _example(words: Counter[str]) -> str:
    return excerpt(max(words, key=words.__getitem__))

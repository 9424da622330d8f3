"""What the segmenter knows about characters before it has seen a treebank: their kinds and their scripts."""

import re
import unicodedata
from collections import Counter
from enum import IntEnum
from functools import lru_cache


class CharacterKind(IntEnum):
    """These kinds mean the same in every script. Stored models hold their numbers."""

    LETTER = 0
    DIGIT = 1
    TERMINATOR = 2
    SEPARATOR = 3
    OPENING = 4
    CLOSING = 5
    QUOTE = 6
    APOSTROPHE = 7
    DASH = 8
    SYMBOL = 9
    EMOJI = 10
    MARK = 11
    BLANK = 12
    ADDRESS = 13
    """This is the kind of a whole URL or e-mail address, and never of one character."""


UNSPACED_SCRIPTS = frozenset(
    {"CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH", "BOPOMOFO", "YI"}
    | {"THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "JAVANESE", "BALINESE"}
)
"""These scripts are usually written with no spaces between words. `script_of` names them."""
_LEAST_SHARE_IN_SCRIPT = 0.05
"""Chinese may quote so much English that only this share of its letters is its own."""

_TERMINATOR = re.compile(r"(?!INVERTED).*(FULL STOP|QUESTION MARK|EXCLAMATION MARK|DANDA|ELLIPSIS)").match
_SEPARATOR = re.compile(r"COMMA\b|COLON").search
_KIND_OF_CATEGORY = {
    "Ps": CharacterKind.OPENING,
    "Pe": CharacterKind.CLOSING,
    "Pi": CharacterKind.QUOTE,
    "Pf": CharacterKind.QUOTE,
    "Pd": CharacterKind.DASH,
    "Nd": CharacterKind.DIGIT,
}
# These are control characters, zero-width spaces, and the marks that only set the direction of writing.
_INVISIBLE = re.compile("[\0-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]").match
# Skin tones, and the vowels and final consonants of Hangul, attach to a base as combining marks do.
_ATTACHED = re.compile("[\U0001f3fb-\U0001f3ff\u1160-\u11ff\ud7b0-\ud7ff]").match
_EMOJI = re.compile("[\u231a\u231b\u23e9-\u23fa\u2600-\u27bf\u2b50\u2b55\U0001f000-\U0001faff]").match


@lru_cache(1 << 16)
def kind_of(character: str) -> CharacterKind:
    """Find the kind of one character."""
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character.isspace() or _INVISIBLE(character):
        return CharacterKind.BLANK
    if category[0] == "M" or category == "Cf" or _ATTACHED(character):
        return CharacterKind.MARK
    if category[0] == "L":
        return CharacterKind.LETTER
    if category in ("So", "Cn") and _EMOJI(character):
        return CharacterKind.EMOJI
    if character in "'’":
        return CharacterKind.APOSTROPHE
    if character in '"„‚':
        return CharacterKind.QUOTE
    if category == "Po" and _TERMINATOR(name):
        return CharacterKind.TERMINATOR
    if category == "Po" and _SEPARATOR(name):
        return CharacterKind.SEPARATOR
    return _KIND_OF_CATEGORY.get(category, CharacterKind.SYMBOL)


@lru_cache(1 << 16)
def script_of(character: str) -> str:
    """Name a letter's script by the first word of its Unicode name, such as LATIN, CJK or THAI."""
    return re.split("[ -]", unicodedata.name(character, ""))[0]


def is_written_in(text: str, scripts: frozenset[str]) -> bool:
    """Tell whether some scripts are a text's own, and not only those of a few letters that it quotes."""
    letters = Counter(filter(str.isalpha, text))
    in_scripts = sum(count for letter, count in letters.items() if script_of(letter) in scripts)
    return in_scripts >= _LEAST_SHARE_IN_SCRIPT * letters.total()

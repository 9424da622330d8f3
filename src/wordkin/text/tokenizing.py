"""The text settings, which decide what counts as a word."""

import re
import unicodedata
from typing import NamedTuple

WORD_END = "▁"
"""Where characters are the units, this follows those of each word."""


class TextSettings(NamedTuple):
    """What is done to the tokens of a text to make them words."""

    lowercase: bool = False
    tokenize: bool = False
    characters: bool = False
    """Only language models have this setting, under which their "words" are characters."""

    def apply(self, token: str) -> list[str]:
        """List the words that a run of characters between white space stands for."""
        # Lowering goes last: a Greek sigma's form depends on whether it ends the word.
        words = split_punctuation(token) if self.tokenize else [token]
        if self.lowercase:
            words = [word.lower() for word in words]
        return [unit for word in words for unit in (*word, WORD_END)] if self.characters else words

    def union(self, other: "TextSettings") -> "TextSettings":
        """Turn on each setting that is on in either."""
        return TextSettings(*(ours or theirs for ours, theirs in zip(self, other, strict=True)))

    def as_dict(self) -> dict[str, bool]:
        """Give the settings by name, as files have them, which is without `characters` unless it is on."""
        return {name: on for name, on in self._asdict().items() if on or name != "characters"}

    def as_options(self) -> str:
        """Name the settings that are on, for a message."""
        return " and ".join(f"`{name}=True`" for name, on in self._asdict().items() if on)


# Zero-width spaces, and the marks that only set the direction of writing.
_INVISIBLE_BREAKS = "\u200b\ufeff\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


class _Roles(dict[int, str]):
    """A table of each character's part in `_WORD`, which is filled in as characters are seen."""

    def __missing__(self, code: int) -> str:
        self[code] = _role(chr(code))
        return self[code]


def _role(character: str) -> str:
    category = unicodedata.category(character)
    if character in _INVISIBLE_BREAKS or category.startswith("Z"):
        return " "
    if character == "\u200d":
        return "+"
    if category.startswith("M") or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return "^"
    if character in "'’-‐‑·׳״":
        return "-"
    if character in ".,:/٫٬":
        return "."
    if "\U0001f1e6" <= character <= "\U0001f1ff":
        return "f"
    if category == "Nd":
        return "0"
    return "!" if category[0] in "PS" and category != "Pc" else "a"


_ROLES = _Roles()
# Over roles: a letter, 0 digit, ^ mark, + zero-width joiner, - and . inner punctuation, ! the rest.
_WORD = re.compile(
    r"""
      [a0^+] (?: [a0^+] | -(?=[a0]) | (?<=0)\.(?=0) )*    # don't, well-known, 1,000.5
    | ff                                                  # a flag
    | [-.!f] (?: \^ | \+!? )*                             # a sign, or emoji joined into one
    """,
    re.VERBOSE,
)
_RUN = re.compile(r"\.{2,}|-{2,}")


def split_punctuation(token: str) -> list[str]:
    """Split "(don't!)" into "(", "don't", "!" and ")". Marks stay with the letter that they follow."""
    if token.isalnum():
        return [token]
    roles = token.translate(_ROLES)
    words, start = [], 0
    while start < len(token):
        if match := _RUN.match(token, start) or _WORD.match(roles, start):
            words.append(token[start : match.end()])
        start = match.end() if match else start + 1
    return words or [token]

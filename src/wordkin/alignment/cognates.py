"""Respelling the starts of words, so that cognates and names match across languages and scripts.

Models look cognates up whenever they align, so a change to these rules needs a new version of their file.
"""

import re
import unicodedata
from collections.abc import Sequence

_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = 4
_SOUNDS = 3

_LATIN_OF = {
    **dict(zip("абвгдезиіклмнопрстуфыэєј", "abvgdeziiklmnoprstufieej", strict=True)),
    **dict(zip("жцчшщюяхъь", ["z", "ts", "ch", "sh", "sh", "u", "a", "h", "", ""], strict=True)),
    **dict(zip("αβγδεζηθικλμνξοπρσςτυφχω", "abgdezetiklmnxoprsstifko", strict=True)),
    "ψ": "ps",
}
"""This spells Cyrillic and Greek letters, which have lost their accents, in Latin ones."""
_TO_LATIN = str.maketrans(_LATIN_OF)
_SOFT_C = re.compile("c(?=[eiy])")
_ALIKE = str.maketrans({"c": "k", "q": "k", "x": "ks", "z": "s", "w": "v", "y": "i", "j": "i", "h": ""})
_DOUBLED = re.compile(r"([a-z])\1+")


def cognate_starts(words: Sequence[str], *, by_sound: bool) -> list[str]:
    """Give each word the start that its cognates should share, without accents.

    That is its first four characters, or `by_sound` its first three sounds: photo and фото both give fot.
    """
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", "\n".join([*words, ""])))
    starts = [word[:_PLAIN_LETTERS] for word in plain.split("\n")[:-1]]
    if not by_sound:
        return starts
    latin = _SOFT_C.sub("s", plain.lower().translate(_TO_LATIN)).replace("ph", "f")
    sounds = _DOUBLED.sub(r"\1", latin.translate(_ALIKE)).split("\n")
    # Numbers keep four characters, or all the years of a decade would be alike.
    return [own[:_SOUNDS] if own[:1].isalpha() else start for own, start in zip(sounds, starts, strict=False)]

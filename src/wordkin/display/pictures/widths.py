"""How much room to leave for a text in SVG, whose layout is fixed before the reader's fonts are known.

The widths are in ems, and are about those of the widest common sans-serif fonts, DejaVu and Noto.
"""

from functools import lru_cache
from unicodedata import category, east_asian_width, name, normalize

from wordkin.display.pictures.markup import visible

_WIDTH_OF_CHARACTERS = {
    "ijlI.,:;'| ": 0.33,
    "frt!()[]-/\\": 0.43,
    "#&+<=>^~OQGDÆмыъ": 0.84,
    "mwMW@%æœжшщюфљњ": 1.0,
    "ÆŒЖШЩЮЉЊسشصض": 1.22,
    "ﷲﷺﷻ⸺": 2.0,
    "⸻": 3.0,
    "﷽": 11.0,
}
_WIDTH_OF_CHARACTER = {each: width for group, width in _WIDTH_OF_CHARACTERS.items() for each in group}
_WIDTH_OF_SCRIPT = {
    **dict.fromkeys(["LATIN", "GREEK", "CYRILLIC", "HEBREW", "DIGIT"], 0.66),
    **dict.fromkeys(["ARABIC", "ARABIC-INDIC", "ARMENIAN", "DEVANAGARI", "THAI", "LAO"], 0.8),
    **dict.fromkeys(["TAMIL", "MALAYALAM", "MYANMAR", "SINHALA", "KHMER", "BALINESE", "JAVANESE"], 1.4),
    **dict.fromkeys(["CUNEIFORM", "EGYPTIAN"], 2.5),
}
_OTHER_WIDTH, _EMOJI_WIDTH, _CAPITAL_FACTOR = 1.05, 1.35, 1.16


@lru_cache(1 << 12)
def text_width(text: str, size: float) -> float:
    """Estimate, generously, the width in pixels of a text in a font of this size."""
    return size * sum(map(_character_width, visible(text)))


@lru_cache(1 << 14)
def _character_width(character: str) -> float:
    if category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    base = normalize("NFD", character)[0]
    if base in _WIDTH_OF_CHARACTER:
        return _WIDTH_OF_CHARACTER[base] + (0.1 if base != character else 0.0)
    if category(base) in ("So", "Cn") or (category(base) == "Sk" and east_asian_width(base) == "W"):
        return _EMOJI_WIDTH
    script = "LATIN" if base.isascii() else name(base, "").partition(" ")[0]
    return _WIDTH_OF_SCRIPT.get(script, _OTHER_WIDTH) * (_CAPITAL_FACTOR if base.isupper() else 1)

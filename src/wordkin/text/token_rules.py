"""Finding the tokens of raw text by rules that need no model.

Marks are split off as `split_punctuation` does it, but for the tokens that `_WHOLE_TOKENS` describes.
"""

import re
import unicodedata
from collections.abc import Iterator

from wordkin.text.tokenizing import split_punctuation

Span = tuple[int, int]
"""A span is the offsets at which a token starts and ends."""

_CHUNKS = re.compile(r"[^\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+").finditer
"""This finds the runs of characters between white space and control characters."""


class _Outlines(dict[int, str]):
    """This table for `str.translate` makes up for the Unicode classes that the module `re` lacks.

    Beyond ASCII, capitals become Ä, small letters ä, and combining marks a null character.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_joiner = character in "\u200c\u200d"
        category = "Mn" if is_joiner else unicodedata.category(character)
        stand_in = {"Lu": "Ä", "Ll": "ä", "Mn": "\0", "Mc": "\0", "Me": "\0"}.get(category, character)
        self[code] = character if character.isascii() else stand_in
        return self[code]


_OUTLINES = _Outlines()
_MARKS_OF_LETTER = re.compile(r"(?<=\w)\0+")

# These patterns read an outline, in which ˆ is a letter's combining mark. So that the time is linear, one
# that may fail either reads a bounded stretch, or starts only where the run that it reads starts.
_LETTER = r"(?: [^\W\d_] ˆ*+ )"
_CAPITAL = r"(?: [A-ZÄ] ˆ*+ )"
_LABEL = r"\w++ (?: -\w++ )*+"
_PATH = r"(?: [.,;:!?'*]*+ (?: [\w/\#%&+=@~$|-] | \( [^()]*+ \) | \[ [^][]*+ \] ) )*+"
_WHOLE_TOKENS = {
    "URL": rf"(?<![A-Za-z0-9]) (?: [A-Za-z0-9]{{2,12}}:// | (?i: www\. | mailto: ) ) (?=[\w/\[]) {_PATH}",
    "e-mail address": rf"(?<!\w) \w [\w.+%'-]{{0,63}}+ @ {_LABEL} (?: \. {_LABEL} )*+",
    "initialism": rf"(?<!\w) (?<!\w\.) (?: {_LETTER}{{1,2}} \. ){{2,12}} {_CAPITAL}? (?!\w)",
    "initialism with one dot": rf"(?<!\w) {_CAPITAL} \. {_CAPITAL} (?!\w)",
    "elided word, as in l'eau": r"(?<!\w) (?i: [cdjlmnst] | qu ) ['’] (?= (?i: [aeiouyhä] ) )",
    "domain": rf"(?<!\w) (?<!\w-) {_LABEL} (?: \. (?=[a-zä]) {_LABEL} )++ (?: (?: :\d++ )? / {_PATH} )?",
    "initial": rf"(?<![\w°&/]) (?<!\w['’]) (?<!\w\w-) {_CAPITAL} \. (?!\.)",
    "title": r"(?<!\w) (?: [B-DF-HJ-NP-TV-XZ] [b-df-hj-np-tv-xz]{1,3} | Prof | Sra | vs ) \. (?!\.)",
    "mention or hashtag": r"(?<!\w) [@\#] \w++",
    "Armenian word with a mark of intonation": r"(?<!\w) \w++ [՛՜՞] \w*+",
    "full-width number": r"(?<!\d) [０-９]++ (?: ． [０-９]++ | ， [０-９]{3} (?!\d) )++",
    "run of marks": r"[!?]{2,} | (?P<sign> [*=+~$<>፡] ) (?P=sign)++",
    "smiley": r"^ [:;] -? [()DP] $",
}
_WHOLE_TOKEN = re.compile(rf"(?: {'|'.join(_WHOLE_TOKENS.values())} ) \0*", re.VERBOSE)


def token_spans(text: str) -> Iterator[Span]:
    """Yield the span of each token. Only white space and invisible characters lie between them."""
    spans_of: dict[str, list[Span]] = {}
    for match in _CHUNKS(text):
        chunk, offset = match[0], match.start()
        if chunk.isalnum():
            yield match.span()
            continue
        if chunk not in spans_of:
            spans_of[chunk] = list(_chunk_spans(chunk))
        for start, end in spans_of[chunk]:
            yield offset + start, offset + end


def _chunk_spans(chunk: str) -> Iterator[Span]:
    outline = _MARKS_OF_LETTER.sub(lambda marks: "ˆ" * len(marks[0]), chunk.translate(_OUTLINES))
    done = 0
    for match in _WHOLE_TOKEN.finditer(outline):
        yield from _split_spans(chunk, done, match.start())
        yield match.span()
        done = match.end()
    yield from _split_spans(chunk, done, len(chunk))


def _split_spans(chunk: str, start: int, stop: int) -> Iterator[Span]:
    """Split the punctuation in a part of a chunk, and leave out what has only invisible characters."""
    for token in split_punctuation(chunk[start:stop]):
        start = chunk.index(token, start) + len(token)
        if any(unicodedata.category(character) != "Cf" for character in token):
            yield start - len(token), start

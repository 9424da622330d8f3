"""A document's text and its words' offsets: found in a string, or rebuilt from the words and their spacing.

Spacing is recorded as in CoNLL-U: by a sentence's comment `# text`, and by the keys `SpaceAfter`,
`SpacesAfter` and `SpacesBefore` in the column `misc`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.text.columns import NO_VALUE, starts_of

_TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)").match
_STARTS_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b").match

_ESCAPE_OF = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_CHARACTER_OF = {escape: character for character, escape in _ESCAPE_OF.items()}
_ESCAPE = re.compile(r"\\(?:[strnp\\]|u([0-9A-Fa-f]{4}))")


class LocatedText(NamedTuple):
    """This is a text, with the place of each word in it."""

    text: str
    offsets: Ints
    """Row w has the offsets, in characters, at which word w starts and ends."""

    def selected(self, starts: Ints, is_kept: Bools) -> "LocatedText":
        """Keep some sentences, each with the white space that follows it."""
        edges = np.append(self.offsets[:, 0], len(self.text))[starts]
        begins, ends, lengths = edges[:-1][is_kept], edges[1:][is_kept], np.diff(starts)
        text = "".join(self.text[begin:end] for begin, end in zip(begins, ends, strict=True))
        shifts = np.repeat(begins - starts_of(ends - begins)[:-1], lengths[is_kept])
        return LocatedText(text, self.offsets[np.repeat(is_kept, lengths)] - shifts[:, None])


class ExtraRow(NamedTuple):
    """This is a row of CoNLL-U that is no word: a multiword token, or an empty node."""

    position: int
    """So many of the sentence's words come before it."""
    word_count: int
    """A multiword token stands for so many words. An empty node has 0."""
    cells: Mapping[str, str]
    """These are its cells, by CoNLL-U's names for the columns in lower case."""


class SentenceExtras(NamedTuple):
    """These are the lines of a sentence in CoNLL-U that are not words."""

    comments: Sequence[str] = ()
    rows: Sequence[ExtraRow] = ()


class SurfaceToken(NamedTuple):
    """This is a token as the text has it. It is one word, unless it is a multiword token."""

    form: str
    misc: str
    words: Sequence[str]


def surface_tokens(words: Sequence[str], miscs: Sequence[str], extras: SentenceExtras) -> list[SurfaceToken]:
    """Group the words of a sentence into its tokens."""
    row_at = {row.position: row for row in extras.rows if row.word_count}
    tokens, place = [], 0
    while place < len(words):
        if row := row_at.get(place):
            own = words[place : place + row.word_count]
            tokens.append(SurfaceToken(row.cells["form"], row.cells.get("misc", NO_VALUE), own))
        else:
            tokens.append(SurfaceToken(words[place], miscs[place], [words[place]]))
        place += len(tokens[-1].words)
    return tokens


def reworded_extras(
    extras: SentenceExtras, old_words: Sequence[str], new_words: Sequence[str], miscs: Sequence[str]
) -> SentenceExtras:
    """Bring the multiword tokens and the comment `# text` of a sentence into line with its new words.

    A token that its old words spelled is respelled. Any other is dropped if its words have changed.
    """
    if old_words == new_words:
        return extras
    rows = []
    for row in extras.rows:
        span = slice(row.position, row.position + row.word_count)
        if old_words[span] == new_words[span]:
            rows.append(row)
        elif "".join(old_words[span]) == row.cells["form"]:
            rows.append(row._replace(cells={**row.cells, "form": "".join(new_words[span])}))
    tokens = surface_tokens(new_words, miscs, SentenceExtras(rows=rows))
    gaps = _gaps_after(tokens, comments=())
    text = "".join(f"{token.form} " if gap else token.form for token, gap in zip(tokens, gaps, strict=True))
    comments = [f"# text = {text.rstrip()}" if _TEXT_COMMENT(line) else line for line in extras.comments]
    return SentenceExtras(tuple(comments), tuple(rows))


def find_words(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """List the offsets of the words in a text, up to the first word that does not come next there."""
    offsets, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or not is_blank(text[end:start]):
            break
        end = start + len(word)
        offsets.append((start, end))
    return offsets


def is_blank(text: str) -> bool:
    """Tell whether a text has only white space and invisible characters."""
    return not any(map(str.isprintable, text.replace(" ", "")))


def located_text(text: str, offsets: Sequence[tuple[int, int]]) -> LocatedText:
    """Store a list of offsets as an array."""
    return LocatedText(text, np.array(offsets, np.int64).reshape(-1, 2))


def rebuilt_text(
    sentences: Sequence[Sequence[SurfaceToken]], extras: Sequence[SentenceExtras]
) -> LocatedText:
    """Write out the text of some sentences. Unless they say otherwise, a space comes between tokens."""
    tokens: list[SurfaceToken] = []
    gaps = [""]  # Gap n comes before token n, and the last one after them all.
    for own, (comments, _) in zip(sentences, extras, strict=True):
        if not own:
            continue
        if tokens and any(map(_STARTS_PARAGRAPH, comments)):
            gaps[-1] = _stated_spaces(tokens[-1], "SpacesAfter", default="\n\n")
        gaps[-1] += _stated_spaces(own[0], "SpacesBefore", default="")
        gaps += _gaps_after(own, comments)
        tokens += own
    if tokens:
        gaps[-1] = _stated_spaces(tokens[-1], "SpacesAfter", default="")
    pieces, offsets, start = [gaps[0]], list[tuple[int, int]](), len(gaps[0])
    for token, gap in zip(tokens, gaps[1:], strict=True):
        pieces += token.form, gap
        offsets += _word_offsets(token, start)
        start += len(token.form) + len(gap)
    return located_text("".join(pieces), offsets)


def spacing_attributes(located: LocatedText) -> Iterator[dict[str, str]]:
    """Yield the keys of `misc` that each word needs, for `rebuilt_text` to give this very text."""
    starts, ends = located.offsets.T.tolist()
    for place, end in enumerate(ends):
        is_last = place == len(ends) - 1
        gap = located.text[end:] if is_last else located.text[end : starts[place + 1]]
        attributes = {}
        if gap != ("" if is_last else " "):
            attributes = {"SpacesAfter": _escaped(gap)} if gap else {"SpaceAfter": "No"}
        if place == 0 and starts[0] > 0:
            attributes["SpacesBefore"] = _escaped(located.text[: starts[0]])
        yield attributes


def _gaps_after(tokens: Sequence[SurfaceToken], comments: Sequence[str]) -> list[str]:
    """Find what follows each token: by `SpacesAfter`, or else by `# text`, or else by `SpaceAfter`."""
    gaps = ["" if "SpaceAfter=No" in token.misc.split("|") else " " for token in tokens]
    line = next((match[1] for match in map(_TEXT_COMMENT, comments) if match), "")
    offsets = find_words(line, [token.form for token in tokens])
    if len(offsets) == len(tokens) and is_blank(line[offsets[-1][1] :]):
        gaps[:-1] = [line[end:start] for (_, end), (start, _) in pairwise(offsets)]
    return [_stated_spaces(token, "SpacesAfter", gap) for token, gap in zip(tokens, gaps, strict=True)]


def _word_offsets(token: SurfaceToken, start: int) -> list[tuple[int, int]]:
    """Divide a token among its words. If they do not spell it, as de and les do not des, each gets it all."""
    if len(token.words) == 1 or "".join(token.words) != token.form:
        return [(start, start + len(token.form))] * len(token.words)
    return list(pairwise((start + starts_of(map(len, token.words))).tolist()))


def _stated_spaces(token: SurfaceToken, key: str, default: str) -> str:
    for attribute in token.misc.split("|"):
        if attribute.startswith(f"{key}="):
            return _ESCAPE.sub(_unescaped, attribute.removeprefix(f"{key}="))
    return default


def _escaped(spaces: str) -> str:
    return "".join(
        _ESCAPE_OF.get(character) or (f"\\u{ord(character):04X}" if character <= "\uffff" else character)
        for character in spaces
    )


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _CHARACTER_OF[escape[0]]

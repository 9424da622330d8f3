"""Recording a document's text as CoNLL-U does: in the comment `# text`, and by keys in MISC."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.formats import conllu
from wordkin.text.columns import NO_VALUE, column_of
from wordkin.text.document import Document, document_of
from wordkin.text.document_text import ExtraRow, SentenceExtras, escaped_spaces, multiword_rows

_SPACING_KEYS = "SpaceAfter", "SpacesAfter", "SpacesBefore", "SpacesInToken"
_FITS_IN_COMMENT = re.compile(r"[^\S\x00-\x1f\x85\u2028\u2029]*").fullmatch


class _LocatedTokens(NamedTuple):
    """These are the tokens of a text. A multiword token is one of them, and its words are not."""

    text: str
    first_words: Ints
    forms: list[str]
    starts: list[int]
    ends: list[int]

    def line(self, first: int, stop: int) -> str:
        """Write some tokens as the text has them, but with a space for any gap that a comment cannot hold."""
        if (line := self.text[self.starts[first] : self.ends[stop - 1]]).isprintable():
            return line
        pieces = [self.forms[first]]
        for token in range(first + 1, stop):
            gap = self.text[self.ends[token - 1] : self.starts[token]]
            pieces += gap if _FITS_IN_COMMENT(gap) else " ", self.forms[token]
        return "".join(pieces)

    def spacings(self, abrupt_end: Mapping[str, str]) -> Iterator[tuple[tuple[str, str], ...]]:
        """Yield the keys of MISC that each token needs, with their values."""
        last, next_starts = len(self.forms) - 1, [*self.starts[1:], len(self.text)]
        for token, form, start, end in zip(count(), self.forms, self.starts, self.ends):
            gap, keys = self.text[end : next_starts[token]], {}
            if not gap:
                keys = dict(abrupt_end) if token == last else {"SpaceAfter": "No"}
            elif gap != " " or token == last:
                keys["SpacesAfter"] = escaped_spaces(gap)
            if token == 0 and start > 0:
                keys["SpacesBefore"] = escaped_spaces(self.text[:start])
            if self.text[start:end] != form:
                keys["SpacesInToken"] = escaped_spaces(self.text[start:end])
            yield tuple(keys.items())


def with_recorded_text(
    document: Document, *, first_id: int = 1, abrupt_end: Mapping[str, str] = MappingProxyType({})
) -> Document:
    """Give a document the comments and the keys in `misc` from which its text can be rebuilt exactly.

    A document from CoNLL-U has them already. Otherwise the sentences are numbered from `first_id`, and if
    nothing follows the last token, it gets the keys of `abrupt_end`.
    """
    if document.original is None and document.extras is not None:
        return document
    tokens, misc = _located_tokens(document), document.columns["misc"].tolist()
    if document.original is not None:  # Any other text was rebuilt from `misc` as it is.
        respaced = cache(_respaced)
        for word, keys in zip(tokens.first_words.tolist(), tokens.spacings(abrupt_end), strict=True):
            misc[word] = respaced(misc[word], keys)
    extras, old_extras = [], document.extras or [SentenceExtras()] * document.sentence_count
    edges = pairwise(tokens.first_words.searchsorted(document.starts).tolist())
    for number, (comments, rows), (first, stop) in zip(count(first_id), old_extras, edges):
        if first < stop:
            comments = [*comments, f"# sent_id = {number}", f"# text = {tokens.line(first, stop)}"]
        rows = [_taking_spacing(row, misc, int(tokens.first_words[first]) + row.position) for row in rows]
        extras.append(SentenceExtras(comments, rows))
    columns = {**document.columns, "misc": column_of(misc)}
    return document_of(document.starts, columns, scores=document.scores, extras=extras)


def _located_tokens(document: Document) -> _LocatedTokens:
    text, offsets = document.located
    forms, is_first = np.array(document.columns["form"].tolist(), object), np.ones(len(offsets) + 1, bool)
    for first, row in multiword_rows(document.starts, document.extras):
        forms[first], is_first[first + 1 : first + row.word_count] = row.cells["form"], False
    edges = np.flatnonzero(is_first)
    firsts, lasts = edges[:-1], edges[1:] - 1
    return _LocatedTokens(
        text, firsts, forms[firsts].tolist(), offsets[firsts, 0].tolist(), offsets[lasts, 1].tolist()
    )


def _respaced(cell: str, keys: Sequence[tuple[str, str]]) -> str:
    """Set these keys in a cell of MISC, and remove any other that is about spacing."""
    value_of = dict(keys)
    for key in _SPACING_KEYS:
        if key in value_of:
            cell = conllu.with_attribute(cell, key, value_of[key])
        else:
            cell = conllu.without_attribute(cell, key)
    return cell


def _taking_spacing(row: ExtraRow, misc: list[str], first_word: int) -> ExtraRow:
    """Move the spacing of a multiword token from its first word's cell of `misc` to the token's own row."""
    keys = [item for item in conllu.attributes_of(misc[first_word]).items() if item[0] in _SPACING_KEYS]
    misc[first_word] = _respaced(misc[first_word], ())
    return row._replace(cells={**row.cells, "misc": _respaced(NO_VALUE, keys)})

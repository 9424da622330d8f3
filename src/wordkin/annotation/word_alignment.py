"""Pairing the words of two segmentations of one text, by the rules of the CoNLL 2018 shared task.

Ordinary words are paired if they span the same characters. Where either side has a multiword token, the
words of the whole stretch are paired by the longest common subsequence of their forms.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.text.document import Document
from wordkin.text.document_text import multiword_rows

UNPAIRED = -2
"""This stands for the partner of a word that has none."""


class SpannedWord(NamedTuple):
    """This is a word with the offsets of its whole token."""

    start: int
    end: int
    form: str
    """The form is in lower case, and has no spaces."""
    is_in_multiword: bool


def spanned_words(document: Document) -> list[SpannedWord]:
    """List the words of a document, each with the offsets of its token."""
    offsets, is_in_multiword = document.located.offsets.copy(), np.zeros(document.word_count, bool)
    for first, row in multiword_rows(document.starts, document.extras):
        own = offsets[first : first + row.word_count]
        own[:], is_in_multiword[first : first + row.word_count] = (own[0, 0], own[-1, 1]), True
    forms = document.columns["form"]
    plain = forms.mapped("".join(form.lower().split()) for form in forms.values).tolist()
    starts, ends = offsets.T.tolist()
    return list(map(SpannedWord, starts, ends, plain, is_in_multiword.tolist()))


def gold_partners(gold: Sequence[SpannedWord], found: Sequence[SpannedWord]) -> Ints:
    """Find the place among the gold words of each found word's partner, or `UNPAIRED`."""
    partners, g, f = np.full(len(found), UNPAIRED), 0, 0
    while g < len(gold) and f < len(found):
        if gold[g].is_in_multiword or found[f].is_in_multiword:
            of_gold, of_found = _multiword_stretch(gold, found, g, f)
            forms = [gold[n].form for n in of_gold], [found[n].form for n in of_found]
            for gold_place, found_place in _common_subsequence(*forms):
                partners[of_found[found_place]] = of_gold[gold_place]
            g, f = of_gold.stop, of_found.stop
        elif (gold[g].start, gold[g].end) == (found[f].start, found[f].end):
            partners[f] = g
            g, f = g + 1, f + 1
        elif gold[g].start <= found[f].start:
            g += 1
        else:
            f += 1
    return partners


def _multiword_stretch(
    gold: Sequence[SpannedWord], found: Sequence[SpannedWord], g: int, f: int
) -> tuple[range, range]:
    """Find each side's words in the shortest stretch from here that no multiword token sticks out of."""
    opener = gold[g] if gold[g].is_in_multiword else found[f]
    first_gold = g = g + (not gold[g].is_in_multiword and gold[g].start < opener.start)
    first_found = f = f + (not found[f].is_in_multiword and found[f].start < opener.start)
    end = opener.end
    while _is_within(gold, g, end) or _is_within(found, f, end):
        if f == len(found) or (g < len(gold) and gold[g].start <= found[f].start):
            taken, g = gold[g], g + 1
        else:
            taken, f = found[f], f + 1
        if taken.is_in_multiword:
            end = max(end, taken.end)
    return range(first_gold, g), range(first_found, f)


def _is_within(words: Sequence[SpannedWord], place: int, end: int) -> bool:
    """Tell whether a word is in a stretch that ends at an offset. A multiword token need only start in it."""
    if place == len(words):
        return False
    return words[place].start < end if words[place].is_in_multiword else words[place].end <= end


def _common_subsequence(gold: Sequence[str], found: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the places of a longest common subsequence. In a tie, it is the gold word that is passed over."""
    longest = [[0] * (len(found) + 1) for _ in range(len(gold) + 1)]
    for g in reversed(range(len(gold))):
        for f in reversed(range(len(found))):
            with_pair = longest[g + 1][f + 1] + (gold[g] == found[f])
            longest[g][f] = max(with_pair, longest[g + 1][f], longest[g][f + 1])
    g = f = 0
    while g < len(gold) and f < len(found):
        if gold[g] == found[f]:
            yield g, f
            g, f = g + 1, f + 1
        elif longest[g + 1][f] == longest[g][f]:
            g += 1
        else:
            f += 1

"""A treebank as the segmenter learns from it: a raw text, with the right tokens, sentences and words."""

from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from wordkin.annotation.segmentation.characters import CharacterKind, kind_of
from wordkin.annotation.segmentation.dictionary_training import FOLDS
from wordkin.annotation.segmentation.units import BLANK_LINE, NO_GAP, SPACE, Segments, gap_kind, slices_of
from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError
from wordkin.text.columns import starts_of
from wordkin.text.document import Document
from wordkin.text.document_text import multiword_rows

_TEXT_OF_GAP = {NO_GAP: "", SPACE: " ", BLANK_LINE: "\n\n"}
_MOST_TAGS = 60
_STRAY_SPACE_SHARE = 0.03
_LEAST_STRAY_SPACES, _MOST_STRAY_SPACE_SHARE = 30, 0.5
"""A tiny treebank gets more inside its sentences, or it would not show that a space ends none."""
_LEAST_RUN_ON_SHARE = 0.2
"""Paragraphs are ignored unless this share of the sentences follow another in theirs."""
_LEAST_ATTACHED_SHARE = 0.1
"""A treebank has lost its spacing unless this share of its stops and commas touch the word before."""


class GoldText(NamedTuple):
    """This is a text in NFC, with what a treebank says about each of its tokens."""

    text: str
    tokens: Segments
    opens_sentence: Bools
    tags: Ints
    """Each token has a number for the part of speech of its first word."""
    folds: Ints
    """Each token has its fold for jackknifing. A fold is a run of sentences."""
    multiwords: dict[int, list[str]]
    """These are the words of each multiword token, by the token's number."""

    def words_of(self, token: int) -> list[str]:
        """List the one or more words of a token."""
        return self.multiwords.get(token) or [self.tokens.strings[token]]


def gold_text(treebank: Document, seed: int) -> GoldText:
    """Find the tokens of a treebank, and write them out as the raw text that they would have come from."""
    strings, multiwords, firsts, lasts = _surface_tokens(treebank)
    if not strings:
        raise InputError("The treebank has no words. Give sentences to learn from.")
    offsets = treebank.located.offsets
    between = slices_of(treebank.text, offsets[lasts[:-1], 1], offsets[firsts[1:], 0])
    gaps = np.array([BLANK_LINE, *(gap if gap in _TEXT_OF_GAP else SPACE for gap in map(gap_kind, between))])
    opens_sentence = np.diff(treebank.starts.searchsorted(firsts, "right"), prepend=0) > 0
    sentences = opens_sentence.cumsum() - 1
    _join_paragraphs(gaps, opens_sentence)
    _attach_punctuation(gaps, strings, sentences, seed)
    _add_stray_spaces(gaps, opens_sentence, seed)
    text, tokens = _written_out(strings, gaps)
    tags = np.minimum(treebank.columns["upos"].renumbered().numbers[firsts], _MOST_TAGS).astype(np.int64)
    return GoldText(text, tokens, opens_sentence, tags, sentences * FOLDS // (sentences[-1] + 1), multiwords)


def with_whole_units(gold: GoldText, units: Segments) -> GoldText:
    """Join tokens that part inside a unit, as "do" and "n't" do, to be learned as multiword tokens."""
    is_first = np.isin(gold.tokens.starts, units.starts) | (gold.tokens.gaps != NO_GAP) | gold.opens_sentence
    multiwords = {}
    for token, parts in enumerate(pairwise([*np.flatnonzero(is_first).tolist(), len(is_first)])):
        words = [word for part in range(*parts) for word in gold.words_of(part)]
        if len(words) > 1:
            multiwords[token] = words
    tokens = gold.tokens.merged(gold.text, is_first)
    return GoldText(
        gold.text,
        tokens,
        gold.opens_sentence[is_first],
        gold.tags[is_first],
        gold.folds[is_first],
        multiwords,
    )


def _surface_tokens(treebank: Document) -> tuple[list[str], dict[int, list[str]], Ints, Ints]:
    """List the tokens, the words of the multiword ones, and the first and the last word of each token."""
    words = treebank.columns["form"].composed().tolist()
    forms, counts = words.copy(), np.ones(len(words), np.int64)
    for first, row in multiword_rows(treebank.starts, treebank.extras):
        counts[first : first + row.word_count] = 0
        forms[first], counts[first] = normalize("NFC", row.cells["form"]), row.word_count
    is_visible = [any(kind_of(character) != CharacterKind.BLANK for character in form) for form in forms]
    is_token = (counts > 0) & np.array(is_visible, bool)
    firsts, counts = np.flatnonzero(is_token), counts[is_token]
    multiwords = {
        token: words[firsts[token] : firsts[token] + counts[token]]
        for token in np.flatnonzero(counts > 1).tolist()
    }
    return list(compress(forms, is_token.tolist())), multiwords, firsts, firsts + counts - 1


def _join_paragraphs(gaps: Ints, opens_sentence: Bools) -> None:
    """If nearly every sentence is a paragraph, run them together, so that there are ends to learn from."""
    is_break = gaps == BLANK_LINE
    if (~is_break[opens_sentence]).mean() >= _LEAST_RUN_ON_SHARE:
        is_break &= ~opens_sentence
    is_break[0] = False
    is_spaced = (gaps[~opens_sentence] == SPACE).sum() >= (gaps[~opens_sentence] == NO_GAP).sum()
    gaps[is_break] = SPACE if is_spaced else NO_GAP


def _attach_punctuation(gaps: Ints, strings: Sequence[str], sentences: Ints, seed: int) -> None:
    """If a treebank has spaces around all its punctuation, write half of its sentences as people do."""
    kinds = np.array([kind_of(string[0]) for string in strings])
    is_stop = (kinds == CharacterKind.TERMINATOR) | (kinds == CharacterKind.SEPARATOR)
    if (gaps[is_stop] == NO_GAP).sum() > _LEAST_ATTACHED_SHARE * is_stop.sum():
        return
    is_quote = (kinds == CharacterKind.QUOTE) & np.array([len(string) == 1 for string in strings])
    quotes_before = is_quote.cumsum() - is_quote
    is_quoted = (quotes_before - quotes_before[sentences.searchsorted(sentences)]) % 2 == 1
    touches = is_stop | (kinds == CharacterKind.CLOSING) | (is_quote & is_quoted)
    touches[1:] |= ((kinds == CharacterKind.OPENING) | (is_quote & ~is_quoted))[:-1]
    is_chosen = np.random.default_rng(seed).permutation(sentences[-1] + 1) % 2 == 0
    gaps[touches & is_chosen[sentences] & (np.diff(sentences, prepend=-1) == 0)] = NO_GAP


def _add_stray_spaces(gaps: Ints, opens_sentence: Bools, seed: int) -> None:
    """If sentences have no spaces between them, add some anywhere, as the breaks in wrapped lines do."""
    if (gaps[opens_sentence] == NO_GAP).sum() > (gaps[opens_sentence] == SPACE).sum():
        inner_share = np.clip(_LEAST_STRAY_SPACES / len(gaps), _STRAY_SPACE_SHARE, _MOST_STRAY_SPACE_SHARE)
        shares = np.where(opens_sentence, _STRAY_SPACE_SHARE, inner_share)
        is_chosen = np.random.default_rng(seed).random(len(gaps)) < shares
        gaps[is_chosen & (gaps == NO_GAP)] = SPACE


def _written_out(strings: list[str], gaps: Ints) -> tuple[str, Segments]:
    """Join tokens into a text, and find their places in it."""
    pieces = [_TEXT_OF_GAP[gap] + string for gap, string in zip(gaps.tolist(), strings, strict=True)]
    ends = starts_of(map(len, pieces))[1:]
    starts = ends - np.array(list(map(len, strings)))
    return "".join(pieces), Segments(strings, starts, ends, gaps, (gaps == BLANK_LINE).cumsum())

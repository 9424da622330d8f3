"""Checking the words and values that a program gives to a `Document`, and storing them as columns."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from itertools import chain, zip_longest
from numbers import Integral, Real
from typing import Any

import numpy as np

from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError, excerpt
from wordkin.text.columns import NO_VALUE, Column, column_of, lengths_of, starts_of
from wordkin.text.document_text import LocatedText, find_words, is_blank, located_text

STANDARD_COLUMNS = "form", "lemma", "upos", "xpos", "feats", "head", "relation", "deps", "misc", "entity"
"""Every word has these attributes. A document lists its columns in this order, and then any others."""

is_cell = re.compile(r"[^\t\n\r\ud800-\udfff]+").fullmatch
"""This tells whether a string can stand in a column of a file."""


def sentence_as_list(sentence: Any, number: int) -> list[Any]:
    """List the items of a sentence, and refuse a string or the like in its place."""
    if type(sentence) is list:  # The checks below are slow.
        return sentence.copy()
    is_table = hasattr(sentence, "columns")  # Iterating over a data frame gives the names of its columns.
    if isinstance(sentence, str | bytes | Mapping | Set) or is_table or not isinstance(sentence, Iterable):
        raise InputError(
            f"sentence {number} is {excerpt(str(sentence))}. Give a list of words, as line.split() does."
        )
    return list(sentence)


def stored_words(sentences: Any) -> tuple[Ints, Column]:
    """Find the starts of some sentences, and make the column of their words."""
    if isinstance(sentences, str) or not isinstance(sentences, Iterable):
        raise InputError("Give each sentence as a list of words, or give a string to Document.from_text.")
    rows = [sentence_as_list(sentence, number) for number, sentence in enumerate(sentences, start=1)]
    for number, words in enumerate(rows, start=1):
        for word in words:
            _require_cell(word, "form", number)
    return starts_of(map(len, rows)), column_of(map(str, chain.from_iterable(rows)))


def stored_values(name: str, values: Any, starts: Ints) -> Column | Floats:
    """Make a column from a list of values for each sentence. Numbers, other than heads, become an array."""
    rows, lists = [], values if isinstance(values, Iterable) else [values]
    for number, (length, own) in enumerate(zip_longest(np.diff(starts).tolist(), lists), start=1):
        is_list = isinstance(own, Iterable) and not isinstance(own, str)
        if not is_list or len(own := list(own)) != length:
            raise InputError(
                f"The column {excerpt(name)} does not fit sentence {number}. Give a list for each sentence, "
                "with a value for each word."
            )
        rows.append(own)
    flat = list(chain.from_iterable(rows))
    given = [value for value in flat if value is not None]
    if name not in STANDARD_COLUMNS and given and all(isinstance(value, Real | np.bool_) for value in given):
        return np.array([np.nan if value is None else value for value in flat], np.float64)
    return column_of(_as_cell(value, name, number) for number, own in enumerate(rows, 1) for value in own)


def require_heads_in_range(heads: Column, starts: Ints) -> None:
    """Refuse a head that is neither 0 nor the place of a word in its sentence."""
    numbers, lengths = heads.whole_numbers(), lengths_of(starts)
    is_wrong = heads.is_given() & ((numbers < 0) | (numbers > lengths.repeat(lengths)))
    if is_wrong.any():
        word = int(is_wrong.argmax())
        sentence = int(starts.searchsorted(word, "right"))
        raise InputError(
            f"sentence {sentence} has {excerpt(heads.values[heads.numbers[word]])} as a word's head. Give "
            f"the place of a word, from 1 to {lengths[sentence - 1]}, or 0 for the root."
        )


def words_located_in(text: object, words: list[str]) -> LocatedText:
    """Find the words in a text, which must have nothing else but white space."""
    if not isinstance(text, str):
        raise InputError(f"`text` is {reprlib.repr(text)}. Give the string that the words come from.")
    offsets = find_words(text, words)
    rest = text[offsets[-1][1] :] if offsets else text
    if len(offsets) < len(words) or not is_blank(rest):
        expected = f"the word {excerpt(words[len(offsets)])}" if len(offsets) < len(words) else "its end"
        raise InputError(
            f"`text` has {excerpt(rest.lstrip())} where {expected} is due. Give every word of it, in order."
        )
    return located_text(text, offsets)


def _as_cell(value: object, name: str, sentence: int) -> str:
    if value is None and name != "form":
        return NO_VALUE
    if name == "head" and isinstance(value, Integral):
        return str(value)
    return _require_cell(value, name, sentence)


def _require_cell(value: object, name: str, sentence: int) -> str:
    if not (isinstance(value, str) and is_cell(value)):
        expected = "a whole number" if name == "head" else "a string, not empty and with no tab or line end"
        found = excerpt(value) if isinstance(value, str) else reprlib.repr(value)
        raise InputError(f"sentence {sentence} has {found} as a word's {name}. Give {expected}.")
    return str(value)  # NumPy's strings become plain ones.

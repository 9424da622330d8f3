"""A tagger's sentences and labels, as Python programs give them."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import plural
from wordkin.loglinear.dicts import FeatureDict
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.entities import NO_LABEL
from wordkin.text.columns import Column, Sentences, column_of, starts_of

Token = str | FeatureDict | NDArray[Any] | Sequence[str | FeatureDict | None]
"""A word; a tuple of columns; features as a dictionary, a list or a vector; or columns and a dictionary."""
Labels = Iterable[Sequence[str | None]]
"""Those of each sentence, with None for a word that has none."""


def labelled_tokens(sentences: list[Any], labels: Labels | None, inputs: int | None) -> tuple[Tokens, Column]:
    """Without `labels`, each token ends in its label."""
    sentences = [_as_list(sentence, number) for number, sentence in enumerate(sentences, start=1)]
    if labels is None:
        if not all(
            isinstance(token, tuple | list) and len(token) > 1 for each in sentences for token in each
        ):
            raise InputError("Give each token as (word, label), or give the labels as the second argument.")
        labels = [[token[-1] for token in each] for each in sentences]
        sentences = [[_without_label(token) for token in each] for each in sentences]
    rows = [_as_list(each, number) for number, each in enumerate(labels, start=1)]
    for number, (sentence, own) in enumerate(zip_longest(sentences, rows), start=1):
        if sentence is None or own is None or len(sentence) != len(own):
            raise InputError(f"sentence {number} and its labels differ in length, or one is missing.")
        if not all(
            label is None or (isinstance(label, str) and label and label.isprintable()) for label in own
        ):
            raise InputError(
                f"sentence {number} has a label that is not a printable string. Use str, or None."
            )
    column = column_of(NO_LABEL if label is None else label for label in chain(*rows))
    return tokens_of(filter(None, sentences), inputs), column


def tokens_of(sentences: Iterable[Sequence[Token]], inputs: int | None) -> Tokens:
    """`inputs` is how many columns to read. None, in training, is as many as the first token has."""
    rows, dicts, lengths, is_open = [], [], [], inputs is None
    for number, sentence in enumerate(sentences, start=1):
        lengths.append(len(sentence := _as_list(sentence, number)))
        for token in sentence:
            fields = _fields_of(token, has_columns=bool(inputs))
            if fields and isinstance(fields[-1], Mapping):
                dicts.append(fields.pop())
            inputs = len(fields) if inputs is None else inputs
            rows.append(fields[:inputs])
            is_text = all(isinstance(field, str) and "\n" not in field for field in fields)
            is_fit = len(fields) == inputs if is_open else len(fields) >= inputs
            if not (is_text and is_fit and len(dicts) in (0, len(rows))):
                raise InputError(
                    f"sentence {number} has the token {excerpt(str(token))}. Each must have "
                    f"{plural(inputs, 'string')}, with no line feed, and all or none a dictionary."
                )
    columns = [column_of(row[place] for row in rows) for place in range(inputs or 0)]
    return Tokens(Sentences(starts_of(lengths), columns), dicts or None)


def _without_label(token: Sequence[Any]) -> Any:
    return token[0] if len(token) == 2 else tuple(token[:-1])


def _fields_of(token: Any, has_columns: bool) -> list[Any]:
    """A list is features, as python-crfsuite reads it, unless it is known to be columns."""
    if isinstance(token, np.ndarray):
        token = token.tolist()
    if isinstance(token, list | Set) and not has_columns and not any(isinstance(t, Mapping) for t in token):
        return [{"": token}]
    return list(token) if isinstance(token, tuple | list) else [token]


def _as_list(sentence: Any, number: int) -> list[Any]:
    is_table = hasattr(sentence, "columns")  # Iterating over a data frame gives the names of its columns.
    if isinstance(sentence, str | bytes | Mapping | Set) or is_table or not isinstance(sentence, Iterable):
        raise InputError(
            f"sentence {number} is {excerpt(str(sentence))}. Give a list of words, as line.split() does."
        )
    return list(sentence)

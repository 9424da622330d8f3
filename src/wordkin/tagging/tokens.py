"""A tagger's sentences and labels, as Python programs give them."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import changed
from wordkin.core.progress import plural
from wordkin.core.reading import FilePath
from wordkin.formats.inputs import is_path, paths_of
from wordkin.loglinear.dicts import FeatureDict
from wordkin.loglinear.scorer import Tokens
from wordkin.text.columns import NO_VALUE, Column, Sentences, column_of, starts_of
from wordkin.text.document import Document
from wordkin.text.document_input import sentence_as_list

Token = str | FeatureDict | NDArray[Any] | Sequence[str | FeatureDict | None]
"""A token is a word, a tuple of columns, features (a dictionary, list or vector), or columns and those."""
Labels = Iterable[Sequence[str | None]]
"""Labels are given as a list for each sentence, with None for a word that has none."""

_NO_OUTPUT_HINT = "In Python, give each sentence as a list of words, and no output."

_HARMLESS_IN_MEMORY = "threads", "progress", "as_is"


def paths_to_predict(files: object) -> list[FilePath]:
    """List the files in a call of `predict` that has an output, and refuse sentences in their place."""
    if isinstance(files, Document):
        raise InputError(
            "A Document takes no `output`. Give it to annotate, and the result to write_document."
        )
    return paths_of(files, _NO_OUTPUT_HINT)


def require_sentences_in_memory(
    items: object, options: Mapping[str, object], group: Any, allowed: Sequence[str] = ()
) -> None:
    """Refuse a call of `predict` that has no output, but has a path, or options that are only for files."""
    if is_path(items):
        raise InputError(
            f"Found only {excerpt(str(items))}. Give an `output` with a file, or give a list of sentences, "
            "each a list of words."
        )
    for name in changed(group, options):
        if name not in (*_HARMLESS_IN_MEMORY, *allowed):
            cure = "call the method to_label" if name == "to_label" else "use annotate on a Document"
            raise InputError(f"`{name}` is for files. Give an `output` too, or {cure}.")


def labelled_tokens(sentences: list[Any], labels: Labels | None, inputs: int | None) -> tuple[Tokens, Column]:
    """Store labels, and the sentences that are not empty. Without `labels`, each token ends in its own."""
    sentences = [sentence_as_list(sentence, number) for number, sentence in enumerate(sentences, start=1)]
    if labels is None:
        if not all(isinstance(token, tuple | list) and len(token) > 1 for token in chain(*sentences)):
            raise InputError("Give each token as (word, label), or give the labels as the second argument.")
        labels = [[token[-1] for token in each] for each in sentences]
        sentences = [[_without_label(token) for token in each] for each in sentences]
    rows = [sentence_as_list(each, number) for number, each in enumerate(labels, start=1)]
    for number, (sentence, own) in enumerate(zip_longest(sentences, rows), start=1):
        if sentence is None or own is None or len(sentence) != len(own):
            raise InputError(f"sentence {number} and its labels differ in length, or one is missing.")
        if not all(map(_is_label, own)):
            raise InputError(
                f"sentence {number} has a label that is not a printable string. Use str, or None."
            )
    column = column_of(NO_VALUE if label is None else label for label in chain(*rows))
    return tokens_of(filter(None, sentences), inputs), column


def tokens_of(sentences: Iterable[Sequence[Token]], inputs: int | None, skipped: int = 0) -> Tokens:
    """Store so many columns of each token. In training, None stands for as many as the first token has.

    Messages number the sentences as if `skipped` others had come before them.
    """
    rows, dicts, lengths, is_training = [], [], [], inputs is None
    for number, sentence in enumerate(sentences, start=skipped + 1):
        lengths.append(len(sentence := sentence_as_list(sentence, number)))
        for token in sentence:
            fields = _fields_of(token, has_columns=bool(inputs))
            if fields and isinstance(fields[-1], Mapping):
                dicts.append(fields.pop())
            inputs = len(fields) if inputs is None else inputs
            rows.append(fields[:inputs])
            is_text = all(isinstance(field, str) and "\n" not in field for field in fields)
            is_fit = len(fields) == inputs if is_training else len(fields) >= inputs
            if not (is_text and is_fit and len(dicts) in (0, len(rows))):
                raise InputError(
                    f"sentence {number} has the token {excerpt(str(token))}. Each must have "
                    f"{plural(inputs, 'string')}, with no line feed, and all or none a dictionary."
                )
    columns = [column_of(row[place] for row in rows) for place in range(inputs or 0)]
    return Tokens(Sentences(starts_of(lengths), columns), dicts or None)


def _is_label(label: object) -> bool:
    return label is None or (isinstance(label, str) and label != "" and label.isprintable())


def _without_label(token: Sequence[Any]) -> Any:
    return token[0] if len(token) == 2 else tuple(token[:-1])


def _fields_of(token: Any, has_columns: bool) -> list[Any]:
    """List a token's parts. A list is features, as in python-crfsuite, unless it is known to be columns."""
    if isinstance(token, np.ndarray):
        token = token.tolist()
    if isinstance(token, list | Set) and not has_columns and not any(isinstance(t, Mapping) for t in token):
        return [{"": token}]
    return list(token) if isinstance(token, tuple | list) else [token]

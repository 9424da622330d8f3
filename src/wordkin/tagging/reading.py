"""A tagger's input, from files or from Python."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial
from itertools import chain, zip_longest
from typing import Any, Literal, NamedTuple

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath, display_name
from wordkin.corpus.cells import warn_of_twins
from wordkin.corpus.layouts import CONLLU_COLUMNS, Sample, TableFormat
from wordkin.corpus.tables import Table, read_blocks, table_of
from wordkin.formats.inputs import paths_of
from wordkin.loglinear.dicts import FeatureDict
from wordkin.loglinear.scorer import Tokens
from wordkin.text.columns import Column, Sentences, column_of, joined_sentences, starts_of

TagColumn = Literal["upos", "xpos"]
Token = str | FeatureDict | Sequence[str | FeatureDict]
"""A word; a word and its other columns; a dictionary of features; or columns and then a dictionary."""
TaggedData = FilePath | Iterable[FilePath] | Iterable[Sequence[Token]]

NO_LABEL = "_"

_ENOUGH_TO_TELL = 100
_HEADS_WORDS = re.compile("(?i)(word|token|form)s?").fullmatch
_HEADS_LABELS = re.compile("([Ll]abel|[Tt]ag|(ner|pos)_tag)s?").fullmatch
_HOW_TO_LABEL = "Give CoNLL-U, a word and its label on each line with a tab between, or word/TAG text."


class Labelled(NamedTuple):
    name: str
    tokens: Tokens
    labels: Column | None
    """None for plain text."""


class Reading(NamedTuple):
    format: TableFormat | None
    encoding: str
    column: TagColumn
    inputs: int | None
    """How many columns to read, from the word on. None is all but the label."""
    takes_plain_text: bool = False
    ignores_labels: bool = False
    is_training: bool = False


def read_labelled(data: TaggedData, labels: Iterable[Sequence[str]] | None, reading: Reading) -> Labelled:
    items: list[Any] = [data] if isinstance(data, str | os.PathLike) else list(data)
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        result = _from_files(items, reading)
    elif (
        reading.takes_plain_text
        and labels is None
        and all(isinstance(t, str) for each in items for t in each)
    ):
        result = Labelled("the sentences", tokens_of(filter(None, items), 1), None)
    else:
        result = _from_sentences(items, labels, reading.inputs)
    if not result.tokens.sentences.tokens:
        raise InputError(f"{result.name}: there are no labelled words in it. {_HOW_TO_LABEL}")
    return result._replace(labels=None) if reading.ignores_labels else result


def input_columns(table: Table, inputs: int | None, is_labelled: bool) -> range:
    layout = table.block.layout
    available = layout.width - layout.word - is_labelled if layout.format == "columns" else 1
    if available < (inputs or 1) and len(table.rows):
        if available < 1:
            found = excerpt(table.column(0).tolist()[0])
            raise InputError(f"{table.where(0)}: {found} has no label. {_HOW_TO_LABEL}")
        raise InputError(
            f"{table.where(0)}: the model reads {inputs} columns for each word, but this has {available}"
            f"{' besides the label' * is_labelled}. Give the same columns, or train with --words-only."
        )
    return range(layout.word, layout.word + (inputs or max(available, 1)))


def label_column(table: Table, column: TagColumn) -> int:
    layout = table.block.layout
    return CONLLU_COLUMNS.index(column) if layout.format == "conllu" else layout.width - 1


def _from_files(paths: Sequence[FilePath], reading: Reading) -> Labelled:
    for path in paths:
        paths_of(path)
    name, parts, is_plain = display_name(paths[0]) if len(paths) == 1 else "the input", [], False
    for block in chain.from_iterable(
        read_blocks(p, reading.format, reading.encoding, partial(_is_table, reading)) for p in paths
    ):
        if not len((table := table_of(block)).rows):
            continue
        sentences = table.sentences(input_columns(table, reading.inputs, is_labelled=True))
        if block.layout.format != "text":
            labels = table.column(label_column(table, reading.column))
            parts.append(sentences._replace(columns=[*sentences.columns, labels]))
            if block.layout.format == "conllu":
                parts[-1] = _without_unlabelled(parts[-1], table, reading.column)
            else:
                _warn_of_header(table, sentences.columns[0], labels)
        elif is_plain or (
            reading.takes_plain_text and not parts and not _has_slashes(sentences.columns[0].tolist())
        ):
            parts, is_plain = [*parts, sentences._replace(columns=[*sentences.columns] * 2)], True
        else:
            parts.append(_split_at_slashes(sentences, table))
        if len(parts[-1].columns) != len(parts[0].columns):
            raise InputError(
                f"{table.where(0)}: this has other columns than the file before. Give like files."
            )
    if not parts:
        return _from_sentences([], None, None)._replace(name=name)
    starts, (*columns, labels) = joined_sentences(parts)
    if not reading.ignores_labels and reading.is_training:
        _check_columns(name, columns[0], labels)
        if reading.column != "xpos" and not is_plain:  # Case matters in some languages' own tags.
            warn_of_twins(name, labels.values)
    return Labelled(name, Tokens(Sentences(np.unique(starts), columns)), None if is_plain else labels)


def _is_table(reading: Reading, sample: Sample) -> bool:
    if reading.ignores_labels:
        return sample.looks_like_columns
    return sample.share >= 0.5 and not _has_slashes([word for row in sample.rows for word in row])


def _check_columns(name: str, words: Column, labels: Column) -> None:
    if len(words.numbers) > _ENOUGH_TO_TELL:
        if all(map(str.isdecimal, words.values)) and len(words.values) > 10:
            raise InputError(
                f"{name}: its words are all numbers. Drop the columns that come before the words."
            )
        if len(labels.values) > 3 * len(words.values) + 10 or len(labels.values) == 1:
            raise InputError(
                f"{name}: it has {plural(len(labels.values), 'label')} for {len(words.values):,} words. "
                "Check that the word comes first and the label last."
            )


def _warn_of_header(table: Table, words: Column, labels: Column) -> None:
    """One that is not the first line, because of a title or because files were joined."""
    if (is_heading := labels.where(_HEADS_LABELS)).any():
        for token in np.flatnonzero(is_heading & words.where(_HEADS_WORDS))[:1].tolist():
            log.warning(
                f"{table.where(token)}: this looks like a header, but is read as a word. "
                "Keep a header only on the first line."
            )


def _has_slashes(tokens: list[str]) -> bool:
    return sum("/" in token[1:-1] for token in tokens) > 0.8 * len(tokens)


def _split_at_slashes(sentences: Sentences, table: Table) -> Sentences:
    (tokens,) = sentences.columns
    parts = [value.rpartition("/") for value in tokens.values]
    for number, (word, _, label) in enumerate(parts):
        if not (word and label):
            where = table.where(int((tokens.numbers == number).argmax()))
            raise InputError(f"{where}: {excerpt(tokens.values[number])} has no label. {_HOW_TO_LABEL}")
    return sentences._replace(columns=[tokens.mapped(part[side] for part in parts) for side in (0, 2)])


def _without_unlabelled(sentences: Sentences, table: Table, column: TagColumn) -> Sentences:
    is_labelled = sentences.columns[-1].where(NO_LABEL.__ne__)
    needs = np.logical_and if column == "upos" else np.logical_or  # Some treebanks leave some XPOS out.
    is_kept = needs.reduceat(is_labelled, sentences.starts[:-1])
    if is_kept.all():
        return sentences
    where = table.where(sentences.starts[is_kept.argmin()])
    log.warning(
        f"{where}: skipping {plural(int((~is_kept).sum()), 'sentence')} for lack of {column.upper()}."
    )
    return sentences.selected(is_kept)


def _from_sentences(
    sentences: list[Any], labels: Iterable[Sequence[str]] | None, inputs: int | None
) -> Labelled:
    sentences = [_as_list(sentence, number) for number, sentence in enumerate(sentences, start=1)]
    if labels is None:
        if not all(
            isinstance(token, tuple | list) and len(token) > 1 for each in sentences for token in each
        ):
            raise InputError("Give each token as (word, label), or give the labels as the second argument.")
        labels = [[token[-1] for token in each] for each in sentences]
        sentences = [[token[:-1] for token in each] for each in sentences]
    labels = [_as_list(each, number) for number, each in enumerate(labels, start=1)]
    for number, (sentence, own) in enumerate(zip_longest(sentences, labels), start=1):
        if sentence is None or own is None or len(sentence) != len(own):
            raise InputError(f"sentence {number} and its labels differ in length, or one is missing.")
        if not all(isinstance(label, str) and label and label.isprintable() for label in own):
            raise InputError(f"sentence {number} has a label that is not a printable string. Use str.")
    return Labelled("the sentences", tokens_of(filter(None, sentences), inputs), column_of(chain(*labels)))


def tokens_of(sentences: Iterable[Sequence[Token]], inputs: int | None) -> Tokens:
    """`inputs` is as in `Reading`."""
    rows, dicts, lengths, is_open = [], [], [], inputs is None
    for number, sentence in enumerate(sentences, start=1):
        lengths.append(len(sentence := _as_list(sentence, number)))
        for token in sentence:
            fields = list(token) if isinstance(token, tuple | list) else [token]
            if fields and isinstance(fields[-1], Mapping):
                dicts.append(fields.pop())
            inputs = len(fields) if inputs is None else inputs
            rows.append(fields[:inputs])
            is_text = all(isinstance(field, str) and "\n" not in field for field in fields)
            if (
                not is_text
                or len(fields) < inputs
                or (is_open and len(fields) > inputs)
                or len(dicts) not in (0, len(rows))
            ):
                raise InputError(
                    f"sentence {number} has the token {excerpt(str(token))}. Each must have "
                    f"{plural(inputs, 'string')}, with no line feed, and all or none a dictionary."
                )
    columns = [column_of(row[place] for row in rows) for place in range(inputs or 0)]
    return Tokens(Sentences(starts_of(lengths), columns), dicts or None)


def _as_list(sentence: Any, number: int) -> list[Any]:
    if isinstance(sentence, str | bytes | Mapping | Set) or not isinstance(sentence, Iterable):
        raise InputError(
            f"sentence {number} is {excerpt(str(sentence))}. Give a list of words, as line.split() does."
        )
    return list(sentence)

"""A tagger's labelled data, from files or from Python."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath
from wordkin.formats import conllu
from wordkin.formats.inputs import as_list, is_path, name_of, paths_of
from wordkin.formats.layouts import TableFormat, TableOptions
from wordkin.formats.token_files import read_tables
from wordkin.formats.token_tables import Table
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.checks import check_columns, check_rows
from wordkin.tagging.entities import NO_LABEL, marks_entities
from wordkin.tagging.label_columns import HOW_TO_LABEL, Inputs, Target, input_places, target_in
from wordkin.tagging.tokens import Labels, Token, labelled_tokens, tokens_of
from wordkin.text.columns import Column, Sentences, joined_columns, joined_sentences

TaggedData = FilePath | Iterable[FilePath] | Iterable[Sequence[Token]]


class Labelled(NamedTuple):
    name: str
    tokens: Tokens
    labels: Column | None
    """None for plain text."""
    format: TableFormat | None = None
    """That of the first file, if the data are files."""
    feature_names: Sequence[str] = ()
    """What a header calls the input columns after the word."""

    @property
    def is_conllu(self) -> bool:
        return self.format == "conllu"


class Reading(NamedTuple):
    options: TableOptions
    column: str
    """Where the labels of CoNLL-U are."""
    inputs: Inputs
    takes_plain_text: bool = False
    ignores_labels: bool = False


def read_labelled(data: TaggedData, labels: Labels | None, reading: Reading) -> Labelled:
    items = as_list(data)
    if items and all(map(is_path, items)):
        result = _from_files(paths_of(items), reading)
    elif (
        reading.takes_plain_text
        and labels is None
        and all(isinstance(t, str) for each in items for t in each)
    ):
        result = Labelled("the sentences", tokens_of(filter(None, items), 1), None)
    else:
        result = Labelled("the sentences", *labelled_tokens(items, labels, reading.inputs.width))
    result = result._replace(labels=None) if reading.ignores_labels else _without_unlabelled(result)
    if not result.tokens.sentences.tokens:
        cure = "Name their column with --column." if result.is_conllu else HOW_TO_LABEL
        raise InputError(f"{result.name}: there are no labelled words in it. {cure}")
    return result


def _from_files(paths: Sequence[FilePath], reading: Reading) -> Labelled:
    files = [data for path in paths if (data := _from_file(path, reading))]
    if not files:
        return Labelled(name_of(paths), *labelled_tokens([], None, None))
    first, parts = files[0], [file.tokens.sentences for file in files]
    for file, part in zip(files, parts, strict=True):
        if len(part.columns) != len(parts[0].columns) or (file.labels is None) != (first.labels is None):
            raise InputError(f"{file.name}: this has other columns than {first.name}. Give like files.")
    labels = first.labels and joined_columns([file.labels for file in files if file.labels])
    return first._replace(name=name_of(paths), tokens=Tokens(joined_sentences(parts)), labels=labels)


def _from_file(path: FilePath, reading: Reading) -> Labelled | None:
    """It is None for a file with no tokens."""
    tables = read_tables([path], reading.options, needs_labels=not reading.takes_plain_text)
    if (first := next(tables, None)) is None:
        return None
    layout, name, tables = first.layout, first.layout.head.name, chain([first], tables)
    if reading.takes_plain_text and layout.width <= 1 and not layout.has_slashes:
        starts, words = joined_sentences([table.sentences([0]) for table in tables])
        return Labelled(name, Tokens(Sentences(np.unique(starts), words)), None)
    target = None if layout.format == "text" else target_in(layout, reading.options, reading.column)
    places = input_places(layout, reading.options, reading.inputs, target.place if target else None)
    parts = [_with_labels(table, places, target, reading) for table in tables]
    starts, (*columns, labels) = joined_sentences(parts)
    if target and target.key:
        labels = _from_misc(labels, first, target)
    names = [layout.head.names[place] for place in places[1:] if layout.head.header]
    if layout.format == "columns" and not reading.options.as_is and not reading.ignores_labels:
        check_rows(layout, columns[0], labels, reading.options)
    return Labelled(name, Tokens(Sentences(np.unique(starts), columns)), labels, layout.format, names)


def _with_labels(table: Table, places: list[int], target: Target | None, reading: Reading) -> Sentences:
    """Read the input columns, and the labels after them. Text has no `target`."""
    sentences = table.sentences(places)
    if target is None:
        return _split_at_slashes(sentences, table)
    labels = target.read(table)
    if table.layout.format == "columns":
        _require_labels(table, labels)
        if not reading.options.as_is and not reading.ignores_labels:
            check_columns(table, target.place, is_named=reading.options.label_column is not None)
    return sentences._replace(columns=[*sentences.columns, labels])


def _require_labels(table: Table, labels: Column) -> None:
    if "" in labels.values:
        where = table.where(int(labels.where(lambda label: not label).argmax()))
        raise InputError(f"{where}: the label is empty. Fill it in, or write {NO_LABEL} if it is not known.")


def _from_misc(labels: Column, first: Table, target: Target) -> Column:
    """In MISC, entities are often marked with no O around them. Otherwise a missing key is no label."""
    if list(labels.values) == [""]:
        keys = sorted(
            {key for cell in first.column(target.place).values for key in conllu.attributes_of(cell)}
        )
        listed = f"Its keys are {', '.join(keys[:20])}. " if keys else ""
        raise InputError(
            f"{first.layout.head.name}: its MISC has no key {excerpt(str(target.key))}. {listed}"
            "Name the key or column of the labels with --column."
        )
    are_outside = marks_entities(list(filter(None, labels.values))) and "O" not in labels.values
    return labels.mapped(label or ("O" if are_outside else NO_LABEL) for label in labels.values)


def _split_at_slashes(sentences: Sentences, table: Table) -> Sentences:
    (tokens,) = sentences.columns
    parts = [value.rpartition("/") for value in tokens.values]
    for number, (word, _, label) in enumerate(parts):
        if not (word and label):
            where = table.where(int((tokens.numbers == number).argmax()))
            raise InputError(f"{where}: {excerpt(tokens.values[number])} has no label. {HOW_TO_LABEL}")
    return sentences._replace(columns=[tokens.mapped(part[side] for part in parts) for side in (0, 2)])


def _without_unlabelled(data: Labelled) -> Labelled:
    """A sentence with no label at all says nothing."""
    if data.labels is None or NO_LABEL not in data.labels.values:
        return data
    sentences, dicts = data.tokens.sentences, data.tokens.dicts
    is_labelled = data.labels.where(lambda label: label != NO_LABEL)
    log.info(f"{data.name}: there is no label for {plural(int((~is_labelled).sum()), 'word')}.")
    is_kept = np.logical_or.reduceat(is_labelled, sentences.starts[:-1])
    tokens = np.repeat(is_kept, np.diff(sentences.starts))
    kept_dicts = dicts and [dicts[token] for token in np.flatnonzero(tokens).tolist()]
    return data._replace(
        tokens=Tokens(sentences.selected(is_kept), kept_dicts), labels=data.labels.selected(tokens)
    )

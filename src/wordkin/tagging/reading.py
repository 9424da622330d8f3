"""A tagger's labelled data, from files or from Python."""

from collections.abc import Iterable, Sequence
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
from wordkin.tagging.checks import check_columns
from wordkin.tagging.entities import NO_LABEL, marks_entities
from wordkin.tagging.label_columns import HOW_TO_LABEL, Inputs, input_places, target_in
from wordkin.tagging.tokens import Labels, Token, labelled_tokens, tokens_of
from wordkin.text.columns import Column, Sentences, joined_sentences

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
    parts: list[Sentences] = []
    name, first, is_plain, misc_keys = name_of(paths), None, False, set[str]()
    for table in read_tables(paths, reading.options, needs_labels=not reading.takes_plain_text):
        layout, first = table.layout, first or table.layout
        if layout.format == "text":
            words = table.sentences(input_places(layout, reading.options, reading.inputs, None))
            is_plain |= reading.takes_plain_text and not parts and not layout.has_slashes
            parts.append(
                words._replace(columns=[*words.columns] * 2) if is_plain else _split_at_slashes(words, table)
            )
        elif reading.takes_plain_text and layout.width == 1:
            parts, is_plain = [*parts, table.sentences([0, 0])], True
        else:
            target = target_in(layout, reading.options, reading.column)
            places = input_places(layout, reading.options, reading.inputs, target.place)
            columns = [*map(table.column, places), target.read(table)]
            parts.append(Sentences(table.starts, columns))
            if layout.format == "columns":
                _require_labels(table, columns[-1])
                if not reading.options.as_is and not reading.ignores_labels:
                    check_columns(table, target.place, is_named=reading.options.label_column is not None)
            elif target.key:
                misc_keys.update(*map(conllu.attributes_of, table.column(target.place).values))
        if len(parts[-1].columns) != len(parts[0].columns):
            raise InputError(
                f"{table.where(0)}: this has other columns than the file before. Give like files."
            )
    if first is None:
        return Labelled(name, *labelled_tokens([], None, None))
    starts, (*columns, labels) = joined_sentences(parts)
    if list(labels.values) == [""]:
        keys = f"Its keys are {', '.join(sorted(misc_keys)[:20])}. " if misc_keys else ""
        raise InputError(
            f"{name}: its MISC has no such labels. {keys}Name their key or column with --column."
        )
    names: list[str] = []
    if first.head.header and reading.options.feature_columns:
        places = input_places(first, reading.options, reading.inputs, None)
        names = [first.head.names[place] for place in places[1:]]
    tokens = Tokens(Sentences(np.unique(starts), columns))
    return Labelled(name, tokens, None if is_plain else _with_missing_keys(labels), first.format, names)


def _require_labels(table: Table, labels: Column) -> None:
    if "" in labels.values:
        where = table.where(int(labels.where(lambda label: not label).argmax()))
        raise InputError(f"{where}: the label is empty. Fill it in, or write {NO_LABEL} if it is not known.")


def _with_missing_keys(labels: Column) -> Column:
    """In MISC, entities are often marked with no O around them. Otherwise a missing key is no label."""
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

"""Reading a tagger's labelled data: from files, from a `Document`, or from lists."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import Bools
from wordkin.core.errors import ColumnError, InputError, excerpt
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath
from wordkin.formats import conllu
from wordkin.formats.inputs import as_list, is_path, name_of, paths_of
from wordkin.formats.layouts import options_for_header
from wordkin.formats.token_files import read_tables
from wordkin.formats.token_tables import HOW_TO_LABEL, Table, split_at_slashes
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging import documents
from wordkin.tagging.checks import check_columns, check_rows
from wordkin.tagging.label_columns import ALL_INPUTS, InputColumns, LabelPlace, input_places, label_place_in
from wordkin.tagging.options import LabelledDataOptions
from wordkin.tagging.tokens import Labels, Token, labelled_tokens, tokens_of
from wordkin.text.columns import NO_VALUE, Column, Sentences, column_of, joined_columns, joined_sentences
from wordkin.text.document import Document
from wordkin.text.document_input import sentence_as_list
from wordkin.text.entities import marks_entities
from wordkin.text.origins import Origins, joined_origins, origins_in_memory

TaggedData = FilePath | Iterable[FilePath] | Document | Iterable[Sequence[Token]]


class LabelledTokens(NamedTuple):
    """These are sentences to learn from or to be judged by. None of them is empty."""

    name: str
    """Messages call the data by this name."""
    tokens: Tokens
    labels: Column | None
    """Plain text has none."""
    column: str | None = None
    """This is CoNLL-U's name for where the labels were, if they came from CoNLL-U or from a document."""
    feature_names: Sequence[str] = ()
    """These are the names of the input columns after the word's, if they had any."""
    are_feats: bool = False
    """In FEATS, `_` is a label like any other. Elsewhere it leaves a word unlabelled."""
    origins: Origins | None = None
    """`read_labelled` records where each token of labelled data came from."""

    def is_labelled(self) -> Bools:
        """Tell which words have a label."""
        assert self.labels is not None
        return self.labels.is_given() | self.are_feats

    @property
    def words(self) -> Column:
        """These are the words. Tokens that are only features have none."""
        return self.tokens.sentences.words if self.tokens.sentences.columns else column_of([])

    @property
    def inputs(self) -> InputColumns:
        """A tagger that learns from the data reads these columns."""
        return InputColumns(len(self.tokens.sentences.columns), self.feature_names)


class LabelRequest(NamedTuple):
    """A request says what the user has said about some labelled data, and what the caller needs of it."""

    options: LabelledDataOptions
    inputs: InputColumns = ALL_INPUTS
    usual_column: str = "upos"
    """CoNLL-U or a document has the labels here, unless an option says otherwise."""
    takes_plain_text: bool = False
    ignores_labels: bool = False

    @property
    def column(self) -> str:
        """This is where to look for the labels in CoNLL-U or in a document."""
        return str(self.options["label_column"] or self.options["column"] or self.usual_column)

    @property
    def checks_labels(self) -> bool:
        """This is true if labels that look like a mistake are to be refused."""
        return not self.options["as_is"] and not self.ignores_labels


def read_labelled(data: TaggedData, labels: Labels | None, request: LabelRequest) -> LabelledTokens:
    """Read data in any form that `train_tagger` takes, leaving out the sentences that have no label."""
    if isinstance(data, Document):
        result = _from_document(data, labels, request)
    elif (items := as_list(data)) and all(map(is_path, items)):
        result = _from_files(paths_of(items), request)
    else:
        result = _from_lists(items, labels, request)
    if request.ignores_labels:
        result = result._replace(labels=None)
    elif _are_feats(result, request):
        result = result._replace(are_feats=True, column="feats")
    else:
        result = _without_unlabelled(result)
    if not result.tokens.sentences.tokens:
        if not result.column:
            raise InputError(f"{result.name}: there are no labelled words in it. {HOW_TO_LABEL}")
        raise ColumnError(
            f"{result.name}: its column {result.column.upper()} is empty, so there are no labelled words",
            "Give data in which that is filled in, or name another column with `column`",
        )
    return result


def _are_feats(data: LabelledTokens, request: LabelRequest) -> bool:
    """Tell whether the labels are from a column FEATS that is not empty."""
    name = (data.column or request.column).lower()
    is_named = name == "feats" or data.column == str(conllu.COLUMNS.index("feats") + 1)
    return is_named and data.labels is not None and bool(data.labels.is_given().any())


def _from_lists(sentences: list[Any], labels: Labels | None, request: LabelRequest) -> LabelledTokens:
    may_be_plain = request.takes_plain_text and labels is None
    if may_be_plain and all(isinstance(token, str) for sentence in sentences for token in sentence):
        return LabelledTokens("the sentences", tokens_of(filter(None, sentences), inputs=1), labels=None)
    sentences = [sentence_as_list(sentence, number) for number, sentence in enumerate(sentences, start=1)]
    tokens, column = labelled_tokens(sentences, labels, request.inputs.width)
    return LabelledTokens("the sentences", tokens, column, origins=origins_in_memory(map(len, sentences)))


def _from_document(document: Document, given: Labels | None, request: LabelRequest) -> LabelledTokens:
    inputs, options = request.inputs, request.options
    if inputs.width is None or (inputs.width > 1 and options["feature_columns"]):
        inputs = documents.input_columns_of(document, options["feature_columns"])
    names = documents.input_names(document, inputs)
    if given is None:
        column, labels = _labels_of_document(document, request)
    else:
        column, (_, labels) = None, labelled_tokens(document.to_lists("form"), given, inputs=1)
    if column in names:
        raise InputError("the document would have its labels read as input. Name other columns.")
    sentences = Sentences(np.unique(document.starts), [document.columns[name].renumbered() for name in names])
    return LabelledTokens(
        "the document",
        Tokens(sentences),
        labels,
        column and conllu.name_in_conllu(column),
        inputs.names,
        origins=origins_in_memory(np.diff(document.starts)),
    )


def _labels_of_document(document: Document, request: LabelRequest) -> tuple[str | None, Column | None]:
    """Find the name and the values of a document's column of labels. Plain text may have none."""
    name = documents.column_named(document, request.column)
    is_named = request.options["label_column"] or request.options["column"]
    if not is_named and documents.labels_in(document, name) is None:
        name = documents.likely_label_column(document) or name
    if (labels := documents.labels_in(document, name)) is None:
        if request.takes_plain_text:
            return None, None
        raise ColumnError(
            f"the document has no labels in the column {excerpt(name)}. Its columns are "
            f"{', '.join(document.columns)}",
            "Name that of the labels with `column`",
        )
    if documents.key_in_misc(document, name) is not None:
        labels = _with_outside_label(labels, missing=NO_VALUE)
    return name, labels.renumbered()


def _from_files(paths: Sequence[FilePath], request: LabelRequest) -> LabelledTokens:
    files = [data for path in paths if (data := _from_file(path, request))]
    if not files:
        return LabelledTokens(name_of(paths), tokens_of([], inputs=None), labels=None)
    first = files[0]
    for file in files:
        if file.inputs.width != first.inputs.width or (file.labels is None) != (first.labels is None):
            raise InputError(f"{file.name}: this has other columns than {first.name}. Give like files.")
    labels = first.labels and joined_columns([file.labels for file in files if file.labels])
    sentences = joined_sentences([file.tokens.sentences for file in files])
    origins = joined_origins([file.origins for file in files if file.origins])
    return first._replace(name=name_of(paths), tokens=Tokens(sentences), labels=labels, origins=origins)


def _from_file(path: FilePath, request: LabelRequest) -> LabelledTokens | None:
    """Read one file, or return None if it has no tokens."""
    tables = read_tables([path], request.options, needs_labels=not request.takes_plain_text)
    if (first := next(tables, None)) is None:
        return None
    layout, name, tables = first.layout, first.layout.head.name, chain([first], tables)
    options = options_for_header(request.options, layout.head.names)
    if request.takes_plain_text and layout.width <= 1 and not layout.has_slashes:
        starts, columns = joined_sentences([table.sentences([layout.word]) for table in tables])
        return LabelledTokens(name, Tokens(Sentences(np.unique(starts), columns)), labels=None)
    label = None if layout.format == "text" else label_place_in(layout, options, request.column)
    places = input_places(layout, options, request.inputs, label.place if label else None)
    parts, origins = [], []
    for table in tables:
        parts.append(_with_labels(table, places, label, request) if label else split_at_slashes(table))
        origins.append(table.origins())
    starts, (*columns, labels) = joined_sentences(parts)
    sentences = Sentences(np.unique(starts), columns)
    if label and label.key:
        _require_key(labels, first, label)
        labels = _with_outside_label(labels, missing="")
    if layout.format == "columns" and request.checks_labels:
        check_rows(layout, sentences.words, labels, options)
    return LabelledTokens(
        name,
        Tokens(sentences),
        labels,
        column=request.column if layout.format == "conllu" else None,
        feature_names=[layout.head.names[place] for place in places[1:]] if layout.head.header else (),
        origins=joined_origins(origins),
    )


def _with_labels(table: Table, places: list[int], label: LabelPlace, request: LabelRequest) -> Sentences:
    """Read the input columns, and the labels as a last one."""
    sentences, labels = table.sentences(places), label.read(table)
    if table.layout.format == "columns":
        if "" in labels.values:
            where = table.where(int(labels.where(lambda each: not each).argmax()))
            raise InputError(
                f"{where}: the label is empty. Fill it in, or write {NO_VALUE} if it is not known."
            )
        if request.checks_labels:
            check_columns(table, label.place, is_named=request.options["label_column"] is not None)
    return sentences._replace(columns=[*sentences.columns, labels])


def _require_key(labels: Column, first: Table, label: LabelPlace) -> None:
    if list(labels.values) == [""]:
        keys = sorted(
            {key for cell in first.column(label.place).values for key in conllu.attributes_of(cell)}
        )
        listed = f". Its keys are {', '.join(keys[:20])}" if keys else ""
        raise ColumnError(
            f"{first.layout.head.name}: its MISC has no key {excerpt(str(label.key))}{listed}",
            "Name the key or column of the labels with `column`",
        )


def _with_outside_label(labels: Column, missing: str) -> Column:
    """Fill in the words that lack a key in MISC. They are O among entities that have no O, or unlabelled."""
    given = [label for label in labels.values if label != missing]
    filler = "O" if marks_entities(given) and "O" not in given else NO_VALUE
    return labels.mapped(filler if label == missing else label for label in labels.values)


def _without_unlabelled(data: LabelledTokens) -> LabelledTokens:
    """Leave out the sentences that have no label at all, as they say nothing."""
    if data.labels is None or NO_VALUE not in data.labels.values:
        return data
    sentences, dicts, is_labelled = data.tokens.sentences, data.tokens.dicts, data.labels.is_given()
    if is_labelled.any():
        log.info(f"{data.name}: there is no label for {plural(int((~is_labelled).sum()), 'word')}.")
    is_kept = np.logical_or.reduceat(is_labelled, sentences.starts[:-1])
    tokens = np.repeat(is_kept, np.diff(sentences.starts))
    kept = Tokens(sentences.selected(is_kept), dicts and list(compress(dicts, tokens.tolist())))
    origins = data.origins and data.origins.selected(tokens)
    return data._replace(tokens=kept, labels=data.labels.selected(tokens), origins=origins)

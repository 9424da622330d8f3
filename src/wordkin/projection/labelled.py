"""The sentences of the new language that a person has labelled, and adding them to the projected ones."""

from functools import partial

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.core.reading import display_name
from wordkin.formats.document_reader import read_document
from wordkin.formats.inputs import paths_of
from wordkin.parsing.treebank import Faults, given_tree_faults, read_treebank, report_faults
from wordkin.projection.options import TransferOptions
from wordkin.projection.source import SourceModel
from wordkin.tagging.documents import labels_in
from wordkin.text.columns import NO_VALUE, Column, taken_sentences
from wordkin.text.document import Document, composed, describe_word, document_of, joined_documents, narrowed
from wordkin.text.entities import marks_entities
from wordkin.text.labels import require_shared_labels

_WEIGHT_AGAINST_PROJECTED = 0.5
"""Labelled sentences are repeated until they have this share of the projected ones' words."""
_LEAST_COPIES, _MOST_COPIES = 2, 20
_PATHS_HINT = "In Python, give `labeled` as a Document, or as the paths of files."


def read_labelled(model: SourceModel, options: TransferOptions) -> Document | None:
    """Read the option `labeled` into the model's columns. A file need not have them all."""
    if (given := options["labeled"]) is None:
        return None
    if isinstance(given, Document):
        return _in_columns_of(model, "`labeled`", given)
    parts = []
    for path in paths_of(given, _PATHS_HINT):
        document = read_document(path, encoding=options["encoding"], as_is=options["as_is"])
        if model.has_trees and any(_tree_faults(document)):
            # This names the file and the line of the faulty tree.
            read_treebank(path, options["encoding"], skips_faults=False, takes_partial=True)
        parts.append(_in_columns_of(model, display_name(path), document))
    return joined_documents(parts)


def _tree_faults(document: Document) -> Faults:
    return given_tree_faults(document, partial(describe_word, document), takes_partial=True)


def _in_columns_of(model: SourceModel, name: str, document: Document) -> Document:
    if model.has_trees:
        report_faults(_tree_faults(document), skips_faults=False)
    found = {column: _labels_for(model, column, document) for column in model.columns}
    document = narrowed(document.with_columns(**found), ["form", *found])
    if not any(column.is_given().any() for column in found.values()):
        raise InputError(
            f"{name}: it has none of the model's labels, which are in {', '.join(found)}. Give `labeled` "
            "CoNLL-U, or a word and its label on each line."
        )
    return composed(document, ["form"])


def _labels_for(model: SourceModel, name: str, document: Document) -> Column:
    """Find a column by its name. A table with no header calls its labels `entity` or `upos`."""
    labels = labels_in(document, name)
    if labels is None and len(model.columns) == 1 and len(document.columns) == 2:
        (other,) = (column for key, column in document.columns.items() if key != "form")
        labels = other if marks_entities(other.values) == (name == model.spans) else None
    return labels or document.columns[name]


def require_same_labels(labelled: Document, source: Document, model: SourceModel) -> None:
    """Refuse labelled sentences whose labels are not the model's, or are spelled another way."""
    for name in model.columns:
        if name != "head":
            own, known = ({*each.columns[name].values} - {NO_VALUE} for each in (labelled, source))
            require_shared_labels("`labeled`", own, known, "Label it with the model's labels")


def with_labelled(projected: Document, labelled: Document | None) -> Document:
    """Add labelled sentences to projected ones, in several copies, so that they count for more."""
    if labelled is None:
        return projected
    wanted = _WEIGHT_AGAINST_PROJECTED * projected.word_count / labelled.word_count
    copies = int(np.clip(wanted, _LEAST_COPIES, _MOST_COPIES))
    # Jackknifing holds out runs of sentences, so a sentence's copies must be side by side.
    repeated = sentences_at(labelled, np.arange(labelled.sentence_count).repeat(copies))
    return joined_documents([projected, repeated])


def sentences_at(document: Document, sentences: Ints) -> Document:
    """Make a document of some sentences, which may repeat."""
    starts, tokens = taken_sentences(document.starts, sentences)
    return document_of(starts, {name: column.taken(tokens) for name, column in document.columns.items()})

"""Reading what an annotator learns from and is judged by: treebanks, tagged words, or segmented text."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from wordkin.annotation.segmentation.segmented_text import treebank_of_segmented_text
from wordkin.core.common_options import InputOptions
from wordkin.core.errors import InputError, curing_columns, suspicion
from wordkin.core.options import select
from wordkin.core.reading import FilePath, display_name
from wordkin.formats.document_reader import conllu_document, document_of_tables
from wordkin.formats.inputs import Files, as_list, is_path, name_of, paths_of
from wordkin.formats.options import TableOptions
from wordkin.formats.token_files import read_tables
from wordkin.parsing.treebank import Faults, given_tree_faults
from wordkin.text.columns import joined_sentences
from wordkin.text.document import Document, describe_word, document_of
from wordkin.text.document_parts import without_empty_sentences
from wordkin.text.prose import is_tokenized

AnnotatedData = Files | Document | Iterable[Sequence[str]]
"""Such data is files, a document, or sentences that are only lists of words."""

_TREEBANK_CURE = "Give CoNLL-U, segmented text, or a table with a word in each row, under the heading 'word'"


class Treebank(NamedTuple):
    """This is the content of one file, or a document. No sentence of it is empty."""

    document: Document
    faults: Faults
    """Each sentence that has any head has a message here if it is no tree, and otherwise None."""


def read_treebanks(data: AnnotatedData, options: InputOptions, takes_partial: bool = False) -> list[Treebank]:
    """Read data in any form that `train_annotator` takes. Words that have no text are given a likely one."""
    if isinstance(data, Document):
        name, treebanks = "the document", [_from_document(data, takes_partial)]
    elif (items := as_list(data)) and all(map(is_path, items)):
        name, treebanks = (
            name_of(paths := paths_of(items)),
            [_from_file(path, options, takes_partial) for path in paths],
        )
    else:
        name, treebanks = "the input", [_from_document(Document(items))]
    if not (treebanks := [each for each in treebanks if each.document.word_count]):
        raise InputError(f"{name}: there are no words in it. Give a treebank in CoNLL-U, or segmented text.")
    return treebanks


@curing_columns(_TREEBANK_CURE)
def _from_file(path: FilePath, options: InputOptions, takes_partial: bool) -> Treebank:
    tables = list(read_tables([path], select(TableOptions, options), needs_labels=False))
    if not tables:
        return Treebank(Document(), [])
    layout = tables[0].layout
    if layout.format == "conllu":
        document, faults = document_of_tables(tables), Faults()
        if not options["as_is"] and document.columns["form"].is_given().mean() < 0.5:
            raise suspicion(
                f"{display_name(path)}: most of its words are _, as in a treebank that is given out without "
                "its text",
                "Put the words back as its README says",
            )
        if "head" in document.columns:
            for table in tables:
                faults += given_tree_faults(conllu_document(table, ["head"]), table.where, takes_partial)
        return Treebank(without_empty_sentences(document), faults)
    if layout.format == "columns" or layout.has_slashes:
        return _from_document(document_of_tables(tables))
    starts, (words,) = joined_sentences([table.sentences([layout.word]) for table in tables])
    if not options["as_is"] and not is_tokenized(words.counts()):
        raise suspicion(
            f"{display_name(path)}: its punctuation is stuck to its words, so it is raw text",
            "Give a treebank or segmented text to learn from, and raw text as `unlabeled`",
        )
    return _from_document(document_of(starts, {"form": words}))


def _from_document(document: Document, takes_partial: bool = False) -> Treebank:
    faults = given_tree_faults(document, partial(describe_word, document), takes_partial)
    document = without_empty_sentences(document)
    has_spacing = document.original is not None or document.extras is not None or "misc" in document.columns
    if document.word_count and not has_spacing:
        text = treebank_of_segmented_text(document).original
        document = document_of(document.starts, document.columns, original=text)
    return Treebank(document, faults)

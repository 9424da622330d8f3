"""Reading and checking trees: from CoNLL-U, from a `Document`, or from lists.

The trees are a `Document` that has just the `TREEBANK_COLUMNS`, and in which every sentence is one tree.
For training it may be a partial tree, in which some words have no head.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import select
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath
from wordkin.formats.document_reader import conllu_document
from wordkin.formats.inputs import Files, as_list, is_path, name_of, paths_of
from wordkin.formats.options import TableOptions
from wordkin.formats.token_files import read_tables
from wordkin.formats.token_tables import misnumbered
from wordkin.parsing.trees import NO_HEAD
from wordkin.parsing.views import INPUT_COLUMNS
from wordkin.text.document import Document, describe_word, joined_documents, narrowed, sentences_with
from wordkin.text.document_input import sentence_as_list, stored_values
from wordkin.text.document_views import Word
from wordkin.text.origins import Origins, joined_origins, origins_in_memory

Trees = Files | Document | Iterable[Sequence[Sequence[Any] | Word]]
"""Trees come as files, as a document, or as sentences whose words are (form, tag, head, relation)."""

TREEBANK_COLUMNS = (*INPUT_COLUMNS, "head", "relation")

_TREES_HINT = "In Python, give each sentence as a list of words, each of them (form, tag, head, relation)."
_FEW_FAULTS, _SMALL_SHARE = 5, 0.1
"""Training skips faulty trees if there are only so many, or if they are only this share of all."""
_FAULTS_SHOWN = 10

Faults = list[str | None]
"""Such a list has a message for each faulty sentence, and None for each good one."""


class Treebank(NamedTuple):
    """A treebank is some trees that have been read, and where each of their words came from."""

    trees: Document
    origins: Origins


def read_treebank(
    trees: Trees, encoding: str, *, skips_faults: bool, takes_partial: bool = False
) -> Treebank:
    """Read trees in any form that `train_parser` takes. A few faulty ones may be skipped, with warnings."""
    if isinstance(trees, Document):
        name, (parts, faults) = "the document", _from_document(trees, takes_partial)
        origins = origins_in_memory(np.diff(trees.starts))
    elif (items := as_list(trees)) and not any(map(is_path, items)):
        name, (parts, faults) = "the input", _from_document(_document_of_lists(items), takes_partial)
        origins = origins_in_memory(np.diff(parts[0].starts))
    else:
        paths = paths_of(items, _TREES_HINT)
        name, (parts, faults, origins) = name_of(paths), _from_files(paths, encoding, takes_partial)
    if not faults or (takes_partial and not any(part.columns["head"].is_given().any() for part in parts)):
        raise InputError(f"{name}: there are no trees in it. Give CoNLL-U with heads and relations.")
    report_faults(faults, skips_faults)
    whole, is_good = joined_documents(parts), np.array([fault is None for fault in faults])
    return Treebank(whole.select(is_good), origins.selected(np.repeat(is_good, np.diff(whole.starts))))


def crossing_share(treebank: Document) -> float:
    """Measure the share of the known edges that cross another."""
    heads, crossing = treebank.columns["head"].whole_numbers(), 0
    for start, stop in pairwise(treebank.starts.tolist()):
        words = np.flatnonzero(heads[start:stop] != NO_HEAD)
        lefts, rights = np.sort([words + 1, heads[start + words]], axis=0)
        crosses = (lefts[:, None] < lefts) & (lefts < rights[:, None]) & (rights[:, None] < rights)
        crossing += int(np.count_nonzero(crosses.any(axis=0) | crosses.any(axis=1)))
    return crossing / int(np.count_nonzero(heads != NO_HEAD))


def _from_files(
    paths: Sequence[FilePath], encoding: str, takes_partial: bool
) -> tuple[list[Document], Faults, Origins]:
    options = select(TableOptions, {"input_format": "conllu", "encoding": encoding})
    parts, faults, origins = [], Faults(), []
    for table in read_tables(paths, options, needs_labels=True):
        table.layout.conllu_place("head")  # CoNLL-U Plus may lack any column but this.
        parts.append(part := conllu_document(table, TREEBANK_COLUMNS))
        of_ids = misnumbered(table)
        faults += (
            of_ids.get(number, fault)
            for number, fault in enumerate(tree_faults(part, table.where, takes_partial))
        )
        origins.append(table.origins())
    return parts, faults, joined_origins(origins)


def _from_document(document: Document, takes_partial: bool) -> tuple[list[Document], Faults]:
    if document.word_count and "head" not in document.columns:
        raise InputError("the document has no trees. Give it the columns head and relation.")
    part = narrowed(document, TREEBANK_COLUMNS)
    part = part.with_columns(**{name: column.renumbered() for name, column in part.columns.items()})
    return [part], list(tree_faults(part, partial(describe_word, document), takes_partial))


def _document_of_lists(sentences: Sequence[Any]) -> Document:
    rows = [
        [_cells_of(word, number) for word in sentence_as_list(sentence, number)]
        for number, sentence in enumerate(sentences, start=1)
    ]
    columns = {name: [[word.get(name) for word in words] for words in rows] for name in TREEBANK_COLUMNS}
    words = Document(columns.pop("form"))  # type: ignore[arg-type]
    # Stored columns go in unchecked, so that a head out of range makes a faulty tree like any other.
    stored = {name: stored_values(name, values, words.starts) for name, values in columns.items()}
    return words.with_columns(**stored)


def _cells_of(word: object, sentence: int) -> dict[str, Any]:
    """Name the parts of a word. A fifth one is passed over, as it is the confidence that `parse` gives."""
    if isinstance(word, Word):
        return {name: word[name] for name in TREEBANK_COLUMNS}
    if not isinstance(word, tuple | list) or len(word) not in (4, 5):
        raise InputError(f"sentence {sentence} has the word {excerpt(str(word))}. {_TREES_HINT}")
    return dict(zip(["form", "upos", "head", "relation"], word, strict=False))


def report_faults(faults: Faults, skips_faults: bool) -> None:
    """Warn of the faulty trees if they may be skipped and are few, and otherwise refuse them."""
    if not (found := list(filter(None, faults))):
        return
    if not skips_faults or all(faults) or len(found) > max(_FEW_FAULTS, _SMALL_SHARE * len(faults)):
        others = f" In all, {len(found):,} of {len(faults):,} trees are faulty." if len(found) > 1 else ""
        raise InputError(f"{found[0]}{others}")
    for fault in found[:_FAULTS_SHOWN]:
        log.warning(fault)
    log.warning(f"Skipping {plural(len(found), 'faulty tree')} of {len(faults):,}.")


def tree_faults(
    trees: Document, where: Callable[[int], str], takes_partial: bool = False
) -> Iterator[str | None]:
    """Yield what is wrong with each sentence's heads, or None if they are a tree. `where` names a word.

    If it `takes_partial`, they need only be a part of some tree.
    """
    column = trees.columns["head"]
    is_open = (takes_partial & ~column.is_given()).tolist()
    heads = [
        None if open_ else head for head, open_ in zip(column.whole_numbers().tolist(), is_open, strict=True)
    ]
    for start, stop in pairwise(trees.starts.tolist()):
        if found := _first_fault([0, *heads[start:stop]]):
            word, fault = found
            yield f"{where(start + word - 1)}: {fault}. Mend the HEAD column."
        else:
            yield None


def given_tree_faults(document: Document, where: Callable[[int], str], takes_partial: bool = False) -> Faults:
    """List what `tree_faults` gives for the sentences that have any head. The others are not faulty."""
    has_heads = sentences_with(document, "head").tolist()
    return list(compress(tree_faults(document, where, takes_partial), has_heads)) if any(has_heads) else []


def _first_fault(heads: list[int | None]) -> tuple[int, str] | None:
    """Find a word, from 1, that keeps some heads from being a tree, and say how. `heads[0]` is 0."""
    for word, head in enumerate(heads):
        if head is not None and not 0 <= head < len(heads):
            return word, f"this word's head is not a number from 0 to {len(heads) - 1}"
    roots = [word for word in range(1, len(heads)) if heads[word] == 0]
    if len(roots) > 1:
        return roots[1], "this word is a second root"
    reached_from = [0] * len(heads)
    for start in range(1, len(heads)):
        word = start
        while word and not reached_from[word]:
            reached_from[word], word = start, heads[word] or 0
        if word and reached_from[word] == start:
            return word, "this word's heads lead back to it, in a cycle"
    return None

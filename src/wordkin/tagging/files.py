"""Tagging files, which come back in their own layout.

A block's labels are spliced into its own bytes, so only the columns that the tagger reads are ever decoded.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath
from wordkin.core.selection import Candidate
from wordkin.formats.document_reader import document_of_tables
from wordkin.formats.fields import Edit
from wordkin.formats.guesses import LABEL_TO_CHECK
from wordkin.formats.layouts import DOCUMENT_START, Layout
from wordkin.formats.rows import as_cell
from wordkin.formats.token_rows import Block
from wordkin.formats.token_tables import Table
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.documents import column_named
from wordkin.tagging.file_input import input_blocks, sentences_to_tag, table_for, tokenizer_for
from wordkin.tagging.label_columns import (
    LabelPlace,
    confidence_place,
    conllu_edits,
    label_place_in,
)
from wordkin.tagging.options import TaggerPredictionOptions
from wordkin.tagging.sentence_choice import ChosenBlock, best_sentences, chosen_conllu
from wordkin.tagging.trained import AnyLattice, Pins, TrainedTagger, log10_totals
from wordkin.text.columns import NO_VALUE, Column, Sentences
from wordkin.text.document import Document, document_of
from wordkin.text.entities import marks_entities
from wordkin.text.labels import in_one_spelling
from wordkin.text.learned_tokenizer import Tokenizer

_CONFIDENCES = [f"{thousandths / 1000:.3f}" for thousandths in range(1001)]
_STATES_PER_BLOCK, _STATES_PER_BLOCK_WITH_MARGINALS = 32, 8
"""With more states than this, blocks are made smaller, so that their lattices stay about as large."""


def blocks_to_tag(
    tagger: TrainedTagger, options: TaggerPredictionOptions, paths: Sequence[FilePath], kept: Tokenizer | None
) -> Iterator[Block]:
    """Cut files into blocks of a size that suits the tagger."""
    needs_marginals = options["confidence"] or options["to_label"] or _writes_json(options)
    per_block = _STATES_PER_BLOCK_WITH_MARGINALS if needs_marginals else _STATES_PER_BLOCK
    shrink = len(tagger.states.numbers) // per_block + 1
    return input_blocks(
        paths, options, tokenizer_for(options, kept), needs_labels=options["pinned"], shrink=shrink
    )


def tagged_block(tagger: TrainedTagger, options: TaggerPredictionOptions, block: Block) -> tuple[bytes, int]:
    """Tag a block. Return the text to write, and the number of tokens."""
    layout, table = block.layout, table_for(tagger, block, options["tokenize"])
    if not len(table.tokens) and layout.format != "text":
        return b"" if _writes_json(options) else table.edited(_other_rows(table, options["confidence"])), 0
    sentences, _, lattice = _scored(tagger, options, table)
    labels = tagger.best_labels(lattice)
    if _writes_json(options):
        rows = _json_rows(tagger, lattice, sentences, labels, options["nbest"])
        return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows).encode(), len(table.tokens)
    confidences = tagger.confidences(lattice, labels) if options["confidence"] else None
    return table.edited(_edits(tagger, table, options, labels, confidences)), len(table.tokens)


def tagged_document(
    tagger: TrainedTagger, options: TaggerPredictionOptions, block: Block
) -> tuple[Document, int]:
    """Tag a block for a picture. Return a document of just its words and new labels, and their number."""
    table = table_for(tagger, block, options["tokenize"])
    if not len(table.tokens):
        return Document(), 0
    sentences, _, lattice = _scored(tagger, options, table)
    document = document_of(sentences.starts, {"form": sentences.words})
    if block.layout.format == "conllu":  # It has spacing and multiword tokens.
        whole = document_of_tables([table])
        kept = {name: whole.columns[name] for name in ("form", "misc")}
        document = document_of(whole.starts, kept, extras=whole.extras)
    labels = tagger.best_labels(lattice)
    name = "entity" if marks_entities(tagger.states.values) else column_named(document, tagger.column)
    document = document.with_columns(**{name: labels})
    if options["confidence"]:
        document = document.with_columns(confidence=tagger.confidences(lattice, labels))
    return document, len(table.tokens)


def block_to_label(
    tagger: TrainedTagger, options: TaggerPredictionOptions, block: Block
) -> ChosenBlock | None:
    """Tag a block, and keep the sentences that are most worth labelling. An empty block gives None.

    CoNLL-U stays as it is. Anything else becomes a table of just the tagger's input and its guesses, since
    training would take any other column for more input.
    """
    table = table_for(tagger, block, options["tokenize"])
    if not len(table.tokens):
        return None
    _, inputs, lattice = _scored(tagger, options, table)
    labels = tagger.best_labels(lattice)
    best = best_sentences(Tokens(inputs), tagger.confidences(lattice, labels), options["to_label"] or 0)
    if block.layout.format == "conllu":
        return chosen_conllu(table, table.edited(_edits(tagger, table, options, labels, None)), best)
    cells = zip(*(column.tolist() for column in [*inputs.columns, labels]), strict=True)
    rows = inputs.split(list(map("\t".join, cells)))
    candidates = [Candidate(uncertainty, key, "\n".join(rows[number])) for uncertainty, key, number in best]
    names = tagger.inputs.names or [f"column{place + 1}" for place in range(1, len(inputs.columns))]
    header = "\t".join(["word", *names, f"{LABEL_TO_CHECK}\n"])
    return ChosenBlock(block.name, (), header, candidates, len(table.tokens))


def tokens_in_files(
    tagger: TrainedTagger, options: TaggerPredictionOptions, paths: Sequence[FilePath], kept: Tokenizer | None
) -> Iterator[Tokens]:
    """Read files as for tagging, and yield the tokens of each block."""
    for block in blocks_to_tag(tagger, options, paths, kept):
        table = table_for(tagger, block, options["tokenize"])
        if len(table.tokens):
            _, inputs = sentences_to_tag(tagger, options, table, label_place=None)
            yield Tokens(inputs)


class _ScoredTable(NamedTuple):
    """These are the sentences of a table, and the lattice that a tagger gives them."""

    sentences: Sentences
    inputs: Sentences
    """These are the same sentences, with their words spelled as the tagger knows them."""
    lattice: AnyLattice


def _scored(tagger: TrainedTagger, options: TaggerPredictionOptions, table: Table) -> _ScoredTable:
    """Read the columns of a table that a tagger needs, and any pins, and score the tokens."""
    layout = table.layout
    if options["pinned"] and layout.format == "text":
        raise InputError(
            f"{layout.head.name}: `pinned=True` needs CoNLL-U or columns, with _ for a free word."
        )
    pinned = label_place_in(layout, options, tagger.column) if options["pinned"] else None
    sentences, inputs = sentences_to_tag(tagger, options, table, pinned.place if pinned else None)
    lattice = tagger.lattice(Tokens(inputs), pinned and _pins(tagger, table, pinned))
    return _ScoredTable(sentences, inputs, lattice)


def _writes_json(options: TaggerPredictionOptions) -> bool:
    return bool(options["json"] or options["nbest"])


def _pins(tagger: TrainedTagger, table: Table, place: LabelPlace) -> Pins:
    labels = place.read(table)
    labels = labels.mapped(label or NO_VALUE for label in labels.values)
    return Pins(in_one_spelling(labels, tagger.states.values), table.where)


def _json_rows(
    tagger: TrainedTagger, lattice: AnyLattice, sentences: Sentences, labels: Column, nbest: int | None
) -> Iterator[dict[str, object]]:
    fields: dict[str, Iterable[object]] = {
        "words": sentences.split(sentences.words.tolist()),
        "labels": sentences.split(labels.tolist()),
        "confidences": sentences.split(tagger.confidences(lattice, labels).round(6).tolist()),
    }
    if nbest:
        fields["nbest"] = (
            [each._asdict() for each in best] for best in tagger.best_labellings(lattice, nbest)
        )
    if tagger.model == "hmm":
        fields["log10"] = log10_totals(lattice)
    return (dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True))


def _edits(
    tagger: TrainedTagger,
    table: Table,
    options: TaggerPredictionOptions,
    labels: Column,
    confidences: Floats | None,
) -> list[Edit]:
    """List the changes that put the labels, and any confidences, into a table."""
    layout, added = table.layout, [labels]
    if confidences is not None:
        added.append(Column(_CONFIDENCES, (1000 * confidences).round().astype(np.uint32)))
    if layout.format == "conllu":
        places = [label_place_in(layout, options, tagger.column)]
        if confidences is not None:
            places.append(confidence_place(layout))
        return conllu_edits(table, list(zip(places, added, strict=True)))
    separator, edits = _separator(layout), []
    for column in added:
        cells = column.mapped(separator + as_cell(value, layout.head.separator) for value in column.values)
        edits.append(table.appending(cells))
    return edits + _other_rows(table, has_confidence=confidences is not None)


def _other_rows(table: Table, has_confidence: bool) -> list[Edit]:
    """Give a header, or the start of a document, as many columns as the other rows."""
    is_start = np.array(
        [DOCUMENT_START in table.rows.fields.line(row) for row in table.other_rows], np.uint32
    )
    added, separator = {"predicted": "O"}, _separator(table.layout)
    if has_confidence:
        added["confidence"] = "1.000"
    return [
        table.appending(Column([separator + in_header, separator + at_start], is_start), table.other_rows)
        for in_header, at_start in added.items()
    ]


def _separator(layout: Layout) -> str:
    if layout.format == "text":
        return "/"
    return layout.head.separator or (" " if layout.width > 1 else "\t")

"""Tagging files, which come back in their own layout."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError, suspicion
from wordkin.core.reading import FilePath
from wordkin.formats.fields import Edit
from wordkin.formats.layouts import DOCUMENT_START, Layout, TableOptions
from wordkin.formats.prose_blocks import tokenized
from wordkin.formats.rows import as_cell
from wordkin.formats.token_files import read_blocks
from wordkin.formats.token_rows import Block
from wordkin.formats.token_tables import Table, table_of
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.decoder import Decoder, Pins
from wordkin.tagging.entities import NO_LABEL
from wordkin.tagging.label_columns import (
    Inputs,
    Target,
    confidence_target,
    conllu_edits,
    input_places,
    target_in,
)
from wordkin.tagging.lattice import Lattice, marginals
from wordkin.text.columns import Column
from wordkin.text.labels import in_one_spelling

_CONFIDENCES = [f"{thousandths / 1000:.3f}" for thousandths in range(1001)]


class Wishes(NamedTuple):
    reading: TableOptions
    pinned: bool
    confidence: bool
    as_json: bool
    nbest: int | None


def blocks_to_tag(decoder: Decoder, wishes: Wishes, paths: Sequence[FilePath]) -> Iterator[Block]:
    shrink = len(decoder.states.numbers) // (8 if wishes.confidence or wishes.as_json else 32) + 1
    return read_blocks(paths, wishes.reading, wishes.pinned, shrink)


def table_for(decoder: Decoder, block: Block, tokenize: bool | None) -> Table:
    """Read a block, with raw prose split as the tagger's training data was."""
    return table_of(tokenized(block, tokenize, decoder.known_among if decoder.is_tokenized else None))


def tagged_block(decoder: Decoder, wishes: Wishes, block: Block) -> tuple[bytes, int]:
    """The text to write, and its number of tokens."""
    layout, options = block.layout, wishes.reading
    table = table_for(decoder, block, options.tokenize)
    if not len(table.tokens) and layout.format != "text":
        return b"" if wishes.as_json else table.edited(list(_other_rows(table, wishes.confidence))), 0
    if wishes.pinned and layout.format == "text":
        raise InputError(f"{block.name}: --pinned needs CoNLL-U or columns, with _ for a free word.")
    pinned = target_in(layout, options, decoder.column) if wishes.pinned else None
    inputs = Inputs(decoder.inputs, decoder.feature_names)
    tokens = Tokens(table.sentences(input_places(layout, options, inputs, pinned.place if pinned else None)))
    if layout.has_slashes:
        tokens = Tokens(tokens.sentences._replace(columns=[_untagged(tokens.sentences.columns[0])]))
    if not options.as_is and not options.format:
        _refuse_labels_as_input(decoder, table, tokens)
    lattice = decoder.lattice(tokens, pinned and _pins(decoder, table, pinned))
    labels = decoder.best_labels(lattice)
    if wishes.as_json:
        rows = _json_rows(decoder, lattice, tokens, labels, wishes.nbest)
        return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows).encode(), len(table.tokens)
    confidences = _confidences(decoder, lattice, labels) if wishes.confidence else None
    return table.edited(_edits(decoder, table, options, labels, confidences)), len(table.tokens)


def _untagged(tokens: Column) -> Column:
    """The words of word/TAG text, which gets a second tag as a column file gets a second column."""
    return tokens.mapped(token.rpartition("/")[0] or token for token in tokens.values)


def _refuse_labels_as_input(decoder: Decoder, table: Table, tokens: Tokens) -> None:
    starts, columns = tokens.sentences
    if table.layout.format == "text" and len(starts) > 2:
        lengths = np.diff(starts)
        lasts = columns[0].taken(starts[1:][lengths > 0] - 1).tolist()
        labels = {label for label in decoder.states.values if len(label) > 1 and any(map(str.isalpha, label))}
        if len(lasts) > 1 and lengths.max() > 1 and labels.issuperset(lasts):
            cause = f"{table.where(0)}: each line ends in a label, but would be tagged as a sentence"
            raise suspicion(cause, "Pass --input-format columns")
    is_last = table.layout.is_positional and table.layout.width - table.layout.word == len(columns) > 1
    if is_last and len(columns[-1].values) > 1 and set(columns[-1].values) <= set(decoder.states.values):
        raise suspicion(
            f"{table.where(0)}: the model reads {decoder.inputs} columns for each word, but here the last of "
            "those holds labels",
            "Give the same columns, or train with --words-only",
        )


def _pins(decoder: Decoder, table: Table, target: Target) -> Pins:
    labels = target.read(table)
    labels = labels.mapped(label or NO_LABEL for label in labels.values)
    return Pins(in_one_spelling(labels, decoder.states.values), table.where)


def _confidences(decoder: Decoder, lattice: Lattice, labels: Column) -> Floats:
    confidences: Floats = decoder.label_probabilities(lattice)[np.arange(len(labels.numbers)), labels.numbers]
    return confidences


def _json_rows(
    decoder: Decoder, lattice: Lattice, tokens: Tokens, labels: Column, nbest: int | None
) -> Iterator[dict[str, object]]:
    sentences = tokens.sentences
    fields: dict[str, Iterable[object]] = {
        "words": sentences.split(sentences.columns[0].tolist()),
        "labels": sentences.split(labels.tolist()),
        "confidences": sentences.split(_confidences(decoder, lattice, labels).round(6).tolist()),
    }
    if nbest:
        fields["nbest"] = ([each._asdict() for each in ranked] for ranked in decoder.analyses(lattice, nbest))
    if decoder.model == "hmm":
        fields["log10"] = (marginals(lattice).log_totals / np.log(10)).tolist()
    return (dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True))


def _edits(
    decoder: Decoder, table: Table, options: TableOptions, labels: Column, confidences: Floats | None
) -> list[Edit]:
    layout, added = table.layout, [labels]
    if confidences is not None:
        added.append(Column(_CONFIDENCES, (1000 * confidences).round().astype(np.uint32)))
    if layout.format == "conllu":
        targets = [target_in(layout, options, decoder.column)]
        if confidences is not None:
            targets.append(confidence_target(layout))
        return conllu_edits(table, list(zip(targets, added, strict=True)))
    separator = _separator(layout)
    edits = [
        table.appending(
            column.mapped(separator + as_cell(value, layout.head.separator) for value in column.values)
        )
        for column in added
    ]
    return [*edits, *_other_rows(table, confidences is not None)]


def _other_rows(table: Table, has_confidence: bool) -> Iterator[Edit]:
    """A header, or the start of a document, needs as many columns as the rest."""
    is_start = np.array([DOCUMENT_START in table.rows.fields.line(row) for row in table.other_rows], bool)
    cells = [("predicted", "O"), ("confidence", "1.000")] if has_confidence else [("predicted", "O")]
    for pair in cells:
        column = Column([_separator(table.layout) + cell for cell in pair], is_start.astype(np.uint32))
        yield table.appending(column, table.other_rows)


def _separator(layout: Layout) -> str:
    if layout.format == "text":
        return "/"
    return layout.head.separator or (" " if layout.width > 1 else "\t")

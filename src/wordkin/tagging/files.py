"""Tagging files, which come back in their own layout."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath
from wordkin.corpus.layouts import CONLLU_COLUMNS, DOCUMENT_START, Sample, TableFormat
from wordkin.corpus.tables import Block, Table, blocks_of_files, table_of, tokenized
from wordkin.formats.fields import Edit, edited
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.decoder import Decoder, Pins
from wordkin.tagging.lattice import Lattice, marginals
from wordkin.tagging.reading import NO_LABEL, input_columns, label_column
from wordkin.text.columns import Column, column_of

_MISC = CONLLU_COLUMNS.index("misc")
_CONFIDENCES = [f"{thousandths / 1000:.3f}" for thousandths in range(1001)]


class Wishes(NamedTuple):
    tokenize: bool
    pinned: bool
    confidence: bool
    as_json: bool
    nbest: int | None


def blocks_to_tag(
    decoder: Decoder,
    wishes: Wishes,
    paths: Sequence[FilePath],
    file_format: TableFormat | None,
    encoding: str,
) -> Iterator[Block]:
    shrink = len(decoder.states.numbers) // (8 if wishes.confidence or wishes.as_json else 32) + 1
    return blocks_of_files(paths, file_format, encoding, partial(_is_table, decoder, wishes), shrink)


def _is_table(decoder: Decoder, wishes: Wishes, sample: Sample) -> bool:
    width = len(sample.rows[0]) if sample.rows else 0
    if width <= 1:
        return sample.share > 0.8 and not wishes.tokenize
    # Penn's tags include the marks that sentences end in.
    labels = {NO_LABEL, *(label for label in decoder.states.values if any(map(str.isalnum, label)))}
    is_labelled = sample.share >= 0.5 and 2 * sum(row[-1] in labels for row in sample.rows) > len(sample.rows)
    return is_labelled or sample.looks_like_columns or width == decoder.inputs


def tagged_block(decoder: Decoder, wishes: Wishes, block: Block) -> tuple[bytes, int]:
    """The text to write, and its number of tokens."""
    table = table_of(tokenized(block) if wishes.tokenize else block)
    places = input_columns(table, decoder.inputs, is_labelled=wishes.pinned)
    tokens = Tokens(table.sentences(places))
    if block.layout.format == "text":
        tokens = Tokens(tokens.sentences._replace(columns=[_untagged(decoder, tokens.sentences.columns[0])]))
    if block.layout.width - block.layout.word == decoder.inputs > 1 and len(table.rows):
        _refuse_labels_as_input(decoder, table, tokens.sentences.columns[-1])
    lattice = decoder.lattice(tokens, _pins(decoder, table) if wishes.pinned else None)
    labels = decoder.best_labels(lattice)
    if wishes.as_json:
        rows = _json_rows(decoder, lattice, tokens, labels, wishes.nbest)
        return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows).encode(), len(table.rows)
    confidences = _confidences(decoder, lattice, labels) if wishes.confidence else None
    return edited(table.fields.text, list(_edits(decoder, table, labels, confidences))), len(table.rows)


def _untagged(decoder: Decoder, tokens: Column) -> Column:
    """The words of word/TAG text, which gets a second tag as a column file gets a second column."""
    labels = set(decoder.states.values)
    is_tagged = tokens.where(lambda token: "/" in token[1:] and token.rpartition("/")[2] in labels)
    if is_tagged.sum() <= 0.8 * len(is_tagged):
        return tokens
    return tokens.mapped(token.rpartition("/")[0] or token for token in tokens.values)


def _refuse_labels_as_input(decoder: Decoder, table: Table, last: Column) -> None:
    if len(last.values) > 1 and set(last.values) <= set(decoder.states.values):
        raise InputError(
            f"{table.where(0)}: the model reads {decoder.inputs} columns for each word, but here the last of "
            "those holds labels. Give the same columns, or train with --words-only."
        )


def _pins(decoder: Decoder, table: Table) -> Pins:
    if table.block.layout.format == "text":
        raise InputError(f"{table.block.name}: --pinned needs CoNLL-U or columns, with _ for a free word.")
    return Pins(table.column(label_column(table, decoder.column)), table.where)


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


def _edits(decoder: Decoder, table: Table, labels: Column, confidences: Floats | None) -> Iterator[Edit]:
    layout = table.block.layout
    figures = (
        None if confidences is None else Column(_CONFIDENCES, (1000 * confidences).round().astype(np.uint32))
    )
    if layout.format == "conllu":
        yield table.replacing(label_column(table, decoder.column), labels)
        if figures:
            yield table.replacing(
                _MISC, column_of(map(noted, table.column(_MISC).tolist(), figures.tolist()))
            )
        return
    separator = "/" if layout.format == "text" else " " if layout.width > 1 and not layout.at_tabs else "\t"
    if not layout.at_tabs and any(" " in label for label in labels.values):
        labels = labels.mapped(label.replace(" ", "_") for label in labels.values)
    for column in filter(None, [labels, figures]):
        yield table.appending(column.mapped(separator + value for value in column.values))
    # A header, or the start of a document, needs as many columns as the rest.
    others = table.fields.column(table.other_rows)
    cells = (separator + ("O" if first == DOCUMENT_START else "predicted") for first in others.values)
    extra = (separator + ("1.000" if first == DOCUMENT_START else "confidence") for first in others.values)
    for values in [cells, extra][: 2 if figures else 1]:
        yield table.appending(others.mapped(values), table.other_rows)


def noted(misc: str, confidence: str) -> str:
    notes = [note for note in misc.split("|") if note != "_" and not note.startswith("Confidence=")]
    return "|".join([*notes, f"Confidence={confidence}"])

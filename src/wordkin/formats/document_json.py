"""A `Document` as JSON, with the offsets of its sentences, words and entities."""

import json
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from wordkin.core.errors import InputError
from wordkin.text.columns import NO_VALUE
from wordkin.text.document import Document

_OTHER_LINE_ENDS = "\x85", "\u2028", "\u2029"
"""JSON allows these in a string, but some readers of lines would end a line there."""


def document_object(document: Document) -> dict[str, Any]:
    """Give a document's text, sentences and entities as plain lists and dictionaries."""
    for name in "start", "end":
        if name in document.names:
            raise InputError(
                f"In JSON, a word's {name!r} is its offset, so the column {name!r} would be lost. "
                "Give the column another name, or write `format='columns'`."
            )
    starts, ends = document.located.offsets.T.tolist()
    keys, columns = [*document.names, "start", "end"], [_values(document, name) for name in document.names]
    words = [dict(zip(keys, row, strict=True)) for row in zip(*columns, starts, ends, strict=True)]
    sentences = []
    for first, stop in pairwise(document.starts.tolist()):
        end = ends[stop - 1] if stop else 0
        sentences.append(
            {"start": starts[first] if first < stop else end, "end": end, "words": words[first:stop]}
        )
    entities = [
        {"type": entity.type, "text": entity.text, "start": entity.start, "end": entity.end}
        for entity in (document.entities if "entity" in document.columns else ())
    ]
    return {"text": document.text, "sentences": sentences, "entities": entities}


def json_line(content: Mapping[str, object]) -> str:
    """Write an object on one line, with the characters of any script as they are."""
    line = json.dumps(content, ensure_ascii=False)
    for character in _OTHER_LINE_ENDS:
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line


def _values(document: Document, name: str) -> list[Any]:
    """List what each `Word` has under a name, without making the words."""
    if name in document.scores:
        return [word[name] for word in document.words]
    if name == "head":
        return [None if head < 0 else head for head in document.columns[name].whole_numbers().tolist()]
    cells, forms = document.columns[name].tolist(), document.columns["form"]
    if name in ("form", "lemma"):  # The word _ is its own form and lemma.
        return [
            None if cell == NO_VALUE != form else cell
            for cell, form in zip(cells, forms.tolist(), strict=True)
        ]
    return [None if cell == NO_VALUE else cell for cell in cells]

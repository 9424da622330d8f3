"""Parsing files: CoNLL-U comes back with its trees, and other text as new CoNLL-U."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.formats.token_rows import Block
from wordkin.formats.token_tables import Table
from wordkin.parsing.analyser import Analyser, Parses
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.treebank import misnumbered, tagged_sentences
from wordkin.tagging.entities import NO_LABEL
from wordkin.tagging.files import table_for
from wordkin.tagging.label_columns import Target, confidence_target, conllu_edits
from wordkin.text.columns import Column, Sentences, column_of


class Word(NamedTuple):
    form: str
    tag: str
    head: int
    """The place of another word, from 1, or 0 for the root."""
    relation: str
    confidence: float


class Wishes(NamedTuple):
    tokenize: bool | None
    retag: bool
    confidence: bool
    draws: bool


class Parsed(NamedTuple):
    """What a block of the input gives."""

    text: bytes
    words: int
    long_sentences: int
    """How many were parsed in pieces."""


def untagged(starts: Ints, words: Column) -> Sentences:
    return Sentences(starts, [words, *[Column([NO_LABEL], np.zeros_like(words.numbers))] * 3])


def words_of(sentences: Sentences, parses: Parses) -> list[list[Word]]:
    fields = sentences.columns[0], *parses
    return sentences.split(list(map(Word, *(field.tolist() for field in fields))))


def parsed_block(analyser: Analyser, wishes: Wishes, block: Block) -> Parsed:
    table = table_for(analyser.tagger, block, wishes.tokenize)
    is_conllu = block.layout.format == "conllu"
    if not len(table.tokens):
        return Parsed(block.text if is_conllu and not wishes.draws else b"", 0, 0)
    if is_conllu and (faults := misnumbered(table)):
        raise InputError(faults[min(faults)])
    sentences = (
        tagged_sentences(table)
        if is_conllu
        else untagged(np.unique(table.starts), table.column(block.layout.word))
    )
    parses = analyser.analyse(sentences, wishes.retag)
    sizes = sentences.tokens, int(np.count_nonzero(np.diff(sentences.starts) > LONGEST))
    if wishes.draws:
        lines = (line for words in words_of(sentences, parses) for line in [*drawing(words), ""])
    elif is_conllu:
        return Parsed(_filled_in(table, parses, wishes.confidence), *sizes)
    else:
        numbered = zip(table.lines(sentences.starts[:-1]), words_of(sentences, parses), strict=True)
        lines = (
            line
            for number, words in numbered
            for line in _conllu(f"{block.ordinal}-{number}", words, wishes.confidence)
        )
    return Parsed("\n".join([*lines, ""]).encode(), *sizes)


def _filled_in(table: Table, parses: Parses, confidence: bool) -> bytes:
    heads = Column(list(map(str, range(parses.heads.max() + 1))), parses.heads.astype(np.uint32))
    columns = {"head": heads, "deprel": parses.relations}
    if "upos" in table.layout.names:
        columns["upos"] = parses.tags
    values = [(Target(table.layout.conllu_place(name)), column) for name, column in columns.items()]
    if confidence:
        figures = column_of(map("{:.3f}".format, parses.confidences.tolist()))
        values.append((confidence_target(table.layout), figures))
    return table.edited(conllu_edits(table, values))


def _conllu(name: str, words: list[Word], confidence: bool) -> Iterator[str]:
    yield f"# sent_id = {name}"
    yield f"# text = {' '.join(word.form for word in words)}"
    for number, (form, tag, head, relation, figure) in enumerate(words, start=1):
        misc = f"Confidence={figure:.3f}" if confidence else NO_LABEL
        yield f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t{misc}"
    yield ""


def drawing(words: list[Word]) -> Iterator[str]:
    """A line for each word, under its head."""
    below: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for number, word in enumerate(words, start=1):
        below[word.head].append(number)
    waiting = [(number, "", "") for number in below[0]]
    while waiting:
        number, branch, trunk = waiting.pop()
        form, tag, _, relation, _ = words[number - 1]
        yield _visible(f"{branch}{form}  {number} {tag} {relation}")
        for place, dependent in enumerate(reversed(below[number])):
            waiting.append(
                (dependent, trunk + ("├─ " if place else "└─ "), trunk + ("│  " if place else "   "))
            )


def _visible(text: str) -> str:
    """A control character must not reach the terminal as a command."""
    return re.sub("[\0-\x1f\x7f-\x9f]", lambda match: f"\\x{ord(match[0]):02x}", text)

"""Parsing files: CoNLL-U comes back with its trees, and other text as new CoNLL-U."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.corpus.layouts import CONLLU_COLUMNS
from wordkin.corpus.tables import Block, Table, table_of, tokenized
from wordkin.formats.fields import edited
from wordkin.parsing.analyser import Analyser, Parses
from wordkin.parsing.treebank import HEAD, RELATION, TAGGED, misnumbered
from wordkin.tagging.files import noted
from wordkin.tagging.reading import NO_LABEL
from wordkin.text.columns import Column, Sentences, column_of

_MISC = CONLLU_COLUMNS.index("misc")


class Word(NamedTuple):
    form: str
    tag: str
    head: int
    """The place of another word, from 1, or 0 for the root."""
    relation: str
    confidence: float


class Wishes(NamedTuple):
    tokenize: bool
    retag: bool
    confidence: bool
    draws: bool


def untagged(starts: Ints, words: Column) -> Sentences:
    return Sentences(starts, [words, *[Column([NO_LABEL], np.zeros_like(words.numbers))] * 3])


def words_of(sentences: Sentences, parses: Parses) -> list[list[Word]]:
    fields = sentences.columns[0], *parses
    return sentences.split(list(map(Word, *(field.tolist() for field in fields))))


def parsed_block(analyser: Analyser, wishes: Wishes, block: Block) -> tuple[bytes, int]:
    """The text to write, and its number of words."""
    table = table_of(tokenized(block) if wishes.tokenize else block)
    is_conllu = block.layout.format == "conllu"
    if not len(table.rows):
        return block.text * (is_conllu and not wishes.draws), 0
    if is_conllu and (faults := misnumbered(table)):
        raise InputError(faults[min(faults)])
    sentences = (
        table.sentences(TAGGED)
        if is_conllu
        else untagged(np.unique(table.starts), table.column(block.layout.word))
    )
    parses = analyser.analyse(sentences, wishes.retag)
    if wishes.draws:
        lines = (line for words in words_of(sentences, parses) for line in [*drawing(words), ""])
    elif is_conllu:
        return _filled_in(table, parses, wishes.confidence), len(table.rows)
    else:
        numbered = zip(table.lines(sentences.starts[:-1]), words_of(sentences, parses), strict=True)
        lines = (
            line
            for number, words in numbered
            for line in _conllu(f"{block.ordinal}-{number}", words, wishes.confidence)
        )
    return "\n".join([*lines, ""]).encode(), len(table.rows)


def _filled_in(table: Table, parses: Parses, confidence: bool) -> bytes:
    heads = Column(list(map(str, range(parses.heads.max() + 1))), parses.heads.astype(np.uint32))
    columns = {TAGGED[1]: parses.tags, HEAD: heads, RELATION: parses.relations}
    if confidence:
        figures = map("{:.3f}".format, parses.confidences.tolist())
        columns[_MISC] = column_of(map(noted, table.column(_MISC).tolist(), figures))
    return edited(table.fields.text, [table.replacing(place, column) for place, column in columns.items()])


def _conllu(name: str, words: list[Word], confidence: bool) -> Iterator[str]:
    yield f"# sent_id = {name}"
    yield f"# text = {' '.join(word.form for word in words)}"
    for number, (form, tag, head, relation, figure) in enumerate(words, start=1):
        misc = noted(NO_LABEL, f"{figure:.3f}") if confidence else NO_LABEL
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

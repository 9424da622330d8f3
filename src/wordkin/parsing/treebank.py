"""Reading trees from CoNLL-U."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import log, plural
from wordkin.formats.inputs import Files, name_of, paths_of
from wordkin.formats.layouts import TableOptions
from wordkin.formats.token_files import read_tables
from wordkin.formats.token_tables import Table
from wordkin.text.columns import Column, Sentences, joined_sentences

PATH_HINT = "In Python, Parser.parse takes a list of words."

_FEW, _SMALL_SHARE = 5, 0.1
"""So many faulty trees, or up to this share, are skipped."""


class Treebank(NamedTuple):
    tagged: Sentences
    """Form, UPOS, XPOS and FEATS."""
    heads: Ints
    relations: Column

    def selected(self, is_kept: Bools) -> "Treebank":
        tokens = np.repeat(is_kept, np.diff(self.tagged.starts))
        return Treebank(self.tagged.selected(is_kept), self.heads[tokens], self.relations.selected(tokens))


def tagged_sentences(table: Table) -> Sentences:
    """Read the form, UPOS, XPOS and FEATS of each word of CoNLL-U."""
    return Sentences(table.starts, [table.named(column) for column in ("form", "upos", "xpos", "feats")])


def read_treebank(files: Files, encoding: str, skips_faults: bool) -> Treebank:
    paths, parts, faults = paths_of(files, PATH_HINT), list[Sentences](), list[str | None]()
    for table in read_tables(paths, TableOptions("conllu", encoding), needs_labels=True):
        starts, tagged = tagged_sentences(table)
        heads = table.column(table.layout.conllu_place("head"))
        parts.append(Sentences(starts, [*tagged, heads, table.named("deprel")]))
        faults += _faults(table, heads)
    found = list(filter(None, faults))
    if found and (not skips_faults or len(found) > max(_FEW, _SMALL_SHARE * len(faults)) or all(faults)):
        others = f" In all, {len(found):,} of {len(faults):,} trees are faulty." * (len(found) > 1)
        raise InputError(f"{found[0]}{others}")
    if not faults:
        raise InputError(
            f"{name_of(paths)}: there are no trees in it. Give CoNLL-U with heads and relations."
        )
    for fault in found[: 2 * _FEW]:
        log.warning(fault)
    if found:
        log.warning(f"Skipping {plural(len(found), 'faulty tree')} of {len(faults):,}.")
    starts, (*tagged, heads, relations) = joined_sentences(parts)
    treebank = Treebank(Sentences(starts, tagged), _numbers(heads), relations)
    return treebank.selected(np.array([fault is None for fault in faults]))


def _numbers(column: Column) -> Ints:
    """-1 for what is not one."""
    values = [int(value) if value.isdecimal() and len(value) < 10 else -1 for value in column.values]
    numbers: Ints = np.array(values, np.int64)[column.numbers]
    return numbers


def misnumbered(table: Table) -> dict[int, str]:
    """By sentence, a message about its first word whose ID is not its place."""
    ids, lengths = table.column(table.layout.conllu_place("id")), np.diff(table.starts)
    places = np.arange(1, len(table.tokens) + 1) - np.repeat(table.starts[:-1], lengths)
    wrong = np.flatnonzero(_numbers(ids) != places)
    sentences, firsts = np.unique(table.starts.searchsorted(wrong, "right") - 1, return_index=True)
    return {
        sentence: f"{table.where(token)}: this word has the ID {ids.values[ids.numbers[token]]}, where "
        f"{places[token]} is due. Number each sentence's words from 1, with no blank line among them."
        for sentence, token in zip(sentences.tolist(), wrong[firsts].tolist(), strict=True)
    }


def _faults(table: Table, heads: Column) -> Iterator[str | None]:
    all_heads, of_ids = _numbers(heads).tolist(), misnumbered(table)
    for sentence, (start, stop) in enumerate(pairwise(table.starts.tolist())):
        if sentence in of_ids:
            yield of_ids[sentence]
        else:
            found = _fault([0, *all_heads[start:stop]])
            yield found and f"{table.where(start + found[0] - 1)}: {found[1]}. Mend the HEAD column."


def _fault(heads: list[int]) -> tuple[int, str] | None:
    """A word, from 1, and what is wrong there."""
    for word, head in enumerate(heads):
        if not 0 <= head < len(heads):
            return word, f"this word's head is not a number from 0 to {len(heads) - 1}"
    if heads.count(0) > 2:
        return heads.index(0, heads.index(0, 1) + 1), "this word is a second root"
    reached_from = [0] * len(heads)
    for start in range(1, len(heads)):
        word = start
        while word and not reached_from[word]:
            reached_from[word], word = start, heads[word]
        if word and reached_from[word] == start:
            return word, "this word's heads lead back to it, in a cycle"
    return None


def crossing_share(starts: Ints, heads: Ints) -> float:
    """Of the edges, those that cross another."""
    crossing = 0
    for start, stop in pairwise(starts.tolist()):
        lefts, rights = np.sort([np.arange(1, stop - start + 1), heads[start:stop]], axis=0)
        crosses = (lefts[:, None] < lefts) & (lefts < rights[:, None]) & (rights[:, None] < rights)
        crossing += int(np.count_nonzero(crosses.any(axis=0) | crosses.any(axis=1)))
    return crossing / len(heads)

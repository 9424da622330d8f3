"""Choosing the sentences that are most worth labelling, and writing them. Taggers and parsers share this."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import Floats, Ints
from wordkin.core.errors import InputError, excerpt, require_at_least
from wordkin.core.options import select
from wordkin.core.progress import OnProgress, Progress, log, plural
from wordkin.core.selection import Candidate, ItemToLabel, most_uncertain, numbered_batches
from wordkin.formats import conllu
from wordkin.formats.inputs import is_path
from wordkin.formats.token_tables import Table
from wordkin.loglinear.scorer import Tokens
from wordkin.tagging.tokens import tokens_of
from wordkin.text.columns import lengths_of
from wordkin.text.document_input import sentence_as_list

_COST_OF_A_SENTENCE = 1
"""Starting on a sentence costs so many words. Less picks more fragments, and more does worse on dev data."""
_SENTENCES_PER_BATCH = 500

Guesser = Callable[[Tokens], tuple[Sequence[Any], Floats]]
"""Such a function predicts each sentence, and gives the probability that each word's answer is right."""


class LengthRules(NamedTuple):
    """These say how a kind of model treats long sentences when it chooses."""

    longest: float = math.inf
    """A sentence with more words is never chosen."""
    discount: float = 0.0
    """A sentence's uncertainty is divided by its length to this power."""


_ANY_LENGTH = LengthRules()


class ChosenBlock(NamedTuple):
    """This is what a block of the input offers for labelling."""

    name: str
    """Messages call its file by this name."""
    conllu_columns: Sequence[str]
    """Its sentences are written as CoNLL-U with these columns, or as a plain table if there are none."""
    header: str
    """A file of such sentences starts with this."""
    candidates: list[Candidate[str]]
    """Each item is the lines of a sentence."""
    tokens: int


def uncertainties(confidences: Floats, starts: Ints, discount: float) -> Floats:
    """Work out how many wrong answers each sentence is expected to have, for each word of work on it."""
    lengths = lengths_of(starts)
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    expected_errors = np.bincount(sentences, (1 - confidences).clip(min=0), minlength=len(lengths))
    figures: Floats = expected_errors / (lengths + _COST_OF_A_SENTENCE) / lengths.clip(min=1) ** discount
    return figures


def best_sentences(
    tokens: Tokens, confidences: Floats, count: int, lengths: LengthRules = _ANY_LENGTH
) -> list[Candidate[int]]:
    """Choose among the sentences that are neither empty nor too long. Each item is a sentence's number."""
    sentences = tokens.sentences.composed()
    columns = [column.tolist() for column in sentences.columns]
    if tokens.dicts is not None:
        columns.append(list(map(repr, tokens.dicts)))
    figures = uncertainties(confidences, sentences.starts, lengths.discount).tolist()
    candidates = (
        Candidate(figures[number], tuple(cells), number)
        for number, cells in enumerate(sentences.split(list(zip(*columns, strict=True))))
        if 0 < len(cells) <= lengths.longest
    )
    return most_uncertain(candidates, count)


def choose_in_memory(
    sentences: Iterable[Any],
    count: int,
    inputs: int | None,
    guess: Guesser,
    lengths: LengthRules = _ANY_LENGTH,
) -> list[ItemToLabel]:
    """Choose from a stream of sentences whose tokens have so many `inputs`, a batch at a time."""
    require_at_least(1, count, "`count`")
    if is_path(sentences):
        raise InputError(
            f"Found only {excerpt(str(sentences))}. Give a list of sentences, each a list of words, or give "
            "a file to predict, with an `output` and `to_label`."
        )

    def candidates() -> Iterator[Candidate[ItemToLabel]]:
        lists = (sentence_as_list(each, number) for number, each in enumerate(sentences, start=1))
        for first, batch in numbered_batches(lists, _SENTENCES_PER_BATCH):
            tokens = tokens_of(batch, inputs, skipped=first)
            guesses, confidences = guess(tokens)
            for uncertainty, key, number in best_sentences(tokens, confidences, count, lengths):
                item = ItemToLabel(first + number, batch[number], guesses[number], uncertainty)
                yield Candidate(uncertainty, key, item)

    return [each.item for each in most_uncertain(candidates(), count)]


def refuse_other_outputs(group: Any, options: Mapping[str, Any], names: Iterable[str]) -> None:
    """Refuse the named options of a group beside `to_label`, as training could not read what they write."""
    defaults = select(group)
    for name in names:
        if options[name] != defaults[name]:
            raise InputError(f"`to_label` writes a file to correct and train on. Leave out `{name}`.")


def write_chosen(
    blocks: Iterable[ChosenBlock | None], count: int, write: Callable[[bytes], object], progress: OnProgress
) -> int:
    """Write the best sentences of all the blocks, where None is an empty one. Count the tokens read."""
    first: ChosenBlock | None = None
    tokens = 0

    def candidates() -> Iterator[Candidate[str]]:
        nonlocal first, tokens
        for block in filter(None, blocks):
            first = first or block
            if block.conllu_columns != first.conllu_columns:
                raise InputError(
                    f"{block.name}: this has another layout than {first.name}, and `to_label` writes one "
                    "file. Give like files."
                )
            yield from block.candidates
            tokens += block.tokens
            progress(Progress("Choosing", None, f"{tokens:,} tokens"))

    chosen = most_uncertain(candidates(), count)
    if first:
        write("".join([first.header, *(f"{each.item}\n\n" for each in chosen)]).encode())
    rest = "" if len(chosen) == count else ", which is all that the input offers"
    log.info(f"Chose {plural(len(chosen), 'sentence')} to label{rest}.")
    return tokens


def chosen_conllu(table: Table, edited: bytes, best: Iterable[Candidate[int]]) -> ChosenBlock:
    """Cut some sentences out of a block of CoNLL-U whose guesses have been filled in."""
    lines, names = edited.decode().split("\n"), tuple(table.layout.names)
    candidates = [
        Candidate(uncertainty, key, "\n".join(_lines_of_sentence(table, lines, number)))
        for uncertainty, key, number in best
    ]
    header = "" if names == conllu.COLUMNS else f"# global.columns = {' '.join(names).upper()}\n"
    return ChosenBlock(table.layout.head.name, names, header, candidates, len(table.tokens))


def _lines_of_sentence(table: Table, lines: Sequence[str], number: int) -> list[str]:
    """List a sentence's rows with its comments, its multiword tokens and its empty nodes."""
    earliest = _end_of_sentence(table, lines, number - 1) if number else 0
    start = int(table.tokens[table.starts[number]])
    while start > earliest and lines[start - 1].strip():
        start -= 1
    own = lines[start : _end_of_sentence(table, lines, number)]
    return [line for line in own if conllu.declared_columns([line]) is None]


def _end_of_sentence(table: Table, lines: Sequence[str], number: int) -> int:
    """Find the line after a sentence's last word and any empty nodes. It need not be blank."""
    end, names = int(table.tokens[table.starts[number + 1] - 1]) + 1, table.layout.names
    while "id" in names and end < len(lines) and lines[end].strip() and not lines[end].startswith("#"):
        word, dot, _ = [cell for cell in lines[end].split("\t") if cell][names.index("id")].partition(".")
        if not dot or word == "0":  # The node 0.1 comes before the first word of the next sentence.
            break
        end += 1
    return end

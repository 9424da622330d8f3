"""Reading the files that are to be tagged or parsed, with their words as the tagger knows them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wordkin.core.errors import InputError, suspicion
from wordkin.core.options import select
from wordkin.core.reading import FilePath
from wordkin.formats.delimited import Head
from wordkin.formats.layouts import Layout
from wordkin.formats.options import TableOptions
from wordkin.formats.prose_blocks import split_by_tokenizer, tokenized
from wordkin.formats.token_files import BLOCK_BYTES, read_blocks
from wordkin.formats.token_rows import Block
from wordkin.formats.token_tables import Table, table_of
from wordkin.tagging.label_columns import (
    input_places,
)
from wordkin.tagging.options import TaggerPredictionOptions
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.columns import Column, Sentences
from wordkin.text.learned_tokenizer import WORD_JOINER, Tokenizer, chosen_tokenizer
from wordkin.text.prose import is_raw_prose


def tokenizer_for(options: Mapping[str, Any], kept: Tokenizer | None) -> Tokenizer | None:
    """Choose what splits the text to tag or parse. `tokenize=False` turns the kept tokenizer off too."""
    return chosen_tokenizer(options, None if options["tokenize"] is False else kept)


def input_blocks(
    paths: Sequence[FilePath],
    options: Mapping[str, Any],
    tokenizer: Tokenizer | None,
    *,
    needs_labels: bool,
    shrink: int,
) -> Iterator[Block]:
    """Cut the files to tag or parse into blocks, once any tokenizer has split those that are plain text."""
    blocks = read_blocks(
        paths,
        select(TableOptions, options),
        needs_labels=needs_labels,
        tokenize=options["tokenize"],
        tokenizer=tokenizer,
        shrink=shrink,
    )
    if not tokenizer:
        return blocks
    size, line_is_sentence = BLOCK_BYTES // shrink, options["line_is_sentence"]
    return split_by_tokenizer(
        blocks, tokenizer, size, line_is_sentence=line_is_sentence, threads=options["threads"]
    )


def with_spaces(tagger: TrainedTagger, words: Column) -> Column:
    """Respell each word of a text, such as Hà_Nội, that the tagger knows only with spaces in it."""
    spaced = {word: word.replace(WORD_JOINER, " ") for word in words.values if WORD_JOINER in word}
    if not spaced:
        return words
    known = tagger.known_among([*spaced, *spaced.values()])
    respelled = {word: other for word, other in spaced.items() if other in known and word not in known}
    return words.mapped(respelled.get(word, word) for word in words.values)


def table_for(tagger: TrainedTagger, block: Block, tokenize: bool | None) -> Table:
    """Read a block, with raw prose split as the tagger's training data was."""
    return table_of(tokenized(block, tokenize, tagger.known_among if tagger.is_tokenized else None))


def sentences_to_tag(
    tagger: TrainedTagger, options: TaggerPredictionOptions, table: Table, label_place: int | None
) -> tuple[Sentences, Sentences]:
    """Read the columns that a tagger needs: as they are, and with their words spelled as it knows them."""
    layout = table.layout
    sentences = table.sentences(input_places(layout, options, tagger.inputs, label_place))
    if layout.has_slashes:
        sentences = sentences._replace(columns=[_untagged(sentences.words)])
    if not options["as_is"] and not options["input_format"]:
        _refuse_labels_as_input(tagger, table, sentences)
    inputs = sentences
    if layout.format == "text":
        inputs = sentences._replace(columns=[with_spaces(tagger, each) for each in sentences.columns])
    return sentences, inputs


def words_in_line(tagger: TrainedTagger, text: str, tokenizer: Tokenizer | None) -> list[str]:
    """Split a text into words, as a line of a file would be."""
    if tagger.inputs.width != 1 or tagger.takes_dicts:
        raise InputError(
            "The tagger reads more than a text's words. Give a list of its tokens to Tagger.explain in "
            "Python, or leave out the text."
        )
    line = text.replace("\n", " ").replace("\r", " ").encode(errors="replace") + b"\n"
    if tokenizer:
        line = b"".join(tokenizer.split_lines([line], 1))
    is_raw = not tokenizer and is_raw_prose(text.split())
    block = Block(Layout("text", Head("the text", None, None, []), is_raw=is_raw), 1, line)
    return with_spaces(tagger, table_for(tagger, block, tokenize=None).column(0)).tolist()


def _untagged(tokens: Column) -> Column:
    """Take the words of word/TAG text. It gets a second tag, as a column file gets a second column."""
    return tokens.mapped(token.rpartition("/")[0] or token for token in tokens.values)


def _refuse_labels_as_input(tagger: TrainedTagger, table: Table, sentences: Sentences) -> None:
    """Look for the tagger's own labels at the ends of lines of text, or in the last input column."""
    starts, columns = sentences
    if table.layout.format == "text" and len(starts) > 2:
        lengths = np.diff(starts)
        lasts = sentences.words.taken(starts[1:][lengths > 0] - 1).tolist()
        labels = {label for label in tagger.states.values if len(label) > 1 and any(map(str.isalpha, label))}
        if len(lasts) > 1 and lengths.max() > 1 and labels.issuperset(lasts):
            cause = f"{table.where(0)}: each line ends in a label, but would be tagged as a sentence"
            raise suspicion(cause, "Pass `input_format='columns'`")
    is_last = table.layout.is_positional and table.layout.width - table.layout.word == len(columns) > 1
    if is_last and len(columns[-1].values) > 1 and set(columns[-1].values) <= set(tagger.states.values):
        raise suspicion(
            f"{table.where(0)}: the model reads {tagger.inputs.width} columns for each word, but here the "
            "last of those holds labels",
            "Give the same columns, or train with `words_only=True`",
        )

"""Parsing files: CoNLL-U comes back with its trees, and other text as new CoNLL-U."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.errors import InputError
from wordkin.core.pictures import PICTURE_FORMATS
from wordkin.core.reading import FilePath
from wordkin.core.selection import Candidate
from wordkin.formats.conllu import COLUMNS, name_in_conllu
from wordkin.formats.document_reader import conllu_document, document_of_tables
from wordkin.formats.token_rows import Block
from wordkin.formats.token_tables import Table, misnumbered
from wordkin.loglinear.scorer import Tokens
from wordkin.parsing.options import ParserPredictionOptions
from wordkin.parsing.parsed_words import ParsedWord, drawing, parsed_words
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.trained import TrainedParser
from wordkin.parsing.views import INPUT_COLUMNS
from wordkin.tagging.file_input import input_blocks, table_for, with_spaces
from wordkin.tagging.label_columns import LabelPlace, confidence_place, conllu_edits
from wordkin.tagging.sentence_choice import ChosenBlock, LengthRules, best_sentences, chosen_conllu
from wordkin.text.columns import NO_VALUE, column_of
from wordkin.text.document import Document, document_of, sentences_in
from wordkin.text.learned_tokenizer import Tokenizer
from wordkin.text.sentence_rules import sentences_by_rules

_SHRINK = 8
"""Parsing is slower than tagging, so its blocks are this many times smaller."""

LENGTH_RULES = LengthRules(LONGEST, discount=0.12)
"""A parser errs more for each word of a long sentence, but on dev data it learns no more from those words."""


class ParsedBlock(NamedTuple):
    """This is what a block of the input gives."""

    result: bytes | Document
    """This is the text to write, or the document to draw."""
    words: int
    long_sentences: int
    """So many sentences were parsed in pieces."""


def blocks_to_parse(
    paths: Sequence[FilePath], options: ParserPredictionOptions, tokenizer: Tokenizer | None
) -> Iterator[Block]:
    """Cut files into blocks, and refuse a table whose other columns would be dropped unasked."""
    is_told = options["input_format"] is not None or options["word_column"] is not None
    for block in input_blocks(paths, options, tokenizer, needs_labels=False, shrink=_SHRINK):
        layout = block.layout
        # They may be the tags of broken CoNLL-U, or the words of equally long lines.
        if not is_told and layout.format == "columns" and layout.width > 1 and not layout.head.header:
            raise InputError(
                f"{block.name}: its rows have {layout.width} columns, where CoNLL-U has ten, with _ in any "
                "empty one. Pass `input_format='columns'` to keep only the column of words, or "
                "`input_format='text'` if each line is a sentence."
            )
        yield block


def parsed_block(
    parser: TrainedParser, options: ParserPredictionOptions, block: Block, *, splits_lines: bool
) -> ParsedBlock:
    """Parse a block, and write it in the format that the options ask for.

    If it `splits_lines`, rules find the sentences in each line of a text.
    """
    table, sentence_ids = _read(parser, options, block, splits_lines)
    stays_conllu = block.layout.format == "conllu" and options["format"] == "conllu"
    is_drawn = options["format"] in PICTURE_FORMATS
    if not len(table.tokens):
        unchanged = block.text if stays_conllu else b""
        return ParsedBlock(Document() if is_drawn else unchanged, words=0, long_sentences=0)
    document = _document_in(table)
    parsed = parser.annotate(_respelled(parser, table, document), retag=options["retag"], confidence=True)
    result: bytes | Document
    if is_drawn:
        result = _to_draw(table, document, parsed, options["confidence"])
    elif stays_conllu:
        result = _filled_in(table, parsed, options["confidence"])
    else:
        lines, sentences = [], parsed_words(parsed.with_columns(form=document.columns["form"]))
        for name, words in zip(sentence_ids, sentences, strict=True):
            if options["format"] == "tree":
                lines += [*drawing(words), ""]
            else:
                lines += [*_new_conllu(name, words, options["confidence"]), ""]
        result = "\n".join([*lines, ""]).encode()
    return ParsedBlock(result, parsed.word_count, int(np.count_nonzero(np.diff(parsed.starts) > LONGEST)))


def block_to_label(
    parser: TrainedParser, options: ParserPredictionOptions, block: Block, *, splits_lines: bool
) -> ChosenBlock | None:
    """Parse a block, and keep the sentences that are most worth labelling. An empty block gives None."""
    table, sentence_ids = _read(parser, options, block, splits_lines)
    if not len(table.tokens):
        return None
    parsed, confidences = parser.guess(_respelled(parser, table, _document_in(table)), retag=options["retag"])
    words = Tokens(sentences_in(parsed, ["form"]))
    best = best_sentences(words, confidences, options["to_label"] or 0, LENGTH_RULES)
    if block.layout.format == "conllu":
        return chosen_conllu(table, _filled_in(table, parsed, confidence=False), best)
    sentences, candidates = parsed_words(parsed), []
    for uncertainty, key, number in best:
        lines = _new_conllu(sentence_ids[number], sentences[number], confidence=False)
        candidates.append(Candidate(uncertainty, key, "\n".join(lines)))
    return ChosenBlock(block.name, COLUMNS, "", candidates, parsed.word_count)


def _read(
    parser: TrainedParser, options: ParserPredictionOptions, block: Block, splits_lines: bool
) -> tuple[Table, list[str]]:
    """Find a block's tokens, and make a `sent_id` for each sentence that has any."""
    places = None
    if splits_lines and block.layout.format == "text":
        block, places = _with_sentence_on_each_line(block)
    table = table_for(parser.tagger, block, options["tokenize"])
    lines = table.lines(np.unique(table.starts)[:-1])
    return table, [f"{block.ordinal}-{places[line - block.first_line] if places else line}" for line in lines]


def _respelled(parser: TrainedParser, table: Table, document: Document) -> Document:
    """Spell the words of plain text as the parser knows them."""
    if table.layout.format != "text":
        return document
    return document.with_columns(form=with_spaces(parser.tagger, document.columns["form"]))


def _with_sentence_on_each_line(block: Block) -> tuple[Block, list[str]]:
    """Split the lines of a text, and name each sentence: 7 if it is all of line 7, or else 7.1 and so on."""
    lines, places = [], []
    for number, line in enumerate(block.text.decode().split("\n")[:-1], start=block.first_line):
        sentences = sentences_by_rules(line)
        lines += sentences
        places += [f"{number}.{n}" for n in range(1, len(sentences) + 1)] if sentences[1:] else [str(number)]
    return block._replace(text="\n".join([*lines, ""]).encode()), places


def _document_in(table: Table) -> Document:
    """Read the columns that a parser uses. Of anything but CoNLL-U, that is just the words."""
    if table.layout.format != "conllu":
        return document_of(np.unique(table.starts), {"form": table.column(table.layout.word)})
    if faults := misnumbered(table):
        raise InputError(faults[min(faults)])
    return conllu_document(table, INPUT_COLUMNS)


def _to_draw(table: Table, given: Document, parsed: Document, confidence: bool) -> Document:
    """Add the trees to the words as they were spelled, and to all else that CoNLL-U says of them."""
    whole = document_of_tables([table]) if table.layout.format == "conllu" else given
    drawn = whole.with_columns(**{name: parsed.columns[name] for name in ("upos", "head", "relation")})
    return drawn.with_columns(confidence=parsed.scores["confidence"]) if confidence else drawn


def _filled_in(table: Table, parsed: Document, confidence: bool) -> bytes:
    """Splice the trees into the block's own CoNLL-U. CoNLL-U Plus need not have a column for the tags."""
    layout = table.layout
    names = ["head", "relation", "upos"] if "upos" in layout.names else ["head", "relation"]
    values = [(LabelPlace(layout.conllu_place(name_in_conllu(name))), parsed.columns[name]) for name in names]
    if confidence:
        figures = column_of(map("{:.3f}".format, parsed.scores["confidence"].tolist()))
        values.append((confidence_place(layout), figures))
    return table.edited(conllu_edits(table, values))


def _new_conllu(name: str, words: list[ParsedWord], confidence: bool) -> Iterator[str]:
    yield f"# sent_id = {name}"
    yield f"# text = {' '.join(word.form for word in words)}"
    for number, (form, tag, head, relation, figure) in enumerate(words, start=1):
        misc = f"Confidence={figure:.3f}" if confidence else NO_VALUE
        yield f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t{misc}"

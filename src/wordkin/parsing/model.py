"""`Parser`: what users hold."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Final, Literal, NamedTuple

import numpy as np

from wordkin.core.archive import Archive, read_model_file
from wordkin.core.arrays import Bools
from wordkin.core.errors import InputError, require_one_of
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers, slices
from wordkin.core.writing import check_destination, writing
from wordkin.formats.inputs import Files, paths_of
from wordkin.formats.layouts import TableFormat, TableOptions
from wordkin.formats.options import ColumnName
from wordkin.formats.token_files import read_blocks
from wordkin.formats.token_rows import Block
from wordkin.parsing.analyser import FORMAT, Analyser, analyser_from, write_analyser
from wordkin.parsing.files import Wishes, Word, parsed_block, untagged, words_of
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.treebank import PATH_HINT, Treebank, read_treebank
from wordkin.tagging.entities import NO_LABEL
from wordkin.tagging.tokens import tokens_of
from wordkin.text.columns import Column, joined_columns
from wordkin.text.labels import require_shared_labels

OutputFormat = Literal["conllu", "tree"]

_SHRINK = 8
_TOKENS_PER_TASK = 20_000


class ParserScores(NamedTuple):
    """In percent, over all words. Subtypes of relations are ignored."""

    uas: float
    las: float
    upos: float
    tokens: int


class Parser:
    """Made by `train_parser` or `load`."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self.order: Final = 2 if len(analyser.plain.weights.second) else 1

    def __repr__(self) -> str:
        return f"<Parser: order {self.order}>"

    def parse(self, words: Sequence[str], tags: Sequence[str] | None = None) -> list[Word]:
        """`tags` are UPOS, with _ for any that the parser should find itself."""
        return self.parse_all([words], None if tags is None else [tags])[0]

    def parse_all(
        self, sentences: Iterable[Sequence[str]], tags: Iterable[Sequence[str]] | None = None
    ) -> list[list[Word]]:
        starts, (words,) = tokens_of(sentences, 1).sentences
        tagged = untagged(np.unique(starts), words)
        if tags is not None:
            own_starts, (upos,) = tokens_of(tags, 1).sentences
            if not np.array_equal(own_starts, starts):
                raise InputError("Give one tag for each word.")
            tagged = tagged._replace(columns=[words, upos, *tagged.columns[2:]])
        if not tagged.tokens:
            return [[] for _ in starts[1:]]
        return words_of(tagged._replace(starts=starts), self._analyser.analyse(tagged, retag=False))

    def predict(
        self,
        files: Files,
        output: FilePath,
        *,
        format: OutputFormat = "conllu",
        input_format: TableFormat | None = None,
        retag: bool = False,
        confidence: bool = False,
        word_column: ColumnName | None = None,
        sentence_column: ColumnName | None = None,
        header: bool | None = None,
        as_is: bool = False,
        tokenize: bool | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
        progress: OnProgress = ignore_progress,
    ) -> int:
        """Parse files as a stream, as `wordkin parse predict` does. Return the number of words."""
        require_one_of(OutputFormat, format, "--format")
        check_destination(output, paths := paths_of(files, PATH_HINT))
        parse = partial(parsed_block, self._analyser, Wishes(tokenize, retag, confidence, format == "tree"))
        options = TableOptions(
            input_format,
            encoding,
            word_column,
            sentence_column=sentence_column,
            header=header,
            as_is=as_is,
            tokenize=tokenize,
        )
        blocks = read_blocks(paths, options, needs_labels=False, shrink=_SHRINK)
        if input_format is None and word_column is None:
            blocks = map(_without_spare_columns, blocks)
        done = long_sentences = 0
        with Workers(threads) as workers, writing(output) as write:
            for parsed in workers.map(parse, blocks):
                write(parsed.text)
                done, long_sentences = done + parsed.words, long_sentences + parsed.long_sentences
                progress(Progress("Parsing", None, f"{done:,} words"))
        if long_sentences:
            log.warning(
                f"{plural(long_sentences, 'sentence')} of over {LONGEST} words had to be parsed in pieces. "
                "If a line has several sentences, give each its own."
            )
        return done

    def evaluate(
        self,
        files: Files,
        *,
        retag: bool = False,
        as_is: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> ParserScores:
        return self._scores(self._gold(files, encoding, as_is), retag, threads)

    def evaluate_both_ways(
        self, files: Files, *, as_is: bool = False, encoding: str = "utf-8", threads: int | None = None
    ) -> tuple[ParserScores | None, ParserScores]:
        """Evaluate with the files' tags, if they have any, and with the parser's own."""
        gold = self._gold(files, encoding, as_is)
        has_tags = set(gold.tagged.columns[1].values) != {NO_LABEL}
        return self._scores(gold, False, threads) if has_tags else None, self._scores(gold, True, threads)

    def _gold(self, files: Files, encoding: str, as_is: bool) -> Treebank:
        gold, (relations, _, root) = (
            read_treebank(files, encoding, skips_faults=False),
            self._analyser.plain.labeller,
        )
        if not as_is:
            known = {name.partition(":")[0] for name in [*relations, root]}
            require_shared_labels("the treebank", _universal(gold.relations).values, known, "Check DEPREL")
        return gold

    def _scores(self, gold: Treebank, retag: bool, threads: int | None) -> ParserScores:
        lengths = np.diff(gold.tagged.starts)

        def count_right(part: slice) -> list[int]:
            own = gold.selected(np.isin(np.arange(len(lengths)), np.arange(part.start, part.stop)))
            tags, heads, relations, _ = self._analyser.analyse(own.tagged, retag)
            is_labelled = (heads == own.heads) & _agree(_universal(relations), _universal(own.relations))
            is_tagged = _agree(tags, own.tagged.columns[1]) & _has_tag(own)
            return [int(each.sum()) for each in (heads == own.heads, is_labelled, is_tagged)]

        with Workers(threads) as workers:
            counts = list(
                workers.map(count_right, slices(lengths, range(0, len(gold.heads), _TOKENS_PER_TASK)))
            )
        heads, relations, tags = np.sum(counts, axis=0).tolist()
        words, tagged = len(gold.heads), max(int(_has_tag(gold).sum()), 1)
        return ParserScores(100 * heads / words, 100 * relations / words, 100 * tags / tagged, words)

    def save(self, path: FilePath) -> None:
        write_analyser(path, self._analyser)


def read_parser(path: FilePath) -> Parser:
    return Parser(analyser_from(read_model_file(path, FORMAT)))


def _without_spare_columns(block: Block) -> Block:
    """They would be dropped, and may be the tags of broken CoNLL-U or the words of equally long lines."""
    if block.layout.format == "columns" and block.layout.width > 1 and not block.layout.head.header:
        raise InputError(
            f"{block.name}: its rows have {block.layout.width} columns, where CoNLL-U has ten, with _ in any "
            "empty one. Pass --input-format columns to keep only the column of words, or --input-format text "
            "if each line is a sentence."
        )
    return block


def _has_tag(treebank: Treebank) -> Bools:
    return treebank.tagged.columns[1].where(lambda tag: tag != NO_LABEL)


def _universal(relations: Column) -> Column:
    return relations.mapped(name.partition(":")[0] for name in relations.values)


def _agree(first: Column, second: Column) -> Bools:
    is_same: Bools = np.equal(*np.split(joined_columns([first, second]).numbers, 2))
    return is_same


def parser_from(archive: Archive) -> Parser:
    """Make a model from the contents of its file."""
    return Parser(analyser_from(archive))

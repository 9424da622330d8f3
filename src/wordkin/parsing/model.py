"""`Parser` is the trained parser that users hold."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Final, Unpack, overload

import numpy as np

from wordkin.core.archive import Archive, read_model_file
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.pictures import chosen_format, writing_results
from wordkin.core.progress import Progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.selection import ItemToLabel
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, writing
from wordkin.formats.inputs import Files
from wordkin.loglinear.scorer import Tokens
from wordkin.parsing.evaluation import ParserScores, read_gold_trees, score_parser
from wordkin.parsing.files import LENGTH_RULES, block_to_label, blocks_to_parse, parsed_block
from wordkin.parsing.options import (
    GoldTreeOptions,
    ParserAnnotationOptions,
    ParserEvaluationOptions,
    ParserPredictionOptions,
)
from wordkin.parsing.parsed_words import ParsedWord, parsed_words
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.storage import FORMAT, parser_contents, stored_parser
from wordkin.parsing.trained import TrainedParser
from wordkin.parsing.treebank import Trees
from wordkin.tagging.file_input import tokenizer_for
from wordkin.tagging.sentence_choice import choose_in_memory, refuse_other_outputs, write_chosen
from wordkin.tagging.tokens import paths_to_predict, require_sentences_in_memory, tokens_of
from wordkin.text.document import Document, document_of, require_document
from wordkin.text.learned_tokenizer import Tokenizer, stored_tokenizer, tokenizer_files, write_with_tokenizers

WordLists = Iterable[Sequence[str]]


class Parser:
    """A parser gives each word a head and a relation. `train_parser` makes one, and `load` opens one.

    Attributes:
        order: 1 if it scores edges alone, or 2 if it also scores siblings and grandparents.
    """

    def __init__(self, trained: TrainedParser, tokenizer: Tokenizer | None = None) -> None:
        self._trained, self._tokenizer = trained, tokenizer
        self.order: Final = 2 if len(trained.plain.weights.second) else 1

    def __repr__(self) -> str:
        return f"<Parser: order {self.order}>"

    def parse(self, words: Sequence[str], tags: Sequence[str] | None = None) -> list[ParsedWord]:
        """Parse one sentence.

        Args:
            words: The sentence.
            tags: A UPOS tag for each word, with `_` for any that the parser should find itself.

        Returns:
            For each word, its `form`, `tag`, `head`, `relation` and `confidence`.

        Example:
            >>> parser = wordkin.train_parser("trees.conllu")
            >>> [word.head for word in parser.parse(["The", "dog", "naps"])]
            [2, 3, 0]
        """
        (parsed,) = self.parse_all([words], None if tags is None else [tags])
        return parsed

    def parse_all(
        self, sentences: WordLists | Document, tags: WordLists | None = None
    ) -> list[list[ParsedWord]]:
        """Parse many sentences, far more quickly than a loop over `parse` would.

        Args:
            sentences: The sentences, or a `Document`.
            tags: A list of UPOS tags for each sentence, as for `parse`.

        Returns:
            What `parse` gives, for each sentence in order.
        """
        document = _as_document(sentences)
        if tags is not None:
            given = tokens_of(tags, inputs=1).sentences
            if not np.array_equal(given.starts, document.starts):
                raise InputError("Give one tag for each word.")
            (upos,) = given.columns
            document = document.with_columns(upos=upos)
        return parsed_words(self._trained.annotate(document, retag=False, confidence=True))

    @with_options
    def annotate(self, document: Document, **options: Unpack[ParserAnnotationOptions]) -> Document:
        """Parse the sentences of a document.

        It fills in the columns `head` and `relation`, and any `upos` that is missing. The probabilities of
        the heads, if asked for, go in `confidence`.

        Args:
            document: The document, which is left as it is. Any `upos`, `xpos` and `feats` of it are used.
            **options: The keywords of `ParserAnnotationOptions`.

        Returns:
            A new document, which has the trees too.

        Example:
            >>> parser = wordkin.train_parser("trees.conllu")
            >>> parser.annotate(wordkin.Document.from_text("The dog naps.")).words[1]
            <Word 2: 'dog', upos='NOUN', head=3, relation='nsubj'>
        """
        require_document(document)
        return self._trained.annotate(document, **options)

    @overload
    def predict(self, files: WordLists | Document, *, retag: bool = ...) -> list[list[ParsedWord]]: ...

    @overload
    def predict(self, files: Files, output: FilePath, **options: Unpack[ParserPredictionOptions]) -> int: ...

    @with_options
    def predict(
        self, files: Any, output: FilePath | None = None, **options: Unpack[ParserPredictionOptions]
    ) -> list[list[ParsedWord]] | int:
        """Parse sentences in memory, or parse files as `wordkin parse predict` does.

        Files are read as a stream. CoNLL-U comes back with its trees, and other text as new CoNLL-U.
        With `to_label`, only the sentences that are most worth labelling come back.

        Args:
            files: Without `output`, a list of sentences or a `Document`. With it, a path or a list of paths.
            output: The file to write. `-` is standard output.
            **options: The keywords of `ParserPredictionOptions`. All but `retag` apply only to files.

        Returns:
            What `parse` gives, for each sentence in order; or, for files, the number of words.

        Example:
            >>> parser = wordkin.train_parser("trees.conllu")
            >>> [[word.relation for word in words] for words in parser.predict([["Ann", "naps"], []])]
            [['nsubj', 'root'], []]
            >>> parser.predict("new-sentences.txt", "parsed.conllu")
            10
        """
        if output is None:
            require_sentences_in_memory(
                files, options, ParserPredictionOptions, allowed=["retag", "confidence"]
            )
            return parsed_words(
                self._trained.annotate(_as_document(files), retag=options["retag"], confidence=True)
            )
        paths = paths_to_predict(files)
        check_destination(output, [*paths, *tokenizer_files(options)])
        tokenizer = tokenizer_for(options, self._tokenizer)
        splits_lines = bool(options["tokenize"]) and not (tokenizer or options["line_is_sentence"])
        options["format"] = chosen_format(options, output, not_drawn=["to_label"]) or "conllu"
        if options["to_label"]:
            others = ["confidence"] if options["format"] == "conllu" else ["confidence", "format"]
            refuse_other_outputs(ParserPredictionOptions, options, others)
            choose = partial(block_to_label, self._trained, options, splits_lines=splits_lines)
            with Workers(options["threads"]) as workers, writing(output) as write:
                chosen = workers.map(choose, blocks_to_parse(paths, options, tokenizer))
                return write_chosen(chosen, options["to_label"], write, options["progress"])
        parse = partial(parsed_block, self._trained, options, splits_lines=splits_lines)
        done = long_sentences = 0
        with (
            Workers(options["threads"]) as workers,
            writing_results(output, options["format"], "Dependency trees") as write,
        ):
            for parsed in workers.map(parse, blocks_to_parse(paths, options, tokenizer)):
                write(parsed.result)
                done, long_sentences = done + parsed.words, long_sentences + parsed.long_sentences
                options["progress"](Progress("Parsing", None, f"{done:,} words"))
        if long_sentences:
            log.warning(
                f"{plural(long_sentences, 'sentence')} of over {LONGEST} words had to be parsed in pieces. "
                "If a line has several sentences, `tokenizer` or `tokenize=True` finds them."
            )
        return done

    def to_label(self, items: WordLists | Document, count: int) -> list[ItemToLabel]:
        """Choose the sentences whose trees are most worth labelling next, by their words alone.

        They are those in which the parser expects the most wrong words for their length. Empty
        sentences, duplicates and those of over 250 words, which training skips, are passed over. For files,
        give `to_label` to `predict`.

        Args:
            items: The sentences, in any iterable, which is read once; or a `Document`.
            count: The most to choose.

        Returns:
            The chosen sentences, the best first, each with its `place` and the tree that is its `guess`.

        Example:
            >>> parser = wordkin.train_parser("trees.conllu")
            >>> (chosen,) = parser.to_label([["The", "dog", "naps", "."], ["Naps", "the", "or", "Ann"]], 1)
            >>> chosen.place, [word.form for word in chosen.guess]
            (1, ['Naps', 'the', 'or', 'Ann'])
        """

        def guess(tokens: Tokens) -> tuple[list[list[ParsedWord]], Floats]:
            words = document_of(tokens.sentences.starts, {"form": tokens.sentences.words})
            parsed, confidences = self._trained.guess(words, retag=False)
            return parsed_words(parsed), confidences

        sentences = items.to_lists("form") if isinstance(items, Document) else items
        return choose_in_memory(sentences, count, inputs=1, guess=guess, lengths=LENGTH_RULES)

    @with_options
    def evaluate(self, files: Trees, **options: Unpack[ParserEvaluationOptions]) -> ParserScores:
        """Compare the parser's trees with the right ones.

        Args:
            files: Trees, in any form that `train_parser` takes. None may be faulty.
            **options: The keywords of `ParserEvaluationOptions`.

        Returns:
            The shares of right heads, relations and tags, the scores of each relation, a confusion table,
            and with `errors=True` the mistakes.

        Example:
            >>> parser = wordkin.train_parser("trees.conllu")
            >>> parser.evaluate([[("Ann", "PROPN", 2, "nsubj"), ("naps", "VERB", 0, "root")]])
            <ParserScores: UAS 100.00%, LAS 100.00%, UPOS 100.00% of 2 words>
        """
        gold = read_gold_trees(self._trained, files, options)
        return score_parser(self._trained, gold, options, retag=options["retag"])

    @with_options
    def evaluate_both_ways(
        self, files: Trees, **options: Unpack[GoldTreeOptions]
    ) -> tuple[ParserScores | None, ParserScores]:
        """Evaluate both with the given tags and with the parser's own, while reading the trees only once.

        Args:
            files: Trees, in any form that `train_parser` takes.
            **options: The keywords of `GoldTreeOptions`.

        Returns:
            The scores with the given tags, or `None` if there are none; and those with the parser's own.
        """
        gold = read_gold_trees(self._trained, files, options)
        score = partial(score_parser, self._trained, gold, options)
        has_tags = gold.trees.columns["upos"].is_given().any()
        return score(retag=False) if has_tags else None, score(retag=True)

    def save(self, path: FilePath) -> None:
        """Write the parser to one file, which `load` opens again.

        Args:
            path: The file, which is compressed if its name asks for that.
        """
        write_with_tokenizers(path, FORMAT, parser_contents(self._trained), tokenizer=self._tokenizer)


def parts_of_parser(parser: Parser) -> tuple[TrainedParser, Tokenizer | None]:
    """Give what a parser was made from, for the packages that build on parsers."""
    return parser._trained, parser._tokenizer


def read_parser(path: FilePath) -> Parser:
    """Open a parser's file, and refuse any other kind."""
    return parser_from(read_model_file(path, FORMAT))


def parser_from(archive: Archive) -> Parser:
    """Make a parser from the contents of its file."""
    archive.expect(FORMAT)
    return Parser(stored_parser(archive), stored_tokenizer(archive))


def _as_document(sentences: WordLists | Document) -> Document:
    if isinstance(sentences, Document):
        return sentences
    given = tokens_of(sentences, inputs=1).sentences
    return document_of(given.starts, {"form": given.words})

"""`Annotator` is the trained pipeline that users hold."""

from collections.abc import Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Final, Unpack, overload

import numpy as np

from wordkin.annotation.evaluation import AnnotatorScores, require_same_columns, score_analysis, with_raw_text
from wordkin.annotation.options import (
    AnnotatorEvaluationOptions,
    AnnotatorPredictionOptions,
    SegmentingOptions,
)
from wordkin.annotation.output import ConlluStream, json_lines
from wordkin.annotation.prediction import annotated_files, annotated_texts, require_whole_trees
from wordkin.annotation.storage import FORMAT, format_of, pipeline_contents, stored_pipeline
from wordkin.annotation.trained import Pipeline
from wordkin.annotation.treebanks import AnnotatedData, read_treebanks
from wordkin.core.archive import Archive, read_model_file, write_archive
from wordkin.core.errors import InputError, excerpt, require_encodable
from wordkin.core.options import changed, with_options
from wordkin.core.pictures import PICTURE_FORMATS, chosen_format, writing_results
from wordkin.core.progress import Progress, log, plural
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, encode_lines
from wordkin.formats.document_writer import format_by_name
from wordkin.formats.inputs import Files, is_path, paths_of
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.treebank import report_faults
from wordkin.text.document import Document, describe_word, require_document
from wordkin.text.document_parts import concatenated

if TYPE_CHECKING:
    from spacy.language import Language

_ONLY_FOR_FILES = "format", "input_format", "encoding"
_NO_OUTPUT_HINT = "In Python, give a list of texts and no output."

_CALLING_THREAD = Workers(1)
"""This starts no thread, so all calls can share it."""


class Annotator:
    """An annotator analyses raw text. `train_annotator` makes one, and `load` opens one.

    Call it on a string to get a `Document` with its sentences, its words, and what the treebank had of
    lemmas, tags, features and trees. With `line_is_sentence=True`, each line of the string is one sentence.

    Attributes:
        columns: The names of the columns that it fills, besides `form`.
        segmenter: Its first stage, which is what other models use when it is given as their `tokenizer`.

    Example:
        >>> annotator = wordkin.train_annotator("trees.conllu")
        >>> annotator("The dog naps. Ann sings.").sentences[1][1]
        <Word 2: 'sings', lemma='sing', upos='VERB', head=0, relation='root'>
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.columns: Final = pipeline.columns
        self.segmenter: Final = pipeline.segmenter

    def __repr__(self) -> str:
        return f"<Annotator: {', '.join(['sentences', 'words', *self.columns])}>"

    def __call__(self, text: str, *, line_is_sentence: bool = False) -> Document:
        """Analyse one text, on the calling thread."""
        texts, segment = [_checked_text(text, "The text")], self._pipeline.segmenting(line_is_sentence)
        (document,) = annotated_texts(self._pipeline, texts, segment, _CALLING_THREAD)
        return document

    @with_options
    def segment(self, text: str, **options: Unpack[SegmentingOptions]) -> Document:
        """Find just the sentences and words of a text.

        Args:
            text: The string, which the document keeps exactly.
            **options: The keywords of `SegmentingOptions`.

        Returns:
            A document that has only the column `form`.

        Example:
            >>> wordkin.train_annotator("trees.conllu").segment("Bob doesn't nap.").to_lists()
            [['Bob', 'does', "n't", 'nap', '.']]
        """
        return self._pipeline.segmenter.segment(_checked_text(text, "The text"), **options)

    def annotate(self, document: Document) -> Document:
        """Fill in the values that a document lacks. Its sentences, its words and its given values stay.

        Args:
            document: The document, which is left as it is. A sentence with any head must have a whole tree.

        Returns:
            A new document, which has the annotator's `columns` too.

        Example:
            >>> annotator = wordkin.train_annotator("trees.conllu")
            >>> annotator.annotate(wordkin.Document([["Ann", "naps"]])).to_lists("lemma")
            [['Ann', 'nap']]
        """
        require_document(document)
        require_whole_trees(self._pipeline, document, partial(describe_word, document))
        return self._pipeline.annotate(document)

    @overload
    def predict(
        self, files: Iterable[str], *, line_is_sentence: bool = ..., threads: int | None = ...
    ) -> list[Document]: ...

    @overload
    def predict(
        self, files: Files, output: FilePath, **options: Unpack[AnnotatorPredictionOptions]
    ) -> int: ...

    @with_options
    def predict(
        self, files: Any, output: FilePath | None = None, **options: Unpack[AnnotatorPredictionOptions]
    ) -> list[Document] | int:
        """Analyse texts in memory, or analyse files as `wordkin annotate predict` does.

        Files are read as a stream. One of CoNLL-U keeps its tokens, and gets its empty columns filled.

        Args:
            files: Without `output`, a list of strings, each a text. With it, a path or a list of paths.
            output: The file to write. `-` is standard output.
            **options: The keywords of `AnnotatorPredictionOptions`.

        Returns:
            A document for each text, far more quickly than a loop would; or, for files, the number of words.

        Example:
            >>> annotator = wordkin.train_annotator("trees.conllu")
            >>> [document.to_lists("upos") for document in annotator.predict(["Ann naps.", ""])]
            [[['PROPN', 'VERB', 'PUNCT']], []]
            >>> annotator.predict("story.txt", "story.conllu")
            23
        """
        if output is None:
            for name in changed(AnnotatorPredictionOptions, options):
                if name in _ONLY_FOR_FILES:
                    raise InputError(f"`{name}` is for files. Give an `output` too, or leave it out.")
            return self._annotate_texts(
                _checked_texts(files), options["line_is_sentence"], options["threads"]
            )
        check_destination(output, paths := paths_of(files, _NO_OUTPUT_HINT))
        file_format = chosen_format(options, output) or format_by_name(output)
        lines_of = json_lines if file_format == "json" else ConlluStream(len(paths)).lines
        done = long_sentences = 0
        with (
            Workers(options["threads"]) as workers,
            writing_results(output, file_format, "Annotated text") as write,
        ):
            for part, document in annotated_files(self._pipeline, paths, options, workers):
                if file_format in PICTURE_FORMATS:
                    write(document)
                else:
                    write(encode_lines(f"{line}\n" for line in lines_of(part, document)))
                done += document.word_count
                long_sentences += int(np.count_nonzero(np.diff(document.starts) > LONGEST))
                options["progress"](Progress("Annotating", None, f"{done:,} words"))
        if long_sentences and self._pipeline.parser:
            log.warning(
                f"{plural(long_sentences, 'sentence')} had over {LONGEST} words, and the parser takes such a "
                "sentence in pieces. Check that the text is prose in the annotator's language."
            )
        return done

    @with_options
    def evaluate(
        self, files: AnnotatedData, **options: Unpack[AnnotatorEvaluationOptions]
    ) -> AnnotatorScores:
        """Analyse the raw text of a treebank, and compare the result with the treebank.

        Args:
            files: The right analysis, in any form that `train_annotator` takes. No tree may be faulty.
            **options: The keywords of `AnnotatorEvaluationOptions`.

        Returns:
            The scores that `wordkin annotate eval --json` gives, which are those of the official scorer.

        Example:
            >>> wordkin.train_annotator("trees.conllu").evaluate("trees-test.conllu")
            <AnnotatorScores: words 100.00, sentences 100.00, UPOS ... on 17 words>
        """
        treebanks = read_treebanks(files, options)
        report_faults([fault for each in treebanks for fault in each.faults], skips_faults=False)
        require_same_columns([each.document for each in treebanks])
        gold = concatenated([with_raw_text(each.document) for each in treebanks], separator="\n\n")
        (found,) = self._annotate_texts(
            [f"{gold.text}\n"], line_is_sentence=False, threads=options["threads"]
        )
        return score_analysis(gold, found)

    @with_options
    def to_spacy(self, lang: str = "xx", **options: Unpack[SegmentingOptions]) -> "Language":
        """Make a spaCy pipeline that gives this annotator's analysis. It needs the extra `spacy`.

        Args:
            lang: spaCy's code for the language whose stop words and the like it has. `xx` is none.
            **options: The keywords of `SegmentingOptions`.

        Returns:
            The pipeline. Its tokenizer finds tokens and sentences, and its component `wordkin` does the rest.
        """
        if not find_spec("spacy"):
            raise InputError('to_spacy needs spaCy. In a clone of wordkin, run: pip install ".[spacy]"')
        from wordkin.annotation.spacy_pipeline import spacy_pipeline

        return spacy_pipeline(Annotator(self._pipeline.only_segmenter()), self, lang, **options)

    def save(self, path: FilePath) -> None:
        """Write the annotator to one file, which `load` opens again.

        Args:
            path: The file, which is compressed if its name asks for that.
        """
        write_archive(path, format_of(self._pipeline), *pipeline_contents(self._pipeline))

    def _annotate_texts(
        self, texts: Iterable[str], line_is_sentence: bool, threads: int | None
    ) -> list[Document]:
        segment = self._pipeline.segmenting(line_is_sentence)
        with Workers(threads) as workers:
            return list(annotated_texts(self._pipeline, texts, segment, workers))


def pipeline_of(annotator: Annotator) -> Pipeline:
    """Give an annotator's stages, for the packages that build on annotators."""
    return annotator._pipeline


def read_annotator(path: FilePath) -> Annotator:
    """Open an annotator's file, and refuse any other kind."""
    return annotator_from(read_model_file(path, FORMAT))


def annotator_from(archive: Archive) -> Annotator:
    """Make an annotator from the contents of its file."""
    return Annotator(stored_pipeline(archive))


def _checked_texts(texts: object) -> Iterator[str]:
    if is_path(texts) or not isinstance(texts, Iterable) or hasattr(texts, "columns"):
        raise InputError(
            f"Found only {excerpt(str(texts))}. Give a list of texts, or give an `output` with a file. "
            "For one string, call the annotator itself, and for a Document, its annotate."
        )
    return (_checked_text(text, f"text {number}") for number, text in enumerate(texts, start=1))


def _checked_text(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise InputError(
            f"{name} is {excerpt(repr(text))}, which is no string. Give files to predict with an `output`, "
            "and words that are split already to annotate, as a Document."
        )
    require_encodable(text, name)
    return text

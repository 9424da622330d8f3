"""Annotating strings and files: in batches, on threads, and in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from wordkin.annotation.options import AnnotatorPredictionOptions
from wordkin.annotation.trained import Pipeline
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath
from wordkin.core.threads import Workers
from wordkin.formats.document_reader import document_of_tables
from wordkin.formats.file_parts import FilePart, read_prose_or_conllu
from wordkin.formats.raw_text import Segment, TextPiece, in_batches, pieces_of, segmented
from wordkin.formats.token_rows import Block
from wordkin.formats.token_tables import table_of
from wordkin.parsing.treebank import given_tree_faults
from wordkin.text.document import Document
from wordkin.text.document_parts import concatenated


def annotated_texts(
    pipeline: Pipeline, texts: Iterable[str], segment: Segment, workers: Workers
) -> Iterator[Document]:
    """Yield a document for each text. It is cut where a file of it would be, so both get the same result."""

    def annotated(batch: list[TextPiece]) -> Iterable[tuple[TextPiece, Document]]:
        return zip(batch, pipeline.annotate_together(segmented(batch, segment)), strict=True)

    pieces, parts = (piece for text in texts for piece in pieces_of([text], segment)), []
    for batch in workers.map(annotated, in_batches(pieces, lambda piece: len(piece.text))):
        for piece, document in batch:
            parts.append(document)
            if piece.is_last:
                yield concatenated(parts)
                parts = []


def annotated_files(
    pipeline: Pipeline, paths: Sequence[FilePath], options: AnnotatorPredictionOptions, workers: Workers
) -> Iterator[tuple[FilePart, Document]]:
    """Yield each part of some files of prose or of CoNLL-U, with its analysis."""
    segment = pipeline.segmenting(options["line_is_sentence"])
    parts = read_prose_or_conllu(paths, segment, options, options["input_format"])
    batches = in_batches(parts, lambda part: part.characters)
    return chain.from_iterable(workers.map(partial(_annotated_parts, pipeline, segment), batches))


def require_whole_trees(pipeline: Pipeline, document: Document, where: Callable[[int], str]) -> None:
    """Refuse a sentence whose given heads are no tree, as the parser could only overwrite them."""
    if pipeline.parser and (fault := next(filter(None, given_tree_faults(document, where)), None)):
        raise InputError(f"{fault} Or empty it, to have the sentence parsed.")


def _annotated_parts(
    pipeline: Pipeline, segment: Segment, batch: list[FilePart]
) -> list[tuple[FilePart, Document]]:
    contents = [part.content for part in batch]
    of_pieces = iter(segmented([each for each in contents if isinstance(each, TextPiece)], segment))
    documents = [_read(pipeline, each) if isinstance(each, Block) else next(of_pieces) for each in contents]
    return list(zip(batch, pipeline.annotate_together(documents), strict=True))


def _read(pipeline: Pipeline, block: Block) -> Document:
    table = table_of(block)
    document = document_of_tables([table])
    require_whole_trees(pipeline, document, table.where)
    return document

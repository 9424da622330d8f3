"""`tokenize` writes raw prose as a sentence of spaced words on each line."""

from collections.abc import Iterator, Sequence
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Unpack

from wordkin.annotation.options import TokenizingOptions
from wordkin.core.archive import read_model_file
from wordkin.core.common_options import InputOptions
from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import with_options
from wordkin.core.progress import Progress
from wordkin.core.reading import FilePath, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, encode_lines, writing
from wordkin.formats.inputs import Files, is_path, paths_of
from wordkin.formats.plain_text import require_spaced_words
from wordkin.formats.prose_files import read_prose
from wordkin.formats.raw_text import Segment, TextPiece, in_batches, segmented_together
from wordkin.text.columns import by_sentence
from wordkin.text.document import Document
from wordkin.text.sentence_rules import segment_by_rules

if TYPE_CHECKING:
    from wordkin.annotation.model import Annotator

_WORD_JOINER = "_"
"""This is written for each space inside a word."""
_PATH_HINT = "In Python, write the text to a file, or call an annotator on the string."


@with_options
def tokenize(files: Files, output: FilePath, **options: Unpack[TokenizingOptions]) -> int:
    """Split raw prose into sentences and words, as `wordkin tokenize` does.

    Each sentence gets a line, with a space between each two words. A space inside a word is written as `_`.

    Args:
        files: A path or a list of paths. They are read as a stream.
        output: The file to write. `-` is standard output.
        **options: The keywords of `TokenizingOptions`.

    Returns:
        The number of words.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("prose.txt").write_text("It costs $3.50. See example.org!")
        >>> wordkin.tokenize("prose.txt", "sentences.txt")
        8
        >>> print(Path("sentences.txt").read_text())
        It costs $ 3.50 .
        See example.org !
    """
    tokenizer, done = options["tokenizer"], 0
    paths = paths_of(files, _PATH_HINT)
    check_destination(output, [*paths, *([tokenizer] if isinstance(tokenizer, str | PathLike) else [])])
    segment: Segment = partial(segment_by_rules, line_is_sentence=options["line_is_sentence"])
    if tokenizer is not None:
        segment = _segmenting_of(tokenizer, options["line_is_sentence"])
    with Workers(options["threads"]) as workers, writing(output) as write:
        for document in segmented_files(paths, segment, options, workers, needs_spaces=tokenizer is None):
            write(encode_lines(f"{' '.join(words)}\n" for words in joined_words(document, _WORD_JOINER)))
            done += document.word_count
            options["progress"](Progress("Tokenizing", None, f"{done:,} words"))
    return done


def segmented_files(
    paths: Sequence[FilePath],
    segment: Segment,
    options: InputOptions,
    workers: Workers,
    *,
    needs_spaces: bool,
) -> Iterator[Document]:
    """Yield the sentences of some files of prose, a batch at a time. Only rules need spaces between words."""

    def pieces() -> Iterator[TextPiece]:
        for path in paths:
            for piece in read_prose(path, segment, options):
                if needs_spaces and not piece.offset and not options["as_is"]:
                    cure = "Name an annotator of its language with `tokenizer`"
                    require_spaced_words(display_name(path), [piece.text], cure)
                yield piece

    batches = in_batches(pieces(), lambda piece: len(piece.text))
    return workers.map(partial(segmented_together, segment=segment), batches)


def joined_words(document: Document, joiner: str) -> list[list[str]]:
    """List the words of each sentence, with a joiner in the place of any white space inside one."""
    words = document.columns["form"]
    return by_sentence(
        document.starts, words.mapped(joiner.join(word.split()) for word in words.values).tolist()
    )


def _segmenting_of(tokenizer: "FilePath | Annotator", line_is_sentence: bool) -> Segment:
    """Find an annotator's way of splitting text. These imports load Numba, which the rules do without."""
    from wordkin.annotation.model import Annotator
    from wordkin.annotation.storage import FORMAT, stored_segmenter

    if isinstance(tokenizer, Annotator):
        return partial(tokenizer.segment, line_is_sentence=line_is_sentence)
    if not is_path(tokenizer):
        raise InputError(f"`tokenizer` is {excerpt(str(tokenizer))}. Give an annotator, or the path of one.")
    segmenter = stored_segmenter(read_model_file(tokenizer, FORMAT))
    return partial(segmenter.segment, line_is_sentence=line_is_sentence)

"""`tokenize` writes raw prose as a sentence of spaced words on each line."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Unpack

from wordkin.annotation.options import TokenizingOptions
from wordkin.core.common_options import InputOptions
from wordkin.core.options import with_options
from wordkin.core.progress import Progress
from wordkin.core.reading import FilePath, display_name
from wordkin.core.threads import Workers
from wordkin.core.writing import check_destination, encode_lines, writing
from wordkin.formats.inputs import Files, paths_of
from wordkin.formats.prose_files import read_prose
from wordkin.formats.raw_text import Segment, TextPiece, in_batches, segmented_together
from wordkin.formats.unspaced_text import require_spaced_words
from wordkin.text.columns import by_sentence
from wordkin.text.document import Document
from wordkin.text.learned_tokenizer import WORD_JOINER, Tokenizer, given_tokenizer, tokenizer_files
from wordkin.text.sentence_rules import segment_by_rules

_UNSPACED_CURE = "Name an annotator of its language with `tokenizer`"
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
    paths, done = paths_of(files, _PATH_HINT), 0
    check_destination(output, [*paths, *tokenizer_files(options)])
    tokenizer = given_tokenizer(options["tokenizer"])
    segment = partial(
        tokenizer.segment if tokenizer else segment_by_rules, line_is_sentence=options["line_is_sentence"]
    )
    with Workers(options["threads"]) as workers, writing(output) as write:
        for document in segmented_files(
            paths, segment, options, workers, needs_spaces=tokenizer is None, tokenizer=tokenizer
        ):
            write(sentence_lines(document))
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
    tokenizer: Tokenizer | None = None,
) -> Iterator[Document]:
    """Yield the sentences of some files of prose, a batch at a time.

    Only rules need spaces between words. If `segment` is that of a `tokenizer`, the files must suit that.
    """

    def pieces() -> Iterator[TextPiece]:
        for path in paths:
            for piece in read_prose(path, segment, options):
                if not piece.offset and not options["as_is"]:
                    if needs_spaces:
                        require_spaced_words(display_name(path), [piece.text], _UNSPACED_CURE)
                    elif tokenizer:
                        tokenizer.require_suitable(display_name(path), piece.text)
                yield piece

    batches = in_batches(pieces(), lambda piece: len(piece.text))
    return workers.map(partial(segmented_together, segment=segment), batches)


def joined_words(document: Document, joiner: str) -> list[list[str]]:
    """List the words of each sentence, with a joiner in the place of any white space inside one."""
    words = document.columns["form"]
    return by_sentence(
        document.starts, words.mapped(joiner.join(word.split()) for word in words.values).tolist()
    )


def spaced_sentences(document: Document) -> list[str]:
    """Write each sentence with a space between each two words, and none inside one."""
    return list(map(" ".join, joined_words(document, WORD_JOINER)))


def sentence_lines(document: Document) -> bytes:
    """Write a line of spaced words for each sentence."""
    return encode_lines(f"{sentence}\n" for sentence in spaced_sentences(document))

"""Text in the forms that callers give it, cut into chunks that threads can count."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, starmap
from typing import Any, NamedTuple

from wordkin.core.archive import read_archive
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import log
from wordkin.core.reading import Encoding, FilePath, Source, is_archive, open_source, text_blocks
from wordkin.counting.counts import Counts, counts_from
from wordkin.formats.inputs import as_line, first_lines, in_chunks, is_path, paths_of, whole_lines
from wordkin.formats.plain_text import refuse_other_formats, require_lines_of_text, require_plain_text
from wordkin.text.learned_tokenizer import Tokenizer, given_tokenizer
from wordkin.text.mismatch import KnownWords, first_tokens, require_same_spelling
from wordkin.text.prose import is_tokenized

Text = FilePath | Source | Counts | Iterable[FilePath | Counts] | Iterable[Sequence[str]]
"""A text is a file of text or counts, `Counts`, several of those, or sentences as lists of words."""

CHUNK_BYTES = 1 << 21

_FILE_OR_COUNTS = (str, os.PathLike, Source, Counts)


class TextReading(NamedTuple):
    """The options that say how a text is read, with its tokenizer open."""

    encoding: str
    as_is: bool
    """Whether to accept a file that is plainly not running text, such as a table."""
    tokenizer: Tokenizer | None = None
    line_is_sentence: bool = True
    """Whether the tokenizer keeps a file's lines, or finds the sentences of its paragraphs."""
    threads: int | None = None
    """The tokenizer uses so many."""
    offers_field: bool = False
    """Whether the caller could read JSON Lines, if it were given `field`."""
    needs_spaces: bool = True
    """Whether words must have spaces between them, which a model of characters can do without."""
    keeps_punctuation: bool = False
    """Whether marks stay on their words only because the user has not asked for `tokenize`."""

    @property
    def finds_sentences(self) -> bool:
        """Whether a file is prose, in which a sentence may run on from one line to the next."""
        return self.tokenizer is not None and not self.line_is_sentence


def reading_of(options: Mapping[str, Any]) -> TextReading:
    """Take the options of reading. A function that has no `line_is_sentence` gives a result for each line."""
    tokenizer, line_is_sentence = given_tokenizer(options["tokenizer"]), options.get("line_is_sentence", True)
    return TextReading(
        options["encoding"],
        options["as_is"],
        tokenizer,
        line_is_sentence,
        options["threads"],
        offers_field="field" in options,
        needs_spaces=not options.get("characters"),
        keeps_punctuation=options.get("tokenize") is False and not (tokenizer or options.get("characters")),
    )


class Inputs:
    """A reader that makes one pass over a `Text`.

    Attributes:
        files: The paths among the inputs.
        reading: How they are read.
        names: What messages call each input. `chunks` fills this in as it goes.
        saved_counts: The name and `Counts` of each input that was counted already. `chunks` fills this in
            too, as such an input has no text to yield.
    """

    def __init__(
        self, text: Text, reading: TextReading, is_word: Callable[[str], bool] | None = None
    ) -> None:
        """A tokenizer splits a list of words as it would a line, or only the items that fail `is_word`."""
        self._files_and_counts, self._sentences = _split_off_sentences(text)
        self._known: list[KnownWords] = []
        self._encoding = Encoding(reading.encoding, is_verbatim=reading.finds_sentences)
        self._is_word = is_word
        self.files = paths_of(filter(is_path, self._files_and_counts))
        self.reading = reading
        self.names: list[str] = []
        self.saved_counts: list[tuple[str, Counts]] = []

    def check_against(self, known: KnownWords) -> None:
        """Unless `as_is`, refuse each input whose start turns out to be spelled unlike the known words."""
        if not self.reading.as_is:
            self._known.append(known)

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        """Yield the text as UTF-8, in chunks that are cut at white space after about `size` bytes.

        Every file and every sentence ends with a line end.
        """
        size = size or CHUNK_BYTES
        for item in self._files_and_counts:
            if isinstance(item, Counts):
                self.names.append("the counts")
                self._add_counts("the counts", item)
            else:
                yield from self._file_chunks(item, size)
        if self._sentences is not None:
            self.names.append("the sentences")
            chunks = self._sentence_chunks(self._sentences, size)
            first = next(chunks)
            self._check_spelling("the sentences", first)
            yield first
            yield from chunks

    def running_text(self, size: int | None = None) -> Iterator[bytes]:
        """Yield `chunks` to a caller that needs the words in their order, and so cannot use counts."""
        self._encoding = self._encoding._replace(counts_lines=True)
        for chunk in self.chunks(size):
            if self.saved_counts:
                break
            yield chunk
        if self.saved_counts:
            name, _ = self.saved_counts[0]
            raise InputError(
                f"{name}: these are counts, which do not keep the order of words. Give the text."
            )

    def describe(self) -> str:
        """Name the inputs in a message that is about them all."""
        return self.names[0] if len(self.names) == 1 else "the input"

    def _file_chunks(self, file: FilePath | Source, size: int) -> Iterator[bytes]:
        with nullcontext(file) if isinstance(file, Source) else open_source(file) as source:
            self.names.append(source.name)
            if is_archive(source):
                self._add_counts(source.name, counts_from(read_archive(source)))
            else:
                chunks = self._text_chunks(source, size)
                first = next(chunks)
                self._check_spelling(source.name, first)
                self._note_raw_prose(source.name, first)
                yield first
                yield from chunks

    def _text_chunks(self, source: Source, size: int) -> Iterator[bytes]:
        reading = self.reading
        as_is, tokenizer = reading.as_is, reading.tokenizer
        blocks = text_blocks(source, self._encoding)
        if not reading.finds_sentences:  # Prose may have no white space to be cut at.
            blocks = in_chunks(blocks, size)
        first = next(blocks)
        if reading.offers_field and not as_is:
            cure = "Name the field that has the text with `field`"
            refuse_other_formats(source.name, first_lines(first), "but plain text is expected here", cure)
        if not as_is and reading.needs_spaces:
            require_plain_text(source.name, first, tokenizer=tokenizer)
        elif not as_is:
            require_lines_of_text(source.name, first)
        blocks = chain([first], blocks)
        if not tokenizer:
            return blocks
        split = tokenizer.split_lines if reading.line_is_sentence else tokenizer.split_prose
        return in_chunks(split(blocks, reading.threads), size)

    def _sentence_chunks(self, sentences: Iterator[Any], size: int) -> Iterator[bytes]:
        lines: Iterator[bytes] = starmap(as_line, enumerate(sentences, start=1))
        if (tokenizer := self.reading.tokenizer) and (is_word := self._is_word):
            lines = (tokenizer.split_tokens(chunk, is_word) for chunk in whole_lines(in_chunks(lines, size)))
        elif tokenizer:
            lines = tokenizer.split_lines(lines, self.reading.threads)
        return in_chunks(lines, size)

    def _check_spelling(self, name: str, start: bytes) -> None:
        for known in self._known:
            require_same_spelling(name, first_tokens(start), known)

    def _note_raw_prose(self, name: str, start: bytes) -> None:
        """Say so if the first file is raw prose, unless there are known words to check it against."""
        may_be_unaware = self.reading.keeps_punctuation and not self.reading.as_is and not self._known
        if may_be_unaware and len(self.names) == 1 and not is_tokenized(first_tokens(start)):
            log.info(
                f"{name} is raw prose, so marks count as parts of words. To split them off, add `tokenize`, "
                "or run wordkin tokenize on it first."
            )

    def _add_counts(self, name: str, counts: Counts) -> None:
        for known in self._known:
            require_same_spelling(name, counts.of_words(), known)
        self.saved_counts.append((name, counts))


def require_same_tokenizer(name: str, saved: Counts, reading: TextReading) -> None:
    """Refuse counts whose text was split otherwise than the rest is to be. No tokenizer can split counts."""
    if saved.tokenizer == reading.tokenizer or reading.as_is:
        return
    if reading.tokenizer is None:
        cause = f"{name}: these counts were made with `tokenizer`"
        raise suspicion(cause, "Pass the same here, so that all inputs agree")
    made = "with another" if saved.tokenizer else "without"
    raise suspicion(
        f"{name}: these counts were made {made} `tokenizer`, and only text can be split",
        "Count the text again",
    )


def _split_off_sentences(text: Text) -> tuple[list[Any], Iterator[Any] | None]:
    """Separate the files and counts at the start of a text from its sentences, if it has any."""
    if isinstance(text, _FILE_OR_COUNTS):
        return [text], None
    try:
        items = iter(text)
    except TypeError:
        raise InputError(
            f"Expected a text, found {excerpt(str(text))}. Give a path, or sentences as lists of words."
        ) from None
    files_and_counts: list[Any] = []
    for item in items:
        if not isinstance(item, _FILE_OR_COUNTS):
            return files_and_counts, chain([item], items)
        files_and_counts.append(item)
    return files_and_counts, None

"""The sentences that a grammar is to parse, from files or from memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, display_name
from wordkin.formats.inputs import read_chunks
from wordkin.formats.plain_text import require_plain_text
from wordkin.semantics.grammars.options import GrammarPredictOptions
from wordkin.text.learned_tokenizer import Tokenizer, given_tokenizer
from wordkin.text.tokenizing import TextSettings

SentenceOrFile = Sequence[str] | FilePath


class LocatedSentence(NamedTuple):
    """A sentence, with what messages call it: its file and line, or its number."""

    where: str
    words: list[str]


def words_of_line(line: str) -> list[str]:
    """Split a line at ASCII white space, as every command does."""
    return [word.decode(errors="replace") for word in line.encode(errors="replace").split()]


def checked_words(sentence: Iterable[str]) -> list[str]:
    """List a sentence's words, and refuse anything that is not a sentence, such as one string."""
    if isinstance(sentence, Iterable) and not isinstance(sentence, str):
        words = list(sentence)
        if all(isinstance(word, str) for word in words):
            return words
    raise InputError(
        f"Give a sentence as a list of words, such as line.split(), not {excerpt(str(sentence))}."
    )


def read_sentences(
    sources: Iterable[SentenceOrFile], options: GrammarPredictOptions
) -> Iterator[LocatedSentence]:
    """Yield each sentence, and each line of each file, with `tokenizer`, `tokenize` and `lowercase` applied.

    All the input is read first, so that a bad file is refused before any result is written.
    """
    sentences: list[tuple[str, str | list[str]]] = []
    given, tokenizer = 0, given_tokenizer(options["tokenizer"])
    for source in sources:
        if isinstance(source, str | os.PathLike):
            sentences += _lines_of(source, options, tokenizer)
        else:
            given += 1
            sentences.append((f"sentence {given}", checked_words(source)))
    if tokenizer:
        texts = [each if isinstance(each, str) else " ".join(each) for _, each in sentences]
        sentences = [
            (where, line) for (where, _), line in zip(sentences, tokenizer.split_texts(texts), strict=True)
        ]
    settings = TextSettings(options["lowercase"], options["tokenize"])
    for where, sentence in sentences:
        tokens = words_of_line(sentence) if isinstance(sentence, str) else sentence
        yield LocatedSentence(where, [word for token in tokens for word in settings.apply(token)])


def _lines_of(
    file: FilePath, options: GrammarPredictOptions, tokenizer: Tokenizer | None
) -> list[tuple[str, str]]:
    name, text = (
        display_name(file),
        b"".join(read_chunks(file, Encoding(options["encoding"], counts_lines=True))),
    )
    if not options["as_is"]:
        require_plain_text(name, text, tokenizer=tokenizer)
    *lines, _ = text.decode().split("\n")
    return [(f"{name}:{number}", line) for number, line in enumerate(lines, start=1)]

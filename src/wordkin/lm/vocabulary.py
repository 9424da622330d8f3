"""Choosing the words that a model knows."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse

import numpy as np

from wordkin.core.archive import is_archive, read_archive
from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import log, plural
from wordkin.core.reading import Encoding, FilePath, numbered_lines, open_source
from wordkin.lm.arpa_reader import is_arpa, parse_arpa
from wordkin.lm.model import LanguageModel
from wordkin.lm.model_file import mixture_from
from wordkin.lm.symbols import FIRST_WORD, MARKERS, NAMES, UNKNOWN, Corpus
from wordkin.text.spelling import TextSettings

Vocab = Iterable[str] | FilePath | LanguageModel

_IS_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?").fullmatch


def given_vocabulary(vocab: Vocab, settings: TextSettings, encoding: str) -> set[str]:
    """The words of a list or of a model, as the text settings would spell them."""
    if isinstance(vocab, LanguageModel):
        vocab = vocab.vocabulary
    tokens = _listed_words(vocab, encoding) if isinstance(vocab, str | os.PathLike) else list(vocab)
    for token in tokens:
        if not isinstance(token, str) or len(token.encode(errors="replace").split()) != 1:
            raise InputError(f"The vocabulary has {excerpt(str(token))}. Give words with no white space.")
    words = {word for token in tokens if token not in MARKERS for word in settings.apply(token)}
    return words - MARKERS.keys()


def _listed_words(path: FilePath, encoding: str) -> list[str]:
    with open_source(path) as source:
        if is_archive(source):
            return list(mixture_from(read_archive(source)).names)
        if is_arpa(source):
            return list(parse_arpa(source, Encoding(encoding)).names)
        lines = numbered_lines(source, Encoding(encoding))
    rows = {line: fields for line, text in lines if (fields := re.findall(r"\S+", text, re.ASCII))}
    if ["\\data\\"] in rows.values():
        raise InputError(f"{source.name}: to use this ARPA file here, drop what is before \\data\\.")
    return _word_column(source.name, rows) or [word for row in rows.values() for word in row]


def _word_column(name: str, rows: dict[int, list[str]]) -> list[str] | None:
    """Of a table with a column of numbers, such as a frequency list or a class file."""
    ((width, _),) = Counter(map(len, rows.values())).most_common(1) or [(1, 0)]
    even = [row for row in rows.values() if len(row) == width]
    is_number = [[bool(_IS_NUMBER(field)) for field in column] for column in zip(*even, strict=True)]
    if width == 1 or not any(2 * sum(column) > len(rows) for column in is_number):
        return None
    for line, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"{name}:{line}: expected {width} columns, like the other rows, found "
                f"{excerpt(' '.join(row))}. Mend the row, or give one word on each line."
            )
    has_header = not any(column[0] for column in is_number)
    columns = zip(*even[has_header:], strict=True)
    return list(max(columns, key=lambda column: len(set(filterfalse(_IS_NUMBER, column)))))


def with_vocabulary(corpus: Corpus, vocabulary: set[str] | None, min_count: int) -> Corpus:
    """Number the words by falling count. Those that are left out become the unknown word."""
    frequencies = corpus.frequencies()
    ranked = FIRST_WORD + np.argsort(-frequencies[FIRST_WORD:], kind="stable")
    ranked = ranked[frequencies[ranked] >= min_count]
    if vocabulary is not None:
        ranked = ranked[np.array([corpus.names[number] in vocabulary for number in ranked], bool)]
    if not len(ranked):
        cause = "is in --vocab" if vocabulary is not None else f"reaches --min-count {min_count}"
        raise InputError(f"No word of the text {cause}, so there is nothing to model. Check that option.")
    numbers = np.full(len(frequencies), UNKNOWN, np.uint32)
    numbers[:FIRST_WORD], numbers[ranked] = range(FIRST_WORD), FIRST_WORD + np.arange(len(ranked))
    _report_left_out(frequencies[FIRST_WORD:], numbers[FIRST_WORD:] == UNKNOWN)
    words = [corpus.names[number] for number in ranked.tolist()]
    unseen = sorted(vocabulary.difference(words)) if vocabulary else []
    return Corpus((*NAMES, *words, *unseen), numbers[corpus.symbols])


def _report_left_out(frequencies: Ints, is_left_out: Bools) -> None:
    if words := int(np.count_nonzero(frequencies[is_left_out])):
        tokens = int(frequencies[is_left_out].sum())
        say = log.warning if 2 * tokens > frequencies.sum() else log.info
        say(f"Left out, so trained as <unk>: {plural(words, 'word')} ({plural(tokens, 'token')}).")

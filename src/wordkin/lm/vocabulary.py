"""Choosing the words that a model knows."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from wordkin.core.archive import read_archive
from wordkin.core.disk_arrays import concatenated
from wordkin.core.errors import InputError, excerpt
from wordkin.core.memory import Budget
from wordkin.core.progress import log, plural
from wordkin.core.reading import Encoding, FilePath, is_archive, open_source
from wordkin.formats.inputs import as_list, chunks_of, is_path
from wordkin.formats.options import ColumnName
from wordkin.formats.signatures import is_arpa
from wordkin.lm.arpa_reader import parse_arpa
from wordkin.lm.corpus import Corpus, ranked_words
from wordkin.lm.memory_estimates import hold_word_list
from wordkin.lm.model import LanguageModel
from wordkin.lm.model_file import mixture_from
from wordkin.lm.options import LmVocabularyOptions
from wordkin.lm.symbols import FIRST_WORD, MARKERS, NAMES, UNKNOWN
from wordkin.lm.word_lists import listed_words
from wordkin.text.tokenizing import TextSettings

Vocab = Iterable[str] | FilePath | LanguageModel


def given_vocabulary(
    options: LmVocabularyOptions, settings: TextSettings, encoding: str, budget: Budget
) -> set[str] | None:
    """Collect the words of any `vocab`, as the text settings would spell them."""
    vocab, column = options["vocab"], options["word_column"]
    if vocab is None:
        return None
    if isinstance(vocab, LanguageModel):
        vocab = vocab.vocabulary
    tokens = _words_in(vocab, encoding, column, budget) if is_path(vocab) else as_list(vocab)
    for token in tokens:
        if not isinstance(token, str) or len(token.encode(errors="replace").split()) != 1:
            raise InputError(f"The vocabulary has {excerpt(str(token))}. Give words with no white space.")
    words = {word for token in tokens if token not in MARKERS for word in settings.apply(token)}
    return words - MARKERS.keys()


def _words_in(path: Any, encoding: str, column: ColumnName | None, budget: Budget) -> list[str]:
    """Read the words of a model, an ARPA file, a table or a list."""
    with open_source(path) as source:
        if is_archive(source):
            return list(mixture_from(read_archive(source)).names)
        if is_arpa(source):
            return list(parse_arpa(source, Encoding(encoding), unigrams_only=True).names)
        content = b"".join(chunks_of(source, Encoding(encoding)))
    if b"\n\\data\\\n" in content:
        raise InputError(f"{source.name}: to use this ARPA file here, drop what is before \\data\\.")
    hold_word_list(budget, content)
    return listed_words(source.name, content, column)


def with_vocabulary(corpus: Corpus, vocabulary: set[str] | None, min_count: int) -> tuple[Corpus, int]:
    """Number the words by falling count, and count those that are left out, which become <unk>."""
    frequencies = corpus.frequencies()
    ranked = ranked_words(frequencies, min_count)
    if vocabulary is not None:
        ranked = ranked[np.array([corpus.names[number] in vocabulary for number in ranked], bool)]
    if not len(ranked):
        cause = "is in `vocab`" if vocabulary is not None else f"reaches `min_count={min_count}`"
        raise InputError(f"No word of the text {cause}, so there is nothing to model. Check that option.")
    numbers = np.full(len(frequencies), UNKNOWN, np.uint32)
    numbers[:FIRST_WORD], numbers[ranked] = range(FIRST_WORD), FIRST_WORD + np.arange(len(ranked))
    left_out = frequencies[FIRST_WORD:][numbers[FIRST_WORD:] == UNKNOWN]
    if left_out.any():
        report = log.warning if 2 * left_out.sum() > frequencies[FIRST_WORD:].sum() else log.info
        tokens = plural(int(left_out.sum()), "token")
        report(f"Left out, so trained as <unk>: {plural(len(left_out), 'word')} ({tokens}).")
    words = [corpus.names[number] for number in ranked.tolist()]
    unseen = sorted(vocabulary.difference(words)) if vocabulary else []
    symbols = concatenated((numbers[block] for block in corpus.blocks()), corpus.room)
    return Corpus((*NAMES, *words, *unseen), symbols), len(left_out)

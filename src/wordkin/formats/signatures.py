"""Telling other programs' models from their first bytes, without loading their readers."""

import re

from wordkin.core.reading import Source

_HAS_ARPA_DATA = re.compile(rb"(?:^|\r|\xef\xbb\xbf)[ \t]*\\data\\\s+ngram", re.MULTILINE).search
_HAS_WORD2VEC_HEADER = re.compile(rb"\d+ \d+\r?\n(?!\S+ -?\d+\s*(\n|\Z)|\s*\Z)").match


def is_arpa(source: Source) -> bool:
    """Tell whether a file is a language model in the ARPA format."""
    return bool(_HAS_ARPA_DATA(source.stream.peek()))


def is_word2vec(source: Source) -> bool:
    """Tell word2vec's header from the first row of a class file whose first word is a number."""
    return bool(_HAS_WORD2VEC_HEADER(source.stream.peek()))

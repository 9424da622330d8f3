"""Opening any file that wordkin saves."""

from wordkin.core.archive import is_archive
from wordkin.core.reading import Encoding, FilePath, open_source
from wordkin.corpus.class_file import parse_classes
from wordkin.corpus.classes import WordClasses
from wordkin.corpus.counts import Counts, read_counts
from wordkin.vectors.vector_reader import is_word2vec, parse_vectors
from wordkin.vectors.word_vectors import WordVectors


def load(path: FilePath, *, encoding: str = "utf-8") -> Counts | WordClasses | WordVectors:
    """Open saved counts, a class file or a word2vec file. What it holds decides which, whatever its name."""
    with open_source(path) as source:
        if is_word2vec(source):
            return parse_vectors(source, Encoding(encoding))
        return read_counts(source) if is_archive(source) else parse_classes(source, Encoding(encoding))

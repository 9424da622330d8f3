"""Opening any file that wordkin saves."""

from wordkin.core.archive import is_archive
from wordkin.core.reading import Encoding, FilePath, open_source
from wordkin.corpus.class_file import parse_classes
from wordkin.corpus.classes import WordClasses
from wordkin.corpus.counts import Counts, read_counts


def load(path: FilePath, *, encoding: str = "utf-8") -> Counts | WordClasses:
    """Open saved counts or a class file. What it holds decides which, whatever its name."""
    with open_source(path) as source:
        return read_counts(source) if is_archive(source) else parse_classes(source, Encoding(encoding))

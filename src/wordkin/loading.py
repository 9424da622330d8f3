"""Opening any file that wordkin saves."""

from wordkin.core.archive import is_archive, read_archive
from wordkin.core.reading import Encoding, FilePath, open_source
from wordkin.corpus.class_file import parse_classes
from wordkin.corpus.classes import WordClasses
from wordkin.corpus.counts import Counts, counts_from
from wordkin.lm import model_file
from wordkin.lm.arpa_reader import is_arpa, parse_arpa
from wordkin.lm.model import LanguageModel
from wordkin.vectors.vector_reader import is_word2vec, parse_vectors
from wordkin.vectors.word_vectors import WordVectors


def load(path: FilePath, *, encoding: str = "utf-8") -> Counts | WordClasses | WordVectors | LanguageModel:
    """Open counts, classes, word2vec vectors or a model. What the file holds decides, whatever its name."""
    with open_source(path) as source:
        if is_archive(source):
            archive = read_archive(source)
            if archive.format.kind == model_file.FORMAT.kind:
                return LanguageModel(model_file.mixture_from(archive))
            return counts_from(archive)
        if is_arpa(source):
            return LanguageModel(parse_arpa(source, Encoding(encoding)))
        if is_word2vec(source):
            return parse_vectors(source, Encoding(encoding))
        return parse_classes(source, Encoding(encoding))

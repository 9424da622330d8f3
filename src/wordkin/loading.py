"""Opening any file that wordkin saves."""

from collections.abc import Callable

from wordkin.alignment.model import Aligner
from wordkin.alignment.model_file import parameters_from
from wordkin.classification.model import Classifier, classifier_from
from wordkin.core.archive import Archive, is_archive, read_archive
from wordkin.core.errors import InputError
from wordkin.core.reading import Encoding, FilePath, open_source
from wordkin.corpus.class_file import parse_classes
from wordkin.corpus.classes import WordClasses
from wordkin.corpus.counts import Counts, counts_from
from wordkin.lm.arpa_reader import is_arpa, parse_arpa
from wordkin.lm.model import LanguageModel
from wordkin.lm.model_file import mixture_from
from wordkin.parsing.analyser import analyser_from
from wordkin.parsing.model import Parser
from wordkin.tagging.decoder import decoder_from
from wordkin.tagging.model import Tagger
from wordkin.vectors.vector_reader import is_word2vec, parse_vectors
from wordkin.vectors.word_vectors import WordVectors

Loaded = Counts | WordClasses | WordVectors | LanguageModel | Tagger | Classifier | Aligner | Parser

_READER_OF: dict[str, Callable[[Archive], Loaded]] = {
    "counts": counts_from,
    "language model": lambda archive: LanguageModel(mixture_from(archive)),
    "tagger": lambda archive: Tagger(decoder_from(archive)),
    "classifier": classifier_from,
    "parser": lambda archive: Parser(analyser_from(archive)),
    "word aligner": lambda archive: Aligner(parameters_from(archive)),
}


def load(path: FilePath, *, encoding: str = "utf-8", as_is: bool = False) -> Loaded:
    """Open counts, classes, word2vec vectors or a model. What the file holds decides, whatever its name."""
    with open_source(path) as source:
        if is_archive(source):
            archive = read_archive(source)
            if (kind := archive.format.kind) == "checkpoint":
                raise InputError(f"{source.name}: this is a checkpoint. Give it to `cluster --checkpoint`.")
            if kind not in _READER_OF:
                raise InputError(f"{source.name}: this wordkin cannot open a {kind!r}. Upgrade wordkin.")
            return _READER_OF[kind](archive)
        if is_arpa(source):
            return LanguageModel(parse_arpa(source, Encoding(encoding)))
        if is_word2vec(source):
            return parse_vectors(source, Encoding(encoding))
        return parse_classes(source, Encoding(encoding), as_is)

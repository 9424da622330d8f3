"""Opening any file that wordkin saves, while importing only the code for its kind."""

from importlib import import_module
from typing import TYPE_CHECKING, Unpack, cast

from wordkin.core.archive import Archive, read_archive
from wordkin.core.common_options import InputOptions
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.reading import Encoding, FilePath, Source, is_archive, open_source
from wordkin.formats.signatures import is_arpa, is_word2vec

if TYPE_CHECKING:
    from wordkin import (
        Aligner,
        Annotator,
        Classifier,
        Counts,
        LanguageModel,
        Parser,
        Tagger,
        WordClasses,
        WordVectors,
    )

    _Model = LanguageModel | Tagger | Classifier | Aligner | Parser | Annotator
    Loaded = Counts | WordClasses | WordVectors | _Model

_READER_OF = {
    "counts": ("wordkin.counting.counts", "counts_from"),
    "language model": ("wordkin.lm.reading", "language_model_from"),
    "tagger": ("wordkin.tagging.model", "tagger_from"),
    "classifier": ("wordkin.classification.model", "classifier_from"),
    "annotator": ("wordkin.annotation.model", "annotator_from"),
    "parser": ("wordkin.parsing.model", "parser_from"),
    "word aligner": ("wordkin.alignment.model", "aligner_from"),
}
"""For each kind of binary file, these are the module and the function that make an object of its archive."""


@with_options
def load(path: FilePath, **options: Unpack[InputOptions]) -> "Loaded":
    """Open a model, counts, a class file, an ARPA file or word2vec vectors.

    What the file holds decides what it is opened as, whatever its name.

    Args:
        path: The file, which may be compressed.
        **options: The keywords of `InputOptions`. They apply to files of text.

    Returns:
        A model of the kind that was saved, or `Counts`, `WordClasses` or `WordVectors`.

    Example:
        >>> wordkin.train_tagger([[("Ann", "PROPN"), ("naps", "VERB")]]).save("pos.model")
        >>> wordkin.load("pos.model").tag(["Ann", "naps"])
        ['PROPN', 'VERB']
    """
    with open_source(path) as source:
        if is_archive(source):
            return _from_archive(source.name, read_archive(source))
        return _from_text(source, Encoding(options["encoding"]), options["as_is"])


def _from_archive(name: str, archive: Archive) -> "Loaded":
    kind = archive.format.kind
    if kind == "checkpoint":
        raise InputError(f"{name}: this is a checkpoint. Give it as `checkpoint` when you cluster.")
    if kind not in _READER_OF:
        raise InputError(f"{name}: this wordkin cannot open a {kind!r}. Upgrade wordkin.")
    module, function = _READER_OF[kind]
    return cast("Loaded", getattr(import_module(module), function)(archive))


def _from_text(source: Source, encoding: Encoding, as_is: bool) -> "Loaded":
    if is_arpa(source):
        from wordkin.lm.arpa_reader import parse_arpa
        from wordkin.lm.model import LanguageModel

        return LanguageModel(parse_arpa(source, encoding))
    if is_word2vec(source):
        from wordkin.vectors.vector_reader import parse_vectors

        return parse_vectors(source, encoding)
    from wordkin.classes.class_file import parse_classes

    return parse_classes(source, encoding, as_is)

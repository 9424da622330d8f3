"""`read_lm` opens a language model from its file."""

from typing import Unpack

from wordkin.core.archive import Archive
from wordkin.core.options import with_options
from wordkin.core.reading import Encoding, FilePath
from wordkin.lm.model import LanguageModel
from wordkin.lm.model_file import mixture_from
from wordkin.lm.model_formats import read_model
from wordkin.lm.options import LmReadingOptions
from wordkin.text.learned_tokenizer import stored_tokenizer


@with_options
def read_lm(path: FilePath, **options: Unpack[LmReadingOptions]) -> LanguageModel:
    """Open a language model that wordkin saved, or any tool's ARPA file.

    This is `load` for language models alone. Unlike `load`, it finds an ARPA file's header however long the
    comments before it are.

    Args:
        path: The file, which may be compressed.
        **options: The keywords of `LmReadingOptions`.

    Returns:
        The model. An ARPA file is parsed each time, so save a large one in wordkin's format.

    Example:
        >>> wordkin.train_lm([["the", "cat", "naps"]], order=3).save("model.arpa")
        >>> wordkin.read_lm("model.arpa").vocabulary
        ('</s>', '<unk>', 'the', 'cat', 'naps')
    """
    mixture, tokenizer = read_model(path, Encoding(options["encoding"], "encoding"), options["progress"])
    return LanguageModel(mixture, tokenizer=tokenizer)


def language_model_from(archive: Archive) -> LanguageModel:
    """Make a model from the contents of its file."""
    return LanguageModel(mixture_from(archive), tokenizer=stored_tokenizer(archive))

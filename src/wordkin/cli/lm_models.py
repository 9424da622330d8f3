"""Opening the models that the commands of `wordkin lm` are given."""

import wordkin
from wordkin.cli.commands import argument
from wordkin.cli.console import Console
from wordkin.cli.flags import with_flags
from wordkin.core.options import declarations_in
from wordkin.lm.options import LmReadingOptions

model_argument = argument("model_file", "MODEL", "A model of wordkin's, or an ARPA file.")


def read_model(path: str, encoding: str, console: Console) -> "wordkin.LanguageModel":
    """Open a model. The `encoding` that its errors name is --arpa-encoding here, and not --encoding."""
    try:
        return wordkin.read_lm(path, encoding=encoding, progress=console.progress)
    except wordkin.InputError as error:
        raise wordkin.InputError(with_flags(str(error), declarations_in(LmReadingOptions))) from error

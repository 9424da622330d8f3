"""Choosing between wordkin's own format and ARPA, when a language model is read or written."""

from pathlib import Path

from wordkin.core.archive import read_archive
from wordkin.core.common_options import RunOptions
from wordkin.core.errors import InputError, require_one_of
from wordkin.core.progress import OnProgress, log
from wordkin.core.reading import Encoding, FilePath, is_archive, open_source
from wordkin.core.threads import Workers
from wordkin.lm.arpa_reader import parse_arpa
from wordkin.lm.arpa_writer import NO_CLASSES_IN_ARPA, write_arpa
from wordkin.lm.mixture import Mixture
from wordkin.lm.model_file import mixture_from, write_mixture
from wordkin.lm.options import ModelFormat
from wordkin.text.learned_tokenizer import Tokenizer, stored_tokenizer


def read_model(path: FilePath, encoding: Encoding, progress: OnProgress) -> tuple[Mixture, Tokenizer | None]:
    """Read a model in the format that the start of its file shows. Only ARPA needs the encoding."""
    with open_source(path) as source:
        if is_archive(source):
            archive = read_archive(source)
            return mixture_from(archive), stored_tokenizer(archive)
        if source.stream.peek().startswith(b"mmap lm "):
            raise InputError(
                f"{source.name}: this is KenLM's binary format. Give the ARPA file that it came from."
            )
        return parse_arpa(source, encoding, progress), None


def write_model(
    path: FilePath,
    file_format: ModelFormat | None,
    mixture: Mixture,
    tokenizer: Tokenizer | None,
    options: RunOptions,
) -> None:
    """Write a model in the given format, or else in the one that the file's name shows."""
    file_format = file_format or _format_for(path)
    require_one_of(ModelFormat, file_format, "`format`")
    if file_format == "wordkin":
        write_mixture(path, mixture, tokenizer)
        return
    with Workers(options["threads"]) as workers:
        write_arpa(path, mixture, workers, options["progress"])
    if tokenizer:
        log.warning("ARPA does not keep the tokenizer, so give `tokenizer` again to score raw text.")


def check_can_hold_classes(path: FilePath) -> None:
    """Fail now, before training, if `save` would refuse to write a model with classes under this name."""
    if _format_for(path) == "arpa":
        raise InputError(f"{path}: {NO_CLASSES_IN_ARPA}")


def _format_for(path: FilePath) -> ModelFormat:
    return "arpa" if ".arpa" in Path(path).suffixes[-2:] else "wordkin"

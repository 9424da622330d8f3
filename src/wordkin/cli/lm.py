"""The group `wordkin lm`, with the commands that use a language model."""

import re
import sys
from typing import Annotated, Any

import click

import wordkin
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.flags import with_flags
from wordkin.cli.lm_train import train
from wordkin.cli.options import Json, Output, Quiet, check_binary_output
from wordkin.core.common_options import RunOptions
from wordkin.core.errors import printable
from wordkin.core.options import Option, declarations_in
from wordkin.core.progress import log
from wordkin.lm.options import (
    ArpaEncoding,
    LmEvaluationOptions,
    LmPredictionOptions,
    LmReadingOptions,
    LmSamplingOptions,
    ModelFormat,
    sentences_option,
)

ExportFormat = Annotated[
    ModelFormat, Option("wordkin's own format opens far faster than ARPA.", "arpa", flags=("--format",))
]
SentencesToWrite = Annotated[int, sentences_option(10)]

_model_argument = argument("model_file", "MODEL", "A model of wordkin's, or an ARPA file.")
_texts_argument = argument(
    "texts", "[TEXT]...", "Text with a sentence on each line.  [default: standard input]"
)

_FIGURES = {
    "perplexity": "perplexity           {:.2f}",
    "perplexity_known": "of the known words   {:.2f}",
    "unknown": "unknown words        {:,}",
    "tokens": "words and ends       {:,}",
    "sentences": "sentences            {:,}",
    "log10": "log10 probability    {:.2f}",
}


@click.group(cls=Group)
def lm() -> None:
    """Train and use language models, of words and of classes.

    \b
    Example:
      wordkin lm train corpus.txt --induce -o model.lm
      wordkin lm eval model.lm test.txt
    """


lm.add_command(train)


@lm.command()
@_model_argument
@_texts_argument
@options_from(LmPredictionOptions, output=Output, arpa_encoding=ArpaEncoding, quiet=Quiet)
def predict(
    model_file: str, texts: list[str], output: str, arpa_encoding: str, quiet: bool, **options: Any
) -> None:
    """Print the log10 probability of each line.

    With --field, it adds each document's perplexity and unknown_rate to JSON Lines.

    \b
    Example:
      wordkin lm predict model.lm candidates.txt > scores.txt
      wordkin lm predict model.lm crawl.jsonl.gz --field text --tokenize -o scored.jsonl.gz
    """
    from wordkin.core.writing import check_destination

    texts = texts or ["-"]
    check_destination(output, [model_file, *texts])
    with Console(quiet) as console:
        model = _read_model(model_file, arpa_encoding, console)
        model.predict(texts, output, progress=console.progress, **options)


@lm.command("eval")
@_model_argument
@_texts_argument
@options_from(LmEvaluationOptions, as_json=Json, arpa_encoding=ArpaEncoding, quiet=Quiet)
def evaluate(
    model_file: str, texts: list[str], as_json: bool, arpa_encoding: str, quiet: bool, **options: Any
) -> None:
    """Measure perplexity, with and without the unknown words.

    Models can be compared only if they know the same words: see --vocab in 'wordkin lm train'.

    \b
    Example:
      wordkin lm eval model.lm test.txt
    """
    from wordkin.core.reading import check_inputs

    texts = texts or ["-"]
    check_inputs([model_file, *texts])
    with Console(quiet) as console:
        model = _read_model(model_file, arpa_encoding, console)
        figures = model.evaluate(texts, progress=console.progress, **options)._asdict()
    if as_json:
        print_json(figures)
    else:
        print_result(_FIGURES[name].format(figure) for name, figure in figures.items())


@lm.command()
@_model_argument
@options_from(
    LmSamplingOptions, output=Output, sentences=SentencesToWrite, arpa_encoding=ArpaEncoding, quiet=Quiet
)
def sample(
    model_file: str, output: str, prompt: str | None, arpa_encoding: str, quiet: bool, **options: Any
) -> None:
    """Write random sentences.

    \b
    Example:
      wordkin lm sample model.lm -n 5 --prompt "On Monday" --seed 7
    """
    from wordkin.core.writing import check_destination

    check_destination(output, [model_file])
    with Console(quiet) as console:
        model = _read_model(model_file, arpa_encoding, console)
    words = re.findall(r"\S+", prompt or "", re.ASCII)
    lines = map(" ".join, model.sample(prompt=words, **options))
    print_result(map(printable, lines) if output == "-" and sys.stdout.isatty() else lines, output)


@lm.command()
@_model_argument
@options_from(RunOptions, output=Output, file_format=ExportFormat, arpa_encoding=ArpaEncoding, quiet=Quiet)
def export(
    model_file: str, output: str, file_format: ModelFormat, arpa_encoding: str, quiet: bool, **options: Any
) -> None:
    """Write a word model as ARPA, or ARPA as wordkin's format.

    \b
    Example:
      wordkin lm export model.lm -o model.arpa.gz
      wordkin lm export theirs.arpa --format wordkin -o theirs.lm
    """
    from wordkin.core.writing import check_destination, output_name

    if file_format == "wordkin":
        check_binary_output(output, is_shared=False)
    check_destination(output, [model_file])
    with Console(quiet) as console:
        model = _read_model(model_file, arpa_encoding, console)
        model.save(output, file_format, progress=console.progress, **options)
        log.info(f"Wrote the model to {output_name(output)} in {console.seconds:.1f} s.")


def _read_model(path: str, encoding: str, console: Console) -> "wordkin.LanguageModel":
    """Open a model. The `encoding` that its errors name is --arpa-encoding here, and not --encoding."""
    try:
        return wordkin.read_lm(path, encoding=encoding, progress=console.progress)
    except wordkin.InputError as error:
        raise wordkin.InputError(with_flags(str(error), declarations_in(LmReadingOptions))) from error

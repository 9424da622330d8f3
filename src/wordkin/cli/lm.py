"""The group `wordkin lm`, with the commands that use a language model."""

import re
import sys
from typing import Annotated, Any

import click

from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_page, print_result
from wordkin.cli.lm_export import export
from wordkin.cli.lm_mix import mix
from wordkin.cli.lm_models import model_argument, read_model
from wordkin.cli.lm_train import train
from wordkin.cli.options import Json, Output, Quiet, TextOrPage, wants_page
from wordkin.core.errors import printable
from wordkin.lm.options import (
    ArpaEncoding,
    LmEvaluationOptions,
    LmPredictionOptions,
    LmSamplingOptions,
    sentences_option,
)

SentencesToWrite = Annotated[int, sentences_option(10)]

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
@model_argument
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
        model = read_model(model_file, arpa_encoding, console)
        model.predict(texts, output, progress=console.progress, **options)


@lm.command("eval")
@model_argument
@_texts_argument
@options_from(
    LmEvaluationOptions, as_json=Json, printed_format=TextOrPage, arpa_encoding=ArpaEncoding, quiet=Quiet
)
def evaluate(
    model_file: str,
    texts: list[str],
    as_json: bool,
    printed_format: str,
    arpa_encoding: str,
    quiet: bool,
    **options: Any,
) -> None:
    """Measure perplexity, with and without the unknown words.

    Models can be compared only if they know the same words: see --vocab in 'wordkin lm train'.

    \b
    Example:
      wordkin lm eval model.lm test.txt
    """
    from wordkin.core.reading import check_inputs

    as_page = wants_page(printed_format, as_json)
    texts = texts or ["-"]
    check_inputs([model_file, *texts])
    with Console(quiet) as console:
        model = read_model(model_file, arpa_encoding, console)
        scores = model.evaluate(texts, progress=console.progress, **options)
    if as_page:
        print_page("Scores of the language model", scores)
    elif as_json:
        print_json(scores._asdict())
    else:
        print_result(_FIGURES[name].format(figure) for name, figure in scores._asdict().items())


@lm.command()
@model_argument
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
        model = read_model(model_file, arpa_encoding, console)
    words = re.findall(r"\S+", prompt or "", re.ASCII)
    lines = map(" ".join, model.sample(prompt=words, **options))
    print_result(map(printable, lines) if output == "-" and sys.stdout.isatty() else lines, output)


lm.add_command(mix)
lm.add_command(export)

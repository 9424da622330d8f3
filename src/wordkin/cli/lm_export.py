"""The command `wordkin lm export`."""

from collections.abc import Iterator
from typing import Annotated, Any

import click

import wordkin
from wordkin.cli.commands import Command, options_from
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.lm_models import model_argument, read_model
from wordkin.cli.options import Json, Output, Quiet, check_binary_output
from wordkin.cli.summaries import table_lines
from wordkin.core.options import Option, changed, select
from wordkin.core.progress import log, plural
from wordkin.lm.combining_options import LmApproximationOptions, MaxNgrams
from wordkin.lm.options import ArpaEncoding, ModelFormat

ExportFormat = Annotated[
    ModelFormat, Option("wordkin's own format opens far faster than ARPA.", "arpa", flags=("--format",))
]
Approximate = Annotated[
    bool,
    Option(
        "Write one model of words that comes close to any model, even with classes. `max_ngrams` implies it.",
        False,
    ),
]


@click.command(cls=Command)
@model_argument
@options_from(
    LmApproximationOptions,
    output=Output,
    file_format=ExportFormat,
    approximate=Approximate,
    max_ngrams=MaxNgrams,
    as_json=Json,
    arpa_encoding=ArpaEncoding,
    quiet=Quiet,
)
def export(
    model_file: str,
    output: str,
    file_format: ModelFormat,
    approximate: bool,
    max_ngrams: int | None,
    as_json: bool,
    arpa_encoding: str,
    quiet: bool,
    **options: Any,
) -> None:
    """Convert a model to or from ARPA, or prune it to a size.

    \b
    Example:
      wordkin lm export model.lm -o model.arpa.gz
      wordkin lm export theirs.arpa --format wordkin -o theirs.lm
      wordkin lm export classes.lm --approximate --dev dev.txt -o words.arpa
      wordkin lm export large.arpa --max-ngrams 1000000 -o small.arpa
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    approximate = approximate or max_ngrams is not None
    if not approximate:
        _refuse_unused(options, as_json)
    if as_json and output == "-":
        raise click.BadParameter("--json takes standard output, so give the model a file.", param_hint="-o")
    if file_format == "wordkin":
        check_binary_output(output, is_shared=False)
    inputs = [model_file, *(options["dev"] or []), *tokenizer_files(options)]
    check_destination(output, inputs)

    with Console(quiet) as console:
        model, result = read_model(model_file, arpa_encoding, console), None
        if approximate:
            result = wordkin.approximate_lm(model, max_ngrams, progress=console.progress, **options)
            model = result.model
        model.save(output, file_format, threads=options["threads"], progress=console.progress)
        what = plural(result.ngrams, "n-gram") if result else "the model"
        log.info(f"Wrote {what} to {output_name(output)} in {console.seconds:.1f} s.")
        summary = list(_summary(result, has_dev=bool(options["dev"]))) if result else []
        if output == "-":
            for line in summary:
                log.info(line)
    if result and as_json:
        print_json({name: figure for name, figure in result._asdict().items() if name != "model"})
    elif result and output != "-":
        print_result(summary)


def _refuse_unused(options: dict[str, Any], as_json: bool) -> None:
    """Refuse the options that only an approximation uses."""
    given = changed(LmApproximationOptions, select(LmApproximationOptions, options))
    if unused := ["as_json"] if as_json else [name for name in given if name != "threads"]:
        raise wordkin.InputError(
            f"`{unused[0]}` is for `approximate` or `max_ngrams`. Add one, or leave it out."
        )


def _summary(result: "wordkin.LmApproximation", has_dev: bool) -> Iterator[str]:
    yield "Perplexity of the known words:" if has_dev else "Perplexity of a sample from the model:"
    figures = {
        "without classes": result.words_perplexity,
        "original": result.original_perplexity,
        "exported": result.perplexity,
    }
    yield from table_lines([name, f"{figure:,.2f}"] for name, figure in figures.items() if figure)
    if result.gain_kept is not None and result.gain_kept > 0:
        yield f"It keeps {result.gain_kept:.0%} of the gain from classes."
        if not has_dev:
            yield "On real text it keeps less. Give --dev to measure that."
    elif result.gain_kept is not None:
        yield "It keeps none of the gain from classes. Raise --max-ngrams."
    elif result.words_perplexity:
        yield "The classes bring no gain on this text."

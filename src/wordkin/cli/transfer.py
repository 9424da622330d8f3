"""The command `wordkin transfer`."""

from typing import Any

import click

import wordkin
from wordkin.cli.commands import Command, argument, options_from
from wordkin.cli.console import Console
from wordkin.cli.options import ModelOutput, Quiet, check_binary_output
from wordkin.core.progress import log
from wordkin.projection.options import TransferOptions


@click.command(cls=Command)
@argument("model_file", "MODEL", "A tagger, a parser or an annotator of the bitext's first language.")
@argument("bitext", "BITEXT...", "Lines of source ||| target, a table, or a file for each side.")
@options_from(TransferOptions, output=ModelOutput, quiet=Quiet)
def transfer(model_file: str, bitext: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Make a model for a language with no labels, from translations.

    \b
    Example:
      wordkin transfer en.model en-wo.bitext -o wo.model
      wordkin transfer en.model wo.txt en.txt --reverse --labeled few.conllu -o wo.model
    """
    from wordkin.core.destinations import check_destinations
    from wordkin.core.writing import output_name
    from wordkin.projection.transferring import input_files

    outputs = [output] if options["projected"] is None else [output, options["projected"]]
    check_binary_output(output, is_shared=options["projected"] == "-")
    check_destinations(outputs, list(map(str, input_files(model_file, bitext, options))))
    with Console(quiet) as console:
        wordkin.transfer(model_file, bitext, progress=console.progress, **options).save(output)
        log.info(f"Wrote the model to {output_name(output)} in {console.seconds:.1f} s.")

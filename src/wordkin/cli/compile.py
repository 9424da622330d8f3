"""The command `wordkin compile`."""

from typing import Any

import click

import wordkin
from wordkin.cli.commands import Command, options_from
from wordkin.cli.console import Console
from wordkin.cli.options import Quiet
from wordkin.core.progress import log
from wordkin.kernels.options import CompilingOptions


@click.command(cls=Command)
@options_from(CompilingOptions, quiet=Quiet)
def compile(quiet: bool, **options: Any) -> None:
    """Compile every inner loop now, so that no first run waits.

    The code is kept in your cache folder, or in the folder that WORDKIN_CACHE_DIR names.

    \b
    Example:
      wordkin compile --portable
    """
    with Console(quiet) as console:
        folder = wordkin.compile_kernels(progress=console.progress, **options)
        log.info(f"All the kernels are in {folder}, after {console.seconds:.1f} s.")

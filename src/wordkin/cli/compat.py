"""The commands of `wordkin compat`, which take the command lines of older programs."""

import logging
from importlib import import_module
from pathlib import Path
from typing import Annotated

import click

import wordkin
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_result, say
from wordkin.cli.options import Quiet
from wordkin.compat.flags import HELP_FLAGS, FlagError, FlagParser
from wordkin.compat.report import Report
from wordkin.core.options import Option
from wordkin.core.progress import log

_PURPOSE_OF = {
    "mkcls": "Exchange classes for GIZA++ and Moses.",
    "wcluster": "Brown classes, with their paths in a tree.",
    "clustercat": "Bidirectional predictive classes.",
    "fast_align": "Word links in one direction.",
    "atools": "The links of two directions, joined.",
}
"""Each program has two modules in `wordkin.compat`: NAME, with a `run`, and NAME_flags, with a `parser`."""

Force = Annotated[bool, Option("Replace any files and links that have the programs' names.", False)]


class _DropRepeats(logging.Filter):
    """A filter that lets each message through once, as all of mkcls's runs give the same notices."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


@click.group(cls=Group)
def compat() -> None:
    """Stand in for older programs, with their flags and their files."""


@click.pass_context
def _run_program(context: click.Context) -> None:
    """Run the program that the command is named for. Click leaves the arguments to that one's own parser."""
    module = f"wordkin.compat.{context.info_name}"
    parser: FlagParser = import_module(f"{module}_flags").parser()
    if HELP_FLAGS.intersection(context.args):
        print(parser.format_help(), end="")
        return
    try:
        flags = parser.parse_args(context.args)
        quiet = getattr(flags, "quiet", False)
        with Console(quiet) as console:
            console.addFilter(_DropRepeats())
            if ignored := ", ".join(dict.fromkeys(flags.ignored)):
                log.info(f"Ignoring {ignored}, which only the old program's optimiser has a use for.")
            report: Report = import_module(module).run(flags, console.progress)
    except FlagError as error:
        context.fail(str(error))
    except MemoryError:
        raise wordkin.WordkinError("out of memory. Try fewer classes or a higher minimum count.") from None
    print_result(report.output)
    if report.summary and not quiet:
        say(*report.summary)


for _program, _purpose in _PURPOSE_OF.items():
    compat.command(
        _program,
        help=_purpose,
        add_help_option=False,
        context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    )(_run_program)


@compat.command()
@argument("folder", "DIR", "Where to put the launchers. It is made if need be.")
@options_from(force=Force, quiet=Quiet)
def install(folder: str, force: bool, quiet: bool) -> None:
    """Write launchers under the old programs' names.

    They run this installation of wordkin, from any folder and with any PATH.

    \b
    Example:
      wordkin compat install tools
      train-model.perl -external-bin-dir tools ...
    """
    from wordkin.compat import launchers

    written = launchers.install(Path(folder), _PURPOSE_OF, force=force)
    if not quiet:
        say(*(f"Wrote {path}" for path in written))

"""`wordkin compat`: the command lines of older programs."""

import logging
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_result, say
from wordkin.compat.flags import HELP_FLAGS, FlagError, Parser
from wordkin.compat.report import Report
from wordkin.core.progress import log

app = options.command_group("Stand in for older programs, with their flags and their files.")

# Each has two modules in `wordkin.compat`: NAME, with a `run`, and NAME_flags, with a `parser`.
_PROGRAMS = {
    "mkcls": "Exchange classes for GIZA++ and Moses.",
    "wcluster": "Brown classes, with their paths in a tree.",
    "clustercat": "Bidirectional predictive classes.",
    "fast_align": "Word links in one direction.",
}


class _Once(logging.Filter):
    """Each of mkcls's runs would give the same notices."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


def _stand_in(context: Context) -> None:
    """Typer hands over the arguments unread, since the old syntax is not its own."""
    module = f"wordkin.compat.{context.info_name}"
    parser: Parser = import_module(f"{module}_flags").parser()
    if HELP_FLAGS.intersection(context.args):
        print(parser.format_help(), end="")
        return
    try:
        flags = parser.parse_args(context.args)
        quiet = getattr(flags, "quiet", False)
        with Console(quiet) as console:
            console.addFilter(_Once())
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


for _name, _purpose in _PROGRAMS.items():
    app.command(
        _name,
        help=_purpose,
        add_help_option=False,
        context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    )(_stand_in)


@app.command()
def install(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to put them. It is made if need be.")],
    force: Annotated[
        bool, Option("--force", help="Replace the files and links that have their names.")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Write launchers under the old programs' names.

    They run this installation of wordkin, from any folder and with any PATH.

    \b
    Example:
      wordkin compat install tools
      train-model.perl -external-bin-dir tools ...
    """
    from wordkin.compat import launchers

    written = launchers.install(folder, _PROGRAMS, force)
    if not quiet:
        say(*(f"Wrote {path}" for path in written))

"""The commands, and the message and exit status for each kind of failure."""

from importlib import import_module

import click

import wordkin
from wordkin.cli.console import print_result, say

_COMMANDS = (
    "demo",
    "annotate",
    "tokenize",
    "cluster",
    "count",
    "classes",
    "vectors",
    "lm",
    "tag",
    "classify",
    "parse",
    "align",
    "transfer",
    "meaning",
    "compat",
    "compile",
)
"""The command or group NAME is `wordkin.cli.NAME.NAME`."""


class _LazyGroup(click.Group):
    """A group that imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"wordkin.cli.{cmd_name}"), cmd_name)
        return command


def _print_version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        print_result([f"wordkin {wordkin.__version__}"])
        context.exit()


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Print the version.",
)
def app() -> None:
    """Analyse raw text, find its word classes, and use them. To see it at work, run: wordkin demo"""


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    try:
        with app.make_context("wordkin", list(arguments)) as context:
            app.invoke(context)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        if not arguments:
            print_result([error.format_message()])
            return 0
        return _fail(f"Missing command. See '{error.ctx.command_path} --help'.", error.exit_code)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "wordkin"
        return _fail(f"{error.format_message()} See '{path} --help'.", error.exit_code)
    except wordkin.WordkinError as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail("out of memory. Try fewer classes, a lower order, or less text.", 1)
    except UnicodeEncodeError as error:
        found = error.object[error.start : error.end]
        return _fail(
            f"{found!a} cannot be written as {error.encoding}. "
            "Look for it in the arguments and in the model's labels, and replace it.",
            1,
        )
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        return 141
    except OSError as error:
        return _fail(str(error), 1)
    return 0


def _fail(message: str, status: int) -> int:
    say(f"wordkin: {message}")
    return status

"""The commands, and the message and exit status for each kind of failure."""

from typing import Annotated

import typer

import wordkin
from wordkin.cli import (
    align,
    classes,
    classify,
    cluster,
    compat,
    count,
    demo,
    lm,
    meaning,
    parse,
    tag,
    vectors,
)
from wordkin.cli.console import print_result, say
from wordkin.cli.options import command_group

app = command_group("Find word classes in raw text, and use them. To see it at work, run: wordkin demo")
app.command()(demo.demo)
app.command()(cluster.cluster)
app.command()(count.count)
app.add_typer(classes.app, name="classes")
app.add_typer(vectors.app, name="vectors")
app.add_typer(lm.app, name="lm")
app.add_typer(tag.app, name="tag")
app.add_typer(classify.app, name="classify")
app.add_typer(parse.app, name="parse")
app.add_typer(align.app, name="align")
app.add_typer(meaning.app, name="meaning")
app.add_typer(compat.app, name="compat")


def _print_version(asked: bool) -> None:
    if asked:
        print_result([f"wordkin {wordkin.__version__}"])
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def run(arguments: list[str]) -> int:
    command = typer.main.get_command(app)
    try:
        with command.make_context("wordkin", arguments or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as finished:
        return finished.exit_code
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "wordkin")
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

"""The options that several commands share, so that each has one name and one meaning."""

import sys
from typing import Annotated, Any, Literal

import click
import typer
from typer import Argument, BadParameter, Option, Typer

from wordkin.cli.commands import Command

Texts = Annotated[
    list[str],
    Argument(
        metavar="TEXT...",
        help="Text with a sentence on each line, or saved counts. It may be compressed; - is standard input.",
    ),
]
InputTexts = Annotated[
    list[str] | None,
    Argument(metavar="[TEXT]...", help="Text with a sentence on each line.  [default: standard input]"),
]
ClassFiles = Annotated[
    list[str] | None, Option("--classes", metavar="FILE", help="A class file to use. May be repeated.")
]
Unlabeled = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="Raw text or counts to learn classes from. May be repeated."),
]
Dev = Annotated[
    list[str] | None, Option(metavar="DATA", help="Labelled data that tells training when to stop.")
]
Optimizer = Annotated[Literal["adagrad", "lbfgs"], Option(help="Online or batch training.")]
Epochs = Annotated[int | None, Option(metavar="N", help="The most passes.  [default: by the data's size]")]
L1 = Annotated[float, Option("--l1", metavar="X", help="The penalty on the size of each weight.")]
L2 = Annotated[float | None, Option("--l2", metavar="X", help="1 / the variance of a Gaussian prior.")]
Cutoff = Annotated[int, Option(metavar="N", help="Drop the features seen fewer than N times.")]
ModelOutput = Annotated[str, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")]
ClassFile = Annotated[str, Argument(metavar="CLASSES", help="A class file.")]
Output = Annotated[
    str, Option("--output", "-o", metavar="FILE", help="Where to write; - is standard output.")
]
ClassFormat = Literal["tsv", "paths", "srilm"]
TrainingTexts = Annotated[
    list[str] | None, Argument(metavar="[TEXT]...", help="The text, or counts, that they were made from.")
]
MinCount = Annotated[
    int | None,
    Option(metavar="N", help="Count words seen fewer than N times as one token.  [default: 1]"),
]
Lowercase = Annotated[bool, Option("--lowercase", help="Put the text in lower case.")]
Tokenize = Annotated[bool, Option("--tokenize", help="Split punctuation off words, for raw prose.")]
TokenizeAsTrained = Annotated[
    bool | None,
    Option(
        "--tokenize/--no-tokenize",
        help="Split all punctuation off words, or none.  [default: in raw prose, as the training data was]",
    ),
]
TokenizeUnlabeled = Annotated[
    bool | None,
    Option(
        "--tokenize/--no-tokenize",
        help="Split punctuation off the words of --unlabeled.  [default: if it is raw prose]",
    ),
]
WordColumn = Annotated[str | None, Option(metavar="NAME", help="The name or number of the column of words.")]
LabelColumn = Annotated[
    str | None, Option(metavar="NAME", help="The name or number of the column of labels.")
]
TextColumn = Annotated[str | None, Option(metavar="NAME", help="The name or number of the column of texts.")]
SentenceColumn = Annotated[
    str | None, Option(metavar="NAME", help="The name or number of the column of sentence ids.")
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether a table starts with one.  [default: by its names]"),
]
AsIs = Annotated[bool, Option("--as-is", help="Take the input as it is, even if it looks like a mistake.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the text.")]
ClassesEncoding = Annotated[str, Option(metavar="NAME", help="The encoding of the class file.")]
Memory = Annotated[
    str | None, Option(metavar="SIZE", help="The most to use, such as 4G.  [default: all that there is]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to use.  [default: the cores at hand]")]
Seed = Annotated[int, Option(metavar="N", help="The same input and seed give the same result.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only warnings and errors to standard error.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object to standard output.")]


def check_binary_output(output: str, is_shared: bool) -> None:
    """`is_shared` says whether the command prints anything else to standard output."""
    if output == "-" and (is_shared or sys.stdout.isatty()):
        raise BadParameter("the result is binary, so it needs a file or a pipe of its own.", param_hint="-o")


def command_group(description: str) -> Typer:
    """Help is plain text, which prints in half the time of Rich's."""
    return Typer(
        help=description,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def from_typer(module: Any, name: str) -> click.Command:
    """Wrap a command that is still written for Typer."""
    if not (app := getattr(module, "app", None)):
        app = command_group("")
        app.command()(getattr(module, name))
    command = typer.main.get_command(app)

    class Passing(Command):
        def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
            ctx.params["arguments"] = args
            return []

    def run(arguments: list[str]) -> None:
        try:
            settings: Any = app.info.context_settings
            with command.make_context(f"wordkin {name}", arguments, **settings) as context:
                command.invoke(context)
        except typer.Exit as finished:
            raise click.exceptions.Exit(finished.exit_code) from None
        except typer.TyperException as error:
            path = getattr(getattr(error, "ctx", None), "command_path", "wordkin")
            context_of_error = click.Context(click.Command(path), info_name=path)
            raise click.UsageError(error.format_message(), context_of_error) from None

    return Passing(name, callback=run, help=command.help)

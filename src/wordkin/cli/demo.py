"""This is the command `wordkin demo`."""

import shlex
import sys
from pathlib import Path
from shutil import which

import click

import wordkin
from wordkin.cli.commands import Command, argument, options_from
from wordkin.cli.console import Console, print_result
from wordkin.cli.options import Quiet
from wordkin.cli.summaries import class_lines, describe_text
from wordkin.core.common_options import Seed, Threads

_CLASSES = 150
_TEXT, _TSV = "wordkin-demo.txt", "wordkin-demo.tsv"
_SHOWN = ("the", "in", "is", "can", "if", "two", "returns", "called", "list", "object", "use", "valueerror")


@click.command(cls=Command)
@argument("directory", "[DIR]", "A folder in which to keep the text and its classes.")
@options_from(seed=Seed, threads=Threads, quiet=Quiet)
def demo(directory: str | None, seed: int, threads: int | None, quiet: bool) -> None:
    """Cluster the English of Python's own documentation.

    \b
    Example:
      wordkin demo my-demo
    """
    from wordkin.text.python_prose import sentences

    folder = None if directory is None else Path(directory)
    lines = sentences()
    if folder:
        _keep_text(folder, lines)
    with Console(quiet) as console:
        text = (line.split() for line in lines)
        counts = wordkin.count(text, lowercase=True, tokenize=True, threads=threads)
        classes = wordkin.cluster(counts, _CLASSES, seed=seed, threads=threads, progress=console.progress)
    if folder:
        classes.save(folder / _TSV)
    print_result(
        [
            "The text is the language reference and the docstrings that came with this Python.",
            *describe_text(counts.summary),
            f"Here are some of {_CLASSES} classes, found from nothing but which words stand side by side:",
            "",
            *class_lines(classes, [classes[word] for word in _SHOWN if word in classes], top=8),
            "",
            *([f"The text is {folder / _TEXT}, and the classes are {folder / _TSV}.", ""] if folder else []),
            "To do the same on your own text, with a sentence or a paragraph on each line:",
            "",
            f"  {_command()} cluster my-text.txt --tokenize --lowercase -c {_CLASSES} -o classes.tsv",
            f"  {_command()} classes show classes.tsv",
        ]
    )


def _keep_text(folder: Path, lines: list[str]) -> None:
    """Write the text into the folder, unless that would replace a file of the user's."""
    from wordkin.core.writing import make_folder, write_file

    path, text = folder / _TEXT, "".join(f"{line}\n" for line in lines).encode()
    if path.is_file() and path.read_bytes() != text:
        raise wordkin.OutputError(f"{path}: it is there already, with other content. Choose another folder.")
    make_folder(folder)
    write_file(path, text)


def _command() -> str:
    """Say how to run this installation from the user's shell."""
    script = Path(sys.argv[0])
    if script.stem != "wordkin":
        return f"{shlex.quote(sys.executable)} -m wordkin"
    on_path = which("wordkin")
    return "wordkin" if on_path and Path(on_path).resolve() == script.resolve() else shlex.quote(str(script))

"""This is the command `wordkin cluster`."""

from typing import Any

import click

import wordkin
from wordkin.classes.options import ClassFormat, FormatToWrite
from wordkin.cli.commands import Command, options_from
from wordkin.cli.console import Console, print_json, say
from wordkin.cli.options import Json, Output, Quiet, texts_or_counts
from wordkin.cli.summaries import describe_text, sample_lines
from wordkin.clustering.options import ClassesToMake, ClusterOptions
from wordkin.core.progress import plural


@click.command(cls=Command)
@texts_or_counts
@options_from(
    ClusterOptions, classes=ClassesToMake, output=Output, file_format=FormatToWrite, as_json=Json, quiet=Quiet
)
def cluster(
    texts: list[str],
    classes: int | None,
    output: str,
    file_format: ClassFormat,
    as_json: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Group the words of a text into classes.

    \b
    Example:
      wordkin cluster corpus.txt.gz -c 200 -o classes.tsv
      wordkin cluster corpus.txt.gz -c 1000 --method brown --format paths -o paths
    """
    from wordkin.clustering.memory_estimates import check_tree
    from wordkin.core.destinations import check_destinations
    from wordkin.core.memory import Budget
    from wordkin.core.writing import output_name

    if as_json and output == "-":
        cause = "it needs -o FILE, or the classes would share standard output."
        raise click.BadParameter(cause, param_hint="--json")
    outputs = [output, options["checkpoint"]] if options["checkpoint"] else [output]
    check_destinations(outputs, inputs=[*texts, options["init"], options["vectors"], options["tokenizer"]])
    with Console(quiet) as console:
        if file_format == "paths" and classes:
            check_tree(Budget(options["memory"]), classes)
        result = wordkin.cluster(texts, classes, progress=console.progress, **options)
        result.save(output, file_format, progress=console.progress)
    assert result.text is not None
    if not quiet:
        say(
            *describe_text(result.text),
            f"Wrote {plural(len(result), 'word')} in {plural(len(result.members), 'class')} to "
            f"{output_name(output)} in {console.seconds:.1f} s. The perplexity is {result.perplexity:.6g}.",
            "Some of the classes:",
            *sample_lines(result, samples=5),
        )
    if as_json:
        figures = {"perplexity": result.perplexity, "model_perplexity": result.model_perplexity}
        print_json({"classes": len(result.members), **figures, **result.text._asdict()})

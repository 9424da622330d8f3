"""The command `wordkin count`."""

from typing import Annotated, Any

import click

import wordkin
from wordkin.cli.commands import REQUIRED, Command, options_from
from wordkin.cli.console import Console, print_json, say
from wordkin.cli.options import Json, Quiet, check_binary_output, texts_or_counts
from wordkin.cli.summaries import describe_text
from wordkin.core.options import Option
from wordkin.core.progress import plural
from wordkin.counting.options import LargeCountOptions

CountsOutput = Annotated[
    str, Option("Where to save the counts.", REQUIRED, metavar="FILE", flags=("--output", "-o"))
]


@click.command(cls=Command)
@texts_or_counts
@options_from(LargeCountOptions, output=CountsOutput, as_json=Json, quiet=Quiet)
def count(texts: list[str], output: str, as_json: bool, quiet: bool, **options: Any) -> None:
    """Save counts that stand in for a text when clustering.

    \b
    Example:
      wordkin count part1.txt.gz part2.txt.gz -o corpus.counts
      wordkin cluster corpus.counts -c 200 -o classes.tsv
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    check_binary_output(output, is_shared=as_json)
    check_destination(output, [*texts, *tokenizer_files(options)])
    with Console(quiet) as console:
        counts = wordkin.count(texts, progress=console.progress, **options)
    counts.save(output)
    if not quiet:
        bigrams = plural(counts.distinct_bigrams, "distinct bigram")
        say(
            *describe_text(counts.summary),
            f"Wrote {bigrams} to {output_name(output)} in {console.seconds:.1f} s.",
        )
    if as_json:
        print_json(counts.summary._asdict())

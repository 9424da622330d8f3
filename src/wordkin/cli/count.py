"""`wordkin count`."""

from typing import Annotated

from typer import Option

import wordkin
from wordkin.cli import options
from wordkin.cli.console import Console, print_json, say
from wordkin.cli.summaries import describe_text
from wordkin.core.progress import plural


def count(
    texts: options.Texts,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="Where to save the counts.")],
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    memory: options.Memory = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Save counts that stand in for a text when clustering.

    \b
    Example:
      wordkin count part1.txt.gz part2.txt.gz -o corpus.counts
      wordkin cluster corpus.counts -c 200 -o classes.tsv
    """
    from wordkin.core.writing import check_destination, output_name

    options.check_binary_output(output, is_shared=as_json)
    check_destination(output, texts)
    with Console(quiet) as console:
        counts = wordkin.count(
            texts,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            memory=memory,
            scheduler=scheduler,
            threads=threads,
            progress=console.progress,
        )
    counts.save(output)
    if not quiet:
        bigrams = plural(counts.distinct_bigrams, "distinct bigram")
        say(
            *describe_text(counts.summary),
            f"Wrote {bigrams} to {output_name(output)} in {console.seconds:.1f} s.",
        )
    if as_json:
        print_json(counts.summary._asdict())

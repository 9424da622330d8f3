"""`wordkin cluster`."""

from typing import Annotated, Literal

from typer import BadParameter, Option

import wordkin
from wordkin.cli import options
from wordkin.cli.console import Console, print_json, say
from wordkin.cli.summaries import describe_text, sample_lines
from wordkin.core.progress import plural


def cluster(
    texts: options.Texts,
    classes: Annotated[
        int | None,
        Option("--classes", "-c", metavar="N", help="How many classes.  [default: from the vocabulary size]"),
    ] = None,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="Where to write; - is standard output.")
    ] = "-",
    method: Annotated[Literal["exchange"], Option(help="The clustering algorithm.")] = "exchange",
    file_format: Annotated[Literal["tsv"], Option("--format", help="tsv is word<TAB>class.")] = "tsv",
    effort: Annotated[Literal["fast", "normal", "best"], Option(help="How long to search.")] = "normal",
    init: Annotated[str | None, Option(metavar="CLASSES", help="A class file to start from.")] = None,
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Group the words of a text into classes.

    \b
    Example:
      wordkin cluster corpus.txt.gz -c 200 -o classes.tsv
    """
    from wordkin.core.writing import check_destination, output_name

    if as_json and output == "-":
        raise BadParameter(
            "it needs -o FILE, or the classes would share standard output.", param_hint="--json"
        )
    check_destination(output, [*texts, init] if init else texts)
    with Console(quiet) as console:
        result = wordkin.cluster(
            texts,
            classes,
            effort=effort,
            init=init,
            seed=seed,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
    result.save(output)
    assert result.text is not None
    if not quiet:
        say(
            *describe_text(result.text),
            f"Wrote {plural(len(result), 'word')} in {plural(len(result.members), 'class')} to "
            f"{output_name(output)} in {console.seconds:.1f} s. The perplexity is {result.perplexity:.6g}.",
            "Some of the classes:",
            *sample_lines(result, 5),
        )
    if as_json:
        print_json({"classes": len(result.members), "perplexity": result.perplexity, **result.text._asdict()})

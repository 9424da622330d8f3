"""`wordkin cluster`."""

from typing import Annotated, Literal, get_args

from typer import BadParameter, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, say
from wordkin.cli.summaries import describe_text, sample_lines
from wordkin.core.progress import plural

Method = Literal[
    "exchange", "brown", "predictive", "bidirectional", "conditional", "kmeans", "gmm", "agglomerative"
]


def cluster(
    texts: options.Texts,
    classes: Annotated[
        int | None,
        Option("--classes", "-c", metavar="N", help="How many classes.  [default: from the vocabulary size]"),
    ] = None,
    output: options.Output = "-",
    method: Annotated[
        Method, Option(metavar="NAME", help=f"One of {', '.join(get_args(Method))}.")
    ] = "exchange",
    file_format: Annotated[
        options.ClassFormat, Option("--format", help="word<TAB>class, bit strings from a tree, or SRILM's.")
    ] = "tsv",
    effort: Annotated[Literal["fast", "normal", "best"], Option(help="How long to search.")] = "normal",
    spelling: Annotated[
        bool, Option("--spelling", help="Let suffixes, capitals and digits help to place rare words.")
    ] = False,
    init: Annotated[str | None, Option(metavar="CLASSES", help="A class file to start from.")] = None,
    vectors: Annotated[
        str | None, Option(metavar="FILE", help="word2vec or GloVe vectors, for the last three methods.")
    ] = None,
    linkage: Annotated[
        Literal["single", "complete", "average", "centroid"] | None,
        Option(help="For agglomerative.  [default: average]"),
    ] = None,
    metric: Annotated[
        Literal["cosine", "euclidean"] | None, Option(help="For agglomerative.  [default: cosine]")
    ] = None,
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    seed: options.Seed = 0,
    memory: options.Memory = None,
    checkpoint: Annotated[
        str | None, Option(metavar="FILE", help="Save progress here, and go on from it if it exists.")
    ] = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Group the words of a text into classes.

    \b
    Example:
      wordkin cluster corpus.txt.gz -c 200 -o classes.tsv
      wordkin cluster corpus.txt.gz -c 1000 --method brown --format paths -o paths
    """
    from wordkin.clustering.needs import check_tree
    from wordkin.core.destinations import check_destinations
    from wordkin.core.memory import Budget
    from wordkin.core.writing import output_name

    if as_json and output == "-":
        raise BadParameter(
            "it needs -o FILE, or the classes would share standard output.", param_hint="--json"
        )
    check_destinations([output, *filter(None, [checkpoint])], [*texts, init, vectors])
    with Console(quiet) as console:
        if file_format == "paths" and classes:
            check_tree(Budget(memory), classes)
        result = wordkin.cluster(
            texts,
            classes,
            method=method,
            effort=effort,
            init=init,
            spelling=spelling,
            vectors=vectors,
            linkage=linkage,
            metric=metric,
            seed=seed,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            memory=memory,
            checkpoint=checkpoint,
            scheduler=scheduler,
            threads=threads,
            progress=console.progress,
        )
        result.save(output, file_format, progress=console.progress)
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
        figures = {"perplexity": result.perplexity, "model_perplexity": result.model_perplexity}
        print_json({"classes": len(result.members), **figures, **result.text._asdict()})

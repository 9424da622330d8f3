"""`wordkin vectors`: commands that build and search word vectors."""

import sys
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result, printable, say
from wordkin.cli.summaries import describe_text, require_listed
from wordkin.core.progress import plural
from wordkin.vectors.recipe import Recipe, Weight

app = options.command_group(
    """Build word vectors, and list a word's nearest.

    \b
    Example:
      wordkin vectors build corpus.txt -o vectors.txt
      wordkin vectors near vectors.txt Monday
    """
)


@app.command()
def build(
    texts: options.Texts,
    output: options.Output = "-",
    file_format: Annotated[
        Literal["text", "binary"] | None,
        Option("--format", help="Which of word2vec's formats.  [default: binary for FILE.bin, else text]"),
    ] = None,
    window: Annotated[
        int, Option(metavar="N", help="Count neighbours up to N words away. Saved counts allow only 1.")
    ] = Recipe.window,
    sides: Annotated[bool, Option(help="Count left and right neighbours apart.")] = Recipe.sides,
    contexts: Annotated[
        int, Option(metavar="N", help="Tell the N commonest neighbours apart, and pool the others.")
    ] = Recipe.contexts,
    weight: Annotated[Weight, Option(help="Counts, their square roots, or positive PMI.")] = Recipe.weight,
    dimensions: Annotated[
        int, Option("--dimensions", "-d", metavar="N", help="Reduce to N numbers by SVD; 0 is no SVD.")
    ] = Recipe.dimensions,
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Describe each word of a text by its neighbours.

    \b
    Example:
      wordkin vectors build corpus.txt.gz -o vectors.txt
      wordkin vectors build corpus.txt.gz --window 5 --no-sides --weight ppmi -d 200 -o topics.bin
    """
    from wordkin.core.writing import check_destination, output_name

    if output == "-" and as_json:
        raise BadParameter(
            "it needs -o FILE, or the vectors would share standard output.", param_hint="--json"
        )
    if output == "-" and file_format == "binary" and sys.stdout.isatty():
        raise BadParameter("binary vectors need a file or a pipe.", param_hint="-o")
    check_destination(output, texts)
    with Console(quiet) as console:
        vectors = wordkin.build_vectors(
            texts,
            window=window,
            sides=sides,
            contexts=contexts,
            weight=weight,
            dimensions=dimensions,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            threads=threads,
            progress=console.progress,
        )
    vectors.save(output, file_format)
    assert vectors.text is not None
    if not quiet:
        say(
            *describe_text(vectors.text),
            f"Wrote {plural(len(vectors), 'vector')} of {plural(vectors.dimensions, 'number')} to "
            f"{output_name(output)} in {console.seconds:.1f} s.",
        )
    if as_json:
        print_json({"dimensions": vectors.dimensions, **vectors.text._asdict()})


@app.command()
def near(
    vector_file: Annotated[
        str, Argument(metavar="VECTORS", help="A word2vec or GloVe file; - is standard input.")
    ],
    words: Annotated[list[str], Argument(metavar="WORD...", help="The words to look up.")],
    top: Annotated[int, Option(metavar="N", min=1, help="Neighbours to list for each word.")] = 10,
    encoding: Annotated[str, Option(metavar="NAME", help="The encoding of the file's words.")] = "utf-8",
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """List the words nearest to a word, as word<TAB>neighbour<TAB>cosine.

    \b
    Example:
      wordkin vectors near vectors.txt Monday green --top 5
    """
    from wordkin.core.reading import display_name

    with Console(quiet) as console:
        vectors = wordkin.read_vectors(vector_file, encoding=encoding, progress=console.progress)
    require_listed(words, vectors, display_name(vector_file))
    nearest = {word: vectors.near(word, top) for word in words}
    if as_json:
        print_json({word: dict(neighbours) for word, neighbours in nearest.items()})
    else:
        print_result(
            f"{printable(word)}\t{printable(other)}\t{cosine:z.4f}"
            for word, neighbours in nearest.items()
            for other, cosine in neighbours
        )

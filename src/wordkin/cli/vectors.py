"""The commands of `wordkin vectors`, which build and search word vectors."""

import sys
from typing import Annotated, Any

import click

import wordkin
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_result, say
from wordkin.cli.options import Json, Output, Quiet, texts_or_counts
from wordkin.cli.summaries import describe_text, require_listed
from wordkin.core.errors import printable
from wordkin.core.options import Option
from wordkin.core.progress import plural
from wordkin.vectors.options import BuildVectorsOptions, NeighbourCount, ReadVectorsOptions, VectorFormat

VectorFileFormat = Annotated[
    VectorFormat | None,
    Option(
        "Which of word2vec's formats to write.",
        default_in_words="binary for FILE.bin, else text",
        flags=("--format",),
    ),
]


@click.group(cls=Group)
def vectors() -> None:
    """Build word vectors, and list a word's nearest.

    \b
    Example:
      wordkin vectors build corpus.txt -o vectors.txt
      wordkin vectors near vectors.txt Monday
    """


@vectors.command()
@texts_or_counts
@options_from(BuildVectorsOptions, output=Output, file_format=VectorFileFormat, as_json=Json, quiet=Quiet)
def build(
    texts: list[str],
    output: str,
    file_format: VectorFormat | None,
    as_json: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Describe each word of a text by its neighbours.

    \b
    Example:
      wordkin vectors build corpus.txt.gz -o vectors.txt
      wordkin vectors build corpus.txt.gz --window 5 --no-sides --weight ppmi -d 200 -o topics.bin
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    if output == "-" and as_json:
        cause = "it needs -o FILE, or the vectors would share standard output."
        raise click.BadParameter(cause, param_hint="--json")
    if output == "-" and file_format == "binary" and sys.stdout.isatty():
        raise click.BadParameter("binary vectors need a file or a pipe.", param_hint="-o")
    check_destination(output, [*texts, *tokenizer_files(options)])
    with Console(quiet) as console:
        built = wordkin.build_vectors(texts, progress=console.progress, **options)
    built.save(output, file_format)
    assert built.text is not None
    if not quiet:
        say(
            *describe_text(built.text),
            f"Wrote {plural(len(built), 'vector')} of {plural(built.dimensions, 'number')} to "
            f"{output_name(output)} in {console.seconds:.1f} s.",
        )
    if as_json:
        print_json({"dimensions": built.dimensions, **built.text._asdict()})


@vectors.command()
@argument("vector_file", "VECTORS", "A word2vec or GloVe file; - is standard input.")
@argument("words", "WORD...", "The words to look up.")
@options_from(ReadVectorsOptions, top=NeighbourCount, as_json=Json, quiet=Quiet)
def near(vector_file: str, words: list[str], top: int, as_json: bool, quiet: bool, **options: Any) -> None:
    """List the words nearest to a word, as word<TAB>neighbour<TAB>cosine.

    \b
    Example:
      wordkin vectors near vectors.txt Monday green --top 5
    """
    from wordkin.core.reading import display_name

    if top < 1:  # The library would say so only after reading the whole file.
        raise click.BadParameter("it must be 1 or more.", param_hint="--top")
    with Console(quiet) as console:
        word_vectors = wordkin.read_vectors(vector_file, progress=console.progress, **options)
    require_listed(words, word_vectors, display_name(vector_file))
    nearest = {word: word_vectors.near(word, top) for word in words}
    if as_json:
        print_json({word: dict(neighbours) for word, neighbours in nearest.items()})
    else:
        print_result(
            f"{printable(word)}\t{printable(other)}\t{cosine:z.4f}"
            for word, neighbours in nearest.items()
            for other, cosine in neighbours
        )

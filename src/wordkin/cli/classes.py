"""`wordkin classes`: commands that work on a class file."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import wordkin
from wordkin.cli import report, reshape
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.summaries import class_lines, require_listed
from wordkin.core.progress import log, plural

app = options.command_group(
    "Work with class files. They may be wordkin's, mkcls's, wcluster's or clustercat's."
)

_FIGURES = {
    "classes": "classes              {:,}",
    "unlisted": "unlisted words       {:,}",
    "perplexity": "training perplexity  {:.2f}",
    "mutual_information": "mutual information   {:.4f} bits",
    "heldout_perplexity": "held-out perplexity  {:.2f}",
    "many_to_one": "many-to-one          {:.2f}%",
    "v_measure": "V-measure            {:.2f}%",
    "gold_unlisted": "unlisted gold tokens {:.2f}%",
}


@app.command()
def score(
    class_file: options.ClassFile,
    texts: options.TrainingTexts = None,
    heldout: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Other text to take the perplexity of. May be repeated."),
    ] = None,
    gold: Annotated[
        list[str] | None, Option(metavar="CONLLU", help="UPOS tags to compare with. May be repeated.")
    ] = None,
    min_count: options.MinCount = None,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Measure classes by perplexity and against parts of speech.

    \b
    Example:
      wordkin classes score classes.tsv corpus.txt --heldout dev.txt --gold treebank.conllu
    """
    with Console(quiet) as console:
        scores = wordkin.score_classes(
            class_file,
            texts or None,
            heldout=heldout or None,
            gold=gold or None,
            min_count=min_count,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
    figures = {name: figure for name, figure in asdict(scores).items() if figure is not None}
    if as_json:
        print_json(figures)
    else:
        print_result(_FIGURES[name].format(figure) for name, figure in figures.items())


@app.command()
def show(
    class_file: options.ClassFile,
    words: Annotated[
        list[str] | None, Argument(metavar="[WORD]...", help="Show only the classes of these words.")
    ] = None,
    top: Annotated[
        int | None,
        Option(
            metavar="N", min=0, help="Words to show of each class; 0 is all.  [default: 10; all for a WORD]"
        ),
    ] = None,
    encoding: Annotated[
        str, Option("--classes-encoding", "--encoding", metavar="NAME", help="That of the class file.")
    ] = "utf-8",
    as_is: options.AsIs = False,
    as_json: options.Json = False,
) -> None:
    """List all classes, or a word's kin.

    \b
    Example:
      wordkin classes show classes.tsv Monday
    """
    classes = wordkin.read_classes(class_file, encoding=encoding, as_is=as_is)
    require_listed(words or [], classes, class_file)
    numbers = [classes[word] for word in words] if words else list(classes.members)
    if as_json:
        print_json({classes.label(number): classes.members[number][: top or None] for number in numbers})
    else:
        print_result(class_lines(classes, numbers, (0 if words else 10) if top is None else top))


@app.command()
def apply(
    class_file: options.ClassFile,
    texts: options.InputTexts = None,
    output: options.Output = "-",
    unknown: Annotated[str, Option(metavar="LABEL", help="What a word with no class becomes.")] = "<unk>",
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Replace each word of a text with its class.

    \b
    Example:
      wordkin classes apply classes.tsv corpus.txt -o corpus.classes.txt
    """
    with Console(quiet) as console:
        tokens, unknowns = wordkin.apply_classes(
            class_file,
            texts or "-",
            output,
            unknown=unknown,
            lowercase=lowercase,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            progress=console.progress,
        )
        log.info(
            f"Replaced {plural(tokens, 'token')}, of which {unknowns:,} had no class and became {unknown}."
        )


for command in reshape.cut, reshape.extend, report.report:
    app.command()(command)

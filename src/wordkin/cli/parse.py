"""`wordkin parse`."""

from typing import Annotated, Literal

from typer import Argument, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.summaries import table_lines
from wordkin.core.progress import log, plural

app = options.command_group(
    """Train and use dependency parsers.

    \b
    Example:
      wordkin parse train train.conllu --unlabeled corpus.txt -o parser.model
      wordkin parse predict parser.model new.txt
    """
)

Model = Annotated[str, Argument(metavar="MODEL", help="A parser.")]
Trees = Annotated[list[str], Argument(metavar="CONLLU...", help="Trees, in CoNLL-U.")]
Retag = Annotated[bool, Option("--retag", help="Ignore the input's tags, and use the parser's own.")]


@app.command()
def train(
    files: Trees,
    output: options.ModelOutput,
    order: Annotated[int, Option(metavar="1|2", help="Edges alone, or siblings and grandparents too.")] = 2,
    decode: Annotated[
        Literal["auto", "eisner", "mst"],
        Option(help="eisner never crosses edges. auto follows the treebank."),
    ] = "auto",
    unlabeled: options.Unlabeled = None,
    classes: options.ClassFiles = None,
    epochs: Annotated[
        int | None, Option(metavar="N", help="Passes for each order.  [default: 3 and 5]")
    ] = None,
    tokenize: options.TokenizeUnlabeled = None,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    classes_encoding: options.ClassesEncoding = "utf-8",
    seed: options.Seed = 0,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Train a parser, and its tagger, on a treebank and any raw text.

    \b
    Example:
      wordkin parse train train.conllu -o parser.model
    """
    from wordkin.core.writing import check_destination, output_name

    options.check_binary_output(output, is_shared=False)
    check_destination(output, [*files, *(unlabeled or []), *(classes or [])])
    with Console(quiet) as console:
        parser = wordkin.train_parser(
            files,
            order=order,
            decode=decode,
            classes=classes or (),
            unlabeled=unlabeled or None,
            epochs=epochs,
            seed=seed,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            classes_encoding=classes_encoding,
            threads=threads,
            progress=console.progress,
        )
        parser.save(output)
        log.info(f"Wrote the parser to {output_name(output)} in {console.seconds:.1f} s.")


@app.command()
def predict(
    model_file: Model,
    files: Annotated[
        list[str] | None,
        Argument(metavar="[INPUT]...", help="CoNLL-U or plain text.  [default: standard input]"),
    ] = None,
    output: options.Output = "-",
    file_format: Annotated[
        Literal["conllu", "tree"], Option("--format", help="CoNLL-U, or a drawing.")
    ] = "conllu",
    input_format: Annotated[
        Literal["conllu", "columns", "text"] | None,
        Option(help="The input's layout.  [default: as it looks]"),
    ] = None,
    retag: Retag = False,
    confidence: Annotated[bool, Option("--confidence", help="Add each edge's probability to MISC.")] = False,
    tokenize: options.TokenizeAsTrained = None,
    word_column: options.WordColumn = None,
    sentence_column: options.SentenceColumn = None,
    header: options.Header = None,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Give each word a head and a relation.

    \b
    Example:
      wordkin parse predict parser.model test.conllu -o parsed.conllu
      echo "The cat naps." | wordkin parse predict parser.model --format tree
    """
    from wordkin.core.writing import check_destination
    from wordkin.parsing.model import read_parser

    check_destination(output, [model_file, *(files or "-")])
    with Console(quiet) as console:
        words = read_parser(model_file).predict(
            files or "-",
            output,
            format=file_format,
            input_format=input_format,
            retag=retag,
            confidence=confidence,
            word_column=word_column,
            sentence_column=sentence_column,
            header=header,
            tokenize=tokenize,
            as_is=as_is,
            encoding=encoding,
            threads=threads,
            progress=console.progress,
        )
        log.info(f"Parsed {plural(words, 'word')} in {console.seconds:.1f} s.")


@app.command("eval")
def evaluate(
    model_file: Model,
    files: Trees,
    retag: Retag = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Measure the shares of right heads (UAS), and of right heads and relations (LAS).

    \b
    Example:
      wordkin parse eval parser.model test.conllu --retag
    """
    from wordkin.core.reading import check_inputs
    from wordkin.parsing.model import read_parser

    check_inputs([model_file, *files])
    with Console(quiet):
        parser = read_parser(model_file)
        if as_json:
            print_json(
                parser.evaluate(files, retag=retag, as_is=as_is, encoding=encoding, threads=threads)._asdict()
            )
            return
        if retag:
            given = None
            own = parser.evaluate(files, retag=True, as_is=as_is, encoding=encoding, threads=threads)
        else:
            given, own = parser.evaluate_both_ways(files, as_is=as_is, encoding=encoding, threads=threads)
    rows = [["tags", "UAS", "LAS", "UPOS"]]
    if given:
        rows.append(["the file's", f"{given.uas:.2f}%", f"{given.las:.2f}%", "given"])
    rows.append(["the parser's own", f"{own.uas:.2f}%", f"{own.las:.2f}%", f"{own.upos:.2f}%"])
    print_result([*table_lines(rows), plural(own.tokens, "word")])

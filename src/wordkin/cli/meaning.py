"""`wordkin meaning`."""

from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_json, print_result, printable
from wordkin.core.progress import log

app = options.command_group(
    """From a sentence to its logical form and its answer.

    \b
    Example:
      wordkin meaning examples pond
      wordkin meaning parse pond/pond.fcfg -s "who swallowed a goldfish" --model pond/pond.val
    """
)

_MODEL_HELP = "A .val file, or a folder with a CSV file for each relation."
Header = Annotated[
    bool | None,
    Option("--header/--no-header", show_default=False, help="Whether a model's CSV files start with one."),
]
Unicode = Annotated[bool, Option("--unicode", help="Write terms with λ, ∃ and ∧.")]
FileEncoding = Annotated[str, Option(metavar="NAME", help="The encoding of the files.")]


@app.command()
def parse(
    grammar_file: Annotated[str, Argument(metavar="GRAMMAR", help="A CFG, FCFG, TAG or CCG lexicon.")],
    files: Annotated[
        list[str] | None,
        Argument(metavar="[SENTENCES]...", help="A sentence on each line.  [default: standard input]"),
    ] = None,
    sentences: Annotated[
        list[str] | None, Option("--sentence", "-s", metavar="TEXT", help="Parse this. May be repeated.")
    ] = None,
    count: Annotated[bool, Option("--count", help="Print only each line's number of parses.")] = False,
    trees: Annotated[bool, Option("--trees", help="Print derivations.")] = False,
    model: Annotated[str | None, Option(metavar="FILE", help=f"Answer in this model. {_MODEL_HELP}")] = None,
    limit: Annotated[int, Option(metavar="N", min=1, help="The most meanings or trees for a line.")] = 10_000,
    output: options.Output = "-",
    header: Header = None,
    unicode: Unicode = False,
    lowercase: options.Lowercase = False,
    tokenize: options.Tokenize = False,
    as_is: options.AsIs = False,
    encoding: FileEncoding = "utf-8",
    quiet: options.Quiet = False,
    as_json: Annotated[bool, Option("--json", help="Print a JSON object for each line.")] = False,
) -> None:
    """Print each sentence's meanings, or its trees if the grammar gives none.

    \b
    Example:
      wordkin meaning parse grammar.fcfg sentences.txt --count
      wordkin meaning parse lexicon.ccg -s "Ann buys and Bob sells shares" --trees
    """
    from wordkin.cli.readings import Options, Reporter, sentences_of
    from wordkin.core.writing import check_destination
    from wordkin.semantics.worlds.reading import files_of
    from wordkin.text.tokenizing import TextSettings

    if count and (trees or model):
        raise BadParameter("it prints only numbers, so drop --trees and --model.", param_hint="--count")
    files = files or ([] if sentences else ["-"])
    check_destination(output, [grammar_file, *files, *(files_of(model) if model else [])])
    with Console(quiet):
        grammar = wordkin.read_grammar(grammar_file, encoding, as_is=as_is)
        if model and not grammar.has_meanings:
            raise BadParameter(f"{grammar_file} gives no meanings to check.", param_hint="--model")
        world = wordkin.read_world(model, header=header, as_is=as_is, encoding=encoding) if model else None
        reporter = Reporter(grammar, world, Options(count, trees, as_json, unicode, limit, as_is))
        reporter.write(
            sentences_of(sentences or [], files, encoding, TextSettings(lowercase, tokenize), as_is), output
        )
    if reporter.failures and not reporter.successes and not count:
        raise Exit(1)


@app.command()
def reduce(
    term: Annotated[str, Argument(metavar="TERM", help="Put -- before one that starts with a minus.")],
    with_type: Annotated[bool, Option("--type", help="Print the result's type on a second line.")] = False,
    steps: Annotated[int, Option(metavar="N", help="Give up after so many.")] = 1_000_000,
    unicode: Unicode = False,
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    r"""Reduce a lambda term.

    Example:

      wordkin meaning reduce '(\P.P(ann))(\x.run(x))'
    """
    from wordkin.semantics.logic.reading import warn_of_free_variables

    with Console(quiet):
        written = wordkin.read_term(term)
        reduced = written.reduce(steps)
        result = {"term": reduced.text(unicode)} | ({"type": reduced.type()} if with_type else {})
        warn_of_free_variables(written, "the term")
    if as_json:
        print_json(result)
    else:
        print_result(map(printable, result.values()))


@app.command()
def check(
    model: Annotated[str, Argument(metavar="MODEL", help=_MODEL_HELP)],
    formula: Annotated[str, Argument(metavar="FORMULA", help="Put -- before one that starts with a minus.")],
    header: Header = None,
    as_is: options.AsIs = False,
    encoding: FileEncoding = "utf-8",
    quiet: options.Quiet = False,
    as_json: options.Json = False,
) -> None:
    """Print true or false, or the entities that satisfy a predicate.

    \b
    Example:
      wordkin meaning check pond.val 'all x.(heron(x) -> exists y.see(x,y))'
    """
    from wordkin.cli.readings import answer_lines, plain_answer

    with Console(quiet):
        term = wordkin.read_term(formula)
        answer = wordkin.read_world(model, header=header, as_is=as_is, encoding=encoding).check(term)
    if as_json:
        print_json({"answer": plain_answer(answer)})
    else:
        print_result(answer_lines(answer))


@app.command()
def examples(folder: Annotated[str, Argument(metavar="DIR")], quiet: options.Quiet = False) -> None:
    """Copy a small grammar of each kind, and a model, into a folder.

    \b
    Example:
      wordkin meaning examples pond
    """
    from importlib.resources import files
    from pathlib import Path

    from wordkin.core.writing import make_folder, write_file

    originals = (files("wordkin.semantics") / "examples").iterdir()
    contents = {Path(folder, original.name): original.read_bytes() for original in originals}
    for file, content in contents.items():
        if file.exists() and file.read_bytes() != content:
            raise wordkin.OutputError(f"{file}: it would be overwritten. Choose another folder.")
    make_folder(Path(folder))
    for file, content in contents.items():
        write_file(file, content)
    with Console(quiet):
        log.info(f"Wrote {', '.join(sorted(map(str, contents)))}.")

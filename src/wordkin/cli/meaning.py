"""The commands `wordkin meaning ...`."""

from typing import Annotated, Any, cast

import click

import wordkin
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.flags import with_flags
from wordkin.cli.options import Json, Output, Quiet
from wordkin.core.errors import printable
from wordkin.core.options import Option, declarations_in
from wordkin.semantics.grammars.options import GrammarPredictOptions
from wordkin.semantics.logic.options import ReductionSteps, Unicode
from wordkin.semantics.worlds.options import WorldOptions

Sentences = Annotated[
    list[str], Option("Parse this sentence.", (), metavar="TEXT", flags=("--sentence", "-s"), repeats=True)
]
WithType = Annotated[bool, Option("Print the result's type on a second line.", False, flags=("--type",))]

_MINUS_HINT = "Put -- before one that starts with a minus."


@click.group(cls=Group)
def meaning() -> None:
    """Turn sentences into logical forms, and find their answers.

    \b
    Example:
      wordkin meaning examples pond
      wordkin meaning parse pond/pond.fcfg -s "who swallowed a goldfish" --model pond/pond.val
    """


@meaning.command()
@argument("grammar_file", "GRAMMAR", "A context-free grammar, a tree-adjoining grammar or a CCG lexicon.")
@argument("files", "[SENTENCES]...", "Text with a sentence on each line.  [default: standard input]")
@options_from(GrammarPredictOptions, sentences=Sentences, output=Output, quiet=Quiet)
def parse(
    grammar_file: str, files: list[str], sentences: list[str], output: str, quiet: bool, **given: Any
) -> None:
    """Print each sentence's meanings, or its trees if it has none.

    \b
    Example:
      wordkin meaning parse grammar.fcfg sentences.txt --count
      wordkin meaning parse grammar.pcfg sentences.txt --limit 1
      wordkin meaning parse lexicon.ccg -s "Ann buys and Bob sells shares" --trees
    """
    from wordkin.core.writing import check_destination
    from wordkin.semantics.grammars.sentences import words_of_line
    from wordkin.semantics.grammars.writing import check_output_options, files_of_model, write_parses

    options = cast(GrammarPredictOptions, given)
    if not files and not sentences:
        files = ["-"]
    check_destination(output, [grammar_file, *files, *files_of_model(options)])
    with Console(quiet):
        grammar = wordkin.read_grammar(grammar_file, options["encoding"], as_is=options["as_is"])
        try:
            check_output_options(options, grammar)
        except wordkin.InputError as error:
            raise click.UsageError(with_flags(str(error), declarations_in(GrammarPredictOptions))) from None
        totals = write_parses(grammar, [*map(words_of_line, sentences), *files], output, options)
    if totals.failed and not totals.parsed and not options["count"]:
        raise click.exceptions.Exit(1)


@meaning.command()
@argument("term", "TERM", f"A lambda term. {_MINUS_HINT}")
@options_from(with_type=WithType, steps=ReductionSteps, unicode=Unicode, as_json=Json, quiet=Quiet)
def reduce(term: str, with_type: bool, steps: int | None, unicode: bool, as_json: bool, quiet: bool) -> None:
    """Reduce a lambda term.

    \b
    Example:
      wordkin meaning reduce '(\\P.P(ann))(\\x.run(x))'
    """
    from wordkin.semantics.logic.reading import warn_of_free_variables

    with Console(quiet):
        written = wordkin.read_term(term)
        reduced = written.reduce(steps)
        result = {"term": reduced.text(unicode)}
        if with_type:
            result["type"] = reduced.type()
        warn_of_free_variables(written.root, "the term")
    if as_json:
        print_json(result)
    else:
        print_result(map(printable, result.values()))


@meaning.command()
@argument("model", "MODEL", "A .val file, a table with a row for each entity, or a folder of tables.")
@argument("formula", "FORMULA", f"A formula, a predicate or a count. {_MINUS_HINT}")
@options_from(WorldOptions, as_json=Json, quiet=Quiet)
def check(model: str, formula: str, as_json: bool, quiet: bool, **options: Any) -> None:
    """Print true or false, a count, or the entities that satisfy a predicate.

    \b
    Example:
      wordkin meaning check pond.val 'all x.(heron(x) -> exists y.see(x,y))'
      wordkin meaning check cities.csv 'count x.(city(x) & population(x) > 1000000)'
    """
    from wordkin.semantics.worlds.answers import answer_lines, sorted_answer

    with Console(quiet):
        term = wordkin.read_term(formula)
        answer = wordkin.read_world(model, **options).check(term)
    if as_json:
        print_json({"answer": sorted_answer(answer)})
    else:
        print_result(answer_lines(answer))


@meaning.command()
@argument("folder", "DIR", "The folder, which is made if it does not exist.")
@options_from(quiet=Quiet)
def examples(folder: str, quiet: bool) -> None:
    """Copy a small grammar of each kind, and a model, into a folder.

    \b
    Example:
      wordkin meaning examples pond
    """
    with Console(quiet):
        wordkin.copy_example_grammars(folder)

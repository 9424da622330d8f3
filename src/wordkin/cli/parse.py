"""The commands `wordkin parse train`, `predict` and `eval`."""

from collections.abc import Iterator
from typing import Any

import click

import wordkin
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_page, print_result
from wordkin.cli.evaluations import as_json_value, confusion_lines, mistake_lines
from wordkin.cli.options import Json, ModelOutput, Output, Quiet, TextOrPage, check_binary_output, wants_page
from wordkin.cli.summaries import match_lines, table_lines
from wordkin.core.progress import log, plural
from wordkin.parsing.options import ParserEvaluationOptions, ParserPredictionOptions, ParserTrainingOptions

_TITLE, _GIVEN_TAGS, _OWN_TAGS = "Scores of the parser", "With the file's tags", "With the parser's own tags"

_parser_file = argument("model_file", "MODEL", "A parser.")
_treebank_files = argument("files", "CONLLU...", "Trees, in CoNLL-U.")


@click.group(cls=Group)
def parse() -> None:
    """Train and use dependency parsers.

    \b
    Example:
      wordkin parse train train.conllu --unlabeled corpus.txt -o parser.model
      wordkin parse predict parser.model new.txt
    """


@parse.command()
@_treebank_files
@options_from(ParserTrainingOptions, output=ModelOutput, quiet=Quiet)
def train(files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Train a parser, and its tagger, on a treebank and any raw text.

    \b
    Example:
      wordkin parse train train.conllu -o parser.model
      wordkin parse train train.conllu --dev dev.conllu -o parser.model
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    check_binary_output(output, is_shared=False)
    other_inputs = (path for name in ("unlabeled", "classes", "dev") for path in options[name] or ())
    check_destination(output, [*files, *other_inputs, *tokenizer_files(options)])
    with Console(quiet) as console:
        wordkin.train_parser(files, progress=console.progress, **options).save(output)
        log.info(f"Wrote the parser to {output_name(output)} in {console.seconds:.1f} s.")


@parse.command()
@_parser_file
@argument("files", "[INPUT]...", "CoNLL-U or plain text.  [default: standard input]")
@options_from(ParserPredictionOptions, output=Output, quiet=Quiet)
def predict(model_file: str, files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Give each word a head and a relation.

    \b
    Example:
      wordkin parse predict parser.model test.conllu -o parsed.conllu
      echo "The cat naps." | wordkin parse predict parser.model --format tree
      wordkin parse predict parser.model unlabelled.txt --to-label 50 -o to-correct.conllu
    """
    from wordkin.core.writing import check_destination
    from wordkin.parsing.model import read_parser

    files = files or ["-"]
    check_destination(output, [model_file, *files])
    with Console(quiet) as console:
        words = read_parser(model_file).predict(files, output, progress=console.progress, **options)
        log.info(f"Parsed {plural(words, 'word')} in {console.seconds:.1f} s.")


@parse.command("eval")
@_parser_file
@_treebank_files
@options_from(ParserEvaluationOptions, as_json=Json, printed_format=TextOrPage, quiet=Quiet)
def evaluate(
    model_file: str,
    files: list[str],
    retag: bool,
    as_json: bool,
    printed_format: str,
    quiet: bool,
    **options: Any,
) -> None:
    """Measure right heads (UAS) and relations (LAS), and show where the parser fails.

    \b
    Example:
      wordkin parse eval parser.model test.conllu --retag
      wordkin parse eval parser.model test.conllu --errors --top 20
    """
    from wordkin.core.reading import check_inputs
    from wordkin.parsing.model import read_parser

    as_page = wants_page(printed_format, as_json)
    check_inputs([model_file, *files])
    with Console(quiet):
        parser = read_parser(model_file)
        if as_page and retag:
            print_page(_TITLE, _OWN_TAGS, parser.evaluate(files, retag=True, **options))
        elif as_page:
            given, own = parser.evaluate_both_ways(files, **options)
            print_page(_TITLE, *([_GIVEN_TAGS, given] if given else []), _OWN_TAGS, own)
        elif as_json:
            print_json(as_json_value(parser.evaluate(files, retag=retag, **options)))
        elif retag:
            print_result(_score_lines(given=None, own=parser.evaluate(files, retag=True, **options)))
        else:
            print_result(_score_lines(*parser.evaluate_both_ways(files, **options)))


def _score_lines(given: "wordkin.ParserScores | None", own: "wordkin.ParserScores") -> Iterator[str]:
    rows = [["tags", "UAS", "LAS", "UPOS"]]
    if given:
        rows.append(["the file's", f"{given.uas:.2f}%", f"{given.las:.2f}%", "given"])
    rows.append(["the parser's own", f"{own.uas:.2f}%", f"{own.las:.2f}%", f"{own.upos:.2f}%"])
    yield from [*table_lines(rows), plural(own.tokens, "word"), ""]
    if given:
        yield from ["The rest is with the file's tags. --retag shows it with the parser's own.", ""]
    scores = given or own
    yield from [*match_lines("relation", scores.by_relation.items()), "", *confusion_lines(scores.confusion)]
    yield from mistake_lines(scores.errors)

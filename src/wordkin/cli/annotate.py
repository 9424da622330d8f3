"""The commands `wordkin annotate train`, `predict` and `eval`."""

from typing import Any

import click

import wordkin
from wordkin.annotation.options import (
    AnnotatorEvaluationOptions,
    AnnotatorPredictionOptions,
    AnnotatorTrainingOptions,
)
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_page, print_result
from wordkin.cli.options import Json, ModelOutput, Output, Quiet, TextOrPage, check_binary_output, wants_page
from wordkin.cli.summaries import table_lines
from wordkin.core.progress import log, plural

_annotator_file = argument("model_file", "MODEL", "An annotator.")


@click.group(cls=Group)
def annotate() -> None:
    """Analyse raw text: words, lemmas, tags, trees and entities.

    \b
    Example:
      wordkin annotate train train.conllu -o en.model
      wordkin annotate predict en.model book.txt -o book.conllu
    """


@annotate.command()
@argument("files", "TREEBANK...", "CoNLL-U, or text with a sentence of spaced words on each line.")
@options_from(AnnotatorTrainingOptions, output=ModelOutput, quiet=Quiet)
def train(files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Train an annotator of all that a treebank has.

    \b
    Example:
      wordkin annotate train train.conllu --entities names.tsv --unlabeled corpus.txt -o en.model
    """
    from wordkin.core.writing import check_destination, output_name

    check_binary_output(output, is_shared=False)
    other_inputs = (
        path for name in ("entities", "unlabeled", "classes", "gazetteer") for path in options[name] or ()
    )
    vectors = [options["vectors"]] if options["vectors"] else []
    check_destination(output, [*files, *other_inputs, *vectors])
    with Console(quiet) as console:
        annotator = wordkin.train_annotator(files, progress=console.progress, **options)
        annotator.save(output)
        log.info(f"It finds {', '.join(['sentences', 'words', *annotator.columns])}.")
        log.info(f"Wrote the annotator to {output_name(output)} in {console.seconds:.1f} s.")


@annotate.command()
@_annotator_file
@argument("files", "[TEXT]...", "Raw prose, or CoNLL-U with empty columns.  [default: standard input]")
@options_from(AnnotatorPredictionOptions, output=Output, quiet=Quiet)
def predict(model_file: str, files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Find the sentences and words of raw text, and analyse them.

    \b
    Example:
      wordkin annotate predict en.model book.txt -o book.conllu
      echo "The cat naps. Ann sings." | wordkin annotate predict en.model --format json
    """
    from wordkin.annotation.model import read_annotator
    from wordkin.core.writing import check_destination

    files = files or ["-"]
    check_destination(output, [model_file, *files])
    with Console(quiet) as console:
        words = read_annotator(model_file).predict(files, output, progress=console.progress, **options)
        log.info(f"Annotated {plural(words, 'word')} in {console.seconds:.1f} s.")


@annotate.command("eval")
@_annotator_file
@argument("files", "GOLD...", "The right analysis, as CoNLL-U, columns of entities or segmented text.")
@options_from(AnnotatorEvaluationOptions, as_json=Json, printed_format=TextOrPage, quiet=Quiet)
def evaluate(
    model_file: str, files: list[str], as_json: bool, printed_format: str, quiet: bool, **options: Any
) -> None:
    """Analyse a treebank's raw text, and score that as the official scorer does.

    \b
    Example:
      wordkin annotate eval en.model test.conllu
    """
    from wordkin.annotation.evaluation import named_scores, of_filled_columns
    from wordkin.annotation.model import read_annotator
    from wordkin.core.reading import check_inputs

    as_page = wants_page(printed_format, as_json)
    check_inputs([model_file, *files])
    with Console(quiet):
        annotator = read_annotator(model_file)
        scores = annotator.evaluate(files, **options)
        shown = of_filled_columns(scores, annotator.columns)
        if as_page:
            print_page("Scores of the annotator", shown)
        elif as_json:
            print_json(scores._asdict())
        else:
            rows = [[name, f"{f1:.2f}"] for name, f1 in named_scores(shown).items()]
            print_result([*table_lines([["", "F1"], *rows]), plural(scores.gold_words, "word")])

"""The commands under `wordkin classify`."""

from collections.abc import Iterator
from typing import Any

import click

import wordkin
from wordkin.classification.options import (
    ClassifierEvaluationOptions,
    ClassifierOptions,
    ClassifyFilesOptions,
    TopFeatures,
)
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_page, print_result
from wordkin.cli.evaluations import as_json_value, confusion_lines, feature_lines, mistake_lines
from wordkin.cli.options import Json, ModelOutput, Output, Quiet, TextOrPage, check_binary_output, wants_page
from wordkin.cli.summaries import match_lines, table_lines
from wordkin.core.progress import log, plural

_model_file = argument("model_file", "MODEL", "A classifier.")
_labelled_data = argument(
    "data", "DATA...", "label<TAB>text rows, a table with a header, fastText's format, or JSON Lines."
)


@click.group(cls=Group)
def classify() -> None:
    """Train and use text classifiers.

    \b
    Example:
      wordkin classify train reviews.tsv -o reviews.model
      wordkin classify predict reviews.model new.txt
    """


@classify.command()
@_labelled_data
@options_from(ClassifierOptions, output=ModelOutput, quiet=Quiet)
def train(data: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Train a classifier on labelled texts, and on any raw text.

    \b
    Example:
      wordkin classify train reviews.tsv -o reviews.model
      wordkin classify train tickets.csv --label-column queue --text-column body -o tickets.model
      wordkin classify train articles.csv --label-separator ';' -o topics.model
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    check_binary_output(output, is_shared=False)
    other_inputs = (path for name in ("unlabeled", "classes", "dev") for path in options[name] or ())
    check_destination(output, [*data, *other_inputs, *tokenizer_files(options)])
    with Console(quiet) as console:
        wordkin.train_classifier(data, progress=console.progress, **options).save(output)
        log.info(f"Wrote the classifier to {output_name(output)} in {console.seconds:.1f} s.")


@classify.command()
@_model_file
@argument("files", "[INPUT]...", "A text on each line, a table, or JSON Lines.  [default: standard input]")
@options_from(ClassifyFilesOptions, output=Output, quiet=Quiet)
def predict(model_file: str, files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Print a label for each line, or for each row of a table.

    \b
    Example:
      wordkin classify predict reviews.model new.txt -o labels.txt
      echo "A fine film." | wordkin classify predict reviews.model --confidence
      wordkin classify predict reviews.model new.jsonl --field text
      wordkin classify predict reviews.model new.txt --to-label 50
    """
    from wordkin.classification.model import read_classifier
    from wordkin.core.writing import check_destination

    files = files or ["-"]
    check_destination(output, [model_file, *files])
    with Console(quiet):
        read_classifier(model_file).predict(files, output, **options)


@classify.command("eval")
@_model_file
@_labelled_data
@options_from(ClassifierEvaluationOptions, as_json=Json, printed_format=TextOrPage, quiet=Quiet)
def evaluate(
    model_file: str, data: list[str], as_json: bool, printed_format: str, quiet: bool, **options: Any
) -> None:
    """Measure accuracy, and show which labels are confused.

    \b
    Example:
      wordkin classify eval reviews.model test.tsv
      wordkin classify eval reviews.model test.tsv --errors --top 20
    """
    from wordkin.classification.model import read_classifier
    from wordkin.core.reading import check_inputs

    as_page = wants_page(printed_format, as_json)
    check_inputs([model_file, *data])
    with Console(quiet):
        scores = read_classifier(model_file).evaluate(data, **options)
    if as_page:
        print_page("Scores of the classifier", scores)
    elif as_json:
        print_json(as_json_value(scores))
    else:
        print_result(_score_lines(scores))


def _score_lines(scores: "wordkin.ClassifierScores") -> Iterator[str]:
    yield f"accuracy  {scores.accuracy:6.2f}% of {plural(scores.texts, 'text')}"
    yield f"mean F1   {scores.f1:6.2f}%"
    if scores.micro_f1 is not None:
        yield f"micro F1  {scores.micro_f1:6.2f}%"
    yield from ["", *match_lines("label", scores.by_label.items()), ""]
    yield from confusion_lines(scores.confusion)
    yield from mistake_lines(scores.errors)


@classify.command()
@_model_file
@argument("text", "[TEXT]", "A text itself, in quotation marks.  [default: the whole model]")
@options_from(top=TopFeatures, as_json=Json, quiet=Quiet)
def explain(model_file: str, text: str | None, top: int, as_json: bool, quiet: bool) -> None:
    """List the most informative features, of the model or of one text.

    \b
    Example:
      wordkin classify explain reviews.model
      wordkin classify explain reviews.model "Dull, and far too long."
    """
    from wordkin.classification.model import read_classifier

    with Console(quiet):
        classifier = read_classifier(model_file)
        features = classifier.explain(text, top)
    probabilities = {} if text is None else classifier.probabilities(text)
    if as_json:
        print_json({"probabilities": probabilities, "clues": [each._asdict() for each in features]})
        return
    lines = []
    if text:
        lines += [*table_lines([label, f"{share:.4f}"] for label, share in probabilities.items()), ""]
    print_result([*lines, *feature_lines(features)])

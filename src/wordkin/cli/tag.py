"""The commands `wordkin tag train`, `predict`, `eval` and `explain`."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

import wordkin
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_page, print_result
from wordkin.cli.evaluations import as_json_value, confusion_lines, feature_lines, mistake_lines
from wordkin.cli.options import Json, ModelOutput, Output, Quiet, TextOrPage, check_binary_output, wants_page
from wordkin.cli.summaries import match_lines
from wordkin.core.errors import excerpt, printable
from wordkin.core.progress import log, plural
from wordkin.tagging.options import (
    TaggerEvaluationOptions,
    TaggerExplanationOptions,
    TaggerPredictionOptions,
    TaggerTrainingOptions,
    TopTaggerFeatures,
)

_tagger_file = argument("model_file", "MODEL", "A tagger.")
_labelled_files = argument("data", "DATA...", "CoNLL-U, a table of words and labels, or word/TAG text.")


@click.group(cls=Group)
def tag() -> None:
    """Train and use taggers: parts of speech, entities, chunks.

    \b
    Example:
      wordkin tag train train.conllu --unlabeled corpus.txt -o pos.model
      wordkin tag predict pos.model new.txt
    """


@tag.command()
@_labelled_files
@options_from(TaggerTrainingOptions, output=ModelOutput, quiet=Quiet)
def train(data: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Train a tagger on labelled sentences, and on any raw text.

    \b
    Example:
      wordkin tag train train.conllu -o pos.model
      wordkin tag train entities.tsv --unlabeled corpus.txt.gz --dev dev.tsv -o ner.model
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    check_binary_output(output, is_shared=False)
    other_inputs = (
        path for name in ("unlabeled", "classes", "dev", "gazetteer") for path in options[name] or ()
    )
    vectors = [options["vectors"]] if options["vectors"] else []
    check_destination(output, [*data, *other_inputs, *vectors, *tokenizer_files(options)])
    with Console(quiet) as console:
        wordkin.train_tagger(data, progress=console.progress, **options).save(output)
        log.info(f"Wrote the tagger to {output_name(output)} in {console.seconds:.1f} s.")


@tag.command()
@_tagger_file
@argument("files", "[INPUT]...", "CoNLL-U, columns or plain text.  [default: standard input]")
@options_from(TaggerPredictionOptions, output=Output, quiet=Quiet)
def predict(model_file: str, files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Give back the input with a label for each word.

    \b
    Example:
      wordkin tag predict pos.model test.conllu -o tagged.conllu
      echo "The cat naps." | wordkin tag predict pos.model
      wordkin tag predict pos.model unlabelled.txt --to-label 50 -o to-correct.tsv
    """
    from wordkin.core.writing import check_destination
    from wordkin.tagging.model import read_tagger

    files = files or ["-"]
    check_destination(output, [model_file, *files])
    with Console(quiet) as console:
        tokens = read_tagger(model_file).predict(files, output, progress=console.progress, **options)
        log.info(f"Tagged {plural(tokens, 'token')} in {console.seconds:.1f} s.")


@tag.command("eval")
@_tagger_file
@_labelled_files
@options_from(TaggerEvaluationOptions, as_json=Json, printed_format=TextOrPage, quiet=Quiet)
def evaluate(
    model_file: str, data: list[str], as_json: bool, printed_format: str, quiet: bool, **options: Any
) -> None:
    """Measure accuracy or F1, and show where the tagger fails.

    \b
    Example:
      wordkin tag eval pos.model test.conllu
      wordkin tag eval pos.model test.conllu --errors --top 20
    """
    from wordkin.core.reading import check_inputs
    from wordkin.tagging.model import read_tagger

    as_page = wants_page(printed_format, as_json)
    check_inputs([model_file, *data])
    with Console(quiet):
        scores = read_tagger(model_file).evaluate(data, **options)
    if as_page:
        print_page("Scores of the tagger", scores)
    elif as_json:
        print_json(as_json_value(scores._replace(by_type=scores.by_type or None)))
    else:
        print_result(_score_lines(scores))


def _score_lines(scores: "wordkin.TaggerScores") -> Iterator[str]:
    yield f"accuracy       {scores.accuracy:6.2f}% of {plural(scores.tokens, 'token')}"
    if scores.accuracy_unknown is not None:
        yield f"unknown words  {scores.accuracy_unknown:6.2f}% of {scores.unknown:,}"
    if scores.by_type:
        support = sum(row.support for row in scores.by_type.values())
        overall = ("all", (scores.precision or 0, scores.recall or 0, scores.f1 or 0, support))
        yield from ["", *match_lines("entities", [*scores.by_type.items(), overall])]
    if scores.by_label:
        yield from ["", *match_lines("label", scores.by_label.items())]
    if scores.confusion and (scores.by_type or scores.by_label):
        yield from ["", *confusion_lines(scores.confusion)]
    yield from mistake_lines(scores.errors)


@tag.command()
@_tagger_file
@argument("text", "[TEXT]", "A sentence itself, in quotation marks.  [default: the whole model]")
@options_from(TaggerExplanationOptions, top=TopTaggerFeatures, as_json=Json, quiet=Quiet)
def explain(model_file: str, text: str | None, as_json: bool, quiet: bool, **options: Any) -> None:
    """List the features that favour each label, or say why each word got its own.

    \b
    Example:
      wordkin tag explain pos.model --names-from train.conllu
      wordkin tag explain pos.model "The cat naps."
    """
    from wordkin.core.reading import check_inputs
    from wordkin.tagging.model import read_tagger

    check_inputs([model_file, *(options["names_from"] or ())])
    with Console(quiet):
        if text and os.path.lexists(text):
            log.warning(f"{excerpt(text)} is taken as a sentence. To read that file, pass `names_from`.")
        result: list[Any] = read_tagger(model_file).explain(text, **options)
    if as_json:
        print_json({"clues" if text is None else "words": as_json_value(result)})
    else:
        print_result(feature_lines(result) if text is None else _explanation_lines(result))


def _explanation_lines(words: "list[wordkin.WordExplanation]") -> Iterator[str]:
    """Write a line for each word, and under it its clues, in columns that line up throughout."""
    _, *rows = feature_lines(clue for word in words for clue in word.clues)
    clue_lines = iter(rows)
    for word, label, probability, rival, rival_probability, clues in words:
        against = "" if rival is None else f", against {rival} {rival_probability:.3f}"
        yield printable(f"{word}: {label} {probability:.3f}{against}")
        yield from (f"  {line}" for line in islice(clue_lines, len(clues)))

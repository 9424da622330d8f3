"""The command `wordkin lm train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import wordkin
from wordkin.cli.commands import Command, argument, options_from
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.options import Json, ModelOutput, Quiet, check_binary_output
from wordkin.cli.summaries import table_lines
from wordkin.core.progress import log, plural
from wordkin.lm.options import LmTrainingOptions, Order
from wordkin.lm.results import LanguageModelTraining

_MAX_DIGITS = 18


@click.command(cls=Command)
@argument("texts", "TEXT...", "Text with a sentence on each line. It may be compressed; - is standard input.")
@options_from(LmTrainingOptions, output=ModelOutput, order=Order, as_json=Json, quiet=Quiet)
def train(texts: list[str], output: str, as_json: bool, quiet: bool, **options: Any) -> None:
    """Train a Kneser-Ney model, and mix in models of classes.

    The model is saved as ARPA if its name ends in .arpa, or in the likes of .arpa.gz.

    \b
    Example:
      wordkin lm train corpus.txt.gz -o model.lm
      wordkin lm train corpus.txt.gz --induce -o model.lm
      wordkin lm train corpus.txt.gz --order 3 --prune 0,0,1 -o model.arpa
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.lm.model_formats import check_can_hold_classes
    from wordkin.lm.symbols import NAMES
    from wordkin.lm.training import threads_for
    from wordkin.text.learned_tokenizer import tokenizer_files

    has_classes = bool(options["induce"] or options["sizes"] or options["classes"])
    check_binary_output(output, is_shared=bool(as_json or has_classes or options["dev"]))
    if has_classes:
        check_can_hold_classes(output)
    for name in "prune", "sizes":
        options[name] = _numbers(options[name] or "", f"--{name}", texts)
    inputs = [*texts, *options["classes"], *(options["dev"] or []), *tokenizer_files(options)]
    if options["vocab"]:
        inputs.append(options["vocab"])
    check_destination(output, inputs)

    with Console(quiet) as console:
        model = wordkin.train_lm(texts, progress=console.progress, **options)
        model.save(output, threads=threads_for(options), progress=console.progress)
        training = model.training
        assert training is not None
        text = f"{plural(training.tokens, 'token')} in {plural(training.sentences, 'sentence')}"
        words = plural(len(model.vocabulary) - len(NAMES), "word")
        ngrams = plural(sum(sum(part.ngrams) for part in model.parts), "n-gram")
        log.info(f"Trained on {text}, with a vocabulary of {words}.")
        log.info(f"Wrote {ngrams} to {output_name(output)} in {console.seconds:.1f} s.")
    if as_json:
        trials, parts = [row._asdict() for row in training.trials], [row._asdict() for row in model.parts]
        print_json({**training._asdict(), "trials": trials, "parts": parts})
    elif training.trials:
        print_result(["Held-out perplexity of the known words:", *table_lines(_trial_rows(training))])


def _numbers(listed: str, flag: str, texts: list[str]) -> list[int]:
    """Parse the likes of 0,0,1. If KenLM's 0 0 1 was typed, the later numbers have landed among the texts."""
    fields = listed.replace(",", " ").split()
    has_strays = fields and any(text.isdigit() and not Path(text).exists() for text in texts)
    if has_strays or not all(field.isdecimal() and len(field) <= _MAX_DIGITS for field in fields):
        raise click.BadParameter(
            "give whole numbers with commas between them, and no spaces.", param_hint=flag
        )
    return list(map(int, fields))


def _trial_rows(training: LanguageModelTraining) -> Iterator[list[str]]:
    yield ["model", "classes", "alone", "with words", "weight"]
    for trial in training.trials:
        yield [
            trial.name,
            f"{trial.classes:,}" if trial.classes else "",
            f"{trial.alone:.1f}",
            f"{trial.with_words:.1f}" if trial.with_words else "",
            f"{trial.weight:.2f}" if trial.weight else "left out",
        ]
    if len(training.trials) > 1:
        perplexity = f"{training.perplexity:.1f}"
        if any(trial.with_words for trial in training.trials):
            yield ["mixture", "", "", perplexity, ""]
        else:
            yield ["mixture", "", perplexity, "", ""]

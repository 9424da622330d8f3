"""The command `wordkin lm mix`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from wordkin.cli.commands import Command, argument, options_from
from wordkin.cli.console import Console, print_json, print_result
from wordkin.cli.lm_models import read_model
from wordkin.cli.options import Json, ModelOutput, Quiet, check_binary_output
from wordkin.cli.summaries import table_lines
from wordkin.core.options import select
from wordkin.core.progress import log, plural
from wordkin.lm.combining_options import LmMixingOptions, MixingDev
from wordkin.lm.options import ArpaEncoding
from wordkin.lm.results import LanguageModelTraining


@click.command(cls=Command)
@argument("model_files", "MODEL...", "Two or more models of wordkin's, or ARPA files.")
@options_from(
    LmMixingOptions, output=ModelOutput, dev=MixingDev, as_json=Json, arpa_encoding=ArpaEncoding, quiet=Quiet
)
def mix(
    model_files: list[str],
    output: str,
    dev: list[str] | None,
    as_json: bool,
    arpa_encoding: str,
    quiet: bool,
    **options: Any,
) -> None:
    """Make one model of several, weighted to suit a text.

    The models may know different words. A mixture of word models is saved as ARPA if its name ends in .arpa.

    \b
    Example:
      wordkin lm mix general.arpa.gz domain.lm --dev dev.txt -o mixed.lm
      wordkin lm mix general.arpa.gz domain.lm --weights 0.3,0.7 -o mixed.arpa
    """
    from wordkin.core.writing import check_destination, output_name
    from wordkin.lm.mixing import NamedModel, check_mixing, mix_named
    from wordkin.lm.symbols import NAMES
    from wordkin.text.learned_tokenizer import tokenizer_files

    if options["weights"] is not None:
        options["weights"] = _numbers(options["weights"])
    check_mixing(len(model_files), dev is not None, options["weights"] is not None)
    check_binary_output(output, is_shared=bool(as_json or dev))
    inputs = [*model_files, *(dev or []), *tokenizer_files(options)]
    check_destination(output, inputs)

    with Console(quiet) as console:
        models = [
            NamedModel(Path(path).name, read_model(path, arpa_encoding, console)) for path in model_files
        ]
        model = mix_named(models, dev, select(LmMixingOptions, {**options, "progress": console.progress}))
        model.save(output, threads=options["threads"], progress=console.progress)
        words = plural(len(model.vocabulary) - len(NAMES), "word")
        log.info(f"Wrote a mixture that knows {words} to {output_name(output)} in {console.seconds:.1f} s.")
    training = model.training
    if as_json:
        trials = [trial._asdict() for trial in training.trials] if training else []
        parts = [part._asdict() for part in model.parts]
        print_json(
            {"perplexity": training.perplexity if training else None, "trials": trials, "parts": parts}
        )
    elif training:
        print_result(["Perplexity of the words that any model knows:", *table_lines(_rows(training))])


def _numbers(listed: str) -> list[float]:
    try:
        return list(map(float, listed.split(",")))
    except ValueError:
        raise click.BadParameter("give numbers with commas between them.", param_hint="--weights") from None


def _rows(training: LanguageModelTraining) -> Iterator[list[str]]:
    yield ["model", "perplexity", "weight"]
    for trial in training.trials:
        yield [trial.name, f"{trial.alone:,.1f}", f"{trial.weight:.3f}"]
    yield ["mixture", f"{training.perplexity:,.1f}", ""]

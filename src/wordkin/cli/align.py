"""The group `wordkin align`, and those of its commands that train or use a model."""

from typing import Any

import click

import wordkin
from wordkin.alignment.options import (
    AlignerEvaluationOptions,
    AlignerTrainingOptions,
    LexiconOptions,
    LinkScoringOptions,
    LinkWritingOptions,
    OneBasedLinks,
)
from wordkin.cli import align_classes, align_tools
from wordkin.cli.commands import Group, argument, options_from
from wordkin.cli.console import Console, print_json, print_page, print_result
from wordkin.cli.options import Json, ModelOutput, Output, Quiet, TextOrPage, check_binary_output, wants_page
from wordkin.core.options import select
from wordkin.core.progress import log

_LEXICON_ROW = "{}\t{}\t{:.6g}\t{:.2f}\t{}\t{:.4f}"

_model_file = argument("model_file", "MODEL", "An aligner.")


@click.group(cls=Group)
def align() -> None:
    """Link the words of translated sentences, and use the links.

    \b
    Example:
      wordkin align train corpus.bitext -o align.model --links corpus.links
      wordkin align predict align.model new.bitext
    """


@align.command()
@argument("files", "BITEXT...", align_tools.BITEXT_HELP)
@options_from(AlignerTrainingOptions, output=ModelOutput, quiet=Quiet)
def train(files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Learn word translations from pairs of sentences.

    \b
    Example:
      wordkin align train corpus.bitext -o align.model --links corpus.links
      wordkin align train corpus.en corpus.hu -o align.model
    """
    from wordkin.core.destinations import check_destinations
    from wordkin.core.writing import output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    links, class_files = options["links"], [options["source_classes"], options["target_classes"]]
    check_binary_output(output, is_shared=links == "-")
    check_destinations(
        filter(None, [output, links]), [*files, *class_files, *map(str, tokenizer_files(options))]
    )
    with Console(quiet) as console:
        wordkin.train_aligner(files, progress=console.progress, **options).save(output)
        log.info(f"Wrote the aligner to {output_name(output)} in {console.seconds:.1f} s.")


@align.command()
@_model_file
@align_tools.bitext_or_standard_input
@options_from(LinkWritingOptions, output=Output, quiet=Quiet)
def predict(model_file: str, files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Print a line of i-j links for each pair.

    \b
    Example:
      wordkin align predict align.model new.bitext --scores
    """
    from wordkin.alignment.model import read_aligner
    from wordkin.core.writing import check_destination

    files = files or ["-"]
    check_destination(output, [model_file, *files])
    with Console(quiet) as console:
        read_aligner(model_file).predict(files, output, progress=console.progress, **options)


@align.command("eval")
@argument("files", "FILE...", "MODEL BITEXT GOLD, MODEL GOLD or LINKS GOLD.")
@options_from(
    AlignerEvaluationOptions,
    one_based_links=OneBasedLinks,
    as_json=Json,
    printed_format=TextOrPage,
    quiet=Quiet,
)
def evaluate(files: list[str], as_json: bool, printed_format: str, quiet: bool, **options: Any) -> None:
    """Measure the alignment error rate of a model, or of any links.

    Gold links are i-j if sure and i?j if only possible, or NAACL rows. With MODEL GOLD, each line of GOLD is
    source ||| target ||| links.

    \b
    Example:
      wordkin align eval align.model test.bitext test.gold
      wordkin align eval test.links test.gold
    """
    from wordkin.alignment.model import read_aligner
    from wordkin.core.archive import is_archive_file
    from wordkin.core.reading import check_inputs

    as_page = wants_page(printed_format, as_json)
    if not 2 <= len(files) <= 4:
        raise click.BadParameter("give a model, a bitext and gold links; or links and gold links.")
    check_inputs(files)
    first, *bitext, gold = files
    with Console(quiet):
        if not bitext and not is_archive_file(first):
            scores = wordkin.score_links(first, gold, **select(LinkScoringOptions, options))
        elif options.pop("one_based_links"):
            cause = "a model's links count from 0. For the gold ones, pass --one-based-gold."
            raise click.BadParameter(cause, param_hint="--one-based-links")
        elif bitext:
            scores = read_aligner(first).evaluate(bitext, gold, **options)
        else:
            scores = read_aligner(first).evaluate(gold, **options)
    if as_page:
        print_page("Scores of the links", scores)
    elif as_json:
        print_json(scores._asdict())
    else:
        print_result(
            [
                f"AER        {scores.aer:6.2f}%",
                f"precision  {scores.precision:6.2f}%",
                f"recall     {scores.recall:6.2f}%",
                f"pairs      {scores.pairs:6,}",
            ]
        )


@align.command()
@_model_file
@options_from(LexiconOptions, output=Output, quiet=Quiet)
def lexicon(model_file: str, output: str, quiet: bool, **options: Any) -> None:
    """List the translations of words, the surest first.

    The columns are the word, its translation, the probability, their links, the word's occurrences and the
    confidence.

    \b
    Example:
      wordkin align lexicon align.model --top 3 -o lexicon.tsv
    """
    from wordkin.alignment.model import read_aligner
    from wordkin.core.writing import check_destination

    check_destination(output, [model_file])
    with Console(quiet):
        rows = read_aligner(model_file).lexicon(**options)
        print_result((_LEXICON_ROW.format(*row) for row in rows), output)


align.add_command(align_classes.classes)
align.add_command(align_tools.filter_pairs)
align.add_command(align_tools.symmetrize)
align.add_command(align_tools.phrases)
align.add_command(align_tools.biparse)

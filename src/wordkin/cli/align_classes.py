"""This is the command `wordkin align classes`."""

from typing import Annotated, Any

import click

import wordkin
from wordkin.alignment.options import BitextClusteringOptions, SharedClassesToMake
from wordkin.cli.align_tools import BITEXT_HELP
from wordkin.cli.commands import REQUIRED, Command, argument, options_from
from wordkin.cli.console import Console, print_json, say
from wordkin.cli.options import Json, Quiet
from wordkin.core.options import Option
from wordkin.core.progress import plural

SourceOutput = Annotated[str, Option("Where to write the source words' classes.", REQUIRED, metavar="FILE")]
TargetOutput = Annotated[str, Option("Where to write the target words' classes.", REQUIRED, metavar="FILE")]


@click.command(cls=Command)
@argument("files", "BITEXT...", BITEXT_HELP)
@options_from(
    BitextClusteringOptions,
    classes=SharedClassesToMake,
    source_output=SourceOutput,
    target_output=TargetOutput,
    as_json=Json,
    quiet=Quiet,
)
def classes(
    files: list[str], source_output: str, target_output: str, as_json: bool, quiet: bool, **options: Any
) -> None:
    """Make word classes that two languages share.

    Each language gets a class file, and a class number means the same in both.

    \b
    Example:
      wordkin align classes corpus.bitext -c 100 --source-output en.tsv --target-output hu.tsv
    """
    from wordkin.alignment.shared_classes import check_class_files
    from wordkin.core.writing import output_name
    from wordkin.text.learned_tokenizer import tokenizer_files

    if as_json and "-" in (source_output, target_output):
        cause = "it needs a file for each side, or the classes would share standard output."
        raise click.BadParameter(cause, param_hint="--json")
    texts = [*(options["source_unlabeled"] or ()), *(options["target_unlabeled"] or ())]
    inputs = [*files, *texts, options["links"], *map(str, tokenizer_files(options))]
    check_class_files(source_output, target_output, inputs)
    with Console(quiet) as console:
        shared = wordkin.cluster_bitext(files, progress=console.progress, **options)
        shared.save(source_output, target_output)
    source, target = shared.source, shared.target
    made = len(source.members.keys() | target.members.keys())
    on_both_sides = len(source.members.keys() & target.members.keys())
    if not quiet:
        say(
            f"Made {plural(made, 'class')} in {console.seconds:.1f} s, {on_both_sides:,} with words of both "
            "languages.",
            *(
                f"Wrote {plural(len(side), 'word')} to {output_name(path)}. "
                f"The perplexity is {side.perplexity:.6g}."
                for side, path in ((source, source_output), (target, target_output))
            ),
            f"Of {plural(shared.links, 'link')}, {shared.agreement:.1f}% join words of one class.",
        )
    if as_json:
        print_json(
            {
                "classes": made,
                "links": shared.links,
                "agreement": shared.agreement,
                "source_perplexity": source.perplexity,
                "target_perplexity": target.perplexity,
            }
        )

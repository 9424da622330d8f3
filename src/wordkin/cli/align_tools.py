"""The commands of `wordkin align` that need no model."""

import json
from typing import Annotated, Any

import click

import wordkin
from wordkin.alignment.options import (
    BitextFilteringOptions,
    PhraseTableOptions,
    SymmetrizingMethod,
    SymmetrizingOptions,
)
from wordkin.cli.commands import Command, argument, options_from
from wordkin.cli.console import Console, print_result
from wordkin.cli.options import Output, Quiet
from wordkin.core.common_options import InputOptions
from wordkin.core.options import Option
from wordkin.core.progress import log

BITEXT_HELP = "Lines of source ||| target, a table of the two, or a file for each side."
bitext_or_standard_input = argument("files", "[BITEXT]...", f"{BITEXT_HELP}  [default: standard input]")

JsonForEachPair = Annotated[bool, Option("Write a JSON object for each pair.", False, flags=("--json",))]
KeptOutputs = Annotated[
    list[str] | None,
    Option(
        "Copy the kept lines here. Give one for each file of the bitext.",
        default_in_words="standard output",
        metavar="KEPT",
        flags=("--output", "-o"),
        repeats=True,
    ),
]


@click.command("filter", cls=Command)
@bitext_or_standard_input
@options_from(BitextFilteringOptions, output=KeptOutputs, quiet=Quiet)
def filter_pairs(files: list[str], output: list[str] | None, quiet: bool, **options: Any) -> None:
    """Drop misaligned, copied, truncated and wrong-language pairs.

    \b
    Example:
      wordkin align filter crawl.bitext -o clean.bitext --rejected noise.bitext
      wordkin align filter crawl.en crawl.hu -o clean.en -o clean.hu
    """
    others = [*(options["rejected"] or []), options["scores"], options["reasons"]]
    if not output and "-" not in others:
        output = ["-"]
    with Console(quiet) as console:
        wordkin.filter_bitext(files or ["-"], output, progress=console.progress, **options)


@click.command(cls=Command)
@argument("forward", "FORWARD", "A line of i-j links for each pair.")
@argument("reverse", "REVERSE", "The links of the other direction, also with the source first.")
@options_from(SymmetrizingOptions, output=Output, method=SymmetrizingMethod, quiet=Quiet)
def symmetrize(forward: str, reverse: str, output: str, quiet: bool, **options: Any) -> None:
    """Join the links of two directions.

    \b
    Example:
      wordkin align symmetrize forward.links reverse.links --method grow-diag -o both.links
    """
    from wordkin.alignment.link_formats import links_text
    from wordkin.core.writing import check_destination

    check_destination(output, [forward, reverse])
    with Console(quiet):
        print_result(map(links_text, wordkin.symmetrize(forward, reverse, **options)), output)


@click.command(cls=Command)
@argument("files", "FILE...", "BITEXT and then LINKS, or one file of source ||| target ||| links.")
@options_from(PhraseTableOptions, output=Output, quiet=Quiet)
def phrases(files: list[str], output: str, quiet: bool, **options: Any) -> None:
    """Write a Moses phrase table.

    \b
    Example:
      wordkin align phrases corpus.bitext corpus.links -o phrase-table.gz
    """
    bitext, links = (files[:-1], files[-1]) if len(files) > 1 else (files, None)
    with Console(quiet) as console:
        wordkin.write_phrase_table(bitext, links, output, progress=console.progress, **options)


@click.command(cls=Command)
@argument("grammar", "GRAMMAR", "A weighted inversion transduction grammar.")
@bitext_or_standard_input
@options_from(InputOptions, output=Output, as_json=JsonForEachPair, quiet=Quiet)
def biparse(grammar: str, files: list[str], output: str, as_json: bool, quiet: bool, **options: Any) -> None:
    """Parse both sides of each pair at once.

    Each pair gets a line of tree<TAB>links<TAB>log10 inside probability.

    \b
    Example:
      wordkin align biparse fox.itg pairs.bitext
    """
    from wordkin.alignment.link_formats import links_text
    from wordkin.core.writing import check_destination

    def line(number: int, parse: wordkin.Biparse | None) -> str:
        if parse is None:
            log.warning(f"Pair {number} has no parse under this grammar.")
            return "null" if as_json else ""
        if as_json:
            return json.dumps({**parse._asdict(), "tree": str(parse.tree)}, ensure_ascii=False)
        return f"{parse.tree}\t{links_text(parse.links)}\t{parse.inside:.6f}"

    files = files or ["-"]
    check_destination(output, [grammar, *files])
    with Console(quiet):
        parses = wordkin.biparse(grammar, files, **options)
        print_result((line(number, parse) for number, parse in enumerate(parses, start=1)), output)

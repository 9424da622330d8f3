"""The commands of `wordkin align` that need no model."""

import json
from typing import Annotated, Literal

from typer import Argument, Option

import wordkin
from wordkin.cli import typer_options as options
from wordkin.cli.console import Console, print_result
from wordkin.core.progress import log

Heuristic = Literal["intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
BITEXT_HELP = "Lines of source ||| target, a table of the two, or a file for each side."
InputBitext = Annotated[
    list[str] | None, Argument(metavar="[BITEXT]...", help=f"{BITEXT_HELP}  [default: standard input]")
]
OneBasedLinks = Annotated[bool, Option("--one-based-links", help="LINKS counts words from 1.")]


def symmetrize(
    forward: Annotated[str, Argument(metavar="FORWARD", help="A line of i-j links for each pair.")],
    reverse: Annotated[str, Argument(metavar="REVERSE", help="Likewise, also with the source first.")],
    output: options.Output = "-",
    method: Annotated[
        Heuristic,
        Option(metavar="NAME", help="intersect, union, or grow-diag[-final[-and]]."),
    ] = "grow-diag-final-and",
    one_based_forward: Annotated[bool, Option("--one-based-forward", help="FORWARD counts from 1.")] = False,
    one_based_reverse: Annotated[bool, Option("--one-based-reverse", help="REVERSE counts from 1.")] = False,
    as_is: options.AsIs = False,
    quiet: options.Quiet = False,
) -> None:
    """Join the links of two directions.

    \b
    Example:
      wordkin align symmetrize forward.links reverse.links --method grow-diag -o both.links
    """
    from wordkin.alignment.link_formats import links_text
    from wordkin.core.writing import check_destination

    check_destination(output, [forward, reverse])
    with Console(quiet):
        links = wordkin.symmetrize(
            forward,
            reverse,
            method,
            one_based_forward=one_based_forward,
            one_based_reverse=one_based_reverse,
            as_is=as_is,
        )
        print_result(map(links_text, links), output)


def phrases(
    files: Annotated[list[str], Argument(metavar="BITEXT... LINKS", help=f"{BITEXT_HELP} Then their links.")],
    output: options.Output = "-",
    max_length: Annotated[int, Option(metavar="N", help="The most words on either side.")] = 7,
    one_based_links: OneBasedLinks = False,
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Write a Moses phrase table.

    \b
    Example:
      wordkin align phrases corpus.bitext corpus.links -o phrase-table.gz
    """
    from wordkin.core.writing import check_destination

    check_destination(output, files)
    bitext, links = (files[:-1], files[-1]) if len(files) > 1 else (files, None)
    with Console(quiet) as console:
        table = wordkin.phrase_table(
            bitext,
            links,
            max_length=max_length,
            one_based_links=one_based_links,
            as_is=as_is,
            encoding=encoding,
            progress=console.progress,
        )
        print_result(map(str, table), output)


def biparse(
    grammar: Annotated[str, Argument(metavar="GRAMMAR", help="A weighted inversion transduction grammar.")],
    files: InputBitext = None,
    output: options.Output = "-",
    as_is: options.AsIs = False,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
    as_json: Annotated[bool, Option("--json", help="Write a JSON object for each pair.")] = False,
) -> None:
    """Parse both sides at once. Print tree<TAB>links<TAB>log10 inside probability.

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

    check_destination(output, [grammar, *(files or "-")])
    with Console(quiet):
        parses = wordkin.biparse(grammar, files or "-", as_is=as_is, encoding=encoding)
        print_result((line(*numbered) for numbered in enumerate(parses, start=1)), output)

"""A stand-in for fast_align's atools, which joins, inverts, draws and scores files of links."""

from argparse import Namespace
from collections.abc import Iterable, Iterator

from wordkin.alignment.link_checks import zip_with_links
from wordkin.alignment.link_formats import FROM_ZERO, Link, PairLinks, links_text, parse_links
from wordkin.alignment.links import read_links
from wordkin.alignment.symmetrization import symmetrized
from wordkin.compat.atools_flags import ONE_FILE_COMMANDS
from wordkin.compat.coprocess import arriving_lines, write_answers
from wordkin.compat.flags import FlagError
from wordkin.compat.report import Report
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress
from wordkin.core.reading import display_name
from wordkin.core.writing import check_destination

_MOST_GRID_CELLS = 1 << 22


def run(flags: Namespace, progress: OnProgress) -> Report:
    """Apply the command to each line, or each pair of lines."""
    command, paths = flags.command, [path for path in (flags.input_1, flags.input_2) if path]
    if len(paths) != (1 if command in ONE_FILE_COMMANDS else 2):
        raise FlagError(f"-c {command} {'needs' if len(paths) == 1 else 'takes no'} -j.")
    check_destination("-", set(paths))
    # If both files are standard input, they share one reader, and so take its lines in turn.
    arriving = _arriving_links()
    files = [arriving if path == "-" else read_links(path) for path in paths]
    results: Iterable[list[Link]]
    if command in ("convert", "display"):
        results = (sorted(row.possible) for row in files[0])
    elif command == "invert":
        results = (sorted((j, i) for i, j in row.possible) for row in files[0])
    else:
        rows = zip_with_links(files[0], files[1], display_name(paths[0]))
        if command == "fmeasure":
            return Report(summary=[], output=_f_measure(rows))
        results = (symmetrized(first.possible, second.possible, command) for first, second in rows)
    spell = _with_grid if command == "display" else links_text
    write_answers((spell(links).encode() for links in results), is_awaited="-" in paths)
    return Report(summary=[])


def _arriving_links() -> Iterator[PairLinks]:
    for number, line in enumerate(arriving_lines(), start=1):
        yield parse_links(f"standard input:{number}", line.decode(errors="replace").encode(), FROM_ZERO)


def _with_grid(links: list[Link]) -> str:
    """Draw a row for each source word and a column for each target word, and then list the links."""
    rows, columns = (max((link[side] for link in links), default=0) + 1 for side in (0, 1))
    if rows * columns > _MOST_GRID_CELLS:
        raise InputError(
            f"A grid of {rows:,} by {columns:,} words is too large to draw. Check the links of -i."
        )
    linked, ruler = set(links), " " + "".join(str(j % 10) for j in range(columns))
    marks = ("".join("*" if (i, j) in linked else "." for j in range(columns)) for i in range(rows))
    grid = (f"{i % 10}{row}{i % 10}" for i, row in enumerate(marks))
    return "\n".join([ruler, *grid, ruler, "", links_text(links)])


def _f_measure(rows: Iterable[tuple[PairLinks, PairLinks]]) -> list[str]:
    """Write the precision, the recall and their harmonic mean, with the second links as the gold ones."""
    found = gold = shared = 0
    for first, second in rows:
        found, gold = found + len(first.possible), gold + len(second.possible)
        shared += len(first.possible & second.possible)
    if not (found and gold):
        raise InputError(f"The file of {'-j' if found else '-i'} has no links, so there is nothing to score.")
    return [f"P: {shared / found:g}", f"R: {shared / gold:g}", f"F: {2 * shared / (found + gold):g}"]

"""The command line of wcluster."""

from wordkin.compat.flags import FlagParser, file_name, whole_number


def parser() -> FlagParser:
    """Declare the flags of wcluster."""
    flags = FlagParser(
        "wcluster",
        usage="--text FILE [--c N] [options]",
        description="Write Brown classes as wcluster does: a folder with paths, map, collocs and log.\n"
        "Any unique prefix of a flag will do.",
        example="--text corpus.txt --c 50",
        prefixes=True,
    )

    def add_number(flag: str, *, least: int, default: int, help: str) -> None:
        help += f" (default: {default})"
        flags.add_argument(flag, metavar="N", type=whole_number(least), default=default, help=help)

    add = flags.add_argument
    add(
        "--text", metavar="FILE", type=file_name, required=True, help="the text, with a sentence on each line"
    )
    add_number("--c", least=1, default=1000, help="how many classes")
    add_number("--min-occur", least=0, default=1, help="leave out words seen fewer than N times")
    add_number("--ncollocs", least=0, default=500, help="the most rows in collocs")
    add("--threads", metavar="N", type=whole_number(1), help="threads to use (default: all cores)")
    add("--restrict", metavar="FILE", type=file_name, help="leave out the words that are not in this file")
    add("--output_dir", metavar="DIR", type=file_name, help="the folder (default: STEM-cN-p1.out, here)")
    for name in "paths", "map", "collocs":
        add(f"--{name}", metavar="FILE", type=file_name, help=f"write {name} here, and not in the folder")
    add("--plen", choices=["1"], metavar="1", help="the length of a phrase, which can only be 1")
    add("--comment", metavar="TEXT", help="a note for the log")
    flags.ignore("--rand")
    flags.ignore("--chk", nargs=0)
    flags.refuse("--no_prune", reason="the tree stops at the classes. For finer paths, raise --c")
    flags.refuse("--featvec", reason="for vectors of context counts, use `wordkin vectors build`")
    flags.refuse("--paths2map", reason="map is only written along with paths. Leave it out")
    flags.refuse("--stats", reason="for the size of a text, use `wordkin count`")
    return flags

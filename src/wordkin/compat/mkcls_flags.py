"""The command line of mkcls."""

from wordkin.compat.flags import FlagParser, file_name, whole_number


def parser() -> FlagParser:
    """Declare the flags of mkcls."""
    flags = FlagParser(
        "mkcls",
        usage="[-cN] [-nN] [-pTEXT] [-VCLASSES] [options] [opt]",
        description="Write word classes as mkcls does, for GIZA++ and Moses.\n"
        "A value may be joined to its flag.",
        example="-c50 -n2 -pcorpus.txt -Vcorpus.vcb.classes opt",
        prefixes=False,
    )

    def add_number(flag: str, name: str, *, least: int | None, default: int, help: str) -> None:
        help += f" (default: {default})"
        flags.add_argument(flag, dest=name, metavar="N", type=whole_number(least), default=default, help=help)

    add, add_input = flags.add_argument, flags.add_mutually_exclusive_group().add_argument
    add("mode", nargs="?", choices=["opt"], metavar="opt", help="changes nothing, and may be left out")
    add_input("-p", dest="text", type=file_name, default="train", help="the text (default: train)")
    add_input("-P", dest="counts", type=file_name, help="rows of `count word1 word2`; $ is the boundary")
    add("-V", dest="output", metavar="CLASSES", type=file_name, help="write CLASSES and CLASSES.cats")
    add_number("-c", "classes", least=2, default=100, help="how many classes, numbered from 2")
    add_number("-n", "runs", least=1, default=1, help="keep the best of N runs")
    add_number("-m", "min_count", least=0, default=1, help="put words seen fewer than N times in class 1")
    add_number("-r", "seed", least=None, default=0, help="the random seed")
    add("-iother", dest="start", metavar="FILE", type=file_name, help="start from this class file")
    flags.ignore("-a", "-k", "-w", "-s", "-M", "-N")
    flags.ignore("-v", nargs="?")
    flags.ignore("-i", type=str.lower, choices=["ran", "aio", "gda", "freq"])
    flags.ignore(*(f"-e{parameter}" for parameter in range(1, 9)))
    flags.refuse("-l", "-y", reason="the only criterion is maximum likelihood. Leave it out")
    flags.refuse("-h", reason="words cannot be fixed in classes. To start from a file, use -iother FILE")
    flags.refuse("-O", reason="there are no bilingual classes. Leave it out")
    flags.refuse("-o", reason="no graph of the search is kept. To name the output, use -V")
    return flags

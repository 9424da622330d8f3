"""The command line of clustercat."""

from wordkin.compat.flags import FlagParser, file_name, whole_number


def parser() -> FlagParser:
    """Declare the flags of clustercat."""
    flags = FlagParser(
        "clustercat",
        usage="[options] < TEXT > CLASSES",
        description="Write word classes as clustercat does, with rows for <s>, </s> and <unk>.",
        example="--classes 50 --in corpus.txt --out classes.tsv",
        prefixes=False,
    )

    def add_file(*names: str, dest: str, help: str, default: str | None = None) -> None:
        flags.add_argument(*names, dest=dest, metavar="FILE", type=file_name, default=default, help=help)

    def add_number(*names: str, least: int | None, help: str, default: int | None = None) -> None:
        flags.add_argument(*names, metavar="N", type=whole_number(least), default=default, help=help)

    add = flags.add_argument
    add_file("--in", dest="input", default="-", help="the text (default: standard input)")
    add_file("--out", dest="output", default="-", help="where to write (default: standard output)")
    add("--ngram-input", action="store_true", help="read rows of `word count` and `word1 word2 count`")
    add_number("-c", "--classes", "--num-classes", "-n", least=0, help="default: 1.2 * sqrt(vocabulary)")
    add_number("--min-count", least=0, default=3, help="rarer words count as <unk> (default: 3)")
    add_number("--class-offset", least=None, default=0, help="the first class's number (default: 0)")
    add("--print-freqs", action="store_true", help="add each word's count")
    add("--word-vectors", choices=["text", "binary"], help="write each word's distance from each class")
    add_file("--class-file", dest="start", help="start from these classes")
    add_number("--tune-cycles", least=0, help="0 only scores --class-file; other numbers are ignored")
    add("--unidirectional", action="store_true", help="predict each class from the previous word alone")
    add("--forward-lambda", type=float, choices=[0.55, 1], default=0.55, help="1 is unidirectional")
    add("--class-algo", choices=["exchange"], help="the only algorithm")
    add_number("-j", "--threads", "--jobs", least=1, help="threads to use (default: all cores)")
    add("-q", "--quiet", action="store_true", help="print only warnings and errors to standard error")
    flags.ignore("--refine", "--rev-alternate", "--max-array")
    flags.ignore("-v", "--verbose", nargs=0)
    return flags

"""The command line of fast_align."""

from wordkin.compat.flags import FlagParser, file_name, number_below, whole_number


def parser() -> FlagParser:
    """Declare fast_align's flags: those that are used, those that are ignored and those that are refused."""
    flags = FlagParser(
        "fast_align",
        usage="-i FILE [-d -o -v] [-r] [-I N] [-s] [-p TABLE | -f TABLE]",
        description="Write a line of i-j links for each line of source ||| target, as fast_align does.",
        example="-i corpus.bitext -d -o -v > forward.links",
        prefixes=True,
    )
    add = flags.add_argument
    add(
        "-i", "--input", metavar="FILE", type=file_name, required=True, help="the bitext; - is standard input"
    )
    add("-d", "--favor_diagonal", action="store_true", help="use word order; without it, the model is IBM 1")
    add("-r", "--reverse", action="store_true", help="link each source word once, and not each target word")
    add("-I", "--iterations", metavar="N", type=whole_number(1), help="passes (default: 3 to 5)")
    add("-s", "--print_scores", action="store_true", help="add ||| and a natural log probability")
    add(
        "-T",
        "--diagonal_tension",
        metavar="X",
        type=number_below(100),
        help="implies -d; -f uses X (default: 4)",
    )
    add("-N", "--no_null_word", action="store_true", help="give every word of that side a link")
    table = flags.add_mutually_exclusive_group().add_argument
    table("-p", "--conditional_probabilities", metavar="TABLE", type=file_name, help="save the translations")
    table("-f", "--force_align", metavar="TABLE", type=file_name, help="align by a table, with no training")
    add("-q", "--p0", metavar="X", type=number_below(1), help="for -f, the null word's prior (default: 0.08)")
    add(
        "-m",
        "--mean_srclen_multiplier",
        metavar="X",
        type=number_below(1000),
        help="for -f, the ratio of lengths (default: 1)",
    )
    flags.ignore("-o", "--optimize_tension", "-v", "--variational_bayes", nargs=0)
    flags.ignore("-a", "--alpha", "-b", "--thread_buffer_size", "-t", "--beam_threshold")
    return flags

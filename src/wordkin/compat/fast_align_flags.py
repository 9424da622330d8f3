"""The command line of fast_align."""

from wordkin.compat.flags import FlagParser, file_name, whole_number


def parser() -> FlagParser:
    """Declare fast_align's flags: those that are used, those that are ignored and those that are refused."""
    flags = FlagParser(
        "fast_align",
        usage="-i FILE [-d -o -v] [-r] [-I N] [-s]",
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
    add("-T", "--diagonal_tension", metavar="X", type=float, help="the same as -d; the jumps are learned")
    add("-N", "--no_null_word", action="store_true", help="give every word of that side a link")
    flags.ignore("-o", "--optimize_tension", "-v", "--variational_bayes", nargs=0)
    flags.ignore("-a", "--alpha", "-q", "--p0", "-b", "--thread_buffer_size")
    flags.ignore("-t", "--beam_threshold", "-m", "--mean_srclen_multiplier")
    saving = "-p", "--conditional_probabilities", "-f", "--force_align"
    flags.refuse(*saving, reason="to keep a model, use `wordkin align train` and `predict`")
    return flags

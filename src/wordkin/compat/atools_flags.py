"""The command line of atools."""

from typing import get_args

from wordkin.alignment.options import Heuristic
from wordkin.compat.flags import FlagParser, file_name

ONE_FILE_COMMANDS = "convert", "invert", "display"
_COMMANDS = *get_args(Heuristic), "fmeasure", *ONE_FILE_COMMANDS


def parser() -> FlagParser:
    """Declare the flags of atools."""
    flags = FlagParser(
        "atools",
        usage="-i FILE [-j FILE] -c COMMAND",
        description="Join, invert, draw or score lines of i-j links, as fast_align's atools does.",
        example="-i forward.links -j reverse.links -c grow-diag-final-and",
        prefixes=True,
    )
    add = flags.add_argument
    add("-i", "--input_1", metavar="FILE", type=file_name, required=True, help="links; - is standard input")
    add("-j", "--input_2", metavar="FILE", type=file_name, help="the reverse links, or the gold ones")
    add("-c", "--command", metavar="COMMAND", choices=_COMMANDS, required=True, help=", ".join(_COMMANDS))
    return flags

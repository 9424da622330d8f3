"""What a run has to say, for the command line to print."""

from collections.abc import Sequence
from typing import NamedTuple


class Report(NamedTuple):
    """The lines to print once a program has run.

    Attributes:
        summary: The lines for standard error.
        output: The lines of the old program's standard output that scripts read.
    """

    summary: Sequence[str]
    output: Sequence[str] = ()

"""What a run has to say, for the command line to print."""

from collections.abc import Sequence
from typing import NamedTuple


class Report(NamedTuple):
    summary: Sequence[str]
    """For standard error."""
    output: Sequence[str] = ()
    """The lines of the old program's standard output that scripts read."""

"""The options of counting, which everything that starts from counts has too."""

from typing import TYPE_CHECKING, Annotated

from wordkin.core.common_options import INPUT, RUNNING, InputOptions, Memory, RunOptions
from wordkin.core.options import Option
from wordkin.text.options import ProseOptions, WordOptions

if TYPE_CHECKING:
    from wordkin.counting.dask_client import Scheduler


class CountOptions(WordOptions, ProseOptions, InputOptions, RunOptions, total=False):
    """The options of anything that counts a text."""

    min_count: Annotated[
        int | None,
        Option(
            "Count all the words that are seen fewer times than this as one token.",
            default_in_words="1, or that of saved counts",
            least=1,
            heading=INPUT,
        ),
    ]


class LargeCountOptions(CountOptions, total=False):
    """The options of counting, with those for a text that is too large for memory or for one machine."""

    memory: Memory
    scheduler: Annotated[
        "Scheduler | None",
        Option(
            "The Dask cluster to work on.",
            default_in_words="work on this machine",
            metavar="ADDRESS",
            heading=RUNNING,
        ),
    ]

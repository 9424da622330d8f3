"""The options that many functions and commands share, so that each has one name and one meaning."""

from typing import Annotated, TypedDict

from wordkin.core.memory import Size
from wordkin.core.options import Option
from wordkin.core.progress import OnProgress, ignore_progress

INPUT = "Reading the input"
TRAINING = "Training"
RUNNING = "Running"

Seed = Annotated[int, Option("The same input and seed give the same result.", 0, least=0, heading=RUNNING)]
Threads = Annotated[
    int | None,
    Option("How many threads to use.", default_in_words="the cores at hand", least=1, heading=RUNNING),
]
Memory = Annotated[
    Size | None,
    Option(
        "The most memory to use, such as 4G.",
        default_in_words="all that there is",
        metavar="SIZE",
        heading=RUNNING,
    ),
]
AsIs = Annotated[
    bool, Option("Take the input as it is, even if it looks like a mistake.", False, heading=INPUT)
]
InputEncoding = Annotated[str, Option("The encoding of the input.", "utf-8", metavar="NAME", heading=INPUT)]


class InputOptions(TypedDict, total=False):
    """The options of anything that reads a user's text or table."""

    encoding: InputEncoding
    as_is: AsIs


class ProgressOptions(TypedDict, total=False):
    """The option of a job that can take long."""

    progress: Annotated[
        OnProgress,
        Option(
            "A function to call with a `Progress` now and then.",
            ignore_progress,
            default_in_words="no reports",
            in_python_only=True,
        ),
    ]


class RunOptions(ProgressOptions, total=False):
    """The options of a job that can take long, and uses several threads."""

    threads: Threads


class MistakeOptions(TypedDict, total=False):
    """The options of listing a model's mistakes while it is evaluated."""

    errors: Annotated[bool, Option("List the mistakes in context, the most confident first.", False)]
    top: Annotated[
        int | None, Option("With `errors=True`, list only so many.", default_in_words="all", least=1)
    ]


class ToLabelOptions(TypedDict, total=False):
    """The option of predicting only the items that a person should label next."""

    to_label: Annotated[
        int | None,
        Option(
            "Write only so many items: those most worth labelling, with guesses to correct and train on.",
            least=1,
        ),
    ]

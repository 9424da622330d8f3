"""The options of mixing language models, and of approximating one within a size."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from wordkin.core.common_options import Seed
from wordkin.core.options import Option
from wordkin.lm.options import LmEvaluationOptions

if TYPE_CHECKING:
    from wordkin.counting.inputs import Text

DEFAULT_GROWTH = 4

MixingDev = Annotated[
    "Text | None",
    Option("Text that no model was trained on, to fit the weights.", metavar="TEXT", repeats=True),
]
MaxNgrams = Annotated[
    int | None,
    Option(
        "The most n-grams to keep, of all orders together.",
        default_in_words=f"{DEFAULT_GROWTH} times the word model's",
        least=1,
    ),
]


class LmMixingOptions(LmEvaluationOptions, total=False):
    """The options of `mix_lms`."""

    weights: Annotated[
        Iterable[float] | None,
        Option("A weight for each model, in place of `dev`. They are scaled to sum to 1.", metavar="X,X..."),
    ]


class LmApproximationOptions(LmEvaluationOptions, total=False):
    """The options of `approximate_lm`."""

    dev: Annotated[
        "Text | None",
        Option(
            "Other text, on which to measure what the approximation loses.",
            default_in_words="a sample from the model",
            metavar="TEXT",
            repeats=True,
        ),
    ]
    seed: Seed

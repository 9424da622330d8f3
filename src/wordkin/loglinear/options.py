"""The options of training that taggers and classifiers share."""

from typing import Annotated, Literal, TypedDict

from wordkin.core.common_options import TRAINING, Seed
from wordkin.core.options import Option

Optimizer = Literal["adagrad", "lbfgs"]

LBFGS_EPOCHS = 200
LBFGS_L2 = 0.2


def dropout_option(default: float) -> Option:
    """Declare `dropout`, whose best default depends on the task."""
    return Option("The share of features that adagrad hides.", default, below=1, heading=TRAINING)


def optimizer_option(default: Optimizer) -> Option:
    """Declare `optimizer`, whose best default depends on the task."""
    return Option(
        "How to fit the weights: adagrad learns from one example at a time, and lbfgs from all at once.",
        default,
        heading=TRAINING,
    )


def l2_option(default_in_words: str) -> Option:
    """Declare `l2`, whose best default depends on the task."""
    return Option(
        "The penalty on the square of each weight, which is 1 / the variance of a Gaussian prior.",
        default_in_words=default_in_words,
        below=1e9,
        heading=TRAINING,
    )


class TrainerOptions(TypedDict, total=False):
    """The options of fitting a log-linear model's weights."""

    optimizer: Annotated[Optimizer, optimizer_option("adagrad")]
    epochs: Annotated[
        int | None,
        Option(
            "The most passes over the data.",
            default_in_words=f"by the data's size for adagrad, and {LBFGS_EPOCHS} for lbfgs",
            least=1,
            heading=TRAINING,
        ),
    ]
    l1: Annotated[float, Option("The penalty on the size of each weight.", 0, below=1e9, heading=TRAINING)]
    l2: Annotated[float | None, l2_option(f"0 for adagrad, and {LBFGS_L2} for lbfgs")]
    cutoff: Annotated[
        int, Option("Drop the features that are seen fewer times than this.", 1, least=1, heading=TRAINING)
    ]
    seed: Seed

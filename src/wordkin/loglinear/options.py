"""The options of training that taggers and classifiers share."""

from typing import Annotated, Literal, TypedDict

from wordkin.core.common_options import TRAINING, Seed
from wordkin.core.options import Option

Optimizer = Literal["adagrad", "lbfgs"]


def dropout_option(default: float) -> Option:
    """Declare `dropout`, whose best default depends on the task."""
    return Option("The share of features that adagrad hides.", default, below=1, heading=TRAINING)


class TrainerOptions(TypedDict, total=False):
    """The options of fitting a log-linear model's weights."""

    optimizer: Annotated[Optimizer, Option("Online or batch training.", "adagrad", heading=TRAINING)]
    epochs: Annotated[
        int | None,
        Option("The most passes over the data.", default_in_words="by its size", least=1, heading=TRAINING),
    ]
    l1: Annotated[float, Option("The penalty on the size of each weight.", 0, below=1e9, heading=TRAINING)]
    l2: Annotated[
        float | None,
        Option("1 / the variance of a Gaussian prior on the weights.", below=1e9, heading=TRAINING),
    ]
    cutoff: Annotated[
        int, Option("Drop the features that are seen fewer times than this.", 1, least=1, heading=TRAINING)
    ]
    seed: Seed

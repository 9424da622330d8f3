"""What a `Classifier` needs of a model, whether that is linear or a set of language models."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from wordkin.core.arrays import Floats
from wordkin.text.columns import Sentences


class Contributions(NamedTuple):
    """What each of some features adds to the score of each label."""

    scores: Floats
    """There is a row for each feature, and a column for each label."""
    name_of: Callable[[int], str]
    """This names the feature of a row. Names are made on demand, as few are ever shown."""


class TextScorer(Protocol):
    """A model that scores each label for a text."""

    def scores(self, texts: Sentences) -> Floats:
        """Return a row for each text, with a score for each label that a `DecisionRule` can read."""

    def contributions(self, text: Sentences | None) -> Iterator[Contributions]:
        """Break one text's scores down by feature, or give every feature of the model, in some parts."""

    def contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the settings and arrays of the model's file."""

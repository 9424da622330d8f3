"""The choices that turn a text into vectors."""

from dataclasses import dataclass
from typing import Literal

from wordkin.core.errors import InputError, require_at_least, require_one_of

Weight = Literal["raw", "sqrt", "ppmi"]

WIDEST_WINDOW = 100
MOST_SVD_DIMENSIONS = 1_000


@dataclass(frozen=True)
class Recipe:
    """The defaults are what clustering uses. `build_vectors` explains the fields."""

    window: int = 1
    sides: bool = True
    contexts: int = 1_000
    weight: Weight = "sqrt"
    dimensions: int = 50

    def __post_init__(self) -> None:
        require_at_least(1, self.window, "--window")
        require_at_least(1, self.contexts, "--contexts")
        require_at_least(0, self.dimensions, "--dimensions")
        require_one_of(Weight, self.weight, "--weight")
        if self.window > WIDEST_WINDOW:
            raise InputError(f"--window can be at most {WIDEST_WINDOW}, but is {self.window:,}.")
        if self.dimensions == 1 or self.dimensions > MOST_SVD_DIMENSIONS:
            raise InputError(
                f"--dimensions must be from 2 to {MOST_SVD_DIMENSIONS:,}, but is {self.dimensions:,}. "
                "To keep every context, pass 0."
            )

    def columns(self, words: int) -> int:
        """On each side: the commonest words, then one for all other words, then the sentence boundary."""
        return (min(self.contexts, words) + 2) * (2 if self.sides else 1)

"""The options of reducing and printing terms."""

from typing import Annotated

from wordkin.core.options import Option

MOST_REDUCTION_STEPS = 1_000_000

ReductionSteps = Annotated[
    int | None,
    Option("Give up after so many steps.", default_in_words=f"{MOST_REDUCTION_STEPS:,}", least=1),
]
Unicode = Annotated[bool, Option("Write terms with λ, ∃ and ∧.", False)]

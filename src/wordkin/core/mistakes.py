"""The record of a model's mistake, and the order in which mistakes are listed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.core.common_options import MistakeOptions
from wordkin.core.errors import InputError

MistakeKind = Literal["label", "type", "boundary", "missed", "spurious", "head", "relation"]

CONTEXT_WORDS = 6
"""A mistake in a sentence is shown with up to so many words on each side."""


class Mistake(NamedTuple):
    """A mistake is a place where a model and the labelled data disagree. Either of them may be wrong.

    A field that does not apply is `None`.

    Attributes:
        kind: `"label"` for a wrong label. For an entity it is `"type"`, `"boundary"`, `"missed"` or
            `"spurious"`, and for a word of a tree `"head"` or `"relation"`.
        right: The answer that the data has.
        predicted: The model's answer.
        probability: The probability that the model gives its own answer.
        text: The word, the entity or the whole text that the answers are about.
        before: The words that come just before it in its sentence.
        after: The words that come just after it.
        file: The file that it was read from.
        line: The line of that file on which it starts, from 1.
        item: For data in memory, the place of its sentence or text, from 0.
        word: The place of its first word in its sentence, from 0.
    """

    kind: MistakeKind
    right: str
    predicted: str
    probability: float
    text: str
    before: str | None = None
    after: str | None = None
    file: str | None = None
    line: int | None = None
    item: int | None = None
    word: int | None = None


def check_mistake_options(options: MistakeOptions) -> None:
    """Refuse a limit on a list of mistakes that nobody has asked for."""
    if options["top"] is not None and not options["errors"]:
        raise InputError("`top` limits the list of mistakes. Pass `errors=True` too.")


def most_confident(probabilities: Floats | Sequence[float], top: int | None) -> list[int]:
    """List the places of the `top` highest probabilities, or of all, highest first. Ties keep their order."""
    places: list[int] = np.argsort(-np.asarray(probabilities), kind="stable")[:top].tolist()
    return places

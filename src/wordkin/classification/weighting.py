"""Class weights and sample weights, as users give them."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Real
from unicodedata import normalize

import numpy as np

from wordkin.classification.labels import TextLabels
from wordkin.classification.options import ClassWeight
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import log

_LARGEST_WEIGHT = 1e12


def class_offsets(given: ClassWeight | None, labels: TextLabels, weights: Floats) -> Floats | None:
    """Give the log of each label's class weight, or None if they are all 1."""
    if hasattr(given, "items"):  # This is a dictionary, or a Series of pandas.
        by_name = dict(given.items())  # type: ignore[union-attr]
        return _offsets_by_name(by_name, labels.names) if by_name else None
    if given is None or not (items := list(given) if isinstance(given, list | tuple) else [str(given)]):
        return None
    if items != ["balanced"]:
        return _offsets_by_name(dict(map(_parsed, items)), labels.names)
    if labels.is_multilabel:
        log.info("Each label gets a threshold of its own, which already balances them.")
        return None
    sizes = labels.sizes(weights)
    offsets: Floats = np.log(sizes.max() / np.where(sizes > 0, sizes, sizes.max()))
    return offsets


def given_sample_weights(given: Iterable[float], count: int) -> Floats:
    """Check the weights of so many texts in memory."""
    weights = list(given) if np.iterable(given) and not isinstance(given, str | Mapping | Set) else []
    if len(weights) != count:
        raise InputError(f"There are {count:,} texts, so give `sample_weight` a list of as many numbers.")
    return np.array([sample_weight(f"text {n}", each) for n, each in enumerate(weights, start=1)])


def sample_weight(where: str, given: object) -> float:
    """Read the weight of one text, from a number or from a cell."""
    if not 0 <= (weight := _as_number(given)) <= _LARGEST_WEIGHT:
        raise InputError(
            f"{where}: its weight is {excerpt(str(given))}. Give a number from 0 to {_LARGEST_WEIGHT:g}, "
            "with a point before any decimals."
        )
    return weight


def _as_number(given: object) -> float:
    """Read a number, or give NaN, which is in no range."""
    try:
        return float(given) if isinstance(given, Real | str | np.bool_) else math.nan
    except (ValueError, OverflowError):
        return math.nan


def _parsed(item: str) -> tuple[str, str]:
    label, _, weight = str(item).rpartition("=")
    if not label:
        raise InputError(
            f"`class_weight` has {excerpt(str(item))}. Give weights such as spam=5, or just balanced."
        )
    return label, weight


def _offsets_by_name(weights: Mapping[str, object], names: Sequence[str]) -> Floats:
    number_of = {normalize("NFC", name): number for number, name in enumerate(names)}
    offsets = np.zeros(len(names))
    for label, given in weights.items():
        if (number := number_of.get(normalize("NFC", str(label)))) is None:
            raise InputError(
                f"`class_weight` has {excerpt(str(label))}, which no text has. "
                f"Give it labels of the training data, such as {excerpt(names[0])}."
            )
        if not 0 < (weight := _as_number(given)) <= _LARGEST_WEIGHT:
            raise InputError(
                f"`class_weight` gives {excerpt(str(label))} the weight {excerpt(str(given))}. "
                f"Give a number above 0, and up to {_LARGEST_WEIGHT:g}."
            )
        offsets[number] = math.log(weight)
    return offsets

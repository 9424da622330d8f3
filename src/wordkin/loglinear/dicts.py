"""Users' own features, in the dictionaries that python-crfsuite and sklearn-crfsuite take."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from numbers import Real
from typing import Any

import numpy as np

from wordkin.core.arrays import UInt32s, UInt64s
from wordkin.core.errors import InputError, excerpt
from wordkin.kernels.keys import string_keys
from wordkin.loglinear.features import Features
from wordkin.text.columns import column_of, starts_of

FeatureDict = Mapping[str, Any]

_LARGEST_VALUE = 1e9


def dict_features(
    dicts: Sequence[FeatureDict], number: Callable[[UInt64s], UInt32s], is_literal: bool = False
) -> Features:
    """Turn a dictionary for each item into features, whose keys `number` turns into rows.

    With `is_literal` they are read as for a version 1 model: names are not put in NFC, and the numbers in
    a list are names too.
    """
    items = [list(_flattened(each, "", is_literal)) for each in dicts]
    names = column_of(name for item in items for name, _ in item)
    if not is_literal:
        names = names.composed()
    rows = number(string_keys([name.replace("\n", "\\n") for name in names.values]))[names.numbers]
    values = np.array([value for item in items for _, value in item], np.float32)
    return Features(starts_of(map(len, items)), rows, values)


def feature_names(features: FeatureDict, is_literal: bool) -> list[str]:
    """Name the features of one dictionary, in the order that `dict_features` gives them."""
    return [name for name, _ in _flattened(features, "", is_literal)]


def _flattened(features: FeatureDict, prefix: str, is_literal: bool) -> Iterator[tuple[str, float]]:
    """Yield the name and value of each feature that is not 0. Colons join the parts of a nested name."""
    for key, value in features.items():
        name = f"{prefix}{key}"
        if isinstance(value, str):
            yield f"{name}:{value}", 1
        elif isinstance(value, Real | np.bool_) and math.fabs(value) <= _LARGEST_VALUE:
            if value:
                yield name, float(value)
        elif isinstance(value, Mapping):
            yield from _flattened(value, f"{name}:", is_literal)
        elif isinstance(value, list | tuple | Set | np.ndarray):
            yield from _flattened_list(value, f"{name}:" if name or is_literal else "", is_literal)
        else:
            raise InputError(
                f"The feature {excerpt(name)} has the value {value!r}. Give a string, a number up to "
                f"{_LARGEST_VALUE:g}, a list of strings or of numbers, or another dictionary."
            )


def _flattened_list(value: Any, prefix: str, is_literal: bool) -> Iterator[tuple[str, float]]:
    """Read a list of numbers as a vector, with a feature for each place, and any other list as names."""
    items = value.ravel().tolist() if isinstance(value, np.ndarray) else list(value)
    is_vector = not isinstance(value, Set) and all(isinstance(each, Real | np.bool_) for each in items)
    if is_vector and not is_literal:
        return _flattened({str(place): each for place, each in enumerate(items)}, prefix, is_literal)
    return ((prefix + name, 1) for name in sorted(map(str, items)))

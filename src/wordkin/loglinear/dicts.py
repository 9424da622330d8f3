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
    """If `is_literal`, names are not normalised, and numbers in a list are names too."""
    items = [list(_flattened(each, "", is_literal)) for each in dicts]
    names = column_of(name for item in items for name, _ in item)
    names = names if is_literal else names.composed()
    rows = number(string_keys([name.replace("\n", "\\n") for name in names.values]))[names.numbers]
    values = np.array([value for item in items for _, value in item], np.float32)
    return Features(starts_of(map(len, items)), rows, values)


def _flattened(features: FeatureDict, prefix: str, is_literal: bool) -> Iterator[tuple[str, float]]:
    for key, value in features.items():
        name = f"{prefix}{key}"
        if isinstance(value, str):
            yield f"{name}:{value}", 1
        elif isinstance(value, Real | np.bool_) and math.fabs(value) <= _LARGEST_VALUE:
            yield from [(name, float(value))] if value else []
        elif isinstance(value, Mapping):
            yield from _flattened(value, f"{name}:", is_literal)
        elif isinstance(value, list | tuple | Set | np.ndarray):
            items = value.ravel().tolist() if isinstance(value, np.ndarray) else list(value)
            start = f"{name}:" if name or is_literal else ""
            if not (is_literal or isinstance(value, Set)) and all(
                isinstance(each, Real | np.bool_) for each in items
            ):
                yield from _flattened(
                    {str(place): each for place, each in enumerate(items)}, start, is_literal
                )
            else:
                yield from ((start + each, 1) for each in sorted(map(str, items)))
        else:
            raise InputError(
                f"The feature {excerpt(name)} has the value {value!r}. Give a string, a number up to "
                f"{_LARGEST_VALUE:g}, a list of strings or of numbers, or another dictionary."
            )

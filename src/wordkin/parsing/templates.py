"""The features of edges, of neighbouring siblings and of grandparents.

A feature joins a tagger's template for each word of the part. P is the part of speech, F a finer tag,
M the morphology, and X each set of classes.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Matrix
from wordkin.loglinear.templates import Template, parse_template

VIEW_COLUMNS = "form", "upos", "fine_tag", "morphology"
"""These columns of a view hold the word, P, F and M."""

# head|dependent. The first is also joined to each part of speech between the two.
_EDGES = """
    P|P  P|-  F|-  lower|-  lower+P|-  -|P  -|F  -|lower  -|lower+P
    F|F  F|P  P|F  lower|lower  lower|P  P|lower  lower+P|P  P|lower+P  lower+P|F  F|lower+P
    prefix5|prefix5  prefix5|F  F|prefix5  M+P|P  P|M+P  M+P|M+P  P+shape|P+shape
    P+P[1]|P[-1]+P  P[-1]+P|P[-1]+P  P+P[1]|P+P[1]  P[-1]+P|P+P[1]
    P+P[1]|P  P[-1]+P|P  P|P+P[1]  P|P[-1]+P  P[-1]+P+P[1]|P  P|P[-1]+P+P[1]
    F+F[1]|F[-1]+F  F[-1]+F|F[-1]+F  F+F[1]|F+F[1]  F[-1]+F|F+F[1]
    F+F[1]|F  F[-1]+F|F  F|F+F[1]  F|F[-1]+F
    P[-2]+P[-1]+P|P  P+P[1]+P[2]|P  P|P[-2]+P[-1]+P  P|P+P[1]+P[2]
    lower[-1]+P|P  P+lower[1]|P  P|lower[-1]+P  P|P+lower[1]  lower|lower[-1]+P  P|lower[-2]+P
"""
_CLASS_EDGES = "X|X  X|P  P|X  X|lower[-1]+P"
# head|the sibling nearer to it|dependent
_SIBLINGS = """
    P|P|P  -|P|P  F|F|F  -|F|F  lower|P|P  P|lower|P  P|P|lower  -|lower|lower  lower|lower|P  lower|P|lower
    P|F|F  F|P|P  P|P+P[1]|P  P|P|P[-1]+P  P|P[-1]+P|P  P|P|P+P[1]  P|lower|lower
"""
_CLASS_SIBLINGS = "X|P|P  P|X|P  P|P|X"
# grandparent|head|dependent
_GRANDPARENTS = """
    P|P|P  P|-|P  F|F|F  F|-|F  lower|P|P  P|lower|P  P|P|lower  lower|-|lower  lower|P|lower  P|lower|lower
    F|P|lower  F|F|lower  P|F|F  P+P[1]|P|P  P[-1]+P|P|P  P|P|P[-1]+P  P+P[1]|P|lower  prefix5|P|lower
"""
_CLASS_GRANDPARENTS = "X|P|lower  P|X|lower  X|X|P"


class PartShapes(NamedTuple):
    """For each kind of part, entry [w, f] is the place of the template that feature f reads at word w."""

    edges: Matrix[np.int64]
    siblings: Matrix[np.int64]
    grandparents: Matrix[np.int64]


@cache
def part_templates(groupings: int) -> tuple[list[Template], PartShapes]:
    """List the distinct templates of single words, and say how the parts' features join them."""
    place_of: dict[str, int] = {}
    shapes = []
    for plain, of_classes in (
        (_EDGES, _CLASS_EDGES),
        (_SIBLINGS, _CLASS_SIBLINGS),
        (_GRANDPARENTS, _CLASS_GRANDPARENTS),
    ):
        features = [*plain.split(), *with_each_class(of_classes, groupings)]
        places = [[place_of.setdefault(side, len(place_of)) for side in each.split("|")] for each in features]
        shapes.append(np.array(places).T.copy())
    return [
        parse_template(_spelled_out(text), len(VIEW_COLUMNS), groupings) for text in place_of
    ], PartShapes(*shapes)


def with_each_class(patterns: str, groupings: int) -> Iterator[str]:
    """Spell out some patterns for each grouping of words, with its class in the place of X."""
    return (
        pattern.replace("X", f"class{n}") for n in range(1, groupings + 1) for pattern in patterns.split()
    )


def _spelled_out(text: str) -> str:
    """Write a template as `parse_template` reads it. A dash is a word that the feature does not look at."""
    return (
        "bias" if text == "-" else re.sub("[PFM]", lambda match: f"column{'PFM'.index(match[0]) + 2}", text)
    )

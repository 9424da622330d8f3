"""Choosing, from a stream of unlabelled items, those that are most worth labelling."""

import heapq
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

Item = TypeVar("Item")


class ItemToLabel(NamedTuple):
    """This is an item that a model's `to_label` has chosen for a person to label.

    Attributes:
        place: Its place among the items that were given, from 0.
        item: The sentence or the text.
        guess: What the model's `predict` gives for it.
        uncertainty: How unsure the model is of it, from 0 to 1. The highest is chosen first.
    """

    place: int
    item: Any
    guess: Any
    uncertainty: float


class Candidate(NamedTuple, Generic[Item]):
    """A candidate is an item that may be chosen."""

    uncertainty: float
    key: Hashable
    """Candidates with equal keys are duplicates."""
    item: Item


def most_uncertain(candidates: Iterable[Candidate[Item]], count: int) -> list[Candidate[Item]]:
    """Keep the `count` most uncertain candidates, the highest first, and no two with one key.

    Of equally uncertain ones the earliest wins. Only the keys of the kept candidates are remembered: a
    duplicate of one that has dropped out is no more uncertain than it was, so it cannot get in either.
    """
    heap: list[tuple[float, int, Candidate[Item]]] = []
    kept_keys: set[Hashable] = set()
    for place, candidate in enumerate(candidates):
        if candidate.key in kept_keys:
            continue
        kept_keys.add(candidate.key)
        heapq.heappush(heap, (candidate.uncertainty, -place, candidate))
        if len(heap) > count:
            _, _, dropped = heapq.heappop(heap)
            kept_keys.remove(dropped.key)
    return [candidate for _, _, candidate in sorted(heap, reverse=True)]


def numbered_batches(items: Iterable[Item], size: int) -> Iterator[tuple[int, list[Item]]]:
    """Cut a stream into lists of `size` items, and yield each with the place of its first, from 0."""
    rest, first = iter(items), 0
    while batch := list(islice(rest, size)):
        yield first, batch
        first += len(batch)

"""A binary tree over classes, and the order in which its branches part."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from wordkin.core.arrays import Floats, Ints


class ClassTree(NamedTuple):
    """Each branching is a gap between two leaves that are side by side: gap g follows leaf g."""

    paths: dict[int, str]
    """The bits that lead from the root to each class, in tree order."""
    splits: list[int]
    """The gaps, from the last merge to the first. The first n - 1 of them make n groups."""

    def cut(self, size: int) -> tuple["ClassTree", list[list[int]]]:
        """The top of the tree, with `size` leaves numbered from 0, and the classes under each of them."""
        leaves, gaps = list(self.paths), sorted(self.splits[: size - 1])
        groups = [leaves[start + 1 : end + 1] for start, end in pairwise([-1, *gaps, len(leaves) - 1])]
        paths = [_fork(self.paths[group[0]], self.paths[group[-1]]) or "0" for group in groups]
        new_gap = {gap: place for place, gap in enumerate(gaps)}
        return ClassTree(dict(enumerate(paths)), [new_gap[gap] for gap in self.splits[: size - 1]]), groups


class Merger(Protocol):
    """Groups of leaves, each named by the place of its first leaf."""

    def gains(self, lefts: Ints, rights: Ints) -> Floats: ...

    def merge(self, left: int, right: int) -> None: ...


def from_merges(leaves: Sequence[int], merges: Sequence[tuple[int, int]]) -> ClassTree:
    """In each merge (a, b), a's group takes in b's as its right branch, and goes on under a's name."""
    absorbed: dict[int, list[tuple[int, int]]] = {leaf: [] for leaf in leaves}
    for time, (kept, taken) in enumerate(merges):
        absorbed[kept].append((taken, time))
    paths: dict[int, str] = {}
    times = []
    waiting = [(merges[-1][0] if merges else leaves[0], len(merges), "")]
    while waiting:
        leaf, time, bits = waiting.pop()
        for taken, merged_at in reversed(absorbed[leaf]):
            waiting.append((taken, merged_at, bits + "1"))
            bits += "0"
        paths[leaf] = bits or "0"
        times.append(time)
    return ClassTree(paths, sorted(range(len(merges)), key=lambda gap: -times[gap + 1]))


def in_tree_order(paths: Mapping[int, str]) -> dict[int, str] | None:
    """None if the bit strings form no tree, because one leads through another."""
    ordered = {number: paths[number] or "0" for number in sorted(paths, key=paths.__getitem__)}
    return None if any(b.startswith(a) for a, b in pairwise(ordered.values())) else ordered


def from_paths(paths: dict[int, str], merger: Merger, report: Callable[[float], None]) -> ClassTree:
    """Bit strings give a tree's shape but not its order, so merge the siblings that gain most first."""
    merges = []
    for gap in _sibling_merges(list(paths.values()), merger):
        merges.append(gap)
        report(len(merges) / len(paths))
    return ClassTree(paths, merges[::-1])


def _sibling_merges(paths: list[str], merger: Merger) -> Iterator[int]:
    depths = np.array([-1, *(len(_fork(*pair)) for pair in pairwise(paths)), -1])
    firsts = np.arange(len(paths) + 1)
    while len(firsts) > 2:
        # Two groups are siblings if they part deeper down than each does from its other neighbour.
        around = depths[firsts]
        rights = 1 + np.flatnonzero((around[1:-1] > around[:-2]) & (around[1:-1] > around[2:]))
        right = rights[merger.gains(firsts[rights - 1], firsts[rights]).argmax()]
        merger.merge(int(firsts[right - 1]), int(firsts[right]))
        yield int(firsts[right]) - 1
        firsts = np.delete(firsts, right)


def _fork(path: str, other: str) -> str:
    """The bits that two paths share."""
    return os.path.commonprefix([path, other])  # noqa: RUF071 (These are not file paths.)


class SizeMerger:
    """For want of a text, takes a merge to cost what it would if the groups had no context in common."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = np.maximum(np.array(sizes, np.float64), 1)

    def gains(self, lefts: Ints, rights: Ints) -> Floats:
        a, b = self._sizes[lefts], self._sizes[rights]
        gains: Floats = a * np.log(a / (a + b)) + b * np.log(b / (a + b))
        return gains

    def merge(self, left: int, right: int) -> None:
        self._sizes[left] += self._sizes[right]

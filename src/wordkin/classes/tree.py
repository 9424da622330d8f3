"""A class tree is a binary tree over classes, with the order in which its branches part."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from wordkin.core.arrays import Floats, Ints
from wordkin.core.progress import plural


class ClassTree(NamedTuple):
    """A binary tree whose leaves are word classes.

    With the leaves in a row, each branching is a gap between two neighbours, and gap g follows leaf g.

    Attributes:
        paths: The bits that lead from the root to each class, by class number, in tree order.
        splits: The gaps, from the last merge to the first. The first n - 1 of them make n groups.
    """

    paths: dict[int, str]
    splits: list[int]

    def __repr__(self) -> str:
        return f"<ClassTree: {plural(len(self.paths), 'class')}>"

    def cut(self, size: int) -> tuple["ClassTree", list[list[int]]]:
        """Keep only the top of the tree.

        `WordClasses.cut` does this, and merges the words too.

        Args:
            size: How many leaves to leave.

        Returns:
            The new tree, whose leaves are numbered from 0, and the old classes under each of those.
        """
        leaves, gaps = list(self.paths), sorted(self.splits[: size - 1])
        groups = [leaves[start + 1 : end + 1] for start, end in pairwise([-1, *gaps, len(leaves) - 1])]
        paths = [_common_prefix(self.paths[group[0]], self.paths[group[-1]]) or "0" for group in groups]
        new_gap = {gap: place for place, gap in enumerate(gaps)}
        return ClassTree(dict(enumerate(paths)), [new_gap[gap] for gap in self.splits[: size - 1]]), groups


class Merger(Protocol):
    """A merger weighs the merges of groups of leaves. A group is named by the index of its first leaf."""

    def gains(self, lefts: Ints, rights: Ints) -> Floats:
        """Say what merging each left group with the corresponding right one would gain."""

    def merge(self, left: int, right: int) -> None:
        """Merge the right group into the left one."""


def from_merges(leaves: Sequence[int], merges: Sequence[tuple[int, int]]) -> ClassTree:
    """Build a tree from its merges.

    In each merge (a, b), a's group takes in b's as its right branch, and goes on under a's name.
    """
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
    """Sort classes by their bit strings. Give None if those form no tree, as one leads through another."""
    ordered = {number: paths[number] or "0" for number in sorted(paths, key=paths.__getitem__)}
    return None if any(b.startswith(a) for a, b in pairwise(ordered.values())) else ordered


def from_paths(paths: dict[int, str], merger: Merger, report: Callable[[float], None]) -> ClassTree:
    """Build a tree from bit strings, which give its shape. Siblings that gain the most are merged first."""
    merges = []
    for gap in _sibling_merges(list(paths.values()), merger):
        merges.append(gap)
        report(len(merges) / len(paths))
    return ClassTree(paths, merges[::-1])


def _sibling_merges(paths: list[str], merger: Merger) -> Iterator[int]:
    """Merge the best pair of siblings until one group is left, and yield the gap that each merge closes."""
    depths = np.array([-1, *(len(_common_prefix(*pair)) for pair in pairwise(paths)), -1])
    firsts = np.arange(len(paths) + 1)
    while len(firsts) > 2:
        # Two groups are siblings if they part deeper down than each does from its other neighbour.
        around = depths[firsts]
        rights = 1 + np.flatnonzero((around[1:-1] > around[:-2]) & (around[1:-1] > around[2:]))
        right = rights[merger.gains(firsts[rights - 1], firsts[rights]).argmax()]
        merger.merge(int(firsts[right - 1]), int(firsts[right]))
        yield int(firsts[right]) - 1
        firsts = np.delete(firsts, right)


def _common_prefix(path: str, other: str) -> str:
    """Find the bits that two paths share."""
    return os.path.commonprefix([path, other])  # noqa: RUF071 (These are not file paths.)


class SizeMerger:
    """For want of a text, this takes a merge to cost what it would if the groups shared no context."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = np.maximum(np.array(sizes, np.float64), 1)

    def gains(self, lefts: Ints, rights: Ints) -> Floats:
        a, b = self._sizes[lefts], self._sizes[rights]
        gains: Floats = a * np.log(a / (a + b)) + b * np.log(b / (a + b))
        return gains

    def merge(self, left: int, right: int) -> None:
        self._sizes[left] += self._sizes[right]

"""The heuristics that join the links of the two directions."""

from collections.abc import Iterator, Set
from typing import Unpack

from wordkin.alignment.link_checks import numbered_alike, zip_with_links
from wordkin.alignment.link_formats import GivenLinks, Link, LinkNumbering
from wordkin.alignment.links import links_of, name_of_links
from wordkin.alignment.options import Heuristic, SymmetrizingMethod, SymmetrizingOptions
from wordkin.core.options import default_of, with_options

_NEIGHBOURS = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]


@with_options
def symmetrize(
    forward: GivenLinks,
    reverse: GivenLinks,
    method: SymmetrizingMethod = default_of(SymmetrizingMethod),
    **options: Unpack[SymmetrizingOptions],
) -> Iterator[list[Link]]:
    """Join the links of two directions, pair by pair.

    The results are those of fast_align's `atools`. Unless `as_is`, two alignments that seem to be numbered
    differently are refused.

    Args:
        forward: The path of a file of links, or a list of links `(i, j)` for each pair.
        reverse: The links of the other direction. These too have the source word first.
        method: One of `'intersect'`, `'union'`, `'grow-diag'`, `'grow-diag-final'` and
            `'grow-diag-final-and'`.
        **options: The keywords of `SymmetrizingOptions`.

    Returns:
        An iterator of a sorted list of links for each pair. They count from 0.

    Example:
        >>> forward, reverse = [[(0, 0), (1, 1)]], [[(0, 0), (2, 1)]]
        >>> list(wordkin.symmetrize(forward, reverse, "intersect"))
        [[(0, 0)]]
        >>> list(wordkin.symmetrize(forward, reverse))
        [[(0, 0), (1, 1), (2, 1)]]
    """
    as_is = options["as_is"]
    rows = zip_with_links(
        links_of(forward, LinkNumbering("one_based_forward", options["one_based_forward"], as_is)),
        links_of(reverse, LinkNumbering("one_based_reverse", options["one_based_reverse"], as_is)),
        name_of_links(forward, "the forward links"),
    )
    checked = numbered_alike(rows, as_is)
    return (symmetrized(first.possible, second.possible, method) for first, second in checked)


def symmetrized(forward: Set[Link], reverse: Set[Link], method: Heuristic) -> list[Link]:
    """Join the two directions' links for one pair."""
    if method == "intersect":
        return sorted(forward & reverse)
    if method == "union":
        return sorted(forward | reverse)
    links = set(forward & reverse)
    linked_sources, linked_targets = {i for i, _ in links}, {j for _, j in links}

    def add(i: int, j: int) -> None:
        links.add((i, j))
        linked_sources.add(i)
        linked_targets.add(j)

    # The intersection grows by any link that touches it and has an unlinked word.
    candidates, size = sorted(forward ^ reverse), -1
    while len(links) > size:
        size = len(links)
        for i, j in candidates:
            has_unlinked_word = i not in linked_sources or j not in linked_targets
            if has_unlinked_word and any((i + down, j + right) in links for down, right in _NEIGHBOURS):
                add(i, j)
    if method == "grow-diag":
        return sorted(links)

    # In the final step a link need not touch the others. With "and", both of its words must be unlinked.
    is_enough = all if method == "grow-diag-final-and" else any
    for i, j in sorted(forward - links) + sorted(reverse - links):
        if is_enough((i not in linked_sources, j not in linked_targets)):
            add(i, j)
    return sorted(links)

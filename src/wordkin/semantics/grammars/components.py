"""Ordering a forest's nodes from the bottom up, with the nodes of each cycle together."""

from collections.abc import Sequence

from wordkin.semantics.grammars.chart import ChartNode

Component = list[ChartNode]
"""A strongly connected component is one node, or several that can each be a part of the others."""

_FINISHED = -1


def components_under(roots: Sequence[ChartNode]) -> list[Component]:
    """List the strongly connected components, each after those of its children, by Gabow's algorithm."""
    components: list[Component] = []
    unfinished: list[ChartNode] = []
    places: dict[ChartNode, int] = {}
    """Each node that has been seen has its place in `unfinished`, until its component is listed."""
    starts: list[int] = []
    """These are the places in `unfinished` at which a component may yet start."""
    waiting: list[ChartNode | int] = list(roots)
    """A number stands for the return to the node in that place, after all its children."""
    while waiting:
        node = waiting.pop()
        if isinstance(node, int):
            if starts[-1] == node:
                components.append(unfinished[starts.pop() :])
                while len(unfinished) > node:
                    places[unfinished.pop()] = _FINISHED
        elif (place := places.get(node)) is None:
            places[node] = place = len(unfinished)
            unfinished.append(node)
            starts.append(place)
            waiting.append(place)
            for backpointer in node.backpointers:
                waiting += backpointer[1:]
        elif place != _FINISHED:
            while starts[-1] > place:
                starts.pop()
    return components


def cycle_in(component: Component) -> list[ChartNode]:
    """Find some nodes of which each is a child of the one before, and the first is a child of the last."""
    members, node, path = set(component), component[0], dict[ChartNode, int]()
    while node not in path:
        path[node] = len(path)
        node = next(child for each in node.backpointers for child in each[1:] if child in members)
    return list(path)[path[node] :]

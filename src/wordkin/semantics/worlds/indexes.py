"""Indexes over the relations of a model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from wordkin.semantics.worlds.entity_values import EntityValues
from wordkin.semantics.worlds.formulas import Facts


class RelationIndexes:
    """Each index over a relation is built when it is first needed, and kept for later queries."""

    def __init__(self, facts: Facts, numbers: EntityValues) -> None:
        self.facts, self.numbers = facts, numbers
        self.column, self.texts = cache(self._column), cache(self._texts)

    def _texts(self, relation: str, place: int) -> list[str]:
        """List the entities that are no numbers in one place of a relation, in the same order on each run."""
        entities = sorted({row[place] for row in self.facts.relations[relation]})
        return [entity for entity in entities if self.numbers[entity] is None]

    def _column(self, relation: str, known: tuple[int, ...], wanted: int) -> dict[Any, set[str]]:
        """Index the entities in the `wanted` place of a relation by those in the `known` places."""
        key, index = key_getter(known), defaultdict(set)
        for row in self.facts.relations[relation]:
            index[key(row)].add(row[wanted])
        return dict(index)


def key_getter(places: Sequence[int]) -> Callable[[Sequence[str]], Any]:
    """Make the function that takes a row's entities in some places, as the key of an index."""
    return itemgetter(*places) if places else lambda _: None

"""`World`: what users hold."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import Final, TypeVar
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.logic.reading import read_term
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.worlds.formulas import Facts, Row, question_of
from wordkin.semantics.worlds.joins import Indexes, answers

Value = TypeVar("Value")
Answer = bool | frozenset[str] | frozenset[Row]

MOST_ANSWERS = 5_000_000


class World:
    """A finite model. Its entities are all that its relations and names mention.

    Spellings that are equal in NFC are one name. Answers are spelled as the model spells them.
    """

    def __init__(
        self, relations: Mapping[str, Iterable[str | Sequence[str]]], names: Mapping[str, str] | None = None
    ) -> None:
        self.relations: Final = MappingProxyType({key: _rows(key, rows) for key, rows in relations.items()})
        self.names: Final = MappingProxyType(dict(names or {}))
        self.entities: Final = frozenset(self.names.values()).union(
            entity for rows in self.relations.values() for row in rows for entity in row
        )
        if not all(isinstance(each, str) for each in [*self.entities, *self.names, *self.relations]):
            raise InputError("Every entity and name must be a string. Convert the others with str.")
        composed = {entity: own for entity in self.entities if (own := normalize("NFC", entity)) != entity}
        self._spelling_of = {own: each for each, own in sorted(composed.items()) if own not in self.entities}
        facts = Facts(
            frozenset(composed.get(entity, entity) for entity in self.entities),
            _with_composed_keys({key: composed.get(entity, entity) for key, entity in self.names.items()}),
            _with_composed_keys({key: _respelled(rows, composed) for key, rows in self.relations.items()}),
        )
        self._indexes = Indexes(facts)

    def __repr__(self) -> str:
        return f"<World: {len(self.entities):,} entities, {len(self.relations):,} relations>"

    def check(self, formula: Term | str) -> Answer:
        """A formula's truth, the entities that satisfy a predicate, or the tuples in a wider relation."""
        term = formula if isinstance(formula, Term) else read_term(formula)
        question = question_of(term, self._indexes.facts)
        rows = frozenset(islice(answers(question, self._indexes), MOST_ANSWERS + 1))
        if len(rows) > MOST_ANSWERS:
            raise InputError(f"there are over {MOST_ANSWERS:,} answers. Ask a narrower question.")
        if not question.asked:
            return bool(rows)
        rows = _respelled(rows, self._spelling_of)
        return rows if len(question.asked) > 1 else frozenset(entity for (entity,) in rows)


def _with_composed_keys(given: Mapping[str, Value]) -> dict[str, Value]:
    composed: dict[str, Value] = {}
    for key, value in given.items():
        if composed.setdefault(normalize("NFC", key), value) != value:
            raise InputError(
                f"{excerpt(key)} is defined twice, with its accents written in two ways. Keep one."
            )
    return composed


def _respelled(rows: frozenset[Row], spelling_of: Mapping[str, str]) -> frozenset[Row]:
    if not spelling_of:
        return rows
    return frozenset(tuple(spelling_of.get(entity, entity) for entity in row) for row in rows)


def _rows(relation: str, members: Iterable[str | Sequence[str]]) -> frozenset[Row]:
    rows = frozenset(tuple(each) if isinstance(each, tuple | list) else (each,) for each in members)
    if isinstance(members, str) or () in rows or len(set(map(len, rows))) > 1:
        raise InputError(f"{excerpt(relation)} must be a list of entities, or of tuples of one length.")
    return rows

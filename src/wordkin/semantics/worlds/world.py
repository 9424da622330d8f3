"""`World`, a finite model that answers questions in logic."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import Final, TypeVar
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.logic.reading import read_term
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.worlds.answers import Answer
from wordkin.semantics.worlds.entity_values import EntityValues
from wordkin.semantics.worlds.formulas import EntityTuple, Facts
from wordkin.semantics.worlds.indexes import RelationIndexes
from wordkin.semantics.worlds.joins import satisfying_tuples
from wordkin.semantics.worlds.options import DECIMAL_MARKS, DecimalMarkName
from wordkin.semantics.worlds.queries import query_of

Value = TypeVar("Value")

MOST_ANSWERS = 5_000_000


class World:
    """A finite model: some entities, and the relations that hold among them.

    `read_world` reads one from files. Spellings that are equal in NFC are one name, and answers keep the
    model's own spelling.

    Args:
        relations: The members of each relation, which are entities, or tuples of one length. An entity is
            a string, and is also its own name.
        names: Further names, each with the entity that it stands for.
        decimal_mark: How to read an entity such as `"1.500"` or `"1,500"` in a comparison: with a decimal
            `"point"`, which is the default, or a decimal `"comma"`. With None, to compare one is an error.

    Attributes:
        relations: A read-only mapping from each relation's name to its set of tuples.
        names: A read-only mapping from each name to its entity.
        entities: The set of all the entities that the relations and names mention.

    Example:
        >>> wordkin.World({"see": [("a1", "d1")], "dog": ["d1", "d2"]}, names={"ann": "a1"})
        <World: 3 entities, 2 relations>
    """

    def __init__(
        self,
        relations: Mapping[str, Iterable[str | Sequence[str]]],
        names: Mapping[str, str] | None = None,
        *,
        decimal_mark: DecimalMarkName | None = "point",
    ) -> None:
        if decimal_mark not in DECIMAL_MARKS:
            raise InputError(f"`decimal_mark` must be 'point', 'comma' or None, but is {decimal_mark!r}.")
        self.relations: Final = MappingProxyType({key: _rows(key, rows) for key, rows in relations.items()})
        self.names: Final = MappingProxyType(dict(names or {}))
        self.entities: Final = frozenset(self.names.values()).union(
            entity for rows in self.relations.values() for row in rows for entity in row
        )
        if not all(isinstance(each, str) for each in [*self.entities, *self.names, *self.relations]):
            raise InputError("Every entity and name must be a string. Convert the others with str.")
        in_nfc = {entity: own for entity in self.entities if (own := normalize("NFC", entity)) != entity}
        self._spelling_of = {own: each for each, own in sorted(in_nfc.items()) if own not in self.entities}
        facts = Facts(
            frozenset(in_nfc.get(entity, entity) for entity in self.entities),
            _with_nfc_keys({key: in_nfc.get(entity, entity) for key, entity in self.names.items()}),
            _with_nfc_keys({key: _respelled(rows, in_nfc) for key, rows in self.relations.items()}),
        )
        self._indexes = RelationIndexes(facts, EntityValues(DECIMAL_MARKS[decimal_mark]))

    def __repr__(self) -> str:
        return f"<World: {len(self.entities):,} entities, {len(self.relations):,} relations>"

    def check(self, formula: Term | str) -> Answer:
        r"""Find whether a formula is true in the model, or what satisfies it.

        An unknown name, a wrong number of arguments or a free variable raises an `InputError`. So does a
        description, such as `iota x.dog(x)`, that fits no entity or several.

        Args:
            formula: A term or its text: a formula, function, count or description, or a relation's bare name.

        Returns:
            A `bool` for a formula, and an `int` for a count. For a function or relation, the frozen set of
            the entities that satisfy it, or of the tuples if it takes several arguments. A description gives
            a set of one entity.

        Example:
            >>> world = wordkin.World({"see": [("ann", "rex")], "dog": ["rex", "fido"]})
            >>> world.check("exists x.(dog(x) & see(ann,x))")
            True
            >>> world.check(r"\x.(dog(x) & -see(ann,x))")
            frozenset({'fido'})
            >>> world.check("count x.dog(x)")
            2
        """
        term = formula if isinstance(formula, Term) else read_term(formula)
        query, is_count = query_of(term.root, self._indexes)
        rows = frozenset(islice(satisfying_tuples(query, self._indexes), MOST_ANSWERS + 1))
        if len(rows) > MOST_ANSWERS:
            raise InputError(f"there are over {MOST_ANSWERS:,} answers. Ask a narrower question.")
        if is_count:
            return len(rows)
        if not query.asked:
            return bool(rows)
        rows = _respelled(rows, self._spelling_of)
        return rows if len(query.asked) > 1 else frozenset(entity for (entity,) in rows)


def _with_nfc_keys(given: Mapping[str, Value]) -> dict[str, Value]:
    in_nfc: dict[str, Value] = {}
    for key, value in given.items():
        if in_nfc.setdefault(normalize("NFC", key), value) != value:
            raise InputError(
                f"{excerpt(key)} is defined twice, with its accents written in two ways. Keep one."
            )
    return in_nfc


def _respelled(rows: frozenset[EntityTuple], spelling_of: Mapping[str, str]) -> frozenset[EntityTuple]:
    if not spelling_of:
        return rows
    return frozenset(tuple(spelling_of.get(entity, entity) for entity in row) for row in rows)


def _rows(relation: str, members: Iterable[str | Sequence[str]]) -> frozenset[EntityTuple]:
    """Make every member of a relation a tuple, and check that they have one length."""
    rows = frozenset(tuple(each) if isinstance(each, tuple | list) else (each,) for each in members)
    if isinstance(members, str) or () in rows or len(set(map(len, rows))) > 1:
        raise InputError(f"{excerpt(relation)} must be a list of entities, or of tuples of one length.")
    return rows

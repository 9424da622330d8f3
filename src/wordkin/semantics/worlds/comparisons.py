"""Refusing comparisons that would be false for a reason that the asker cannot see."""

from collections.abc import Iterable, Sequence

from wordkin.core.errors import InputError, excerpt
from wordkin.semantics.logic.nodes import COMPARISONS, Kind
from wordkin.semantics.worlds.formulas import Formula
from wordkin.semantics.worlds.indexes import RelationIndexes


def check_comparisons(
    comparisons: Sequence[Formula], atoms: Sequence[Formula], indexes: RelationIndexes
) -> None:
    """Require that a query's atoms give numbers to the variables that it compares."""
    equated = _variables_in(each for each in comparisons if each.kind is Kind.EQUALS)
    ordered = _variables_in(each for each in comparisons if each.kind in COMPARISONS)
    for atom in atoms:
        for place, argument in enumerate(atom.arguments):
            if argument in ordered:
                _refuse_texts(atom.relation, indexes.texts(atom.relation, place))
            elif argument in equated:
                # A code such as 007 has no place in an order, but is plainly equal to no number.
                texts = indexes.texts(atom.relation, place)
                _refuse_texts(atom.relation, (each for each in texts if not each.isdecimal()))
    if not equated <= {argument for atom in atoms for argument in atom.arguments}:
        raise InputError(
            "a variable stands only for the model's own entities, so it cannot be set to any number. "
            "Put the number or the count in its place."
        )


def _variables_in(comparisons: Iterable[Formula]) -> set[int]:
    return {each for formula in comparisons for each in formula.operands if isinstance(each, int)}


def _refuse_texts(relation: str, texts: Iterable[str]) -> None:
    if text := next(iter(texts), None):
        raise InputError(
            f"{excerpt(relation)} has {excerpt(text)}, which is no number, where the formula compares "
            "numbers. Mend that value, or compare others."
        )

"""A context-free grammar's rules for one sentence with numbers in it."""

from collections.abc import Iterator, Mapping, Sequence

from wordkin.semantics.grammars.cfg.rules import WORD, Production
from wordkin.semantics.grammars.cfg.unification import FeatureCell, Sort
from wordkin.semantics.grammars.number_word import NUMBER_WORD, with_number

NUMBER_SYMBOL = WORD + NUMBER_WORD


def rules_with_numbers(
    rules: Sequence[Production], words: Sequence[str], numbers: Mapping[str, str]
) -> Iterator[Production]:
    """Copy the rules with `<number>` for each number. For speed, those of absent words are left out."""
    present = {WORD + word for word in words}
    for rule in rules:
        if NUMBER_SYMBOL in rule.body:
            for word, numeral in numbers.items():
                yield rule._replace(
                    body=tuple(WORD + word if each == NUMBER_SYMBOL else each for each in rule.body),
                    categories=tuple(_filled(cell, numeral) for cell in rule.categories),
                )
    # These come last, so that a number's own rule takes the place of an equal copy, with its probability.
    for rule in rules:
        if not (rule.body and rule.body[0].startswith(WORD)) or rule.body[0] in present:
            yield rule


def _filled(cell: FeatureCell, numeral: str) -> FeatureCell:
    if cell.sort is Sort.TERM:
        return cell._replace(content=with_number(cell.content, numeral))
    return cell._replace(content=numeral) if cell.sort is Sort.ATOM and cell.content == NUMBER_WORD else cell

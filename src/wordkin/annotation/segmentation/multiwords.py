"""Deciding which tokens stand for several words, by scoring each rule that fits a token in its context."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wordkin.annotation.segmentation.addresses import is_address
from wordkin.annotation.segmentation.dictionary import LookUp, WordStatistics, statistics_from
from wordkin.annotation.segmentation.expansion_rules import ExpansionRule, ExpansionRules, is_sound
from wordkin.annotation.segmentation.spelling_attributes import SPELLING, WORD, spelling_table
from wordkin.annotation.segmentation.units import Segments
from wordkin.annotation.segmentation.windows import AttributeTable, WindowModel, window_model_from
from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Ints
from wordkin.text.document_input import is_cell

WORD_STATISTICS = "tag", "expanded"
PARTS = "stem", "token", "earlier", "previous", "next"
_OFFSETS = np.array([0, -2, -1, 1])
"""The parts after the stem are the tokens at these offsets."""

EXPANSION_ATTRIBUTES = "rule", *(f"{part}.{name}" for part in PARTS for name in (*SPELLING, *WORD_STATISTICS))
"""These are the attributes of a rule at a token: those of the stem, the token, and three tokens around it.

`tag` is a word's usual part of speech, and `expanded` says how often it was a multiword token.
"""


class Expansions(NamedTuple):
    """These are the pairs of a token and a rule that fits it."""

    tokens: Ints
    rules: Ints
    stems: list[str]


@dataclass(frozen=True, eq=False)
class MultiwordModel:
    """This decides which rule, if any, expands each token."""

    rules: ExpansionRules
    dictionary: WordStatistics
    classifier: WindowModel

    def expand(self, tokens: Segments) -> dict[int, list[str]]:
        """List the words of each multiword token, by the token's number and in that order."""
        expansions = possible_expansions(tokens, self.rules)
        if not expansions.stems:
            return {}
        table = expansion_table(tokens, expansions, self.dictionary.look_up)
        scores = self.classifier.scores(table, np.arange(len(expansions.stems)))[:, 1]
        likely = (scores > 0).nonzero()[0]
        likely = likely[scores[likely].argsort(kind="stable")]  # So each token's best rule comes last.
        best = dict(zip(expansions.tokens[likely].tolist(), expansions.rules[likely].tolist(), strict=True))
        return {token: self.rules.rules[best[token]].words(tokens.strings[token]) for token in sorted(best)}

    def contents(self) -> Contents:
        """Return the settings and arrays that `multiword_model_from` reads."""
        settings, arrays = nested(
            {"dictionary": self.dictionary.contents(), "classifier": self.classifier.contents()}
        )
        return settings | {"rules": list(map(list, self.rules.rules))}, arrays


def multiword_model_from(archive: Archive) -> MultiwordModel:
    """Read and check the model of multiword tokens."""
    stored = archive.setting("rules", list)
    for rule in stored:
        is_typed = type(rule) is list and list(map(type, rule)) == [str, str, str, str, bool]
        is_usable = is_typed and is_cell("".join(rule[:-1])) and is_sound(ExpansionRule(*rule))
        archive.require(is_usable, "a rule for multiword tokens is broken")
    return MultiwordModel(
        ExpansionRules([ExpansionRule(*rule) for rule in stored]),
        statistics_from(archive.section("dictionary"), len(WORD_STATISTICS)),
        window_model_from(archive.section("classifier"), EXPANSION_ATTRIBUTES, 2),
    )


def possible_expansions(tokens: Segments, rules: ExpansionRules) -> Expansions:
    """Pair each token with each rule that fits it. No rule fits an address."""
    places, numbers, stems = [], [], []
    for place, string in enumerate(tokens.strings if rules.rules else ()):
        for number, stem in _fitting_rules(rules, string):
            places.append(place)
            numbers.append(number)
            stems.append(stem)
    return Expansions(np.array(places, np.int64), np.array(numbers, np.int64), stems)


@lru_cache(1 << 16)
def _fitting_rules(rules: ExpansionRules, token: str) -> tuple[tuple[int, str], ...]:
    """Give the number of each rule that fits a token, with the stem that it keeps."""
    numbers = rules.fitting(token)
    if numbers and is_address(token):
        return ()
    return tuple((number, rules.rules[number].stem(token)) for number in numbers)


def expansion_table(tokens: Segments, expansions: Expansions, look_up: LookUp) -> AttributeTable:
    """Work out the attributes that `EXPANSION_ATTRIBUTES` names. Beyond its passage, a token is empty."""
    places = expansions.tokens[:, None] + _OFFSETS
    passages = np.concatenate((tokens.passages, [-1, -1]))  # Places past either end fall on these two.
    places[passages[places] != passages[places[:, :1]]] = -1
    strings = [*tokens.strings, ""]
    parts = (
        part
        for stem, around in zip(expansions.stems, places.tolist(), strict=True)
        for part in (stem, *map(strings.__getitem__, around))
    )
    spellings = spelling_table(parts)
    rows = np.concatenate((spellings, look_up(spellings[:, WORD].astype(np.uint64))), axis=1)
    columns = expansions.rules.astype(np.uint32)[:, None], rows.reshape(len(places), -1)
    return AttributeTable(np.concatenate(columns, axis=1), expansions.tokens)

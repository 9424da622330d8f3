"""Joining units into tokens, by a conditional random field."""

from dataclasses import dataclass

import numpy as np

from wordkin.annotation.segmentation.characters import CharacterKind
from wordkin.annotation.segmentation.dictionary import LookUp, WordStatistics, statistics_from
from wordkin.annotation.segmentation.spelling_attributes import KIND, SPELLING, spelling_table
from wordkin.annotation.segmentation.units import LINE_BREAK, NO_GAP, Segments
from wordkin.annotation.segmentation.windows import (
    AttributeTable,
    WindowModel,
    WindowTemplates,
    window_model_from,
)
from wordkin.core.archive import Archive, Contents, nested
from wordkin.core.arrays import Bools, Float32s, Ints, Matrix, UInt32s, UInt64s
from wordkin.kernels.decorators import kernel
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.rows import zero_rows
from wordkin.tagging.lattice import Lattice, best_paths

SINGLE, FIRST, LAST, MIDDLE = range(4)
"""A unit's label is its place in its token. It is 1 if the token goes on, plus 2 if it began earlier."""
LABEL_COUNT = 4

LONGEST_ENTRY = 5
"""The dictionary holds the tokens that have up to so many units."""
_LENGTHS = range(1, LONGEST_ENTRY + 1)
_ENTRY_STATISTICS = "share", "tag"

UNIT_ATTRIBUTES = (
    *SPELLING,
    "space",
    *(f"{name}{length}" for length in _LENGTHS for name in _ENTRY_STATISTICS),
    "starting",
    "ending",
    "spanning",
)
"""These are the attributes of a unit, besides those of its spelling.

`space` says whether white space comes before it. `share2` says how often the two units from here on were a
token, and `tag2` is that token's usual part of speech. The last three are the lengths of the longest known
tokens that start here, that end here, and that span the gap before.
"""

_NGRAMS = WindowTemplates(
    ["+".join(f"word[{offset}]" for offset in range(length)) for length in _LENGTHS], SPELLING
)
JOINS_SHAPE = 2, len(CharacterKind), len(CharacterKind)


@dataclass(frozen=True, eq=False)
class TokenModel:
    """This decides which units start tokens."""

    joins: Bools
    """`joins[s, a, b]` says whether a token may hold units of the kinds a and b, with s spaces between."""
    dictionary: WordStatistics
    emissions: WindowModel
    transitions: Float32s

    def first_units(self, units: Segments) -> Bools:
        """Tell which units start a token."""
        spellings = spelling_table(units.strings)
        is_first = certain_boundaries(units, spellings, self.joins)
        items, starts = undecided_runs(is_first)
        if len(items):
            scores = self.emissions.scores(unit_table(units, spellings, self.dictionary.look_up), items)
            is_first[items] = best_paths(Lattice(scores, starts, self.transitions)) <= FIRST
        return is_first

    def contents(self) -> Contents:
        """Return the settings and arrays that `token_model_from` reads."""
        settings, arrays = nested(
            {"dictionary": self.dictionary.contents(), "emissions": self.emissions.contents()}
        )
        arrays["joins"] = self.joins.ravel().astype(np.uint8)
        arrays["transitions"] = self.transitions[allowed_transitions() > 0]
        return settings, arrays


def token_model_from(archive: Archive) -> TokenModel:
    """Read and check the model of tokens."""
    joins, weights = archive.vector("joins", np.uint8), archive.vector("transitions", np.float32)
    archive.require(len(joins) == np.prod(JOINS_SHAPE), "its kinds of character are wrong")
    is_sound = len(weights) == allowed_transitions().sum() and (np.abs(weights) < 1e4).all()
    archive.require(is_sound, "its transitions are broken")
    return TokenModel(
        joins=joins.reshape(JOINS_SHAPE) > 0,
        dictionary=statistics_from(archive.section("dictionary"), len(_ENTRY_STATISTICS)),
        emissions=window_model_from(archive.section("emissions"), UNIT_ATTRIBUTES, LABEL_COUNT),
        transitions=transitions_of(weights),
    )


def allowed_transitions() -> Float32s:
    """Mark with 1 the transitions that keep tokens whole, laid out as in `loglinear`."""
    allowed = zero_rows(LABEL_COUNT + 2, LABEL_COUNT)
    allowed[np.ix_([SINGLE, LAST, START], [SINGLE, FIRST])] = 1
    allowed[np.ix_([FIRST, MIDDLE], [LAST, MIDDLE])] = 1
    allowed[STOP, [SINGLE, LAST]] = 1
    return allowed


def transitions_of(weights: Float32s) -> Float32s:
    """Lay out the weights of the allowed transitions for a lattice, and rule the others out."""
    transitions = allowed_transitions()
    is_allowed = transitions > 0
    transitions[is_allowed], transitions[~is_allowed] = weights, -np.inf
    return transitions


def certain_boundaries(units: Segments, spellings: UInt32s, joins: Bools) -> Bools:
    """Tell which units start a token whatever their features are. In most languages, most do."""
    kinds, gaps, is_certain = spellings[:, KIND], units.gaps[1:], units.opens_passage()
    is_certain[1:] |= (gaps > LINE_BREAK) | ~joins[np.minimum(gaps, 1), kinds[:-1], kinds[1:]]
    return is_certain


def undecided_runs(is_certain: Bools) -> tuple[Ints, Ints]:
    """Find the runs of several units between certain boundaries: their units, and where each run starts."""
    is_alone = is_certain.copy()
    is_alone[:-1] &= is_certain[1:]
    items = (~is_alone).nonzero()[0]
    return items, np.concatenate((is_certain[items].nonzero()[0], [len(items)]))


def ngram_keys(units: Segments, spellings: UInt32s) -> UInt64s:
    """Give each unit the keys of the 1, 2, 3 and more units from there on."""
    return _NGRAMS.keys(AttributeTable(spellings, units.passages), np.arange(len(spellings)))


def unit_table(units: Segments, spellings: UInt32s, look_up: LookUp) -> AttributeTable:
    """Work out the attributes of units that `UNIT_ATTRIBUTES` names."""
    entries = look_up(ngram_keys(units, spellings).ravel()).reshape(len(spellings), -1)
    matches = np.zeros((len(spellings), 3), np.uint32)
    _longest_matches(entries[:, :: len(_ENTRY_STATISTICS)] > 0, matches)
    columns = spellings, (units.gaps != NO_GAP)[:, None], entries, matches
    return AttributeTable(np.concatenate(columns, axis=1), units.passages)


@kernel
def _longest_matches(is_known: Matrix[np.bool_], matches: Matrix[np.uint32]) -> None:
    """Fill in `starting`, `ending` and `spanning`. is_known[u, n] is about the n + 1 units from u on."""
    for extra in range(is_known.shape[1]):
        for first in range(len(is_known) - extra):
            if is_known[first, extra]:
                matches[first, 0] = matches[first + extra, 1] = extra + 1
                for unit in range(first + 1, first + extra + 1):
                    matches[unit, 2] = extra + 1

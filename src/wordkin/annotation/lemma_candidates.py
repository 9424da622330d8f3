"""The lemmas that an unknown word might have.

Each is made by an edit script, which keeps a stem of the form, puts a new prefix and a new suffix around it,
and sets its case. Scripts are matched in lower case, and any prefix edit combines with any suffix edit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.annotation.lemma_case import CAPITALISED, MIXED, LetterCase
from wordkin.annotation.lemma_dictionary import TaggedForm
from wordkin.annotation.lemma_index import KeyIndex, index_of, key_of, places_of
from wordkin.core.arrays import Ints, Matrix, UInt32s
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.keys import Strings, as_lines, string_keys, strings_of

LONGEST_FORM = 64
"""No edits are learned from a longer form, and none are made to it."""
TRIGGER_LENGTH = 2
"""A suffix edit applies wherever this many of the first letters that it removes are found."""

_MOST_CANDIDATES = 256
_SPACE = ord(" ")

Edit = tuple[str, str]
"""An edit is the letters that call for it, and the affix that it puts in their place."""


class EditTable(NamedTuple):
    """These are the edits for one end of a form, as kernels read them."""

    triggers: KeyIndex
    affixes: Strings
    """These are in the order of their triggers' keys, which is how edits are numbered."""


class LemmaCandidates(NamedTuple):
    """These are the possible lemmas of some words, as kernels read them."""

    forms: Strings
    """These are the words in lower case."""
    casings: Ints
    """Each word has this casing."""
    starts: Ints
    """Word w has the candidates from `starts[w]` up to `starts[w + 1]`. The first is the form itself."""
    scripts: Matrix[np.int64]
    """A row has a prefix edit's number, the stem's start and stop, a suffix edit's number, and a casing."""


class LemmaEdits:
    """These are the edits that a treebank makes to its forms.

    A prefix edit replaces just its trigger. A suffix edit replaces all from its trigger to the end of the
    form, so it also takes off a chain of suffixes that the treebank never had.
    """

    def __init__(self, prefixes: Sequence[Edit], suffixes: Sequence[Edit], case: LetterCase) -> None:
        self.prefixes, self.suffixes, self._case = prefixes, suffixes, case
        self._prefixes, self._suffixes = _in_order_of_keys(prefixes), _in_order_of_keys(suffixes)
        self.tables = _edit_table(self._prefixes), _edit_table(self._suffixes)

    def candidates(self, words: Sequence[TaggedForm]) -> LemmaCandidates:
        """List the candidates of some words, none of which is longer than `LONGEST_FORM`."""
        lines = self._case.lowered(as_lines([word.form for word in words]))
        casings = [self._case.casing(w.form, form) for w, form in zip(words, lines.split("\n"), strict=False)]
        is_name = np.array([word.upos == "PROPN" and word.form.islower() for word in words], bool)
        found = LemmaCandidates(
            strings_of(lines),
            np.array(casings, np.int64),
            np.zeros(len(words) + 1, np.int64),
            np.empty((len(words) * _MOST_CANDIDATES, 5), np.int64),
        )
        _find_scripts(*self.tables, np.where(is_name, CAPITALISED, found.casings), found)
        return found._replace(scripts=found.scripts[: found.starts[-1]])

    def apply(self, script: Sequence[int], form: str) -> str:
        """Return the lemma that a candidate's script makes of a form."""
        prefix, start, stop, suffix, casing = script
        stem = (form if casing == MIXED else self._case.lowered(form))[start:stop]
        lemma = self._prefixes[prefix][1] + stem + self._suffixes[suffix][1]
        return self._case.capitalised(lemma) if casing == CAPITALISED else lemma


def _in_order_of_keys(edits: Sequence[Edit]) -> list[Edit]:
    """Sort some edits for a table, after one that changes nothing."""
    edits = [("", ""), *edits]
    return [edits[n] for n in string_keys([trigger for trigger, _ in edits]).argsort(kind="stable")]


def _edit_table(edits: Sequence[Edit]) -> EditTable:
    triggers, affixes = zip(*edits, strict=True)
    return EditTable(index_of(string_keys(triggers)), strings_of(as_lines(affixes)))


@kernel
def _find_scripts(
    prefixes: EditTable, suffixes: EditTable, last_casings: Ints, found: LemmaCandidates
) -> None:
    """Fill in the scripts and starts. A word is tried in its own casing, then in others up to its last."""
    for word in range(len(last_casings)):
        form = found.forms.codes[found.forms.starts[word] : found.forms.stops[word]]
        casings, count = last_casings[word] + 1, found.starts[word]
        limit = count + _MOST_CANDIDATES
        for start in range(len(form)):
            for prefix in places_of(prefixes.triggers, key_of(form, 0, start)):
                for stop in range(len(form), start, -1):
                    if _leaves_space(form, start, stop):
                        continue
                    for suffix in places_of(suffixes.triggers, key_of(form, stop, stop + TRIGGER_LENGTH)):
                        for step in range(min(casings, limit - count)):
                            row = found.scripts[count]
                            row[0], row[1], row[2], row[3] = prefix, start, stop, suffix
                            row[4] = (found.casings[word] + step) % casings
                            count += 1
        found.starts[word + 1] = count


@inline
def _leaves_space(form: UInt32s, start: int, stop: int) -> bool:
    """Tell whether cutting a stem out of a form would leave a space at either end of it."""
    return bool((start > 0 and form[start] == _SPACE) or (stop < len(form) and form[stop - 1] == _SPACE))

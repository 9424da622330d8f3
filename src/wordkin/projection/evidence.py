"""What the tag of a source word says about the tag of its translation.

Mostly it says that they are the same. But languages differ in regular ways, and for the tags of Universal
Dependencies a few of those are known: "budget" in "budget debate" is often translated by an adjective.
"""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Floats, Ints
from wordkin.text.columns import Column, Sentences

_NOISE = 0.3
"""This is the chance that a link's source tag has nothing to do with its target's."""
_LIKELIER, _LESS_LIKELY = 1.7, 0.7
_NOMINALS = "NOUN", "PROPN"


class _Divergence(NamedTuple):
    """A source word with a tag, between certain others, may be translated by words of several tags."""

    tag: str
    likelihoods: dict[str, float]
    """These are relative to that of the word's own tag elsewhere."""
    before: tuple[str, ...] = ()
    """The word before it has one of these tags, unless there are none."""
    after: tuple[str, ...] = ()


_DIVERGENCES = [
    # Nouns and participles that modify a noun.
    _Divergence("NOUN", {"NOUN": 1, "ADJ": _LIKELIER}, after=_NOMINALS),
    _Divergence("PROPN", {"PROPN": 1, "ADJ": _LIKELIER, "NOUN": _LIKELIER}, after=("NOUN",)),
    _Divergence("VERB", {"VERB": 1, "ADJ": _LIKELIER}, before=("DET", "ADJ", "ADV"), after=_NOMINALS),
    # Which words are particles is decided for each language, and most have few.
    _Divergence("PART", {"ADV": 1, "PART": _LESS_LIKELY, "ADP": _LESS_LIKELY, "SCONJ": _LESS_LIKELY}),
]


class TagEvidence(NamedTuple):
    """Each source token is one kind of evidence, which is likelier under some target tags than others."""

    tags: list[str]
    kinds: Ints
    fits: Floats
    """This has a row for each kind, with its likelihood under each tag if the link is not noise."""
    shares: Floats
    """Each tag has its share of the source tokens."""

    @property
    def likelihoods(self) -> Floats:
        """The likelihood of each kind of evidence under each tag, where a link may be noise."""
        by_chance = (self.fits * self.shares).sum(axis=1, keepdims=True)
        likelihoods: Floats = (1 - _NOISE) * self.fits + _NOISE * by_chance
        return likelihoods

    def may_translate(self, sources: Ints, target_tags: Column) -> Bools:
        """Tell whether some source tokens may be translated by words of these tags. Nouns may be names."""
        names = [*self.tags, *(tag for tag in target_tags.values if tag not in self.tags)]
        fits = np.pad(self.fits > 0, [(0, 0), (0, len(names) - len(self.tags))])
        is_nominal = np.isin(names, _NOMINALS)
        fits |= fits[:, is_nominal].any(axis=1, keepdims=True) & is_nominal
        numbers = np.array(list(map(names.index, target_tags.values)), np.int64)
        may_translate: Bools = fits[self.kinds[sources], numbers[target_tags.numbers]]
        return may_translate


def tag_evidence(tags: Column, starts: Ints) -> TagEvidence:
    """Sort the tokens of some tagged sentences into kinds of evidence. The first kinds are the plain tags."""
    tags = tags.renumbered()
    names, kinds = list(tags.values), tags.numbers.astype(np.int64)
    fits, sentences = list(np.eye(len(names))), Sentences(starts, [tags])

    def has_tag(offset: int, wanted: tuple[str, ...]) -> Bools:
        is_wanted = np.append(np.isin(names, wanted), [False, False])  # These two are outside the sentence.
        found: Bools = is_wanted[sentences.shifted(0, offset)] | (not wanted)
        return found

    for tag, likelihoods, before, after in _DIVERGENCES:
        if set(likelihoods) <= set(names):
            kinds[has_tag(0, (tag,)) & has_tag(-1, before) & has_tag(1, after)] = len(fits)
            fits.append(np.array([likelihoods.get(name, 0) for name in names]))
    return TagEvidence(names, kinds, np.array(fits), np.bincount(tags.numbers) / len(kinds))

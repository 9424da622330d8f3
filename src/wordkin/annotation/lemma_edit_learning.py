"""Finding the edits that turn a treebank's forms into its lemmas."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from wordkin.annotation.lemma_candidates import LONGEST_FORM, TRIGGER_LENGTH, Edit, LemmaEdits
from wordkin.annotation.lemma_dictionary import LemmaDictionary

_LEAST_COUNT = 2
_LEAST_PRECISION = 0.003
"""An edit is dropped if it is right in less than this share of the places where it applies."""


class _AffixChanges(NamedTuple):
    """These are the old and the new affix at each end of a stem that a form and its lemma share."""

    prefix: tuple[str, str]
    suffix: tuple[str, str]


def learned_edits(dictionary: LemmaDictionary) -> LemmaEdits:
    """Collect the edits that a dictionary's entries need often enough."""
    lowered = dictionary.case.lowered
    distinct = dict.fromkeys(
        (lowered(word.form), lowered(lemma)) for word, lemma in dictionary.entries.items()
    )
    pairs = [(form, lemma) for form, lemma in distinct if max(len(form), len(lemma)) <= LONGEST_FORM]
    changes = list(_likeliest_changes(pairs))
    prefixes = Counter(prefix for prefix, _ in changes)
    suffixes = Counter((old[:TRIGGER_LENGTH], new) for _, (old, new) in changes)
    beginnings = Counter(form[:start] for form, _ in pairs for start in range(len(form)))
    triggers = Counter(form[n + 1 : n + 1 + TRIGGER_LENGTH] for form, _ in pairs for n in range(len(form)))
    return LemmaEdits(_reliable(prefixes, beginnings), _reliable(suffixes, triggers), dictionary.case)


def _likeliest_changes(pairs: list[tuple[str, str]]) -> Iterator[_AffixChanges]:
    """Choose a stem for each form and lemma: the one for which the rarer of the two changes is commonest.

    That is not always the longest. Hungarian `leszállt` has the lemma `le+száll`, and `visszaad` has
    `vissza+ad`. Both change a prefix in a way that many verbs share.
    """
    choices = [_possible_changes(form, lemma) for form, lemma in pairs]
    prefixes = Counter(prefix for own in choices for prefix, _ in own)
    suffixes = Counter(suffix for own in choices for _, suffix in own)
    for own in filter(None, choices):
        yield max(own, key=lambda changes: min(prefixes[changes.prefix], suffixes[changes.suffix]))


def _possible_changes(form: str, lemma: str) -> list[_AffixChanges]:
    """List the changes around each stretch that a form and its lemma share."""
    if form.startswith(lemma):
        return [_AffixChanges(("", ""), (form[len(lemma) :], ""))]
    return [
        _AffixChanges((form[:old], lemma[:new]), (form[old + size :], lemma[new + size :]))
        for old, new, size in SequenceMatcher(None, form, lemma).get_matching_blocks()
        if size
    ]


def _reliable(counts: Counter[Edit], chances: Counter[str]) -> list[Edit]:
    """Keep the edits that change something, and are right in enough of their triggers' chances."""
    return [
        (trigger, affix)
        for (trigger, affix), count in counts.most_common()
        if (trigger or affix) and count >= max(_LEAST_COUNT, _LEAST_PRECISION * chances[trigger])
    ]

"""The forms of a treebank with their lemmas, for looking words up and for judging guesses."""

from collections.abc import Mapping
from typing import NamedTuple

from wordkin.annotation.lemma_edits import LetterCase
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.text.columns import NO_VALUE


class TaggedForm(NamedTuple):
    """This is all that the lemmatizer knows of a word."""

    form: str
    upos: str = NO_VALUE
    xpos: str = NO_VALUE
    feats: str = NO_VALUE


class LemmaDictionary:
    """A dictionary holds the lemmas of a treebank's forms.

    A form has an entry for each UPOS, with no XPOS and no features, and the commonest comes first.
    It has an entry with all its tags only where those call for another lemma.
    """

    def __init__(self, entries: Mapping[TaggedForm, str], case: LetterCase) -> None:
        self.entries, self.case = entries, case
        self.lemmas = set(entries.values())
        self.commonest_lemma: dict[str, str] = {}
        self.lemmas_of: dict[str, list[str]] = {}
        """This maps a form in lower case to its lemmas, under any tags and in any case."""
        self.tags_of: dict[str, list[str]] = {}
        """This maps a lemma in lower case to the UPOS of each of its entries."""
        for word, lemma in entries.items():
            self.commonest_lemma.setdefault(word.form, lemma)
            self.lemmas_of.setdefault(case.lowered(word.form), []).append(lemma)
            self.tags_of.setdefault(case.lowered(lemma), []).append(word.upos)
        self.lemma_keys = KeyTable(string_keys(list(self.tags_of)))
        """These are the keys of the lemmas in lower case."""

    def look_up(self, word: TaggedForm) -> str | None:
        """Return the lemma of a form that the treebank has with this UPOS, or of one that has no UPOS."""
        lemma = self.entries.get(word) or self.entries.get(TaggedForm(word.form, word.upos))
        return self.commonest_lemma.get(word.form) if not lemma and word.upos == NO_VALUE else lemma

"""The forms of a treebank with their lemmas."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from wordkin.annotation.lemma_case import LetterCase
from wordkin.core.arrays import Ints
from wordkin.text.columns import NO_VALUE, Column
from wordkin.text.document import Document

_OPENING_MARKS = frozenset([*'.!?:…"“„«-–—¿¡', "...", "--"])
"""A word after one of these may have a capital, as the first of a sentence does."""


class TaggedForm(NamedTuple):
    """This is all that the lemmatizer knows of a word."""

    form: str
    upos: str = NO_VALUE
    xpos: str = NO_VALUE
    feats: str = NO_VALUE
    position: str = NO_VALUE
    """A word with a capital is "initial" where any word would have one, and otherwise "inner"."""


def tagged_forms(document: Document) -> Iterator[tuple[str, ...]]:
    """Yield the fields of a `TaggedForm` for each word, in Unicode's form NFC."""
    forms, *tags = (document.columns[name].composed() for name in ("form", "upos", "xpos", "feats"))
    return zip(*map(Column.tolist, [forms, *tags, _positions(forms, document.starts)]), strict=True)


def _positions(forms: Column, starts: Ints) -> Column:
    is_initial = np.append(True, forms.where(_OPENING_MARKS.__contains__))
    is_initial[starts] = True
    has_capital = forms.where(lambda form: form != form.lower())
    numbers = np.where(has_capital, 1 + is_initial[:-1], 0)
    return Column([NO_VALUE, "inner", "initial"], numbers.astype(np.uint32))


class LemmaDictionary:
    """A dictionary holds the lemmas of a treebank's forms.

    A form has an entry for each UPOS, with no other tags, and the commonest comes first.
    It has an entry with all its tags only where those call for another lemma.
    """

    def __init__(self, entries: Mapping[TaggedForm, str], case: LetterCase) -> None:
        self.entries, self.case = entries, case
        self._commonest = {word.form: lemma for word, lemma in reversed(list(entries.items()))}

    def look_up(self, word: TaggedForm) -> str | None:
        """Return the lemma of a form that the treebank has with this UPOS.

        Capitals that mean nothing, at the start of a sentence or all through a word, do not hide a form.
        """
        lemma = self._look_up_exactly(word)
        if lemma is None and (word.position == "initial" or word.form.isupper()):
            return self._look_up_exactly(word._replace(form=self.case.lowered(word.form), position=NO_VALUE))
        return lemma

    def _look_up_exactly(self, word: TaggedForm) -> str | None:
        lemma = self.entries.get(word) or self.entries.get(TaggedForm(word.form, word.upos))
        return self._commonest.get(word.form) if lemma is None and word.upos == NO_VALUE else lemma

"""Showing the stages a word with the apostrophes and quotation marks that their treebank has.

A treebank usually has one kind, and a word such as l’ would be unknown to a model that learned l'.
"""

import re
from collections.abc import Collection

from wordkin.text.columns import Column

_SOFT_HYPHEN = "\u00ad"


class Typography:
    """This knows a treebank's words, and the marks that it writes in the place of others."""

    def __init__(self, words: Collection[str]) -> None:
        text, usual_of = "".join(words), {_SOFT_HYPHEN: ""}
        if text.count("’") > text.count("'"):
            usual_of["'"] = "’"
        elif "'" in text:
            usual_of |= dict.fromkeys("‘’", "'")
        if '"' in words:
            usual_of |= dict.fromkeys("„“”", '"')
        self._words, self._table = words, str.maketrans(usual_of)
        self._unusual = re.compile(f"[{''.join(usual_of)}]")

    def respelled(self, forms: Column) -> Column:
        """Give the treebank's marks to each form that the treebank lacks."""
        if not self._unusual.search("".join(forms.values)):
            return forms
        return forms.mapped(
            form if form in self._words else form.translate(self._table) or form for form in forms.values
        )

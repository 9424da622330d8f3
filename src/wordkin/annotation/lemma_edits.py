"""Edit scripts, which turn a form into a lemma by changing its start, its end and its case."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

LONGEST_FORM = 64
"""No edits are learned from a longer form, and none are made to it."""
TRIGGER_LENGTH = 2
"""A suffix edit applies wherever this many of the first letters that it removes are found."""


class LetterCase(NamedTuple):
    """These are a language's rules for changing case."""

    has_dotless_i: bool
    """In Turkish and some of its neighbours, I is the capital of ı, and İ is that of i."""

    def lowered(self, word: str) -> str:
        """Put a word in lower case. Its length stays the same."""
        if self.has_dotless_i:
            word = word.replace("I", "ı")
        return word.replace("İ", "i").lower()

    def capitalised(self, word: str) -> str:
        """Make the first letter of a word a capital."""
        return ("İ" if self.has_dotless_i and word[0] == "i" else word[0].title()) + word[1:]


class EditScript(NamedTuple):
    """A script keeps the stem `form[start:stop]`, and puts a new prefix and a new suffix around it."""

    prefix: str
    start: int
    stop: int
    suffix: str

    def apply(self, form: str) -> str:
        """Return the lemma that the script makes of a form."""
        return self.prefix + form[self.start : self.stop] + self.suffix


class AffixEdits(NamedTuple):
    """These are the edits that a treebank makes at each end of its forms, in lower case.

    Any prefix edit combines with any suffix edit. A suffix edit removes all the rest of the form, so it also
    takes off a chain of suffixes that the treebank never had.
    """

    prefixes: Mapping[str, Sequence[str]]
    """This maps the start of a form to what may replace it."""
    suffixes: Mapping[str, Sequence[str]]
    """This maps the first `TRIGGER_LENGTH` letters of an ending to what may replace the ending."""

    def scripts(self, form: str) -> Iterator[EditScript]:
        """Yield the scripts that apply to a form in lower case. The first one changes nothing."""
        length = len(form)
        starts = [("", 0)]
        starts += [(new, start) for start in range(length) for new in self.prefixes.get(form[:start], ())]
        stops = [(length, "")]
        stops += [
            (stop, new)
            for stop in range(length, 0, -1)
            for new in self.suffixes.get(form[stop : stop + TRIGGER_LENGTH], ())
        ]
        for prefix, start in starts:
            for stop, suffix in stops:
                if start < stop:
                    yield EditScript(prefix, start, stop, suffix)


def suffix_script(form: str, lemma: str) -> EditScript:
    """Find the script that keeps what a form and its lemma both start with, which may be nothing."""
    stop = 0
    while stop < min(len(form), len(lemma)) and form[stop] == lemma[stop]:
        stop += 1
    return EditScript("", 0, stop, lemma[stop:])

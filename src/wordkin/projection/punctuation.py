"""Teaching a tagger the marks that a bitext happens to lack, as one from a parliament may lack dashes."""

import unicodedata

import numpy as np

from wordkin.projection.labelled import sentences_at
from wordkin.text.columns import column_of
from wordkin.text.document import Document, joined_documents

_COMMON_MARKS = [*"-–—…«»„“”‘’\"'()[]:;!?/", "...", "--"]
_EXAMPLES = 5
_LEAST_AGREEMENT = 0.9


def with_common_marks(tagged: Document, column: str) -> Document:
    """Add copies of a few sentences, with a missing mark in the place of one that they have.

    Nothing is added unless nearly all the marks have one tag, as they do in Universal Dependencies.
    """
    words, tags = tagged.columns["form"], tagged.columns[column]
    missing = sorted(set(_COMMON_MARKS) - set(words.values))
    marks = np.flatnonzero(words.where(_is_mark) & tags.is_given())
    counts = np.bincount(tags.numbers[marks], minlength=1)
    if not missing or counts.max() <= _LEAST_AGREEMENT * len(marks):
        return tagged
    marks = marks[tags.numbers[marks] == counts.argmax()]
    examples = min(_EXAMPLES, len(marks) // (_EXAMPLES * len(missing)))  # The copies must stay few.
    if not examples:
        return tagged
    chosen = marks[np.linspace(0, len(marks) - 1, examples * len(missing)).astype(np.int64)]
    sentences = tagged.starts.searchsorted(chosen, "right") - 1
    copies = sentences_at(tagged, sentences)
    forms = np.array(copies.columns["form"].tolist(), object)
    forms[copies.starts[:-1] + chosen - tagged.starts[sentences]] = missing * examples
    return joined_documents([tagged, copies.with_columns(form=column_of(forms))])


def _is_mark(word: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in word)

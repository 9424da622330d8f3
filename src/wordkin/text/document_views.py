"""The objects through which a `Document` shows its columns: sentences, words and entities."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from wordkin.core.errors import excerpt
from wordkin.core.pictures import notebook_html
from wordkin.text.columns import NO_VALUE
from wordkin.text.document_input import STANDARD_COLUMNS
from wordkin.text.document_text import SentenceExtras, surface_tokens

if TYPE_CHECKING:
    from wordkin.text.document import Document

_WORDS_SHOWN = 40


class Word:
    """A word of a `Document` has an attribute for each column, which is `None` if it has no value there.

    A column whose name is no identifier is read as `word["parseme:mwe"]`.

    Attributes:
        form: The word itself.
        lemma: Its dictionary form.
        upos: Its universal part of speech, such as `NOUN`.
        xpos: Its part of speech in the language's own tag set.
        feats: Its morphological features, such as `Case=Acc|Number=Plur`.
        head: The `id` of the word that it depends on, or 0 if it is the root of its sentence.
        relation: Its relation to its head, such as `nsubj`.
        deps: Its enhanced dependencies, as CoNLL-U has them.
        misc: Its cell of MISC in CoNLL-U, such as `SpaceAfter=No`.
        entity: Its entity label, such as `B-PER`.
    """

    __slots__ = "_document", "_place"
    __iter__ = None  # Otherwise Python would iterate by asking for the columns 0, 1 and so on.

    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    head: int | None
    relation: str | None
    deps: str | None
    misc: str | None
    entity: str | None

    def __init__(self, document: "Document", place: int) -> None:
        self._document, self._place = document, place

    def __repr__(self) -> str:
        values = {name: self[name] for name in self._document.names if name != "form"}
        given = "".join(f", {name}={_short(value)}" for name, value in values.items() if value is not None)
        return f"<Word {self.id}: {excerpt(self.form)}{given}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Word):
            return NotImplemented
        return self._document is other._document and self._place == other._place

    def __hash__(self) -> int:
        return hash((id(self._document), self._place))

    def __getitem__(self, name: str) -> Any:
        if name in self._document.scores:
            score = float(self._document.scores[name][self._place])
            return None if isnan(score) else score
        if name not in self._document.columns:
            if name in STANDARD_COLUMNS:
                return None
            raise KeyError(name)
        column = self._document.columns[name]
        value = column.values[column.numbers[self._place]]
        if name == "head":
            return int(value) if value.isdecimal() and len(value) < 10 else None
        is_underscore = name == "form" or (name == "lemma" and self.form == NO_VALUE)
        return value if value != NO_VALUE or is_underscore else None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Pickle asks for such names before the slots are filled.
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError:
            names = ", ".join(self._document.names)
            raise AttributeError(f"The word's document has no column {name!r}. It has {names}.") from None

    @property
    def id(self) -> int:
        """This is the word's place in its sentence, from 1."""
        starts = self._document.starts
        return self._place + 1 - int(starts[starts.searchsorted(self._place, "right") - 1])

    @property
    def start(self) -> int:
        """The word starts at this offset, in characters, in the document's `text`.

        Words that do not spell their multiword token, as *de les* do not *des*, each span all of it.
        """
        return int(self._document.located.offsets[self._place, 0])

    @property
    def end(self) -> int:
        """The word ends just before this offset."""
        return int(self._document.located.offsets[self._place, 1])


class Sentence(Sequence[Word]):
    """A sentence of a `Document` is a read-only sequence of its words."""

    __slots__ = "_document", "_number", "_places"

    def __init__(self, document: "Document", number: int) -> None:
        self._document, self._number = document, number
        self._places = range(document.starts[number], document.starts[number + 1])

    def __repr__(self) -> str:
        return f"<Sentence: {first_words(self._document, self._places.start, self._places.stop)}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Word]:
        return (Word(self._document, place) for place in self._places)

    @overload
    def __getitem__(self, index: int) -> Word: ...

    @overload
    def __getitem__(self, index: slice) -> list[Word]: ...

    def __getitem__(self, index: int | slice) -> Word | list[Word]:
        if isinstance(index, slice):
            return [Word(self._document, place) for place in self._places[index]]
        return Word(self._document, self._places[index])

    @property
    def start(self) -> int:
        """The sentence starts at this offset, in characters, in the document's `text`."""
        return self[0].start if self else self.end

    @property
    def end(self) -> int:
        """The sentence ends just before this offset."""
        return Word(self._document, self._places.stop - 1).end if self._places.stop else 0

    @property
    def text(self) -> str:
        """This is the sentence's stretch of the document's `text`."""
        return self._document.text[self.start : self.end]

    @property
    def tokens(self) -> list[str]:
        """The tokens are the words as the text has them, with each multiword token whole."""
        forms = [word.form for word in self]
        return [token.form for token in surface_tokens(forms, [NO_VALUE] * len(forms), self._extras)]

    @property
    def comments(self) -> tuple[str, ...]:
        """These are the lines, such as `# sent_id = 1`, that came before the sentence in CoNLL-U."""
        return tuple(self._extras.comments)

    @property
    def _extras(self) -> SentenceExtras:
        return self._document.extras[self._number] if self._document.extras else SentenceExtras()


class Entity(NamedTuple):
    """An entity is a span of words in a `Document`, such as a name.

    Attributes:
        type: Its type, such as `PER` for the labels `B-PER` and `I-PER`.
        text: Its stretch of the document's text.
        start: The offset, in characters, at which that starts.
        end: The offset just before which that ends.
        words: Its words.
    """

    type: str
    text: str
    start: int
    end: int
    words: tuple[Word, ...]

    def __repr__(self) -> str:
        return f"<Entity: {self.type} {excerpt(self.text)} at {self.start}:{self.end}>"


def first_words(document: "Document", start: int, stop: int) -> str:
    """Quote the first of some words for a repr, without building the document's text."""
    places = np.arange(start, min(stop, start + _WORDS_SHOWN))
    return excerpt(" ".join(document.columns["form"].taken(places).tolist()))


def _short(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}"
    return excerpt(value) if isinstance(value, str) else repr(value)

"""`Document` is the one type for annotated text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from wordkin.core.arrays import Bools, Floats, Ints
from wordkin.core.errors import InputError, excerpt
from wordkin.core.pictures import notebook_html
from wordkin.core.progress import plural
from wordkin.text.columns import (
    Column,
    NamedColumns,
    Sentences,
    by_sentence,
    joined_sentences,
    lengths_of,
    starts_of,
)
from wordkin.text.document_input import (
    STANDARD_COLUMNS,
    require_heads_in_range,
    stored_values,
    stored_words,
    words_located_in,
)
from wordkin.text.document_text import (
    LocatedText,
    SentenceExtras,
    rebuilt_text,
    reworded_extras,
    surface_tokens,
)
from wordkin.text.document_views import Entity, Sentence, Word, first_words
from wordkin.text.entities import entity_spans
from wordkin.text.prose import words_of_line

Values = Iterable[Iterable[str | float | None]]
"""A column is given as a list for each sentence, with a value for each word."""


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Document:
    """A document is a text, its sentences and words, and what is known about each word.

    What is known stands in named columns. `form` holds the words themselves. The other usual names are
    `lemma`, `upos`, `xpos`, `feats`, `head`, `relation`, `deps`, `misc` and `entity`, and any name will do.
    A document never changes: a tagger's or a parser's `annotate` returns a new one with more columns.

    Args:
        sentences: The sentences, each a list of words.
        text: The string that the words come from. Without it, the text is the words with spaces between.
        **columns: More columns, each with a list of values for each sentence. `None` or `_` is no value.

    Example:
        >>> document = wordkin.Document([["Ann", "naps"]], upos=[["PROPN", "VERB"]])
        >>> document
        <Document: 1 sentence, 2 words, with upos: 'Ann naps'>
        >>> word = document.words[1]
        >>> word.upos, document.text[word.start : word.end]
        ('VERB', 'naps')
    """

    # This is the storage, which wordkin's own stages and writers read. `document_of` fills it unchecked.
    starts: Ints
    """Sentence s is the words from `starts[s]` up to `starts[s + 1]`. It may be empty."""
    columns: NamedColumns
    """These are the columns of strings, by name."""
    scores: Mapping[str, Floats]
    """These are the columns of numbers, such as confidences, by name. NaN is no value."""
    extras: Sequence[SentenceExtras] | None
    """A document from CoNLL-U keeps each sentence's comments, multiword tokens and empty nodes here."""
    original: LocatedText | None
    """This is the text, if one was given. Otherwise `located` rebuilds it when it is first needed."""

    def __init__(
        self, sentences: Iterable[Sequence[str]] = (), *, text: str | None = None, **columns: Values
    ) -> None:
        starts, words = stored_words(sentences)
        original = None if text is None else words_located_in(text, words.tolist())
        vars(self).update(
            vars(document_of(starts, {"form": words}, original=original).with_columns(**columns))
        )

    @classmethod
    def from_text(cls, text: str, tokenize: bool | None = None) -> "Document":
        """Split a string into words, with a sentence for each line that is not blank.

        Args:
            text: The string, which the document keeps exactly.
            tokenize: By default, marks are split off the ends of words, so a URL stays whole. `True` splits
                every mark off, and `False` splits at white space alone.

        Returns:
            A document that has only the column `form`.

        Example:
            >>> wordkin.Document.from_text("Hello, world!").to_lists("form")
            [['Hello', ',', 'world', '!']]
        """
        if not isinstance(text, str):
            raise InputError("Give Document.from_text a string, or give lists of words to Document itself.")
        return cls(filter(None, (words_of_line(line, tokenize) for line in text.split("\n"))), text=text)

    def __repr__(self) -> str:
        others = [name for name in self.names if name != "form"]
        sizes = f"{plural(self.sentence_count, 'sentence')}, {plural(self.word_count, 'word')}"
        listed = f", with {', '.join(others[:12])}" if others else ""
        return f"<Document: {sizes}{listed}: {first_words(self, 0, self.word_count)}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def __eq__(self, other: object) -> bool:
        return self._contents() == other._contents() if isinstance(other, Document) else NotImplemented

    @property
    def text(self) -> str:
        """The whole text is the string that the offsets of words and entities point into."""
        return self.located.text

    @property
    def names(self) -> tuple[str, ...]:
        """These are the names of the document's columns."""
        standard = [name for name in STANDARD_COLUMNS if name in self.columns]
        return tuple(dict.fromkeys([*standard, *self.columns, *self.scores]))

    @property
    def sentence_count(self) -> int:
        """This is the number of sentences."""
        return len(self.starts) - 1

    @property
    def word_count(self) -> int:
        """This is the number of words."""
        return int(self.starts[-1])

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        """These are the sentences, each a sequence of words."""
        return tuple(Sentence(self, number) for number in range(self.sentence_count))

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """These are the words of all the sentences, in order."""
        return tuple(Word(self, place) for place in range(self.word_count))

    @cached_property
    def entities(self) -> tuple[Entity, ...]:
        """These are the spans that labels such as `B-PER` and `I-PER` mark in the column `entity`."""
        entities = []
        for entity_type, first, stop in entity_spans(self.columns["entity"], self.starts):
            words = tuple(Word(self, place) for place in range(first, stop))
            start, end = words[0].start, words[-1].end
            entities.append(Entity(entity_type, self.text[start:end], start, end, words))
        return tuple(entities)

    @cached_property
    def located(self) -> LocatedText:
        """This holds the text, and an array `offsets` with the start and the end of each word."""
        if self.original is not None:
            return self.original
        words, miscs = (by_sentence(self.starts, self.columns[name].tolist()) for name in ("form", "misc"))
        extras = self.extras or [SentenceExtras()] * self.sentence_count
        return rebuilt_text(list(map(surface_tokens, words, miscs, extras)), extras)

    def to_lists(self, name: str = "form") -> list[list[Any]]:
        """List the values of a column, in the shape that `Document` and `with_columns` take.

        Args:
            name: The name of the column.

        Returns:
            A list for each sentence, with the value that each `Word` has under that name.

        Example:
            >>> wordkin.Document([["Ann", "naps"]], head=[[2, 0]]).to_lists("head")
            [[2, 0]]
        """
        if name not in self.names and name not in STANDARD_COLUMNS:
            raise InputError(f"The document has no column {excerpt(name)}. It has {', '.join(self.names)}.")
        return by_sentence(self.starts, [Word(self, place)[name] for place in range(self.word_count)])

    def with_columns(self, /, **columns: "Values | Column | Floats") -> "Document":
        """Make a document that has these columns too, in the place of any of the same names.

        Args:
            columns: The columns, each with a list of values for each sentence. New values for `form` give
                the document a new text, and its comments `# text` and multiword tokens follow them.

        Returns:
            The new document. It shares the other columns with this one.

        Example:
            >>> document = wordkin.Document([["Cats", "nap"]]).with_columns(lemma=[["cat", "nap"]])
            >>> document.words[0].lemma
            'cat'
        """
        strings, scores = dict(self.columns.items()), dict(self.scores)
        for name, values in columns.items():
            stored = values if isinstance(values, Column) else self._stored(name, values)
            if isinstance(stored, Column):
                strings[name] = stored
                scores.pop(name, None)
            else:
                scores[name] = stored
                strings.pop(name, None)
        if "form" in columns:
            return document_of(self.starts, strings, scores=scores, extras=self._extras_for(strings["form"]))
        return document_of(self.starts, strings, scores=scores, extras=self.extras, original=self.original)

    def select(self, which: "slice | Sequence[int] | Sequence[bool] | Bools") -> "Document":
        """Make a document of some of the sentences, in their old order.

        Args:
            which: A slice, the numbers of the sentences from 0, or `True` or `False` for each sentence.

        Returns:
            The new document, whose text is that of those sentences.

        Example:
            >>> wordkin.Document([["Hi"], ["Ann", "naps"], ["Bye"]]).select([0, 2]).text
            'Hi Bye'
        """
        is_kept, lengths = np.zeros(self.sentence_count, bool), np.diff(self.starts)
        try:
            is_kept[which if isinstance(which, slice | np.ndarray) else list(which)] = True
        except (IndexError, TypeError):
            raise InputError(
                f"The document has {plural(self.sentence_count, 'sentence')}. Give a slice, a list of their "
                "numbers from 0, or True or False for each."
            ) from None
        words = np.repeat(is_kept, lengths)
        return document_of(
            starts_of(lengths[is_kept]),
            {name: column.selected(words) for name, column in self.columns.items()},
            scores={name: scores[words] for name, scores in self.scores.items()},
            extras=self.extras and list(compress(self.extras, is_kept.tolist())),
            original=self.original and self.original.selected(self.starts, is_kept),
        )

    def _stored(self, name: str, values: "Values | Floats") -> "Column | Floats":
        """Check and convert what a program gives as a column."""
        is_flat = isinstance(values, np.ndarray) and values.shape == (self.word_count,)
        if is_flat and name not in STANDARD_COLUMNS and np.asarray(values).dtype == float:
            return np.array(values)
        stored = stored_values(name, values, self.starts)
        if name == "head" and isinstance(stored, Column):
            require_heads_in_range(stored, self.starts)
        return stored

    def _extras_for(self, new_words: Column) -> Sequence[SentenceExtras] | None:
        if not self.extras:
            return self.extras
        columns = self.columns["form"], new_words, self.columns["misc"]
        old, new, miscs = (by_sentence(self.starts, column.tolist()) for column in columns)
        return list(map(reworded_extras, self.extras, old, new, miscs))

    def _contents(self) -> tuple[object, ...]:
        columns = {name: each.tolist() for name, each in self.columns.items() if each.is_given().any()}
        scores = {name: self.to_lists(name) for name in self.scores}
        return self.starts.tolist(), columns, scores, self.text, self.extras


def document_of(
    starts: Ints,
    columns: Mapping[str, Column],
    *,
    scores: Mapping[str, Floats] | None = None,
    extras: Sequence[SentenceExtras] | None = None,
    original: LocatedText | None = None,
) -> Document:
    """Make a document from columns that are stored already. Nothing is checked, and nothing is copied."""
    document = Document.__new__(Document)
    named = NamedColumns(int(starts[-1]), columns)
    vars(document).update(starts=starts, columns=named, scores=scores or {}, extras=extras, original=original)
    return document


def require_document(given: object) -> None:
    """Refuse anything else where a `Document` is needed."""
    if not isinstance(given, Document):
        raise InputError(
            f"Expected a Document, found {excerpt(str(given))}. Make one with Document(sentences), "
            "Document.from_text(text) or read_document(path)."
        )


def describe_word(document: Document, place: int) -> str:
    """Say where a word is, for a message."""
    sentence = int(document.starts.searchsorted(place, "right"))
    return f"sentence {sentence}, word {place - document.starts[sentence - 1] + 1}"


def sentences_in(document: Document, names: Iterable[str]) -> Sentences:
    """Put some of a document's columns in the order that a model's templates number them."""
    return Sentences(document.starts, [document.columns[name] for name in names])


def sentences_with(document: Document, name: str) -> Bools:
    """Tell which sentences have a value in a column for any of their words."""
    if name not in document.columns:
        return np.zeros(document.sentence_count, bool)
    return lengths_of(starts_of(document.columns[name].is_given().astype(np.int64))[document.starts]) > 0


def narrowed(document: Document, names: Iterable[str]) -> Document:
    """Keep only some columns, and the sentences that are not empty. Every word keeps its place."""
    starts = document.starts if lengths_of(document.starts).all() else np.unique(document.starts)
    return document_of(starts, {name: document.columns[name] for name in names})


def composed(document: Document, names: Iterable[str]) -> Document:
    """Put some columns in Unicode's form NFC."""
    return document.with_columns(**{name: document.columns[name].composed() for name in names})


def joined_documents(parts: Sequence[Document]) -> Document:
    """Put documents that have only columns of strings, and the same ones, end to end."""
    names = list(parts[0].columns)
    starts, columns = joined_sentences([sentences_in(part, names) for part in parts])
    return document_of(starts, dict(zip(names, columns, strict=True)))

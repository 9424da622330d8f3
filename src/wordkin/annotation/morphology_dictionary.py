"""What a treebank says of words, stems and endings, as input columns for the morphological tagger."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from wordkin.core.archive import Archive
from wordkin.core.arrays import Bytes, Ints
from wordkin.core.caching import BoundedCache
from wordkin.text.columns import Column, Sentences

_UNKNOWN = "?"
_LONGEST_ENDING = 6
_SHORTEST_STEM, _SHORTEST_HEAD = 3, 4
_LONGEST_WORD = 40
"""No longer stem or head of a compound is looked for."""
_VERBS, _NOMINALS = ("VERB", "AUX"), ("NOUN", "PROPN", "PRON")


class WordEntry(NamedTuple):
    """What the dictionary says of one word. A category is the first field of a tag, which is usually UPOS."""

    tag: str
    """This is the word's commonest tag, or else that of the words with the same ending."""
    category: str
    """This is the category of that tag."""
    categories: str
    """These are all the categories that the word has had."""
    second_tag: str
    lower_categories: str
    """A word with capitals has the categories of its form in lower case here."""
    stem_categories: str
    """These are the categories of the longest shorter word or lemma that the word starts with."""
    after_stem: str
    head_tag: str
    """This is the commonest tag of the longest shorter word that the word ends with."""


COLUMNS = ("form", *WordEntry._fields, "last_verb", "next_verb", "last_nominal", "next_nominal")
"""These are the tagger's input columns. The last four have the `tag` of the nearest word of a kind."""


_FIELDS_IN_TABLE = {"words": 4, "stems": 1, "endings": 2}


@dataclass(frozen=True)
class TagDictionary:
    """The tags of the words of a treebank. Each value is some fields with spaces between them."""

    words: Mapping[str, str]
    """A word has its commonest tag, the category of that, all its categories, and its second tag."""
    stems: Mapping[str, str]
    """A word or a lemma, in lower case, has its categories."""
    endings: Mapping[str, str]
    """An ending, from `endings_of`, has the commonest tag among the words that end so, and its category."""
    _entries: BoundedCache[str, WordEntry] = field(default_factory=BoundedCache, init=False, compare=False)

    def columns(self, starts: Ints, forms: Column) -> Sentences:
        """Make the `COLUMNS` for some sentences, which must have a word. A column may list a value twice."""
        entries = self._entries.values_of(forms.values, lambda new: list(map(self.look_up, new)))
        columns = [forms, *(Column(values, forms.numbers) for values in zip(*entries, strict=True))]
        tags, categories = columns[1:3]
        for kind in _VERBS, _NOMINALS:
            columns += _of_nearest(tags, categories.where(kind.__contains__).nonzero()[0], starts)
        return Sentences(starts, columns)

    def look_up(self, word: str) -> WordEntry:
        """Gather what is known of a word."""
        lower = word.lower()
        of_lower = self.words.get(lower)
        known = self.words.get(word, of_lower) or f"{self._guess(word)} {_UNKNOWN} {_UNKNOWN}"
        tag, category, categories, second_tag = known.split(" ")
        lower_categories = "" if word == lower else of_lower.split(" ")[2] if of_lower else _UNKNOWN
        return WordEntry(
            tag, category, categories, second_tag, lower_categories, *self._stem(lower), self._head_tag(lower)
        )

    def arrays(self) -> dict[str, Bytes]:
        """Give the arrays from which `tag_dictionary_from` makes this dictionary again."""
        tables = (getattr(self, name) for name in _FIELDS_IN_TABLE)
        texts = ("".join(f"{key}\t{value}\n" for key, value in table.items()) for table in tables)
        return {
            f"dictionary_{name}": np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
            for name, text in zip(_FIELDS_IN_TABLE, texts, strict=True)
        }

    def _guess(self, word: str) -> str:
        for ending in endings_of(word):
            if guess := self.endings.get(ending):
                return guess
        return f"{_UNKNOWN} {_UNKNOWN}"

    def _stem(self, word: str) -> tuple[str, str]:
        for length in range(min(len(word) - 1, _LONGEST_WORD), _SHORTEST_STEM - 1, -1):
            if categories := self.stems.get(word[:length]):
                return categories, word[length:]
        return _UNKNOWN, ""

    def _head_tag(self, word: str) -> str:
        for length in range(min(len(word) - 1, _LONGEST_WORD), _SHORTEST_HEAD - 1, -1):
            if known := self.words.get(word[-length:]):
                return known.partition(" ")[0]
        return _UNKNOWN


def endings_of(word: str) -> list[str]:
    """List a word's endings from the longest, each after a mark that says whether the word has a capital."""
    mark, longest = "X" if word[:1].isupper() else "x", word[-_LONGEST_ENDING:]
    return [mark + longest[start:] for start in range(len(longest) + 1)]


def tag_dictionary_from(archive: Archive) -> TagDictionary:
    """Read and check the dictionary in a model's file."""
    tables = []
    for name, fields in _FIELDS_IN_TABLE.items():
        try:
            text = archive.vector(f"dictionary_{name}", np.uint8).tobytes().decode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise archive.damaged("its dictionary is broken") from None
        table = {key: value for key, _, value in (line.rpartition("\t") for line in text.split("\n")[:-1])}
        is_whole = all(value.count(" ") + 1 == fields for value in set(table.values()))
        archive.require(is_whole, "its dictionary is broken")
        tables.append(table)
    return TagDictionary(*tables)


def _of_nearest(tags: Column, places: Ints, starts: Ints) -> list[Column]:
    """Give each word the tags at the nearest of some places in its sentence: before it, and after it."""
    words, none = np.arange(starts[-1]), [-1]
    sentences, fenced = starts.searchsorted(words, "right"), np.concatenate([none, places, none])
    last, following = fenced[places.searchsorted(words)], fenced[places.searchsorted(words, "right") + 1]
    last[last < starts[sentences - 1]] = -1
    following[following >= starts[sentences]] = -1
    padded = Column(
        [*tags.values, ""], np.concatenate([tags.numbers, np.array([len(tags.values)], np.uint32)])
    )
    return [padded.taken(last), padded.taken(following)]

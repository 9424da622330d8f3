"""A grouping of words into classes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Final

from wordkin.core.reading import FilePath
from wordkin.core.writing import write_file
from wordkin.corpus.summary import TextSummary


class WordClasses(Mapping[str, int]):
    """A read-only mapping from each word to the number of its class, made by `cluster` or `read_classes`."""

    def __init__(
        self,
        *,
        members: Mapping[int, Sequence[str]],
        labels: Mapping[int, str] | None = None,
        perplexity: float | None = None,
        text: TextSummary | None = None,
    ) -> None:
        self._members = {number: tuple(members[number]) for number in sorted(members)}
        self._labels = dict(labels or {})
        self.perplexity: Final = perplexity
        """That of the text which was clustered. Like `text`, it is None for classes from a file."""
        self.text: Final = text

    @cached_property
    def _class_of(self) -> dict[str, int]:
        return {word: number for number, words in self._members.items() for word in words}

    def __getitem__(self, word: str) -> int:
        return self._class_of[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._class_of)

    def __len__(self) -> int:
        return sum(map(len, self._members.values()))

    def __repr__(self) -> str:
        return f"<WordClasses: {len(self):,} words in {len(self._members):,} classes>"

    @property
    def members(self) -> Mapping[int, tuple[str, ...]]:
        """The words of each class, by rising class number. The commonest come first, where that is known."""
        return MappingProxyType(self._members)

    def kin(self, word: str) -> tuple[str, ...]:
        """The other words of a word's class."""
        return tuple(other for other in self._members[self[word]] if other != word)

    def label(self, number: int) -> str:
        """What a class was called in the file that it came from, such as wcluster's bit string."""
        return self._labels.get(number, str(number))

    def save(self, path: FilePath) -> None:
        """Write `word<TAB>class` rows in UTF-8, class by class."""
        text = "".join(f"\t{number}\n".join([*words, ""]) for number, words in self._members.items())
        # Readers drop a BOM at the start of a line, so a word that starts with one needs another.
        write_file(path, f"\n{text}".replace("\n\ufeff", "\n\ufeff\ufeff")[1:].encode())

"""A grouping of words into classes."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Final

from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import FilePath
from wordkin.core.writing import write_file
from wordkin.corpus.summary import TextSummary


class WordClasses(Mapping[str, int]):
    """A read-only mapping from each word to the number of its class."""

    def __init__(
        self,
        class_of: Mapping[str, int] | Iterable[tuple[str, int]],
        *,
        labels: Mapping[int, str] | None = None,
        perplexity: float | None = None,
        text: TextSummary | None = None,
    ) -> None:
        self._class_of = dict(class_of)
        self._labels = dict(labels or {})
        self.perplexity: Final = perplexity
        """That of the text which was clustered. Like `text`, it is None for classes from a file."""
        self.text: Final = text

    def __getitem__(self, word: str) -> int:
        return self._class_of[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._class_of)

    def __len__(self) -> int:
        return len(self._class_of)

    def items(self) -> ItemsView[str, int]:
        return self._class_of.items()

    def __repr__(self) -> str:
        return f"<WordClasses: {len(self):,} words in {len(self.members):,} classes>"

    @property
    def members(self) -> Mapping[int, tuple[str, ...]]:
        """The words of each class, by rising class number. `cluster` puts the commonest first."""
        return MappingProxyType(self._members)

    @cached_property
    def _members(self) -> dict[int, tuple[str, ...]]:
        members: dict[int, list[str]] = {number: [] for number in sorted(set(self._class_of.values()))}
        for word, number in self._class_of.items():
            members[number].append(word)
        return {number: tuple(words) for number, words in members.items()}

    def kin(self, word: str) -> tuple[str, ...]:
        """The other words of a word's class."""
        return tuple(other for other in self.members[self[word]] if other != word)

    def label(self, number: int) -> str:
        """What a class was called in the file that it came from, such as wcluster's bit string."""
        return self._labels.get(number, str(number))

    def save(self, path: FilePath) -> None:
        """Write `word<TAB>class` rows in UTF-8, class by class."""
        _check_writable(self._class_of)
        rows = []
        for number, words in self.members.items():
            ending = f"\t{number}\n"
            rows.append(ending.join(words) + ending)
        text = "".join(rows)
        # Readers drop one leading BOM, so a first word that starts with one needs another.
        write_file(path, text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8"))


def _check_writable(words: Mapping[str, int]) -> None:
    joined = "".join(words).encode()
    if words and ("" in words or joined.split() != [joined]):
        culprit = next(word for word in words if word.encode().split() != [word.encode()])
        raise InputError(f"cannot save the word {excerpt(culprit)}: it is empty or holds white space.")

"""A grouping of words into classes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from numbers import Integral
from types import MappingProxyType
from typing import Final, Literal, NamedTuple
from unicodedata import normalize

from wordkin.classes.tree import ClassTree
from wordkin.core.errors import InputError, require_at_least, require_one_of
from wordkin.core.progress import OnProgress, ignore_progress, plural
from wordkin.core.reading import FilePath
from wordkin.core.writing import encode_lines, write_file
from wordkin.counting.summary import TextSummary

ClassFormat = Literal["tsv", "paths", "srilm"]
TreeMaker = Callable[[OnProgress], ClassTree]

_IS_WORD = re.compile(r"\S+", re.ASCII).fullmatch
_ADD_TEXT = "Give the text that it was made from, to 'wordkin classes cut' or wordkin.cut_classes."


class Fit(NamedTuple):
    """What a run of clustering knows of the classes that it made."""

    text: TextSummary
    perplexity: float
    model_perplexity: float | None
    memberships: Callable[[str], dict[int, float]] | None


class Origin(NamedTuple):
    """The file that classes came from."""

    format: ClassFormat
    labels: Mapping[int, str]
    weights: Mapping[str, float] | None = None
    """SRILM's probabilities, over the least of each class."""


class WordClasses(Mapping[str, int]):
    """A read-only mapping from each word to the number of its class, made by `cluster` or `read_classes`."""

    def __init__(
        self,
        *,
        members: Mapping[int, Sequence[str]],
        counts: Mapping[int, Sequence[int]] | None = None,
        tree: ClassTree | TreeMaker | None = None,
        origin: Origin | None = None,
        fit: Fit | None = None,
    ) -> None:
        """`counts` lie as `members` do. A tree can take longer than the classes, so it may wait for a use."""
        self._members = {number: tuple(members[number]) for number in sorted(members)}
        self._counts, self._tree, self._fit = counts, tree, fit
        self.origin: Final = origin or Origin("tsv", {})
        self.text: Final = fit.text if fit else None
        self.perplexity: Final = fit.perplexity if fit else None
        """That of the text which was clustered. Like `text`, it is None for classes from a file."""
        self.model_perplexity: Final = fit.model_perplexity if fit else None
        """Under the model that the method maximises, if it has one."""

    @cached_property
    def _class_of(self) -> dict[str, int]:
        return {word: number for number, words in self._members.items() for word in words}

    @cached_property
    def _count_of(self) -> dict[str, int]:
        rows = (zip(self._members[n], counts, strict=True) for n, counts in (self._counts or {}).items())
        return dict(chain.from_iterable(rows))

    def __getitem__(self, word: str) -> int:
        return self._class_of[word]

    def __contains__(self, word: object) -> bool:
        return word in self._class_of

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

    @property
    def counts(self) -> Mapping[str, int] | None:
        """How often each word occurs, or None if the class file did not say."""
        return None if self._counts is None else MappingProxyType(self._count_of)

    @property
    def paths(self) -> Mapping[int, str] | None:
        """The bit string of each class, in tree order, or None if the class file had no tree."""
        tree = self.tree()
        return None if tree is None else MappingProxyType(tree.paths)

    def tree(self, progress: OnProgress = ignore_progress) -> ClassTree | None:
        if callable(self._tree):
            self._tree = self._tree(progress)
        return self._tree

    def kin(self, word: str) -> tuple[str, ...]:
        """The other words of a word's class."""
        return tuple(other for other in self._members[self[word]] if other != word)

    def label(self, number: int) -> str:
        """What a class was called in the file that it came from, such as wcluster's bit string."""
        return self.origin.labels.get(number, str(number))

    def memberships(self, word: str) -> dict[int, float]:
        """The probability of each class that a word may be in, highest first. Only `gmm` gives several."""
        number = self[word]
        return self._fit.memberships(word) if self._fit and self._fit.memberships else {number: 1.0}

    def cut(self, classes: int) -> "WordClasses":
        """Fewer classes: the branches of the tree when only that many were left, numbered in tree order."""
        require_at_least(1, classes, "`classes`")
        if classes > len(self._members):
            most = plural(len(self._members), "class")
            raise InputError(f"{most} cannot be cut into {classes:,}. Ask for fewer, or cluster again.")
        top, groups = self._required_tree("cut").cut(classes)
        members = {
            n: [word for old in group for word in self._members[old]] for n, group in enumerate(groups)
        }
        origin = Origin(self.origin.format, top.paths if self.origin.format == "paths" else {})
        return by_falling_count(members, self.counts, top, origin)

    def save(
        self, path: FilePath, format: ClassFormat = "tsv", *, progress: OnProgress = ignore_progress
    ) -> None:
        """Write `word<TAB>class` rows, wcluster's paths or SRILM's classes, in UTF-8, class by class."""
        require_one_of(ClassFormat, format, "--format")
        if format == "paths":
            self.tree(progress)
        rows = {"tsv": self._tsv_rows, "paths": self._paths_rows, "srilm": self._srilm_rows}[format]
        write_file(path, encode_lines(rows()))

    def _tsv_rows(self) -> Iterator[str]:
        name = self.label if self.origin.format == "tsv" else str
        return (f"\t{name(number)}\n".join([*words, ""]) for number, words in self._members.items())

    def _paths_rows(self) -> Iterator[str]:
        for number, bits in self._required_tree("written as paths").paths.items():
            yield from (f"{bits}\t{word}\t{count}\n" for word, count in self._counted(number))

    def _srilm_rows(self) -> Iterator[str]:
        # SRILM keeps words and class names in one vocabulary, so the names must not be words.
        lookalikes = (match[1] for match in map(re.compile("(C+)-?[0-9]+").fullmatch, self) if match)
        prefix = max(lookalikes, key=len, default="") + "C"
        for number in self._members:
            name = self.label(number) if self.origin.format == "srilm" else ""
            name = name if name and not name.isdigit() else f"{prefix}{number}"
            weighted = self._weighted(number)
            total = sum(weight for _, weight in weighted)
            yield from (f"{name} {weight / total:.9g} {word}\n" for word, weight in weighted)

    def _weighted(self, number: int) -> list[tuple[str, float]]:
        """A word that the text or the file lacks is as rare as any, since 0 would rule it out."""
        if self._counts is None and self.origin.weights:
            return [(word, self.origin.weights.get(word, 1)) for word in self._members[number]]
        return [(word, max(count, 1)) for word, count in self._counted(number)]

    def _counted(self, number: int) -> Iterator[tuple[str, int]]:
        if self._counts is None:
            raise InputError(f"That format needs the words' counts, and the class file has none. {_ADD_TEXT}")
        return zip(self._members[number], self._counts[number], strict=True)

    def _required_tree(self, purpose: str) -> ClassTree:
        if (tree := self.tree()) is None:
            raise InputError(f"The class file has no tree, so it cannot be {purpose}. {_ADD_TEXT}")
        return tree


def by_falling_count(
    members: Mapping[int, Sequence[str]],
    count_of: Mapping[str, int] | None,
    tree: ClassTree | TreeMaker | None,
    origin: Origin | None,
) -> WordClasses:
    """Classes whose words are put in order by their counts, if there are any."""
    if count_of is None:
        return WordClasses(members=members, tree=tree, origin=origin)
    members = {n: sorted(words, key=count_of.__getitem__, reverse=True) for n, words in members.items()}
    counts = {number: [count_of[word] for word in words] for number, words in members.items()}
    return WordClasses(members=members, counts=counts, tree=tree, origin=origin)


def as_word_classes(classes: Mapping[str, int]) -> WordClasses:
    if isinstance(classes, WordClasses):
        return classes
    if not classes:
        raise InputError("There are no classes in the mapping. Give one from words to class numbers.")
    members: dict[int, list[str]] = {}
    for word, number in classes.items():
        if not (isinstance(word, str) and _IS_WORD(word) and isinstance(number, Integral)):
            raise InputError(
                f"The mapping has {word!r}: {number!r}. Give one from words, which are not empty and have no "
                "white space, to class numbers."
            )
        members.setdefault(int(number), []).append(word)
    return WordClasses(members=members)


def composed_classes(classes: WordClasses) -> Mapping[str, int]:
    """List the words in NFC, commonest first. Of two spellings of a word, the commoner gives the class."""
    counts = classes.counts
    class_of: dict[str, int] = {}
    for word in sorted(counts, key=counts.__getitem__, reverse=True) if counts else classes:
        class_of.setdefault(normalize("NFC", word), classes[word])
    return class_of

"""`WordClasses` is a grouping of words into classes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from numbers import Integral
from types import MappingProxyType
from typing import Final, NamedTuple, Unpack
from unicodedata import normalize

from wordkin.classes.class_rows import paths_rows, srilm_names, srilm_rows, tsv_rows
from wordkin.classes.options import ClassFormat, FormatToWrite
from wordkin.classes.tree import ClassTree
from wordkin.core.common_options import ProgressOptions
from wordkin.core.errors import InputError, require_at_least
from wordkin.core.options import default_of, with_options
from wordkin.core.pictures import notebook_html
from wordkin.core.progress import OnProgress, ignore_progress, plural
from wordkin.core.reading import FilePath
from wordkin.core.writing import encode_lines, write_file
from wordkin.counting.summary import TextSummary

TreeMaker = Callable[[OnProgress], ClassTree]

_IS_WORD = re.compile(r"\S+", re.ASCII).fullmatch
_ADD_TEXT = "Give the text that it was made from, to 'wordkin classes cut' or wordkin.cut_classes."


class ClusteringFit(NamedTuple):
    """This is what a run of clustering knows of the classes that it made."""

    text: TextSummary
    perplexity: float
    model_perplexity: float | None
    memberships: Callable[[str], dict[int, float]] | None


class ClassFileOrigin(NamedTuple):
    """This is what a class file said besides the classes, so that they can be written back alike."""

    format: ClassFormat
    labels: Mapping[int, str]
    weights: Mapping[str, float] | None = None
    """These are SRILM's probabilities, each divided by the least of its class."""


class WordClasses(Mapping[str, int]):
    """A read-only mapping from each word to the number of its class.

    `cluster` finds classes, and `read_classes` reads them from a file.

    Attributes:
        text: A `TextSummary` of the text that was clustered. It is None unless `cluster` made the classes.
        perplexity: That text's perplexity under `P(word | class) P(class | previous class)`, whatever the
            method. It is None unless `cluster` made the classes.
        model_perplexity: Its perplexity under the model that the method maximises. Only exchange,
            predictive, bidirectional and conditional give one, and it is otherwise None.

    Example:
        >>> classes = wordkin.cluster([["the", "cat", "naps"], ["the", "dog", "naps"]], 3)
        >>> classes["dog"], classes.members[2], classes.counts["the"]
        (2, ('cat', 'dog'), 2)
    """

    def __init__(
        self,
        *,
        members: Mapping[int, Sequence[str]],
        counts: Mapping[int, Sequence[int]] | None = None,
        tree: ClassTree | TreeMaker | None = None,
        origin: ClassFileOrigin | None = None,
        fit: ClusteringFit | None = None,
    ) -> None:
        # `counts` are in the order of `members`. A tree can take longer to make than the classes did, so
        # `tree` may be a function, which is called on first use.
        self._members = {number: tuple(members[number]) for number in sorted(members)}
        self._counts, self._tree, self._fit = counts, tree, fit
        self.origin: Final = origin or ClassFileOrigin("tsv", {})
        self.text: Final = fit.text if fit else None
        self.perplexity: Final = fit.perplexity if fit else None
        self.model_perplexity: Final = fit.model_perplexity if fit else None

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

    def _repr_html_(self) -> str:
        return notebook_html(self)

    @property
    def members(self) -> Mapping[int, tuple[str, ...]]:
        """A mapping from each class number, in rising order, to its words.

        The commonest words come first, where that is known.
        """
        return MappingProxyType(self._members)

    @property
    def counts(self) -> Mapping[str, int] | None:
        """A mapping from each word to its count, or None if the class file had no counts."""
        return None if self._counts is None else MappingProxyType(self._count_of)

    @property
    def paths(self) -> Mapping[int, str] | None:
        """A mapping from each class number to its bit string, or None if the class file had no tree.

        The classes come in tree order. The tree is made on first use.
        """
        tree = self.tree()
        return None if tree is None else MappingProxyType(tree.paths)

    def tree(self, progress: OnProgress = ignore_progress) -> ClassTree | None:
        """Give the tree over the classes, which is made on first use.

        Args:
            progress: A function to call with a `Progress` now and then, while the tree is made.

        Returns:
            The tree, or None if the class file had none. `cut_classes` can then make one from the text.
        """
        if callable(self._tree):
            self._tree = self._tree(progress)
        return self._tree

    def kin(self, word: str) -> tuple[str, ...]:
        """List the other words of a word's class.

        Args:
            word: A word that has a class. Any other raises `KeyError`.

        Returns:
            The words, commonest first where that is known.

        Example:
            >>> wordkin.cluster([["the", "cat", "naps"], ["the", "dog", "naps"]], 3).kin("cat")
            ('dog',)
        """
        return tuple(other for other in self._members[self[word]] if other != word)

    def label(self, number: int) -> str:
        """Give the name that a class had in the file that it came from.

        Bit strings and SRILM's names are numbered as they are read, and this gives them back.

        Args:
            number: The number of the class.

        Returns:
            Its name in the file, or else its number as a string.
        """
        return self.origin.labels.get(number, str(number))

    def memberships(self, word: str) -> dict[int, float]:
        """Give the probability of each class that a word may be in.

        Args:
            word: A word that has a class. Any other raises `KeyError`.

        Returns:
            The probabilities by class number, highest first. Only the method `gmm` gives more than one.
        """
        number = self[word]
        return self._fit.memberships(word) if self._fit and self._fit.memberships else {number: 1.0}

    def cut(self, classes: int) -> "WordClasses":
        """Merge the classes into fewer, along their tree.

        Classes from a file that has no tree need their text for this: give both to `cut_classes`.

        Args:
            classes: How many classes to leave.

        Returns:
            New classes, numbered from 0 in tree order. Each is a branch of the tree.

        Example:
            >>> fine = wordkin.cluster([["the", "cat", "naps"], ["the", "dog", "naps"]], 4)
            >>> fine.kin("cat"), fine.cut(3).kin("cat")
            ((), ('dog',))
        """
        require_at_least(1, classes, "`classes`")
        if classes > len(self._members):
            most = plural(len(self._members), "class")
            raise InputError(f"{most} cannot be cut into {classes:,}. Ask for fewer, or cluster again.")
        top, groups = self._required_tree("cut").cut(classes)
        members = {
            number: [word for old in group for word in self._members[old]]
            for number, group in enumerate(groups)
        }
        origin = ClassFileOrigin(self.origin.format, top.paths if self.origin.format == "paths" else {})
        return by_falling_count(members, self.counts, top, origin)

    @with_options
    def save(
        self,
        path: FilePath,
        format: FormatToWrite = default_of(FormatToWrite),
        **options: Unpack[ProgressOptions],
    ) -> None:
        """Write a class file, in UTF-8, class by class.

        Args:
            path: The file, or `"-"` for standard output. An ending such as `.gz` compresses it.
            format: `"tsv"` writes rows of `word<TAB>class`, `"paths"` wcluster's `bits<TAB>word<TAB>count`,
                and `"srilm"` SRILM's `class probability word`. The last two need `counts`, and `"paths"`
                needs a tree too.
            **options: The keywords of `ProgressOptions`.

        Example:
            >>> classes = wordkin.cluster([["the", "cat", "naps"], ["the", "dog", "naps"]], 3)
            >>> classes.save("classes.tsv")
            >>> wordkin.load("classes.tsv") == classes
            True
        """
        if format == "paths":
            self.tree(options["progress"])
        write_file(path, encode_lines(self._rows(format)))

    def _rows(self, file_format: ClassFormat) -> Iterator[str]:
        # A file's own names for its classes suit only its own format.
        labels = self.origin.labels if self.origin.format == file_format else {}
        if file_format == "tsv":
            for number, words in self._members.items():
                yield tsv_rows(labels.get(number, str(number)), words)
        elif file_format == "paths":
            for number, bits in self._required_tree("written as paths").paths.items():
                yield from paths_rows(bits, self._counted(number))
        else:
            for number, name in srilm_names(self._members, labels, self).items():
                yield from srilm_rows(name, self._weighted(number))

    def _weighted(self, number: int) -> list[tuple[str, float]]:
        """Weigh a class's words. One that the text or the file lacks is as rare as any, as 0 would ban it."""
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


def tsv_content(classes: WordClasses) -> bytes:
    """Give the bytes that `save` writes by default, to a caller that writes several files together."""
    return encode_lines(classes._rows("tsv"))


def by_falling_count(
    members: Mapping[int, Sequence[str]],
    count_of: Mapping[str, int] | None,
    tree: ClassTree | TreeMaker | None,
    origin: ClassFileOrigin | None,
) -> WordClasses:
    """Make classes whose words are in the order of their counts, if there are any."""
    if count_of is None:
        return WordClasses(members=members, tree=tree, origin=origin)
    members = {n: sorted(words, key=count_of.__getitem__, reverse=True) for n, words in members.items()}
    counts = {number: [count_of[word] for word in words] for number, words in members.items()}
    return WordClasses(members=members, counts=counts, tree=tree, origin=origin)


def as_word_classes(classes: Mapping[str, int]) -> WordClasses:
    """Check any mapping from words to class numbers, and make `WordClasses` of it."""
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

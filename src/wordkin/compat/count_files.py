"""Reading the bigram counts that mkcls and clustercat take in place of text."""

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal

import numpy as np

from wordkin.compat.passthrough import quoted, read_rows
from wordkin.compat.recounting import BOUNDARY, recounted
from wordkin.core.errors import InputError
from wordkin.core.progress import log, plural
from wordkin.core.reading import display_name
from wordkin.counting.bigrams import Bigrams, pack
from wordkin.counting.counts import Counts

MKCLS_DOLLAR = "mkcls-mapped-dollar-symbol-$"
"""This is how mkcls spells the word $ in the files where $ is the boundary."""

# Scripts print 12.0 and 1.2e+10. But 1.000 may be a thousand.
_NUMBER = re.compile(r"[0-9]{1,30}(\.0|(\.[0-9]{1,30})?[eE]\+?[0-9]{1,2})?").fullmatch
_MOST_TOKENS = 2**60


def read_mkcls_counts(path: str) -> Counts:
    """Read rows of `count word1 word2`."""
    table, renamed = _CountRows(path), {"$": BOUNDARY, MKCLS_DOLLAR: "$"}
    for line, fields in read_rows(path):
        if len(fields) != 3 or (times := _count(fields[0])) is None:
            raise table.bad_row(line, fields, "a count and two words", "For text, use -p in place of -P.")
        _, first, second = fields
        table.add_bigram(renamed.get(first, first), renamed.get(second, second), times)
    return table.counts(edges=[BOUNDARY], edge_names="$")


def read_clustercat_counts(path: str) -> Counts:
    """Read rows of `word count` and `word1 word2 count`, in any order. <s> and </s> are kept as words."""
    table = _CountRows(path)
    for line, fields in read_rows(path):
        words = fields[:-1]
        if len(words) not in (1, 2) or (times := _count(fields[-1])) is None:
            cure = "Leave out longer n-grams, or for text, --ngram-input."
            raise table.bad_row(line, fields, "one or two words and a count", cure)
        if len(words) == 1:
            table.add_word(words[0], times)
        else:
            first, second = words
            table.add_bigram(first, second, times)
    return table.counts(edges=["<s>", "</s>"], edge_names="<s> and </s>")


def _count(field: str) -> int | None:
    """Parse a count exactly, or return None if the field is not a whole number."""
    if not _NUMBER(field):
        return None
    whole, divisor = Decimal(field).as_integer_ratio()
    return whole if divisor == 1 else None


class _CountRows:
    """The rows of a file. Those that repeat are summed, so that files can be joined."""

    def __init__(self, path: str) -> None:
        self._name = display_name(path)
        self._number_of = {BOUNDARY: 0}
        self._pairs: list[int] = []
        self._times: list[int] = []
        self._word_counts: Counter[str] = Counter()
        self._starts: Counter[str] = Counter()
        self._ends: Counter[str] = Counter()

    def add_word(self, word: str, times: int) -> None:
        self._word_counts[word] += times

    def add_bigram(self, first: str, second: str, times: int) -> None:
        self._pairs.append(pack(self._number(first), self._number(second)))
        self._times.append(times)
        self._starts[first] += times
        self._ends[second] += times

    def bad_row(self, line: int, fields: list[str], expected: str, cure: str) -> InputError:
        found = quoted(" ".join(fields))
        return InputError(
            f"{self._name}:{line}: expected {expected}, found {found}. "
            f"A count is a whole number, without separators. {cure}"
        )

    def counts(self, edges: Collection[str], edge_names: str) -> Counts:
        """Check the rows and make `Counts` of them.

        `edges` are the file's symbols for the ends of sentences, and `edge_names` lists them for a message.
        """
        in_bigrams = self._starts | self._ends
        if all(word in edges for word in in_bigrams):
            raise InputError(
                f"{self._name}: there are no bigrams of words in it. Check that it is the right file."
            )
        frequencies = in_bigrams | self._word_counts
        if frequencies.total() > _MOST_TOKENS:
            raise InputError(f"{self._name}: its counts add up to more than 2^60. Scale them down.")
        for word, stated in self._word_counts.items():
            if stated < in_bigrams[word]:
                raise InputError(
                    f"{self._name}: {quoted(word)} has the count {stated}, but its bigrams add up to "
                    f"{in_bigrams[word]}. Count words and bigrams in the same text."
                )
        short = [
            word
            for word, times in frequencies.items()
            if word not in edges and min(self._starts[word], self._ends[word]) < times
        ]
        if short:
            log.warning(
                f"{self._name}: some neighbours are missing for {plural(len(short), 'word')}, such as "
                f"{quoted(short[0])}, and are taken to be sentence boundaries. For the classes that the text "
                f"would give, list every bigram, those with {edge_names} too."
            )
        for word, times in (self._word_counts - self._starts).items():
            self.add_bigram(word, BOUNDARY, times)
        names = list(self._number_of)
        return recounted(Bigrams(np.array(self._pairs), np.array(self._times)), names, names)

    def _number(self, word: str) -> int:
        return self._number_of.setdefault(word, len(self._number_of))

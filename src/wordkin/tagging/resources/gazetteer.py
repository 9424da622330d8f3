"""A gazetteer is a list of names. This finds them in sentences, whatever their case and their tokens."""

import re
from collections.abc import Container, Iterable
from functools import cached_property
from unicodedata import normalize

import numpy as np

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import UInt32s
from wordkin.kernels.keys import as_lines
from wordkin.tagging.resources.tables import NOTHING
from wordkin.text.columns import Column, Sentences, column_of

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
"""These scripts put no spaces between words: Thai, Lao, Myanmar, Khmer, kana and Chinese characters."""
_UNITS = re.compile(rf"[^\W_{_UNSPACED}]+|[^\s_]").findall
_ROLES = "BIES"


def name_key(text: str) -> str:
    """Spell a name or a token in lower case, with a space between each two runs of letters, or signs.

    The key of a name is then those of its tokens with spaces between, however it was tokenized.
    """
    return " ".join(_UNITS(normalize("NFC", text.casefold()).replace("’", "'")))


class Gazetteer:
    """A gazetteer has the keys of some names, and the types of each, with `|` between them."""

    def __init__(self, lines: str, types: Column) -> None:
        """Take the keys, each on a line, and a column with the types of each."""
        self._lines, self.types = lines, types
        self._values = [NOTHING, *(f"{role}-{name}" for name in types.values for role in _ROLES)]

    @property
    def names(self) -> list[str]:
        """These are the keys of the names."""
        return self._lines.split("\n")[:-1]

    def without(self, keys: Container[str]) -> "Gazetteer":
        """Make the gazetteer that lacks some names."""
        names = self.names
        kept = [place for place, name in enumerate(names) if name not in keys]
        return Gazetteer(
            as_lines([names[place] for place in kept]), self.types.taken(np.array(kept, np.int64))
        )

    def column(self, sentences: Sentences) -> Column:
        """Make the column of the term `listed`, which marks the longest names from left to right."""
        keys, numbers = list(map(name_key, sentences.words.values)), sentences.words.numbers
        may_start = np.fromiter(map(self._entries.__contains__, keys), bool, len(keys))
        firsts = np.flatnonzero(may_start[numbers])
        limits = sentences.starts[sentences.starts.searchsorted(firsts, "right")]
        codes, free, words = np.zeros(len(numbers), np.uint32), 0, Column(keys, numbers).tolist()
        for first, limit in zip(firsts.tolist(), limits.tolist(), strict=True):
            if first >= free and (match := self._longest_name(words, first, limit)):
                free, types = match
                _mark(codes[first:free], types)
        return Column(self._values, codes)

    def contents(self) -> Contents:
        """Give the settings and arrays from which `gazetteer_from` makes the gazetteer again."""
        names = np.frombuffer(self._lines.encode(), np.uint8)
        return {"types": list(self.types.values)}, {"names": names, "types": self.types.numbers}

    def _longest_name(self, words: list[str], first: int, limit: int) -> tuple[int, int] | None:
        """Find where the longest name that starts at a token stops, and the number of its types."""
        key, stop, match = words[first], first + 1, None
        while key in self._entries:
            if (types := self._entries[key]) is not None:
                match = stop, types
            if stop == limit:
                break
            key, stop = f"{key} {words[stop]}", stop + 1
        return match

    @cached_property
    def _entries(self) -> dict[str, int | None]:
        """Each name has the number of its types here, and each start of a longer name has None."""
        names = self.names
        entries: dict[str, int | None] = dict(zip(names, self.types.numbers.tolist(), strict=True))
        for name in names:
            while (name := name.rpartition(" ")[0]) and name not in entries:
                entries[name] = None
        return entries


def _mark(codes: UInt32s, types: int) -> None:
    """Give the tokens of one name their places in the values of `listed`."""
    begin, inside, end, single = range(1 + len(_ROLES) * types, 1 + len(_ROLES) * (types + 1))
    codes[:] = inside
    codes[-1] = end
    codes[0] = begin if len(codes) > 1 else single


def gazetteer_of(entries: Iterable[tuple[str, str]]) -> Gazetteer:
    """Make a gazetteer from pairs of a name and a type. A name may come with several types."""
    types_of: dict[str, set[str]] = {}
    for name, name_type in entries:
        if key := name_key(name):
            types_of.setdefault(key, set()).add(name_type)
    keys = sorted(types_of)
    return Gazetteer(as_lines(keys), column_of("|".join(sorted(types_of[key])) for key in keys))


def gazetteer_from(archive: Archive) -> Gazetteer:
    """Read and check the gazetteer in a model's file."""
    lines = archive.vector("names", np.uint8).tobytes().decode(errors="replace")
    types = Column(archive.setting("types", list), archive.vector("types", np.uint32))
    archive.require(
        all(isinstance(name, str) and "\n" not in name for name in types.values)
        and lines.count("\n") == len(types.numbers)
        and (types.numbers < len(types.values)).all(),
        "its gazetteer is broken",
    )
    return Gazetteer(lines, types)

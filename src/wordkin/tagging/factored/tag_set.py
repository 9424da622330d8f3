"""Tags and their parts.

A tag has one or more fields with tabs between them, such as a UPOS, an XPOS and a FEATS. A field has pieces
with `|` between them, such as `Case=Acc`. A part is the number of a field with one of its pieces.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wordkin.core.archive import Archive
from wordkin.core.arrays import Float32s, UInt32s
from wordkin.loglinear.features import NO_VALUES, Features
from wordkin.text.columns import NO_VALUE, Column, starts_of

_RARE = "rare"
"""The tags that were seen once share this part with the unseen ones, and so stand in for them in training."""
_MOST_WHOLE_TAGS, _LEAST_FOR_WHOLE = 32, 30
"""So many tags, if each is seen so often, are also parts, since a tag is not always the sum of its pieces."""
_MOST_PLAIN_PIECES = 100
"""A field with more pieces than this, apart from features, is taken to spell out the morphology."""
_MOST_PARTS = 384
_FEWEST_UNSEEN_TAGS = 100
_SEPARATOR = re.compile(r"[+:.,;]")
_PIN = 1000
"""A part gains or loses this score for agreeing or disagreeing with a given value."""


@dataclass(frozen=True, eq=False)
class TagSet:
    """The tags that a model can give, and the parts by which it scores them."""

    tags: Sequence[str]
    """The commonest come first, and those that the training data lacks come last."""
    first_rare: int
    """The tags from this one on were seen once or never."""
    is_spelled: Sequence[bool]
    """This tells for each field whether its pieces are codes, such as `NNFS1` or `subst:sg:nom`."""
    parts: Sequence[str]

    @cached_property
    def tag_parts(self) -> Features:
        """This lists the numbers of each tag's parts."""
        rows = [self._numbered(self.parts_of_tag(number)) for number in range(len(self.tags))]
        return Features(
            starts_of(map(len, rows)), np.array([n for r in rows for n in r], np.uint32), NO_VALUES
        )

    def parts_of_tag(self, number: int) -> Iterator[str]:
        """Name all the parts of a tag, including any that are too rare to have weights."""
        for field, value in enumerate(self.tags[number].split("\t")):
            yield from self._parts_of_value(field, value)
        if number >= self.first_rare:
            yield _RARE
        else:
            yield f"tag {number}"

    def pin(self, field: int, given: Sequence[str | None]) -> Float32s:
        """Make a row of part scores for each given value, with which only the tags nearest to it can win."""
        scores = np.zeros((len(given), len(self.parts)), np.float32)
        in_field = [part.startswith(f"{field} ") for part in self.parts]
        for row, value in zip(scores, given, strict=True):
            if value is not None:
                row[in_field] = -_PIN
                row[self._numbered(self._parts_of_value(field, value))] = _PIN
        return scores

    def numbers_of(self, tags: Column) -> UInt32s:
        """Number a column of tags as this set does."""
        number_of = {tag: number for number, tag in enumerate(self.tags)}
        numbers: UInt32s = np.array([number_of[tag] for tag in tags.values], np.uint32)[tags.numbers]
        return numbers

    def settings(self) -> dict[str, Any]:
        """Give the settings from which `tag_set_from` makes this set again."""
        return {
            "tags": list(self.tags),
            "first_rare": self.first_rare,
            "spelled": list(self.is_spelled),
            "parts": list(self.parts),
        }

    def _parts_of_value(self, field: int, value: str) -> Iterator[str]:
        for piece in _pieces(value):
            if self.is_spelled[field] and "=" not in piece:
                codes = _SEPARATOR.split(piece) if _SEPARATOR.search(piece) else piece
                yield from (f"{field} {place} {code}" for place, code in enumerate(codes))
            else:
                yield f"{field} {piece}"

    def _numbered(self, parts: Iterator[str]) -> list[int]:
        return sorted({self._number_of[part] for part in parts if part in self._number_of})

    @cached_property
    def _number_of(self) -> dict[str, int]:
        return {part: number for number, part in enumerate(self.parts)}


def tag_set_of(counts: Mapping[str, int]) -> TagSet:
    """Make the set of the tags with these counts, and of the likeliest unseen combinations of their parts."""
    seen = sorted(counts, key=lambda tag: (-counts[tag], tag))
    fields = zip(*(tag.split("\t") for tag in seen), strict=True)
    plain = [{piece for value in field for piece in _pieces(value) if "=" not in piece} for field in fields]
    tag_set = TagSet(
        tags=seen + _unseen_tags({tag: counts[tag] for tag in seen}),
        first_rare=sum(count > 1 for count in counts.values()),
        is_spelled=[len(pieces) > _MOST_PLAIN_PIECES for pieces in plain],
        parts=[],
    )
    parts = Counter({_RARE: 0})
    for number, tag in enumerate(seen):
        parts.update(dict.fromkeys(tag_set.parts_of_tag(number), counts[tag]))
        if number >= _MOST_WHOLE_TAGS or counts[tag] < _LEAST_FOR_WHOLE:
            del parts[f"tag {number}"]
    return replace(tag_set, parts=[part for part, _ in parts.most_common(_MOST_PARTS)])


def tag_set_from(archive: Archive) -> TagSet:
    """Read and check the tag set in a model's file."""
    tags, parts, is_spelled = (archive.setting(key, list) for key in ("tags", "parts", "spelled"))
    archive.require(tags and parts and set(map(type, tags + parts)) == {str}, "its tags are broken")
    archive.require(len(set(tags)) == len(tags), "a tag is listed twice")
    archive.require(all(tag.count("\t") + 1 == len(is_spelled) for tag in tags), "a tag lacks a field")
    return TagSet(tags, archive.setting("first_rare", int), is_spelled, parts)


def _pieces(value: str) -> list[str]:
    return [] if value == NO_VALUE else value.split("|")


def _unseen_tags(counts: Mapping[str, int]) -> list[str]:
    """Change one feature of each tag to each value that it has in tags with the same UPOS and XPOS.

    A new tag ranks by the counts of the tags that it comes from, times the share of the new value.
    """
    values: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for tag, count in counts.items():
        for paradigm, _, feature, _ in _features_in(tag):
            values[paradigm][feature] += count
    ranks: defaultdict[str, float] = defaultdict(float)
    for tag, count in counts.items():
        for paradigm, before, _, after in _features_in(tag):
            total = values[paradigm].total()
            for feature, frequency in values[paradigm].most_common(20):
                if (changed := before + feature + after) not in counts:
                    ranks[changed] += count * frequency / total
    return sorted(ranks, key=lambda tag: -ranks[tag])[: max(len(counts) // 2, _FEWEST_UNSEEN_TAGS)]


def _features_in(tag: str) -> Iterator[tuple[tuple[str, str], str, str, str]]:
    """Find the features in a tag's last field.

    Yield for each the rest of the tag without features and its own name, the text before it, the feature
    itself, and the text after it.
    """
    start = tag.rfind("\t") + 1
    pieces = tag[start:].split("|")
    category = tag[:start] + "|".join(piece for piece in pieces if "=" not in piece)
    for piece in pieces:
        if "=" in piece:
            yield (category, piece.partition("=")[0]), tag[:start], piece, tag[start + len(piece) :]
        start += len(piece) + 1

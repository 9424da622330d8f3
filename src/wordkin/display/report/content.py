"""The data that the page shows. `assets/data.js` reads it."""

from collections.abc import Mapping
from typing import TypedDict, get_args

from wordkin.classes.word_classes import WordClasses
from wordkin.core.threads import Workers
from wordkin.counting.counts import Counts
from wordkin.display.report.neighbours import HeatMap, Neighbours, Side, Surroundings


class ClassContent(TypedDict):
    """Lists with an item for each class, in the order of the tree if there is one."""

    labels: list[str]
    paths: list[str] | None
    words: list[tuple[str, ...]]
    counts: list[list[int]] | None


class TextContent(TypedDict):
    """Its classes are numbered by their places in `ClassContent`."""

    events: int
    """Tokens and line boundaries, which is also the number of bigrams."""
    left: Neighbours
    right: Neighbours
    map: HeatMap


def class_content(classes: WordClasses, paths: Mapping[int, str] | None) -> ClassContent:
    order, counts = list(paths or classes.members), classes.counts
    words = [classes.members[number] for number in order]
    return ClassContent(
        labels=[classes.label(number) for number in order],
        paths=None if paths is None else list(paths.values()),
        words=words,
        counts=None if counts is None else [[counts[word] for word in members] for members in words],
    )


def text_content(classes: ClassContent, counts: Counts, workers: Workers) -> TextContent:
    place_of = {word: place for place, members in enumerate(classes["words"]) for word in members}
    surroundings = Surroundings(counts, place_of, len(classes["words"]))
    left, right = workers.map(surroundings.neighbours, get_args(Side))
    events = counts.tokens + counts.sentences
    return TextContent(events=events, left=left, right=right, map=surroundings.heat_map())

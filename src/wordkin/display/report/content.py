"""The data that the page shows. `assets/data.js` reads it."""

from collections.abc import Mapping
from typing import TypedDict, get_args

from wordkin.classes.word_classes import WordClasses
from wordkin.core.threads import Workers
from wordkin.counting.counts import Counts
from wordkin.display.report.neighbours import ClassNeighbourhoods, CommonestNeighbours, HeatMap, Side


class ClassContent(TypedDict):
    """The classes on the page. Each list has an item for each class, in the tree's order if there is one."""

    labels: list[str]
    paths: list[str] | None
    words: list[tuple[str, ...]]
    counts: list[list[int]] | None


class TextContent(TypedDict):
    """What the text adds to the page. Here a class is known by its place in the lists of `ClassContent`."""

    events: int
    """This is the number of tokens and line boundaries, which is also the number of bigrams."""
    before: CommonestNeighbours
    after: CommonestNeighbours
    map: HeatMap


def class_content(classes: WordClasses, paths: Mapping[int, str] | None) -> ClassContent:
    """Describe the classes. `paths` gives each class's bits in the tree, if there is one."""
    order, counts = list(paths or classes.members), classes.counts
    words = [classes.members[number] for number in order]
    return ClassContent(
        labels=[classes.label(number) for number in order],
        paths=None if paths is None else list(paths.values()),
        words=words,
        counts=None if counts is None else [[counts[word] for word in members] for members in words],
    )


def text_content(classes: ClassContent, counts: Counts, workers: Workers) -> TextContent:
    """Find each class's neighbours in a text, and make the heat map."""
    place_of = {word: place for place, members in enumerate(classes["words"]) for word in members}
    neighbourhoods = ClassNeighbourhoods(counts, place_of, len(classes["words"]))
    before, after = workers.map(neighbourhoods.neighbours, get_args(Side))
    events = counts.tokens + counts.sentences
    return TextContent(events=events, before=before, after=after, map=neighbourhoods.heat_map())

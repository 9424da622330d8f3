"""A parsed sentence as a list of plain tuples, and as a drawing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wordkin.core.errors import printable
from wordkin.text.columns import by_sentence
from wordkin.text.document import Document


class ParsedWord(NamedTuple):
    """This is a word of a sentence that `Parser.parse` has parsed.

    Attributes:
        form: The word itself.
        tag: Its UPOS: the one that was given, or else the parser's own.
        head: The place, from 1, of the word that it depends on, or 0 if it is the root.
        relation: Its relation to that word.
        confidence: The probability that this is its head.
    """

    form: str
    tag: str
    head: int
    relation: str
    confidence: float


def parsed_words(parsed: Document) -> list[list[ParsedWord]]:
    """List the words of each sentence of a document that has trees and confidences."""
    forms, tags, relations = (parsed.columns[name].tolist() for name in ("form", "upos", "relation"))
    heads, confidences = parsed.columns["head"].whole_numbers().tolist(), parsed.scores["confidence"].tolist()
    return by_sentence(parsed.starts, list(map(ParsedWord, forms, tags, heads, relations, confidences)))


def drawing(words: Sequence[ParsedWord]) -> Iterator[str]:
    """Yield a line for each word, indented under its head's."""
    dependents: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for number, word in enumerate(words, start=1):
        dependents[word.head].append(number)
    waiting = [(root, "", "") for root in dependents[0]]
    while waiting:
        number, branch, indent = waiting.pop()
        word = words[number - 1]
        yield printable(f"{branch}{word.form}  {number} {word.tag} {word.relation}")
        for dependent in reversed(dependents[number]):
            own, below = ("└─ ", "   ") if dependent == dependents[number][-1] else ("├─ ", "│  ")
            waiting.append((dependent, indent + own, indent + below))

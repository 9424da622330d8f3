"""The lines in which commands describe their inputs and results."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import wordkin
from wordkin.cli.console import printable
from wordkin.core.errors import excerpt
from wordkin.core.progress import plural


def describe_text(text: wordkin.TextSummary) -> Iterator[str]:
    size = f"{plural(text.tokens, 'token')} in {plural(text.sentences, 'sentence')}"
    settings = ", tokenized" * text.tokenize + ", in lower case" * text.lowercase
    yield f"Counted {size}{settings}: {plural(text.words + text.rare_words, 'distinct word')}."
    if text.rare_words:
        yield (
            f"Under --min-count {text.min_count}, so counted as one token and left out of the output: "
            f"{plural(text.rare_words, 'word')} ({plural(text.rare_tokens, 'token')})."
        )


def require_listed(words: Iterable[str], listed: Collection[str], file_name: str) -> None:
    for word in words:
        if word not in listed:
            variant = next((known for known in listed if known.casefold() == word.casefold()), None)
            cure = f"Try {excerpt(variant)}." if variant else "It was not in the text, or was too rare."
            raise wordkin.InputError(f"{file_name}: it does not list {excerpt(word)}. {cure}")


def table_lines(rows: Iterable[Sequence[str]]) -> list[str]:
    """The first column is set to the left, and the others to the right."""
    cells = [list(map(printable, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in cells]


def match_lines(heading: str, rows: Iterable[tuple[str, tuple[float, float, float, int]]]) -> list[str]:
    cells = ([name, *map("{:.2f}".format, row[:3]), f"{row[3]:,}"] for name, row in rows)
    return table_lines([[heading, "precision", "recall", "F1", "support"], *cells])


def class_lines(classes: wordkin.WordClasses, numbers: Iterable[int], top: int) -> list[str]:
    """A line for each class: its label and its first `top` words, or all if that is 0."""
    labels = {number: classes.label(number) for number in numbers}
    width = max(map(len, labels.values()))
    lines = []
    for number, label in labels.items():
        words = classes.members[number]
        more = f" (+{len(words) - top:,} more)" if 0 < top < len(words) else ""
        lines.append(f"{label:>{width}}: {printable(' '.join(words[: top or None]))}{more}")
    return lines


def sample_lines(classes: wordkin.WordClasses, samples: int) -> list[str]:
    """Classes from across the range, preferring those with enough words to show a pattern."""
    numbers = [number for number, words in classes.members.items() if len(words) >= 8] or [*classes.members]
    picks = (numbers[(2 * i + 1) * len(numbers) // (2 * samples)] for i in range(samples))
    return [
        f"  {line if len(line) <= 110 else line[:107] + '...'}" for line in class_lines(classes, picks, 8)
    ]

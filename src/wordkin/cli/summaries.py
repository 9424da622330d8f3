"""These functions write the lines in which commands describe their inputs and results."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import wordkin
from wordkin.core.errors import excerpt, printable
from wordkin.core.progress import plural

_SAMPLE_WORDS = 8
_SAMPLE_WIDTH = 110


def describe_text(text: wordkin.TextSummary) -> Iterator[str]:
    """Say how much text was counted, and how much of it was too rare."""
    size = f"{plural(text.tokens, 'token')} in {plural(text.sentences, 'sentence')}"
    if text.tokenize:
        size += ", tokenized"
    if text.lowercase:
        size += ", in lower case"
    yield f"Counted {size}: {plural(text.words + text.rare_words, 'distinct word')}."
    if text.rare_words:
        yield (
            f"Under --min-count {text.min_count}, so counted as one token and left out of the output: "
            f"{plural(text.rare_words, 'word')} ({plural(text.rare_tokens, 'token')})."
        )


def require_listed(words: Iterable[str], listed: Collection[str], file_name: str) -> None:
    """Refuse a word that a file does not list, and suggest one that differs only in case."""
    for word in words:
        if word not in listed:
            variant = next((known for known in listed if known.casefold() == word.casefold()), None)
            cure = f"Try {excerpt(variant)}." if variant else "It was not in the text, or was too rare."
            raise wordkin.InputError(f"{file_name}: it does not list {excerpt(word)}. {cure}")


def table_lines(rows: Iterable[Sequence[str]]) -> list[str]:
    """Lay out a table, with the first column set to the left and the others to the right."""
    cells = [list(map(printable, row)) for row in rows]
    name_width, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    padded = ([name.ljust(name_width), *map(str.rjust, others, widths)] for name, *others in cells)
    return ["  ".join(row).rstrip() for row in padded]


def match_lines(heading: str, rows: Iterable[tuple[str, tuple[float, float, float, int]]]) -> list[str]:
    """Lay out a table of each name's precision, recall, F1 and support."""
    cells = (
        [name, f"{precision:.2f}", f"{recall:.2f}", f"{f1:.2f}", f"{support:,}"]
        for name, (precision, recall, f1, support) in rows
    )
    return table_lines([[heading, "precision", "recall", "F1", "support"], *cells])


def class_lines(classes: wordkin.WordClasses, numbers: Iterable[int], top: int) -> list[str]:
    """Write a line for each class, with its label and its first `top` words, or all if that is 0."""
    labels = {number: classes.label(number) for number in numbers}
    width = max(map(len, labels.values()))
    lines = []
    for number, label in labels.items():
        words = classes.members[number]
        more = f" (+{len(words) - top:,} more)" if 0 < top < len(words) else ""
        lines.append(f"{label:>{width}}: {printable(' '.join(words[: top or None]))}{more}")
    return lines


def sample_lines(classes: wordkin.WordClasses, samples: int) -> list[str]:
    """Show classes from across the range, preferring those with enough words to show a pattern."""
    large = [number for number, words in classes.members.items() if len(words) >= _SAMPLE_WORDS]
    numbers = large or list(classes.members)
    picks = (numbers[(2 * i + 1) * len(numbers) // (2 * samples)] for i in range(samples))
    return [f"  {_shortened(line)}" for line in class_lines(classes, picks, top=_SAMPLE_WORDS)]


def _shortened(line: str) -> str:
    return line if len(line) <= _SAMPLE_WIDTH else f"{line[: _SAMPLE_WIDTH - len('...')]}..."

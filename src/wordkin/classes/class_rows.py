"""These functions write the rows of a class file, in each of its formats."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

_SRILM_LOOKALIKE = re.compile("(C+)-?[0-9]+").fullmatch


def tsv_rows(label: str, words: Iterable[str]) -> str:
    """Write one class as rows of `word<TAB>class`."""
    return f"\t{label}\n".join([*words, ""])


def paths_rows(bits: str, counted: Iterable[tuple[str, int]]) -> Iterator[str]:
    """Write one class as wcluster's rows of `bits<TAB>word<TAB>count`."""
    return (f"{bits}\t{word}\t{count}\n" for word, count in counted)


def srilm_rows(name: str, weighted: Sequence[tuple[str, float]]) -> Iterator[str]:
    """Write one class as SRILM's rows of `class probability word`, each word with its share of the weight."""
    total = sum(weight for _, weight in weighted)
    return (f"{name} {weight / total:.9g} {word}\n" for word, weight in weighted)


def srilm_names(numbers: Iterable[int], labels: Mapping[int, str], words: Iterable[str]) -> dict[int, str]:
    """Name each class by its label, if it has one that is no number, and otherwise as C0, C1 and so on.

    SRILM keeps words and class names in one vocabulary, so new names get more C's than any such word has.
    """
    lookalikes = (match[1] for match in map(_SRILM_LOOKALIKE, words) if match)
    prefix = max(lookalikes, key=len, default="") + "C"
    names = {number: label for number, label in labels.items() if label and not label.isdigit()}
    return {number: names.get(number, f"{prefix}{number}") for number in numbers}

"""A tagger's default features, which assume nothing of the language or its script."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np

from wordkin.counting.bigrams import pack, sorted_bigrams
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.scorer import FeatureSet
from wordkin.loglinear.templates import parse_template
from wordkin.text.columns import Column

OF_SPELLING = """
    bias word lower shape prefix1 prefix2 prefix3 prefix4 suffix1 suffix2 suffix3 suffix4 shape+suffix2
"""
_OF_NEIGHBOURS = """
    lower[-3] lower[-2] lower[-1] lower[1] lower[2] lower[3] suffix3[-1] suffix2[1] suffix3[1]
    shape[-2] shape[-1] shape[1] shape[2] shape[-1]+shape shape+shape[1] shape[-1]+shape+shape[1]
    lower[-1]+lower lower+lower[1] shape[-1]+lower lower+shape[1]
    lower[-2]+shape[-1]+shape shape+shape[1]+lower[2]
    usual[-2] usual[-1] usual[1] usual[2] usual[3] usual[1]+usual[2] suffix2+usual[1]
    usual[-1]+lower lower+usual[1] lower+usual[2]
"""
_OF_EACH_COLUMN = """
    X[-2] X[-1] X X[1] X[2] X[-2]+X[-1] X[-1]+X X+X[1] X[1]+X[2] X[-2]+X[-1]+X X[-1]+X+X[1] X+X[1]+X[2]
"""
OF_OWN_CLASS = "X lowerX titleX"
_OF_NEIGHBOURS_CLASSES = "X[-2] X[-1] X[1] X[2]"
_OF_PAIRS_OF_CLASSES = "X[-1]+X X+X[1]"
_OF_COMPUTED_TERM = {
    "seen": "X X+shape X[-1] X[1] X[-1]+X X+X[1]",
    "stem": "X X+shape X[-1] X[1]",
    "guess": "X X+shape X[-1] X[1]",
    "headline": "X+shape",
    "capital": "X X+shape X[-1] X[1] X+shape+shape[-1] headline+X+shape",
    "listed": "X X+shape X[-1] X[1]",
}

_LEAST_FOR_USUAL = 3
"""A rarer word's usual label would be its label in the very sentence that is being learned from."""


def default_templates(columns: int, groupings: int, computed: Collection[str] = ()) -> list[str]:
    """List the templates for so many input columns and groupings into classes, and some computed terms."""
    if not columns:
        return []
    of_words = f"{OF_SPELLING} {_OF_NEIGHBOURS}".split()
    of_classes = f"{OF_OWN_CLASS} {_OF_NEIGHBOURS_CLASSES}"
    if "seen" in computed:  # Beside the statistics of names, usual labels and pairs of classes do not help.
        of_words = [template for template in of_words if "usual" not in template]
    else:
        of_classes += f" {_OF_PAIRS_OF_CLASSES}"
    return [
        *of_words,
        *for_each("column", range(2, columns + 1), _OF_EACH_COLUMN),
        *for_each("class", range(1, groupings + 1), of_classes),
        *(pattern.replace("X", term) for term in computed for pattern in _OF_COMPUTED_TERM[term].split()),
    ]


def for_each(attribute: str, numbers: range, patterns: str) -> Iterator[str]:
    """Spell out some patterns for each number, with the attribute and that number in the place of X."""
    return (
        pattern.replace("X", f"{attribute}{number}") for number in numbers for pattern in patterns.split()
    )


def feature_set(
    templates: Iterable[str],
    columns: int,
    lexicon: Lexicon,
    usual: Mapping[str, int],
    computed: Collection[str] = (),
) -> FeatureSet:
    """Parse templates. The words' usual labels become the last grouping of the lexicon."""
    parsed = dict.fromkeys(parse_template(text, columns, len(lexicon), computed) for text in templates)
    return FeatureSet(list(parsed), lexicon.with_grouping(usual))


def usual_labels(words: Column, labels: Column) -> dict[str, int]:
    """Find the commonest label of each word in lower case, if the word is not rare."""
    words = words.mapped(map(str.lower, words.values))
    pairs = sorted_bigrams(
        pack(words.numbers.astype(np.int64), labels.numbers.astype(np.int64)),
        np.ones(len(words.numbers), np.int64),
    )
    rising = pairs.counts.argsort(kind="stable")
    rising = rising[np.bincount(words.numbers)[pairs.left[rising]] >= _LEAST_FOR_USUAL]
    common_words = map(words.values.__getitem__, pairs.left[rising].tolist())
    return dict(zip(common_words, pairs.right[rising].tolist(), strict=True))  # The commonest comes last.

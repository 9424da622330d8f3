"""The features of a text for the linear models: those that templates give its tokens, taken together.

The templates read two columns. The first is the words, and the second has each text's first word, in lower
case, at every one of its tokens.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from wordkin.core.arrays import Ints, UInt32s, UInt64s
from wordkin.loglinear.features import NO_VALUES, Features
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.loglinear.scorer import FeatureSet, Tokens
from wordkin.loglinear.templates import parse_template
from wordkin.text.columns import Sentences

INPUT_COLUMNS = 2

_STEM_LETTERS = 5
_STEM = f"prefix{_STEM_LETTERS}"
"""A word's stem is its first few letters. A shorter word has none."""
_OPENING_WORDS = {"bias+lower": 4, "column2+prefix5": 8}
"""Each of these templates applies to so many of a text's first words, which often say what kind it is."""
_WORD_AND_NEXT_SHAPE = "lower[-1]+shape"
_LONGEST_CLASS_NGRAM = 2


def feature_set_for(
    ngrams: int, groupings: Sequence[Mapping[str, int]], *, with_stems: bool, with_extras: bool
) -> FeatureSet:
    """Choose n-grams of words and of classes. The extras are opening words and shapes."""
    templates = _ngram_templates("lower", ngrams)
    if with_stems:
        templates.append(_STEM)
    if with_extras and ngrams > 1:
        templates += [*_OPENING_WORDS, _WORD_AND_NEXT_SHAPE]
    for number in range(1, len(groupings) + 1):
        templates += _ngram_templates(f"class{number}", min(ngrams, _LONGEST_CLASS_NGRAM))
    parsed = [parse_template(each, INPUT_COLUMNS, len(groupings)) for each in templates]
    no_usual_labels: dict[str, int] = {}  # A lexicon ends with this grouping, which only taggers fill.
    return FeatureSet(parsed, lexicon_of([*groupings, no_usual_labels]))


def _ngram_templates(attribute: str, longest: int) -> list[str]:
    """Write a template for each length of n-gram that ends at the current token."""
    return ["+".join(f"{attribute}[{offset}]" for offset in range(-n, 1)) for n in range(longest)]


def token_features(
    feature_set: FeatureSet, texts: Sentences, number: Callable[[UInt64s], UInt32s]
) -> Features:
    """Give each token a feature from each template, which is row 0 where the template does not apply."""
    words, firsts = texts.words, first_tokens(texts)
    first_words = words.taken(firsts).mapped(map(str.lower, words.values))
    features = feature_set.of(Tokens(texts._replace(columns=[words, first_words])), number)

    positions = np.arange(texts.tokens) - firsts
    left_out = {text: positions >= reach for text, reach in _OPENING_WORDS.items()}
    left_out[_STEM] = words.where(lambda word: len(word) < _STEM_LETTERS)
    templates = feature_set.templates
    for text, is_left_out in left_out.items():
        if (template := parse_template(text, INPUT_COLUMNS, groupings=0)) in templates:
            rows_of_template = features.rows[templates.index(template) :: len(templates)]
            rows_of_template[is_left_out] = 0
    return features


def first_tokens(texts: Sentences) -> Ints:
    """Return, for each token, the number of the first token of its text."""
    return np.repeat(texts.starts[:-1], np.diff(texts.starts))


def text_features(of_tokens: Features, texts: Sentences, is_binary: bool) -> Features:
    """Give each text the known features of its tokens, once each, with their counts unless `is_binary`."""
    starts = of_tokens.starts[texts.starts]
    # Each entry has its text's number above its feature's row, so that sorting brings repeats together.
    entries = np.repeat(np.arange(len(starts) - 1), np.diff(starts)) << 32 | of_tokens.rows.astype(np.int64)
    entries.sort()
    firsts = np.flatnonzero(np.diff(entries, prepend=-1))
    is_known = entries[firsts] & 0xFFFFFFFF > 0
    counts = NO_VALUES if is_binary else np.diff(firsts, append=len(entries))[is_known].astype(np.float32)
    firsts = firsts[is_known]
    return Features(firsts.searchsorted(starts), entries[firsts].astype(np.uint32), counts)

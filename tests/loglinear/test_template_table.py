"""A few tokens take a shorter way to their scores, which must end in the very same numbers."""

import re
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.loglinear.orthography import shape_of
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import Scorer, Tokens
from wordkin.loglinear.templates import parse_template
from wordkin.loglinear.word_attributes import WordAttributes
from wordkin.tagging.features import default_templates, feature_set
from wordkin.text.columns import Sentences, column_of, starts_of

TOKEN = st.tuples(st.sampled_from(["Ann", "ann", "naps", "3.5", "猫"]), st.sampled_from("XY"))
TEMPLATES = default_templates(columns=2, groupings=1)


@given(
    st.lists(st.lists(TOKEN, max_size=6), min_size=1, max_size=4),
    st.sets(st.sampled_from(TEMPLATES), min_size=1),
)
def test_few_tokens_get_the_scores_of_many(sentences, some_templates):
    columns = [column_of(token[place] for sentence in sentences for token in sentence) for place in (0, 1)]
    tokens = Tokens(Sentences(starts_of(map(len, sentences)), columns))
    for templates in TEMPLATES, sorted(some_templates):
        features, table = (
            feature_set(templates, 2, lexicon_of([{"ann": 1, "naps": 2}]), {"naps": 1}),
            KeyTable(),
        )
        features.of(tokens, table.add)
        weights = zero_rows(len(table) + 1, 3)
        weights[1:] = np.random.default_rng(0).normal(size=weights[1:].shape)
        scorer = Scorer(features, table, weights)
        with patch("wordkin.loglinear.scorer.FEW_TOKENS", 0):
            of_many = scorer.scores(tokens)
        assert scorer.scores(tokens).tolist() == of_many.tolist()


@given(st.lists(st.text(st.sampled_from("aAbİßΣ07.\u0301\0 猫😀"), max_size=6), max_size=6))
def test_a_word_has_the_attributes_that_their_definitions_give(words):
    words, classes = [*words, "b", "B", "AB", "ab"], {"b": 1, "Ab": 2}
    folded = [re.sub("[0-9]", "0", word.lower()) for word in words]
    spellings = {
        "word": words,
        "lower": folded,
        "shape": list(map(shape_of, words)),
        "prefix2": [word[:2] for word in folded],
        "suffix3": [word[-3:] for word in folded],
    }
    exact, lower, title = (
        [classes.get(case(word), 0) for word in words] for case in (str, str.lower, str.title)
    )
    expected = {name: string_keys(strings).tolist() for name, strings in spellings.items()} | {
        "bias": [0] * len(words),
        "class1": [a or b or c for a, b, c in zip(exact, lower, title, strict=True)],
        "lowerclass1": lower,
        "titleclass1": title,
        "usual": [int(word.lower() == "ab") for word in words],
    }
    terms = parse_template("+".join(expected), columns=1, groupings=1)
    attributes = WordAttributes([terms], lexicon_of([classes, {"ab": 5}]))
    assert attributes.table(words)[list(map(attributes.row_of, terms))].tolist() == list(expected.values())

"""A few tokens take a shorter way to their scores, which must end in the very same numbers."""

from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.lexicon import lexicon_of
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import Scorer, Tokens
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

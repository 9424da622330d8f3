"""The features that templates give a text, weighted for the text's length."""

import numpy as np

from wordkin.classification.features import text_features
from wordkin.core.arrays import Float32s, Ints
from wordkin.loglinear.features import Features
from wordkin.text.columns import Sentences

_FEATURES_OF_A_TOKEN = 3
_OPENING_FEATURES = 12


def word_feature_values(tokens: Ints) -> Float32s:
    """Give the value of every feature in texts of so many tokens, which makes their vectors about 1 long.

    It does not depend on which features are known, so a text of unknown words gets scores near 0.
    """
    values: Float32s = ((_FEATURES_OF_A_TOKEN * tokens + _OPENING_FEATURES) ** -0.5).astype(np.float32)
    return values


def weighted_word_features(of_tokens: Features, texts: Sentences) -> Features:
    """Give each text the known features of its tokens, once each, with the value for its length."""
    features = text_features(of_tokens, texts, is_binary=True)
    values = np.repeat(word_feature_values(np.diff(texts.starts)), np.diff(features.starts))
    return features._replace(values=values)

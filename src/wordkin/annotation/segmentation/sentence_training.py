"""Training the model that finds where sentences start."""

import numpy as np

from wordkin.annotation.segmentation.dictionary_training import (
    UNOBSERVED,
    Statistic,
    commonest_outcome,
    count_statistics,
    share_level,
)
from wordkin.annotation.segmentation.gold import GoldText
from wordkin.annotation.segmentation.sentences import (
    TOKEN_ATTRIBUTES,
    SentenceModel,
    opens_passage,
    token_table,
)
from wordkin.annotation.segmentation.spelling_attributes import WORD, spelling_table
from wordkin.annotation.segmentation.window_training import fit_binary_model
from wordkin.annotation.segmentation.windows import WindowTemplates
from wordkin.loglinear.training import Trainer

# The token at offset 0 is the one that may start a sentence.
_TEMPLATES = """
    word[-2] word[-1] word word[1] word[-2]+word[-1] word[-1]+word word+word[1]
    kind[-1] kind[-1]+space+kind shape[-1]+space+shape word[-1]+space+shape shape[-1]+word+shape
    shape[-2]+space[-1]+shape[-1]+space+shape shape[-1]+space+shape+space[1]+shape[1]
    shape[-3]+shape[-2]+shape[-1]+shape shape[-1]+shape+shape[1]+shape[2]
    kind[-2]+space[-1]+kind[-1]+space+kind+space[1]
    shape+lower kind[-1]+shape+lower shape+lower+shape[1]+lower[1] shape[-1]+lower[-1]+shape+lower
    shape+opens closes[-1] closes[-1]+shape+opens closes[-2]+length[-2]+shape[-2]+kind[-1]
    tag[-1]+tag+shape tag[-2]+tag[-1]+shape tag+shape+tag[1] tag+tag[1]+tag[2] word[-1]+tag+shape
    suffix2[-1]+shape suffix3+shape suffix2[-2]+kind[-1]
    since[-1]+kind[-1]+shape brackets+kind[-1]+shape until+kind[-1]+shape
"""
_MARGIN, _EPOCHS, _DROPOUT = 2.0, 10, 0.3


def fit_sentence_model(gold: GoldText, seed: int) -> SentenceModel:
    """Learn which tokens start sentences, apart from those that start paragraphs."""
    spellings, is_first = spelling_table(gold.tokens.strings), gold.opens_sentence
    is_lower = np.array([string[0].islower() for string in gold.tokens.strings])
    statistics = [
        Statistic(gold.tags, commonest_outcome),
        Statistic(np.where(is_first, UNOBSERVED, is_lower), share_level),
        Statistic(np.where(is_lower, UNOBSERVED, is_first), share_level),
        Statistic(np.append(is_first[1:], True).astype(np.int64), share_level),
    ]
    dictionary = count_statistics(spellings[:, WORD].astype(np.uint64), gold.folds, statistics)
    items = np.flatnonzero(~opens_passage(gold.tokens))
    classifier = fit_binary_model(
        WindowTemplates(_TEMPLATES.split(), TOKEN_ATTRIBUTES),
        token_table(gold.tokens, spellings, dictionary.held_out(gold.folds)),
        items,
        is_first[items],
        trainer=Trainer(epochs=_EPOCHS, dropout=_DROPOUT, seed=seed),
        margin=_MARGIN,
    )
    return SentenceModel(dictionary.whole, classifier)

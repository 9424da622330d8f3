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
from wordkin.annotation.segmentation.punctuation import spellings_in_context
from wordkin.annotation.segmentation.sentences import (
    TOKEN_ATTRIBUTES,
    TOUCHES_NOTHING,
    TOUCHES_OTHER,
    TOUCHES_TERMINATOR,
    SentenceModel,
    context_keys,
    token_table,
    touching,
)
from wordkin.annotation.segmentation.spelling_attributes import WORD
from wordkin.annotation.segmentation.window_training import fit_binary_model
from wordkin.annotation.segmentation.windows import WindowTemplates
from wordkin.core.arrays import Bools, Ints, UInt64s
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.training import Trainer

# The token at offset 0 is the one that may start a sentence.
_TEMPLATES = """
    word[-2] word[-1] word word[1] word[-2]+word[-1] word[-1]+word word+word[1]
    prefix2 suffix2 suffix3[-1] suffix3[-2] suffix2[1] suffix2[-1]+shape suffix3+shape suffix2[-2]+kind[-1]
    shape[-2] shape[-1] shape shape[1] shape+shape[1] word+shape word[-1]+shape[-1]
    kind[-1] kind[-1]+word kind[-1]+word[-2] kind[-1]+space+kind
    kind[-2]+space[-1]+kind[-1]+space+kind+space[1]
    shape[-1]+space+shape word[-1]+space+shape shape[-1]+word+shape word[-1]+shape[-2]+shape
    shape[-2]+space[-1]+shape[-1]+space+shape shape[-1]+space+shape+space[1]+shape[1]
    shape[-3]+shape[-2]+shape[-1]+shape shape[-1]+shape+shape[1]+shape[2]
    shape+lower kind[-1]+shape+lower word[-1]+shape+lower tag[-1]+shape+lower
    shape+lower+shape[1]+lower[1] shape[-1]+lower[-1]+shape+lower
    shape+opens closes[-1] closes[-1]+shape+opens closes[-2]+length[-2]+shape[-2]+kind[-1]
    tag[-1] tag tag[1] tag[-1]+tag+shape tag[-2]+tag[-1]+shape tag+shape+tag[1] tag+tag[1]+tag[2]
    word[-1]+tag+shape kind[-1]+tag+shape
    since+space+shape since[-1]+kind[-1]+shape until+shape until+kind[-1]+shape
    since+kind since+kind[-1]+shape kind[-2]+kind[-1]+shape
    brackets+kind[-1]+shape quotes+kind[-1]+space+kind quotes+kind[-1]+kind+shape[1]
"""
_MARGIN, _EPOCHS, _DROPOUT = 1.0, 20, 0.3
_RARITY = 400
"""A context is passed over if it starts a sentence less than once in so many times."""
_LEAST_SHARES = {TOUCHES_TERMINATOR: 0.003, TOUCHES_OTHER: 0.05}
"""A sentence may start with no space before it only if such a share of the treebank's sentences do."""


def fit_sentence_model(gold: GoldText, seed: int) -> SentenceModel:
    """Learn which tokens start sentences, apart from those that start paragraphs."""
    (spellings, _), is_first = spellings_in_context(gold.tokens), gold.opens_sentence
    is_lower = np.array([string[0].islower() for string in gold.tokens.strings])
    statistics = [
        Statistic(gold.tags, commonest_outcome),
        Statistic(np.where(is_first, UNOBSERVED, is_lower), share_level),
        Statistic(np.where(is_lower, UNOBSERVED, is_first), share_level),
        Statistic(np.append(is_first[1:], True).astype(np.int64), share_level),
    ]
    dictionary = count_statistics(spellings[:, WORD].astype(np.uint64), gold.folds, statistics)
    table = token_table(gold.tokens, dictionary.held_out(gold.folds))
    touches, is_inner = touching(table), ~gold.tokens.opens_passage()
    may_touch = _most_touching(touches[is_first & is_inner])
    items = np.flatnonzero(is_inner & (touches <= may_touch))
    contexts = context_keys(table, items)
    inner_contexts = _inner_contexts(contexts, is_first[items])
    items = items[inner_contexts.find(contexts) == 0]
    classifier = fit_binary_model(
        WindowTemplates(_TEMPLATES.split(), TOKEN_ATTRIBUTES),
        table,
        items,
        is_first[items],
        trainer=Trainer(epochs=_EPOCHS, dropout=_DROPOUT, seed=seed),
        margin=_MARGIN,
    )
    return SentenceModel(may_touch, inner_contexts, dictionary.whole, classifier)


def _most_touching(touches: Ints) -> int:
    """Find the last `TOUCHES` value that is usual among these starts of sentences."""
    usual = [
        touch for touch, share in _LEAST_SHARES.items() if (touches == touch).sum() > share * len(touches)
    ]
    return max(usual, default=TOUCHES_NOTHING)


def _inner_contexts(contexts: UInt64s, is_first: Bools) -> KeyTable:
    """Find the contexts that need no decision. They have most of the tokens."""
    keys, numbers, counts = np.unique(contexts, return_inverse=True, return_counts=True)
    starts = np.bincount(numbers[is_first], minlength=len(keys))
    return KeyTable(keys[(starts + 1) * _RARITY <= counts])

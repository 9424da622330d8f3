"""Training the model that joins units into tokens."""

from collections import Counter
from itertools import pairwise

import numpy as np

from wordkin.annotation.segmentation.characters import (
    UNSPACED_SCRIPTS,
    CharacterKind,
    is_written_in,
    kind_of,
    script_of,
)
from wordkin.annotation.segmentation.dictionary_training import (
    UNOBSERVED,
    JackknifedStatistics,
    Statistic,
    commonest_outcome,
    count_statistics,
    share_level,
)
from wordkin.annotation.segmentation.gold import GoldText
from wordkin.annotation.segmentation.spelling_attributes import KIND, spelling_table
from wordkin.annotation.segmentation.tokens import (
    FIRST,
    JOINS_SHAPE,
    LABEL_COUNT,
    LAST,
    LONGEST_ENTRY,
    UNIT_ATTRIBUTES,
    TokenModel,
    allowed_transitions,
    certain_boundaries,
    ngram_keys,
    transitions_of,
    undecided_runs,
    unit_table,
)
from wordkin.annotation.segmentation.units import NO_GAP, Segments
from wordkin.annotation.segmentation.window_training import compact_model, training_features, untrained_model
from wordkin.annotation.segmentation.windows import AttributeTable, WindowModel, WindowTemplates
from wordkin.core.arrays import Bools, Float32s, Ints, UInt64s
from wordkin.core.progress import ignore_progress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.objective import GLOBAL, Problem, margins_of
from wordkin.loglinear.training import Trainer

_TEMPLATES = """
    word[-2] word[-1] word word[1] word[2] word[-2]+word[-1] word[-1]+word word+word[1] word[1]+word[2]
    word[-1]+word[1] word[-1]+word+word[1]
    kind+space+space[1] kind[-1]+space+kind kind+space[1]+kind[1]
    shape[-1]+space+shape+space[1]+shape[1] shape[-2]+space[-1]+shape[-1]+space+shape
    shape+space[1]+shape[1]+space[2]+shape[2]
    word[-1]+space+shape shape[-1]+space+word word+space[1]+shape[1] shape+space[1]+word[1]
    length[-1]+shape[-1]+space+shape length+shape+space[1]+shape[1]+space[2]+shape[2]
    suffix2[-1]+space+shape shape+space[1]+prefix2[1]
    share1 share2 share2[-1] share3 share3[-1] share3[-2] share2[-1]+share2
    share1[-1]+share1+share2[-1] share1+share1[1]+share2
    starting+ending+spanning spanning+spanning[1] ending[-1]+starting+spanning ending+starting[1]+spanning[1]
    word+starting word+ending word+ending[-1] word+starting[1]
    tag1[-1]+tag1 tag1+tag1[1] tag1[-1]+word word+tag1[1] tag2[-2]+word word+tag2[1]
"""
_MARGIN, _EPOCHS, _DROPOUT = 2.0, 15, 0.3
_LEAST_SPLIT_SHARE = 0.02
"""A script has no spaces if tokens end between at least this share of its pairs of adjacent letters."""


def unspaced_scripts(gold: GoldText) -> frozenset[str]:
    """Find the scripts in which the treebank often ends a token between two letters."""
    letters, splits = Counter[str](), Counter[str]()
    for character, count in Counter(gold.text).items():
        if kind_of(character) == CharacterKind.LETTER:
            letters[script_of(character)] += count
    for pair, gap in zip(pairwise(gold.tokens.strings), gold.tokens.gaps[1:].tolist(), strict=True):
        if gap == NO_GAP and (script := _last_script(pair[0])) and script == _last_script(pair[1][0]):
            splits[script] += 1
    scripts = frozenset(name for name, count in splits.items() if count >= _LEAST_SPLIT_SHARE * letters[name])
    # A few quoted words of Chinese must not make this a segmenter of Chinese, which refuses other text.
    if (unspaced := scripts & UNSPACED_SCRIPTS) and not is_written_in(gold.text, unspaced):
        return scripts - unspaced
    return scripts


def fit_token_model(gold: GoldText, units: Segments, seed: int) -> TokenModel:
    """Learn which of the units of a treebank's text start tokens."""
    spellings = spelling_table(units.strings)
    token_of = gold.tokens.starts.searchsorted(units.starts, "right") - 1
    is_first = np.diff(token_of, prepend=-1) > 0
    joins = _joins(units, spellings[:, KIND].astype(np.int64), is_first)
    is_certain = certain_boundaries(units, spellings, joins)
    folds = gold.folds[token_of]
    dictionary = _count_entries(ngram_keys(units, spellings), is_first, gold.tags[token_of], folds)
    table = unit_table(units, spellings, dictionary.held_out(folds.repeat(LONGEST_ENTRY)))
    opens_run = is_certain | (is_first & gold.opens_sentence[token_of])
    emissions, transitions = _fit_chain(table, is_first | is_certain, opens_run, seed)
    return TokenModel(joins, dictionary.whole, emissions, transitions)


def _last_script(string: str) -> str:
    """Name the script of a string's last character, besides marks, or give "" if that is no letter."""
    base = next((each for each in reversed(string) if kind_of(each) != CharacterKind.MARK), " ")
    return script_of(base) if kind_of(base) == CharacterKind.LETTER else ""


def _joins(units: Segments, kinds: Ints, is_first: Bools) -> Bools:
    """Find the kinds of unit that are ever adjacent in a token. Addresses and emoji always stand alone."""
    inner, joins = np.flatnonzero(~is_first), np.zeros(JOINS_SHAPE, bool)
    joins[np.minimum(units.gaps[inner], 1), kinds[inner - 1], kinds[inner]] = True
    for kind in CharacterKind.ADDRESS, CharacterKind.EMOJI:
        joins[:, kind, :] = joins[:, :, kind] = False
    return joins


def _count_entries(keys: UInt64s, is_first: Bools, tags: Ints, folds: Ints) -> JackknifedStatistics:
    """Count how often the units of each token are a token where they occur, and with which tag."""
    firsts = np.flatnonzero(is_first)
    lengths = np.zeros(len(is_first), np.int64)
    lengths[firsts] = np.diff(firsts, append=len(is_first))
    is_token = lengths[:, None] == np.arange(1, LONGEST_ENTRY + 1)
    is_entry = KeyTable(keys[is_token]).find(keys.ravel()).reshape(keys.shape) > 0
    places, is_token = is_entry.nonzero()[0], is_token[is_entry]
    statistics = [
        Statistic(is_token.astype(np.int64), lambda counts: share_level(counts) * (counts[:, 1] > 0)),
        Statistic(np.where(is_token, tags[places], UNOBSERVED), commonest_outcome),
    ]
    return count_statistics(keys[is_entry], folds[places], statistics)


def _fit_chain(
    table: AttributeTable, is_first: Bools, opens_run: Bools, seed: int
) -> tuple[WindowModel, Float32s]:
    """Fit the emissions and the transitions of the conditional random field."""
    templates, allowed = WindowTemplates(_TEMPLATES.split(), UNIT_ATTRIBUTES), allowed_transitions()
    items, starts = undecided_runs(opens_run)
    if not len(items):
        return untrained_model(templates, LABEL_COUNT), transitions_of(np.zeros_like(allowed)[allowed > 0])
    labels = FIRST * np.append(~is_first[1:], False) + LAST * ~is_first
    features, known = training_features(templates, table, items)
    margins = margins_of(_MARGIN * (1 - np.eye(LABEL_COUNT)))
    problem = Problem(GLOBAL, features, labels[items], starts, allowed, margins)
    trainer = Trainer(epochs=_EPOCHS, dropout=_DROPOUT, seed=seed)
    weights = trainer.fit(problem, len(known), None, ignore_progress)
    transitions = transitions_of(weights[-len(allowed) :][allowed > 0])
    return compact_model(templates, known, weights, LABEL_COUNT), transitions

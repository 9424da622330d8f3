"""Inducing the rules that expand multiword tokens, and training the model that chooses among them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

import numpy as np

from wordkin.annotation.segmentation.dictionary import WordStatistics
from wordkin.annotation.segmentation.dictionary_training import (
    UNOBSERVED,
    JackknifedStatistics,
    Statistic,
    commonest_outcome,
    count_statistics,
    share_level,
)
from wordkin.annotation.segmentation.expansion_rules import (
    BETWEEN_WORDS,
    ExpansionRule,
    ExpansionRules,
    is_sound,
)
from wordkin.annotation.segmentation.gold import GoldText
from wordkin.annotation.segmentation.multiwords import (
    EXPANSION_ATTRIBUTES,
    PARTS,
    WORD_STATISTICS,
    MultiwordModel,
    expansion_table,
    possible_expansions,
)
from wordkin.annotation.segmentation.spelling_attributes import WORD, lowered, spelling_table
from wordkin.annotation.segmentation.window_training import fit_binary_model, untrained_model
from wordkin.annotation.segmentation.windows import WindowTemplates
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.training import Trainer

_TEMPLATES = """
    rule rule+token.word token.word rule+token.shape rule+token.expanded token.expanded stem.word
    rule+stem.suffix1 rule+stem.suffix2 rule+stem.suffix3 rule+stem.suffix4 rule+stem.length
    rule+stem.prefix2 stem.suffix2 stem.suffix3 rule+stem.tag stem.tag+token.tag
    stem.tag+token.expanded rule+token.tag
    rule+previous.word rule+next.word rule+previous.tag rule+next.tag next.word next.kind+stem.tag
    rule+previous.suffix2 rule+previous.suffix3 rule+next.suffix2 rule+previous.tag+next.tag
    rule+earlier.tag+previous.tag rule+earlier.word+previous.tag rule+previous.tag+previous.suffix1
    rule+stem.word rule+stem.tag+token.tag rule+stem.tag+stem.suffix2 rule+next.kind
"""
_MARGIN, _EPOCHS, _DROPOUT = 1.0, 20, 0.3
_LEAST_STEMS, _LEAST_PRECISION = 2, 0.03
"""A rule applies to new stems only if it is right for so many of the words that it fits, and such a share."""


def fit_multiword_model(gold: GoldText, seed: int) -> MultiwordModel:
    """Learn which tokens stand for several words, and for which."""
    templates, strings = WindowTemplates(_TEMPLATES.split(), EXPANSION_ATTRIBUTES), gold.tokens.strings
    expanded = {token: _as_text(words) for token, words in gold.multiwords.items()}
    examples = {(lowered(strings[token]), text) for token, text in expanded.items()}
    rules = ExpansionRules(_induce_rules(examples, set(map(lowered, set(strings)))))
    expansions = possible_expansions(gold.tokens, rules)
    if not expansions.stems:
        no_words = WordStatistics(KeyTable(), np.zeros((1, len(WORD_STATISTICS)), np.uint8))
        return MultiwordModel(ExpansionRules([]), no_words, untrained_model(templates, 2))
    is_right = [
        token in expanded and _as_text(rules.rules[rule].words(lowered(strings[token]))) == expanded[token]
        for token, rule in zip(expansions.tokens.tolist(), expansions.rules.tolist(), strict=True)
    ]
    dictionary = _count_words(gold)
    look_up = dictionary.held_out(gold.folds[expansions.tokens].repeat(len(PARTS)))
    classifier = fit_binary_model(
        templates,
        expansion_table(gold.tokens, expansions, look_up),
        np.arange(len(is_right)),
        np.array(is_right),
        trainer=Trainer(epochs=_EPOCHS, dropout=_DROPOUT, seed=seed),
        margin=_MARGIN,
    )
    return MultiwordModel(rules, dictionary.whole, classifier)


def _as_text(words: Iterable[str]) -> str:
    return lowered(BETWEEN_WORDS.join(words))


def _induce_rules(examples: set[tuple[str, str]], tokens: set[str]) -> list[ExpansionRule]:
    """Explain each pair of a token and its words by the rule that explains the most others too."""
    choices = {example: list(_rules_with_stem(*example)) for example in sorted(examples)}
    counts = Counter(rule for rules in choices.values() for rule in rules)
    repeated = ExpansionRules([rule for rule, count in counts.items() if count >= _LEAST_STEMS])
    fits = Counter(repeated.rules[number] for token in tokens for number in repeated.fitting(token))
    general = {rule for rule, count in fits.items() if counts[rule] >= _LEAST_PRECISION * count}
    induced = set()
    for (token, text), rules in choices.items():
        whole_token = ExpansionRule("", token, "", text, has_stem=False)
        induced.add(max(filter(general.__contains__, rules), key=counts.__getitem__, default=whole_token))
    return sorted(filter(is_sound, induced))


def _rules_with_stem(token: str, text: str) -> Iterator[ExpansionRule]:
    """Yield a rule for each word of an expansion, whose stem is the most that it shares with the token."""
    matcher, start = SequenceMatcher(None, token, text, autojunk=False), 0
    for word in text.split(BETWEEN_WORDS):
        old, new, size = matcher.find_longest_match(blo=start, bhi=start + len(word))
        if size:
            yield ExpansionRule(token[:old], token[old + size :], text[:new], text[new + size :], True)
        start += len(word) + 1


def _count_words(gold: GoldText) -> JackknifedStatistics:
    """Count each word's tags, also where it is first in a multiword token, and each token's expansions."""
    multiwords = np.array(list(gold.multiwords), np.int64)
    is_expanded = np.zeros(len(gold.tags), np.int64)
    is_expanded[multiwords] = 1
    strings = [*gold.tokens.strings, *(words[0] for words in gold.multiwords.values())]
    tags = np.append(np.where(is_expanded, UNOBSERVED, gold.tags), gold.tags[multiwords])
    statistics = [
        Statistic(tags, commonest_outcome),
        Statistic(np.append(is_expanded, np.full(len(multiwords), UNOBSERVED)), share_level),
    ]
    keys = spelling_table(strings)[:, WORD].astype(np.uint64)
    return count_statistics(keys, np.append(gold.folds, gold.folds[multiwords]), statistics)

"""The probabilities in NLTK's .pcfg files, and the checks that they must pass."""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence

from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.semantics.grammars.cfg.rules import Production
from wordkin.semantics.syntax import Place

PROBABILITY = "["
"""This starts the token of a probability, such as [0.5]."""

_NUMBER = re.compile(r"\[\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*\]")
_TOLERANCE = 0.01
"""As in NLTK, a category's probabilities must sum to less than this away from 1."""

LocateRule = Callable[[int], Place]
"""This finds where the rule with some number stands in its file."""


def with_probabilities(rules: Sequence[Production], locate: LocateRule, as_is: bool) -> list[Production]:
    """Take the probabilities out of the rules' bodies, and give each distinct rule the log10 of its own."""
    probabilities: dict[tuple[str, tuple[str, ...]], float] = {}
    sums: dict[str, float] = defaultdict(float)
    for number, rule in enumerate(rules):
        key = rule.head, tuple([symbol for symbol in rule.body if symbol[0] != PROBABILITY])
        try:
            probability = _probability([symbol for symbol in rule.body if symbol[0] == PROBABILITY], as_is)
            if key in probabilities and not as_is:
                raise suspicion("this rule is given twice", "Give it once, with the sum of its probabilities")
            probabilities[key] = probabilities.get(key, 0.0) + probability
            if probabilities[key] > 1 + 1e-12:
                raise InputError("this rule is given twice, with probabilities that sum to over 1. Keep one.")
        except InputError as error:
            raise locate(number).error(str(error)) from None
        sums[rule.head] += probability
    for head, total in sums.items():
        if not (1 - _TOLERANCE < total < 1 + _TOLERANCE or as_is):
            first = next(number for number, rule in enumerate(rules) if rule.head == head)
            cause = f"the probabilities of the rules for {excerpt(head)} sum to {total:.6g}"
            raise suspicion(f"{locate(first)}: {cause}", "Make them sum to 1")
    return [
        Production(head, body, log10=math.log10(min(probability, 1.0)) if probability else -math.inf)
        for (head, body), probability in probabilities.items()
    ]


def _probability(tokens: Sequence[str], as_is: bool) -> float:
    """Read a rule's probability. As in NLTK, it is 0 if there is none, and the last if there are several."""
    probability = 0.0
    for token in tokens:
        if not (number := _NUMBER.fullmatch(token)) or (probability := float(number[1])) > 1:
            has_features = re.search(r"=|[^\W\deE]", token)
            cure = "A grammar with probabilities has no features" if has_features else "Write it like [0.25]"
            raise InputError(f"expected a probability from 0 to 1, found {excerpt(token)}. {cure}.")
        if probability < sys.float_info.min and re.match(r"[0.]*[1-9]", number[1]):
            raise InputError(f"{excerpt(token)} is too small to keep. Make it 0, or at least 1e-307.")
    if not tokens and not as_is:
        raise suspicion("this rule has no probability, so it would get 0", "End it with one, such as [0.25]")
    if len(tokens) > 1 and not as_is:
        raise suspicion(f"this rule has {len(tokens)} probabilities", "Put | between alternatives")
    return probability

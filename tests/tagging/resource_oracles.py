"""Slow definitions of what a tagger's resources say of words. They share no code with the package."""

import math
import re
from collections import Counter
from fractions import Fraction


def stems(word):
    """List the stems of a word, each with the number of characters that it lacks, the longest first."""
    word = word.lower()
    cuts = sorted(((start, end) for start in range(4) for end in range(4)), key=sum)
    return [
        (word[start : len(word) - end], start + end)
        for start, end in cuts
        if start + end == 0 or len(word) - start - end >= max(3, len(word) / 2)
    ]


def summary(types):
    """Describe a list of entity types, in which O is for words outside entities."""
    of_entities = Counter(sorted(name for name in types if name != "O"))
    if not of_entities:
        return "O" if types else "(none)"
    ((name, count),) = of_entities.most_common(1)
    share = Fraction(count, len(types))
    return f"{'seldom' if 3 * share <= 1 else 'often' if 3 * share <= 2 else 'mostly'} {name}"


def seen(word, labelled):
    """`labelled` has a pair of a word and its type for each token."""
    return summary([name for other, name in labelled if other.lower() == word.lower()])


def stem(word, labelled):
    for own, cut in stems(word):
        if types := [name for other, name in labelled for each, _ in stems(other) if each == own]:
            return summary(types) + ["", ", less 1 letter", ", less 2 or more letters"][min(cut, 2)]
    return "(none)"


def ngrams(word):
    word = "<" + re.sub("[0-9]", "0", word.lower()) + ">"
    return [word[start : start + n] for n in range(2, 6) for start in range(len(word) - n + 1)]


def type_probabilities(word, labelled, types):
    tokens = Counter(other for other, _ in labelled)
    odds = []
    for name in types:
        shares = {other: labelled.count((other, name)) / count for other, count in tokens.items()}
        prior = sum(shares.values()) / max(len(shares), 1) + 1e-4
        evidence = 0
        for ngram in ngrams(word):
            holders = [other for other in tokens for each in ngrams(other) if each == ngram]
            posterior = (sum(shares[other] for other in holders) + 2 * prior) / (len(holders) + 2)
            evidence += math.log(posterior / prior)
        odds.append(prior * math.exp(evidence / math.sqrt(len(ngrams(word)))))
    return [each / sum(odds) for each in odds]


def capital(word, sentences):
    small = big = 0
    for sentence in sentences:
        for before, other in zip([".", *sentence], sentence, strict=False):
            if other.lower() == word.lower():
                small += other[0].islower()
                big += other[0].isupper() and (before[-1].isalnum() or before == ",")
    if not small + big:
        return "(none)"
    mixed = ["seldom", "often", "mostly", "always"][3 * big // (small + big)]
    return (mixed if big else "never") + (", but rare" if small + big < 3 else "")


def listed(words, entries):
    """Mark the longest names from left to right. `entries` are pairs of a list of words and a type."""
    marks = []
    while rest := words[len(marks) :]:
        fitting = [(name, kind) for name, kind in entries if rest[: len(name)] == name]
        length = max((len(name) for name, _ in fitting), default=0)
        kinds = "|".join(sorted({kind for name, kind in fitting if len(name) == length}))
        roles = "S" if length == 1 else "B" + "I" * (length - 2) + "E"
        marks += [f"{role}-{kinds}" for role in roles] if length else ["(none)"]
    return marks

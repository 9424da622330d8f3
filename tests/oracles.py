"""Slow definitions that share no code with wordkin. "\\n" is the boundary and " " the rare token."""

import math
from collections import Counter
from itertools import pairwise


def split_text(data):
    return [[word.decode() for word in line.split()] for line in data.splitlines()]


def count_bigrams(sentences, min_count=1):
    frequency = Counter(word for sentence in sentences for word in sentence)
    bigrams = Counter()
    for sentence in filter(None, sentences):
        bigrams.update(pairwise(["\n", *(w if frequency[w] >= min_count else " " for w in sentence), "\n"]))
    return bigrams


class ClassModel:
    """Relative frequencies. Words without a class share one with the rare token."""

    def __init__(self, bigrams, classes):
        self.bigrams, self.class_of = bigrams, {**classes, "\n": "boundary"}.get
        self.words, self.first, self.second, self.pairs = Counter(), Counter(), Counter(), Counter()
        for (v, w), n in bigrams.items():
            self.words[w] += n
            self.first[self.class_of(v)] += n
            self.second[self.class_of(w)] += n
            self.pairs[self.class_of(v), self.class_of(w)] += n

    def log_likelihood(self):
        def probability(v, w):
            b, c = self.class_of(v), self.class_of(w)
            return self.pairs[b, c] / self.first[b] * self.words[w] / self.second[c]

        return math.fsum(n * math.log(probability(v, w)) for (v, w), n in self.bigrams.items())

    def perplexity(self):
        return math.exp(-self.log_likelihood() / self.bigrams.total())

    def mutual_information(self):
        total = self.pairs.total()
        terms = (
            n * math.log2(n * total / self.first[b] / self.second[c]) for (b, c), n in self.pairs.items()
        )
        return math.fsum(terms) / total

    def heldout_perplexity(self, sentences):
        def probability(v, w):
            b, c = self.class_of(v), self.class_of(w)
            kept = {d: max(self.pairs[b, d] - 0.75, 0) / self.first[b] for d in self.second}
            spare = 1 - sum(kept.values())
            return (kept[c] + spare * self.second[c] / self.second.total()) * self.words[w] / self.second[c]

        events = [pair for pair in count_bigrams(sentences).elements() if set(pair) <= self.words.keys()]
        return math.exp(-sum(math.log(probability(*pair)) for pair in events) / len(events))

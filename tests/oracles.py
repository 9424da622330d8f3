"""These slow definitions share no code with wordkin. "\\n" is the boundary and " " the rare token."""

import math
from collections import Counter
from itertools import combinations, pairwise


def split_text(data):
    return [[word.decode() for word in line.split()] for line in data.splitlines()]


def count_bigrams(sentences, min_count=1):
    frequency = Counter(word for sentence in sentences for word in sentence)
    bigrams = Counter()
    for sentence in filter(None, sentences):
        bigrams.update(pairwise(["\n", *(w if frequency[w] >= min_count else " " for w in sentence), "\n"]))
    return bigrams


class ClassModel:
    """This is the class bigram model, by relative frequency. Words with no class share the rare token's."""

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


def one_sided_log_likelihood(bigrams, classes, forward_share):
    """Mix the logarithms of P(w|c) P(c|previous word) and P(w|previous class)."""
    model = ClassModel(bigrams, classes)
    class_of, word_class, class_word = model.class_of, Counter(), Counter()
    for (v, w), n in bigrams.items():
        word_class[v, class_of(w)] += n
        class_word[class_of(v), w] += n

    def log_probability(v, w):
        predictive = model.words[w] / model.second[class_of(w)] * word_class[v, class_of(w)] / model.words[v]
        conditional = class_word[class_of(v), w] / model.first[class_of(v)]
        return forward_share * math.log(predictive) + (1 - forward_share) * math.log(conditional)

    return math.fsum(n * log_probability(v, w) for (v, w), n in bigrams.items())


def log_likelihood(method, bigrams, classes):
    if method == "exchange":
        return ClassModel(bigrams, classes).log_likelihood()
    share = {"predictive": 1, "bidirectional": 0.55, "conditional": 0}[method]
    return one_sided_log_likelihood(bigrams, classes, share)


def best_merge(bigrams, classes, method="exchange", pairs=None):
    """Find the highest log-likelihood after merging two classes, of any or of the given pairs."""
    pairs = combinations(set(classes.values()), 2) if pairs is None else pairs
    merged = ({word: a if c == b else c for word, c in classes.items()} for a, b in pairs)
    return max(log_likelihood(method, bigrams, each) for each in merged)

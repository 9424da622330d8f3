"""These language models follow their definitions, over dictionaries. They share no code with the package."""

import math
from collections import Counter, defaultdict

START, END, UNKNOWN = "<s>", "</s>", "<unk>"


class KneserNey:
    """A model of P(target | history), where `see` and `predict` say what it makes of a word on each side."""

    def __init__(self, sentences, targets, thresholds, see=str, predict=str):
        self.order, self.targets, self.see, self.predict = len(thresholds), set(targets), see, predict
        counts = Counter()
        for sentence in sentences:
            for place, word in enumerate([*sentence, END]):
                context = self.context(sentence[:place])
                counts.update((context[start:], predict(word)) for start in range(len(context) + 1))
        before = Counter((context[1:], target) for context, target in counts if context)
        self.adjusted = defaultdict(dict)
        for (context, target), count in counts.items():
            is_plain = len(context) == self.order - 1 or context[:1] == (START,)
            self.adjusted[context][target] = count if is_plain else before[context, target]
        self.kept = {event for event, count in counts.items() if count > thresholds[len(event[0])]}
        self.discounts = [self.discounts_at(length) for length in range(self.order)]

    def context(self, history):
        seen = (START, *map(self.see, history))
        return seen[max(len(seen) - (self.order - 1), 0) :]

    def discounts_at(self, length):
        n = Counter(
            a for context, row in self.adjusted.items() if len(context) == length for a in row.values()
        )
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            found = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
            if all(discount > 0 for discount in found):
                return found
        return [0.5, 1, 1.5]

    def probability(self, history, word):
        return self.given(self.context(history), self.predict(word))

    def given(self, context, target):
        lower = self.given(context[1:], target) if context else 1 / len(self.targets)
        if not (row := self.adjusted.get(context)):
            return lower
        discounts = self.discounts[len(context)]
        own = {t: a - discounts[min(a, 3) - 1] for t, a in row.items() if (context, t) in self.kept}
        total = sum(row.values())
        return own.get(target, 0) / total + (1 - sum(own.values()) / total) * lower


def word_scores(probability, sentence):
    return [math.log10(probability(sentence[:place], word)) for place, word in enumerate([*sentence, END])]


def backed_off(table, order, sentence):
    """Score each word by ARPA's rule, from {n-gram: (log probability, back-off)}."""

    def score(ngram):
        return table[ngram][0] if ngram in table else table.get(ngram[:-1], (0, 0))[1] + score(ngram[1:])

    words = (START, *(word if (word,) in table else UNKNOWN for word in sentence), END)
    return [score(words[max(end - order, 0) : end]) for end in range(2, len(words) + 1)]


def read_arpa(path):
    """Read the rows of an ARPA file that has tabs, as {n-gram: (log probability, back-off)}."""
    rows = (line.split("\t") for line in path.read_text().splitlines() if "\t" in line)
    return {tuple(row[1].split()): (float(row[0]), float(row[2]) if row[2:] else 0) for row in rows}


def arpa_probability(table, history, word):
    if (*history, word) in table:
        return 10 ** table[*history, word][0]
    return 10 ** table.get(tuple(history), (0, 0))[1] * arpa_probability(table, history[1:], word)

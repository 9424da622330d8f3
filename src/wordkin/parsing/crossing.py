"""Letting a second-order tree's edges cross, by moving one word at a time (McDonald and Pereira 2006)."""

from wordkin.core.arrays import Float32s, Ints
from wordkin.kernels.decorators import inline, subroutine
from wordkin.parsing.parts import SentenceKeys, grandparent_score, sibling_score
from wordkin.parsing.second_order import CANDIDATES, SecondOrderChart

_MOST_ROUNDS, _LEAST_GAIN = 3, 0.5


@subroutine
def improve_tree(chart: SecondOrderChart, sentence: SentenceKeys, weights: Float32s, tree: Ints) -> None:
    """Move each word but the root to its best candidate head, for a few rounds or until none gains."""
    for _ in range(_MOST_ROUNDS):
        has_moved = False
        for word in range(1, len(tree)):
            old, own, best, top = tree[word], 0.0, tree[word], -1e30
            for edge in range(word * CANDIDATES, (word + 1) * CANDIDATES if old else 0):
                head = chart.heads[edge]
                if head > 0 and not _is_under(tree, head, word):
                    score = chart.scores[edge] + _attachment(sentence, weights, tree, head, word)
                    own = score if head == old else own
                    best, top = (head, score) if score > top else (best, top)
            if top > own + _LEAST_GAIN:
                tree[word], has_moved = best, True
        if not has_moved:
            return


@inline
def _is_under(tree: Ints, word: int, ancestor: int) -> bool:
    while word and word != ancestor:
        word = tree[word]
    return word == ancestor


@inline
def _attachment(sentence: SentenceKeys, weights: Float32s, tree: Ints, head: int, word: int) -> float:
    """Work out what the second-order parts gain if a word that has no head takes this one."""
    side, nobody = int(head < word), len(tree)
    inner = outer = nobody
    total = grandparent_score(sentence, weights, tree[head], head, word)
    for other in range(1, len(tree)):
        if tree[other] == word:
            total += grandparent_score(sentence, weights, head, word, other)
        elif tree[other] == head and other != word and (head < other) == side:
            if abs(other - head) < abs(word - head):
                inner = other if side or inner == nobody else inner
            else:
                outer = other if not side or outer == nobody else outer
    for pair, sign in ((inner, word), 1), ((word, outer), 1), ((inner, outer), -1):
        total += sign * sibling_score(sentence, weights, head, pair, side, nobody)
    return total

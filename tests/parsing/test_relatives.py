"""Each word's relatives are those that their definitions give."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordkin.kernels.keys import string_keys
from wordkin.parsing.relatives import tree_places
from wordkin.text.columns import column_of, starts_of


def random_tree(length, random):
    order = random.sample(range(1, length + 1), length)
    head_of = {word: random.choice(order[:place] or [0]) for place, word in enumerate(order)}
    return [head_of[word] for word in sorted(head_of)]


@given(st.lists(st.integers(0, 15), max_size=3), st.randoms(use_true_random=True))
def test_against_the_definitions(lengths, random):
    starts, trees = starts_of(lengths), [random_tree(length, random) for length in lengths]
    nobody, tags = sum(lengths), random.choices("NVAD", k=sum(lengths))
    above = [
        start + head - 1 if head else nobody
        for start, tree in zip(starts, trees, strict=False)
        for head in tree
    ]
    found = tree_places(
        starts, np.array([head for tree in trees for head in tree], np.int64), column_of(tags)
    )

    def below(head):
        return [word for word in range(nobody) if above[word] == head != nobody]

    def first(words):
        return words[0] if words else nobody

    def bits(words):
        return sum({1 << int(string_keys([tags[word]])[0]) % 61 for word in words})

    for word, head in enumerate(above):
        own, distance = below(word), head - word if head != nobody else 0
        left, right = [n for n in below(head) if n < word], [n for n in below(head) if n > word]
        others = own, own[1:], own[::-1], left[::-1], right, below(head)
        assert found.relatives[:, word].tolist() == [word, head, [*above, nobody][head], *map(first, others)]
        side, reach = np.sign(distance), sum(abs(distance) >= least for least in (1, 2, 3, 4, 6, 11))
        assert found.measures[:, word].tolist() == [side, side * reach, *map(bits, (own, left, right))]

"""Tree-adjoining grammars, against rewriting trees."""

import itertools
import random
from collections import Counter

import pytest
from helpers import POND

from wordkin import InputError, read_grammar


def random_tree(rng, root, has_foot):
    leaves = ["'a'" if rng.random() < 0.6 else "'b'", *[f"{root}*"] * has_foot, *rng.choice([[], [], ["A"]])]
    rng.shuffle(leaves)
    start, end = sorted(rng.choices(range(len(leaves) + 1), k=2))
    marks = rng.choices(["", "[na]", "[oa]"], [6, 3, 1], k=2)
    return root, marks[0], *leaves[:start], (rng.choice("SA"), marks[1], *leaves[start:end]), *leaves[end:]


def written(tree):
    return tree if isinstance(tree, str) else f"({tree[0]}{tree[1]} {' '.join(map(written, tree[2:]))})"


def derived(node, trees, spare):
    """The text of each derived tree that takes at most `spare` more trees, with those left. * is the foot."""
    if isinstance(node, str):
        if node != "A":
            return [(node.strip("'SA"), spare)]
        return [
            each
            for tree in trees
            if spare and tree[0] == "A" and "*" not in written(tree)
            for each in derived(tree, trees, spare - 1)
        ]
    label, mark, *children = node
    partial = [(f"({label}", spare)]
    for child in children:
        partial = [
            (f"{text} {more}", rest) for text, left in partial for more, rest in derived(child, trees, left)
        ]
    results = [(text + ")", left) for text, left in partial if mark != "[oa]"]
    for (text, left), tree in itertools.product(partial, trees):
        if left and mark != "[na]" and tree[0] == label and "*" in written(tree):
            results += [
                (outer.replace("*", text + ")"), rest) for outer, rest in derived(tree, trees, left - 1)
            ]
    return results


@pytest.mark.parametrize("seed", range(40))
def test_forests_hold_every_derivation(grammar, seed):
    rng = random.Random(seed)
    trees = list(
        dict.fromkeys(random_tree(rng, *kind) for kind in zip("SASSA", [0, 0, 1, 1, 1], strict=True))
    )
    parser = grammar("\n".join(map(written, trees)))
    sentences = (words for size in range(1, 5) for words in itertools.product("ab", repeat=size))
    found = Counter(str(tree) for words in sentences for tree in parser.parse(words).trees())
    assert found == Counter(text for text, _ in derived(trees[0], trees, 3))


def test_a_language_that_no_cfg_generates(grammar):
    parser = grammar("(S)\n(S[na] 'a' (S 'b' S* 'c') 'd')")
    for counts in itertools.product(range(4), repeat=4):
        words = [word for word, count in zip("abcd", counts, strict=True) for _ in range(count)]
        assert parser.parse(words).count == (len(set(counts)) == 1)
    assert not parser.parse(list("abcdabcd"))
    assert not parser.parse(list("ababcdcd"))


@pytest.mark.parametrize(
    ("sentence", "meanings"),
    [
        ("Gilly kicked the bucket", {"died(gilly)", r"kicked(gilly,the(\x.bucket(x)))"}),
        ("Gilly kicked the red bucket", {r"kicked(gilly,the(\x.(red(x) & bucket(x))))"}),
        ("a goldfish allegedly allegedly swims", {"allegedly(allegedly(exists x.(goldfish(x) & swim(x))))"}),
    ],
)
def test_meanings(sentence, meanings):
    forest = read_grammar(POND / "pond.tag").parse(sentence.split())
    assert set(map(str, forest.meanings())) == {str(tree.meaning) for tree in forest.trees()} == meanings


def test_a_named_site_sets_the_scope_of_an_adjunct(grammar):
    parser = grammar("(S 'all' (VP?m 'run')) {all x.?m(run(x))}\n(VP 'never' VP*?p) {-?p}")
    meanings = [str(*parser.parse(words).meanings()) for words in (["all", "run"], ["all", "never", "run"])]
    assert meanings == ["all x.run(x)", "all x.-run(x)"]


def test_an_auxiliary_tree_without_words(grammar):
    with pytest.raises(InputError, match="infinitely many"):
        next(grammar("(S 'a')\n(S S*)").parse(["a"]).trees())


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("(S 'a')\n(S 'b' NP*)", ":2:2: an auxiliary tree needs one foot"),
        ("(S 'a') {aa}\n(S 'b')", ":2:2: this tree has no meaning"),
        ("(S 'a') {aa}\n(S 'b' S*) {bb}", "must use the foot"),
        ("(S NP?x 'a') {run(?y)}", r"\?x must name one site"),
        ("(S 'a'\n(S 'b')", ":2:8: expected .*, found the end"),
        ("(S 'a' S*)", "no tree without a foot"),
    ],
)
def test_mistakes(grammar, rules, message):
    with pytest.raises(InputError, match=message):
        grammar(rules)

"""Symmetrizing, phrases and inversion transduction grammars, against their definitions."""

import gzip
import json
import math
from collections import Counter
from functools import cache
from itertools import combinations, permutations, product

import numpy as np
import pytest
from helpers import SHARED, fail, needs_shared, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.alignment import biparsing
from wordkin.alignment.bitext import sentence_pairs
from wordkin.alignment.bracketing import best_bracketing

METHODS = ["intersect", "grow-diag", "grow-diag-final-and", "grow-diag-final", "union"]
link_sets = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 5)), max_size=6)


def test_each_heuristic_on_a_small_case(file):
    forward, reverse = file("0-0 1-1 3-3 5-0\n\n", "a"), file("0-0 1-0 4-3\n\n", "b")
    expected = ["0-0", "0-0 1-0 1-1", "0-0 1-0 1-1 3-3", "0-0 1-0 1-1 3-3 4-3 5-0", "0-0 1-0 1-1 3-3 4-3 5-0"]
    found = [next(wordkin.symmetrize(forward, reverse, method)) for method in METHODS]
    assert [" ".join(f"{i}-{j}" for i, j in links) for links in found] == expected
    assert succeed("align", "symmetrize", forward, reverse).stdout == f"{expected[2]}\n\n".encode()
    assert "a:1: the other file has no such line" in fail("align", "symmetrize", forward, file(""))
    assert "file:1: expected links" in fail("align", "symmetrize", forward, file("0-x\n"))


@needs_shared
@pytest.mark.parametrize("method", METHODS)
def test_symmetrizing_equals_atools(method):
    folder = SHARED / "data" / "reference" / "symmetrize"
    found = succeed(
        "align", "symmetrize", folder / "forward.gz", folder / "reverse.gz", "--method", method
    ).stdout
    assert found == gzip.decompress((folder / f"{method}.gz").read_bytes())


def test_a_phrase_table_worked_by_hand(file):
    bitext = file("a b ||| x\na ||| y z\na ||| x\n|b ||| w\n", "bitext")
    assert succeed(
        "align", "phrases", bitext, file("0-0 1-0\n0-0\n0-0\n0-0\n")
    ).stdout.decode().splitlines() == [
        "a ||| x ||| 0.5 0.666667 0.333333 0.666667 ||| 0-0 ||| 2 3 1",
        "a ||| y ||| 1 1 0.333333 0.333333 ||| 0-0 ||| 1 3 1",
        "a ||| y z ||| 1 1 0.333333 0.333333 ||| 0-0 ||| 1 3 1",
        "a b ||| x ||| 0.5 0.222222 1 0.833333 ||| 0-0 1-0 ||| 2 1 1",
        "&#124;b ||| w ||| 1 1 1 1 ||| 0-0 ||| 1 1 1",
    ]


@given(st.lists(link_sets, min_size=1, max_size=4))
def test_phrase_probabilities_sum_to_one(links):
    sums = Counter()
    for source, target, scores, *_ in wordkin.phrase_table(
        [(list("abaab"), list("xxyxyy"))] * len(links), links
    ):
        sums.update({("target", target): scores[0], ("source", source): scores[2]})
    assert bool(sums) == any(links)
    assert list(sums.values()) == pytest.approx([1] * len(sums))


def is_derivable(order):
    """It has no four places in the order 2413 or 3142."""
    return not any(b < d < a < c or c < a < d < b for a, b, c, d in combinations(order, 4))


@pytest.mark.parametrize(("words", "derivable"), [(4, 22), (5, 90)])
def test_which_orders_can_be_derived(words, derivable, file):
    orders, names = list(permutations(range(words))), list(map(str, range(words)))
    grammar = file("A -> [A A]\nA -> <A A>\n" + "".join(f"A -> {name}/{name}\n" for name in names))
    parses = list(wordkin.biparse(grammar, [(names, list(map(str, order))) for order in orders]))
    decoded = [best_bracketing(np.eye(words, dtype=np.float32)[:, order] * 0.7) for order in orders]
    assert sum(map(is_derivable, orders)) == derivable
    for order, parse, links in zip(orders, parses, decoded, strict=True):
        assert (parse is not None) == (len(links) == words) == is_derivable(order)
        assert parse is None or parse.links == links


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 5))
def test_no_derivable_links_gain_more(seed, rows, columns):
    gains = np.random.default_rng(seed).integers(-6, 9, (rows, columns)).astype(np.float32) / 64
    candidates = [
        list(zip(sources, targets, strict=True))
        for size in range(min(rows, columns) + 1)
        for sources, targets in product(combinations(range(rows), size), permutations(range(columns), size))
        if is_derivable(targets)
    ]
    found = best_bracketing(gains)
    assert found in candidates
    assert sum(gains[link] for link in found) == max(
        sum(gains[link] for link in links) for links in candidates
    )


def test_pruning_keeps_a_long_derivable_order():
    order = [place ^ 5 for place in range(40)]
    assert best_bracketing(np.eye(40, dtype=np.float32)[order] * 0.7) == list(enumerate(order))


RULES = [
    ("S", ["A"], False, 0.5),
    ("S", ["A", "S"], True, 0.3),
    ("A", ["B", "a/x", "A"], True, 0.2),
    ("A", ["A", "B"], False, 0.4),
    ("A", ["B"], False, 0.7),
    *(
        ("B", [pair], False, weight)
        for pair, weight in [("a/x", 0.5), ("b/y", 0.3), ("a/", 0.1), ("/y", 0.2)]
    ),
]


@cache
def derive(symbols, is_inverted, source, target, combine):
    if not (source or target):
        return 0
    if len(symbols) == 1:
        if "/" in symbols[0]:
            return float(symbols[0] == f"{source}/{target}")
        return combine(
            w * derive(tuple(body), turn, source, target, combine)
            for h, body, turn, w in RULES
            if h == symbols[0]
        )
    ways = [0]
    for i, j in product(range(len(source) + 1), range(len(target) + 1)):
        ours, others = (target[j:], target[:j]) if is_inverted else (target[:j], target[j:])
        if (source[:i] or ours) and (source[i:] or others):
            first = derive(symbols[:1], False, source[:i], ours, combine)
            ways.append(first * derive(symbols[1:], is_inverted, source[i:], others, combine))
    return combine(ways)


@given(st.text("ab", max_size=4), st.text("xy", max_size=4))
def test_inside_and_best_weights(tmp_path_factory, source, target):
    bodies = [" ".join(body).join("<>" if is_inverted else "[]") for _, body, is_inverted, _ in RULES]
    (path := tmp_path_factory.getbasetemp() / "itg").write_text(
        "".join(f"{rule[0]} -> {body} {rule[3]}\n" for rule, body in zip(RULES, bodies, strict=True))
    )
    (parse,) = wordkin.biparse(path, [(list(source), list(target))])
    expected = [derive(("S",), False, source, target, combine) for combine in (max, sum)]
    assert ([10**parse.log10, 10**parse.inside] if parse else [0, 0]) == pytest.approx(expected)


def test_the_fox(file):
    grammar = file(
        "# Archilochus\nS -> <NP VP>\nNP -> [the/ε N]\nN -> fox/alốpēx\nVP -> <V Q> 0.4\nVP -> [V Q] 0.6\n"
        "V -> knows/oîd'\nQ -> [many/póll' things/ε]\n"
    )
    pairs = "the fox knows many things ||| póll' oîd' alốpēx\nthe fox ||| alốpēx\n".encode()
    result = succeed("align", "biparse", grammar, stdin=pairs)
    tree = "<S [NP the/ε [N fox/alốpēx]] <VP [V knows/oîd'] [Q many/póll' things/ε]>>"
    assert result.stdout.decode() == f"{tree}\t1-2 2-1 3-0\t{math.log10(0.4):.6f}\n\n"
    assert "Pair 2 has no parse" in result.stderr
    first, second = map(
        json.loads, succeed("align", "biparse", grammar, "--json", stdin=pairs).stdout.splitlines()
    )
    assert (first["tree"], second) == (tree, None)


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("S -> a/b\nS -> A B\n", "file:2: expected a rule"),
        ("S -> [A a/b]\n", "file:1: 'A' has no rule"),
        ("S -> A\nA -> S\n", "go round"),
        ("S -> ε/ε\n", "must have a word"),
        ("S -> a/b 0\n", "above 0"),
        ("", "no rules"),
        ("S -> [a/b <c/d e/f>]\n", "file:1: '<c/d' has a stray bracket"),
        ("S -> [a/b] [c/d]\n", "stray bracket"),
        ("S -> [a/b\n", "stray bracket"),
        ("S -> [S S]\nS -> a/a\n", "over 50 steps"),
    ],
)
def test_faults_of_a_grammar(grammar, message, file, monkeypatch):
    monkeypatch.setattr(biparsing, "MOST_STEPS", 50)
    with pytest.raises(wordkin.InputError, match=message):
        list(wordkin.biparse(file(grammar), [(["a"] * 6, ["a"] * 6)]))


def test_brackets_in_words_and_either_epsilon(file):
    grammar = file("S -> [<num>/<num> <3/:] \\<a/b\\> the/\u03f5]\n")
    (parse,) = wordkin.biparse(grammar, [(["<num>", "<3", "<a", "the"], ["<num>", ":]", "b>"])])
    assert len(parse.links) == 3


def test_a_large_biparse_has_a_short_repr(file):
    (parse,) = wordkin.biparse(file("S -> [a/x S]\nS -> a/x\n"), [(["a"] * 40, ["x"] * 40)])
    assert repr(parse).startswith("Biparse(tree=<Bitree: '[S a/x [S a/x ")
    assert len(repr(parse)) < 350
    assert parse.tree.children[0] == wordkin.WordPair("a", "x")


def test_a_bitext_that_a_spreadsheet_quoted(file):
    assert list(sentence_pairs(file('"a , b"\t""" x """\r\n'), "utf-8")) == [
        (["a", ",", "b"], ['"', "x", '"'])
    ]
    assert list(sentence_pairs(file('" a "\t"x" y\r\n'), "utf-8")) == [(['"', "a", '"'], ['"x"', "y"])]

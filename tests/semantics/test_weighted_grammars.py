"""Weighted grammars, against enumeration, against closed forms and against NLTK."""

import itertools
import json
import math
import pickle
import random
from collections import defaultdict

import nltk
import pytest
from helpers import SHARED, fail, needs_shared, succeed
from hypothesis import given, settings
from hypothesis import strategies as st

from wordkin import InputError, read_grammar
from wordkin.semantics.grammars.trees import probability_text

LEAST_PROBABILITY = 1 / 2003
"""Trees are enumerated down to this, which no product of the rules' probabilities equals."""
SENTENCES = [words for size in range(4) for words in itertools.product("ab", repeat=size)]
BINARY = "S -> S S [0.5] | 'a' [0.5]"
CYCLE = "S -> S [0.5] | 'a' [0.5]"


@pytest.fixture(scope="module")
def as_is(tmp_path_factory):
    """Read a grammar from its text, even if it looks like a mistake."""

    def read(text):
        path.write_text(text)
        return read_grammar(path, as_is=True)

    path = tmp_path_factory.mktemp("weighted") / "rules"
    return read


@st.composite
def weighted_rules(draw):
    """Draw rules with cycles, empty bodies, ties and zeros. Each category's probabilities sum to under 1."""
    bodies = st.lists(st.sampled_from(["S", "A", "B", "'a'", "'a'", "'b'"]), max_size=3).map(tuple)
    rules = {}
    for head in "SAB":
        shares = draw(st.dictionaries(bodies, st.integers(0, 4), min_size=2, max_size=5))
        rules |= {(head, body): share / (sum(shares.values()) + 2) for body, share in shares.items()}
    return rules


def text_of(rules):
    return "".join(f"{head} -> {' '.join(body)} [{weight}]\n" for (head, body), weight in rules.items())


def likely_trees(rules):
    """Follow every leftmost derivation until it is too improbable, and file the trees under their words."""
    trees, waiting = defaultdict(dict), [("", (), ("S",), 1.0)]
    while waiting:
        text, words, rest, probability = waiting.pop()
        if not rest:
            trees[words][text.strip()] = probability
        elif rest[0] == ")":
            waiting.append((text + ")", words, rest[1:], probability))
        elif rest[0][0] == "'":
            waiting.append((f"{text} {rest[0][1]}", (*words, rest[0][1]), rest[1:], probability))
        else:
            waiting += [
                (f"{text} ({head}", words, (*body, ")", *rest[1:]), probability * weight)
                for (head, body), weight in rules.items()
                if head == rest[0] and probability * weight > LEAST_PROBABILITY
            ]
    return trees


def totals_by_iteration(rules):
    """Sum over ever deeper trees, for every category and every short sentence, until nothing changes."""
    totals, last = {("'a'", ("a",)): 1.0, ("'b'", ("b",)): 1.0}, None
    while totals != last:
        last, totals = totals, {key: value for key, value in totals.items() if key[0][0] == "'"}
        for (head, body), weight in rules.items():
            ways = [((), weight)]
            for symbol in body:
                ways = [
                    (words + more, so_far * last[symbol, more])
                    for words, so_far in ways
                    for more in SENTENCES
                    if (symbol, more) in last and len(words + more) < 4
                ]
            for words, probability in ways:
                totals[head, words] = totals.get((head, words), 0.0) + probability
    return totals


@settings(max_examples=150)
@given(rules=weighted_rules())
def test_trees_come_in_order_and_none_is_missed(as_is, rules):
    parser, expected = as_is(text_of(rules)), likely_trees(rules)
    for words in SENTENCES:
        forest = parser.parse(words)
        trees = list(itertools.takewhile(lambda tree: 10**tree.log10 > LEAST_PROBABILITY, forest.trees()))
        assert len(trees) == len(expected[words])
        assert {str(tree): 10**tree.log10 for tree in trees} == pytest.approx(expected[words], rel=1e-12)
        scores = [tree.log10 for tree in itertools.islice(forest.trees(), len(trees) + 10)]
        assert scores == sorted(scores, reverse=True)
        assert forest.log10 == max(scores, default=-math.inf)


@given(rules=weighted_rules())
def test_totals_are_the_limit_of_ever_deeper_trees(as_is, rules):
    parser, expected = as_is(text_of(rules)), totals_by_iteration(rules)
    for words in SENTENCES:
        total = 10 ** parser.parse(words).total_log10
        assert total == pytest.approx(expected.get(("S", words), 0), rel=1e-10, abs=0)


@given(rules=weighted_rules())
def test_probabilities_change_only_the_order_of_the_trees(as_is, grammar, rules):
    weighted = as_is(text_of(rules))
    plain = grammar("".join(f"{head} -> {' '.join(body)}\n" for head, body in rules))
    for words in SENTENCES:
        ours, theirs = weighted.parse(words), plain.parse(words)
        if ours.is_infinite:
            assert len({str(tree) for tree in itertools.islice(ours.trees(), 20)}) == 20
            with pytest.raises(InputError, match="infinitely many"):
                next(theirs.trees())
        elif theirs.count < 200:
            assert sorted(map(str, ours.trees())) == sorted(map(str, theirs.trees()))


def sampled(rules, symbol, rng):
    if isinstance(symbol, str):
        return [symbol]
    choices = rules.productions(lhs=symbol)
    (rule,) = rng.choices(choices, [choice.prob() for choice in choices])
    return [word for child in rule.rhs() for word in sampled(rules, child, rng)]


def assert_equal_to_nltk(ours, text):
    rules, rng = nltk.PCFG.fromstring(text), random.Random(0)
    sentences = sorted({tuple(sampled(rules, rules.start(), rng)) for _ in range(60)})
    sentences = [words for words in sentences if len(words) < 11]
    assert len(sentences) >= 8
    for words in sentences:
        forest, (best,) = ours.parse(words), nltk.ViterbiParser(rules).parse(words)
        expected = {tree.pformat(10_000): tree.prob() for tree in nltk.InsideChartParser(rules).parse(words)}
        assert {str(tree): 10**tree.log10 for tree in forest.trees()} == pytest.approx(expected, 1e-12, 0)
        assert forest.total_log10 == pytest.approx(math.log10(sum(expected.values())), abs=1e-12)
        assert forest.log10 == pytest.approx(math.log10(best.prob()), abs=1e-12)
        assert expected[str(forest.best)] == pytest.approx(best.prob(), 1e-12, 0)


def test_the_same_as_nltk(grammar):
    text = """
        S -> NP VP [0.995]
        VP -> 'saw' NP [.5] | VP PP [0.2] | 'gave' NP NP [0.1] | \\
              V [0.2]
        V -> [1.] 'swims'
        NP -> 'Ann' [0.4] | "o'clock" [0.2] | '[0.5]' [0.2] | NP PP [0.1] | NP 'and' NP [0.1]
        PP -> 'with' NP [1]
    """
    assert_equal_to_nltk(grammar(text), text)
    assert_equal_to_nltk(grammar(str(nltk.PCFG.fromstring(text))), text)


@needs_shared
@pytest.mark.parametrize("name", ["basque2.pcfg", "spanish1.pcfg"])
def test_the_same_as_nltk_on_its_own_grammars(name):
    path = SHARED / "data" / "grammars" / name
    assert_equal_to_nltk(read_grammar(path), path.read_text("utf-8"))


def test_the_best_few_and_the_total_need_no_list(grammar):
    forest = grammar(BINARY).parse(["a"] * 41)
    trees = list(itertools.islice(forest.trees(), 100))
    assert len(set(map(str, trees))) == 100
    assert [tree.log10 for tree in trees] == pytest.approx([81 * math.log10(0.5)] * 100)
    assert forest.total_log10 == pytest.approx(math.log10(math.comb(80, 40) / 41 / 2**81))


def test_long_sentences_do_not_underflow(grammar):
    forest = grammar("S -> S 'a' [1e-3] | S [0.5] | 'a' [0.499]").parse(["a"] * 3000)
    best, second = itertools.islice(forest.trees(), 2)
    assert best.log10 == pytest.approx(-3 * 2999 + math.log10(0.499), abs=1e-8)
    assert second.log10 == pytest.approx(best.log10 - math.log10(2), abs=1e-8)
    assert forest.total_log10 == pytest.approx(best.log10 + 3000 * math.log10(2), abs=1e-8)
    assert next(best.lines()) == "S  4.99e-8998"


@pytest.mark.parametrize(
    ("probability", "text"),
    [(-math.inf, "0"), (0.0, "1"), (-5.0, "1e-05"), (-400.5, "3.16228e-401"), (-400.00000001, "1e-400")],
)
def test_probabilities_as_text(probability, text):
    assert probability_text(probability) == text


@pytest.mark.parametrize(
    ("rules", "sentence", "best", "total"),
    [
        (CYCLE, "a", 0.5, 1),
        ("S -> A [1]\nA -> S [0.999999] | 'a' [0.000001]", "a", 1e-6, 1),
        ("S -> S S [0.75] | [0.25]", "", 0.25, 1 / 3),
        ("S -> S S [0.5] | [0.5]", "", 0.5, 1),  # Here the equation has a double root.
        ("S -> S [1] | 'a' [0]", "a", 0, 0),
    ],
)
def test_cycles(grammar, rules, sentence, best, total):
    forest = grammar(rules).parse(sentence.split())
    assert forest.is_infinite
    assert repr(forest) == "<Forest: infinitely many parses>"
    assert (10**forest.best.log10, 10**forest.total_log10) == pytest.approx((best, total), rel=1e-6)


@pytest.mark.parametrize(
    ("rules", "sentence"), [("S -> S [1] | 'a' [0.005]", "a"), ("S -> S S [0.504] | [0.504]", "")]
)
def test_an_infinite_total_is_refused(grammar, rules, sentence):
    forest = grammar(rules).parse(sentence.split())
    assert len(forest.best.children) == len(sentence)
    with pytest.raises(InputError, match="total probability is infinite"):
        _ = forest.total_log10


def test_no_parse_and_no_probabilities(grammar):
    forest = grammar(BINARY).parse(["b"])
    assert (forest.best, forest.log10, forest.total_log10) == (None, -math.inf, -math.inf)
    plain = grammar("S -> '[0.5]' # [0.5]")
    assert not plain.is_weighted
    assert next(plain.parse(["[0.5]"]).trees()).log10 is None
    for name in "best", "log10", "total_log10":
        with pytest.raises(InputError, match="no probabilities"):
            getattr(plain.parse(["[0.5]"]), name)


@pytest.mark.parametrize("rules", ["S[+3] -> 'a'", "S[F=[1]] -> 'a'", "S[3sg=yes] -> 'a'", "S[] -> 'a'"])
def test_features_are_not_taken_for_probabilities(grammar, rules):
    assert not grammar(rules).is_weighted


@pytest.mark.parametrize(
    ("rules", "message", "total"),
    [
        ("S -> A [1]\nA -> 'a' [0.5] | 'b' [0.48]", ":2:6: .* for 'A' sum to 0.98", 0.5),
        ("S -> 'a' [0.5] | 'b' [0.51]", ":1:6: .* sum to 1.01", 0.5),
        ("S -> 'a' [0.25] | 'b' [0.5] | \\\n 'a' [0.25]", ":2:2: this rule is given twice", 0.5),
        ("S -> 'b' [1] | 'a'", ":1:16: this rule has no probability", 0),
        ("S -> 'b' [1] |", ":1:15: this rule has no probability", 0),
        ("S -> 'a' [0.5] [1]", r":1:6: this rule has 2 probabilities. Put \|", 1),
    ],
)
def test_likely_mistakes(grammar, as_is, rules, message, total):
    with pytest.raises(InputError, match=f"{message}.*as_is"):
        grammar(rules)
    assert 10 ** as_is(rules).parse(["a"]).total_log10 == pytest.approx(total)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        *[
            (f"S -> 'a' [{number}]", r":1:6: expected a probability from 0 to 1, .* like \[0.25\]")
            for number in ("1.5", "-0.5", "0,5", "1/3", "50%", "1e999", "0.5.1")
        ],
        ("S -> 'a' [0.5] | 'b' [nan]", r"found '\[nan\]'"),
        ("S -> 'a' [0.5 | 'b' [0.5]", r":1:10: did not expect '\['. .*\[0.7\]"),
        ("S -> 'a' [0.5 | 'b' 0.5]", "expected a probability"),
        ("S -> 'a' [1] | 'b' [1e-400]", ":1:16: .* too small"),
        ("S[F=[1]] = 'a'", "found '='"),
        ("[0.5] S -> 'a'", ":1:1: did not expect"),
        ("S [1] -> 'a'", ":1:3: did not expect"),
        ("S -> 'a' [1] | 'a' [1]", "sum to over 1"),
        ("S -> A [1]\nA -> B[NUM=sg] [1]", ":2:6: .* has no features"),
        ("S -> A[NUM=sg] [0.5]", "a grammar with features has none"),
        ("S[NUM=sg] -> 'a' [1.0]", "a grammar with features has none"),
    ],
)
def test_errors(as_is, rules, message):
    with pytest.raises(InputError, match=message) as caught:
        as_is(rules)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize("rule", ["S -> {}", "S -> {} [1.0]", r"S[F='a\'b'] -> {}", "(S[na] {})"])
@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (r"'it\'s'", 'Use double quotes: "it\'s"'),
        (r"'\''", 'Use double quotes: "\'"'),
        (r"'a' 'who\'s' 'he\'s' '?'", 'Use double quotes: "who\'s"'),
        (r'"\""', "Use single quotes: '\"'"),
        (r"""'"\''""", "No word can hold both"),
    ],
)
def test_an_escaped_quote_is_explained(grammar, rule, words, cure):
    with pytest.raises(InputError, match=f":1:.* does not escape a quote.*{cure}"):
        grammar(rule.format(words))


@pytest.mark.parametrize("rule", ["S -> {}", "S -> {} [1.0]", r"S[F='a\'b'] -> {}"])
def test_a_backslash_is_a_word_as_in_nltk(grammar, rule):
    assert grammar(rule.format(r"'\' 'a\''c'")).parse(["\\", "a\\", "c"])
    with pytest.raises(InputError, match=r"(did not expect|found) '='"):
        grammar(rule.format(r"'\' 'a' ="))


def test_the_command(tmp_path):
    (path := tmp_path / "g.cfg").write_text("S -> A [0.2] | 'a' [0.8] | B [0]\nA -> 'a' [1]\nB -> 'a' [1]")
    command = "meaning", "parse", path, "-s", "a"
    assert succeed(*command).stdout == b"(S a)\t0.8\n(S (A a))\t0.2\n(S (B a))\t0\n"
    best = succeed(*command, "--limit", 1, "--trees", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert best.stdout == b"# total probability: 1\n# parse 1 of 3\nS 'a'  0.8\n"
    assert "Warning" not in best.stderr
    assert "wordkin.kernels" not in best.stderr
    parsed, failed = map(json.loads, succeed(*command, "-s", "b", "--json").stdout.splitlines())
    assert (parsed["log10"], parsed["total_log10"]) == pytest.approx((math.log10(0.8), 0))
    assert [tree["log10"] for tree in parsed["trees"]] == [math.log10(0.8), math.log10(0.2), None]
    assert (failed["log10"], failed["total_log10"], failed["trees"]) == (None, None, [])


def test_the_command_with_infinitely_many_parses(tmp_path):
    (path := tmp_path / "g.pcfg").write_text(CYCLE)
    command = "meaning", "parse", path, "-s", "a"
    result = succeed(*command, "--json")
    assert (json.loads(result.stdout)["count"], len(json.loads(result.stdout)["trees"])) == (None, 10)
    assert "over 10 trees" in result.stderr
    assert succeed(*command, "--limit", 20, "--trees").stdout.count(b"of infinitely many") == 20
    assert "infinitely many parses" in fail(*command, "--count")


def test_ties_come_in_the_same_order_on_every_run(tmp_path):
    (path := tmp_path / "g.pcfg").write_text(
        "S -> S S [0.25] | A [0.25] | 'a' [0.5]\nA -> S [0.5] | 'a' [0.5]"
    )
    command = "meaning", "parse", path, "-s", "a a a a", "--limit", 100
    assert len({succeed(*command, env={"PYTHONHASHSEED": seed}).stdout for seed in "123"}) == 1

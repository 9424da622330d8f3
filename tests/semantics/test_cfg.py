"""Context-free grammars, against enumeration and against NLTK."""

import functools
import itertools
import json
import math
import random
import re
from unittest import mock

import nltk
import pytest
from helpers import POND, SHARED, fail, needs_shared, run, succeed

from wordkin import InputError, read_grammar, read_term

GRAMMARS = SHARED / "data" / "grammars"


def random_rules(rng):
    symbols = ["S", "A", "B", "'a'", "'a'", "'b'"]
    bodies = (tuple(rng.choices(symbols, k=rng.choice([0, 1, 1, 2, 2, 3]))) for _ in range(8))
    return tuple(zip(["S", *rng.choices("SAB", k=7)], bodies, strict=True))


@functools.cache
def every_tree(rules, symbol, words, above=()):
    """No phrase is under itself over the same words, and `above` says which are."""
    if symbol.startswith("'"):
        return [symbol[1]] if words == (symbol[1],) else []
    if symbol in above:
        return []
    trees = []
    for body in {body for head, body in rules if head == symbol and (body or not words)}:
        for cuts in itertools.combinations_with_replacement(range(len(words) + 1), max(len(body) - 1, 0)):
            pieces = [words[start:end] for start, end in itertools.pairwise([0, *cuts, len(words)])]
            choices = [
                every_tree(rules, child, piece, (*above, symbol) * (piece == words))
                for child, piece in zip(body, pieces, strict=False)
            ]
            trees += [f"({' '.join([symbol, *children])})" for children in itertools.product(*choices)]
    return trees


@pytest.mark.parametrize("seed", range(60))
def test_forests_hold_every_tree_once(grammar, seed):
    rules = random_rules(random.Random(seed))
    parser = grammar("".join(f"{head} -> {' '.join(body)}\n" for head, body in rules))
    for words in (words for size in range(4) for words in itertools.product("ab", repeat=size)):
        forest, expected = parser.parse(words), every_tree(rules, "S", words)
        assert bool(forest) == bool(expected)
        try:
            assert (forest.count, sorted(map(str, forest.trees()))) == (len(expected), sorted(expected))
        except InputError as error:
            assert "infinitely many" in str(error)  # noqa: PT017


@pytest.mark.parametrize("seed", range(60))
def test_features_accept_what_their_expansion_does(grammar, seed):
    rng, featured, plain = random.Random(seed), [], ["TOP -> Su | Sv"]
    for head, body in random_rules(rng) + random_rules(rng):
        symbols = [
            each if "'" in each else f"{each}[F={rng.choice(['u', 'v', '?x', '?y'])}]"
            for each in (head, *body)
        ]
        featured.append(rule := f"{symbols[0]} -> {' '.join(symbols[1:])}")
        plain += [re.sub(r"\[F=|]", "", rule.replace("?x", x).replace("?y", y)) for x in "uv" for y in "uv"]
    first, second = grammar("\n".join(["%start S", *featured])), grammar("\n".join(plain))
    for words in (words for size in range(5) for words in itertools.product("ab", repeat=size)):
        assert bool(first.parse(words)) == bool(second.parse(words))


def test_counting_and_the_first_results_need_no_list(grammar):
    forest = grammar("S[SEM=<f(?a,?b)>] -> S[SEM=?a] S[SEM=?b]\nS[SEM=<a>] -> 'a'").parse(["a"] * 41)
    assert forest.count == math.comb(80, 40) // 41
    assert len(set(itertools.islice(forest.meanings(), 50))) == 50
    assert next(forest.trees()).words == ["a"] * 41
    same = grammar("S[SEM=?a] -> S[SEM=?a] S\nS[SEM=<a>] -> 'a'").parse(["a"] * 41)
    assert list(same.meanings()) == [read_term("a")]


def test_the_search_for_another_meaning_ends(grammar, monkeypatch):
    monkeypatch.setattr("wordkin.semantics.grammars.forest._MOST_UNUSED_VALUES", 200)
    rules = "X[SEM=<f(?a,?b)>] -> X[SEM=?a] X[SEM=?b]\nX[SEM=<a>] -> 'a'"
    assert len(list(grammar(rules).parse(["a"] * 8).meanings())) == 429
    meanings = grammar(f"S[SEM=<ok>] -> X\n{rules}").parse(["a"] * 30).meanings()
    assert next(meanings) == read_term("ok")
    with pytest.raises(InputError, match="ignores the meaning"):
        next(meanings)


def test_lazy_meanings_are_those_of_the_trees():
    sentence = "every heron near a rock near Otto sees a goldfish near a rock near a heron near Gilly"
    forest = read_grammar(POND / "pond.fcfg").parse(sentence.split())
    meanings = list(forest.meanings())
    assert set(meanings) == {tree.meaning for tree in forest.trees()}
    assert len(meanings) == forest.count == 2 * 5


def test_trees_show_what_the_sentence_settles(grammar):
    parser = grammar("S -> N[NUM=?n] V[NUM=?n]\nN[NUM=sg] -> 'dog'\nV[NUM=?n] -> 'ran'\nV[NUM=pl] -> 'run'")
    assert str(*parser.parse(["dog", "ran"]).trees()) == "(S (N[NUM=sg] dog) (V[NUM=sg] ran))"
    assert "N[NUM=sg] 'dog' + V[NUM=pl] 'run'" in parser.parse(["dog", "run"]).failure


def test_trees_show_joined_lists(grammar):
    parser = grammar("S -> A[E=e, F=(a, b)]\nA[F=(?x + b)] -> B[F=?x]\nB[F=a] -> 'a'")
    assert str(*parser.parse(["a"]).trees()) == "(S (A[E=e,F=(a, b)] (B[F=a] a)))"


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        ("S -> VP/NP\nVP/?x -> 'v' NP/?x\nNP/NP ->", 1),
        ("S -> VP\nVP/?x -> 'v' NP/?x\nNP ->", 0),
        ("S -> VP[GAP=NP]\nVP[GAP=?x] -> 'v' NP/?x\nNP/NP ->", 1),
        ("S -> VP[GAP=PP]\nVP[GAP=?x] -> 'v' NP/?x\nNP/NP ->", 0),
        ("S -> VP/NP[NUM=sg]\nVP/?x[NUM=sg] -> 'v'", 1),
        ("S -> VP/NP[NUM=sg]\nVP/?x[NUM=pl] -> 'v'", 0),
        ("S -> VP/NP/PP\nVP/?x/?y -> 'v'", 1),
    ],
)
def test_a_variable_after_a_slash_names_a_gap(grammar, rules, count):
    theirs = nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(rules))
    assert grammar(rules).parse(["v"]).count == len(list(theirs.parse(["v"]))) == count


def test_a_gap_keeps_its_features(grammar):
    parser = grammar("S -> 'sg' VP/NP[NUM=sg] | 'pl' VP/NP[NUM=pl]\nVP/?x -> 'v' NP/?x\nNP/NP[NUM=pl] ->")
    assert [parser.parse([number, "v"]).count for number in ("sg", "pl")] == [0, 1]


def test_shared_structures_stay_shared(grammar):
    parser = grammar("""
        S -> X[A=[NUM=sg], B=?b] Y[AGR=?b]
        X[A=(1)[PER=3], B->(1)] -> 'x'
        Y[AGR=[NUM=sg]] -> 'sg'
        Y[AGR=[NUM=pl]] -> 'pl'
    """)
    assert [parser.parse(["x", number]).count for number in ("sg", "pl")] == [1, 0]


@pytest.mark.parametrize(
    ("rules", "sentence", "meanings"),
    [
        (
            """S[sem=<showflights(?x,?y)>] -> 'I' 'want' 'a' 'flight' 'from' NP[sem=?x] 'to' NP[sem=?y]
            NP[sem=boston] -> 'Boston'
            NP[sem='New York'] -> 'New' 'York'""",
            "I want a flight from Boston to New York",
            ['showflights(boston,"New York")'],
        ),
        (
            "S[SEM=<shore>] -> 'bank'\nS[SEM=<lender>] -> 'bank'\nS[SEM=<shore>] -> 'bank'",
            "bank",
            ["shore", "lender"],
        ),
        ("S[SEM=?v] -> V[T=past, SEM=?v]\nV[T=?t, SEM=<?t(put)>] -> 'put'", "put", ["past(put)"]),
        (
            "S[SEM=?v] -> V[T=past, SEM=?v] | V[T=now, SEM=?v]\nV[T=?t, SEM=<?t(put)>] -> 'put'",
            "put",
            ["past(put)", "now(put)"],
        ),
        (
            "S[SEM=?s] -> A[F=?x] B[Z=(?x + b), SEM=?s]\nA[F=a] -> 'a'\nB[Z=(a, b), SEM=<ok>] -> 'b'",
            "a b",
            ["ok"],
        ),
        (
            "S[SEM=?s] -> N[SEM=?s] N[SEM=?s]\nN[SEM=<\\x.f(x)>] -> 'a'\n"
            "N[SEM=<\\y.f(y)>] -> 'b'\nN[SEM=g] -> 'b'",
            "a b",
            ["\\y.f(y)"],
        ),
        ("S[SEM=<see(?a,?b)>] -> N[SEM=?a] N[SEM=?b]\nN[SEM=<@x>] -> 'it'", "it it", ["see(x1_1,x2_2)"]),
        (r"S[SEM=(WHERE, 'name=\'a\\b\'')] -> 'a'", "a", [r"WHERE name='a\b'"]),
        ("S[SEM=<app(?f, ?a)>] -> N[SEM=?f] N[SEM=?a]\nN[SEM=<g>] -> 'n'", "n n", ["g(g)"]),
        ("S[SEM=<app(?a,phone)>] -> N[SEM=?a]\nN[SEM=<g>] -> 'n'", "n", ["app(g,phone)"]),
        ("S[SEM={?a + ?b}] -> N[SEM=?a] N[SEM=?b]\nN[SEM={b, a}] -> 'n'", "n n", ["{a, b}"]),
        (
            "S[SEM=[A=?a, B=(?b + c)]] -> N[SEM=[A=?a, B=?b]]\nN[SEM=[A=<f>, B=(/)]] -> 'n'",
            "n",
            ["[A=<f>,B=(c)]"],
        ),
    ],
)
def test_meanings(grammar, rules, sentence, meanings):
    forest = grammar(rules).parse(sentence.split())
    assert (list(map(str, forest.meanings())), forest.count) == (meanings, len(meanings))


def test_cycles_are_named_only_where_they_matter(grammar, monkeypatch):
    monkeypatch.setattr("wordkin.semantics.grammars.cfg.states._MOST_CELLS", 10_000)
    parser = grammar("S -> A | 'b'\nA -> B\nB -> A | 'a'")
    assert parser.parse(["b"]).count == 1
    with pytest.raises(InputError, match=r"infinitely many parses.*: A -> B -> A"):
        next(parser.parse(["a"]).trees())
    with pytest.raises(InputError, match="makes a feature grow"):
        grammar("S[F=[G=?x]] -> S[F=?x]\nS[F=a] -> 'a'").parse(["a"])


def test_very_deep_trees(grammar):
    forest = grammar("S[SEM=?s] -> S[SEM=?s] 'a'\nS[SEM=<a>] -> 'a'").parse(["a"] * 3000)
    (tree,) = forest.trees()
    assert str(tree).count("(") == tree.json().count("label") == len(list(tree.lines())) - 2999 == 3000
    assert list(forest.meanings()) == [tree.meaning]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("S -> A\nA => 'a'", ":2:3: did not expect '='"),
        ("S -> A \\\n  'a", ':2:3: did not expect "\'"'),
        ("S -> A\nA", ":2:2: did not expect the end"),
        ("%start T\nS -> 'a'", "no rule makes 'T'"),
        ("S -> A\nA[F=a -> 'a'", ":2:7: expected .*, found '->'"),
        ("S -> A\nA[SEM=<f(x,)>] -> 'a'", r":2:12: did not expect '\)'"),
        ("S[SEM=?a] -> A[sem=?a]", ":1:16: sem and SEM"),
        ("S[F=a, F=b] -> 'a'", ":1:8: the feature F is given twice"),
        ("S[SEM=<exists ?v.?a>] -> A[V=?v, SEM=?a]", r":1:8: \?v is filled in by the rule"),
        ("S[A=(1)[N=sg]] -> X[A->(1)]", r":1:22: \(1\) is marked in another .* categories, S, .* AGR=\?a"),
        ("S[A->(1)] -> X[A=(1)[N=sg]]", r":1:4: \(1\) is marked in another .* categories, X,"),
        ("S[A=(2)[N=sg]] -> X[A->(1)]", r":1:22: nothing before this is marked \(1\)"),
        ("S -> X[A->(1), B=(1)[N=sg]]", r":1:9: nothing before this is marked \(1\)"),
        ("S[SEM=<DRS([x],[heron(x)])>] -> 'a'", ":1:7: this is a discourse representation structure"),
        ("# none", "no rules"),
        ("\\", "no rules"),
    ],
)
def test_syntax_errors(grammar, rules, message):
    with pytest.raises(InputError, match=message):
        grammar(rules)


def test_the_command_keeps_a_line_for_each_line(tmp_path):
    (path := tmp_path / "g.cfg").write_bytes("\ufeffS -> S S | 'a' # twice\r\n\r\nS->'é'\r\n".encode())
    text = "a a a\r\n\r\na b\r\né".encode()
    result = succeed("meaning", "parse", path, "--count", stdin=text, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.stdout == b"2\n0\n0\n1\n"
    assert "standard input:3: no parse: the grammar lacks 'b'" in result.stderr
    assert "wordkin.kernels" not in result.stderr
    limited = succeed("meaning", "parse", path, "-s", "a a a", "--limit", 1, "--json")
    assert "over 1 tree." in limited.stderr
    assert [tree["label"] for tree in json.loads(limited.stdout)["trees"]] == ["S"]
    assert run("meaning", "parse", path, "-s", "b").returncode == 1
    assert "no meanings" in fail("meaning", "parse", path, "--model", POND / "pond.val")


@pytest.mark.parametrize("meaning", ["<go(?a)>", "(SELECT + ?a)"])
def test_a_meaning_with_a_hole_is_refused(tmp_path, meaning):
    (path := tmp_path / "g.fcfg").write_text(f"S[SEM={meaning}] -> A[SEM=?a]\nA -> 'a'")
    assert "a phrase has no meaning" in fail("meaning", "parse", path, "-s", "a")
    for flag in "--as-is", "--trees":
        assert b"?v1" in succeed("meaning", "parse", path, "-s", "a", flag).stdout


def test_how_far_a_parse_got(grammar):
    parser = grammar("S -> NP 'runs'\nNP -> 'the' 'dog'")
    failure = parser.parse(["the", "dog", "dog", "runs"]).failure
    assert failure == "no rule can take word 3, 'dog'. It got as far as NP 'the dog'."
    with pytest.raises(InputError, match="list of words"):
        parser.parse("the dog runs")


@needs_shared
@pytest.mark.parametrize("name", ["atis.cfg", "commandtalk.cfg.gz"])
def test_stated_counts(name):
    text = (GRAMMARS / f"{name.partition('.')[0]}_sentences.txt").read_text("latin-1")
    cases, parser = re.findall(r"^(\d+) : (.*)", text, re.MULTILINE), read_grammar(GRAMMARS / name, "latin-1")
    assert len(cases) in (98, 162)
    assert [parser.parse(line.split()).count for _, line in cases] == [int(count) for count, _ in cases]


def shape(tree):
    if isinstance(tree, str):
        return tree
    if isinstance(tree, nltk.Tree):
        return tree.label()[nltk.featstruct.TYPE], *map(shape, tree)
    return re.match(r"\w+", tree.label)[0], *map(shape, tree.children)


def bracketed(expression):
    """NLTK prints a & (b & c) without its brackets."""
    with mock.patch.object(nltk.sem.logic.AndExpression, "_str_subex", lambda _, part: str(part)):
        return str(expression)


def loose_sentence(rules, symbol, rng, depth=0):
    """It ignores features, so it may be ungrammatical."""
    if isinstance(symbol, str) or depth > 6:
        return [symbol] * isinstance(symbol, str)
    body = rng.choice(rules.productions(lhs=symbol) + rules.productions(lhs=symbol, empty=True)).rhs()
    return [word for child in body for word in loose_sentence(rules, child, rng, depth + 1)]


@needs_shared
@pytest.mark.parametrize("name", ["feat0", "feat1", "german", "simple-sem", "sem2", "sql0"])
def test_the_same_parses_and_meanings_as_nltk(name):
    rules = nltk.grammar.FeatureGrammar.fromstring((GRAMMARS / f"{name}.fcfg").read_text())
    theirs, ours, rng = (
        nltk.FeatureChartParser(rules),
        read_grammar(GRAMMARS / f"{name}.fcfg"),
        random.Random(0),
    )
    sentences = {tuple(loose_sentence(rules, rules.start(), rng)) for _ in range(400)}
    parsed = 0
    for words in (words for words in sentences if 0 < len(words) < 10):
        expected, forest = list(theirs.parse(words)), ours.parse(words)
        assert sorted(map(shape, forest.trees()), key=str) == sorted(map(shape, expected), key=str), words
        meanings = [tree.label()["SEM"] for tree in expected if "SEM" in tree.label()]
        texts = {
            " ".join(filter(None, each)) if name == "sql0" else read_term(bracketed(each))
            for each in meanings
        }
        assert set(forest.meanings()) == texts
        parsed += bool(expected)
    assert parsed >= 10

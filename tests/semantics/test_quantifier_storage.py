"""Cooper storage, against NLTK and against formulas that are written out for every order."""

import itertools
import json
import math
import re

import nltk
import pytest
from helpers import POND, SHARED, fail, needs_shared, succeed
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.parse.featurechart import InstantiateVarsChart
from nltk.sem.cooper_storage import CooperStore as TheirStore

from wordkin import CooperStore, InputError, World, read_grammar, read_term

RULES = r"""
S[SEM=[CORE=<?vp(?np)>, STORE=(?a + ?b)]] -> NP[SEM=[CORE=?np, STORE=?a]] VP[SEM=[CORE=?vp, STORE=?b]]
S[SEM=?vp] -> 'who' VP[SEM=?vp]
VP[SEM=[CORE=<?v(?np)>, STORE=?a]] -> V[SEM=?v] NP[SEM=[CORE=?np, STORE=?a]]
NP[SEM=[CORE=<@x>, STORE=(<bo(?d(?n), @x)> + ?a)]] -> Det[SEM=?d] Nom[SEM=[CORE=?n, STORE=?a]]
Nom[SEM=[CORE=?n, STORE=(/)]] -> N[SEM=?n]
Nom[SEM=[CORE=<\x.(?n(x) & near(x,?np))>, STORE=?a]] -> N[SEM=?n] 'near' NP[SEM=[CORE=?np, STORE=?a]]
NP[SEM=[CORE=<@x>, STORE=(<bo(\P.P(otto), @x)>)]] -> 'Otto'
Det[SEM=<\N P.exists x.(N(x) & P(x))>] -> 'a'
Det[SEM=<\N P.all x.(N(x) -> P(x))>] -> 'every'
Det[SEM=<\N P.-exists x.(N(x) & P(x))>] -> 'no'
N[SEM=<heron>] -> 'heron'
N[SEM=<goldfish>] -> 'goldfish'
V[SEM=<\y x.see(x,y)>] -> 'sees'
"""
FORMULAS = {"a": "exists {0}.(({1}) & {2})", "every": "all {0}.(({1}) -> {2})"}
FORMULAS["no"] = "-" + FORMULAS["a"]


def every_reading(subject, complement):
    """Write out the formula of each order, and keep those in which no variable is free."""
    quantifiers = []
    for letter, (phrases, ends_in_name) in zip("so", (subject, complement), strict=True):
        for n, (determiner, noun) in enumerate(phrases):
            has_modifier = n + 1 < len(phrases) or ends_in_name
            modifier = f" & near({letter}{n},{letter}{n + 1})" if has_modifier else ""
            quantifiers.append((FORMULAS[determiner], f"{letter}{n}", f"{noun}({letter}{n}){modifier}"))
        if ends_in_name:
            quantifiers.append((r"(\{0}.{2})(otto)", f"{letter}{len(phrases)}", ""))
    readings = []
    for order in itertools.permutations(quantifiers):
        text, free = "see(s0,o0)", {"s0", "o0"}
        for formula, variable, restriction in order:
            text = f"({formula.format(variable, restriction, text)})"
            free = (free | set(re.findall(r"[so]\d", restriction))) - {variable}
        if not free:
            readings.append(read_term(text).reduce())
    return readings


def words_of(phrases, ends_in_name):
    return " near ".join([*map(" ".join, phrases), *(["Otto"] if ends_in_name else [])])


NOUN_PHRASES = st.tuples(
    st.lists(st.tuples(st.sampled_from(list(FORMULAS)), st.sampled_from(["heron", "goldfish"])), max_size=2),
    st.booleans(),
).filter(any)


@pytest.fixture(scope="module")
def pond(grammar):
    return grammar(RULES)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(NOUN_PHRASES, NOUN_PHRASES)
def test_each_order_that_binds_all_variables_gives_its_reading_once(pond, subject, complement):
    forest = pond.parse(f"{words_of(*subject)} sees {words_of(*complement)}".split())
    meanings = list(forest.meanings())
    assert set(meanings) == set(every_reading(subject, complement))
    assert len(meanings) == len(set(meanings))
    (tree,) = forest.trees()
    assert list(tree.meaning.readings()) == meanings


def nltk_readings(parser, words):
    (tree,) = parser.parse(words)
    store = TheirStore(tree.label()["SEM"])
    store.s_retrieve()
    return list(dict.fromkeys(read_term(str(reading)) for reading in store.readings))


@needs_shared
@pytest.mark.parametrize("frame", ["{} smiles", "{} chases {}", "{} gives {} to {}"])
def test_the_readings_of_nltk_in_its_order(frame):
    path = SHARED / "data" / "grammars" / "storage.fcfg"
    rules = nltk.grammar.FeatureGrammar.fromstring(path.read_text())
    theirs, ours = nltk.FeatureChartParser(rules, chart_class=InstantiateVarsChart), read_grammar(path)
    choices = ["every girl", "a dog", "a girl", "Angus", "Cyril"]
    for phrases in itertools.product(choices, repeat=frame.count("{}")):
        words = frame.format(*phrases).split()
        meanings = list(ours.parse(words).meanings())
        assert meanings == nltk_readings(theirs, words), words
        assert len(meanings) == math.factorial(sum(" " in phrase for phrase in phrases))


def meanings_of(parser, sentence):
    return list(map(str, parser.parse(sentence.split()).meanings()))


@pytest.mark.parametrize(
    "spelling",
    [
        lambda rules: rules.replace("STORE", "BO").replace("=(?a + ?b)", "={?a + ?b}").replace("(/)", "{/}"),
        lambda rules: rules.replace("CORE", "core").replace("STORE", "store").replace("SEM", "sem"),
        lambda rules: rules.replace("(?a + ?b)", "(?a, ?b)"),
        lambda rules: rules + "S[SEM=<ok>] -> 'only' N[SEM=<heron>]",
    ],
    ids=["sets", "lower case", "nested lists", "a rule tests a meaning"],
)
def test_other_ways_to_write_a_store(grammar, pond, spelling):
    for sentence in "every heron near a heron sees a heron", "Otto sees Otto":
        assert set(meanings_of(grammar(spelling(RULES)), sentence)) == set(meanings_of(pond, sentence))


def test_readings_that_differ_only_in_their_variables_are_one():
    some = read_term(r"\P.exists x.P(x)")
    assert len(list(CooperStore(read_term("rain"), (("a", some), ("b", some))).readings())) == 1
    assert len(list(CooperStore(read_term("see(a,b)"), (("a", some), ("b", some))).readings())) == 2


def test_a_quantifier_goes_inside_a_question(pond):
    assert meanings_of(pond, "who sees every heron") == [r"\x.all x1.(heron(x1) -> see(x,x1))"]
    with_event = CooperStore(read_term(r"\e.swim(e,a)"), (("a", read_term(r"\P e.all x.P(x,e)")),))
    assert list(with_event.readings()) == [read_term(r"\e.all x.swim(e,x)")]


@pytest.mark.parametrize(
    ("binder", "answer"), [("\\", frozenset({"h2"})), ("count ", 1), ("iota ", frozenset({"h2"}))]
)
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_question_keeps_its_noun_outside_a_stored_quantifier(grammar, binder, answer, is_stored):
    meaning = f"CORE=<{binder}x.(?n(x) & ?vp(x))>, STORE=?a"
    if is_stored:
        meaning = rf"CORE=<?vp(@w)>, STORE=(<bo(\P.{binder}x.(?n(x) & P(x)), @w)> + ?a)"
    parser = grammar(RULES + f"S[SEM=[{meaning}]] -> 'which' N[SEM=?n] VP[SEM=[CORE=?vp, STORE=?a]]")
    (reading,) = parser.parse(["which", "heron", "sees", "no", "goldfish"]).meanings()
    assert reading == read_term(f"{binder}x.(heron(x) & -exists y.(goldfish(y) & see(x,y)))")
    assert World({"heron": ["h1", "h2"], "goldfish": ["g"], "see": [("h1", "g")]}).check(reading) == answer


def test_two_uses_of_an_empty_rule_have_two_variables(grammar):
    parser = grammar(RULES + r"NP[SEM=[CORE=<@x>, STORE=(<bo(\P.exists x.P(x), @x)>)]] ->")
    assert len(meanings_of(parser, "sees")) == 2
    parser = grammar("S[SEM=<f(?a,?b,?c)>] -> 'a' E[SEM=?a] E[SEM=?b] E[SEM=?c]\nE[SEM=<@x>] ->")
    assert meanings_of(parser, "a") == ["f(x2_1,x2_1',x2_1'')"]


@pytest.mark.parametrize("extra", ["", "S[SEM=<ok>] -> 'only' N[SEM=<heron>]"])
def test_rules_that_differ_only_in_the_order_of_two_variables(grammar, extra):
    rules = """
        S[SEM=<see(?a,?b)>] -> N[SEM=?a] N[SEM=?b]
        S[SEM=<see(?b,?a)>] -> N[SEM=?a] N[SEM=?b]
        N[SEM=<@x>] -> 'it'
    """
    assert meanings_of(grammar(rules + extra), "it it") == ["see(x1_1,x2_2)", "see(x2_2,x1_1)"]


def test_a_variable_that_was_never_stored_may_stay_free(grammar):
    parser = grammar(RULES + "NP[SEM=[CORE=<@x>, STORE=(/)]] -> 'it'")
    assert meanings_of(parser, "it sees Otto") == ["see(x1_1_3,otto)"]


def test_phrases_that_differ_only_in_their_stores_are_packed(grammar):
    parser = grammar(
        RULES.replace(
            "STORE=?a]] -> N[SEM=?n] 'near'", "STORE=(?b + ?a)]] -> Nom[SEM=[CORE=?n, STORE=?b]] 'near'"
        )
    )
    assert parser.parse(("Otto sees a heron" + " near a heron" * 20).split()).count == math.comb(40, 20) // 21


@pytest.mark.parametrize("source", ["A[SEM=<f>] -> 'a'", "A[SEM=?s] -> B[SEM=?s]\nB[SEM=<f>] -> 'a'"])
def test_a_rule_that_takes_a_meaning_apart_needs_a_structure(grammar, source):
    parser = grammar(f"S[SEM=?c] -> A[SEM=[CORE=?c]]\nA[SEM=[CORE=<g>]] -> 'b'\n{source}")
    assert [parser.parse([word]).count for word in "ab"] == [0, 1]


def test_the_limit_counts_only_orders_that_matter(pond):
    def store(quantifier, size):
        variables = [f"v{n}" for n in range(size)]
        stored = tuple((variable, read_term(quantifier)) for variable in variables)
        return CooperStore(read_term(f"meet({','.join(variables)})"), stored)

    assert next(store(r"\P.all x.P(x)", 8).readings()).free_variables == []
    with pytest.raises(InputError, match="9 quantifiers have over 50,000 orders"):
        next(store(r"\P.all x.P(x)", 9).readings())
    assert len(list(store(r"\P.P(otto)", 30).readings())) == 1
    assert len(meanings_of(pond, "every heron sees a heron" + " near a heron" * 11)) == 13


@pytest.mark.parametrize(
    ("store", "message"),
    [
        ("(<bo(?d(?n))> + ?a)", r"a store holds '<bo\("),
        ("(<bo(@x, ?d(?n))> + ?a)", "a store holds"),
        ("(<store(?d(?n), @x)> + ?a)", "a store holds"),
        ("empty", r"a store holds 'empty'.* \(/\)"),
        ("(<bo(exists y.?n(y), @x)>)", "a store has the formula"),
    ],
)
def test_a_malformed_store_is_refused_with_its_line(grammar, store, message):
    with pytest.raises(InputError, match=f":5:1: {message}"):
        grammar(RULES.replace("(<bo(?d(?n), @x)> + ?a)", store))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<bo(?d(?n), @x)>", "<?d(?n)>", "a store holds"),
        ("CORE=?n, STORE=(/)", "CORE=?n", "a phrase has no STORE"),
        (", STORE=(?a + ?b)", "", "a phrase has no STORE"),
        ("CORE=<?vp(?np)>, ", "", "a phrase has no CORE"),
        ("CORE=<?vp(?np)>", "CORE=(?vp + ?np)", "its CORE is .* no term"),
        ("(?a + ?b)", "?a", "nothing binds x4_5_1, since a rule drops"),
        ("[CORE=<?vp(?np)>, STORE=(?a + ?b)]", "<?vp(?np)>", "nothing binds x1_2_1"),
        ("(?a + ?b)", "(?a + ?b + ?b)", "2 quantifiers for x4_5_1"),
        ("@x", "it", "2 quantifiers for it. Write @x"),
        ("bo(?d(?n), @x)", "bo(?d(near(@x)), @x)", "no order of its quantifiers binds x1_2_1, x4_5_1"),
    ],
)
def test_a_faulty_store_gives_no_reading(grammar, old, new, message):
    forest = grammar(RULES.replace(old, new)).parse(["every", "heron", "sees", "a", "goldfish"])
    with pytest.raises(InputError, match=message):
        next(forest.meanings())
    assert next(forest.trees()).meaning is not None


def test_the_command_answers_each_reading(tmp_path):
    (path := tmp_path / "g.fcfg").write_text(RULES)
    command = "meaning", "parse", path, "-s", "no heron sees a goldfish", "--model", POND / "pond.val"
    expected = {
        "exists x.(goldfish(x) & -exists x1.(heron(x1) & see(x1,x)))": "true",
        "-exists x.(heron(x) & exists x1.(goldfish(x1) & see(x,x1)))": "false",
    }
    assert succeed(*command).stdout.decode().splitlines() == list(map("\t".join, expected.items()))
    fields = json.loads(succeed(*command, "--json", "--trees").stdout)
    assert (fields["count"], fields["meanings"], fields["answers"]) == (1, list(expected), [True, False])
    assert fields["trees"][0]["children"][0]["meaning"] == r"x1_2_1  {x1_2_1: \P.-exists x.(heron(x) & P(x))}"
    limited = succeed(*command, "--trees", "--unicode", "--limit", 1)
    assert limited.stdout.decode().splitlines()[-2:] == [
        "# reading: ∃x.(goldfish(x) ∧ ¬∃x1.(heron(x1) ∧ see(x1,x)))",
        "# answer: true",
    ]
    assert "over 1 reading." in limited.stderr


def test_trees_lead_to_the_rule_that_drops_a_store(tmp_path):
    (path := tmp_path / "g.fcfg").write_text(RULES.replace("(?a + ?b)", "?a"))
    command = "meaning", "parse", path, "-s", "Otto sees a goldfish", "--model", POND / "pond.val"
    assert "Find the rule with --trees" in fail(*command).replace("`", "")
    for flags in ["--trees"], ["--trees", "--json"]:
        result = succeed(*command, *flags)
        assert "nothing binds x3_4_1" in result.stderr
        assert b"[CORE=<see(x1_1_2,x3_4_1)>,STORE=" in result.stdout
        assert b"# reading" not in result.stdout

"""Terms: reading, printing, equality, reduction and types."""

import copy
import itertools
import os
import pickle
import subprocess
import sys

import pytest
from helpers import fail, succeed
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from nltk.sem.logic import Expression

from wordkin import InputError, read_term

VARIABLES = st.sampled_from("xyP")
# Terms with named variables, as tuples, for the oracle.
pure_terms = st.recursive(
    VARIABLES | st.just("ann"),
    lambda inner: st.tuples(st.just("\\"), VARIABLES, inner) | st.tuples(st.just("app"), inner, inner),
    max_leaves=12,
)
odd_names = st.sampled_from(
    ['"New York"', '"and"', r'"a\"b\\"', "λόγος", "exists", "all", "x1", "?p", "nott"]
) | st.sampled_from(["5", "007", '"-5"', '"1.5"', "count", "most"])
BOUND_NAMES = VARIABLES | st.sampled_from(["x1", "count"])
any_terms = st.recursive(
    VARIABLES | odd_names,
    lambda inner: (
        st.tuples(st.sampled_from(["\\", "exists ", "all ", "iota ", "count "]), BOUND_NAMES, inner)
        | st.tuples(st.just("most"), BOUND_NAMES, inner, inner)
        | st.tuples(st.sampled_from(["app", "&", "|", "->", "<->", "=", "!=", "<", ">="]), inner, inner)
        | st.tuples(st.just("-"), inner)
    ),
    max_leaves=12,
)


def written(term):
    match term:
        case str():
            return term
        case "most", variable, restrictor, scope:
            return f"(most {variable}.({written(restrictor)}, {written(scope)}))"
        case "-", body:
            return f"(-{written(body)})"
        case "app", function, argument:
            return f"(({written(function)})({written(argument)}))"
        case "\\" | "exists " | "all " | "iota " | "count " as binder, variable, body:
            return f"({binder}{variable}.{written(body)})"
    return f"({written(term[1])} {term[0]} {written(term[2])})"


def replaced(term, variable, value, fresh):
    if isinstance(term, str):
        return value if term == variable else term
    if term[0] == "app":
        return "app", *(replaced(part, variable, value, fresh) for part in term[1:])
    new = f"v{next(fresh)}"
    return "\\", new, replaced(replaced(term[2], term[1], new, fresh), variable, value, fresh)


def leftmost_step(term, fresh):
    match term:
        case "app", ("\\", variable, body), argument:
            return replaced(body, variable, argument, fresh)
        case "app", function, argument:
            if step := leftmost_step(function, fresh):
                return "app", step, argument
            return (step := leftmost_step(argument, fresh)) and ("app", function, step)
        case "\\", variable, body:
            return (step := leftmost_step(body, fresh)) and ("\\", variable, step)


@given(pure_terms, pure_terms, pure_terms)
@settings(max_examples=300)
def test_reduction_agrees_with_renaming_every_binder(body, first, second):
    term = normal = "app", ("app", ("\\", "P", ("\\", "x", body)), first), second
    fresh = itertools.count()
    for _ in range(12):
        normal = leftmost_step(normal, fresh) or normal
    assume(not leftmost_step(normal, fresh))
    assert read_term(written(term)).reduce() == read_term(written(normal))


@given(any_terms, st.booleans())
@settings(max_examples=400)
def test_printing_and_reading_round_trip(tree, unicode):
    term = read_term(written(tree))
    again = read_term(term.text(unicode))
    assert (again, hash(again)) == (term, hash(term))
    assert str(pickle.loads(pickle.dumps(term))) == str(term)


@pytest.mark.parametrize(
    "text",
    [
        "all x.dog(x) -> bark(x)",
        "A -> B -> C",
        "-x = y",
        "A | B & C <-> D -> -E",
        "exists x y.x = y & P(x)",
        r"\x y.see(x,y)(ann,bob)",
        r"\x.(walk(x) & chew(x))(gerald)",
        r"\x.-P(x)(ann)",
        r"\P.exists x.P(x)(y)",
        "some x.(not dog(x) or (A implies B and C) iff !D ^ E)",
        "forall x (x != y => x == z <=> exist y -P(y))",
        "iota x.king(x)",
    ],
)
def test_precedence_is_that_of_nltk(text):
    assert read_term(text) == read_term(str(Expression.fromstring(text)))
    assert Expression.fromstring(str(read_term(text))) == Expression.fromstring(text)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (
            "λP.∀x.(¬P(x) ∨ ∃y.(R(x,y) ∧ x ≠ y) → Q ↔ Q)",
            r"\P.all x.(((-P(x) | exists y.(R(x,y) & -(x = y))) -> Q) <-> Q)",
        ),
        ("believe(ann, run(bob) & sing(bob))", "believe(ann,(run(bob) & sing(bob)))"),
        (r"(\P.exists x.(dog(x) & P(x)))(\z.see(x,z))", "exists x1.(dog(x1) & see(x,x1))"),
        (r"(\subj.run(subj))(ann)", "run(ann)"),
        (r"(\f.f(ann))(run & -\x.sing(x))", "(run(ann) & -sing(ann))"),
        ("exists g.-swallowed(Gilly)(g)", "exists g.-swallowed(Gilly,g)"),
        (r"(\x y.y)((\P.P(P))(\P.P(P)))", r"\y.y"),
    ],
)
def test_reduction(text, result):
    assert str(read_term(text).reduce()) == result


def test_equality_is_up_to_bound_names_alone():
    captured, free = read_term(r"\y.see(y,y)"), read_term(r"\x.see(x,y)")
    assert captured != free
    assert free != captured
    assert len({captured, read_term(r"\z.see(z,z)"), free}) == 2
    assert pickle.loads(pickle.dumps(free)) == copy.deepcopy(free) == free
    with pytest.raises(AttributeError):
        free.name = "z"
    with pytest.raises(AttributeError):
        free.root = captured.root


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\x.dog(x)", "<e,t>"),
        (r"\P Q.all x.(P(x) -> Q(x))", "<<e,t>,<<e,t>,t>>"),
        (r"\P.P(ann)", "<<e,t>,t>"),
        (r"\p.-p", "<t,t>"),
        ("exists(goldfish)", "<<e,t>,t>"),
        ("iota x.king(x)", "e"),
        (r"\X y.X(\x.see(y,x))", "<<<e,t>,t>,<e,t>>"),
    ],
)
def test_types(text, expected):
    assert read_term(text).type() == expected


def test_a_signature_settles_types():
    assert read_term("mother(ann)").type({"mother": "<e,e>"}) == "e"
    with pytest.raises(InputError, match="both"):
        read_term("-mother(ann)").type({"mother": "<e,e>"})


@pytest.mark.parametrize("text", [r"\P.P(P)", r"run(\P.P(P))", "see(ann) & see(ann,bob)", "exists x.x"])
def test_terms_without_a_type(text):
    with pytest.raises(InputError, match="has no type"):
        read_term(text).type()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\P.exists x.(dog(x) & P(x))(\z.see(y,z))", ":1:28: .*brackets around the whole lambda"),
        ("dog(x", ":1:6: expected .*, found the end"),
        ("dog(x) &\n & cat(x)", ":2:2: did not expect '&'"),
        ("∀x P(x)", ":1:4: .*Put a dot"),
        ("", ":1:1: "),
    ],
)
def test_syntax_errors(text, message):
    with pytest.raises(InputError, match=message):
        read_term(text)


def test_endless_and_exploding_terms():
    assert "1,000,000 steps" in fail("meaning", "reduce", r"(\P.P(P))(\P.P(P))")
    with pytest.raises(InputError, match="steps"):
        read_term(r"(\P.f(P(P)))(\P.f(P(P)))").reduce(10_000)
    with pytest.raises(InputError, match="steps"):
        read_term(r"(\x.f(x,x))(" * 40 + "a" + ")" * 40).reduce(50_000)


def test_very_deep_terms():
    depth = 5000
    term = read_term(r"(\f x." + "f(" * depth + "x" + ")" * depth + r")(\p.-p, rain)")
    assert str(term.reduce()) == "-" * depth + "rain"
    assert term.type() == "t"
    nested = read_term("all x." * depth + "P(x)")
    assert read_term(str(nested)) == pickle.loads(pickle.dumps(nested)) == nested
    assert len(repr(nested)) < 100


def test_the_command():
    result = succeed("meaning", "reduce", r"(\P Q.all x.(P(x) -> Q(x)))(dog)", "--type", "--unicode")
    assert result.stdout.decode() == "λQ.∀x.(dog(x) → Q(x))\n<<e,t>,t>\n"
    assert "nothing binds x" in succeed("meaning", "reduce", "all x.dog(x) -> bark(x)").stderr
    assert "nothing binds x" in succeed("meaning", "reduce", r"\x.see(ann)(x)").stderr


def test_a_pickled_term_is_equal_in_another_process():
    code = "import pickle, sys, wordkin; print(pickle.load(sys.stdin.buffer) in {wordkin.read_term('f(a)')})"
    pickled, environment = pickle.dumps(read_term("f(a)")), {**os.environ, "PYTHONHASHSEED": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], input=pickled, env=environment) == b"True\n"


def test_bad_steps_are_named_as_the_caller_gave_them():
    with pytest.raises(InputError, match="`steps` must be a whole number"):
        read_term("ann").reduce(0)
    assert "--steps must be a whole number" in fail("meaning", "reduce", "ann", "--steps", 0)

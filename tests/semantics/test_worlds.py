"""Finite models: reading them, and joins against trying every value."""

import itertools
import json

import pytest
from helpers import POND, SHARED, fail, needs_shared, succeed
from hypothesis import given, settings
from hypothesis import strategies as st

from wordkin import InputError, World, read_world

ENTITIES = "e1", "e2", "e3"
arguments = st.sampled_from(["x", "y", "z", "x", "y", "z", "ann"])
formulas = st.recursive(
    st.tuples(st.just("p"), arguments)
    | st.tuples(st.sampled_from(["r", "r", "="]), arguments, arguments)
    | st.tuples(st.just("s"), arguments, arguments, arguments),
    lambda inner: (
        st.tuples(st.sampled_from(["exists", "all"]), st.sampled_from("xyz"), inner)
        | st.tuples(st.sampled_from(["&", "&", "|", "->", "<->"]), inner, inner)
        | st.tuples(st.just("-"), inner)
    ),
    max_leaves=7,
)
relations = st.fixed_dictionaries(
    {
        name: st.sets(st.tuples(*[st.sampled_from(ENTITIES)] * width), max_size=3 * width)
        for width, name in enumerate("prs", start=1)
    }
)


def written(formula):
    kind, *parts = formula
    if kind in "prs":
        return f"{kind}({','.join(parts)})"
    if kind in ("exists", "all"):
        return f"({kind} {parts[0]}.{written(parts[1])})"
    texts = parts if kind == "=" else list(map(written, parts))
    return f"-{texts[0]}" if kind == "-" else f"({texts[0]} {kind} {texts[1]})"


def holds(formula, facts, values):
    kind, *parts = formula
    if kind in ("exists", "all"):
        cases = [holds(parts[1], facts, values | {parts[0]: entity}) for entity in ENTITIES]
        return any(cases) if kind == "exists" else all(cases)
    if kind in "prs=":
        row = tuple(values[part] for part in parts)
        return row[0] == row[1] if kind == "=" else row in facts[kind]
    first, last = (holds(parts[end], facts, values) for end in (0, -1))
    return {
        "-": not first,
        "&": first and last,
        "|": first or last,
        "->": first <= last,
        "<->": first == last,
    }[kind]


def world_of(facts):
    return World({**facts, "thing": ENTITIES}, {"ann": "e1"})


@given(formulas, relations, st.lists(st.sampled_from(["exists", "all"]), min_size=3, max_size=3))
@settings(max_examples=400)
def test_joins_agree_with_trying_every_value(formula, facts, quantifiers):
    rows = itertools.product(ENTITIES, repeat=3)
    expected = {row for row in rows if holds(formula, facts, dict(zip("xyz", row, strict=True), ann="e1"))}
    assert world_of(facts).check(rf"\x y z.{written(formula)}") == expected
    for quantifier, variable in zip(quantifiers, "xyz", strict=True):
        formula = quantifier, variable, formula
    assert world_of(facts).check(written(formula)) is holds(formula, facts, {"ann": "e1"})


@given(relations)
def test_quantifiers_as_predicates(facts):
    check = world_of(facts).check
    assert check("exists(p, r(ann))") == check("exists g.(p(g) & r(ann)(g))")
    assert check(r"all(p, \x.exists(p, r(x)))") == check("all x.(p(x) -> exists y.(p(y) & r(x,y)))")


def test_sparse_relations_need_no_scan():
    """Trying every triple would take days."""
    size = 20_000
    world = World({"next": [(f"n{n}", f"n{(n + 1) % size}") for n in range(size)]})
    assert not world.check("exists x y z.(next(x,y) & next(y,z) & next(z,x))")
    assert world.check("all x y z.(next(x,y) & next(x,z) -> y = z)")
    assert world.check("all x.exists y.all z.(next(x,y) & (next(y,z) -> -next(z,x)))")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("herron(gilly)", "no relation 'herron'. Did you mean 'heron'"),
        ("swim(otto) & herron(gilly)", "no relation 'herron'"),
        ("heron(gily)", "no entity 'gily'. Did you mean 'gilly'"),
        ("-see(gilly)", "takes 2 arguments in the model, but is given 1"),
        ("heron(x)", "variable x is free"),
        ("all rock1.heron(rock1) -> swim(rock1)", "variable rock1 is free.*brackets"),
        (r"\x.heron(gilly)(x)", "variable x is free.*brackets"),
        (r"\x.x = gilly", "a function stands where an entity belongs.*brackets"),
        ("gilly(otto)", "is an entity"),
        ("see(gilly, heron)", "where an entity belongs"),
        ("swim(the(heron))", "where an entity belongs"),
        ("exists P.P(gilly)", "'P' stands where a relation belongs"),
        ("exists x." * 200 + "heron(x)", "limit"),
    ],
)
def test_mistakes_are_errors(formula, message):
    with pytest.raises(InputError, match=message):
        read_world(POND / "pond.val").check(formula)


def test_a_world_without_entities():
    check = World({"fly": []}).check
    assert [check("exists x.all y.fly(y)"), check("all x.exists y.fly(y)"), check("fly")] == [
        False,
        True,
        set(),
    ]


def test_long_and_deep_formulas():
    check = read_world(POND / "pond.val").check
    assert check(" & ".join(["heron(gilly)"] * 3000))
    assert check("(swim(otto) | (heron(otto) & " * 49 + "heron(gilly)" + "))" * 49)
    assert check("".join(f"exists x{n}.(heron(x{n}) & " for n in range(49)) + "heron(otto)" + ")" * 49)


def test_valuations_as_people_write_them(tmp_path):
    text = "\ufeff# people\r\nann ==> Ann Lee  # herself\r\n\r\n"
    text += "fly => {}\r\nsee=>{\r\n (Ann Lee, b),\r\n (b,b)\r\n}"
    (path := tmp_path / "world.val").write_bytes(text.encode())
    world = read_world(path)
    assert world.entities == {"Ann Lee", "b"}
    assert world.check("fly") == frozenset()
    assert world.check('see(ann, b) & ann = "Ann Lee" & -exists x.fly(x)') is True


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a => b\nsee => {(a, b), c}", ":2:17: expected 2 values"),
        ("a => b\na => c", ":2:1: 'a' is defined again"),
        ("a => b\nsee => {(a, b}", ":2:14: expected"),
        ("# nothing", "defines nothing"),
    ],
)
def test_broken_valuations(tmp_path, text, message):
    (path := tmp_path / "world.val").write_text(text)
    with pytest.raises(InputError, match=message):
        read_world(path)


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
def test_a_folder_of_tables(tmp_path, separator):
    rows = [["who", "whom"], ["Ann", '"Lee, Bob"'], ["", ""], ["Eve", "Ann"]]
    (tmp_path / "see.csv").write_text("\r\n".join(map(separator.join, rows)), encoding="utf-8-sig")
    (tmp_path / "tall.csv").write_text("name\nAnn\n\n")
    question = r"\x y.(see(x,y) & tall(x))"
    assert succeed("meaning", "check", tmp_path, question, "--header").stdout == b"Ann\tLee, Bob\n"
    refusal = fail("meaning", "check", tmp_path, question)
    assert "could be a header" in refusal
    assert "with --header or --no-header" in refusal
    with pytest.raises(InputError, match="with `header=True` or `header=False`"):
        read_world(tmp_path)
    assert read_world(tmp_path, header=False).check("tall") == {"name", "Ann"}


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("r.tsv", "Lee, Ann\nLee, Bob\n", {"Lee, Ann", "Lee, Bob"}),
        ("r.csv", "sep=;\r\nLee, Ann\r\nBob\r\n", {"Lee, Ann", "Bob"}),
        ("r.csv", "sep=,\na;b,c\n", {("a;b", "c")}),
    ],
)
def test_a_stated_separator_is_the_only_one(tmp_path, file, text, expected):
    (tmp_path / file).write_bytes(text.encode())
    assert read_world(tmp_path, header=False).check("r") == expected


def test_tables_that_plainly_have_no_header(tmp_path):
    (tmp_path / "see.csv").write_text("a,b\nb,a\n")
    assert json.loads(succeed("meaning", "check", tmp_path, "see(a,b)", "--json").stdout) == {"answer": True}
    (tmp_path / "see.csv").write_text("a,b\nb,a,c\n")
    assert "see.csv:2: expected 2 columns" in fail("meaning", "check", tmp_path, "see(a,b)")


def test_the_output_never_replaces_a_table(tmp_path):
    (table := tmp_path / "swim.csv").write_text("gilly\n")
    options = "-s", "Gilly swims", "--model", tmp_path, "--no-header", "-o", table
    assert "also an input" in fail("meaning", "parse", POND / "pond.fcfg", *options)
    assert table.read_text() == "gilly\n"


@needs_shared
def test_from_sentences_to_truth():
    grammar, model = (SHARED / "data" / "grammars" / name for name in ("sem2.fcfg", "valuation1.val"))
    text = b"every boy chases a girl\nevery girl sees a boy\nwho barks\n"
    lines = succeed("meaning", "parse", grammar, "--model", model, "--json", stdin=text).stdout.splitlines()
    assert [json.loads(line)["answers"] for line in lines] == [[True], [False], [["d1", "d2"]]]


@pytest.mark.parametrize(
    "text", ["who,whom,notes\nann,bob,\n", ",who,whom\n,ann,bob\n", ",who,whom\n0,ann,bob\n"]
)
def test_empty_and_unnamed_columns_are_left_out(tmp_path, text):
    (tmp_path / "see.csv").write_text(text)
    assert read_world(tmp_path, header=True).check("see") == {("ann", "bob")}

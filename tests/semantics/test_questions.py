"""Comparisons, counts, `most` and descriptions, against trying every value and against SQLite."""

import csv
import itertools
import operator
import random
import sqlite3
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordkin import InputError, World, read_term, read_world

THINGS, NUMBERS = ["e1", "e2", "e3", "e4"], ["-1", "2", "2.5", "10"]
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
THING_VARIABLES, NUMBER_VARIABLES = "xyz", "mn"


class NoOneEntityError(Exception):
    pass


def random_thing(rng, depth):
    if depth > 0 and rng.random() < 0.1:
        return "iota", rng.choice(THING_VARIABLES), random_formula(rng, depth - 1)
    plain = rng.choice([*THING_VARIABLES, *THING_VARIABLES, "e1"])
    return ("of", "boss", plain) if rng.random() < 0.1 else plain


def random_number(rng, depth):
    if depth > 0 and rng.random() < 0.3:
        return "count", rng.choice(THING_VARIABLES), random_formula(rng, depth - 1)
    return rng.choice([("of", "size", random_thing(rng, 0)), rng.choice(["m", "n", "1", "2", "2.50", "-3"])])


def random_comparison_of_rows(rng):
    """Compare one thing with some others, as "the largest" and "larger than most" do."""
    other, own = rng.sample(THING_VARIABLES, 2)
    limit, sign = rng.choice([("of", "size", own), "m"]), rng.choice(list(SIGNS))
    compared = rng.choice([(sign, "n", limit), (sign, limit, "n"), ("-", (sign, "n", limit))])
    test = rng.choice(
        [(sign, ("of", "size", other), limit), ("exists", "n", ("&", ("value", other, "n"), compared))]
    )
    same_boss = "=", ("of", "boss", other), ("of", "boss", own)
    link = rng.choice([("p", other), ("r", own, other), ("-", ("=", other, own)), same_boss])
    restrictor = "&", ("thing", other), link
    return rng.choice(
        [
            ("most", other, restrictor, test),
            ("all", other, ("->", restrictor, test)),
            (">", ("count", other, ("&", restrictor, test)), rng.choice("012")),
        ]
    )


def random_formula(rng, depth):
    """Make a formula as nested tuples. Numbers and things have variables of their own."""
    kind = rng.choice(
        ["p", "r", "=", "value", "compare", "compare", "has"] + depth * ["&", "|", "-", "binder", "rows"]
    )
    match kind:
        case "p":
            return "p", random_thing(rng, depth)
        case "r" | "=":
            return kind, random_thing(rng, depth), random_thing(rng, depth)
        case "value":
            return "value", random_thing(rng, depth), random_number(rng, depth)
        case "compare":
            return rng.choice(list(SIGNS)), random_number(rng, depth), random_number(rng, depth)
        case "has":
            compared = rng.sample(["n", random_number(rng, 0)], 2)
            return (
                "exists",
                "n",
                ("&", ("value", random_thing(rng, 0), "n"), (rng.choice(list(SIGNS)), *compared)),
            )
        case "rows":
            return random_comparison_of_rows(rng)
        case "-":
            return "-", random_formula(rng, depth - 1)
    first, second = random_formula(rng, depth - 1), random_formula(rng, depth - 1)
    if kind != "binder":
        return rng.choice([kind, kind, "->", "<->"]), first, second
    variable = rng.choice(THING_VARIABLES)
    restrictor = ("&", ("thing", variable), first) if rng.random() < 0.7 else ("thing", variable)
    return rng.choice(
        [
            ("most", variable, restrictor, second),
            ("exists", variable, ("&", restrictor, second)),
            ("all", variable, ("->", restrictor, second)),
            (">", ("count", variable, ("&", restrictor, second)), rng.choice("012")),
            (rng.choice(["exists", "all"]), rng.choice("xyzm"), first),
        ]
    )


def written(term):
    if isinstance(term, str):
        return term
    kind, *parts = term
    texts = list(map(written, parts))
    if kind in ("exists", "all", "iota", "count", "most"):
        return f"({kind} {texts[0]}.({', '.join(texts[1:])}))"
    if kind == "of":
        return f"{texts[0]}({texts[1]})"
    if kind.isalpha():
        return f"{kind}({','.join(texts)})"
    return f"-{texts[0]}" if kind == "-" else f"({texts[0]} {kind} {texts[1]})"


def as_number(value):
    return None if value in THINGS else Fraction(value)


def the_only(entities):
    if len(entities) != 1:
        raise NoOneEntityError
    return entities[0]


def evaluated(term, facts, values):
    """Evaluate from left to right. A connective stops once it is settled, and a binder tries every entity."""
    if isinstance(term, str):
        return values.get(term, term)
    kind, *parts = term

    def part(place):
        return evaluated(parts[place], facts, values)

    def satisfying(formula, among=(*THINGS, *NUMBERS)):
        return [each for each in among if evaluated(formula, facts, values | {parts[0]: each})]

    match kind:
        case "exists":
            return bool(satisfying(parts[1]))
        case "all":
            return not satisfying(("-", parts[1]))
        case "count":
            return len(satisfying(parts[1]))
        case "iota":
            return the_only(satisfying(parts[1]))
        case "most":
            restricted = satisfying(parts[1])
            return len(satisfying(parts[2], restricted)) > len(restricted) / 2
        case "of":
            owner = part(1)
            return the_only([value for each, value in facts[parts[0]] if each == owner])
        case "-":
            return not part(0)
        case "&":
            return part(0) and part(1)
        case "|":
            return part(0) or part(1)
        case "->":
            return not part(0) or part(1)
    row = tuple(map(part, range(len(parts))))
    if kind in SIGNS:
        numbers = list(map(as_number, row))
        return None not in numbers and SIGNS[kind](*numbers)
    if kind == "value":
        return any(each == row[0] and as_number(value) == as_number(row[1]) for each, value in facts[kind])
    return row[0] == row[1] if kind in ("=", "<->") else row in facts[kind]


def free_in(term):
    if isinstance(term, str):
        return {term} & set("xyzmn")
    kind, *parts = term
    free = set().union(*map(free_in, parts))
    return free - {parts[0]} if kind in ("exists", "all", "iota", "count", "most") else free


def has_closed_failure(term, facts):
    """A description with no outer variable must fit one entity wherever it stands."""
    if isinstance(term, str):
        return False
    if term[0] in ("iota", "of") and not free_in(term):
        try:
            evaluated(term, facts, {})
        except NoOneEntityError:
            return True
    return any(has_closed_failure(part, facts) for part in term[1:])


def random_facts(rng):
    def some(*columns):
        return {row for row in itertools.product(*columns) if rng.random() < 0.5}

    sized = THINGS if rng.random() < 0.8 else [*THINGS[1:], "e2"]
    return {
        "thing": {(each,) for each in THINGS},
        "number": {(each,) for each in NUMBERS},
        "p": some(THINGS),
        "r": some(THINGS, THINGS),
        "value": some(THINGS, NUMBERS),
        "size": {(each, rng.choice(NUMBERS)) for each in sized},
        "boss": {(each, rng.choice(THINGS)) for each in THINGS},
    }


@given(st.integers(0, 2**32))
@settings(max_examples=400)
def test_joins_agree_with_trying_every_value(seed):
    rng = random.Random(seed)
    facts, formula = random_facts(rng), random_formula(rng, rng.choice([1, 2, 2, 3]))
    asked = sorted(free_in(formula) | {"x"})
    columns = [THINGS if variable in THING_VARIABLES else NUMBERS for variable in asked]
    guards = [f"{'thing' if variable in THING_VARIABLES else 'number'}({variable})" for variable in asked]
    question = read_term(rf"\{' '.join(asked)}.({' & '.join(guards)} & {written(formula)})")
    assert read_term(question.text()) == read_term(question.text(unicode=True)) == question
    try:
        rows = itertools.product(*columns)
        expected = {row for row in rows if evaluated(formula, facts, dict(zip(asked, row, strict=True)))}
    except NoOneEntityError:
        expected = None
    if expected is None or has_closed_failure(formula, facts):
        with pytest.raises(InputError, match="just one entity must fit"):
            World(facts).check(question)
    else:
        assert World(facts).check(question) == (expected if asked[1:] else {x for (x,) in expected})


LARGER = "select count(*) from t b where b.size > a.size"
IN_SQL = {
    r"\x.(town(x) & exists n.(area(x,n) & n <= 2.5))": "select town from t where area <= 2.5",
    r"\x.(town(x) & -exists n.(area(x,n) & n > -1))": "select town from t where area is null or area <= -1",
    r"\x.exists n.(area(x,n) & n < size(x))": "select town from t where area < size",
    r"\x.size(x,1500)": "select town from t where size = 1500",
    r"\x.(town(x) & all y.(town(y) -> size(x) >= size(y)))": (
        "select town from t where size = (select max(size) from t)"
    ),
    r"\x.(town(x) & all y.(town(y) & y != x & land(y) = land(x) -> size(x) < size(y)))": (
        "select town from t a where not exists "
        "(select * from t b where b.town != a.town and b.land = a.land and b.size <= a.size)"
    ),
    r"\x.(town(x) & count y.(town(y) & size(y) > size(x)) < 3)": f"select town from t a where ({LARGER}) < 3",
    r"\x.(town(x) & count y.(town(y) & land(y) = land(x) & size(y) > size(x)) = 1)": (
        f"select town from t a where ({LARGER} and b.land = a.land) = 1"
    ),
    r"\x.(town(x) & most y.(town(y), exists m n.(area(x,m) & area(y,n) & m >= n)))": (
        "select town from t a where 2 * (select count(*) from t b where a.area >= b.area) "
        "> (select count(*) from t)"
    ),
    r"\c.most x.(land(x,c), size(x) > 1000)": (
        "select land from t group by land having avg(size > 1000) > 0.5"
    ),
    r"\c.(count x.land(x,c) >= 3)": "select land from t group by land having count(*) >= 3",
}


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["North", "South East", "007"]),
            st.sampled_from([-2000, 0, 7, 1000, 1500, 999_999, 1_000_000]),
            st.none() | st.integers(-8, 40).map(lambda quarters: quarters / 4),
        ),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from(["point", "comma"]),
)
@settings(max_examples=40)
def test_tables_agree_with_sqlite(tmp_path_factory, cells, mark):
    rows = [(f"town {number}", *row) for number, row in enumerate(cells)]
    marks = str.maketrans(".,", ",." if mark == "comma" else ".,")
    path = tmp_path_factory.mktemp("towns") / "towns.csv"
    with path.open("w", newline="") as file:
        table = csv.writer(file, delimiter=";" if mark == "comma" else ",")
        table.writerow(["Town", "Land", "Size", "Area"])
        for town, land, size, area in rows:
            table.writerow(
                [
                    town,
                    land,
                    f"{size:,}".translate(marks),
                    "" if area is None else f"{area:.2f}".translate(marks),
                ]
            )
    world, database = read_world(path, decimal_mark=mark), sqlite3.connect(":memory:")
    database.execute("create table t (town text, land text, size real, area real)")
    database.executemany("insert into t values (?, ?, ?, ?)", rows)
    for question, query in IN_SQL.items():
        expected = {value for (value,) in database.execute(query)}
        assert world.check(question) == expected, question
        assert world.check(question.replace("\\", "count ")) == len(expected), question
    database.close()


def test_comparisons_between_rows_need_no_scan_of_pairs():
    """Trying every pair would take many minutes."""
    size = 10_000
    towns = [f"t{n}" for n in range(size)]
    check = World(
        {
            "town": towns,
            "size": [(town, str(n)) for n, town in enumerate(towns)],
            "land": [(town, "north" if n < size / 2 else "south") for n, town in enumerate(towns)],
            "next": list(itertools.pairwise(towns)),
        }
    ).check
    assert check("all x y.(land(x,south) & land(y,north) -> size(x) > size(y))")
    assert check(r"count x.(town(x) & most y.(town(y), size(x) > size(y)))") == size / 2 - 1
    assert check(r"\x.(town(x) & count y.(town(y) & land(y) = land(x) & size(y) < size(x)) = 0)") == {
        "t0",
        "t5000",
    }
    assert check(r"count x.(town(x) & exists y.((next(x,y) | next(y,x)) & size(y) > size(x)))") == size - 1


@pytest.mark.parametrize(
    ("text", "printed", "its_type"),
    [
        ("count x.dog(x) >= 2", "((count x.dog(x)) >= 2)", "t"),
        ("a ≤ -0.5 & a<-5", "((a <= -0.5) & (a < -5))", "t"),
        (r"\P.count x.P(x)", r"\P.count x.P(x)", "<<e,t>,e>"),
        (r"\P Q.most x.(P(x),Q(x))", r"\P Q.most x.(P(x), Q(x))", "<<e,t>,<<e,t>,t>>"),
        (r"(\y.most x.(see(x,y), x > y))(x)", "most x1.(see(x1,x), (x1 > x))", "t"),
        (r"\y.((\n.count y.(y < n))(y))", r"\y.count y1.(y1 < y)", "<e,e>"),
        (r"\x count y.most(count,y)", r"\x count y.most(count,y)", "<e,<e,<e,t>>>"),
        ("-2020(ann) | -(5)", "(-2020(ann) | -(5))", "t"),
        ('"-5"("1.5", 007)', '"-5"(1.5,007)', "t"),
    ],
)
def test_notation(text, printed, its_type):
    term = read_term(text).reduce()
    assert (str(term), term.type()) == (printed, its_type)
    assert read_term(printed) == read_term(term.text(unicode=True)) == term


def test_relations_and_names_keep_their_old_meanings():
    check = World({"most": [("a", "b")], "count": ["a"], "2020": ["b"], "id": ["007", "7"]}, {"1": "a"}).check
    assert check("most(1,b) & count(a) & -2020(a) & 007 != 7")
    assert check("count x.count(x)") == 1


AGES = World({"age": [("ann", "30"), ("bob", "9"), ("bob", "10")], "pet": ["rex"], "code": [("ann", "007")]})


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("pet(iota x.age(x,5))", r"must fit 'iota x.age\(x,5\)', but none does"),
        ("pet(ann) & age(bob) > 5", r"must fit 'age\(bob\)', but 2 do: '10', '9'"),
        (r"\x.(pet(x) & age(x) > 5)", r"must fit 'age\(x\)', but for 'rex' none does"),
        ("exists n.(code(ann,n) & n > 5)", "'code' has '007', which is no number"),
        ("ann > bob", "'ann' is no number"),
        ('age(ann) > "1,000"', "write it like 1234.5"),
        ("size(ann) > 5", "no such relation. Add it, or use one of 'age, code, pet'"),
        ("pet(5)", "'pet' has 'rex', which is no number"),
        ("iota n.age(ann,n) > 5", "put brackets around that"),
        (r"\n.(n = count x.pet(x))", "only for the model's own entities"),
        (r"\y.count x.age(y,x)", "count gives no truth value"),
        ("most(pet, pet)", r"Write it as most x.\("),
        ("count(pet) > 1", "Write it as count x."),
        ("most x.(pet(x))", "most takes two formulas"),
        ("age(" * 200 + "ann" + ")" * 200 + " > 1", "limit"),
        ("count x.(" * 200 + "pet(x)" + ") > 0" * 200, "limit"),
    ],
)
def test_questions_without_an_answer_say_why(formula, message):
    with pytest.raises(InputError, match=message):
        AGES.check(formula)


def test_counts_and_descriptions_are_answers():
    assert AGES.check("code(ann,8)") is False
    assert AGES.check("count n.age(bob,n)") == 2
    assert AGES.check("iota x.age(x,30.0)") == {"ann"}
    assert AGES.check("age(ann)") == {"30"}
    assert World({"fly": [], "pet": ["rex"]}).check("fly(rex)") is False
    assert AGES.check("count x.(" * 25 + "pet(x)" + ") > 0" * 25) is True

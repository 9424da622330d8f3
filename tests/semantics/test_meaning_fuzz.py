"""Harmless changes to grammars, models and formulas change nothing, and damage gives a result or one line.

Each reader must also accept a share of the damaged texts, so one that refused everything would fail.
"""

import random
import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import pytest
from helpers import POND

from wordkin import CooperStore, InputError, read_grammar, read_term, read_world

MOST_RESULTS = 30
MUTANTS = 200
LEAST_SHARE = 0.1
"""At least this share of the mutants must be accepted, and at least this share refused."""
SCRAPS = [
    *"()[]{}<>\\/|,.'\"#%?@*+-=:; \n\t&_λ\0\x0c\u2028\ufeff",
    "->",
    "=>",
    "::",
    "?a",
    "var",
    "(1)",
    "\\\n",
]
CFG = "%start S\nS -> A \\\n  B | 'a'\nA -> 'a' |\nB -> \"b\" # a word\n"
PCFG = "%start S\nS -> A \\\n  B [0.5] | 'a' [.5]\nA -> 'a' [4e-1] | [0.6]\nB -> \"b\" [1] # a word\n"
STORAGE = r"""
S[SEM=[CORE=<see(?s,?o)>, STORE=(?a + ?b)]] -> N[SEM=[CORE=?s, STORE=?a]] V[SEM=[CORE=?o, STORE=?b]]
V[SEM=?n] -> 'see' N[SEM=?n]
N[SEM=[CORE=<@x>, STORE=(<bo(?q, @x)> + ?a)]] -> Q[SEM=[CORE=?q, STORE=?a]]
Q[SEM=[CORE=<\P.all x.P(x)>, STORE=(/)]] -> 'all'
"""
VALUES = (
    "S[SEM={?a + ?b}, A=(1)[P=?a], B->(1)] -> N[SEM=?a, +F] N[SEM=?b]/?x\n"
    "N[SEM=(a, <f(@x)>, [K=?z]), G=?z] -> 'n'\nN[SEM=(?a + 'b')]/N -> 'n'"
)
FORMULA = r'\y.all x.(heron(x) & -(x = y) -> ∃z.(see(x,z) ∨ exists(swim, near(z)) <-> swim("fish2")))'
TABLE = 'sep=,\na,b\n"c, d",e\nb,a\n'
EVERYTHING = {"fish1", "fish2", "fish3", "heron1", "heron2", "rock1"}


def readings_of(meaning):
    return meaning.readings() if isinstance(meaning, CooperStore) else [meaning]


def parses_of(sentence):
    """Make the reader of a grammar, which gives the sentence's number of parses and their meanings."""

    def read(path):
        forest = read_grammar(path).parse(sentence.split())
        trees = list(islice(forest.trees(), MOST_RESULTS))
        assert all(tree.words == sentence.split() for tree in trees)
        meanings = {reading for tree in trees for reading in readings_of(tree.meaning)} - {None}
        if forest.count <= MOST_RESULTS:
            assert set(forest.meanings()) == meanings
        return forest.count, set(map(str, meanings))

    return read


def answers_in_valuation(path):
    world = read_world(path.rename(path.with_suffix(".val")))
    return world.check(FORMULA), world.check("see")


def answer_in_table(header):
    return lambda path: read_world(path.parent, header=header).check("see")


def answer_to_formula(path):
    term = read_term(path.read_bytes().decode())
    assert read_term(str(term)) == term
    return read_world(POND / "pond.val").check(term), term.type()


def between_lines(text):
    """List each place of a comment or a blank line. A line that ends in a backslash is not over."""
    ends = [0, *(end.end() for end in re.finditer(r"(?<!\\)\n", text))]
    return [(end, padding) for end in ends for padding in ("\n", " \t\n", "# (x] 'y -> z\n")]


def beside_spaces(text):
    return [(space.start(), padding) for space in re.finditer(" ", text) for padding in " \t"]


def before_line_ends(text):
    return [(end.start(), "\r") for end in re.finditer("\n", text)]


def after_rows(text):
    return [(end.end(), "\n") for end in re.finditer("\n", text)]


IN_RULES = between_lines, beside_spaces, before_line_ends
IN_TABLES = after_rows, beside_spaces, before_line_ends


class Case(NamedTuple):
    text: str
    read: Callable
    expected: object
    paddings: tuple = IN_RULES
    """Each function lists some places in the text, with what may harmlessly be put there."""


CASES = {
    "cfg": Case(CFG, parses_of("a b"), (1, set())),
    "pcfg": Case(PCFG, parses_of("a b"), (1, set())),
    "fcfg": Case(
        (POND / "pond.fcfg").read_text(),
        parses_of("which goldfish that Otto sees swim"),
        (1, {r"\x.(goldfish(x) & see(otto,x) & swim(x))"}),
    ),
    "values": Case(VALUES, parses_of("n n"), (1, {"{(a, <f(x1_1)>, [])+ (?v1+ b)}"})),
    "storage": Case(STORAGE, parses_of("all see all"), (1, {"all x x1.see(x,x1)", "all x x1.see(x1,x)"})),
    "tag": Case(
        (POND / "pond.tag").read_text(),
        parses_of("Gilly allegedly kicked the red bucket"),
        (1, {r"allegedly(kicked(gilly,the(\x.(red(x) & bucket(x)))))"}),
    ),
    "ccg": Case(
        (POND / "pond.ccg").read_text(),
        parses_of("Gilly swallowed and Otto sees a goldfish"),
        (1, {"(exists x.(goldfish(x) & swallowed(gilly,x)) & exists x.(goldfish(x) & see(otto,x)))"}),
    ),
    "valuation": Case(
        (POND / "pond.val").read_text(),
        answers_in_valuation,
        (EVERYTHING, {("heron1", "fish2"), ("heron2", "fish2"), ("heron2", "fish3")}),
    ),
    "table": Case(TABLE, answer_in_table(None), {("a", "b"), ("c, d", "e"), ("b", "a")}, IN_TABLES),
    "no header": Case(TABLE, answer_in_table(False), {("a", "b"), ("c, d", "e"), ("b", "a")}, IN_TABLES),
    "header": Case(
        TABLE.replace("a,b", "who,whom"), answer_in_table(True), {("c, d", "e"), ("b", "a")}, IN_TABLES
    ),
    "wide table": Case(
        'town,size,area\nUlm,"126,000.0",118.7\nLe Havre,166000,\n',
        lambda path: read_world(path).check(r"\x.(town(x) & most y.(town(y), size(x) >= size(y)))"),
        {"Le Havre"},
        IN_TABLES,
    ),
    "question": Case(
        "most x.(swim(x), count x.see(x,fish2) >= 1.5 | -2 > 3 | near(iota x.died(x), rock1) | rock(x))",
        answer_to_formula,
        (True, "t"),
        (beside_spaces,),
    ),
    "formula": Case(FORMULA, answer_to_formula, (EVERYTHING, "<e,t>"), (beside_spaces,)),
}


@pytest.fixture(scope="module")
def result_of(tmp_path_factory):
    """Read a text as its case says, from a file whose name also suits a table."""
    path = tmp_path_factory.mktemp("fuzzing") / "see.csv"

    def read(case, text):
        path.write_bytes(text.encode())
        return case.read(path)

    return read


def padded(case, rng):
    """Put in some spaces, blank lines, comments and carriage returns."""
    choices = [choice for padding in case.paddings for choice in padding(case.text)]
    text, padding_at = case.text, dict(rng.choices(choices, k=rng.randint(1, 10)))
    for place in sorted(padding_at, reverse=True):
        text = text[:place] + padding_at[place] + text[place:]
    return text


def scrambled(text, rng):
    """Replace a few runs of tokens with scraps, which seldom leaves the notation whole."""
    tokens = re.findall(r"\??\w+|.", text, re.DOTALL)
    sources = SCRAPS, tuple(tokens)
    for _ in range(rng.randint(1, 3)):
        start, length = rng.randint(0, len(tokens)), rng.choice([0, 1, 1, 2, len(text)])
        tokens[start : start + length] = [rng.choice(rng.choice(sources)) for _ in range(rng.randint(0, 2))]
    return "".join(tokens)


def with_a_wrong_word(text, rng):
    """Replace a word with another of about its length, so that the damage gets past the reader's syntax."""
    word = rng.choice(list(re.finditer(r"\w+", text)))
    others = [other for other in re.findall(r"\w+", text) if abs(len(other) - len(word[0])) <= 1]
    return text[: word.start()] + rng.choice(others) + text[word.end() :]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_undamaged_input_gives_its_result(result_of, case):
    assert result_of(case, case.text) == case.expected


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_spacing_and_comments_change_nothing(result_of, case):
    rng = random.Random(0)
    for text in [padded(case, rng) for _ in range(20)]:
        assert result_of(case, text) == case.expected, text


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_damage_gives_a_result_or_one_line(result_of, case):
    rng = random.Random(0)
    mutants = {rng.choice([scrambled, with_a_wrong_word])(case.text, rng) for _ in range(MUTANTS)} - {
        case.text
    }
    errors = []
    for text in sorted(mutants):
        try:
            result_of(case, text)
        except InputError as error:
            errors.append(str(error))
        except Exception as error:
            error.add_note(f"The mutant was {text!r}.")
            raise
    assert [error for error in errors if len(error.splitlines()) != 1] == []
    assert LEAST_SHARE <= len(errors) / len(mutants) <= 1 - LEAST_SHARE

"""Damaged grammars, models and formulas give a result or one line of error."""

import re
from contextlib import contextmanager
from itertools import islice

import pytest
from helpers import POND
from hypothesis import example, given, settings
from hypothesis import strategies as st

from wordkin import InputError, read_term, read_world

MOST_RESULTS = 30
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
GRAMMARS = {
    "cfg": ("%start S\nS -> A \\\n  B | 'a'\nA -> 'a' |\nB -> \"b\" # a word\n", "a b"),
    "fcfg": ((POND / "pond.fcfg").read_text(), "which goldfish that Otto sees swim"),
    "values": (
        "S[SEM={?a + ?b}, A=(1)[P=?a], B->(1)] -> N[SEM=?a, +F] N[SEM=?b]/?x\n"
        "N[SEM=(a, <f(@x)>, [K=?z]), G=?z] -> 'n'\nN[SEM=(?a + 'b')]/N -> 'n'",
        "n n",
    ),
    "tag": ((POND / "pond.tag").read_text(), "Gilly allegedly kicked the red bucket"),
    "ccg": ((POND / "pond.ccg").read_text(), "Gilly swallowed and Otto sees a goldfish"),
}
FORMULA = r'\y.all x.(heron(x) & -(x = y) -> ∃z.(see(x,z) ∨ exists(swim, near(z)) <-> swim("fish2")))'


@st.composite
def damaged(draw, text):
    tokens = re.findall(r"\??\w+|.", text, re.DOTALL)
    pieces = st.lists(st.sampled_from(SCRAPS) | st.sampled_from(tuple(tokens)), max_size=2)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(tokens)))
        tokens[start : start + draw(st.sampled_from([0, 1, 1, 2, len(text)]))] = draw(pieces)
    return "".join(tokens)


@contextmanager
def at_worst_one_line():
    try:
        yield
    except InputError as error:
        assert len(str(error).splitlines()) == 1  # noqa: PT017


@pytest.mark.parametrize("kind", GRAMMARS)
@given(data=st.data())
@settings(max_examples=100)
def test_grammars(grammar, kind, data):
    text, sentence = GRAMMARS[kind]
    with at_worst_one_line():
        forest = grammar(data.draw(damaged(text))).parse(sentence.split())
        trees = list(islice(forest.trees(), MOST_RESULTS))
        assert all(tree.words == sentence.split() for tree in trees)
        if forest.count <= MOST_RESULTS:
            assert set(forest.meanings()) == {tree.meaning for tree in trees} - {None}


@given(text=damaged((POND / "pond.val").read_text()))
def test_valuations(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "damaged.val").write_text(text, encoding="utf-8")
    with at_worst_one_line():
        read_world(path).check(FORMULA)


@given(text=damaged('sep=,\na,b\n"c, d",e\nb,a\n'), header=st.sampled_from([None, True, False]))
def test_tables(tmp_path_factory, text, header):
    (folder := tmp_path_factory.getbasetemp() / "damaged-tables").mkdir(exist_ok=True)
    (folder / "see.csv").write_text(text, encoding="utf-8")
    with at_worst_one_line():
        read_world(folder, header=header).check("see")


@given(damaged(FORMULA))
@example(FORMULA)
@settings(max_examples=200)
def test_formulas(text):
    with at_worst_one_line():
        term = read_term(text)
        assert read_term(str(term)) == term
        read_world(POND / "pond.val").check(term)
        term.type()

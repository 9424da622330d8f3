"""Models, grammars and sentences as people have them: the right result, or a refusal with its cure."""

import json
import logging
import unicodedata
from functools import partial
from itertools import product

import pytest
from helpers import CASES, POND, fail, succeed

from wordkin import InputError, World, read_grammar, read_term, read_world

FORMS = [partial(unicodedata.normalize, form) for form in ("NFC", "NFD")]
GRAMMARS = {
    "fcfg": "S[SEM=<?v(?n)>] -> Név[SEM=?n] V[SEM=?v]\nNév[SEM=<zoé>] -> 'Zoé'\nV[SEM=<ül>] -> 'ül'\n",
    "tag": "(S Név?x (V 'ül')) {ül(?x)}\n(Név 'Zoé') {zoé}\n",
    "ccg": ":- S, Név\nZoé => Név {zoé}\nül => S\\Név {ül}\n",
}


@pytest.mark.parametrize("title", ["Who sees whom\n", "Who sees whom,\n,\n", "Survey\nof May\n\n"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_title_above_a_wider_header_is_left_out(file, tmp_path, title, separator):
    file(f"{title}seer,seen\nAnn,Bob\nBob,Eve\n".replace(",", separator), "see.csv")
    assert read_world(tmp_path, header=True).check("see") == {("Ann", "Bob"), ("Bob", "Eve")}


@pytest.mark.parametrize(
    "text",
    [
        "People\nname\nAnn\nBob\n",
        "People\nTall\nAnn\nBob\n",
        "Tall pupils\npupil\nAnn\nBob\n",
        "Pupils\n\npupil\nAnn\nBob\n",
        "---\npupil\nAnn\nBob\n",
        "Exported:,May\npupil,height\nAnn,2\n",
    ],
)
def test_a_title_as_wide_as_the_header_is_refused(file, tmp_path, text):
    file(text, "tall.csv")
    with pytest.raises(InputError, match=r"tall.csv:1: .* looks like a title.*`as_is=True`"):
        read_world(tmp_path, header=True)
    assert "Ann" in read_world(tmp_path, header=True, as_is=True).entities


@pytest.mark.parametrize(
    "text", ["Full name\nAnn Lee\nBob\n", "pupil\n\nAnn Lee\n\nBob\n", "name\n\nAnn Lee\nBob\n"]
)
def test_a_header_is_not_taken_for_a_title(file, tmp_path, text):
    file(text, "tall.csv")
    assert read_world(tmp_path, header=True).check("tall") == {"Ann Lee", "Bob"}


def test_both_commands_insist(file, tmp_path):
    file("Herons\nname\ngilly\n", "swim.csv")
    for arguments in (
        ["check", tmp_path, "swim(gilly)"],
        ["parse", POND / "pond.fcfg", "-s", "Gilly swims", "--model", tmp_path],
    ):
        assert "looks like a title" in fail("meaning", *arguments, "--header")
        assert succeed("meaning", *arguments, "--header", "--as-is").stdout.endswith(b"true\n")


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("header", ["seer,seen\n", ""])
def test_a_row_with_an_empty_cell_gives_no_fact(file, tmp_path, caplog, separator, header):
    caplog.set_level(logging.INFO, "wordkin")
    file(f"{header}Eve,\nAnn,Bob\n,Joe\nSam,\n".replace(",", separator), "see.csv")
    world = read_world(tmp_path, header=bool(header))
    assert (world.check("see"), world.entities) == ({("Ann", "Bob")}, {"Ann", "Bob"})
    assert "left out 3 rows with an empty cell" in caplog.text


@pytest.mark.parametrize("kind", GRAMMARS)
def test_accents_in_either_form(file, kind):
    for of_grammar, of_sentence, of_model in product(FORMS, repeat=3):
        words = of_sentence("Zoé ül").split()
        forest = read_grammar(file(of_grammar(GRAMMARS[kind]))).parse(words)
        (meaning,) = forest.meanings()
        assert (str(meaning), next(forest.trees()).words) == ("ül(zoé)", words)
        world = read_world(file(of_model("zoé => Zoé\nül => {Zoé}\n"), "val"))
        assert world.check(meaning) is True
        assert world.check(of_sentence(r"\x.(ül(x) & x = Zoé)")) == {of_model("Zoé")}


def test_one_entity_in_two_forms(file, tmp_path):
    composed, decomposed = FORMS
    assert read_term(decomposed("zoé ≠ éva")) == read_term("zoé != éva")
    world = World({"sit": ["Zoé"], "nap": [decomposed("Zoé")]})
    assert world.check(r"\x.(sit(x) & nap(x))") == {"Zoé"}
    with pytest.raises(InputError, match="defined twice"):
        World({composed("ül"): ["a"], decomposed("ül"): ["b"]})
    file("Zoé\n", decomposed("ül.csv"))
    assert read_world(tmp_path, header=False).check("ül") == {"Zoé"}


def test_the_command_writes_the_sentence_back_as_it_came(file):
    sentence = FORMS[1]("Zoé ül")
    found = json.loads(succeed("meaning", "parse", file(GRAMMARS["fcfg"]), "-s", sentence, "--json").stdout)
    assert (found["words"], found["meanings"]) == (sentence.split(), ["ül(zoé)"])


@pytest.mark.parametrize(
    "rule", ["S[SEM=<{}>] -> 'a'", "(S 'a') {{{}}}", ":- S\na => S {{{}}}"], ids=["fcfg", "tag", "ccg"]
)
def test_a_binder_that_ends_too_soon_is_refused(file, rule):
    path = file(rule.format("all x.dog(x) -> bark(x)"))
    with pytest.raises(InputError, match=r"x is used outside its binder.*brackets.*`as_is=True`"):
        read_grammar(path)
    (meaning,) = read_grammar(path, as_is=True).parse(["a"]).meanings()
    assert meaning.free_variables == ["x"]


def test_a_sentence_without_a_meaning_is_refused(file):
    arguments = "meaning", "parse", file("S -> A[SEM=?a]\nA[SEM=<ann>] -> 'a'"), "-s", "a"
    assert "its top rule gives no meaning" in fail(*arguments)
    assert succeed(*arguments, "--as-is").stdout == b""


def test_sentences_must_be_plain_text():
    arguments = "meaning", "parse", POND / "pond.fcfg", CASES / "docs.jsonl", "--count"
    assert "JSON" in fail(*arguments)
    assert set(succeed(*arguments, "--as-is").stdout.split()) == {b"0"}

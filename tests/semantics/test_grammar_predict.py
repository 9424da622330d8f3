"""`Grammar.predict`, the command that shares its code, and what results show of themselves."""

import json
import pickle
import subprocess
import sys

import pytest
from helpers import POND, run, succeed

from wordkin import InputError, OutputError, copy_example_grammars, read_grammar, read_term, read_world

LINES = ["who swims", "", "who swim", "Otto sees a goldfish near a rock near Otto"]
SENTENCES = [line.split() for line in LINES]


@pytest.fixture(scope="module")
def pond():
    return read_grammar(POND / "pond.fcfg")


def test_each_sentence_gets_a_forest_in_order(pond):
    forests = pond.predict(iter(SENTENCES))
    assert [forest.count for forest in forests] == [1, 0, 0, 2]
    assert list(forests[0].meanings()) == [read_term(r"\x.swim(x)")]
    assert pond.predict([]) == []


def test_words_in_memory_may_be_lowercased_and_tokenized(grammar):
    parser = grammar("S -> 'go' '!'")
    assert not parser.predict([["Go!"]])[0]
    assert parser.predict([["Go!"]], lowercase=True, tokenize=True)[0]


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"count": True}, ["--count"]),
        ({"trees": True, "unicode": True, "limit": 1}, ["--trees", "--unicode", "--limit", 1]),
        ({"json": True, "model": POND / "pond.val"}, ["--json", "--model", POND / "pond.val"]),
    ],
)
def test_it_writes_what_the_command_does(pond, file, tmp_path, options, flags):
    text, output = file("\n".join(LINES)), tmp_path / "output"
    expected = succeed("meaning", "parse", POND / "pond.fcfg", text, *flags).stdout
    for sentences in text, [text], SENTENCES:
        assert pond.predict(sentences, output, **options) == 2
        assert output.read_bytes() == expected
        output.unlink()


def test_a_model_may_be_in_memory(pond, tmp_path):
    pond.predict([["who", "swims"]], tmp_path / "output", model=read_world(POND / "pond.val"))
    assert (tmp_path / "output").read_text() == "\\x.swim(x)\t{fish2, fish3}\n"


def test_control_characters_are_spelled_out(grammar, tmp_path):
    grammar("S -> '\x1b'").predict([["\x1b"]], tmp_path / "output")
    assert (tmp_path / "output").read_text() == "(S \\x1b)\n"


@pytest.mark.parametrize(
    ("sentences", "options", "message"),
    [
        ("who swims", {}, r"list of words.*line.split\(\).*`output`"),
        (["who", "swims"], {}, "list of words"),
        ([[1, 2]], {}, "list of words"),
        ([None], {}, "list of words"),
        (None, {}, "list of sentences"),
        ([["who"], ["who"] * 5001], {}, "sentence 2: .*limit"),
        (SENTENCES, {"trees": True}, "`trees` says what to write, so it needs `output`"),
        (["who swims"], {"output": "out"}, "no such file.*list of words"),
        (SENTENCES, {"output": "out", "limit": 0}, "`limit` must be a whole number"),
        (SENTENCES, {"output": "out", "count": True, "trees": True}, "`count` gives only numbers"),
        (SENTENCES, {"output": "out", "model": {"swim": ["a"]}}, "`model` must be a World or a path"),
    ],
)
def test_a_call_of_the_wrong_form_gets_its_cure(pond, tmp_path, monkeypatch, sentences, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        pond.predict(sentences, **options)
    assert not list(tmp_path.iterdir())


def test_the_output_never_replaces_an_input(pond, file):
    text, model = file("who swims\n"), file("swim => {a}\n", "model")
    for output in text, model:
        with pytest.raises(OutputError, match="also an input"):
            pond.predict(text, output, model=model)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["-s", "a", "-s", "b"], 0, "sentence 2: no parse"),
        (["-s", "b", "-s", ""], 1, "sentence 1: no parse"),
        (["-s", ""], 0, ""),
        (["-s", "b", "--count"], 0, "no parse"),
        (["-s", "a a a", "--limit", 1], 0, "Raise --limit for more"),
        (["-s", "a", "--limit", 0], 2, "--limit must be"),
        (["-s", "a", "--count", "--trees"], 2, "--count gives only numbers, so drop --trees and --model"),
        (["-s", "a", "--model", POND / "pond.val"], 2, "no meanings to check, so drop --model"),
    ],
)
def test_the_status_of_the_command(file, flags, status, message):
    result = run("meaning", "parse", file("S -> S S | 'a'"), *flags)
    assert result.returncode == status
    assert message in result.stderr


def test_given_sentences_come_before_files(file):
    output = succeed(
        "meaning", "parse", POND / "pond.fcfg", file("Otto swims"), "-s", "who swims", "--json"
    ).stdout
    assert [json.loads(line)["words"][0] for line in output.splitlines()] == ["who", "Otto"]


def test_reprs_are_useful_and_short(grammar):
    parser = grammar("S -> S S | 'a'")
    assert repr(parser) == "<Grammar: context-free, 1 word, without meanings>"
    assert repr(parser.parse(["a"] * 3)) == "<Forest: 2 parses>"
    assert repr(parser.parse(["b"])) == "<Forest: no parse: the grammar lacks 'b'.>"
    assert repr(next(parser.parse(["a"]).trees())) == "<Tree (S a)>"
    huge, endless = parser.parse(["a"] * 50), grammar("S -> S | 'a'").parse(["a"])
    assert repr(huge) == "<Forest: very many parses>"
    assert repr(endless) == "<Forest: infinitely many parses>"
    assert len(repr(next(huge.trees()))) < 320


@pytest.mark.parametrize("kind", ["tag", "ccg"])
def test_a_grammar_of_terms_survives_pickling(kind):
    parser = pickle.loads(pickle.dumps(read_grammar(POND / f"pond.{kind}")))
    assert list(parser.parse(["Gilly", "swims"]).meanings()) == [read_term("swim(gilly)")]


def test_the_examples_never_replace_an_edited_copy(tmp_path):
    copy_example_grammars(tmp_path)
    copy_example_grammars(tmp_path)
    assert (tmp_path / "pond.val").read_bytes() == (POND / "pond.val").read_bytes()
    (tmp_path / "pond.val").write_text("mine => me")
    with pytest.raises(OutputError, match="would be overwritten"):
        copy_example_grammars(tmp_path)
    assert (tmp_path / "pond.val").read_text() == "mine => me"


def test_no_kernel_is_loaded(file, tmp_path):
    file("otto\n", "swim.csv")
    code = """if True:
        import sys, wordkin
        grammar, text, model = sys.argv[1:]
        wordkin.read_grammar(grammar).predict(text, "-", model=model, header=False, tokenize=True)
        assert "wordkin.kernels" not in sys.modules
    """
    command = [sys.executable, "-c", code, POND / "pond.fcfg", file("Otto swims"), tmp_path]
    assert subprocess.check_output(command) == b"swim(otto)\ttrue\n"

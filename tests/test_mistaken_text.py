"""Text that is of the wrong kind, or is spelled unlike the model or the classes that it is given to."""

import pytest
from helpers import BASE, CASES, MESSY, fail, succeed

import wordkin

CLASSES = MESSY / "init.tsv"
COMMANDS = [
    "count TEXT -o OUT",
    "cluster TEXT -c 2",
    "classes apply CLASSES TEXT",
    "classes extend CLASSES TEXT",
    "classes cut CLASSES TEXT -c 2",
    "classes score CLASSES TEXT",
    "classes score CLASSES BASE --heldout TEXT",
    "classes report CLASSES TEXT -o OUT",
    "vectors build TEXT",
    "vectors build TEXT --window 2",
    "lm train TEXT -o OUT",
    "lm train BASE --dev TEXT -o OUT",
    "lm predict MODEL TEXT",
    "lm eval MODEL TEXT",
]


@pytest.fixture
def arguments(tmp_path):
    def arguments(command, text):
        wordkin.train_lm(BASE).save(model := tmp_path / "model.arpa")
        files = {"TEXT": text, "BASE": BASE, "CLASSES": CLASSES, "MODEL": model, "OUT": tmp_path / "out"}
        return [files.get(word, word) for word in command.split()]

    return arguments


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_refuses_json_lines_and_can_be_told_to_read_them(command, arguments, file):
    given = arguments(command, file('{"text": " the cat naps here "}\n' * 3))
    line = fail(*given)
    assert "JSON" in line
    assert "--as-is" in line
    succeed(*given, "--as-is")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("docs.jsonl", "JSON"), ("preamble.arpa", "ARPA"), ("reviews.csv", "CSV"), ("zh3.txt", "no spaces")],
)
def test_other_kinds_of_file_are_refused_by_name(name, cause):
    with pytest.raises(wordkin.InputError, match=f"{name}: .*{cause}.*--as-is"):
        wordkin.count(CASES / name)
    assert wordkin.count(CASES / name, as_is=True).tokens == len((CASES / name).read_bytes().split())

"""The library names an option as Python does, and the command line as its flag."""

import ast
import re
from pathlib import Path

import pytest
from helpers import BASE, fail

import wordkin
from wordkin.cli.flags import with_flags
from wordkin.core.options import declarations_in
from wordkin.tagging.options import TaggerTrainingOptions

SOURCE = Path(wordkin.__file__).parent


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Raise `min_count`.", "Raise --min-count."),
        ("Pass `header=True` or `header=False`.", "Pass --header or --no-header."),
        ("`model='hmm'` takes no `templates`.", "--model hmm takes no --template."),
        ("The words' column isn't `word_column=2`.", "The words' column isn't --word-column 2."),
        ("Run `dask worker ADDRESS`.", "Run `dask worker ADDRESS`."),
        (
            "Found 'a `seed`' and \"it's `dev`\". Give `seed`.",
            "Found 'a `seed`' and \"it's `dev`\". Give --seed.",
        ),
    ],
)
def test_options_become_flags_and_quoted_text_stays(message, expected):
    assert with_flags(message, declarations_in(TaggerTrainingOptions)) == expected


def test_one_fault_in_both_spellings():
    with pytest.raises(wordkin.InputError, match="no word reaches `min_count=99`"):
        wordkin.count(BASE, min_count=99)
    assert "no word reaches --min-count 99" in fail("cluster", BASE, "--min-count", 99)


def strings_in(path):
    """Yield a module's strings, apart from docstrings and the flags that options declare."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    passed_over = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == "flags":
            passed_over.update(ast.walk(node))
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in passed_over)
    return (node.value for node in constants if isinstance(node.value, str))


def test_no_message_of_the_library_has_a_flag():
    library = [path for path in SOURCE.rglob("*.py") if path.parent.name not in ("cli", "compat")]
    found = [text for path in library for text in strings_in(path) if re.search(r"(?<!\S)--[a-z]", text)]
    assert found == ["this is IRSTLM's own format. Convert it with compile-lm --text yes."]

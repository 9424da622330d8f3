"""The manual's examples run in order, among the files that they name, and print what is shown."""

import doctest
import io
import logging
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from forking import forking_wordkin
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These set up, test or benchmark the project. `.ci/run` covers the make targets.
NOT_EXAMPLES = ("make ", "pip install", ".venv/bin/python benchmarks/")
# A block of text straight after an example is its standard output, in which ... stands for anything.
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)


def examples(page):
    return [
        example for example in EXAMPLE.findall(page.read_text()) if not example[1].startswith(NOT_EXAMPLES)
    ]


def shell_output(code):
    path = [forking_wordkin().parent, Path(sys.executable).parent, os.environ["PATH"]]
    environment = {**os.environ, "PATH": os.pathsep.join(map(str, path))}
    command = ["bash", "-eo", "pipefail", "-c", code]
    result = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def python_output(code, names):
    with redirect_stdout(io.StringIO()) as output:
        exec(code, names)
    return output.getvalue()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
@pytest.mark.usefixtures("among_example_files")
def test_examples_print_what_is_shown(page, monkeypatch):
    monkeypatch.setattr("logging.root.level", logging.WARNING)  # An example may set it.
    names = {}
    for language, code, shown in examples(page):
        printed = shell_output(code) if language == "sh" else python_output(code, names)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown or doctest.OutputChecker().check_output(shown, printed, flags), f"{code}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)

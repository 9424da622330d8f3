"""The manual's examples run, in order, in a folder that has the files they name."""

import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import BASE, ROOT, planted_text, write_text

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These set up, test or benchmark the project. `.ci/run` covers the make targets.
NOT_EXAMPLES = ("make ", "pip install", ".venv/bin/python benchmarks/")


def examples(page):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in blocks if not code.startswith(NOT_EXAMPLES)]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    sentences = [*planted_text(30, 12, 500), *[["on", "Monday"], ["on", "Friday"]] * 5]
    for name in "corpus.txt", "dev.txt":
        text = write_text(tmp_path / name, sentences).read_bytes()
    for name in "part1.txt.gz", "part2.txt.gz":
        (tmp_path / name).write_bytes(gzip.compress(text + BASE.read_bytes()))
    (tmp_path / "treebank.conllu").write_text("1\tMonday\t_\tPROPN\t_\t_\t0\troot\t_\t_\n")
    (tmp_path / "entities.tsv").write_text("on\tO\nMonday\tB-DATE\n\nAnn\tB-PER\nLee\tI-PER\n\n" * 3)
    (tmp_path / "reviews.tsv").write_text("good\tA fine film.\nbad\tFar too long.\n")
    (tmp_path / "tickets.csv").write_text('queue,body\nsales,"A quote, please"\nsupport,It broke\n')
    for name in "corpus.bitext", "test.bitext":
        (tmp_path / name).write_text("the fox ||| a róka\nthe cat ||| a macska\nfox ||| róka\n")
    (tmp_path / "test.gold").write_text("0-0 1-1\n0?0 1-1\n0-0\n")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    shell = "".join(code for language, code in examples(page) if language == "sh")
    python = "".join(code for language, code in examples(page) if language == "python")
    for command in ["bash", "-eo", "pipefail", "-c", shell], [sys.executable, "-c", python]:
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)

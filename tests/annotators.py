"""A small annotator that several test files share, and ways to check its output."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from helpers import ROOT

import wordkin

EXAMPLES = ROOT / "docs" / "examples"
TREES, NAMES, STORY = (EXAMPLES / name for name in ("trees.conllu", "names.tsv", "story.txt"))
# Its words hold spaces, and its multiword token is not spelled by its words.
NEW_YORK = """# sent_id = {0}
# text = New York sees du dog.
1	New York	New York	PROPN	NNP	Number=Sing	2	nsubj	_	_
2	sees	see	VERB	VBZ	Number=Sing|Person=3	0	root	_	_
3-4	du	_	_	_	_	_	_	_	_
3	de	de	ADP	IN	_	5	case	_	_
4	le	le	DET	DT	Definite=Def	5	det	_	_
5	dog	dog	NOUN	NN	Number=Sing	2	obl:arg	_	SpaceAfter=No
6	.	.	PUNCT	.	_	2	punct	_	_

"""
TREEBANK = TREES.read_text() + "".join(NEW_YORK.format(f"ny{number}") for number in range(6))


@cache
def small_annotator():
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "treebank").write_text(TREEBANK)
        return wordkin.train_annotator(path, entities=NAMES)


def unescaped(value):
    named = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
    return re.sub(r"\\(u....|.)", lambda match: named.get(match[1]) or chr(int(match[1][1:], 16)), value)


def text_of_conllu(conllu):
    """Rebuild a text by the rules of Universal Dependencies, with none of the package's code."""
    text, covered = "", 0
    for row in (line.split("\t") for line in conllu.split("\n") if not line.startswith("#")):
        if len(row) == 1:
            covered = 0
        elif int(row[0].split("-")[0]) > covered:
            covered = int(row[0].split("-")[-1])
            misc = {
                key: unescaped(value) for key, _, value in (each.partition("=") for each in row[9].split("|"))
            }
            after = misc.get("SpacesAfter", "" if "SpaceAfter" in misc else " ")
            text += misc.get("SpacesBefore", "") + misc.get("SpacesInToken", row[1]) + after
    return text


def validate(path):
    pytest.importorskip("udtools", reason="it is in the 'peers' extra")
    command = [sys.executable, "-m", "udtools.cli", "--lang", "en", "--level", "2", path]
    report = subprocess.run(command, capture_output=True, text=True).stderr
    assert "PASSED" in report, report

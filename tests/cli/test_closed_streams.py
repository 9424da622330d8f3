"""Commands that start with standard input, output or error closed."""

import os
import subprocess
import sys

import pytest
from helpers import BASE, MESSY, POND, ROOT, WORDKIN, succeed

import wordkin

STORED = ROOT / "tests" / "data" / "formats"
TAG = ["tag", "predict", STORED / "tagger-crf-v1.model"]
READERS = {
    "tag": TAG,
    "parse": ["parse", "predict", STORED / "parser-v1.model"],
    "annotate": ["annotate", "predict", STORED / "annotator-v2.model"],
    "tokenize": ["tokenize"],
    "classify": ["classify", "predict", STORED / "classifier-nb-v1.model"],
    "lm": ["lm", "predict", STORED / "lm-v1.model"],
    "align": ["align", "predict", STORED / "aligner-hmm-v1.model"],
    "classes": ["classes", "apply", MESSY / "init.tsv"],
    "cluster": ["cluster", "-"],
    "meaning": ["meaning", "parse", min(POND.rglob("*.*cfg"))],
    "clustercat": ["compat", "clustercat", "-q"],
}
WRITERS = {
    "tag": [*TAG, BASE],
    "count": ["count", BASE, "-o", "-"],
    "sample": ["lm", "sample", STORED / "lm-v1.model"],
    "show": ["classes", "show", MESSY / "init.tsv"],
    "help": ["tag", "--help"],
    "version": ["--version"],
    "compat help": ["compat", "mkcls", "--help"],
}


def closing(redirections, *arguments, program=WORDKIN):
    command = ["sh", "-c", f'exec "$@" {redirections}', "sh", *program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("name", READERS)
def test_no_input(name):
    result = closing("<&-", *READERS[name])
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "wordkin: standard input: it is closed. Name a file, or pipe the input in.\n"


@pytest.mark.parametrize("name", WRITERS)
def test_no_output(name):
    result = closing(">&-", *WRITERS[name])
    assert result.returncode == 1
    assert result.stderr == "wordkin: standard output: it is closed. Redirect it to a file or a pipe.\n"


@pytest.mark.parametrize(
    ("redirection", "arguments"), [("<&-", ["/dev/stdin"]), (">&-", [BASE, "-o", "/dev/stdout"])]
)
def test_a_closed_stream_fails_by_its_path_too(redirection, arguments):
    result = closing(redirection, *TAG, *arguments, "--quiet")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith(f"wordkin: {arguments[-1]}: cannot ")


def test_with_no_standard_error_the_output_holds_results_alone():
    result = closing("2>&-", "cluster", BASE, "-c", 4)
    assert (result.returncode, result.stdout) == (0, succeed("cluster", BASE, "-c", 4).stdout.decode())
    result = closing("2>&-", "cluster", "missing")
    assert (result.returncode, result.stdout) == (1, "")


def test_commands_on_files_need_no_streams(tmp_path):
    assert closing("<&- >&- 2>&-", *TAG, BASE, "-o", tmp_path / "tagged").returncode == 0
    assert (tmp_path / "tagged").read_bytes() == succeed(*TAG, BASE).stdout
    clustercat = "compat", "clustercat", "-c", 6, "--in", BASE, "--out", tmp_path / "classes"
    assert closing("<&- >&- 2>&-", *clustercat).returncode == 0
    assert "cat" in wordkin.read_classes(tmp_path / "classes")


def test_no_file_gets_a_standard_descriptor():
    """A library that wrote to descriptor 1 or 2 would otherwise write into that file."""
    probe = f"app.run = lambda _: os.open({os.devnull!r}, os.O_RDONLY)"
    code = (
        f"import os; from wordkin.cli import app, main; {probe}; main._watch_for_signals = bool; main.main()"
    )
    assert closing("<&- >&- 2>&-", program=[sys.executable, "-c", code]).returncode == 3


def test_python_gets_the_same_errors(monkeypatch):
    classes = wordkin.read_classes(MESSY / "init.tsv")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", None)
        patch.setattr(sys, "stdout", None)
        with pytest.raises(wordkin.InputError, match="standard input: it is closed"):
            wordkin.count("-")
        with pytest.raises(wordkin.OutputError, match="standard output: it is closed"):
            classes.save("-")

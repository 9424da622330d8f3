import contextlib
import json
import os
import pty
import re
import shlex
import subprocess

import click
import pytest
from helpers import BASE, MESSY, WORDKIN, fail, run, succeed

import wordkin
from wordkin.cli.app import app

CLASSES = MESSY / "init.tsv"


def commands_under(group, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands_under(command, (*path, name))
        else:
            yield " ".join([*path, name])


@pytest.mark.parametrize("command", list(commands_under(app)))
def test_help_has_an_example_and_loads_nothing_heavy(command):
    result = succeed(*command.split(), "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert f"  wordkin {command} ".encode() in result.stdout.split(b"Example:")[1]
    assert not re.search(rb"[{}`]|<list", result.stdout.splitlines()[0])
    assert "click" in result.stderr
    assert "numpy" not in result.stderr


def test_meaning_starts_without_numpy_or_lark(file):
    grammar, sentences = file("S -> 'a' [1.0]\n", "grammar.pcfg"), file("a\n")
    result = succeed("meaning", "parse", grammar, sentences, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "wordkin.semantics" in result.stderr
    assert "lark" not in result.stderr
    assert "numpy" not in result.stderr


def test_version():
    assert succeed("--version").stdout.decode() == f"wordkin {wordkin.__version__}\n"


def test_every_public_name_loads():
    assert [getattr(wordkin, name).__name__ for name in wordkin.__all__] == wordkin.__all__


def test_usage_errors_are_one_line():
    assert "wordkin cluster --help" in fail("cluster", BASE, "--clases", 4)
    assert "--effort" in fail("cluster", BASE, "--effort", "most")
    assert "needs -o" in fail("cluster", BASE, "--json")


def test_the_summary(tmp_path):
    result = succeed(
        "cluster", MESSY / "rare.txt", "-c", 4, "--min-count", 2, "-o", tmp_path / "out", "--json"
    )
    figures = json.loads(result.stdout)
    assert (figures["classes"], figures["words"], figures["rare_words"]) == (4, 9, 1)
    for part in (
        "output: 1 word (1 token)",
        str(tmp_path / "out"),
        f"{figures['perplexity']:.6g}",
        ": cat dog fox",
    ):
        assert part in result.stderr
    assert succeed("cluster", BASE, "--quiet").stderr == ""


def test_counts_through_a_file_and_a_pipe(tmp_path):
    (text := tmp_path / "raw.txt").write_text("The cat naps.\nA dog, the fox!\n")
    direct = succeed("cluster", text, "-c", 3, "--lowercase", "--tokenize").stdout
    saved = succeed("count", text, "--lowercase", "--tokenize", "-o", tmp_path / "counts", "--json")
    assert json.loads(saved.stdout)["tokens"] == 10
    assert succeed("cluster", tmp_path / "counts", "-c", 3).stdout == direct
    piped = succeed("count", text, "--lowercase", "--tokenize", "-o", "-").stdout
    assert succeed("cluster", "-", "-c", 3, stdin=piped).stdout == direct


def test_score():
    assert b"training perplexity  1.89\n" in succeed("classes", "score", CLASSES, BASE).stdout
    figures = json.loads(succeed("classes", "score", CLASSES, BASE, "--heldout", BASE, "--json").stdout)
    assert list(figures) == ["classes", "unlisted", "perplexity", "mutual_information", "heldout_perplexity"]


def test_a_class_file_has_its_own_encoding(tmp_path):
    (classes := tmp_path / "classes").write_bytes("the\t0\ncafé\t1\n".encode("latin-1"))
    assert "--classes-encoding" in fail("classes", "score", classes, BASE, "--encoding", "latin-1")
    succeed("cluster", BASE, "--init", classes, "--classes-encoding", "latin-1")


def test_show():
    assert succeed("classes", "show", CLASSES, "--top", 2).stdout.splitlines()[1] == b"1: cat dog (+1 more)"
    assert succeed("classes", "show", CLASSES, "dog").stdout == b"1: cat dog fox\n"
    assert json.loads(succeed("classes", "show", CLASSES, "a", "--json").stdout) == {"0": ["the", "a"]}
    missing = run("classes", "show", CLASSES, "Dog")
    assert missing.returncode == 1
    assert "does not list 'Dog'. Try 'dog'." in missing.stderr


def test_words_cannot_command_the_terminal(tmp_path):
    result = succeed("cluster", "-", "-c", 2, "-o", tmp_path / "out", stdin=b"\x1b[2J [red]b\n")
    shown = succeed("classes", "show", tmp_path / "out").stdout.decode()
    assert "\\x1b[2J" in result.stderr
    assert shown == "0: \\x1b[2J\n1: [red]b\n"
    assert "\x1b[2J" in wordkin.read_classes(tmp_path / "out")


def test_a_terminal_gets_a_bar(tmp_path):
    ours, theirs = pty.openpty()
    command = [*WORDKIN, "cluster", BASE, "-c", "4", "--effort", "best", "-o", tmp_path / "out"]
    screen = b""
    with subprocess.Popen(command, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while output := os.read(ours, 4096):
                screen += output
    os.close(ours)
    assert process.returncode == 0
    assert b"#." in screen
    assert b" left, perplexity " in screen


def test_the_commands_that_the_demo_prints_repeat_it(tmp_path):
    shown = succeed("demo", tmp_path / "demo").stdout.decode()
    kept = wordkin.read_classes(tmp_path / "demo" / "wordkin-demo.tsv")
    assert kept["can"] == kept["may"] != kept["the"]
    assert " ".join(kept.members[kept["can"]][:8]) in shown
    (tmp_path / "demo" / "wordkin-demo.txt").rename(tmp_path / "my-text.txt")
    for command in shown.splitlines()[-2:]:
        program, *arguments = shlex.split(command)
        assert program == "wordkin"
        succeed(*arguments, cwd=tmp_path)
    assert wordkin.read_classes(tmp_path / "classes.tsv") == kept

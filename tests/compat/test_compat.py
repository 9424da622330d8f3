"""What all the stand-in commands promise, and their launchers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from compat_helpers import BYTE_GROUPS, names_in, put, rows
from helpers import BASE, CASES, MESSY, groups

import wordkin

# Each lacks only the name of its text.
COMMANDS = {
    "mkcls": ["mkcls", "-c4", "-Vout", "-p"],
    "wcluster": ["wcluster", "--c", 4, "--paths", "out", "--text"],
    "clustercat": ["clustercat", "-c", 6, "--min-count", 1, "--out", "out", "--in"],
}
MARKERS = {b"<s>", b"</s>", b"<unk>"}
each_program = pytest.mark.parametrize("program", COMMANDS)


def listed(program):
    """Each row's word and class."""
    return [(row[1], row[0]) if program == "wcluster" else (row[0], row[1]) for row in rows("out")]


@each_program
def test_layout_makes_no_difference(compat, program):
    compat(*COMMANDS[program], BASE)
    expected = rows("out")
    assert groups({word: label for word, label in listed(program) if word not in MARKERS}) == BYTE_GROUPS
    for name in (
        "crlf.txt",
        "cr_only.txt",
        "blank_lines.txt",
        "spaces_tabs.txt",
        "formfeed.txt",
        "base.txt.gz",
    ):
        compat(*COMMANDS[program], MESSY / name)
        assert rows("out") == expected


@each_program
@pytest.mark.parametrize("name", ["docs.jsonl", "hash.conllu", "reviews.csv"])
def test_any_file_is_text(compat, program, name):
    compat(*COMMANDS[program], CASES / name)
    assert {word for word, _ in listed(program)} - MARKERS == set((CASES / name).read_bytes().split())


@each_program
@pytest.mark.parametrize(
    "name",
    [
        "bom",
        "dollar",
        "latin1",
        "markers",
        "nbsp",
        "non_ascii",
        "numbers",
        "one_type",
        "one_word",
        "punct_tokens",
        "url_91_bytes",
    ],
)
def test_every_word_is_listed_once_and_reads_back(compat, program, name):
    compat(*COMMANDS[program], text := MESSY / f"{name}.txt")
    words = set(text.read_bytes().split()) | (MARKERS if program == "clustercat" else set())
    assert sorted(word for word, _ in listed(program)) == sorted(words)
    for encoding in {"latin-1", "latin-1" if name == "latin1" else "utf-8"}:
        classes = wordkin.read_classes("out", encoding=encoding)
        for word, label in listed(program):
            spelling = word.decode(encoding)
            if program != "wcluster":  # The other two start a line with the word, where a BOM is dropped.
                spelling = spelling.removeprefix("\ufeff")
            assert classes.label(classes[spelling]) == label.decode()


@each_program
def test_any_bytes_pass_through(compat, program):
    words = [b"$#$", *(b"%c" % byte * 2 for byte in range(256) if not bytes([byte]).isspace())]
    compat(*COMMANDS[program], put("text", b" ".join(words)))
    assert sorted(word for word, _ in listed(program) if word not in MARKERS) == sorted(words)
    assert {word.encode("latin-1") for word in wordkin.read_classes("out", encoding="latin-1")} >= set(words)


@each_program
def test_a_bom_is_named_and_does_not_split_its_word(compat, program):
    said = compat(*COMMANDS[program], put("text", b"\xef\xbb\xbfa b a\n"))
    assert "text: a byte order mark (BOM)" in said.err
    assert "a" in wordkin.read_classes("out")


@each_program
def test_one_word_a_line(compat, program):
    assert "No two words are adjacent" in compat(*COMMANDS[program], MESSY / "one_per_line.txt").err


@each_program
def test_bad_input_leaves_the_old_output(compat, program):
    put("out", b"old")
    wordkin.count(BASE).save("saved")
    for text, cause in [
        ("missing", "missing: cannot read it"),
        (MESSY / "only_newlines.txt", "no words"),
        (MESSY / "utf16.txt", "UTF-16"),
        ("saved", "binary"),
        ("out", "also an input"),
    ]:
        line = compat.fail(*COMMANDS[program], text)
        assert cause in line
        assert " --" not in line


@each_program
def test_the_output_is_checked_before_the_text_is_read(compat, program):
    Path("out").mkdir()
    assert "out: this names a folder" in compat.fail(*COMMANDS[program], "missing")


@pytest.mark.parametrize(
    ("program", "flags", "named"),
    [
        ("mkcls", "-ahc -s10 -e4 0.5 -iran -v -M5 -kbest", "-a, -s, -e4, -i, -v, -M, -k"),
        ("wcluster", "--rand 1 --chk --plen 1", "--rand, --chk"),
        ("clustercat", "--refine 0 --rev-alternate 0 -v -v", "--refine, --rev-alternate, -v"),
        ("clustercat", "--tune-cycles 3", "--tune-cycles"),
    ],
)
def test_flags_of_the_old_optimiser_get_a_notice(compat, program, flags, named):
    assert f"Ignoring {named}" in compat(*COMMANDS[program], BASE, *flags.split()).err


@pytest.mark.parametrize(
    ("program", "flags", "message"),
    [
        ("mkcls", "-l0.5", "-l is not supported"),
        ("mkcls", "-hfixed", "-h is not supported"),
        ("mkcls", "-x", "-x"),
        ("mkcls", "meta-opt", "meta-opt"),
        ("mkcls", "-c1", "-c: expected a whole number, 2 or more"),
        ("mkcls", "-n2x", "-n: expected a whole number"),
        ("mkcls", "-Pcounts", "not allowed with"),
        ("mkcls", "-V", "-V: expected one argument"),
        ("wcluster", "--no_prune", "--no_prune is not supported"),
        ("wcluster", "--plen 2", "--plen"),
        ("wcluster", "--paths=", "--paths: the file's name is empty"),
        ("wcluster", "stray", "stray"),
        ("clustercat", "corpus.txt", "corpus.txt"),
        ("clustercat", "--forward-lambda 0.3", "--forward-lambda"),
        ("clustercat", "--class-algo brown", "--class-algo"),
        ("clustercat", "--tune-cycles 0", "needs --class-file"),
        ("clustercat", "-c 1", "--classes must be 2 or more"),
    ],
)
def test_other_arguments_are_refused_by_name(compat, program, flags, message):
    line = compat.fail(*COMMANDS[program], BASE, *flags.split(), status=2)
    assert message in line
    assert line.endswith(f"See 'wordkin compat {program} --help'.")


def test_launchers_run_two_at_once_from_anywhere(compat, monkeypatch):
    python = Path('it\'s a "$python"').absolute()
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    compat("install", "new/bin")
    assert names_in("new/bin") == ["atools", "clustercat", "fast_align", "mkcls", "wcluster"]
    put("wordkin.py", b"raise SystemExit('the working folder was imported')")
    environment = {**os.environ, "PATH": "/nowhere"}
    commands = [["new/bin/mkcls", "-c4", f"-p{BASE}", f"-V{name}", "opt"] for name in ("e 'x'", "f *")]
    assert [job.wait() for job in [subprocess.Popen(c, env=environment) for c in commands]] == [0, 0]
    assert groups(dict(rows("e 'x'"))) == groups(dict(rows("f *"))) == BYTE_GROUPS


def test_install_overwrites_nothing_unasked(compat):
    compat("install", "bin")
    launcher = Path("bin/wcluster").read_bytes()
    compat("install", "bin")
    Path("bin/mkcls").unlink()
    put("bin/wcluster", b"the real one")
    assert "bin/wcluster: it is there already" in compat.fail("install", "bin")
    compat("install", "bin", "--force")
    assert Path("bin/wcluster").read_bytes() == launcher


@pytest.mark.parametrize("target", ["real", "missing"])
def test_install_never_writes_through_a_link(compat, target):
    put("real", b"the real one")
    Path("mkcls").symlink_to(target)
    assert "--force" in compat.fail("install", ".")
    compat("install", ".", "--force")
    assert not Path("mkcls").is_symlink()
    assert Path("real").read_bytes() == b"the real one"
    assert not Path("missing").exists()


def test_install_replaces_no_folder(compat):
    Path("clustercat").mkdir()
    assert "this is a folder" in compat.fail("install", ".", "--force")

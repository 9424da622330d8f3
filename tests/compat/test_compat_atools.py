"""`compat atools` takes the flags and the files that fast_align's atools takes."""

import gzip
import shutil
import subprocess

import pytest
from helpers import SHARED, WORDKIN, needs_shared, run, succeed

JOINS = ["intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
FORWARD, REVERSE = "3-3 0-0 1-1 5-0\n\n", "0-0 1-0 4-3\n\n"


def atools(*flags, **options):
    return succeed("compat", "atools", *flags, **options).stdout.decode()


def test_each_kind_of_command(file):
    forward, reverse = file(FORWARD, "a"), file("\ufeff" + REVERSE.replace("\n", "\r\n"), "b")
    assert atools("-i", forward, "-j", reverse, "-c", "grow-diag") == "0-0 1-0 1-1\n\n"
    assert atools("-i", "-", "-j", forward, "-cintersect", stdin=reverse.read_bytes()) == "0-0\n\n"
    assert atools("-i", forward, "-c", "invert") == "0-0 0-5 1-1 3-3\n\n"
    assert atools("--input_1", forward, "--command=convert") == "0-0 1-1 3-3 5-0\n\n"
    assert atools("-i", forward, "-j", reverse, "-c", "fmeasure") == "P: 0.25\nR: 0.333333\nF: 0.285714\n"


def test_a_grid_is_drawn_for_each_line(file):
    expected = " 012\n0*..0\n1..*1\n 012\n\n0-0 1-2\n" + " 0\n0.0\n 0\n\n\n"
    assert atools("-i", file("1-2 0-0\n\n"), "-c", "display") == expected
    assert "too large to draw" in run("compat", "atools", "-i", file("9000-9000\n"), "-c", "display").stderr


@needs_shared
@pytest.mark.parametrize("command", [*JOINS, "invert"])
def test_the_reference_output(command):
    folder = SHARED / "data" / "reference" / "symmetrize"
    second = [] if command == "invert" else ["-j", folder / "reverse.gz"]
    expected = gzip.decompress((folder / f"{command}.gz").read_bytes()).decode()
    assert atools("-i", folder / "forward.gz", *second, "-c", command) == expected


@pytest.mark.skipif(not shutil.which("atools"), reason="atools is not on the PATH")
@pytest.mark.parametrize("command", [*JOINS, "fmeasure", "display"])
def test_against_the_original(command, file):
    second = [] if command == "display" else ["-j", file(REVERSE + "11-10\n", "b")]
    flags = ["-i", file(FORWARD + "12-11\n", "a"), *second, "-c", command]
    assert atools(*flags) == subprocess.check_output(["atools", *flags], text=True)


def test_each_pair_of_piped_lines_is_answered_before_the_next():
    command = [*WORDKIN, "compat", "atools", "-i", "-", "-j", "-", "-c", "union"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for lines, answer in (b"0-0\n1-1\n", b"0-0 1-1\n"), (b"\n2-0\n", b"2-0\n"):
            process.stdin.write(lines)
            assert process.stdout.readline() == answer
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("second", "command", "status", "message"),
    [
        (None, "union", 2, "needs -j"),
        (REVERSE, "invert", 2, "takes no -j"),
        (REVERSE, "draw", 2, "invalid choice"),
        ("", "union", 1, "a:1: the other file has no such line"),
        ("0-x\n", "union", 1, "b:1: expected links"),
        ("\n\n", "fmeasure", 1, "-j has no links"),
    ],
)
def test_refusals(second, command, status, message, file):
    flags = [] if second is None else ["-j", file(second, "b")]
    result = run("compat", "atools", "-i", file(FORWARD, "a"), *flags, "-c", command)
    assert (result.returncode, message in result.stderr) == (status, True)

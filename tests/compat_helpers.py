"""Running the stand-in commands in this process, and reading their files as bytes."""

import logging
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import BASE_GROUPS

from wordkin.cli.app import run

BYTE_GROUPS = {frozenset(word.encode() for word in group) for group in BASE_GROUPS}


class Printed(NamedTuple):
    """What a command wrote to standard output and to standard error."""

    out: bytes
    err: str


class CompatRunner:
    """A function that runs `wordkin compat`, and checks its exit status."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments, status=0):
        self._capture.readouterr()
        returned = run(["compat", *map(str, arguments)])
        out, err = self._capture.readouterr()
        assert returned == status, err
        return Printed(out, err.decode())

    def fail(self, *arguments, status=1):
        """Return the one line of a command that must fail, and must leave the working folder as it was."""
        before = snapshot()
        said = self(*arguments, status=status)
        assert said.out == b""
        assert snapshot() == before
        (line,) = [line for line in said.err.splitlines() if line.startswith("wordkin: ")]
        assert said.err.endswith(f"{line}\n")
        return line


@pytest.fixture
def compat(capfdbinary, tmp_path, monkeypatch):
    """Give a `CompatRunner` that works in an empty folder."""
    monkeypatch.chdir(tmp_path)
    log = logging.getLogger("wordkin")
    level = log.level
    yield CompatRunner(capfdbinary)
    log.setLevel(level)


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def names_in(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def put(name, content):
    """Write a file, and return its name."""
    Path(name).write_bytes(content)
    return name


def rows(path):
    """Split a file into lines, and those at tabs."""
    *lines, end = Path(path).read_bytes().split(b"\n")
    assert end == b""
    return [line.split(b"\t") for line in lines]

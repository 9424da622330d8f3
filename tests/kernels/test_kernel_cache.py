"""A damaged cache of kernels is compiled again, and one that cannot be written gets one notice."""

import os
import resource
import shutil
import subprocess
import sys

import pytest
from helpers import BASE, succeed

import wordkin

PROGRAM = """
import logging, sys
from wordkin.kernels.decorators import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def square(x):
    return x * x

if "verbose" in sys.argv:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
print(double(5), square(5))
"""
COMPILING = "Compiling kernels for this processor. It takes some seconds, and later runs skip it."
# Root may write anywhere, unless it gives up its capabilities.
AS_A_USER = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
needs_permissions = pytest.mark.skipif(
    bool(AS_A_USER) and not shutil.which("setpriv"), reason="root needs setpriv to heed permissions"
)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    (path := tmp_path_factory.mktemp("program") / "program.py").write_text(PROGRAM)
    return path


@pytest.fixture(scope="module")
def warm(program):
    assert notices(start(program, program.parent / "cache")) == [COMPILING]
    return program.parent / "cache"


@pytest.fixture
def cache(warm, tmp_path):
    return shutil.copytree(warm, tmp_path / "cache")


def start(program, cache, mode="verbose", prefix=(), **options):
    return subprocess.Popen(
        [*prefix, sys.executable, program, mode],
        env={**os.environ, "WORDKIN_CACHE_DIR": str(cache)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def notices(process):
    """Return the lines on standard error of a run, whose results must be right."""
    results, messages = process.communicate(timeout=300)
    assert (process.returncode, results) == (0, "10 25\n"), messages
    return messages.splitlines()


def warning(cache, cause):
    return (
        f"Compiling kernels, as every run will: {cache} cannot be written ({cause}). "
        "Set WORDKIN_CACHE_DIR to a folder that can."
    )


DAMAGE = {
    "zeroed": lambda own, other: own[: len(own) // 3] + bytes(512) + own[len(own) // 3 + 512 :],
    "cut short": lambda own, other: own[:40],
    "empty": lambda own, other: b"",
    "swapped": lambda own, other: other,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_compiled_again_once(program, cache, damage):
    first, second = cache.glob("*/*")
    for path, own, other in [
        (a, a.read_bytes(), b.read_bytes()) for a, b in [(first, second), (second, first)]
    ]:
        path.write_bytes(DAMAGE[damage](own, other))
    assert notices(start(program, cache)) == [COMPILING]
    assert notices(start(program, cache)) == []


def test_several_first_runs_leave_a_whole_cache(program, tmp_path):
    for process in [start(program, tmp_path) for _ in range(3)]:
        assert notices(process) in ([COMPILING], [])
    assert notices(start(program, tmp_path)) == []
    assert len(list(tmp_path.glob("*/*"))) == 2


@pytest.mark.parametrize("mode", ["verbose", "with logging as Python starts it"])
def test_a_file_in_place_of_the_folder(program, file, mode):
    cache = file("mine")
    assert notices(start(program, cache, mode)) == [warning(cache, "Not a directory")]
    assert cache.read_text() == "mine"


def test_files_that_cannot_be_replaced(program, cache):
    for path in list(cache.glob("*/*")):
        path.unlink()
        path.mkdir()
    assert notices(start(program, cache)) == [warning(cache, "Is a directory")]


def test_a_full_disk(program, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert notices(start(program, tmp_path, preexec_fn=limit_file_size)) == [
        warning(tmp_path, "File too large")
    ]
    assert list(tmp_path.glob("*/*")) == []


@needs_permissions
def test_a_read_only_folder_serves_what_it_has(program, cache):
    (folder,) = cache.iterdir()
    folder.chmod(0o555)
    assert notices(start(program, cache, prefix=AS_A_USER)) == []
    for path in folder.iterdir():
        path.write_bytes(b"")
    assert notices(start(program, cache, prefix=AS_A_USER)) == [warning(cache, "Permission denied")]


@needs_permissions
def test_files_that_cannot_be_opened_are_replaced(program, cache):
    for path in cache.glob("*/*"):
        path.chmod(0)
    assert notices(start(program, cache, prefix=AS_A_USER)) == [COMPILING]
    assert notices(start(program, cache, prefix=AS_A_USER)) == []


def test_a_command_announces_compilation_once(tmp_path):
    def announcements():
        result = succeed("count", BASE, "-o", tmp_path / "counts", env={"WORDKIN_CACHE_DIR": str(tmp_path)})
        return result.stderr.count("Compiling kernels")

    assert [announcements(), announcements()] == [1, 0]


def test_a_quiet_command_still_warns(file, tmp_path):
    cache = file("") / "cache"
    result = succeed("count", BASE, "-q", "-o", tmp_path / "counts", env={"WORDKIN_CACHE_DIR": str(cache)})
    assert result.stderr == f"Warning: {warning(cache, 'Not a directory')}\n"
    assert wordkin.load(tmp_path / "counts").tokens == 96

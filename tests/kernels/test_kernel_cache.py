"""The cache of kernels: what is compiled again, what is pruned, and what a run says when it cannot write."""

import os
import resource
import shutil
import subprocess
import sys
import time
from collections import namedtuple
from contextlib import closing

import pytest
from helpers import BASE, ROOT, fail, succeed

import wordkin
from wordkin.compiling import all_kernels
from wordkin.kernels import compiler_process
from wordkin.kernels.cache import cached_code, file_of
from wordkin.kernels.compilables import fingerprint_of
from wordkin.kernels.keys import mix_in
from wordkin.kernels.processors import own_processor, usable_processors

KERNELS = """
from wordkin.kernels.decorators import inline, kernel

HELP, FACTOR = "Some help.", 2

@inline
def scaled(x):
    return FACTOR * x

@kernel
def double(x: int) -> int:
    return scaled(x)

@kernel
def square(x: int) -> int:
    return x * x
"""
PROGRAM = """
import logging, sys
from arithmetic import double, square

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
    return written(tmp_path_factory.mktemp("program"))


def written(folder, kernels=KERNELS, program=PROGRAM):
    (folder / "arithmetic.py").write_text(kernels)
    (folder / "program.py").write_text(program)
    return folder / "program.py"


@pytest.fixture(scope="module")
def warm(program):
    assert notices(start(program, program.parent / "cache")) == [COMPILING]
    return program.parent / "cache"


@pytest.fixture
def cache(warm, tmp_path):
    return shutil.copytree(warm, tmp_path / "cache")


def start(program, cache, mode="verbose", prefix=(), env=(), **options):
    return subprocess.Popen(
        [*prefix, sys.executable, program, mode],
        env={**os.environ, "WORDKIN_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1", **dict(env)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def notices(process, expected="10 25\n"):
    """Return the lines on standard error of a run, whose results must be right."""
    results, messages = process.communicate(timeout=300)
    assert (process.returncode, results) == (0, expected), messages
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


@pytest.mark.parametrize(
    ("old", "new", "results", "files"),
    [
        ('"Some help."', '"Other help."\\\n', "10 25\n", 2),
        (", 2\n", ", 3\n", "15 25\n", 3),
        ("FACTOR * x", "FACTOR + x", "7 25\n", 3),
        ("square(x: int) -> int", "square(x: float) -> float", "10 25.0\n", 3),
    ],
    ids=["help", "a constant", "a piece", "a signature"],
)
def test_only_a_kernel_whose_makings_change_is_compiled_again(cache, tmp_path, old, new, results, files):
    assert old in KERNELS
    notices(start(written(tmp_path, KERNELS.replace(old, new)), cache), results)
    assert len(list(cache.glob("*/*"))) == files


def test_the_defaults_of_a_named_tuple_are_in_the_fingerprint():
    first, second = (namedtuple("Span", "start stop", defaults=[stop]) for stop in (1, 2))
    assert fingerprint_of(first) != fingerprint_of(second)


def test_a_source_that_changes_under_a_run_is_not_taken_for_the_old_one(tmp_path):
    edit = "import arithmetic; open(arithmetic.__file__, 'a').write('FACTOR = 3')\nprint("
    process = start(written(tmp_path, program=PROGRAM.replace("print(", edit)), tmp_path / "cache")
    assert "its source has changed since this program started" in process.communicate()[1]
    assert not list(tmp_path.glob("cache/*/*"))


def test_compiling_prunes_only_kernels_that_are_long_unused(program, cache):
    def aged(path, days):
        path.parent.mkdir(exist_ok=True)
        os.utime(path.touch() or path, (time.time() - days * 86400,) * 2)
        return path

    used, missing = sorted(cache.glob("*/*"))
    missing.unlink()
    kept = [
        aged(used, 40),
        aged(cache / ("1" * 16) / "recent.kernel", 20),
        aged(cache / ("2" * 16) / "notes.txt", 40),
        aged(cache / "mine" / "linux.kernel", 40),
    ]
    stale = [aged(cache / ("3" * 16) / ".wordkin-0.tmp", 40)]
    stale += [aged(cache / (digit * 16) / "old.kernel", 40) for digit in "123"]
    assert notices(start(program, cache)) == [COMPILING]
    assert all(path.exists() for path in kept)
    assert not any(path.exists() for path in [*stale, stale[-1].parent])


def test_code_for_one_processor_is_not_run_on_another(program, cache):
    assert notices(start(program, cache, env={"NUMBA_CPU_NAME": "generic"})) == [COMPILING]
    assert len(list(cache.iterdir())) == 2


@pytest.mark.skipif(len(usable_processors()) < 2, reason="this processor is older than the baseline")
def test_portable_code_serves_another_processor(tmp_path):
    portable = """
import arithmetic, wordkin.compiling
wordkin.compiling.all_kernels = lambda: [arithmetic.double, arithmetic.square]
wordkin.compile_kernels(portable=True)
"""
    assert notices(start(written(tmp_path, program=portable), tmp_path / "cache"), "") == []
    for env in {}, {"NUMBA_CPU_NAME": "generic"}:
        assert notices(start(written(tmp_path), tmp_path / "cache", env=env)) == []
    (folder,) = (tmp_path / "cache").iterdir()
    assert folder.name != file_of(mix_in, own_processor()).path.parent.name


def test_compile_leaves_nothing_for_a_first_run():
    assert "All the kernels are in" in succeed("compile").stderr
    marked = sum(path.read_text().count("\n@kernel\n") for path in (ROOT / "src").rglob("*.py"))
    assert len([kernel for kernel in all_kernels() if cached_code(kernel)]) == marked


def test_compile_refuses_a_folder_that_it_cannot_write(file):
    cache = file("") / "cache"
    assert "cannot be written (Not a directory)" in fail("compile", env={"WORDKIN_CACHE_DIR": str(cache)})


def test_expected_kernels_are_compiled_unasked(tmp_path):
    program = """
import os, pathlib, time, arithmetic
from wordkin.kernels.decorators import expect_kernels
expect_kernels(arithmetic)
arithmetic.double(1)
while len(list(pathlib.Path(os.environ["WORDKIN_CACHE_DIR"]).glob("*/*.kernel"))) < 2:
    time.sleep(0.05)
"""
    assert notices(start(written(tmp_path, program=program), tmp_path / "cache"), "") == []


def test_a_forked_child_compiles_for_itself(tmp_path):
    program = """
import os
from arithmetic import double, square
first = double(5)
if os.fork() == 0:
    print(first, square(5), flush=True)
    os._exit(0)
os.wait()
"""
    notices(start(written(tmp_path, program=program), tmp_path / "cache"))


def test_a_compiler_that_cannot_start_gets_one_line(tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError")
    broken = {"WORDKIN_CACHE_DIR": str(tmp_path), "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    assert "Check that Numba imports" in fail("count", BASE, "-o", tmp_path / "counts", env=broken)


def test_what_python_prints_as_it_starts_is_not_taken_for_a_reply(program, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('The site', end=': ', flush=True); print('is ready')")
    chatty = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    assert notices(start(program, tmp_path, env=chatty), "The site: is ready\n10 25\n") == [COMPILING]


def test_a_frozen_program_does_not_start_itself(tmp_path):
    program = written(tmp_path, program="import sys; sys.frozen = True" + PROGRAM)
    assert "this program has no Python to start" in start(program, tmp_path).communicate()[1]


def test_empty_variables_count_as_unset(program, tmp_path):
    assert notices(start(program, tmp_path, env={"NUMBA_DISABLE_JIT": ""})) == [COMPILING]


def test_a_worker_starts_one_compiler(tmp_path):
    program = """
import multiprocessing, threading, arithmetic
from wordkin.kernels.decorators import expect_kernels

def work():
    expect_kernels(arithmetic)
    arithmetic.double(1)
    print(sum(thread.name == "wordkin-compiler" for thread in threading.enumerate()))

multiprocessing.get_context("fork").Process(target=work).start()
"""
    notices(start(written(tmp_path, program=program), tmp_path / "cache"), "1\n")


def test_a_compiler_ends_with_its_parent_although_a_forked_child_lives_on(tmp_path):
    program = """
import os, select, arithmetic
from wordkin.kernels.compiler_process import CompilerProcess
from wordkin.kernels.processors import own_processor

compiler = CompilerProcess()
compiler.compile(arithmetic.double, own_processor())
if os.fork() == 0:
    has_ended, _, _ = select.select([compiler._process.stdout], [], [], 30)
    print(bool(has_ended), flush=True)
os._exit(0)
"""
    notices(start(written(tmp_path, program=program), tmp_path / "cache"), "True\n")


def test_a_compiler_is_replaced_before_it_grows_large(monkeypatch):
    with closing(compiler_process.CompilerProcess()) as compiler:
        size = len(compiler.compile(mix_in, own_processor()))
        monkeypatch.setattr(compiler_process, "_CODE_BYTES_PER_PROCESS", 1.5 * size)
        is_running = [compiler.compile(mix_in, own_processor()) and bool(compiler._process) for _ in range(2)]
    assert is_running == [False, True]


def test_a_fork_waits_for_a_kernel_that_is_being_loaded(cache, tmp_path):
    program = """
import os, signal, threading, time
from arithmetic import double, square
from wordkin.kernels import loader

def slow_engine():
    is_linking.set()
    time.sleep(0.1)
    return engine

is_linking, engine, loader._engine = threading.Event(), loader._engine(), slow_engine
threading.Thread(target=double, args=[1]).start()
is_linking.wait()
if os.fork() == 0:
    signal.alarm(30)
    print(double(5), square(5), flush=True)
    os._exit(0)
os.wait()
"""
    notices(start(written(tmp_path, program=program), cache))


def test_the_clock_for_estimates_stands_still_for_the_compiler(tmp_path):
    program = """
import time, arithmetic
import wordkin.kernels.first_run, wordkin.kernels.loader
from wordkin.core.progress import work_clock

started, worked = time.monotonic(), work_clock.now()
arithmetic.double(1)
print(0 < work_clock.now() - worked < (time.monotonic() - started) / 2)
"""
    notices(start(written(tmp_path, program=program), tmp_path / "cache"), "True\n")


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
    assert notices(start(program, cache)) == [COMPILING, warning(cache, "Is a directory")]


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

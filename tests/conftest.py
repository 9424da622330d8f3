import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# Set before wordkin is imported, and inherited by the commands that tests start.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["WORDKIN_CACHE_DIR"] = str(Path(__file__).parents[1] / ".pytest_cache" / "kernels")
# Each core has a pytest worker already, so BLAS's threads would only spin against each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Without bytecode, each command that a test starts would compile all of wordkin's source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

pytest_plugins = ["compat_helpers"]


def pytest_sessionstart(session):
    """Compile before the workers start, or each of them, and each command, would start its own compilers."""
    if session.config.getoption("numprocesses", None):
        from wordkin import compile_kernels

        compile_kernels()


@pytest.fixture
def file(tmp_path):
    def write(content, name="file"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def among_example_files(tmp_path, monkeypatch):
    """Work in a copy of the folder that the manual tells readers to copy."""
    shutil.copytree(Path(__file__).parents[1] / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def grammar(tmp_path_factory):
    """Read a grammar from its text."""
    from wordkin import read_grammar

    def read(text):
        path.write_text(text, encoding="utf-8")
        return read_grammar(path)

    path = tmp_path_factory.mktemp("grammars") / "rules"
    return read

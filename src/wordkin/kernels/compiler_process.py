"""Asking another process to compile kernels, so that Numba never enters the user's own."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

from wordkin.core.errors import WordkinError
from wordkin.kernels.cache import CHECKS_BOUNDS, key_of
from wordkin.kernels.compilables import Compilable
from wordkin.kernels.forks import no_fork
from wordkin.kernels.processors import Processor

COMPILER_BYTES = 500_000_000
GREETING = b"wordkin's compiler is ready\n"
"""Whatever a compiler writes before this, as a `sitecustomize` may, is not a reply."""

_CODE_BYTES_PER_PROCESS = 120_000
"""Numba keeps all that it has compiled, so a process is replaced once it has made this much machine code."""


class CompilerRequest(NamedTuple):
    """This names a kernel to compile. The reply is an object file, or the reason why there is none."""

    module: str
    name: str
    key: str
    processor: Processor


class CompilerProcess:
    """A compiler that starts when it is first asked for a kernel, and again after it is closed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._code_bytes = 0

    def compile(self, kernel: Compilable, processor: Processor) -> bytes:
        """Wait for a kernel's object file."""
        function = kernel.function
        request = CompilerRequest(function.__module__, function.__name__, key_of(kernel), processor)
        try:
            requests, replies = self._pipes()
            requests.write(pickle.dumps(request))
            requests.flush()
            reply: bytes | str = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise WordkinError(
                f"The compiler of kernels stopped, or {sys.executable} could not start it. Check that "
                f"Numba imports, and that {COMPILER_BYTES // 10**6} MB of memory are free. "
                "Then run: wordkin compile"
            ) from None
        if isinstance(reply, str):
            raise WordkinError(f"The kernel {kernel.name} cannot be compiled: {reply}")
        self._code_bytes += len(reply)
        if self._code_bytes > _CODE_BYTES_PER_PROCESS:
            self.close()
        return reply

    def close(self) -> None:
        if process := self._process:
            self._process, self._code_bytes = None, 0
            with suppress(OSError), process:
                process.kill()

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        """Return the pipes for requests and for replies, once there is a compiler at their other end."""
        is_new = self._process is None
        self._process = process = self._process or _start()
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        if is_new and not any(line.endswith(GREETING) for line in replies):
            raise EOFError
        return requests, replies


def _start() -> subprocess.Popen[bytes]:
    """Start a Python that finds the same modules as this one, without the user's options for Numba."""
    # A frozen program would start a copy of itself, which would start another.
    if getattr(sys, "frozen", False) or not sys.executable:
        raise WordkinError(
            "A kernel must be compiled, but this program has no Python to start for that. "
            "Run `wordkin compile` beforehand, with the same WORDKIN_CACHE_DIR."
        )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")} | {
        "NUMBA_BOUNDSCHECK": str(int(CHECKS_BOUNDS)),
        "NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONOPTIMIZE": str(sys.flags.optimize),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONWARNINGS": "ignore",
    }
    with no_fork:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "wordkin.kernels.compiler"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Numba reads its options from a file in the working folder too.
            cwd=Path(__file__).parent,
            env=environment,
        )

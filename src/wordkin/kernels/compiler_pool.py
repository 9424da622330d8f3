"""Compiling several kernels side by side, those that a thread waits for first."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from typing import Self

from wordkin.core.memory import Budget
from wordkin.core.threads import usable_cores
from wordkin.kernels.compilables import Compilable
from wordkin.kernels.compiler_process import COMPILER_BYTES, CompilerProcess

_MOST_COMPILERS = 8
_IDLE_SECONDS = 5
"""A compiler takes a second to start, so it waits this long for more work before it ends."""

Compile = Callable[[CompilerProcess, Compilable], bytes]


class CompilerPool:
    """A thread for each compiler's process. Unlike an executor's, they do not delay the program's exit."""

    def __init__(self, compile_one: Compile, threads: int | None = None) -> None:
        self._compile_one = compile_one
        # The job itself may need half the memory.
        room = Budget().free // (2 * COMPILER_BYTES)
        self._most = max(1, min(threads or usable_cores(), _MOST_COMPILERS, room))
        self._changed = threading.Condition()
        self._waiting: deque[Compilable] = deque()
        self._codes: dict[Compilable, Future[bytes]] = {}
        self._threads = self._unfinished = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Start no more kernels, as after an error or Ctrl-C."""
        with self._changed:
            self._waiting.clear()

    def submit(self, kernel: Compilable, *, is_urgent: bool) -> Future[bytes]:
        """Have a kernel compiled, unless that is done or in hand."""
        with self._changed:
            if kernel not in self._codes:
                self._codes[kernel] = Future()
                self._waiting.append(kernel)
                self._unfinished += 1
            if is_urgent and kernel in self._waiting:
                self._waiting.remove(kernel)
                self._waiting.appendleft(kernel)
            if self._threads < min(self._unfinished, self._most):
                threading.Thread(target=self._serve, name="wordkin-compiler", daemon=True).start()
                self._threads += 1
            self._changed.notify()
            return self._codes[kernel]

    def _serve(self) -> None:
        with closing(CompilerProcess()) as compiler:
            while kernel := self._next():
                future = self._codes[kernel]
                try:
                    code = self._compile_one(compiler, kernel)
                except Exception as error:
                    self._finish(kernel, has_failed=True)
                    future.set_exception(error)
                else:
                    self._finish(kernel, has_failed=False)
                    future.set_result(code)

    def _next(self) -> Compilable | None:
        with self._changed:
            if self._changed.wait_for(lambda: self._waiting, _IDLE_SECONDS):
                return self._waiting.popleft()
            self._threads -= 1
            return None

    def _finish(self, kernel: Compilable, *, has_failed: bool) -> None:
        with self._changed:
            self._unfinished -= 1
            if has_failed:  # The cause may pass, so a later call tries again.
                del self._codes[kernel]

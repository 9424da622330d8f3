"""A compiler's process. It answers each request on standard input, and ends as soon as that is closed."""

import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
import time
from importlib import import_module
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

from llvmlite import binding as llvm

from wordkin.kernels.cache import key_of
from wordkin.kernels.compiler_process import GREETING, CompilerRequest

_NOWHERE = ctypes.c_void_p()


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # What Ctrl-C stops is for the parent to decide.
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    replies = _take_standard_output()
    requests: SimpleQueue[CompilerRequest] = SimpleQueue()
    threading.Thread(target=_receive, args=[requests], daemon=True).start()
    _hold_numba_back()
    from wordkin.kernels.compiler.translation import extend_numba, object_file

    extend_numba()
    # Unrolling loops of unknown length would take a quarter of LLVM's time, and make no kernel faster.
    llvm.set_option("", "-unroll-runtime=false")
    while True:
        request = requests.get()
        try:
            kernel = getattr(import_module(request.module), request.name)
            if key_of(kernel) != request.key:
                raise ValueError("its source has changed since this program started")
            reply: bytes | str = object_file(kernel, request.key, request.processor)
        except Exception as error:
            reply = str(error)
        pickle.dump(reply, replies)
        replies.flush()
        gc.collect()
        gc.freeze()  # What is left will last, so the next collection need not search it.


def _take_standard_output() -> BinaryIO:
    """Keep the parent's pipe for replies alone. Anything that is printed goes to standard error."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    replies.write(GREETING)
    replies.flush()
    return replies


def _end_with_parent(parent: int) -> NoReturn:
    """Watch the parent too, since a child that it has forked would keep standard input open."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


def _receive(requests: SimpleQueue[CompilerRequest]) -> NoReturn:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _hold_numba_back() -> None:
    """Spare Numba, before it is imported, the work that would be thrown away.

    Left to itself, it optimises each piece of a kernel and makes machine code for it, and then does both
    again in every piece that calls that one. None of that code would ever run.
    """
    os.environ["NUMBA_OPT"] = "0"
    engine = llvm.ExecutionEngine
    engine.finalize_object = lambda _: None
    engine.get_function_address = engine.get_global_value_address = lambda *_: ctypes.addressof(_NOWHERE)
    # Numba would import SciPy for its linear algebra, which no kernel uses.
    sys.modules["scipy"] = None  # type: ignore[assignment]
    # Numba makes millions of lasting objects, among which the collector would search again and again.
    gc.set_threshold(1_000_000)


if __name__ == "__main__":
    main()

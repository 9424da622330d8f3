"""The entry point, which owns the process: its signals, its garbage collector and its exit."""

import gc
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from wordkin.core.temporaries import abandon_temporaries


def main() -> NoReturn:
    for stop in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _leave_at_once)
    # Importing Numba makes a great many lasting objects. Collecting among them, as they are made and
    # again at exit, would cost a third of a second.
    gc.set_threshold(1_000_000)
    from wordkin.cli.app import run

    # Only this thread hears signals, so it stays free: no kernel or compilation can delay Ctrl-C.
    with ThreadPoolExecutor(1) as worker:
        status = worker.submit(run, sys.argv[1:]).result()
    gc.freeze()
    sys.exit(status)


def _leave_at_once(*_: object) -> NoReturn:
    try:
        abandon_temporaries()
        os.write(2, b"\r\x1b[K" * os.isatty(2) + b"wordkin: interrupted.\n")
    finally:
        os._exit(130)

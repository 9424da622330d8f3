"""The entry point, which owns the process: its streams, its signals, its garbage collector and its exit."""

import gc
import io
import os
import signal
import socket
import sys
import threading
from typing import NoReturn

from wordkin.core.temporaries import abandon_temporaries


def main() -> NoReturn:
    _stand_in_for_closed_streams()
    _watch_for_signals()
    # Imports and vocabularies make a great many lasting objects. Collecting among them, as they are made
    # and again at exit, would only cost time.
    gc.set_threshold(1_000_000)
    from wordkin.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


class _ClosedOutput(io.TextIOBase):
    """This replaces a closed standard output, for which Python has None and `print` drops its text."""

    closed = True

    def isatty(self) -> bool:
        return False

    def write(self, text: str) -> int:
        from wordkin.core.writing import require_standard_output

        require_standard_output()
        return 0


def _stand_in_for_closed_streams() -> None:
    """Fill descriptors 0 to 2, or the next file to be opened would become a standard stream."""
    for stream in sys.stdin, sys.stdout, sys.stderr:
        if stream is None:
            # It takes the lowest free descriptor. Unlike /dev/null, it also makes /dev/stdout fail.
            socket.socket(socket.AF_UNIX).detach()
    if sys.stdout is None:
        sys.stdout = _ClosedOutput()
    if sys.stderr is None:
        sys.stderr = io.StringIO()


def _watch_for_signals() -> None:
    """Give Ctrl-C a thread of its own, as a kernel would delay KeyboardInterrupt."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach())
    watcher = threading.Thread(target=_leave_on_signal, args=[receiver], daemon=True)
    watcher.start()
    for stop in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda *_: watcher.join(timeout=1))  # Meanwhile, do no more work.


def _leave_on_signal(receiver: socket.socket) -> NoReturn:
    receiver.recv(1)
    try:
        abandon_temporaries()
        clear_line = b"\r\x1b[K" if os.isatty(2) else b""
        os.write(2, clear_line + b"wordkin: interrupted.\n")
    finally:
        os._exit(130)

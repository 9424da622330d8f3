"""A quick start for the commands that tests run, each still in a process of its own.

A new interpreter spends a third of a second on its imports, and the tests run about a thousand commands.
`server.py` imports once, and forks for each command that `client.py` sends it. Tests that set the
environment or a limit get a new interpreter all the same, and so does every command of tour.sh.
"""

import atexit
import shlex
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent


@cache
def forking_wordkin():
    """Start the server, and return the path of a program named wordkin that runs its commands there."""
    folder = tempfile.TemporaryDirectory()
    address, program = Path(folder.name, "socket"), Path(folder.name, "wordkin")
    server = subprocess.Popen(
        [sys.executable, _HERE / "server.py", address], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    assert server.stdout.readline() == b"ready\n"
    client = shlex.join([sys.executable, "-I", "-S", str(_HERE / "client.py"), str(address)])
    program.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    program.chmod(0o755)
    return program

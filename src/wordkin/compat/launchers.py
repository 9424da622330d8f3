"""Scripts that run wordkin under the old programs' names."""

import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from wordkin.core.errors import OutputError
from wordkin.core.temporaries import temporary_beside
from wordkin.core.writing import make_folder


def install(folder: Path, programs: Iterable[str], *, force: bool) -> list[Path]:
    """Write a launcher for each program, or none if anything else has one of their names."""
    scripts = {folder / program: _script(program) for program in programs}
    make_folder(folder)
    try:
        for path, script in scripts.items():
            _check_place(path, script, force)
        for path, script in scripts.items():
            _write_executable(path, script)
    except OSError as error:
        raise OutputError(
            f"{folder}: cannot write in it: {error.strerror}. Choose another folder."
        ) from error
    return list(scripts)


def _script(program: str) -> bytes:
    # -P keeps the caller's folder, which may hold a numpy.py of its own, out of Python's path.
    command = shlex.join([sys.executable, "-P", "-m", "wordkin", "compat", program])
    return os.fsencode(f'#!/bin/sh\n# Written by `wordkin compat install`.\nexec {command} "$@"\n')


def _check_place(path: Path, script: bytes, force: bool) -> None:
    """Refuse to replace a folder, or without `force`, anything but the same script."""
    if path.is_dir() and not path.is_symlink():
        raise OutputError(
            f"{path}: this is a folder, so nothing was installed. Move it, or install elsewhere."
        )
    is_installed = path.is_file() and not path.is_symlink() and path.read_bytes() == script
    if os.path.lexists(path) and not (is_installed or force):
        raise OutputError(
            f"{path}: it is there already, so nothing was installed. Pass --force to replace it."
        )


def _write_executable(path: Path, script: bytes) -> None:
    """Write a script that can be run. Unlike `write_file`, this replaces a link, and not what it leads to."""
    with temporary_beside(path) as (temporary, file):
        file.write(script)
        file.close()
        mode = temporary.stat().st_mode
        temporary.chmod(mode | (mode & 0o444) >> 2)  # Whoever may read it may run it.
        temporary.replace(path)

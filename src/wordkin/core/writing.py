"""Writing results so that a failed or interrupted run leaves the old file whole."""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from wordkin.core.errors import InputError, OutputError, excerpt
from wordkin.core.reading import FilePath, check_inputs
from wordkin.core.temporaries import temporary_beside, uninterrupted

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_OPEN_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def output_name(path: FilePath) -> str:
    """Name an output in a message."""
    return "standard output" if path == "-" else os.fspath(path)


def require_standard_output() -> None:
    """Refuse to go on if the process was started with no standard output, as by `>&-`."""
    if sys.stdout is None or sys.stdout.closed:
        raise OutputError("standard output: it is closed. Redirect it to a file or a pipe.")


def require_output_path(output: object, cure: str = "") -> None:
    """Refuse anything else that a caller has given in the place of an output, such as a list of labels."""
    if not isinstance(output, str | os.PathLike):
        raise InputError(
            f"`output` must be the path of a file, but is {excerpt(str(output))}. {cure}".rstrip()
        )


def check_destination(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Fail now, before long work, if `write_file` would fail later or would replace an input."""
    require_output_path(path)
    inputs = list(inputs)
    check_inputs(inputs)
    if path == "-":
        require_standard_output()
    with _explaining_failure(path):
        for source in inputs:
            if _is_same_file(source, path):
                raise OutputError(f"{output_name(path)}: the output is also an input. Choose another file.")
        if not is_stream(path):
            with temporary_beside(_file_behind(path)):
                pass


def encode_lines(lines: Iterable[str]) -> bytes:
    """Encode lines as UTF-8. Readers drop a BOM that starts a line, so such a line gets a second one."""
    return "".join(["\n", *lines]).replace("\n\ufeff", "\n\ufeff\ufeff")[1:].encode()


def write_file(path: FilePath, content: bytes) -> None:
    """Replace a file with some bytes, as `writing` does."""
    with writing(path) as write:
        write(content)


def write_files(contents: Iterable[tuple[FilePath, Iterable[bytes]]]) -> None:
    """Replace several files, each given in pieces. None is replaced until all are safely on the disk."""
    with ExitStack() as renames:
        for path, pieces in contents:
            with writing(path, renames) as write:
                for piece in pieces:
                    write(piece)
        with uninterrupted():
            renames.close()


@contextmanager
def writing(path: FilePath, renames: ExitStack | None = None) -> Iterator[Callable[[bytes], object]]:
    """Replace a file when the block ends, compressed if its name asks. Streams are written as it goes.

    With `renames`, the file is replaced only when that stack is closed without an error.
    """
    with _explaining_failure(path), ExitStack() as stack:
        stream: BinaryIO
        if path == "-":
            require_standard_output()
            sys.stdout.flush()
            # A buffered writer of our own retries short writes, even under `python -u`.
            stream = stack.enter_context(open(sys.stdout.fileno(), "wb", closefd=False))
        elif is_stream(path):
            stream = stack.enter_context(Path(path).open("ab"))
        else:
            stream = (renames or stack).enter_context(_replacing(path))
            stack.enter_context(_syncing(stream))
            if (suffix := Path(path).suffix) in _COMPRESSED:
                stream = stack.enter_context(xopen(stream, "wb", format=suffix[1:], threads=0))
        yield stream.write


def make_folder(path: Path) -> None:
    with _explaining_failure(path):
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def _replacing(path: FilePath) -> Iterator[BinaryIO]:
    target = _file_behind(path)
    with _explaining_failure(path), temporary_beside(target) as (temporary, file):
        if target.exists():
            shutil.copymode(target, temporary)
        yield file
        temporary.replace(target)


@contextmanager
def _syncing(file: BinaryIO) -> Iterator[None]:
    """Put a file on the disk and close it, if the block ends without an error."""
    yield
    file.flush()
    os.fsync(file.fileno())
    file.close()


def _is_same_file(source: FilePath, output: FilePath) -> bool:
    try:
        read = os.fstat(0) if source == "-" else Path(source).stat()
        written = os.fstat(1) if output == "-" else Path(output).stat()
    except OSError:  # A missing input is reported when it is read.
        return False
    return stat.S_ISREG(written.st_mode) and os.path.samestat(read, written)


def is_stream(path: FilePath) -> bool:
    """Tell whether an output is a pipe, a device or the like, which cannot be replaced by renaming."""
    if path == "-" or os.fspath(path).startswith(_OPEN_DESCRIPTORS):
        return True
    return Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir()


def _file_behind(path: FilePath) -> Path:
    """Find the file to replace, which is a link's target rather than the link."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(os.sep):
        raise OutputError(f"{path}: this names a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise OutputError(f"{path}: the folder {target.parent} does not exist. Create it first.")
    if target.exists() and not os.access(target, os.W_OK):
        raise OutputError(f"{path}: the file is read-only. Choose another name, or make it writable.")
    return target


@contextmanager
def _explaining_failure(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise OutputError(f"{output_name(path)}: cannot write it: {cause}. Choose another place.") from error

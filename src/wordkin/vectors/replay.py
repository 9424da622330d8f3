"""Text that can be read twice: once to rank its words, and again for their windows."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from wordkin.core.errors import InputError, OutputError
from wordkin.counting.inputs import Inputs, Text, TextReading
from wordkin.formats.inputs import as_list, is_path


class ReplayedInputs(Inputs):
    """Inputs that can be read a second time.

    Files are opened again. Pipes, sentences and the words that a tokenizer has found are copied to a
    nameless temporary file, which `cleanup` closes.
    """

    def __init__(self, text: Text, reading: TextReading, cleanup: ExitStack) -> None:
        super().__init__(text, reading)
        items = as_list(text) if isinstance(text, Sequence) else [text]
        can_reopen = all(map(_is_plain_file, items)) and not reading.tokenizer
        self._reopened = Inputs(text, reading._replace(as_is=True)) if can_reopen else None
        self._cleanup = cleanup
        self._chunk_sizes: list[int] = []

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        for chunk in super().chunks(size):
            self._refuse_counts()
            if not self._reopened:
                self._keep(chunk)
            yield chunk
        self._refuse_counts()

    def replay(self) -> Iterator[bytes]:
        """Give the chunks again, once `chunks` has finished."""
        if self._reopened:
            return self._reopened.chunks()
        self._copy.seek(0)
        return map(self._copy.read, self._chunk_sizes)

    @cached_property
    def _copy(self) -> IO[bytes]:
        # Unbuffered, so that a full disk is met in `_keep` and not again on closing.
        return self._cleanup.enter_context(tempfile.TemporaryFile(buffering=0))

    def _keep(self, chunk: bytes) -> None:
        self._chunk_sizes.append(len(chunk))
        try:
            while chunk:
                chunk = chunk[self._copy.write(chunk) :]
        except OSError as error:
            raise OutputError(
                f"{tempfile.gettempdir()}: cannot keep a copy of the text there: {error.strerror}. "
                "Give the text as a file of spaced words, or set TMPDIR to a folder with room."
            ) from error

    def _refuse_counts(self) -> None:
        if self.saved_counts:
            name, _ = self.saved_counts[0]
            raise InputError(
                f"{name}: counts hold only adjacent words, and a wider window needs the words between. "
                "Give the text itself, or use `window=1`."
            )


def _is_plain_file(item: Any) -> bool:
    """Tell whether an input is a file that will read the same when it is opened again."""
    if not is_path(item) or item == "-":
        return False
    # On some systems, opening /dev/stdin again goes on from where the first reading stopped.
    return Path(item).is_file() and not os.fspath(item).startswith("/dev/")

"""wordkin's binary files: safetensors arrays under a header with a kind and a format version.

The format is a 64-bit length, that much JSON, and the arrays' bytes. We read and write it ourselves,
because the library copies every array on the way in and out, and a model can be half of the memory.
The last array is a checksum of the rest of the file. Only files of version 1 lack it.
"""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Bytes
from wordkin.core.checksums import BLOCK_BYTES, CHECKSUM_BYTES, is_intact, with_checksum
from wordkin.core.errors import InputError
from wordkin.core.paging import in_blocks, mapped
from wordkin.core.reading import FilePath, Source, is_archive, is_stored_plainly, open_source
from wordkin.core.writing import writing

_DTYPES = {"U8": "u1", "U16": "<u2", "U32": "<u4", "U64": "<u8", "I64": "<i8", "F32": "<f4", "F64": "<f8"}
_CODES = {np.dtype(dtype): code for code, dtype in _DTYPES.items()}
_CHECKSUM = "__checksum__"


Contents = tuple[dict[str, Any], dict[str, NDArray[Any]]]
"""The contents of a file are its settings and its arrays."""


class Format(NamedTuple):
    """A kind of file, such as "tagger", and the version of its layout."""

    kind: str
    version: int


class Archive(NamedTuple):
    """An archive holds the settings and arrays of a file.

    Its reader must still check the values, since kernels trust them.
    """

    name: str
    format: Format
    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def expect(self, expected: Format) -> None:
        """Refuse a file of another kind, or of a later version."""
        if self.format.kind != expected.kind:
            wanted = _with_article(expected.kind)
            raise InputError(f"{self.name}: expected {wanted} file, but its kind is {self.format.kind!r}.")
        if self.format.version > expected.version:
            raise InputError(
                f"{self.name}: it has format version {self.format.version}, and this wordkin reads up to "
                f"{expected.version}. Upgrade wordkin."
            )

    def section(self, name: str) -> "Archive":
        """Return the settings and arrays that `nested` stored under a name."""
        own = {
            key.removeprefix(f"{name}."): a for key, a in self.arrays.items() if key.startswith(f"{name}.")
        }
        return self._replace(settings=self.setting(name, dict), arrays=own)

    def require(self, condition: object, fault: str) -> None:
        """Refuse the file as damaged unless a condition holds. `fault` says what is wrong with it."""
        if not condition:
            raise self.damaged(fault)

    def damaged(self, fault: str) -> InputError:
        return _damaged(self.name, fault)

    def setting(self, key: str, kind: type) -> Any:
        """Return a setting, which must be of the given type."""
        self.require(type(self.settings.get(key)) is kind, f"the setting {key!r} is missing or wrong")
        return self.settings[key]

    def vector(self, key: str, dtype: type[np.generic], mapped: bool = False) -> NDArray[Any]:
        """Return an array of one dimension. A `mapped` one stays in the file, which processes share."""
        array = self.arrays.get(key)
        self.require(array is not None and array.ndim == 1, f"the array {key!r} is missing")
        self.require(self.arrays[key].dtype == dtype, f"the array {key!r} has the wrong type")
        return np.require(self.arrays[key], requirements=["ALIGNED"] if mapped else ["ALIGNED", "OWNDATA"])

    def words(self, key: str) -> tuple[str, ...]:
        """Return one or more distinct words, as `packed_words` stored them."""
        stored = self.vector(key, np.uint8).tobytes()
        words = stored.decode(errors="replace").split(" ")
        is_clean = " ".join(words).encode() == stored and not any(map(stored.count, b"\t\n\r\v\f"))
        self.require(
            is_clean and all(words) and len(set(words)) == len(words), f"its list of {key} is broken"
        )
        return tuple(words)


def nested(sections: Mapping[str, Contents]) -> Contents:
    """Put the contents of several parts of a model in one file, each under its name."""
    arrays = {f"{name}.{key}": array for name, (_, own) in sections.items() for key, array in own.items()}
    return {name: settings for name, (settings, _) in sections.items()}, arrays


def packed_words(words: Sequence[str]) -> Bytes:
    """Store words that hold no white space as one array of bytes."""
    return np.frombuffer(" ".join(words).encode(), np.uint8)


def write_archive(
    path: FilePath, file_format: Format, settings: dict[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write settings and arrays to a file, with a checksum, and without copying the arrays whole."""
    ours = json.dumps({**file_format._asdict(), "settings": settings})
    entries: dict[str, object] = {"__metadata__": {"wordkin": ours}}
    keys = sorted(arrays, key=lambda key: -arrays[key].itemsize)  # This order keeps each array aligned.
    end = 0
    for key in keys:
        array = arrays[key]
        start, end = end, end + array.nbytes
        entries[key] = {"dtype": _CODES[array.dtype], "shape": array.shape, "data_offsets": [start, end]}
    entries[_CHECKSUM] = {
        "dtype": "U8",
        "shape": [CHECKSUM_BYTES],
        "data_offsets": [end, end + CHECKSUM_BYTES],
    }
    header = json.dumps(entries).encode()
    header += b" " * (-len(header) % 8)
    blocks = (
        block.tobytes()
        for key in keys
        for block in in_blocks(arrays[key].ravel().view(np.uint8), BLOCK_BYTES)
    )
    with writing(path) as write:
        for piece in with_checksum(chain([len(header).to_bytes(8, "little"), header], blocks)):
            write(piece)


def is_archive_file(path: FilePath) -> bool:
    """Tell whether a path is an archive. A pipe is not looked into, as that would use it up."""
    if not Path(path).is_file():
        return False
    with open_source(path) as source:
        return is_archive(source)


def read_archive(source: Source, *, verify: bool = True) -> Archive:
    """Open a file and verify its checksum. Turn `verify` off only for a file that this job has verified."""
    content = _content(source)
    start = 8 + int.from_bytes(content[:8], "little")
    try:
        entries = json.loads(bytes(content[8:start]))
    except (ValueError, RecursionError):
        raise _damaged(source.name, "it is cut short or unreadable") from None
    found, settings = _header(entries.pop("__metadata__", None))
    # This comes first, so that a damaged header does not pass for another kind or a later version.
    has_checksum = entries.pop(_CHECKSUM, None) is not None
    # A model's reader goes through all of it at once. Counts may be larger than memory.
    is_model = found is not None and found.kind != "counts"
    if has_checksum and verify and not is_intact(content, keep_pages=is_model):
        raise _damaged(source.name, "its checksum does not match, so it was changed or cut short")
    if found is None:
        raise InputError(f"{source.name}: this is a safetensors file, but not one of wordkin's.")
    if not has_checksum and found.version != 1:
        raise _damaged(source.name, "its checksum is missing")
    try:
        arrays = {key: _array(content[start:], **entry) for key, entry in entries.items()}
    except (KeyError, TypeError, ValueError):
        raise _damaged(source.name, "it is cut short or unreadable") from None
    return Archive(source.name, found, settings, arrays)


def read_model_file(path: FilePath, expected: Format) -> Archive:
    """Open the file that a user named as a model, and refuse it if it is text."""
    with open_source(path) as source:
        if not is_archive(source):
            raise InputError(
                f"{source.name}: this is not {_with_article(expected.kind)}. Name the model before the input."
            )
        return read_archive(source)


def _header(metadata: Any) -> tuple[Format | None, dict[str, Any]]:
    """Read the format and the settings. The format is None if the metadata are not wordkin's."""
    try:
        header = json.loads(metadata["wordkin"])
        return Format(str(header["kind"]), int(header["version"])), dict(header["settings"])
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        return None, {}


def _content(source: Source) -> memoryview:
    """Map a file into memory, or read it whole if it is compressed or a pipe."""
    if source.path is not None and is_stored_plainly(source):
        with Path(source.path).open("rb") as file:
            return mapped(file)
    content = bytearray()
    while block := source.stream.read(BLOCK_BYTES):
        content += block
    return memoryview(content)


def _array(content: memoryview, dtype: str, shape: list[int], data_offsets: list[int]) -> NDArray[Any]:
    start, end = data_offsets
    return np.frombuffer(content[start:end], _DTYPES[dtype]).reshape(shape)


def _with_article(kind: str) -> str:
    return f"an {kind}" if kind[0] in "aeiou" else f"a {kind}"


def _damaged(name: str, fault: str) -> InputError:
    return InputError(f"{name}: the file is damaged: {fault}. Copy or make it again.")

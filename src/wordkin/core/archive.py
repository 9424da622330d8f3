"""wordkin's binary files: safetensors arrays under a header with a kind and a format version."""

import json
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath, Source
from wordkin.core.writing import write_file


class Format(NamedTuple):
    kind: str
    version: int


class Archive(NamedTuple):
    """What a file held. Its reader must still check the values, since kernels trust them."""

    name: str
    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def require(self, condition: object, fault: str) -> None:
        if not condition:
            raise _damaged(self.name, fault)

    def setting(self, key: str, kind: type) -> Any:
        self.require(type(self.settings.get(key)) is kind, f"the setting {key!r} is missing or wrong")
        return self.settings[key]

    def vector(self, key: str, dtype: type[np.generic]) -> NDArray[Any]:
        array = self.arrays.get(key)
        self.require(array is not None and array.ndim == 1, f"the array {key!r} is missing")
        self.require(self.arrays[key].dtype == dtype, f"the array {key!r} has the wrong type")
        return np.require(self.arrays[key], requirements=["ALIGNED", "WRITEABLE"])


def write_archive(
    path: FilePath, file_format: Format, settings: dict[str, Any], arrays: dict[str, NDArray[Any]]
) -> None:
    # One metadata key, because safetensors writes several in no fixed order.
    header = json.dumps({**file_format._asdict(), "settings": settings})
    write_file(path, safetensors.numpy.save(arrays, {"wordkin": header}))


def is_archive(source: Source) -> bool:
    """Safetensors files start with a small 64-bit length and a brace, as no text does."""
    return source.stream.peek(9)[4:9] == b"\0\0\0\0{"


def read_archive(source: Source, expected: Format) -> Archive:
    content = source.stream.read()
    try:
        arrays = safetensors.numpy.load(content)
        metadata = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])["__metadata__"]
        header = json.loads(metadata["wordkin"])
        found, settings = Format(header["kind"], int(header["version"])), dict(header["settings"])
    except safetensors.SafetensorError:
        raise _damaged(source.name, "it is cut short or unreadable") from None
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{source.name}: this is a safetensors file, but not one of wordkin's.") from None
    if found.kind != expected.kind:
        raise InputError(f"{source.name}: expected a {expected.kind} file, but its kind is {found.kind!r}.")
    if found.version > expected.version:
        raise InputError(
            f"{source.name}: it has format version {found.version}, and this wordkin reads up to "
            f"{expected.version}. Upgrade wordkin."
        )
    return Archive(source.name, settings, arrays)


def _damaged(name: str, fault: str) -> InputError:
    return InputError(f"{name}: the file is damaged: {fault}. Copy or make it again.")

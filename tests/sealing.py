"""Reading and writing wordkin's binary files by docs/storage.md, with none of the package's code."""

import json

import numpy as np
import safetensors
import safetensors.numpy
from xxhash import xxh3_64_digest


def checksum(content):
    blocks = (content[start : start + 2**22] for start in range(0, len(content), 2**22))
    return xxh3_64_digest(b"".join(map(xxh3_64_digest, blocks)))


def contents(path):
    """Return a file's arrays, less the checksum, and its header."""
    arrays = safetensors.numpy.load_file(path)
    arrays.pop("__checksum__", None)
    with safetensors.safe_open(path, "numpy") as file:
        return arrays, json.loads(file.metadata()["wordkin"])


def rewrite(path, arrays, header):
    """Write a file with a right checksum, so that only the checks of its values can refuse it."""
    # The library stores U8 arrays last, by name, so this name puts the checksum at the end.
    last = {"~~checksum~~": np.zeros(8, np.uint8)}
    content = safetensors.numpy.save(arrays | last, {"wordkin": json.dumps(header)})
    content = content[:-8].replace(b"~~checksum~~", b"__checksum__")
    path.unlink(missing_ok=True)
    path.write_bytes(content + checksum(content))

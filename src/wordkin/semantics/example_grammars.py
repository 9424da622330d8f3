"""Copying the grammars and the model in examples/ to where a user can edit them."""

from importlib.resources import files
from pathlib import Path

from wordkin.core.errors import OutputError
from wordkin.core.progress import log
from wordkin.core.reading import FilePath
from wordkin.core.writing import make_folder, write_file


def copy_example_grammars(folder: FilePath) -> None:
    """Copy a small grammar of each kind, and a model, into a folder.

    The grammars are pond.fcfg, pond.tag and pond.ccg, and the model is pond.val. If the folder already has
    one of them with other content, nothing is written.

    Args:
        folder: The folder, which is made if it does not exist.

    Example:
        >>> wordkin.copy_example_grammars("pond")
        >>> wordkin.read_world("pond/pond.val")
        <World: 6 entities, 8 relations>
    """
    originals = (files("wordkin.semantics") / "examples").iterdir()
    contents = {Path(folder, original.name): original.read_bytes() for original in originals}
    for file, content in contents.items():
        if file.exists() and file.read_bytes() != content:
            raise OutputError(f"{file}: it would be overwritten. Choose another folder.")
    make_folder(Path(folder))
    for file, content in contents.items():
        write_file(file, content)
    log.info(f"Wrote {', '.join(sorted(map(str, contents)))}.")

"""How the layers below `display/` have their results drawn.

This is the only module that reaches up to `display/`. It does so by name, and only when a picture is wanted.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from wordkin.core.errors import InputError

if TYPE_CHECKING:
    from wordkin.core.reading import FilePath

PICTURE_FORMATS = ("html", "svg")

_FORMAT_OF_ENDING = {".html": "html", ".htm": "html", ".svg": "svg"}


def picture_of(result: object) -> Any:
    """Make the `Picture` of a result."""
    return _implementation().draw(result)


def notebook_html(result: object) -> str:
    """Draw a bounded part of a result, for its `_repr_html_`."""
    return cast(str, picture_of(result)._repr_html_())


def picture_format_by_name(path: FilePath) -> str | None:
    """Give the format of pictures that a file's name asks for, if it asks for one."""
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", Path(path).name.lower())
    return _FORMAT_OF_ENDING.get(Path(name).suffix)


def chosen_format(options: Mapping[str, Any], output: FilePath, not_drawn: Iterable[str] = ()) -> Any:
    """Give the option `format`, or else the picture that the output's name asks for, or else None.

    A picture is refused together with any of the options `not_drawn`, which ask for other output.
    """
    chosen = options["format"] or picture_format_by_name(output)
    if chosen in PICTURE_FORMATS and (name := next(filter(options.get, not_drawn), None)):
        cure = "leave out `format`" if options["format"] else "give the output another name"
        raise InputError(f"`{name}` cannot be written as {chosen.upper()}. Leave it out, or {cure}.")
    return chosen


def writing_results(
    output: FilePath, file_format: str | None, title: str
) -> AbstractContextManager[Callable[[Any], object]]:
    """Open an output that takes bytes, or, if the format is one of pictures, results and captions to draw."""
    from wordkin.core.writing import writing  # It loads NumPy, and `--help` loads this module.

    if file_format not in PICTURE_FORMATS:
        return writing(output)
    opened = _implementation().writing_pictures(output, file_format, title)
    return cast(AbstractContextManager[Callable[[Any], object]], opened)


def _implementation() -> Any:
    return import_module("wordkin.display.pictures.picture")

"""The file of an alignment model."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from wordkin.alignment.hmm import NEAR
from wordkin.alignment.languages import PREFIXES, language_of
from wordkin.alignment.parameters import Model, Parameters, Side
from wordkin.alignment.translations import Table
from wordkin.core.archive import Archive, Format, packed_words, write_archive
from wordkin.core.reading import FilePath
from wordkin.kernels.children import stored_children

FORMAT = Format("word aligner", 2)

_SIDES = "source", "target"
_MOST_AMOUNT = 1e21
"""Just above the largest that training makes, which is the reciprocal of an empty total."""


def write_parameters(path: FilePath, parameters: Parameters) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    for name, (language, nulls, class_of, jumps) in zip(_SIDES, parameters.sides, strict=True):
        arrays |= {f"{name}.words": packed_words(language.words), f"{name}.counts": language.counts[1:]}
        arrays |= {f"{name}.nulls": nulls, f"{name}.classes": class_of, f"{name}.jumps": jumps.ravel()}
    for level, (pairs, counts, of_sources, of_targets) in enumerate(parameters.tables):
        arrays |= {f"{level}.starts": pairs.starts, f"{level}.symbols": pairs.symbols}
        arrays |= {
            f"{level}.counts": counts.ravel(),
            f"{level}.sources": of_sources,
            f"{level}.targets": of_targets,
        }
    settings = {
        "model": parameters.model,
        "lowercase": parameters.lowercase,
        "nfc": parameters.composes_accents,
    }
    write_archive(path, FORMAT, settings, arrays)


def parameters_from(archive: Archive) -> Parameters:
    archive.expect(FORMAT)
    model = archive.setting("model", str)
    archive.require(model in get_args(Model), f"it has the unknown model {model!r}")
    source, target = (_side(archive, name) for name in _SIDES)
    tables = []
    for level in range(1 if model == "ibm1" else len(PREFIXES)):
        pairs, columns = stored_children(archive, str(level)), 2 if model == "ibm1" else 1
        sources, targets = (len(side.language.group_counts[level]) for side in (source, target))
        archive.require(
            len(pairs.starts) == sources + 1 and pairs.symbols.max() < targets, "a link names no word"
        )
        counts = _amounts(archive, f"{level}.counts", np.float32, len(pairs.symbols) * columns)
        of_sources = _amounts(archive, f"{level}.sources", np.float32, sources)
        of_targets = _amounts(archive, f"{level}.targets", np.float32, targets)
        tables.append(Table(pairs, counts.reshape(-1, columns), of_sources, of_targets))
    composes_accents = archive.format.version > 1 and archive.setting("nfc", bool)
    return Parameters(model, archive.setting("lowercase", bool), (source, target), tables, composes_accents)


def _side(archive: Archive, name: str) -> Side:
    words, class_of = archive.words(f"{name}.words"), archive.vector(f"{name}.classes", np.uint32)
    archive.require(len(class_of) == len(words) + 1, "its classes do not match its words")
    jumps = _amounts(archive, f"{name}.jumps", np.float64, (int(class_of.max()) + 1) * (NEAR + 1))
    archive.require(0 < jumps.min() <= jumps.max() < 1, "a jump is out of range")
    language = language_of(words, _amounts(archive, f"{name}.counts", np.float64, len(words)))
    nulls = _amounts(archive, f"{name}.nulls", np.float32, len(words) + 1)
    return Side(language, nulls, class_of, jumps.reshape(-1, NEAR + 1))


def _amounts(archive: Archive, key: str, dtype: type[np.generic], length: int) -> NDArray[Any]:
    array = archive.vector(key, dtype, mapped=True)
    archive.require(
        len(array) == length and 0 <= array.min() <= array.max() < _MOST_AMOUNT, f"its {key} are broken"
    )
    return array

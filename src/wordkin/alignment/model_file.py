"""The file of an alignment model."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from wordkin.alignment.fertility import FERTILITIES, FERTILITY_LEVEL
from wordkin.alignment.hmm import JUMP_KINDS
from wordkin.alignment.options import AlignmentModel
from wordkin.alignment.pairs import SIDES
from wordkin.alignment.parameters import AlignerParameters, SideParameters
from wordkin.alignment.translations import TranslationTable
from wordkin.alignment.vocabularies import PREFIX_LENGTHS, SideVocabulary, vocabulary_of
from wordkin.core.archive import Archive, Format, packed_words
from wordkin.core.arrays import Float32s
from wordkin.core.reading import FilePath
from wordkin.kernels.children import stored_children
from wordkin.text.learned_tokenizer import stored_tokenizer, write_with_tokenizers

FORMAT = Format("word aligner", 5)

_VALUE_LIMIT = 1e21
"""This is just above the largest value that training makes, which is the reciprocal of an empty total."""


def write_parameters(path: FilePath, parameters: AlignerParameters) -> None:
    """Save a model. A side's arrays are named after it, and a table's after its level."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, (vocabulary, nulls, class_of, jumps, fertilities) in zip(SIDES, parameters.sides, strict=True):
        arrays |= {f"{name}.words": packed_words(vocabulary.words), f"{name}.counts": vocabulary.counts[1:]}
        arrays |= {f"{name}.nulls": nulls, f"{name}.classes": class_of, f"{name}.jumps": jumps.ravel()}
        if fertilities is not None:
            arrays[f"{name}.fertilities"] = fertilities.ravel()
    for level, (pairs, counts, source_scales, target_scales) in enumerate(parameters.tables):
        arrays |= {f"{level}.starts": pairs.starts, f"{level}.symbols": pairs.symbols}
        arrays |= {
            f"{level}.counts": counts.ravel(),
            f"{level}.sources": source_scales,
            f"{level}.targets": target_scales,
        }
    settings = {
        "model": parameters.model,
        "lowercase": parameters.lowercase,
        "nfc": parameters.composes_accents,
        "sounds": parameters.sides[0].vocabulary.compares_sounds,
        "fertility": parameters.sides[0].fertilities is not None,
    }
    source, target = parameters.tokenizers
    write_with_tokenizers(
        path,
        FORMAT,
        (settings, arrays),
        plain_version=FORMAT.version,
        source_tokenizer=source,
        target_tokenizer=target,
    )


def parameters_from(archive: Archive) -> AlignerParameters:
    """Read a model, and check every index that kernels will trust."""
    archive.expect(FORMAT)
    model = archive.setting("model", str)
    archive.require(model in get_args(AlignmentModel), f"it has the unknown model {model!r}")
    source, target = (_side(archive, name) for name in SIDES)
    tables = []
    for level in range(1 if model == "ibm1" else len(PREFIX_LENGTHS)):
        pairs, columns = stored_children(archive, str(level)), 2 if model == "ibm1" else 1
        sources, targets = (len(side.vocabulary.group_counts[level]) for side in (source, target))
        archive.require(
            len(pairs.starts) == sources + 1 and pairs.symbols.max() < targets, "a link names no word"
        )
        counts = _checked_vector(archive, f"{level}.counts", np.float32, len(pairs.symbols) * columns)
        source_scales = _checked_vector(archive, f"{level}.sources", np.float32, sources)
        target_scales = _checked_vector(archive, f"{level}.targets", np.float32, targets)
        tables.append(TranslationTable(pairs, counts.reshape(-1, columns), source_scales, target_scales))
    composes_accents = archive.format.version > 1 and archive.setting("nfc", bool)
    tokenizers = stored_tokenizer(archive, "source_tokenizer"), stored_tokenizer(archive, "target_tokenizer")
    return AlignerParameters(
        model, archive.setting("lowercase", bool), (source, target), tables, composes_accents, tokenizers
    )


def _side(archive: Archive, name: str) -> SideParameters:
    words, class_of = archive.words(f"{name}.words"), archive.vector(f"{name}.classes", np.uint32)
    archive.require(len(class_of) == len(words) + 1, "its classes do not match its words")
    jumps = _checked_vector(archive, f"{name}.jumps", np.float64, (int(class_of.max()) + 1) * JUMP_KINDS)
    archive.require(0 < jumps.min() <= jumps.max() < 1, "a jump is out of range")
    counts = _checked_vector(archive, f"{name}.counts", np.float64, len(words))
    compares_sounds = archive.format.version > 3 and archive.setting("sounds", bool)
    vocabulary = vocabulary_of(words, counts, compares_sounds=compares_sounds)
    nulls = _checked_vector(archive, f"{name}.nulls", np.float32, len(words) + 1)
    fertilities = _fertilities(archive, name, vocabulary)
    return SideParameters(vocabulary, nulls, class_of, jumps.reshape(-1, JUMP_KINDS), fertilities)


def _fertilities(archive: Archive, name: str, vocabulary: SideVocabulary) -> Float32s | None:
    if archive.format.version < 5 or not archive.setting("fertility", bool):
        return None
    groups = len(vocabulary.group_counts[FERTILITY_LEVEL])
    fertilities = _checked_vector(archive, f"{name}.fertilities", np.float32, groups * FERTILITIES)
    archive.require(0 < fertilities.min() <= fertilities.max() <= 1, "a fertility is out of range")
    return fertilities.reshape(groups, FERTILITIES)


def _checked_vector(archive: Archive, key: str, dtype: type[np.generic], length: int) -> NDArray[Any]:
    """Map an array of counts or probabilities, and refuse a wrong length or an impossible value."""
    array = archive.vector(key, dtype, mapped=True)
    archive.require(
        len(array) == length and 0 <= array.min() <= array.max() < _VALUE_LIMIT, f"its {key} are broken"
    )
    return array

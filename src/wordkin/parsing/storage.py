"""A parser's file, which has a section for its tagger and one for each of its tree models."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wordkin.core.archive import Archive, Contents, Format, nested
from wordkin.loglinear.scorer import Scorer, scorer_from
from wordkin.parsing.decoding import TreeWeights
from wordkin.parsing.parts import TAG_KINDS
from wordkin.parsing.relations import CONTEXT_COLUMNS, ROOT, RelationLabeller
from wordkin.parsing.trained import TrainedParser, TreeModel
from wordkin.tagging.storage import stored_tagger, tagger_contents
from wordkin.text.document_input import is_cell

FORMAT = Format("parser", 3)

_OPTIONAL_COLUMNS = "xpos", "feats"
_ScorerReader = Callable[[Archive, int, int], Scorer]


def parser_contents(parser: TrainedParser) -> Contents:
    """Give the settings and arrays that store a parser."""
    sections = {"tagger": tagger_contents(parser.tagger), "plain": _dense_contents(parser.plain)}
    if parser.rich:
        sections["rich"] = _dense_contents(parser.rich)
    settings, arrays = nested(sections)
    return settings | {name: name in parser.rich_columns for name in _OPTIONAL_COLUMNS}, arrays


def stored_parser(archive: Archive) -> TrainedParser:
    """Read and check what `parser_contents` stored."""
    tagger = stored_tagger(archive.section("tagger"))
    rich_columns = [name for name in _OPTIONAL_COLUMNS if archive.setting(name, bool)]
    reads_words = tagger.inputs.width == 1 and not tagger.takes_dicts
    archive.require(reads_words and all(map(is_cell, tagger.states.values)), "its tagger is broken")
    rich = stored_tree_model(archive.section("rich")) if rich_columns else None
    plain = stored_tree_model(archive.section("plain"))
    return TrainedParser(tagger._replace(column="upos"), plain, rich, rich_columns)


def tree_model_contents(model: TreeModel, scorer_contents: Contents) -> Contents:
    """Give the settings and arrays that store a tree model, whose labeller's scorer has these contents."""
    (weights, labeller), (settings, arrays) = model, scorer_contents
    settings |= {
        "relations": list(labeller.relations),
        "root": labeller.root,
        "projective": weights.is_projective,
    }
    arrays |= {"first": weights.first, "second": weights.second, "reaches": weights.reaches.ravel()}
    return settings, arrays


def stored_tree_model(archive: Archive, read_scorer: _ScorerReader = scorer_from) -> TreeModel:
    """Read and check what `tree_model_contents` stored."""
    relations: list[Any] = archive.setting("relations", list)
    root = ROOT if archive.format.version == 1 else archive.setting("root", str)
    are_cells = set(map(type, relations)) == {str} and all(map(is_cell, [*relations, root]))
    archive.require(are_cells and root not in relations, "its relations are broken")
    # NumPy puts a copy on huge pages, where scattered reads are a fifth faster than in a mapped file.
    first, second = (archive.vector(key, np.float32) for key in ("first", "second"))
    archive.require(len(first).bit_count() == 1 and len(second) in (0, len(first)), "it lacks some weights")
    is_sane = all(-100 < each.min(initial=0) <= each.max(initial=0) < 100 for each in (first, second))
    archive.require(is_sane, "a weight is out of range")
    scorer = read_scorer(archive, len(CONTEXT_COLUMNS), len(relations))
    archive.require(len(scorer.features.lexicon), "its classes are missing")
    reaches = archive.vector("reaches", np.int64)
    archive.require(len(reaches) == 2 * TAG_KINDS**2, "it lacks the lengths of edges")
    reaches = reaches.reshape(TAG_KINDS, TAG_KINDS, 2)
    weights = TreeWeights(first, second, reaches, is_projective=archive.setting("projective", bool))
    return TreeModel(weights, RelationLabeller(relations, scorer, root))


def _dense_contents(model: TreeModel) -> Contents:
    return tree_model_contents(model, model.labeller.scorer.contents(len(model.labeller.relations)))

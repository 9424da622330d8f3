"""A tagger's file, which is also a section of a parser's."""

from typing import get_args

import numpy as np

from wordkin.core.archive import Archive, Contents, Format
from wordkin.core.arrays import Float32s
from wordkin.formats.conllu import ENTITY_KEY
from wordkin.loglinear.chain import START, STOP
from wordkin.loglinear.rows import zero_rows
from wordkin.loglinear.scorer import Scorer, scorer_from, stored_table
from wordkin.tagging.factored.model import FactoredCrf, factored_crf_from
from wordkin.tagging.hmm import EmissionModel, emission_model_from
from wordkin.tagging.label_columns import InputColumns
from wordkin.tagging.options import TaggerKind
from wordkin.tagging.resources.model import RESOURCES, ResourceScorer, resource_scorer_from
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.columns import column_of
from wordkin.text.entities import marks_entities
from wordkin.text.prose import STOPS

FORMAT = Format("tagger", 4)

_FACTORED = "factored"
"""A file gives this as the model of a CRF that scores its labels by their parts."""


def format_of(tagger: TrainedTagger) -> Format:
    """Choose the oldest version that can hold a tagger. Resources need 4, and a factored CRF needs 3."""
    if isinstance(tagger.scorer, ResourceScorer):
        return FORMAT
    return FORMAT._replace(version=3 if isinstance(tagger.scorer, FactoredCrf) else 2)


def tagger_contents(tagger: TrainedTagger) -> Contents:
    """Give the settings and arrays that store a tagger."""
    own = {
        "model": tagger.model,
        "inputs": tagger.inputs.width,
        "takes_dicts": tagger.takes_dicts,
        "column": tagger.column,
        "features": list(tagger.inputs.names),
        "tokenized": tagger.is_tokenized,
        "literal": tagger.is_literal,
    }
    if isinstance(tagger.scorer, FactoredCrf):
        settings, arrays = tagger.scorer.contents()
        return settings | own | {"model": _FACTORED}, arrays | {"words": tagger.words.keys}
    states = len(tagger.states.numbers)
    settings, arrays = tagger.scorer.contents(states)
    arrays |= {"transitions": tagger.transitions[:, :states].ravel(), "words": tagger.words.keys}
    return settings | own | {"states": tagger.states.tolist()}, arrays


def stored_tagger(archive: Archive) -> TrainedTagger:
    """Read and check what `tagger_contents` stored."""
    model, width = archive.setting("model", str), archive.setting("inputs", int)
    is_known = model in (*get_args(TaggerKind), _FACTORED)
    archive.require(is_known and width >= (1 if model == "hmm" else 0), "its settings are broken")
    words = stored_table(archive, "words")
    scorer: Scorer | EmissionModel | FactoredCrf
    if model == _FACTORED:
        scorer = factored_crf_from(archive, width)
        model, names, transitions = "crf", scorer.tag_set.tags, scorer.transitions
    else:
        names = archive.setting("states", list)
        archive.require(len(names) > 0 and set(map(type, names)) == {str}, "its labels are broken")
        states = len(names)
        if model == "hmm":
            scorer = emission_model_from(archive, words, states)
        elif RESOURCES in archive.settings:
            scorer = resource_scorer_from(archive, width, states)
        else:
            scorer = scorer_from(archive, width, states)
        transitions = _stored_transitions(archive, states)
    tagger = TrainedTagger(
        model=model,
        states=column_of(names),
        scorer=scorer,
        transitions=transitions,
        words=words,
        inputs=InputColumns(width),
        takes_dicts=archive.setting("takes_dicts", bool),
        column=archive.setting("column", str),
    )
    if archive.format.version == 1:
        return _from_version_1(tagger)
    return tagger._replace(
        inputs=InputColumns(width, list(map(str, archive.setting("features", list)))),
        is_tokenized=archive.setting("tokenized", bool),
        is_literal=archive.setting("literal", bool),
    )


def _from_version_1(tagger: TrainedTagger) -> TrainedTagger:
    """Work out what version 1 did not record. Its column is upos whatever it learned from."""
    has_entities = tagger.column == "upos" and marks_entities(tagger.states.values)
    return tagger._replace(
        column=ENTITY_KEY if has_entities else tagger.column,
        is_tokenized=bool(tagger.known_among(STOPS)),
        is_literal=True,
    )


def _stored_transitions(archive: Archive, states: int) -> Float32s:
    """Read the transitions, which must leave a path for a sentence of any length."""
    stored = archive.vector("transitions", np.float32)
    archive.require(len(stored) == (states + 2) * states, "its transitions do not match its labels")
    transitions = zero_rows(states + 2, states) - np.float32(np.inf)
    transitions[:, :states] = stored.reshape(-1, states)
    is_allowed = np.isfinite(transitions[:, :states])
    has_path = (is_allowed[START] & is_allowed.diagonal() & is_allowed[STOP]).any()
    archive.require((stored < 1e9).all() and has_path, "a transition is out of range")
    return transitions

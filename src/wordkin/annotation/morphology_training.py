"""Training the stage that fills in UPOS, XPOS and FEATS."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from wordkin.annotation.morphology import TAG_COLUMNS, Morphology, given_values
from wordkin.annotation.morphology_counting import jackknifed_dictionary
from wordkin.annotation.morphology_dictionary import COLUMNS
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, ignore_progress
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.scorer import FeatureSet
from wordkin.tagging.factored.training import FactoredSettings, fit_factored
from wordkin.tagging.features import OF_OWN_CLASS, OF_SPELLING, feature_set, for_each
from wordkin.text.columns import Column, column_of, merged_columns
from wordkin.text.document import Document, composed, document_of, narrowed

_OF_WORD = f"""
    {OF_SPELLING} suffix5 suffix6 suffix7 prefix5 prefix6 shape+suffix3
    tag second_tag categories categories+suffix1 categories+suffix2 categories+suffix3 categories+shape
    shape+lower_categories head_tag after_stem
    stem_categories stem_categories+after_stem stem_categories+suffix2 stem_categories+shape
"""
_OF_CONTEXT = """
    lower[-2] lower[-1] lower[1] lower[2] lower[-1]+lower lower+lower[1] shape[-1]+shape shape+shape[1]
    suffix1[-1] suffix2[-1] suffix3[-1] suffix1[1] suffix2[1] suffix3[1] prefix2[-1] prefix2[1]
    prefix1+prefix1[1] tag[-2] tag[-1] tag[1] tag[2] categories[-1] categories[1]
    category[-2]+category[-1] category[1]+category[2] category[-1]+lower lower+category[1]
    suffix2+category[1] category[-1]+tag tag+category[1] lower[-1]+categories categories+lower[1]
    category[-1]+categories categories+category[1] shape[-1]+shape+categories
    last_verb next_verb last_nominal next_nominal
"""
_OF_CLASSES = f"{OF_OWN_CLASS} X[-1] X[1] X[-2] X[2]"
_QUICK_EPOCHS = 4
_FEW_WORDS = 5000
"""A larger treebank has its single features dropped, since the dictionary holds its rare words."""
_LEAST_SHARE_WITH_XPOS = 0.05
"""An XPOS on fewer of the words than this is a stray, and is not learned."""


def fit_morphology(
    treebank: Document, lexicon: Lexicon, *, seed: int, progress: OnProgress, quick: bool = False
) -> Morphology:
    """Train a tagger for those of UPOS, XPOS and FEATS that a treebank has.

    A `quick` one makes fewer passes, and is for the folds of jackknifing.
    """
    names = _columns_to_learn(treebank)
    if not names:
        raise InputError("The treebank has no UPOS, XPOS or FEATS to learn from. Give one that has.")
    needed = ["form", "lemma", *names]
    treebank = composed(narrowed(treebank, needed), needed)
    treebank = _completed(treebank, names, lexicon, seed)
    return _fit(treebank, names, lexicon, seed, progress, quick)


def _columns_to_learn(treebank: Document) -> list[str]:
    names = [name for name in TAG_COLUMNS if treebank.columns[name].is_given().any()]
    if (
        "xpos" in names
        and "upos" in names
        and treebank.columns["xpos"].is_given().mean() < _LEAST_SHARE_WITH_XPOS
    ):
        names.remove("xpos")
    return names


def _fit(
    treebank: Document, names: Sequence[str], lexicon: Lexicon, seed: int, progress: OnProgress, quick: bool
) -> Morphology:
    """Train on a treebank in which every value counts as right, even `_`."""
    tags = _tags_of(treebank, names)
    columns, dictionary = jackknifed_dictionary(treebank, tags)
    settings = FactoredSettings(
        epochs=_QUICK_EPOCHS if quick else None, cutoff=2 if treebank.word_count > _FEW_WORDS else 1
    )
    crf = fit_factored(columns, tags, _feature_set(lexicon), settings, seed=seed, progress=progress)
    return Morphology(names, dictionary, crf)


def _completed(treebank: Document, names: Sequence[str], lexicon: Lexicon, seed: int) -> Document:
    """Predict any UPOS and XPOS that a treebank lacks, so that the model does not learn to leave them out."""
    is_complete = np.ones(treebank.word_count, bool)
    for name in names:
        if name != "feats":
            is_complete &= given_values(treebank, name)
    if is_complete.all():
        return treebank
    if not is_complete.any():
        raise InputError("No word of the treebank has both a UPOS and an XPOS. Leave one of the two out.")
    starts = np.unique(np.append(0, is_complete.cumsum())[treebank.starts])
    complete = document_of(
        starts, {name: each.selected(is_complete) for name, each in treebank.columns.items()}
    )
    guessed = _fit(complete, names, lexicon, seed, ignore_progress, quick=True).annotate(treebank)
    return treebank.with_columns(
        **{name: merged_columns(is_complete, treebank.columns[name], guessed.columns[name]) for name in names}
    )


def _tags_of(treebank: Document, names: Sequence[str]) -> Column:
    """Join the values of each word into one tag."""
    columns = {name: treebank.columns[name] for name in names}
    if feats := columns.get("feats"):
        columns["feats"] = feats.mapped(map(_in_ud_order, feats.values))
    return column_of(map("\t".join, zip(*map(Column.tolist, columns.values()), strict=True)))


def _in_ud_order(feats: str) -> str:
    """Sort features and values regardless of case, with each name once. Other notations are left alone."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    for feature in feats.split("|"):
        name, _, value = feature.partition("=")
        if not value:
            return feats
        values[name].update(value.split(","))
    features = (f"{name}={','.join(sorted(sorted(own), key=str.lower))}" for name, own in values.items())
    return "|".join(sorted(features, key=str.lower))


def _feature_set(lexicon: Lexicon) -> FeatureSet:
    """Parse the templates, in which the dictionary's columns go by their names."""
    numbered = {name: f"column{number}" for number, name in enumerate(COLUMNS, start=1)}
    templates = re.sub(r"\w+", lambda name: numbered.get(name[0], name[0]), _OF_WORD + _OF_CONTEXT).split()
    templates += for_each("class", range(1, len(lexicon) + 1), _OF_CLASSES)
    return feature_set(templates, len(COLUMNS), lexicon, usual={})

"""Training a tagger whose labels are made of parts, such as `Case=Acc|Number=Plur`, as a factored CRF."""

from collections.abc import Callable

import numpy as np

from wordkin.core.progress import log
from wordkin.loglinear.lexicon import Lexicon
from wordkin.tagging.factored.model import FactoredCrf
from wordkin.tagging.factored.training import FactoredSettings, fit_factored
from wordkin.tagging.features import default_templates, feature_set, usual_labels
from wordkin.tagging.options import TaggerFittingOptions
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.resources.fitting import GivenResources
from wordkin.text.columns import NO_VALUE, Column, are_equal
from wordkin.text.entities import marks_entities

_MOST_WHOLE_LABELS = 100
"""More labels than this are scored by their parts, if they have any."""
_LONG_SUFFIXES = "suffix5", "suffix6", "suffix7"


def _has_parts(data: LabelledTokens) -> bool:
    """Tell whether the labels are FEATS, or else are many and have parts with `|` between them."""
    if data.labels is None or data.are_feats:
        return data.are_feats
    labels = data.labels.values
    is_compound = len(labels) > _MOST_WHOLE_LABELS and any("|" in label for label in labels)
    return is_compound and NO_VALUE not in labels and not marks_entities(labels)


def is_factored(data: LabelledTokens, options: TaggerFittingOptions, given: GivenResources) -> bool:
    """Tell whether a tagger is to score its labels by their parts, which not all options allow."""
    is_usual = options["model"] == "crf" and options["optimizer"] == "adagrad"
    has_only_words = data.tokens.dicts is None and len(data.tokens.sentences.columns) > 0
    needs_whole_labels = options["l1"] or options["l2"] or given.vectors or given.gazetteer
    return _has_parts(data) and is_usual and has_only_words and not needs_whole_labels


def warn_if_slow(data: LabelledTokens) -> None:
    """Say how to train more quickly, if many labels with parts are about to be scored whole."""
    is_many = data.labels is not None and len(data.labels.values) > _MOST_WHOLE_LABELS
    if is_many and _has_parts(data):
        log.warning(
            "Each label is scored whole, which is slow. To score their parts, give words without "
            "dictionaries, and leave out `model`, `optimizer`, `l1`, `l2`, `vectors` and `gazetteer`."
        )


def fit_factored_tagger(
    data: LabelledTokens, lexicon: Lexicon, options: TaggerFittingOptions, dev: LabelledTokens | None
) -> FactoredCrf:
    """Train a factored CRF with a tagger's templates and options."""
    assert data.labels is not None
    sentences, own = data.tokens.sentences, options["templates"]
    columns, templates = len(sentences.columns), [own] if isinstance(own, str) else list(own)
    if options["default_features"]:
        templates = [*default_templates(columns, len(lexicon)), *_LONG_SUFFIXES, *templates]
    return fit_factored(
        sentences,
        data.labels,
        feature_set(templates or ["bias"], columns, lexicon, usual_labels(data.words, data.labels)),
        FactoredSettings(options["epochs"], options["dropout"], options["margin"], options["cutoff"]),
        seed=options["seed"],
        progress=options["progress"],
        dev_metric=_accuracy_on(dev) if dev else None,
    )


def _accuracy_on(dev: LabelledTokens) -> Callable[[FactoredCrf], float]:
    """Make the function that gives a model's accuracy on the dev data."""

    def accuracy(crf: FactoredCrf) -> float:
        assert dev.labels is not None
        sentences = dev.tokens.sentences
        tags = crf.lattice(crf.part_scores(sentences), sentences.starts).best_tags()
        is_right = are_equal(dev.labels, Column(crf.tag_set.tags, tags.astype(np.uint32)))
        return 100 * float(is_right[dev.is_labelled()].mean())

    return accuracy

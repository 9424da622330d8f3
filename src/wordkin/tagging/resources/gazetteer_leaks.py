"""Guarding against a gazetteer that was made from the training data's own entities.

Such a list has every name in training and few in new text, so a tagger would learn to find no others.
"""

from collections import defaultdict

from wordkin.core.progress import log
from wordkin.tagging.resources.fitting import FOLDS
from wordkin.tagging.resources.gazetteer import Gazetteer, name_key
from wordkin.text.columns import Column, Sentences
from wordkin.text.entities import entity_spans

_SUSPICIOUS_COVERAGE = 0.9
_LEAST_NAMES = 10
"""A list may well have all of fewer names than this."""
_MOST_KEPT = 0.5
"""Even if a list has many other names, it may have few of a new text's. So at most this share is kept."""


def without_leaks(gazetteer: Gazetteer, sentences: Sentences, labels: Column) -> Gazetteer:
    """Make the gazetteer to train with.

    A name that is labelled in only one fold stands for the names of new text. If the list has nearly all
    such names of a type, then they are hidden, except for a share that grows with the rest of the list.
    """
    words, folds_of = sentences.words.tolist(), defaultdict[tuple[str, str], set[int]](set)
    for entity_type, first, stop in entity_spans(labels, sentences.starts):
        folds_of[entity_type, name_key(" ".join(words[first:stop]))].add(FOLDS * first // len(words))
    local_names = defaultdict[str, list[str]](list)
    for (entity_type, key), folds in folds_of.items():
        if len(folds) == 1:
            local_names[entity_type].append(key)
    listed, labelled = set(gazetteer.names), {key for _, key in folds_of}
    leaks = {
        entity_type: names
        for entity_type, names in local_names.items()
        if len(names) >= _LEAST_NAMES and len(listed.intersection(names)) >= _SUSPICIOUS_COVERAGE * len(names)
    }
    if not leaks:
        return gazetteer
    log.info(
        f"`gazetteer` has nearly all the training data's names of {', '.join(sorted(leaks))}. In case it was "
        "made from them, the tagger learns not to count on it."
    )
    kept = min(len(listed - labelled) / len(labelled), _MOST_KEPT)
    # The kept names are evenly spaced: they are those at which a running total of `kept` passes an integer.
    return gazetteer.without(
        {
            key
            for names in leaks.values()
            for place, key in enumerate(names)
            if int(kept * (place + 1)) == int(kept * place)
        }
    )

"""The features by which candidate lemmas are ranked, after Lemming (Müller and others, 2015).

A candidate has attributes, such as the letters that its script removes. A feature is a conjunction of
attributes, and its key is the sum of theirs. Stored models hold those keys, so a change to the attributes or
the templates needs a new format version.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh64_intdigest

from wordkin.annotation.lemma_candidates import LemmaCandidates
from wordkin.annotation.lemma_dictionary import LemmaDictionary, TaggedForm
from wordkin.core.arrays import Ints, UInt64s
from wordkin.kernels.keys import Strings, as_lines, keys_of, string_keys, strings_of
from wordkin.text.columns import starts_of

_TEMPLATES = [
    template.split()
    for template in (
        # The suffix edit, in its context.
        "removed suffix",
        "removed suffix upos",
        "removed suffix xpos feats",
        "removed suffix stem1",
        "removed suffix stem1 upos",
        "removed suffix stem2",
        "removed suffix stem3",
        "removed suffix form_kind",
        "removed1 suffix upos",
        "removed2 suffix stem1",
        "removed3 suffix",
        "removed4 suffix upos",
        "removed2 suffix stem2",
        "removed_length xpos feats upos",
        # The prefix edit.
        "dropped prefix upos",
        "dropped prefix opening",
        "dropped prefix xpos feats",
        # What lemmas look like.
        "lemma_length upos",
        "ending1 upos",
        "ending2 upos",
        "ending3 upos",
        "ending3",
        "ending4",
        "ending5",
        # The change of case.
        "form_kind lemma_kind",
        "form_kind lemma_kind upos",
        "form_kind lemma_kind upos xpos feats",
        "form_kind lemma_kind ending3",
        # What the dictionary says.
        "as_lemma",
        "as_lemma upos",
        "as_lemma lemma_length",
        "as_lemma removed_length",
        "as_lemma form_kind lemma_kind",
        "as_form",
        "of_form as_lemma",
        "of_form upos",
        "last_lemma upos",
        "last_lemma as_lemma",
    )
]
_PART_TEMPLATE = "removed", "suffix"
"""These attributes are also joined with each part of a word's features, such as `Case=Acc`."""

_ATTRIBUTES = sorted({name for template in _TEMPLATES for name in template})
_MULTIPLIERS = np.array([[xxh64_intdigest(name.encode()) | 1] for name in _ATTRIBUTES], np.uint64)
"""These make equal values of different attributes into different keys."""
_IS_IN_TEMPLATE = np.array(
    [[name in template for template in (*_TEMPLATES, _PART_TEMPLATE)] for name in _ATTRIBUTES], np.uint64
)

_ENDING_LENGTHS = np.arange(1, 9)[:, None]
_LONG = 8
"""Greater lengths are not told apart from this one."""

_Attributes = dict[str, UInt64s | Ints | list[int]]


class CandidateFeatures(NamedTuple):
    """These are the features of some candidates, in no order."""

    keys: UInt64s
    candidates: Ints
    """Each feature belongs to the candidate of this number."""


def candidate_features(candidates: LemmaCandidates, dictionary: LemmaDictionary) -> CandidateFeatures:
    """Work out the features of all the candidates of one or more words."""
    words = candidates.words
    owners = np.repeat(np.arange(len(words)), np.diff(candidates.starts))
    forms, lemmas = (
        dictionary.case.lowered(as_lines(strings))
        for strings in ([word.form for word in words], candidates.lemmas)
    )
    attributes = (
        _word_attributes(words, owners)
        | _script_attributes(candidates, strings_of(forms), owners)
        | _lemma_attributes(candidates, strings_of(lemmas), dictionary)
        | _dictionary_attributes(candidates, forms.split("\n"), lemmas.split("\n"), owners, dictionary)
    )
    values = np.array([attributes[name] for name in _ATTRIBUTES], np.uint64)
    keys = ((values + np.uint64(1)) * _MULTIPLIERS).T @ _IS_IN_TEMPLATE
    parts, with_part = _tag_parts(words, owners)
    return CandidateFeatures(
        np.append(keys[:, :-1], keys[with_part, -1] + parts),
        np.append(np.arange(len(owners)).repeat(len(_TEMPLATES)), with_part),
    )


def _word_attributes(words: Sequence[TaggedForm], owners: Ints) -> _Attributes:
    keys = string_keys([value for word in words for value in word]).reshape(len(words), -1)
    _, upos, xpos, feats = keys[owners].T
    kinds = np.array([_spelling_kind(word.form) for word in words])
    return {"upos": upos, "xpos": xpos, "feats": feats, "form_kind": kinds[owners]}


def _script_attributes(candidates: LemmaCandidates, forms: Strings, owners: Ints) -> _Attributes:
    """Describe what each script takes off and puts on, and the letters of the stem beside those."""
    prefixes, starts, stops, suffixes = zip(*candidates.scripts, strict=True)
    first, end = forms.starts[owners], forms.stops[owners]
    start, stop = first + starts, first + stops
    spans = {
        "dropped": (first, start),
        "opening": (start, np.minimum(start + 2, end)),
        "removed": (stop, end),
    }
    spans |= {f"stem{n}": (np.maximum(stop - n, first), stop) for n in (1, 2, 3)}
    spans |= {f"removed{n}": (stop, np.minimum(stop + n, end)) for n in (1, 2, 3, 4)}
    begins, ends = map(np.concatenate, zip(*spans.values(), strict=True))
    keys = keys_of(Strings(forms.codes, begins, ends)).reshape(len(spans), -1)
    prefix, suffix = string_keys(prefixes + suffixes).reshape(2, -1)
    others = {"prefix": prefix, "suffix": suffix, "removed_length": np.minimum(end - stop, _LONG)}
    return dict(zip(spans, keys, strict=True)) | others


def _lemma_attributes(
    candidates: LemmaCandidates, lemmas: Strings, dictionary: LemmaDictionary
) -> _Attributes:
    """Describe each lemma's spelling. `last_lemma` is the length of a known lemma that it ends with."""
    codes, starts, stops = lemmas
    begins = np.maximum(stops - _ENDING_LENGTHS, starts)
    endings = keys_of(Strings(codes, begins.ravel(), np.tile(stops, len(begins))))
    is_lemma = dictionary.lemma_keys.find(endings).reshape(begins.shape) > 0
    attributes: _Attributes = {
        f"ending{n}": keys for n, keys in enumerate(endings.reshape(begins.shape), start=1)
    }
    return attributes | {
        "last_lemma": np.where(is_lemma & (begins > starts), _ENDING_LENGTHS, 0).max(axis=0),
        "lemma_length": np.minimum(stops - starts, _LONG),
        "lemma_kind": list(map(_spelling_kind, candidates.lemmas)),
    }


def _dictionary_attributes(
    candidates: LemmaCandidates,
    forms: list[str],
    lemmas: list[str],
    owners: Ints,
    dictionary: LemmaDictionary,
) -> _Attributes:
    """Tell how each candidate occurs in the treebank. The `forms` and the `lemmas` are in lower case."""
    as_lemma, as_form, of_form = [], [], []
    for lemma, lowered, owner in zip(candidates.lemmas, lemmas, owners.tolist(), strict=False):
        if tags := dictionary.tags_of.get(lowered):
            has_upos, has_case = candidates.words[owner].upos in tags, lemma in dictionary.lemmas
            as_lemma.append(4 * min(len(tags), 3) + 2 * has_upos + has_case)
        else:
            as_lemma.append(0)
        as_form.append(2 * (lowered in dictionary.lemmas_of) + bool(tags))
        of_form.append(lemma in dictionary.lemmas_of.get(forms[owner], ()))
    return {"as_lemma": as_lemma, "as_form": as_form, "of_form": of_form}


def _tag_parts(words: Sequence[TaggedForm], owners: Ints) -> tuple[UInt64s, Ints]:
    """Pair every candidate with every part of its word's features. Return the keys and the candidates."""
    parts = [word.feats.split("|") for word in words]
    keys, starts = string_keys([part for own in parts for part in own]), starts_of(map(len, parts))
    counts = np.diff(starts)[owners]
    candidates = np.arange(len(owners)).repeat(counts)
    shifts = starts[owners + 1] - counts.cumsum()
    return keys[np.arange(len(candidates)) + shifts[candidates]], candidates


def _spelling_kind(word: str) -> int:
    """Number a word's case (lower, title, upper, or other), and whether it has only letters."""
    case = 0 if word.islower() else 1 if word.istitle() else 2 if word.isupper() else 3
    return 2 * case + word.isalpha()

"""The features by which candidate lemmas are ranked, after Lemming (Müller and others, 2015).

A candidate has attributes, such as the letters that its script removes, and a feature is a conjunction of
them. Stored models hold the features' keys, so a change to the attributes or the templates needs a new format
version.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.annotation.lemma_candidates import EditTable, LemmaCandidates, LemmaEdits
from wordkin.annotation.lemma_case import LetterCase
from wordkin.annotation.lemma_dictionary import TaggedForm
from wordkin.annotation.lemma_index import KeyIndex, key_of, places_of
from wordkin.core.arrays import Ints, Matrix, UInt32s, UInt64s
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.keys import as_lines, mixed, string_keys
from wordkin.text.columns import starts_of

_TEMPLATES = (
    # The suffix edit, in its context. The first is also joined with each part of the word's FEATS.
    "removed suffix",
    "removed suffix upos",
    "removed suffix xpos feats",
    "removed suffix stem1",
    "removed suffix stem1 upos",
    "removed suffix stem2",
    "removed suffix stem3",
    "removed suffix shape",
    "removed1 suffix upos",
    "removed2 suffix stem1",
    "removed2 suffix stem2",
    "removed3 suffix",
    "removed4 suffix upos",
    "removed_length suffix",
    "removed_length upos xpos feats",
    # The prefix edit.
    "dropped prefix upos",
    "dropped prefix opening",
    "dropped prefix xpos feats",
    # What lemmas look like.
    "length upos",
    "ending1 upos",
    "ending2 upos",
    "ending3 upos",
    "ending3",
    "ending4",
    "ending5",
    # The change of case.
    "shape casing position",
    "shape casing position upos",
    "shape casing upos",
    "shape casing upos xpos feats",
    "shape casing ending3",
    # What the dictionary says.
    "as_lemma",
    "as_lemma upos",
    "as_lemma length",
    "as_lemma removed_length",
    "as_lemma shape casing",
    "as_form",
    "of_form as_lemma",
    "of_form upos",
    "last_lemma upos",
    "last_lemma as_lemma",
)

_WHOLE_TAGS = len(TaggedForm._fields) - 1
"""A word has this many tags before the parts of its FEATS."""
_LONG = 8
"""Greater lengths are not told apart from this one."""

# These are added to the key of a string, to make the key of a fact about it. Casings, from 0, are too.
_IS_LEMMA, _IS_FORM = np.uint64(3), np.uint64(4)


class _CandidateAttributes(NamedTuple):
    """These are a candidate's attributes. A number in a name is a length. Letters are in lower case."""

    upos: np.uint64
    xpos: np.uint64
    feats: np.uint64
    position: np.uint64
    shape: np.uint64
    """This tells the form's casing, and whether it has only letters and only capitals."""
    casing: np.uint64
    dropped: np.uint64
    """These letters come off the form's start, and `prefix` goes on."""
    prefix: np.uint64
    opening: np.uint64
    """These letters start the stem, and `stem1` to `stem3` end it."""
    stem1: np.uint64
    stem2: np.uint64
    stem3: np.uint64
    removed: np.uint64
    """These letters come off the form's end, and `suffix` goes on. The shorter ones are the first of them."""
    removed1: np.uint64
    removed2: np.uint64
    removed3: np.uint64
    removed4: np.uint64
    removed_length: np.uint64
    suffix: np.uint64
    length: np.uint64
    """This is the lemma's length, and its endings follow."""
    ending1: np.uint64
    ending2: np.uint64
    ending3: np.uint64
    ending4: np.uint64
    ending5: np.uint64
    as_lemma: np.uint64
    """This tells how many entries have the lemma, and whether any has it with this UPOS and this casing."""
    as_form: np.uint64
    """This tells whether the dictionary has the lemma as a form, as a lemma, or as both."""
    of_form: np.uint64
    """This tells whether the form has this lemma under other tags."""
    last_lemma: np.uint64
    """This is the length of a known lemma that this one ends with, as a compound would."""


_TERMS = np.array([_CandidateAttributes._fields.index(name) for name in " ".join(_TEMPLATES).split()])
_TERM_STARTS = starts_of(len(template.split()) for template in _TEMPLATES)
"""Template t has the attributes whose numbers are in `_TERMS`, from its start up to the next template's."""


class _WordTags(NamedTuple):
    """These are the attributes that all the candidates of a word share."""

    keys: UInt64s
    """Each word has the keys of its UPOS, XPOS, FEATS and position, and then those of its FEATS' parts."""
    starts: Ints
    shapes: Ints


def dictionary_facts(entries: Mapping[TaggedForm, str], case: LetterCase) -> UInt64s:
    """Return a row for each entry, with the keys of what it says about its form and its lemma."""
    lowered = case.lowered(as_lines(list(entries.values()))).split("\n")[:-1]
    casings = np.array(list(map(case.casing, entries.values(), lowered)), np.uint64)
    lemmas, tags = string_keys(lowered), string_keys([word.upos for word in entries])
    forms = string_keys([case.lowered(word.form) for word in entries])
    facts = lemmas + _IS_LEMMA, lemmas + tags, lemmas + casings, forms + _IS_FORM, forms + forms + lemmas
    return np.column_stack(facts)


def candidate_features(
    words: Sequence[TaggedForm], candidates: LemmaCandidates, edits: LemmaEdits, facts: KeyIndex
) -> UInt64s:
    """Return a row for each candidate, with the keys of its features and then any padding of zeros."""
    parts = [word.feats.split("|") for word in words]
    tags = [tag for word, own in zip(words, parts, strict=True) for tag in (*word[1:], *own)]
    letters = np.array([2 * word.form.isalpha() + word.form.isupper() for word in words], np.int64)
    shapes = 4 * candidates.casings + letters
    word_tags = _WordTags(string_keys(tags), starts_of(_WHOLE_TAGS + len(own) for own in parts), shapes)
    keys = np.zeros((len(candidates.scripts), len(_TEMPLATES) + max(map(len, parts))), np.uint64)
    prefixes, suffixes = edits.tables
    longest = len(prefixes.affixes.codes) + len(candidates.forms.codes) + len(suffixes.affixes.codes)
    _find_features(candidates, word_tags, prefixes, suffixes, facts, np.empty(longest, np.uint32), keys)
    return keys


@kernel
def _find_features(
    candidates: LemmaCandidates,
    word_tags: _WordTags,
    prefixes: EditTable,
    suffixes: EditTable,
    facts: KeyIndex,
    letters: UInt32s,
    keys: Matrix[np.uint64],
) -> None:
    """Fill in the keys. Each candidate is spelled out in `letters` in turn."""
    shapes = word_tags.shapes
    for word in range(len(shapes)):
        form = candidates.forms.codes[candidates.forms.starts[word] : candidates.forms.stops[word]]
        tags = word_tags.keys[word_tags.starts[word] : word_tags.starts[word + 1]]
        for candidate in range(candidates.starts[word], candidates.starts[word + 1]):
            script, row = candidates.scripts[candidate], keys[candidate]
            prefix = _append_affix(prefixes, script[0], letters, 0)
            length = _append(form[script[1] : script[2]], letters, prefix)
            length = _append_affix(suffixes, script[3], letters, length)
            attributes = _attributes(form, letters[:length], script, prefix, tags, shapes[word], facts)
            for template in range(len(_TERM_STARTS) - 1):
                key = mixed(np.uint64(template), np.uint64(0))
                for term in range(_TERM_STARTS[template], _TERM_STARTS[template + 1]):
                    key = mixed(key, attributes[_TERMS[term]])
                row[template] = key
            for part in range(len(tags) - _WHOLE_TAGS):
                row[len(_TERM_STARTS) - 1 + part] = mixed(row[0], tags[_WHOLE_TAGS + part])


@inline
def _append(codes: UInt32s, letters: UInt32s, length: int) -> int:
    """Write some codes after the first `length` letters, and return the new length."""
    for place in range(len(codes)):
        letters[length + place] = codes[place]
    return length + len(codes)


@inline
def _append_affix(edits: EditTable, edit: int, letters: UInt32s, length: int) -> int:
    codes, starts, stops = edits.affixes
    return _append(codes[starts[edit] : stops[edit]], letters, length)


@inline
def _attributes(
    form: UInt32s,
    lemma: UInt32s,
    script: Ints,
    prefix_length: int,
    tags: UInt64s,
    shape: int,
    facts: KeyIndex,
) -> _CandidateAttributes:
    start, stop, casing = script[1], script[2], np.uint64(script[4])
    end, length = len(form), len(lemma)
    form_key, lemma_key = key_of(form, 0, end), key_of(lemma, 0, length)
    entries = min(len(places_of(facts, lemma_key + _IS_LEMMA)), 3)
    as_lemma = 4 * entries + 2 * _holds(facts, lemma_key + tags[0]) + _holds(facts, lemma_key + casing)
    last_lemma = min(length - 1, _LONG)
    while last_lemma and not _holds(facts, key_of(lemma, length - last_lemma, length) + _IS_LEMMA):
        last_lemma -= 1
    return _CandidateAttributes(
        upos=tags[0],
        xpos=tags[1],
        feats=tags[2],
        position=tags[3],
        shape=np.uint64(shape),
        casing=casing,
        dropped=key_of(form, 0, start),
        prefix=key_of(lemma, 0, prefix_length),
        opening=key_of(form, start, start + 2),
        stem1=key_of(form, stop - 1, stop),
        stem2=key_of(form, stop - 2, stop),
        stem3=key_of(form, stop - 3, stop),
        removed=key_of(form, stop, end),
        removed1=key_of(form, stop, stop + 1),
        removed2=key_of(form, stop, stop + 2),
        removed3=key_of(form, stop, stop + 3),
        removed4=key_of(form, stop, stop + 4),
        removed_length=np.uint64(min(end - stop, _LONG)),
        suffix=key_of(lemma, prefix_length + stop - start, length),
        length=np.uint64(min(length, _LONG)),
        ending1=key_of(lemma, length - 1, length),
        ending2=key_of(lemma, length - 2, length),
        ending3=key_of(lemma, length - 3, length),
        ending4=key_of(lemma, length - 4, length),
        ending5=key_of(lemma, length - 5, length),
        as_lemma=np.uint64(as_lemma),
        as_form=np.uint64(2 * _holds(facts, lemma_key + _IS_FORM) + (entries > 0)),
        of_form=np.uint64(_holds(facts, form_key + form_key + lemma_key)),
        last_lemma=np.uint64(last_lemma),
    )


@inline
def _holds(facts: KeyIndex, fact: np.uint64) -> bool:
    return len(places_of(facts, fact)) > 0

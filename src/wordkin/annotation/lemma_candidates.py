"""The lemmas that an unknown word might have."""

from collections.abc import Sequence
from typing import NamedTuple

from wordkin.annotation.lemma_dictionary import LemmaDictionary, TaggedForm
from wordkin.annotation.lemma_edits import AffixEdits, EditScript, suffix_script
from wordkin.core.arrays import Ints
from wordkin.text.columns import starts_of


class LemmaCandidates(NamedTuple):
    """These are the possible lemmas of some words, each with the script that makes it."""

    words: Sequence[TaggedForm]
    starts: Ints
    """Word w has the candidates from `starts[w]` up to `starts[w + 1]`. The first is the form itself."""
    lemmas: list[str]
    scripts: list[EditScript]


def candidates_for(
    words: Sequence[TaggedForm], edits: AffixEdits, dictionary: LemmaDictionary
) -> LemmaCandidates:
    """List the candidates of each word."""
    of_words = [_candidates(word, edits, dictionary) for word in words]
    lemmas = [lemma for own in of_words for lemma in own]
    scripts = [script for own in of_words for script in own.values()]
    return LemmaCandidates(words, starts_of(map(len, of_words)), lemmas, scripts)


def _candidates(word: TaggedForm, edits: AffixEdits, dictionary: LemmaDictionary) -> dict[str, EditScript]:
    """Apply each script in each likely case, and add the lemmas that the form has under other tags."""
    form, case = word.form, dictionary.case
    lowered = case.lowered(form)
    may_be_name = word.upos == "PROPN" or form.isupper()
    script_of: dict[str, EditScript] = {}
    for script in edits.scripts(lowered):
        lemma = script.apply(lowered)
        if script_of and lemma != lemma.strip():
            continue
        if form != lowered:
            script_of.setdefault(script.apply(form), script)
        script_of.setdefault(lemma, script)
        if may_be_name:
            script_of.setdefault(case.capitalised(lemma), script)
    for lemma in dictionary.lemmas_of.get(lowered, ()):
        if lemma not in script_of:
            script_of[lemma] = suffix_script(lowered, case.lowered(lemma))
    return script_of

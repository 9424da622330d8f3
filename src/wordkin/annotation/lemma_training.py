"""Training a lemmatizer: its dictionary, its edits, and the weights that rank candidates."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from wordkin.annotation.lemma_candidates import candidates_for
from wordkin.annotation.lemma_dictionary import LemmaDictionary, TaggedForm
from wordkin.annotation.lemma_edits import (
    LONGEST_FORM,
    TRIGGER_LENGTH,
    AffixEdits,
    EditScript,
    LetterCase,
)
from wordkin.annotation.lemma_features import candidate_features
from wordkin.annotation.lemmatizer import Lemmatizer, tagged_forms
from wordkin.core.arrays import Bools, Float32s, Ints
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.kernels.keys import KeyTable
from wordkin.loglinear.lbfgs import minimise
from wordkin.text.columns import NO_VALUE, starts_of
from wordkin.text.document import Document

_FOLDS = 10
_WRONG_TAGS = 0.2
"""This share of the training words get another word's tags, as they might from a tagger."""
_MOST_PREFIXES, _MOST_SUFFIXES = 4, 12
"""Only this many of the commonest replacements are kept for the same letters."""
_L2 = 1.0
_MOST_STEPS = 40
_TOLERANCE = 1e-2
_LEAST_WEIGHT = 0.02
"""A feature with a smaller weight is left out of the model."""

_Example = tuple[TaggedForm, str]
"""An example is a word and its lemma."""


class _RankingProblem(NamedTuple):
    """These are the candidates of the training words, of which each word has one that is right."""

    matrix: csr_array
    """It has a row for each candidate, and a column for each feature."""
    starts: Ints
    is_right: Bools


def fit_lemmatizer(
    treebank: Document, *, seed: int = 0, progress: OnProgress = ignore_progress
) -> Lemmatizer:
    """Learn from the words of a treebank that have lemmas."""
    examples = _distinct_examples(treebank)
    if not examples:
        raise InputError("The treebank has no lemmas to learn from. Fill its column LEMMA.")
    case = _letter_case(examples)
    dictionary = LemmaDictionary(_entries(examples), case)
    edits = _affix_edits(dictionary)
    features = KeyTable()
    problem = _ranking_problem(examples, dictionary, edits, features, np.random.default_rng(seed))
    weights = _fitted_weights(problem, progress).astype(np.float16).astype(np.float32)
    is_kept = np.abs(weights) >= _LEAST_WEIGHT
    kept = KeyTable(features.keys[is_kept])
    return Lemmatizer(dictionary, edits, kept, np.append(np.float32(0), weights[is_kept]))


def _distinct_examples(treebank: Document) -> Counter[_Example]:
    counts = Counter(zip(tagged_forms(treebank), treebank.columns["lemma"].composed().tolist(), strict=True))
    return Counter(
        {(TaggedForm(*word), lemma): n for (word, lemma), n in counts.items() if lemma != NO_VALUE}
    )


def _letter_case(examples: Counter[_Example]) -> LetterCase:
    """Take the language to have a dotless i if that letter is not rare, as it is in foreign names."""
    letters = "".join(word.form for word, _ in examples)
    return LetterCase(has_dotless_i=20 * letters.count("ı") > letters.count("i"))


def _entries(examples: Counter[_Example]) -> dict[TaggedForm, str]:
    """Find the commonest lemma of each form with each UPOS, and the full tags that call for another."""
    coarse: Counter[_Example] = Counter()
    for (word, lemma), count in examples.items():
        coarse[TaggedForm(word.form, word.upos), lemma] += count
    entries = _commonest_lemmas(coarse)
    for word, lemma in _commonest_lemmas(examples).items():
        if lemma != entries[TaggedForm(word.form, word.upos)]:
            entries.setdefault(word, lemma)
    return entries


def _commonest_lemmas(examples: Counter[_Example]) -> dict[TaggedForm, str]:
    lemma_of: dict[TaggedForm, str] = {}
    for (word, lemma), _ in examples.most_common():
        lemma_of.setdefault(word, lemma)
    return lemma_of


def _affix_edits(dictionary: LemmaDictionary) -> AffixEdits:
    """Collect the edits of the dictionary's entries, and leave out those that are particular to one."""
    prefixes: Counter[tuple[str, str]] = Counter()
    suffixes: Counter[tuple[str, str]] = Counter()
    for form, (prefix, start, stop, suffix) in _likeliest_scripts(dictionary):
        prefixes[form[:start], prefix] += 1
        suffixes[form[stop : stop + TRIGGER_LENGTH], suffix] += 1 if suffix else 2
    return AffixEdits(_commonest_edits(prefixes, _MOST_PREFIXES), _commonest_edits(suffixes, _MOST_SUFFIXES))


def _likeliest_scripts(dictionary: LemmaDictionary) -> Iterator[tuple[str, EditScript]]:
    """Yield each form in lower case, with the script for its lemma whose rarer edit is commonest.

    The longest stem is not always the best. Hungarian `visszaad` becomes `vissza+ad` by an edit of its prefix
    that many verbs share.
    """
    lowered = dictionary.case.lowered
    pairs = dict.fromkeys((lowered(word.form), lowered(lemma)) for word, lemma in dictionary.entries.items())
    choices = [
        (form, _scripts(form, lemma)) for form, lemma in pairs if len(form + lemma) <= 2 * LONGEST_FORM
    ]
    counts = Counter(edit for form, own in choices for script in own for edit in _edits_of(form, script))
    for form, scripts in choices:
        if scripts:
            yield form, max(scripts, key=lambda script: min(map(counts.__getitem__, _edits_of(form, script))))


def _scripts(form: str, lemma: str) -> list[EditScript]:
    """List a script for each stretch that a form and its lemma share."""
    if form.startswith(lemma):
        return [EditScript("", 0, len(lemma), "")]
    return [
        EditScript(lemma[:place], start, start + size, lemma[place + size :])
        for start, place, size in SequenceMatcher(None, form, lemma).get_matching_blocks()
        if size
    ]


def _edits_of(form: str, script: EditScript) -> list[tuple[str, str, str]]:
    return [("prefix", form[: script.start], script.prefix), ("suffix", form[script.stop :], script.suffix)]


def _commonest_edits(counts: Counter[tuple[str, str]], most: int) -> dict[str, list[str]]:
    edits: dict[str, list[str]] = {}
    for (old, new), count in counts.most_common():
        if count > 1 and old != new and len(edits.setdefault(old, [])) < most:
            edits[old].append(new)
    return edits


def _ranking_problem(
    examples: Counter[_Example],
    dictionary: LemmaDictionary,
    edits: AffixEdits,
    features: KeyTable,
    random: np.random.Generator,
) -> _RankingProblem:
    """Pose each training word as unknown, and number its features in `features`."""
    short = [(word, lemma) for word, lemma in examples if len(word.form) <= LONGEST_FORM]
    matrices, counts, is_right = [], list[int](), list[bool]()
    for held_out, others in _folds(short, dictionary, random):
        words, lemmas = zip(*held_out, strict=True)
        candidates = candidates_for(words, edits, others)
        keys, owners = candidate_features(candidates, others)
        starts, rows = candidates.starts.tolist(), list[int]()
        for lemma, start, stop in zip(lemmas, starts, starts[1:], strict=False):
            own = candidates.lemmas[start:stop]
            if len(own) > 1 and lemma in own:
                rows += range(start, stop)
                counts.append(len(own))
                is_right += [each == lemma for each in own]
        places = owners.astype(np.int32), features.add(keys).astype(np.int32) - 1
        matrices.append(csr_array((np.ones(len(keys), np.float32), places))[rows])
    for matrix in matrices:
        matrix.resize(matrix.shape[0], len(features))
    whole = vstack(matrices) if matrices else csr_array((0, 0), dtype=np.float32)
    return _RankingProblem(whole, starts_of(counts), np.array(is_right, bool))


def _folds(
    examples: Sequence[_Example], dictionary: LemmaDictionary, random: np.random.Generator
) -> Iterator[tuple[list[_Example], LemmaDictionary]]:
    """Jackknife: yield each part of the examples, with a dictionary that lacks their forms and UPOS.

    With the whole dictionary, the right lemma would always be in it, and nothing else would be learned.
    """
    fold_of: Mapping[tuple[str, str], int] = {
        (word.form, word.upos): fold
        for word, fold in zip(
            dictionary.entries, random.integers(_FOLDS, size=len(dictionary.entries)).tolist(), strict=True
        )
    }
    noisy = _with_wrong_tags(examples, random)
    folds = [fold_of[word.form, word.upos] for word, _ in examples]
    for fold in sorted(set(folds)):
        others = {w: lemma for w, lemma in dictionary.entries.items() if fold_of[w.form, w.upos] != fold}
        held_out = [example for example, own in zip(noisy, folds, strict=True) if own == fold]
        yield held_out, LemmaDictionary(others, dictionary.case)


def _with_wrong_tags(examples: Sequence[_Example], random: np.random.Generator) -> list[_Example]:
    """Give some words the tags of a word that ends much as they do, which is how a tagger errs."""
    order = sorted(
        range(len(examples)), key=lambda n: (examples[n][0].form.islower(), examples[n][0].form[::-1])
    )
    noisy = list(examples)
    for place in np.flatnonzero(random.random(len(order)) < _WRONG_TAGS).tolist():
        (word, lemma), (neighbour, _) = examples[order[place]], examples[order[place - 3 if place > 2 else 0]]
        noisy[order[place]] = neighbour._replace(form=word.form), lemma
    return noisy


def _fitted_weights(problem: _RankingProblem, progress: OnProgress) -> Float32s:
    """Maximise the probability of the right candidates, under a softmax over each word's."""
    matrix, starts, is_right = problem
    best = np.zeros(matrix.shape[1], np.float32)
    if not len(is_right):
        return best
    firsts, counts = starts[:-1], np.diff(starts)

    def objective(weights: Float32s) -> tuple[float, Float32s]:
        best[:] = weights
        scores = (matrix @ weights).astype(np.float64)
        scores -= np.maximum.reduceat(scores, firsts).repeat(counts)
        scores -= np.log(np.add.reduceat(np.exp(scores), firsts)).repeat(counts)
        errors = (np.exp(scores) - is_right).astype(np.float32)
        loss = _L2 / 2 * np.square(weights).sum(dtype=np.float64) - scores[is_right].sum()
        return float(loss), matrix.T @ errors + _L2 * weights

    steps = islice(minimise(objective, best.copy(), l1=0, tolerance=_TOLERANCE), _MOST_STEPS)
    for done, loss in enumerate(steps, start=1):
        progress(Progress("Training the lemmatizer", done / _MOST_STEPS, f"loss {loss / len(counts):.4f}"))
    return best

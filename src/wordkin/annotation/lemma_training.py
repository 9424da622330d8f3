"""Training a lemmatizer: its dictionary, and the examples from which it learns to rank candidates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from wordkin.annotation.lemma_candidates import LONGEST_FORM, LemmaCandidates, LemmaEdits
from wordkin.annotation.lemma_case import LetterCase
from wordkin.annotation.lemma_dictionary import LemmaDictionary, TaggedForm, tagged_forms
from wordkin.annotation.lemma_edit_learning import learned_edits
from wordkin.annotation.lemma_features import candidate_features, dictionary_facts
from wordkin.annotation.lemma_index import KeyIndex, index_of
from wordkin.annotation.lemma_ranking import RankingProblem, fit_ranking
from wordkin.annotation.lemmatizer import WORDS_PER_BATCH, Lemmatizer
from wordkin.core.arrays import Bools
from wordkin.core.errors import InputError
from wordkin.core.progress import OnProgress, ignore_progress
from wordkin.kernels.keys import KeyTable
from wordkin.text.columns import NO_VALUE, by_sentence, starts_of
from wordkin.text.document import Document

_FOLDS = 10
_MOST_EXAMPLES = 40_000
"""The ranking is learned from a sample of this many distinct words, which bounds its time and memory."""
_WRONG_TAGS = 0.2
"""This share of the examples get another word's tags, as they might from a tagger."""
_LEAST_WEIGHT = 0.04
"""A feature with a smaller weight is left out of the model."""

_Example = tuple[TaggedForm, str]
"""An example is a word and its lemma."""


def fit_lemmatizer(
    treebank: Document, *, seed: int = 0, progress: OnProgress = ignore_progress
) -> Lemmatizer:
    """Learn from the words of a treebank that have lemmas."""
    examples = _counted_examples(treebank)
    if not examples:
        raise InputError("The treebank has no lemmas to learn from. Give one that has.")
    dictionary = LemmaDictionary(_entries(examples), _letter_case(examples))
    edits, features = learned_edits(dictionary), KeyTable()
    batches = _jackknifed(list(examples), dictionary, np.random.default_rng(seed))
    weights = fit_ranking(_ranking_problem(batches, edits, features), progress).astype(np.float16)
    is_kept = np.abs(weights) >= _LEAST_WEIGHT
    kept = KeyTable(features.keys[is_kept])
    return Lemmatizer(dictionary, edits, kept, np.append(np.float32(0), weights[is_kept]))


def _counted_examples(treebank: Document) -> Counter[_Example]:
    lemmas = treebank.columns["lemma"].composed().tolist()
    counts = Counter(zip(tagged_forms(treebank), lemmas, strict=True)).items()
    return Counter(
        {(TaggedForm(*word), lemma): count for (word, lemma), count in counts if lemma != NO_VALUE}
    )


def _letter_case(examples: Counter[_Example]) -> LetterCase:
    """Take the language to have a dotless i unless that letter is rare, as it is in foreign names."""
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


def _jackknifed(
    examples: Sequence[_Example], dictionary: LemmaDictionary, random: np.random.Generator
) -> Iterator[tuple[list[_Example], KeyIndex]]:
    """Yield batches of examples, each with the facts of a dictionary in which its words are unknown.

    With the whole dictionary, the right lemma would always be in it, and nothing else would be learned.
    """
    examples = [(word, lemma) for word, lemma in examples if len(word.form) <= LONGEST_FORM]
    examples = list(compress(examples, random.permutation(len(examples)) < _MOST_EXAMPLES))
    draws = random.integers(_FOLDS, size=len(dictionary.entries)).tolist()
    fold_of = {(word.form, word.upos): fold for word, fold in zip(dictionary.entries, draws, strict=True)}
    entry_folds = np.array([fold_of[word.form, word.upos] for word in dictionary.entries])
    example_folds = np.array([fold_of[word.form, word.upos] for word, _ in examples])
    facts, noisy = dictionary_facts(dictionary.entries, dictionary.case), _with_wrong_tags(examples, random)
    for fold in range(_FOLDS):
        held_out = list(compress(noisy, example_folds == fold))
        others = index_of(facts[entry_folds != fold].ravel())
        for start in range(0, len(held_out), WORDS_PER_BATCH):
            yield held_out[start : start + WORDS_PER_BATCH], others


def _with_wrong_tags(examples: Sequence[_Example], random: np.random.Generator) -> list[_Example]:
    """Give some words the tags of a word that ends much as they do, which is how a tagger errs."""
    endings = [(word.form.islower(), word.form[::-1]) for word, _ in examples]
    order, noisy = sorted(range(len(examples)), key=endings.__getitem__), list(examples)
    # The nearest words in this order are often the same form, so a few are passed over.
    for own, near in compress(zip(order, order[3:], strict=False), random.random(len(order)) < _WRONG_TAGS):
        (word, lemma), (neighbour, _) = examples[own], examples[near]
        noisy[own] = neighbour._replace(form=word.form, position=word.position), lemma
    return noisy


def _ranking_problem(
    batches: Iterator[tuple[list[_Example], KeyIndex]], edits: LemmaEdits, features: KeyTable
) -> RankingProblem:
    """Describe the words that have both right and wrong candidates, and number their features."""
    columns, widths, counts, is_right = [np.zeros(0, np.uint32)], list[int](), list[int](), list[bool]()
    for examples, facts in batches:
        words = [word for word, _ in examples]
        candidates = edits.candidates(words)
        fits, sizes = _right_candidates(examples, candidates, edits), np.diff(candidates.starts)
        right = np.add.reduceat(fits, candidates.starts[:-1])
        is_useful = (right > 0) & (right < sizes)
        is_kept = is_useful.repeat(sizes)
        keys = candidate_features(words, candidates, edits, facts)[is_kept]
        columns.append(features.add(keys[keys != 0]) - np.uint32(1))
        widths += np.count_nonzero(keys, axis=1).tolist()
        counts += sizes[is_useful].tolist()
        is_right += fits[is_kept].tolist()
    indices, row_starts = np.concatenate(columns).view(np.int32), starts_of(widths).astype(np.int32)
    matrix = csr_array((np.ones(len(indices), np.float32), indices, row_starts), (len(widths), len(features)))
    return RankingProblem(matrix, starts_of(counts), np.array(is_right, bool))


def _right_candidates(examples: Sequence[_Example], candidates: LemmaCandidates, edits: LemmaEdits) -> Bools:
    """Tell which candidates are their word's lemma. Several scripts may make the same one."""
    scripts = by_sentence(candidates.starts, candidates.scripts.tolist())
    pairs = zip(examples, scripts, strict=True)
    return np.array(
        [edits.apply(script, word.form) == lemma for (word, lemma), own in pairs for script in own]
    )

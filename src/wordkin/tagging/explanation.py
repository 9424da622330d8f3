"""Explaining a tagger: the features that favour each label, and why each word of a sentence got its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints
from wordkin.core.errors import InputError
from wordkin.core.evidence import InformativeFeature, odds_ratio
from wordkin.core.progress import log, plural
from wordkin.loglinear.scorer import Scorer, Tokens
from wordkin.tagging.factored.model import FactoredCrf
from wordkin.tagging.feature_names import FeatureTable, feature_tables, stored_words
from wordkin.tagging.hmm import EmissionModel
from wordkin.tagging.lattice import Lattice, marginals
from wordkin.tagging.trained import TrainedTagger

_NEIGHBOURS = "(the labels around it)"
_OTHER_FEATURES = "(other features)"
_WORD_COUNTS = "(the counts of this word)"
_UNKNOWN_WORDS = "(an unknown word)"
_NEGLIGIBLE = 1e-3
"""A smaller lead in log odds may be only rounding."""


class WordExplanation(NamedTuple):
    """This says why a word got its label and not the next likeliest, as `Tagger.explain` lists it.

    Attributes:
        word: The word, which is empty if the token was only features.
        label: The label that it got.
        probability: The probability of that label.
        rival: The likeliest other label, or `None` if the tagger has no other.
        rival_probability: The probability of the rival.
        clues: What favours either of the two over the other, the strongest first. Together, all the clues
            multiply to the odds of the label against its rival, unless the rival was ruled out.
    """

    word: str
    label: str
    probability: float
    rival: str | None
    rival_probability: float
    clues: list[InformativeFeature]


def explain_model(
    tagger: TrainedTagger, texts: Iterable[Tokens] | None, top: int
) -> list[InformativeFeature]:
    """List the `top` features for each label, among those that some texts have, or else the stored words."""
    scorer, leads = _scorer_of(tagger), defaultdict[str, list[tuple[float, str]]](list)
    if texts is None and not scorer.features.templates:
        raise InputError(
            "The tagger holds your features only as hashes. Give sentences that have them as `names_from`."
        )
    is_named = np.zeros(len(scorer.weights), bool)
    is_named[0] = True
    for tokens in stored_words(scorer, tagger.inputs.width or 1) if texts is None else texts:
        for table in _tables(tagger, tokens):
            rows, firsts = np.unique(table.rows, return_index=True)
            rows, firsts = rows[~is_named[rows]], firsts[~is_named[rows]]
            is_named[rows] = True
            for label, own in _leads_by_label(tagger, scorer.weights[rows]):
                for place in np.argsort(-own, kind="stable")[: min(top, np.count_nonzero(own > 0))].tolist():
                    name = table.name(*divmod(int(firsts[place]), table.rows.shape[1]))
                    leads[label].append((float(own[place]), name))
    _report_naming(int(is_named.sum()) - 1, len(is_named) - 1, has_texts=texts is not None)
    return [
        InformativeFeature(label, name, odds_ratio(lead))
        for label in sorted(leads)
        for lead, name in sorted(leads[label], key=lambda pair: -pair[0])[:top]
    ]


def explain_sentence(tagger: TrainedTagger, tokens: Tokens, top: int) -> list[WordExplanation]:
    """Split the log odds of each word's label against its rival among its features and its neighbours."""
    lattice = tagger.lattice(tokens)
    if not (length := tokens.sentences.tokens):
        return []
    labels, of_labels = tagger.best_labels(lattice), tagger.label_probabilities(lattice)
    of_states = marginals(lattice).probabilities if isinstance(lattice, Lattice) else of_labels
    scores, tables = _own_scores(tagger, tokens), list(_tables(tagger, tokens))
    words = tokens.sentences.words.tolist() if tokens.sentences.columns else [""] * length
    explanations = []
    for token, label in enumerate(labels.numbers.tolist()):
        # Where probabilities tie at 0, as after pruning, the word's own scores decide.
        states = np.lexsort((-scores[token], -of_states[token], -of_labels[token, tagger.states.numbers]))
        is_own = tagger.states.numbers[states] == label
        name, probability = tagger.states.values[label], float(of_labels[token, label])
        if is_own.all():
            explanations.append(WordExplanation(words[token], name, probability, None, 0.0, []))
            continue
        pair = np.array([states[is_own][0], states[~is_own][0]])
        rival = int(tagger.states.numbers[pair[1]])
        rival_name, rival_probability = tagger.states.values[rival], float(of_labels[token, rival])
        own_lead = float(scores[token, pair[0]] - scores[token, pair[1]])
        leads = _feature_leads(tagger, tokens, tables, token, pair, own_lead)
        if probability > 0 and rival_probability > 0:
            leads[_NEIGHBOURS] = float(np.log(probability) - np.log(rival_probability)) - own_lead
        clues = [
            InformativeFeature(name if lead > 0 else rival_name, feature, odds_ratio(abs(lead)))
            for feature, lead in sorted(leads.items(), key=lambda item: -abs(item[1]))[:top]
            if abs(lead) > _NEGLIGIBLE
        ]
        explanations.append(
            WordExplanation(words[token], name, probability, rival_name, rival_probability, clues)
        )
    return explanations


def _scorer_of(tagger: TrainedTagger) -> Scorer:
    """Find the weights of a tagger's features. An HMM has them only for guessing unknown words."""
    if isinstance(tagger.scorer, EmissionModel):
        return tagger.scorer.guesser
    return tagger.scorer.scorer if isinstance(tagger.scorer, FactoredCrf) else tagger.scorer


def _as_read(tagger: TrainedTagger, tokens: Tokens) -> Tokens:
    """Spell some tokens as the tagger does before it looks them up."""
    sentences = tokens.sentences if tagger.is_literal else tokens.sentences.composed()
    return Tokens(sentences, tokens.dicts, tagger.is_literal)


def _tables(tagger: TrainedTagger, tokens: Tokens) -> Iterator[FeatureTable]:
    if tokens.sentences.tokens:
        has_infixes = isinstance(tagger.scorer, FactoredCrf)
        yield from feature_tables(_scorer_of(tagger), _as_read(tagger, tokens), has_infixes)


def _leads_by_label(tagger: TrainedTagger, weights: Float32s) -> Iterator[tuple[str, Float32s]]:
    """Yield each label, with how far each row of weights favours it over every other.

    A label counts by the best of its states. A factored CRF has weights for parts of labels, and each of
    those is a lead over the labels that lack the part.
    """
    if isinstance(tagger.scorer, FactoredCrf):
        yield from ((name, weights[:, part]) for part, name in _part_names(tagger.scorer))
        return
    names, of_states = tagger.states
    if isinstance(tagger.scorer, EmissionModel):
        of_states = of_states[: len(tagger.scorer.of_unknown)]
    if len(names) < 2:
        return
    by_label = np.full((len(names), len(weights)), -np.inf, np.float32)
    for state, label in enumerate(of_states.tolist()):
        np.maximum(by_label[label], weights[:, state], out=by_label[label])
    second = np.partition(by_label, -2, axis=0)[-2]
    yield from zip(names, by_label - second, strict=True)


def _part_names(model: FactoredCrf) -> Iterator[tuple[int, str]]:
    """Yield the number and name of each part that is a piece of labels, and not a whole or a rare label."""
    for number, part in enumerate(model.tag_set.parts):
        field, _, piece = part.partition(" ")
        if field.isdecimal():
            yield number, piece


def _report_naming(named: int, features: int, has_texts: bool) -> None:
    if named < features:
        source = "`names_from`" if has_texts else "the words that it holds"
        cure = "" if has_texts else " To name the rest, give its training data as `names_from`."
        log.info(f"Of the tagger's {plural(features, 'feature')}, {named:,} were named from {source}.{cure}")


def _own_scores(tagger: TrainedTagger, tokens: Tokens) -> Floats:
    """Score each state at each token by the token's features alone, before any pruning or normalising."""
    tokens, states = _as_read(tagger, tokens), np.arange(len(tagger.states.numbers))
    if isinstance(tagger.scorer, FactoredCrf):
        return _of_states(tagger, tagger.scorer.part_scores(tokens.sentences), states)
    return _of_states(tagger, tagger.scorer.scores(tokens), states)


def _of_states(tagger: TrainedTagger, weights: Float32s, states: Ints) -> Floats:
    """Take the columns of some states from rows of weights. A factored CRF's are the sums of their parts."""
    if not isinstance(tagger.scorer, FactoredCrf):
        return weights[:, states].astype(np.float64)
    starts, parts, _ = tagger.scorer.tag_set.tag_parts
    sums = [weights[:, parts[starts[tag] : starts[tag + 1]]].sum(axis=1, dtype=np.float64) for tag in states]
    return np.column_stack(sums)


def _feature_leads(
    tagger: TrainedTagger,
    tokens: Tokens,
    tables: Sequence[FeatureTable],
    token: int,
    pair: Ints,
    whole_lead: float,
) -> dict[str, float]:
    """Split the lead of one state over another at a token among the token's features, by their names."""
    leads, rest = defaultdict[str, float](float), _OTHER_FEATURES
    if isinstance(tagger.scorer, EmissionModel):
        if tagger.knows(tokens.sentences.words.taken(np.array([token])))[0]:
            return {_WORD_COUNTS: whole_lead}
        if pair.max() >= len(tagger.scorer.of_unknown):  # That state belongs to some known word.
            return {_UNKNOWN_WORDS: whole_lead}
        rest = _UNKNOWN_WORDS
    for table in tables:
        weights = _of_states(tagger, _scorer_of(tagger).weights[table.rows[token]], pair)
        own = (weights[:, 0] - weights[:, 1]) * table.values[token]
        for place in np.flatnonzero(own).tolist():
            name = table.whole_name(token) if table.whole_name else table.name(token, place)
            leads[name] += float(own[place])
    leads[rest] = whole_lead - sum(leads.values())
    return leads

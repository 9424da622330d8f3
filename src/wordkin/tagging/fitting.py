"""`fit_tagger` is the one function that trains a tagger, whether for `train_tagger` or for a parser."""

import math
from functools import partial

from wordkin.core.arrays import Float32s
from wordkin.core.progress import Progress
from wordkin.formats.conllu import name_in_conllu
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.limits import check_labels
from wordkin.loglinear.scorer import Scorer
from wordkin.tagging.baum_welch import baum_welch, counts_from_labels, softened
from wordkin.tagging.discriminative import fit_log_linear
from wordkin.tagging.factored.model import FactoredCrf
from wordkin.tagging.factored_fitting import fit_factored_tagger, is_factored
from wordkin.tagging.hmm import EmissionModel
from wordkin.tagging.hmm_training import HmmCounts, count_states, log_transitions, train_emissions
from wordkin.tagging.lexical_states import NO_LEXICAL_STATES, with_lexical_states
from wordkin.tagging.options import TaggerFittingOptions
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.resources.fitting import NO_RESOURCES, GivenResources
from wordkin.tagging.states import TaggingTask, task_of
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.columns import column_of
from wordkin.text.entities import usual_column
from wordkin.text.prose import is_tokenized

_ROUNDS_ON_PLAIN_TEXT, _ROUNDS_ON_PARTIAL_LABELS = 10, 2
"""An HMM gets so many rounds of EM, unless the user gives `epochs`."""


def fit_tagger(
    data: LabelledTokens,
    lexicon: Lexicon,
    options: TaggerFittingOptions,
    *,
    dev: LabelledTokens | None = None,
    labels_are_guesses: bool = False,
    resources: GivenResources = NO_RESOURCES,
) -> TrainedTagger:
    """Train a tagger on data that has been read, checked and put in NFC, with the classes of a lexicon.

    If `labels_are_guesses`, they are word classes, from which an HMM only starts to learn.
    """
    scorer: Scorer | EmissionModel | FactoredCrf
    if is_factored(data, options, resources):
        scorer = fit_factored_tagger(data, lexicon, options, dev)
        states, transitions = column_of(scorer.tag_set.tags), scorer.transitions
    else:
        task = _task_for(data, labels_are_guesses)
        if options["model"] == "hmm":
            task, scorer, transitions = _fit_hmm(task, lexicon, options, labels_are_guesses)
        else:
            scorer, transitions = fit_log_linear(task, lexicon, options, dev, resources)
        states = task.states.labels
    assert data.labels is not None
    return TrainedTagger(
        model=options["model"],
        states=states,
        scorer=scorer,
        transitions=transitions,
        words=KeyTable(string_keys(data.words.values)),
        inputs=data.inputs,
        takes_dicts=data.tokens.dicts is not None,
        column=data.column or name_in_conllu(usual_column(data.labels.values)),
        is_tokenized=is_tokenized(data.words.counts()),
    )


def _task_for(data: LabelledTokens, labels_are_guesses: bool) -> TaggingTask:
    assert data.labels is not None
    is_partial = not (labels_are_guesses or data.are_feats) and len(data.labels.values) > 1
    task = task_of(data.tokens, data.labels, is_partial)
    check_labels(task.states.size, data.name)
    return task


def _fit_hmm(
    task: TaggingTask, lexicon: Lexicon, options: TaggerFittingOptions, labels_are_guesses: bool
) -> tuple[TaggingTask, EmissionModel, Float32s]:
    """Return the task with any states that were added, the emissions and the transitions."""
    task, lexical = (task, NO_LEXICAL_STATES) if labels_are_guesses else with_lexical_states(task)
    fit_emissions = partial(
        train_emissions, lexical=lexical, lexicon=lexicon, seed=options["seed"], progress=options["progress"]
    )
    if labels_are_guesses:
        counts = _counts_from_plain_text(task, options)
    else:
        counts = counts_from_labels(task, fit_emissions, options["epochs"] or _ROUNDS_ON_PARTIAL_LABELS)
    return task, fit_emissions(counts), log_transitions(counts.transitions, task.states.allowed)


def _counts_from_plain_text(task: TaggingTask, options: TaggerFittingOptions) -> HmmCounts:
    """Run Baum-Welch, starting from the counts of the task's labels."""
    sentences, counts = task.tokens.sentences, count_states(task)
    steps = baum_welch(sentences, softened(counts), task.states.allowed)
    rounds = options["epochs"] or _ROUNDS_ON_PLAIN_TEXT
    for done in range(1, rounds + 1):
        likelihood, counts = next(steps)
        perplexity = math.exp(-likelihood / (sentences.tokens + len(sentences.starts) - 1))
        options["progress"](Progress("Baum-Welch", done / rounds, f"perplexity {perplexity:,.1f}"))
    return counts

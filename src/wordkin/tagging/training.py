"""`train_tagger`: from labelled sentences, and any raw text, to a finished tagger."""

import math
from collections.abc import Iterable, Mapping, Sequence

from wordkin.clustering.cluster import cluster
from wordkin.core.errors import InputError, require_at_least, require_in_range, require_one_of
from wordkin.core.keys import KeyTable, string_keys
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.corpus.class_file import Classes
from wordkin.corpus.counting import count
from wordkin.corpus.layouts import TableFormat
from wordkin.corpus.text import Text
from wordkin.loglinear.lexicon import check_coverage, given_groupings, induced_groupings
from wordkin.loglinear.scorer import Scorer
from wordkin.loglinear.training import Optimizer, Trainer, check_labels
from wordkin.tagging import hmm
from wordkin.tagging.baum_welch import baum_welch, softened
from wordkin.tagging.decoder import Decoder, Model
from wordkin.tagging.discriminative import Recipe, train_log_linear
from wordkin.tagging.features import default_templates, feature_set, usual_labels
from wordkin.tagging.lexical_states import NO_LEXICAL_STATES, with_lexical_states
from wordkin.tagging.model import Tagger
from wordkin.tagging.reading import Reading, TagColumn, TaggedData, read_labelled
from wordkin.tagging.states import Task, states_of
from wordkin.text.columns import Column, Sentences

_EM_ITERATIONS = 10


def train_tagger(
    data: TaggedData,
    labels: Iterable[Sequence[str]] | None = None,
    *,
    model: Model = "crf",
    classes: Classes | Sequence[Classes] = (),
    unlabeled: Text | None = None,
    dev: TaggedData | None = None,
    dev_labels: Iterable[Sequence[str]] | None = None,
    states: int | None = None,
    templates: Sequence[str] = (),
    default_features: bool = True,
    words_only: bool = False,
    column: TagColumn = "upos",
    input_format: TableFormat | None = None,
    optimizer: Optimizer = "adagrad",
    epochs: int | None = None,
    l1: float = 0,
    l2: float | None = None,
    dropout: float = 0.25,
    margin: float = 4,
    cutoff: int = 1,
    seed: int = 0,
    tokenize: bool = False,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Tagger:
    """Train on files, on sentences of (word, label), or on sentences and their `labels`.

    The options are those of `wordkin tag train`.
    """
    require_one_of(Model, model, "--model")
    require_one_of(TagColumn, column, "--column")
    require_in_range(margin, 100, "--margin")
    trainer, templates = Trainer(optimizer, epochs, l1, l2, dropout, cutoff, seed), _listed(templates)
    groupings = list(given_groupings(classes, classes_encoding))
    is_hmm = model == "hmm"
    of_others: dict[str, object] = {
        "--template": templates,
        "--no-default-features": not default_features,
        "--dev": dev,
    }
    of_others |= {"--optimizer": optimizer != "adagrad", "--l1": l1, "--l2": l2, "--cutoff": cutoff > 1}
    _check_choices(is_hmm, states, of_others)
    reading = Reading(input_format, encoding, column, 1 if words_only or is_hmm else None)
    may_be_plain = is_hmm and bool(states or groupings)
    training = read_labelled(
        data,
        labels,
        reading._replace(takes_plain_text=may_be_plain, ignores_labels=bool(states), is_training=True),
    )
    sentences = training.tokens.sentences
    inputs = len(sentences.columns)
    checking = None if dev is None else read_labelled(dev, dev_labels, reading._replace(inputs=inputs))
    if unlabeled is not None:
        counts = count(unlabeled, tokenize=tokenize, encoding=encoding, threads=threads, progress=progress)
        groupings += induced_groupings(counts, seed, threads, progress)
    for words in sentences.columns[:1]:
        check_coverage(groupings, words)
    gold = training.labels or _starting_labels(sentences, states, groupings, seed, threads)
    check_labels(len(gold.values), training.name)
    task = Task(training.tokens, *states_of(gold, sentences.starts))
    check_labels(task.states.size, training.name)
    log.info(f"Training on {plural(sentences.tokens, 'token')}, with {plural(len(gold.values), 'label')}.")
    if is_hmm:
        task, lexical = with_lexical_states(task) if training.labels else (task, NO_LEXICAL_STATES)
        tallies = hmm.tally(sentences, task.right, task.states.size)
        if training.labels is None:
            tallies = _refined(task, tallies, epochs or _EM_ITERATIONS, progress)
        scorer: Scorer | hmm.Emitter = hmm.train_emitter(tallies, lexical, groupings, seed, progress)
        transitions = hmm.log_transitions(tallies.transitions, task.states.allowed)
    else:
        usual = usual_labels(sentences, task.states.labels.taken(task.right))
        templates = default_templates(inputs, len(groupings)) * bool(default_features) + templates
        recipe = Recipe(model, feature_set(templates, inputs, groupings, usual), trainer, float(margin))
        scorer, transitions = train_log_linear(task, recipe, checking, progress)
    known = KeyTable(string_keys(sentences.columns[0].values if inputs else []))
    takes_dicts = training.tokens.dicts is not None
    return Tagger(Decoder(model, task.states.labels, scorer, transitions, known, inputs, takes_dicts, column))


def _listed(templates: Sequence[str]) -> list[str]:
    return [templates] if isinstance(templates, str) else list(templates)


def _check_choices(is_hmm: bool, states: int | None, of_others: Mapping[str, object]) -> None:
    if states is not None:
        require_at_least(2, states, "--states")
        check_labels(states, "--states")
        if not is_hmm:
            raise InputError("--states is for learning from plain text, which only --model hmm can do.")
    for option, value in of_others.items():
        if is_hmm and value:
            raise InputError(f"--model hmm takes no {option}. Leave it out, or choose another model.")


def _starting_labels(
    sentences: Sentences,
    states: int | None,
    groupings: Sequence[Mapping[str, int]],
    seed: int,
    threads: int | None,
) -> Column:
    """For plain text: each word's class. The words that have none share the label _."""
    (words,) = sentences.columns
    log.info("Learning from the words alone. The states start as word classes.")
    if states:
        classes: Mapping[str, int] = cluster(
            sentences.split(words.tolist()), states, spelling=True, seed=seed, threads=threads
        )
    else:
        classes = groupings[0]
    return words.mapped(str(classes.get(word, "_")) for word in words.values)


def _refined(task: Task, tallies: hmm.Tallies, iterations: int, progress: OnProgress) -> hmm.Tallies:
    sentences = task.tokens.sentences
    steps = baum_welch(sentences, softened(tallies), task.states.allowed)
    for done in range(1, iterations + 1):
        likelihood, tallies = next(steps)
        perplexity = math.exp(-likelihood / (sentences.tokens + len(sentences.starts) - 1))
        progress(Progress("Baum-Welch", done / iterations, f"perplexity {perplexity:,.1f}"))
    return tallies

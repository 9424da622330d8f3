"""`train_tagger`: from labelled sentences, and any raw text, to a finished tagger."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from wordkin.classes.class_file import Classes
from wordkin.clustering.cluster import cluster
from wordkin.clustering.induction import RawText, induced_groupings
from wordkin.core.errors import InputError, require_at_least, require_in_range, require_one_of
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.counting.inputs import Text
from wordkin.formats.layouts import TableFormat, TableOptions
from wordkin.formats.options import ColumnName
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.lexicon import check_coverage, given_groupings
from wordkin.loglinear.options import Optimizer
from wordkin.loglinear.scorer import Scorer
from wordkin.loglinear.training import Trainer, check_labels
from wordkin.tagging import hmm
from wordkin.tagging.baum_welch import baum_welch, labelled_tallies, softened
from wordkin.tagging.checks import check_gold_labels, check_training_labels
from wordkin.tagging.decoder import Decoder, Model
from wordkin.tagging.discriminative import Recipe, train_log_linear
from wordkin.tagging.entities import marks_entities
from wordkin.tagging.features import default_templates, feature_set, usual_labels
from wordkin.tagging.label_columns import ENTITY_KEY, Inputs
from wordkin.tagging.lexical_states import NO_LEXICAL_STATES, with_lexical_states
from wordkin.tagging.model import Tagger
from wordkin.tagging.reading import Labelled, Reading, TaggedData, read_labelled
from wordkin.tagging.states import Task, task_of
from wordkin.tagging.tokens import Labels
from wordkin.text.columns import Column, Sentences, column_of
from wordkin.text.labels import in_one_spelling
from wordkin.text.prose import is_tokenized

_EM_ITERATIONS, _PARTIAL_ITERATIONS = 10, 2


def train_tagger(
    data: TaggedData,
    labels: Labels | None = None,
    *,
    model: Model = "crf",
    classes: Classes | Sequence[Classes] = (),
    unlabeled: Text | None = None,
    dev: TaggedData | None = None,
    dev_labels: Labels | None = None,
    states: int | None = None,
    templates: Sequence[str] = (),
    default_features: bool = True,
    words_only: bool = False,
    column: str | None = None,
    word_column: ColumnName | None = None,
    label_column: ColumnName | None = None,
    feature_columns: Sequence[ColumnName] = (),
    sentence_column: ColumnName | None = None,
    header: bool | None = None,
    as_is: bool = False,
    input_format: TableFormat | None = None,
    optimizer: Optimizer = "adagrad",
    epochs: int | None = None,
    l1: float = 0,
    l2: float | None = None,
    dropout: float = 0.25,
    margin: float = 4,
    cutoff: int = 1,
    seed: int = 0,
    tokenize: bool | None = None,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Tagger:
    """Train on files, on sentences of (word, label), or on sentences and their `labels`.

    The options are those of `wordkin tag train`.
    """
    require_one_of(Model, model, "--model")
    require_in_range(margin, 100, "--margin")
    trainer, templates = Trainer(optimizer, epochs, l1, l2, dropout, cutoff, seed), _listed(templates)
    groupings = list(given_groupings(classes, classes_encoding, as_is))
    is_hmm = model == "hmm"
    of_others: dict[str, object] = {
        "--template": templates,
        "--no-default-features": not default_features,
        "--dev": dev,
        "--feature-column": feature_columns,
    }
    of_others |= {"--optimizer": optimizer != "adagrad", "--l1": l1, "--l2": l2, "--cutoff": cutoff > 1}
    _check_choices(is_hmm, states, of_others)
    options = TableOptions(
        input_format,
        encoding,
        word_column=word_column,
        label_column=label_column,
        feature_columns=feature_columns,
        sentence_column=sentence_column,
        header=header,
        as_is=as_is,
    )
    reading = Reading(options, column or "upos", Inputs(1 if words_only or is_hmm else None))
    may_be_plain = is_hmm and bool(states or groupings)
    training = _read_training(
        data, labels, reading._replace(takes_plain_text=may_be_plain, ignores_labels=bool(states))
    )
    sentences, inputs = training.tokens.sentences, len(training.tokens.sentences.columns)
    checking = None if dev is None else _read_dev(dev, dev_labels, reading, training)
    words = sentences.columns[0] if inputs else column_of([])
    if unlabeled is not None:
        raw = RawText(unlabeled, tokenize, encoding, as_is)
        groupings += induced_groupings(raw, words, seed, threads, progress)
    check_coverage(groupings, words)
    gold = training.labels or _starting_labels(sentences, states, groupings, seed, threads)
    check_labels(len(gold.values), training.name)
    task = task_of(training.tokens, gold, is_partial=training.labels is not None)
    check_labels(task.states.size, training.name)
    label_count = len(task.states.labels.values)
    log.info(f"Training on {plural(sentences.tokens, 'token')}, with {plural(label_count, 'label')}.")
    if is_hmm:
        task, lexical = with_lexical_states(task) if training.labels else (task, NO_LEXICAL_STATES)
        train_emitter = partial(
            hmm.train_emitter, lexical=lexical, groupings=groupings, seed=seed, progress=progress
        )
        if training.labels:
            tallies = labelled_tallies(task, train_emitter, epochs or _PARTIAL_ITERATIONS)
        else:
            tallies = _refined(task, hmm.tally(task), epochs or _EM_ITERATIONS, progress)
        scorer: Scorer | hmm.Emitter = train_emitter(tallies)
        transitions = hmm.log_transitions(tallies.transitions, task.states.allowed)
    else:
        usual = usual_labels(*task.labelled_words()) if inputs else {}
        templates = [*(default_templates(inputs, len(groupings)) if default_features else []), *templates]
        recipe = Recipe(model, feature_set(templates, inputs, groupings, usual), trainer, float(margin))
        scorer, transitions = train_log_linear(task, recipe, checking, progress)
    decoder = Decoder(
        model=model,
        states=task.states.labels,
        scorer=scorer,
        transitions=transitions,
        words=KeyTable(string_keys(words.values)),
        inputs=inputs,
        takes_dicts=training.tokens.dicts is not None,
        column=_conllu_column(training, column, label_column),
        feature_names=training.feature_names,
        is_tokenized=is_tokenized(words.counts()),
    )
    return Tagger(decoder)


def _read_training(data: TaggedData, labels: Labels | None, reading: Reading) -> Labelled:
    training = _composed(read_labelled(data, labels, reading), ())
    if training.labels and not reading.options.as_is:
        # Case matters in some languages' own tags.
        has_real_twins = training.is_conllu and reading.column.lower() == "xpos"
        check_training_labels(training.name, training.labels, has_real_twins)
    return training


def _read_dev(data: TaggedData, labels: Labels | None, reading: Reading, training: Labelled) -> Labelled:
    assert training.labels
    inputs = Inputs(len(training.tokens.sentences.columns), training.feature_names)
    dev = _composed(read_labelled(data, labels, reading._replace(inputs=inputs)), training.labels.values)
    if dev.labels and not reading.options.as_is:
        check_gold_labels(dev.name, dev.labels, training.labels.values)
    return dev


def _composed(data: Labelled, known_labels: Sequence[str]) -> Labelled:
    tokens = data.tokens._replace(sentences=data.tokens.sentences.composed())
    return data._replace(tokens=tokens, labels=data.labels and in_one_spelling(data.labels, known_labels))


def _conllu_column(training: Labelled, column: str | None, label_column: ColumnName | None) -> str:
    """Choose where labels go in CoNLL-U. Entities from another kind of file must not replace UPOS."""
    if training.is_conllu or column:
        return str(label_column if training.is_conllu and label_column else column or "upos")
    labels = training.labels.values if training.labels else ()
    return ENTITY_KEY if marks_entities(labels) or "O" in labels else "upos"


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

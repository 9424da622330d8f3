"""`train_tagger` reads and checks labelled sentences, makes classes from any raw text, and fits a tagger."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from wordkin.clustering.cluster import cluster
from wordkin.clustering.induction import groupings_of, unlabeled_counts, unlabeled_text
from wordkin.core.errors import InputError
from wordkin.core.options import select, with_options
from wordkin.core.progress import log, plural
from wordkin.kernels.decorators import expect_kernels
from wordkin.loglinear.lexicon import check_coverage, given_groupings, lexicon_of
from wordkin.loglinear.limits import check_labels
from wordkin.loglinear.usual_kernels import TRAINING_KERNELS
from wordkin.tagging.checks import check_gold_labels, check_training_labels
from wordkin.tagging.factored_fitting import is_factored, warn_if_slow
from wordkin.tagging.fitting import fit_tagger
from wordkin.tagging.label_columns import InputColumns
from wordkin.tagging.model import Tagger
from wordkin.tagging.options import TaggerTrainingOptions
from wordkin.tagging.reading import LabelledTokens, LabelRequest, TaggedData, read_labelled
from wordkin.tagging.resources.given import given_resources, with_unlabeled
from wordkin.tagging.states import count_labels
from wordkin.tagging.tokens import Labels
from wordkin.text.columns import NO_VALUE, Column, Sentences
from wordkin.text.labels import in_one_spelling
from wordkin.text.learned_tokenizer import given_tokenizer

Groupings = Sequence[Mapping[str, int]]


@with_options
def train_tagger(
    data: TaggedData, labels: Labels | None = None, **options: Unpack[TaggerTrainingOptions]
) -> Tagger:
    """Train a tagger on labelled sentences, and on any raw text.

    A token is usually a word. It may also be a tuple of input columns, such as `("Ann", "NNP")`; a dictionary
    of features, as sklearn-crfsuite takes them; a list of features, as python-crfsuite takes them; a vector;
    or a tuple that ends in a dictionary, which gets the default features too.

    A `tokenizer` splits `unlabeled`, and the tagger keeps it for the plain text that it will be given.

    Args:
        data: A path or a list of paths, a `Document`, or a list of sentences. Without `labels`, each token of
            a sentence ends in its label, as in `("Ann", "B-PER")`. A document's labels are in the column that
            `column` names, or else in `upos`, or else in its only column of labels.
        labels: A list of labels for each sentence. `None` or `_` leaves a word unlabelled.
        **options: The keywords of `TaggerTrainingOptions`.

    Returns:
        The trained tagger.

    Example:
        >>> sentences = [[("Ann", "B-PER"), ("naps", "O")], [("see", "O"), ("Bob", "B-PER")]]
        >>> tagger = wordkin.train_tagger(sentences)
        >>> tagger.tag(["see", "Ann"])
        ['O', 'B-PER']
    """
    groupings = list(given_groupings(options["classes"], options["classes_encoding"], options["as_is"]))
    _check_combination(options)
    if options["model"] != "hmm" and options["optimizer"] != "lbfgs":
        expect_kernels(*TRAINING_KERNELS)
    tokenizer = given_tokenizer(options["tokenizer"])
    training = _read_training(data, labels, options, has_classes=bool(groupings))
    dev = None if options["dev"] is None else _read_dev(options["dev"], training, options)
    sentences = training.tokens.sentences
    resources = given_resources(training, options)
    if options["unlabeled"] is not None:
        threads, progress, first = options["threads"], options["progress"], len(groupings)
        counts = unlabeled_counts(unlabeled_text(options, tokenizer), training.words, threads, progress)
        groupings += groupings_of(counts, training.words, options["seed"], threads, progress)
        resources = with_unlabeled(resources, counts, range(first, len(groupings)), options)
    check_coverage(groupings, training.words)
    is_plain_text = training.labels is None
    gold = training.labels or _classes_as_labels(sentences, groupings, options)
    if not is_factored(training, options, resources):
        check_labels(len(gold.values), training.name)
        warn_if_slow(training)
    label_count = count_labels(gold, is_partial=not (is_plain_text or training.are_feats))
    log.info(f"Training on {plural(sentences.tokens, 'token')}, with {plural(label_count, 'label')}.")
    training = training._replace(labels=gold, column=training.column or options["column"])
    trained = fit_tagger(
        training,
        lexicon_of(groupings),
        options,
        dev=dev,
        labels_are_guesses=is_plain_text,
        resources=resources,
    )
    return Tagger(trained, tokenizer)


def _check_combination(options: TaggerTrainingOptions) -> None:
    """Refuse options that the chosen model has no use for."""
    if options["states"] is not None:
        check_labels(options["states"], "`states`")
        if options["model"] != "hmm":
            raise InputError("`states` is for learning from plain text, which only `model='hmm'` can do.")
    if options["model"] != "hmm":
        return
    defaults = select(TaggerTrainingOptions)
    is_given = {
        "templates": options["templates"],
        "default_features=False": not options["default_features"],
        "dev": options["dev"],
        "feature_columns": options["feature_columns"],
        "gazetteer": options["gazetteer"],
        "vectors": options["vectors"] is not None,
        "optimizer": options["optimizer"] != defaults["optimizer"],
        "l1": options["l1"],
        "l2": options["l2"],
        "cutoff": options["cutoff"] != defaults["cutoff"],
    }
    for option, value in is_given.items():
        if value:
            raise InputError(f"`model='hmm'` takes no `{option}`. Leave it out, or choose another model.")


def _read_training(
    data: TaggedData, labels: Labels | None, options: TaggerTrainingOptions, has_classes: bool
) -> LabelledTokens:
    is_hmm, has_states = options["model"] == "hmm", options["states"] is not None
    request = LabelRequest(
        options,
        InputColumns(1 if options["words_only"] or is_hmm else None),
        takes_plain_text=is_hmm and (has_states or has_classes),
        ignores_labels=has_states,
    )
    training = _composed(read_labelled(data, labels, request), known_labels=())
    if training.labels and not options["as_is"]:
        # Case matters in some languages' own tags.
        has_real_twins = (training.column or "").lower() == "xpos"
        check_training_labels(training.name, training.labels, has_real_twins)
    return training


def _read_dev(data: TaggedData, training: LabelledTokens, options: TaggerTrainingOptions) -> LabelledTokens:
    assert training.labels
    request = LabelRequest(options, training.inputs, usual_column=training.column or "upos")
    dev = _composed(read_labelled(data, options["dev_labels"], request), training.labels.values)
    if dev.labels and not options["as_is"]:
        check_gold_labels(dev.name, dev.labels, training.labels.values)
    return dev


def _composed(data: LabelledTokens, known_labels: Sequence[str]) -> LabelledTokens:
    """Give every word, and every label, one spelling of its accents."""
    tokens = data.tokens._replace(sentences=data.tokens.sentences.composed())
    return data._replace(tokens=tokens, labels=data.labels and in_one_spelling(data.labels, known_labels))


def _classes_as_labels(sentences: Sentences, groupings: Groupings, options: TaggerTrainingOptions) -> Column:
    """Label plain text with each word's class. The words that have none share one label."""
    words = sentences.words
    log.info("Learning from the words alone. The states start as word classes.")
    classes: Mapping[str, int]
    if options["states"]:
        text = sentences.split(words.tolist())
        classes = cluster(
            text, options["states"], spelling=True, seed=options["seed"], threads=options["threads"]
        )
    else:
        classes = groupings[0]
    return words.mapped(str(classes.get(word, NO_VALUE)) for word in words.values)

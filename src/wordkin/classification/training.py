"""Training a classifier, from labelled texts and any raw text to a finished model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from wordkin.classification.decisions import DecisionRule
from wordkin.classification.features import feature_set_for
from wordkin.classification.fitting import (
    accuracy_on,
    examples_of,
    fit_language_models,
    fit_maxent,
    fit_naive_bayes,
)
from wordkin.classification.label_checks import refuse_doubtful_data, require_labels_and_words
from wordkin.classification.labelled_texts import LabelledTexts, TextsWithLabels, read_labelled
from wordkin.classification.labels import GivenLabels
from wordkin.classification.model import Classifier
from wordkin.classification.options import DEFAULT_L2, LONGEST_NGRAM, ClassifierModel, ClassifierOptions
from wordkin.classification.scoring import TextScorer
from wordkin.classification.texts import WordSplitting
from wordkin.classification.trained import TrainedClassifier
from wordkin.classification.weighting import class_offsets, given_sample_weights
from wordkin.clustering.induction import induced_groupings, unlabeled_text
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError
from wordkin.core.options import select, with_options
from wordkin.core.progress import log, plural
from wordkin.loglinear.lexicon import check_coverage, given_groupings
from wordkin.loglinear.options import TrainerOptions
from wordkin.loglinear.training import Trainer
from wordkin.text.labels import require_shared_labels
from wordkin.text.learned_tokenizer import given_tokenizer

_DEFAULTS = select(ClassifierOptions)
_MAXENT_OPTIONS = "optimizer", "epochs", "l1", "l2"
_LBFGS_TOLERANCE = 1e-2


@with_options
def train_classifier(
    data: LabelledTexts, labels: GivenLabels | None = None, **options: Unpack[ClassifierOptions]
) -> Classifier:
    """Train a model that gives a whole text one label, or several.

    A file is a table of labels and texts, is in fastText's format or, with `field`, is JSON Lines. A text in
    memory is a string or a list of words, and the texts may be in any iterable, or in a data frame of one
    column. There must be from 2 to 2,000 distinct labels.

    Args:
        data: The path of a labelled file, a list of paths or, if there are `labels`, the texts.
        labels: If the texts are in memory, a string for each. For several labels, a list of strings for each,
            or an indicator matrix of 0s and 1s, which may be sparse or a data frame.
        **options: The keywords of `ClassifierOptions`.

    Returns:
        The trained classifier.

    Example:
        >>> texts = ["A fine film.", "Fine, and fun.", "Far too long.", "Too dull."]
        >>> classifier = wordkin.train_classifier(texts, ["good", "good", "bad", "bad"])
        >>> classifier.classify("What fun!")
        'good'
        >>> wordkin.train_classifier("film-reviews.tsv", model="nb")
        <Classifier: nb with 2 labels>
        >>> labels = [["good"], ["good", "fun"], ["long"], []]
        >>> wordkin.train_classifier(texts, labels).classify("Fine, and fun.")
        ['fun', 'good']
    """
    options["tokenize"] = bool(options["tokenize"])  # The model's file must hold true or false.
    groupings = list(given_groupings(options["classes"], options["classes_encoding"], options["as_is"]))
    model = _chosen_model(options, has_classes=bool(groupings) or options["unlabeled"] is not None)
    splitting = WordSplitting(options["tokenize"], given_tokenizer(options["tokenizer"]))
    training, dev = _read_data(data, labels, splitting, options)
    weights = _sample_weights(training, options)
    if training.labels.is_multilabel and model != "stack":
        raise InputError(
            f"{training.name}: its texts have lists of labels, which `model='{model}'` cannot learn. "
            "Use the default model, with none of maxent's options."
        )
    rule = DecisionRule(class_offsets(options["class_weight"], training.labels, weights))
    _describe(training)

    if options["unlabeled"] is not None:
        raw, words = unlabeled_text(options, splitting.tokenizer), training.texts.words
        groupings += induced_groupings(raw, words, options["seed"], options["threads"], options["progress"])
    check_coverage(groupings, training.texts.words)
    scorer: TextScorer
    if model == "stack":
        # Only this model needs SciPy, which takes longer to import than the others take to train.
        from wordkin.classification.stack.training import fit_stack, stack_data

        scorer, thresholds = fit_stack(stack_data(training, dev, weights), groupings, options)
        rule = DecisionRule(rule.offsets, thresholds, may_give_none=not np.diff(training.labels.starts).all())
    else:
        scorer = _fit_single_model(model, training, dev, groupings, options)
    separator = options["label_separator"] if training.labels.is_multilabel else None
    return Classifier(TrainedClassifier(model, training.labels.names, scorer, rule, splitting, separator))


def _chosen_model(options: ClassifierOptions, has_classes: bool) -> ClassifierModel:
    """Settle the kind of model. Refuse options that go over a limit, or that do not go together."""
    of_maxent = [name for name in _MAXENT_OPTIONS if options.get(name) != _DEFAULTS.get(name)]
    model, has_dev = options["model"] or ("maxent" if of_maxent else "stack"), options["dev"] is not None
    if options["ngrams"] > LONGEST_NGRAM:
        raise InputError(f"`ngrams` is {options['ngrams']:,}, and the limit is {LONGEST_NGRAM}. Use fewer.")
    if options["dev_labels"] is not None and not has_dev:
        raise InputError("`dev_labels` needs `dev`. Give the texts too, or leave the labels out.")
    misfits = {
        **{f"`{name}`": model == "stack" for name in of_maxent},
        "`cutoff`": options["cutoff"] > 1 and model == "lm",
        "`bernoulli`": options["bernoulli"] and model != "nb",
        "`dev`": has_dev and model in ("nb", "lm"),
        "`classes` or `unlabeled`": has_classes and model == "lm",
        "`weight_column`": options["weight_column"] is not None and model != "stack",
        "`sample_weight`": options["sample_weight"] is not None and model != "stack",
    }
    for option, is_misfit in misfits.items():
        if is_misfit:
            raise InputError(f"`model='{model}'` takes no {option}. Leave it out, or choose another model.")
    return model


def _read_data(
    data: LabelledTexts, labels: GivenLabels | None, splitting: WordSplitting, options: ClassifierOptions
) -> tuple[TextsWithLabels, TextsWithLabels | None]:
    """Read and check the training data, and any dev data. Number the labels in sorted order."""
    if options["label_names"] is not None:
        options["label_names"] = list(options["label_names"])  # They may be read twice.
    as_read = read_labelled(data, labels, options, splitting, weight_column=options["weight_column"])
    training, dev = _normalised(as_read), None
    if options["dev"] is not None:
        hint = "In Python, give the labels of these texts as dev_labels."
        as_read = read_labelled(options["dev"], options["dev_labels"], options, splitting, hint=hint)
        dev = _normalised(as_read, known_labels=training.labels.names)
        if not training.labels.is_multilabel:
            dev.require_single_labels("Each training text has one.")
    if not options["as_is"]:
        refuse_doubtful_data(
            training, are_labels_named=labels is not None or options["label_column"] is not None
        )
        if dev is not None:
            require_shared_labels(dev.name, dev.labels.names, training.labels.names)
    require_labels_and_words(training)
    return training._replace(labels=training.labels.numbered_as(sorted(training.labels.names))), dev


def _normalised(data: TextsWithLabels, known_labels: Sequence[str] = ()) -> TextsWithLabels:
    """Give each accented word, and each accented label, one spelling."""
    return data._replace(texts=data.texts.composed(), labels=data.labels.in_one_spelling(known_labels))


def _sample_weights(training: TextsWithLabels, options: ClassifierOptions) -> Floats:
    """Give each training text its weight, from a list, from its row, or else 1."""
    count = training.labels.text_count
    if options["weight_column"] is not None and (not training.rows or options["sample_weight"] is not None):
        raise InputError(
            "`weight_column` is for files, and `sample_weight` for texts in memory. Give only that."
        )
    if options["sample_weight"] is not None:
        weights = given_sample_weights(options["sample_weight"], count)
    else:
        weights = np.array([row.weight for row in training.rows], float) if training.rows else np.ones(count)
    if not weights[np.diff(training.texts.starts) > 0].any():
        raise InputError(f"{training.name}: every text has the weight zero. Give some a weight above zero.")
    if not training.labels.is_multilabel and np.count_nonzero(training.labels.sizes(weights)) < 2:
        raise InputError(
            f"{training.name}: only one class of texts has any weight. Give some to two labels or more."
        )
    return weights


def _describe(training: TextsWithLabels) -> None:
    """Log what was read, so that a user can see whether it is what was meant."""
    labels = training.labels
    log.info(f"Training on {plural(labels.text_count, 'text')}, with {plural(len(labels.names), 'label')}.")
    if labels.is_multilabel:
        counts = np.diff(labels.starts)
        several, none = (counts > 1).sum(), (counts == 0).sum()
        log.info(f"A text may have any number of labels: {several:,} have several, and {none:,} have none.")


def _fit_single_model(
    model: ClassifierModel,
    training: TextsWithLabels,
    dev: TextsWithLabels | None,
    groupings: Sequence[Mapping[str, int]],
    options: ClassifierOptions,
) -> TextScorer:
    """Fit maxent, naive Bayes or language models, with any word classes as features."""
    texts, labels = training.texts, training.labels.numbers.astype(np.int64)
    if model == "lm":
        return fit_language_models(texts, labels, order=options["ngrams"])

    is_maxent = model == "maxent"
    feature_set = feature_set_for(options["ngrams"], groupings, with_stems=is_maxent, with_extras=is_maxent)
    is_binary = is_maxent or bool(options["bernoulli"])
    examples = examples_of(texts, labels, feature_set, is_binary=is_binary, cutoff=options["cutoff"])
    if not is_maxent:
        return fit_naive_bayes(examples)

    trainer = replace(
        Trainer(**select(TrainerOptions, options), tolerance=_LBFGS_TOLERANCE),
        optimizer=options["optimizer"] or "lbfgs",
        l2=DEFAULT_L2 if options["l2"] is None else options["l2"],
    )
    dev_accuracy = None
    if dev is not None:
        dev_labels = dev.labels.numbered_as(training.labels.names).numbers.astype(np.int64)
        dev_accuracy = accuracy_on(dev.texts, dev_labels, examples)
    return fit_maxent(examples, trainer, dev_accuracy, options["progress"])

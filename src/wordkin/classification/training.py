"""Training a classifier, from labelled texts and any raw text to a finished model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from wordkin.classification.features import feature_set_for
from wordkin.classification.fitting import (
    accuracy_on,
    examples_of,
    fit_language_models,
    fit_maxent,
    fit_naive_bayes,
)
from wordkin.classification.label_checks import refuse_doubtful_data, require_labels_and_words
from wordkin.classification.model import Classifier
from wordkin.classification.options import DEFAULT_L2, LONGEST_NGRAM, ClassifierOptions
from wordkin.classification.scoring import TextScorer
from wordkin.classification.texts import (
    LabelledTexts,
    TextsWithLabels,
    WordSplitting,
    read_labelled,
    words_of,
)
from wordkin.clustering.induction import induced_groupings, unlabeled_text
from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError
from wordkin.core.options import select, with_options
from wordkin.core.progress import log, plural
from wordkin.loglinear.lexicon import check_coverage, given_groupings
from wordkin.loglinear.options import TrainerOptions
from wordkin.loglinear.training import Trainer
from wordkin.text.columns import Column
from wordkin.text.labels import in_one_spelling, require_shared_labels
from wordkin.text.learned_tokenizer import given_tokenizer

_LBFGS_TOLERANCE = 1e-2


@with_options
def train_classifier(
    data: LabelledTexts, labels: Iterable[str] | None = None, **options: Unpack[ClassifierOptions]
) -> Classifier:
    """Train a model that gives a whole text one label.

    A file is a table of labels and texts, or is in fastText's format. A text in memory is a string or a list
    of words, and the texts may be in any iterable, or in a data frame of one column. There must be from 2 to
    2,000 distinct labels.

    Args:
        data: The path of a labelled file, a list of paths or, if there are `labels`, the texts.
        labels: A string for each text, if the texts are in memory.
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
    """
    options["tokenize"] = bool(options["tokenize"])  # The model's file must hold true or false.
    groupings = list(given_groupings(options["classes"], options["classes_encoding"], options["as_is"]))
    _check_options(options, has_classes=bool(groupings) or options["unlabeled"] is not None)
    splitting = WordSplitting(options["tokenize"], given_tokenizer(options["tokenizer"]))
    training, dev = _read_data(data, labels, splitting, options)
    names = sorted(training.labels.values)
    log.info(
        f"Training on {plural(len(training.labels.numbers), 'text')}, with {plural(len(names), 'label')}."
    )
    if options["unlabeled"] is not None:
        raw, words = unlabeled_text(options, splitting.tokenizer), words_of(training.texts)
        groupings += induced_groupings(raw, words, options["seed"], options["threads"], options["progress"])
    scorer = _fit(training, dev, names, groupings, options)
    return Classifier(options["model"], names, scorer, splitting)


def _check_options(options: ClassifierOptions, has_classes: bool) -> None:
    """Refuse options that go over a limit, or that do not go together."""
    model, has_dev = options["model"], options["dev"] is not None
    if options["ngrams"] > LONGEST_NGRAM:
        raise InputError(f"`ngrams` is {options['ngrams']:,}, and the limit is {LONGEST_NGRAM}. Use fewer.")
    if options["dev_labels"] is not None and not has_dev:
        raise InputError("`dev_labels` needs `dev`. Give the texts too, or leave the labels out.")
    misfits = {
        "`cutoff`": options["cutoff"] > 1 and model == "lm",
        "`bernoulli`": options["bernoulli"] and model != "nb",
        "`dev`": has_dev and model != "maxent",
        "`classes` or `unlabeled`": has_classes and model == "lm",
    }
    for option, is_misfit in misfits.items():
        if is_misfit:
            raise InputError(f"`model='{model}'` takes no {option}. Leave it out, or choose another model.")


def _read_data(
    data: LabelledTexts, labels: Iterable[str] | None, splitting: WordSplitting, options: ClassifierOptions
) -> tuple[TextsWithLabels, TextsWithLabels | None]:
    """Read and check the training data, and the dev data if there is any."""
    training, dev = _normalised(read_labelled(data, labels, options, splitting)), None
    if options["dev"] is not None:
        hint = "In Python, give the labels of these texts as dev_labels."
        as_read = read_labelled(options["dev"], options["dev_labels"], options, splitting, hint)
        dev = _normalised(as_read, known_labels=training.labels.values)
    if not options["as_is"]:
        refuse_doubtful_data(
            training, are_labels_named=labels is not None or options["label_column"] is not None
        )
        if dev is not None:
            require_shared_labels(dev.name, dev.labels.values, training.labels.values)
    require_labels_and_words(training)
    return training, dev


def _normalised(data: TextsWithLabels, known_labels: Sequence[str] = ()) -> TextsWithLabels:
    """Give each accented word, and each accented label, one spelling."""
    return TextsWithLabels(data.name, data.texts.composed(), in_one_spelling(data.labels, known_labels))


def _fit(
    training: TextsWithLabels,
    dev: TextsWithLabels | None,
    names: Sequence[str],
    groupings: Sequence[Mapping[str, int]],
    options: ClassifierOptions,
) -> TextScorer:
    """Fit the chosen model, with any word classes as features."""
    texts, labels = training.texts, _numbered(training.labels, names)
    if options["model"] == "lm":
        return fit_language_models(texts, labels, order=options["ngrams"])

    check_coverage(groupings, words_of(texts))
    is_maxent = options["model"] == "maxent"
    feature_set = feature_set_for(options["ngrams"], groupings, with_extras=is_maxent)
    is_binary = is_maxent or bool(options["bernoulli"])
    examples = examples_of(texts, labels, feature_set, is_binary=is_binary, cutoff=options["cutoff"])
    if not is_maxent:
        return fit_naive_bayes(examples)

    trainer = Trainer(**select(TrainerOptions, options), tolerance=_LBFGS_TOLERANCE)
    if trainer.l2 is None:
        trainer = replace(trainer, l2=DEFAULT_L2)
    dev_accuracy = None if dev is None else accuracy_on(dev.texts, _numbered(dev.labels, names), examples)
    return fit_maxent(examples, trainer, dev_accuracy, options["progress"])


def _numbered(labels: Column, names: Sequence[str]) -> Ints:
    """Return the place of each text's label among the names, or -1 if it is not there."""
    number_of = {name: number for number, name in enumerate(names)}
    numbers: Ints = np.array([number_of.get(label, -1) for label in labels.values])[labels.numbers]
    return numbers

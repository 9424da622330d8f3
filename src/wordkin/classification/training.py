"""`train_classifier`: from labelled texts, and any raw text, to a finished classifier."""

from collections.abc import Iterable, Sequence

import numpy as np

from wordkin.classes.class_file import Classes
from wordkin.classification.by_language import train_language_models
from wordkin.classification.checks import check_training_data
from wordkin.classification.documents import Labelled, LabelledTexts, read_labelled
from wordkin.classification.fitting import examples_of, feature_set_for, judge_on, maxent, naive_bayes
from wordkin.classification.linear import MOST_NGRAM
from wordkin.classification.model import Classifier, Model
from wordkin.classification.reading import Reading, TextFormat
from wordkin.clustering.induction import RawText, induced_groupings
from wordkin.core.arrays import Ints
from wordkin.core.errors import InputError, excerpt, require_at_least, require_one_of
from wordkin.core.progress import OnProgress, ignore_progress, log, plural
from wordkin.counting.inputs import Text
from wordkin.formats.options import ColumnName
from wordkin.loglinear.lexicon import check_coverage, given_groupings
from wordkin.loglinear.options import Optimizer
from wordkin.loglinear.training import Trainer, check_labels, check_size
from wordkin.text.columns import Column
from wordkin.text.labels import in_one_spelling, require_shared_labels

_L2 = 0.1


def train_classifier(
    data: LabelledTexts,
    labels: Iterable[str] | None = None,
    *,
    model: Model = "maxent",
    classes: Classes | Sequence[Classes] = (),
    unlabeled: Text | None = None,
    dev: LabelledTexts | None = None,
    dev_labels: Iterable[str] | None = None,
    ngrams: int = 2,
    bernoulli: bool = False,
    input_format: TextFormat | None = None,
    label_column: ColumnName | None = None,
    text_column: ColumnName | None = None,
    header: bool | None = None,
    as_is: bool = False,
    optimizer: Optimizer = "lbfgs",
    epochs: int | None = None,
    l1: float = 0,
    l2: float | None = None,
    cutoff: int = 1,
    seed: int = 0,
    tokenize: bool = True,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Classifier:
    """Train on files, or on texts and their `labels`. The options are those of `wordkin classify train`."""
    require_one_of(Model, model, "--model")
    require_at_least(1, ngrams, "--ngrams")
    if ngrams > MOST_NGRAM:
        raise InputError(f"--ngrams is {ngrams:,}, and the limit is {MOST_NGRAM}. Use fewer.")
    trainer = Trainer(
        optimizer, epochs, l1, _L2 if l2 is None else l2, cutoff=cutoff, seed=seed, settled=1e-2
    )
    groupings, tokenize = list(given_groupings(classes, classes_encoding, as_is)), bool(tokenize)
    if cutoff > 1 and model == "lm":
        raise InputError("--model lm takes no --cutoff. Leave it out, or choose another model.")
    _check_choices(
        model, bernoulli, has_dev=dev is not None, has_classes=bool(groupings) or unlabeled is not None
    )
    reading = Reading(input_format, label_column, text_column, encoding, as_is, header)
    training = _composed(read_labelled(data, labels, reading, tokenize), ())
    checking = (
        None
        if dev is None
        else _composed(read_labelled(dev, dev_labels, reading, tokenize), training.labels.values)
    )
    if not as_is:
        check_training_data(*training, is_named=labels is not None or label_column is not None)
        if checking:
            require_shared_labels(checking.name, checking.labels.values, training.labels.values)
    _require_labels_and_words(training)
    names, documents = sorted(training.labels.values), training.documents
    right = _numbered(training.labels, names)
    log.info(f"Training on {plural(len(right), 'text')}, with {plural(len(names), 'label')}.")
    if model == "lm":
        check_size(len(documents.columns[0].values), len(names), tables=6, cure="Choose another model.")
        return Classifier(model, names, train_language_models(documents, right, ngrams), tokenize)
    if unlabeled is not None:
        raw = RawText(unlabeled, tokenize, encoding, as_is)
        groupings += induced_groupings(raw, documents.columns[0], seed, threads, progress)
    check_coverage(groupings, documents.columns[0])
    feature_set = feature_set_for(ngrams, groupings, with_extras=model == "maxent")
    examples = examples_of(documents, right, feature_set, bool(bernoulli) or model == "maxent", cutoff)
    if model == "nb":
        return Classifier(model, names, naive_bayes(examples), tokenize)
    judge = checking and judge_on(checking, _numbered(checking.labels, names), examples)
    return Classifier(model, names, maxent(examples, trainer, judge, progress), tokenize)


def _check_choices(model: Model, bernoulli: bool, has_dev: bool, has_classes: bool) -> None:
    misfits = {
        "--bernoulli": bernoulli and model != "nb",
        "--dev": has_dev and model != "maxent",
        "--classes or --unlabeled": has_classes and model == "lm",
    }
    for option, is_misfit in misfits.items():
        if is_misfit:
            raise InputError(f"--model {model} takes no {option}. Leave it out, or choose another model.")


def _composed(data: Labelled, known_labels: Sequence[str]) -> Labelled:
    return Labelled(data.name, data.documents.composed(), in_one_spelling(data.labels, known_labels))


def _require_labels_and_words(training: Labelled) -> None:
    name, documents, labels = training
    if len(labels.values) == 1:
        raise InputError(
            f"{name}: every text has the label {excerpt(labels.values[0])}. Give two labels or more."
        )
    check_labels(len(labels.values), name)
    if not documents.tokens:
        raise InputError(f"{name}: there are no words in its texts. Check that they are in the right column.")


def _numbered(labels: Column, names: Sequence[str]) -> Ints:
    """-1 for a label that is not among the names."""
    number_of = {name: number for number, name in enumerate(names)}
    numbers: Ints = np.array([number_of.get(label, -1) for label in labels.values])[labels.numbers]
    return numbers

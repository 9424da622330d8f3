"""This module measures how well word classes agree with a treebank's parts of speech."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from wordkin.clustering.tables import entropy
from wordkin.core.errors import InputError
from wordkin.core.reading import FilePath, display_name
from wordkin.formats.token_files import tagged_words
from wordkin.text.mismatch import KnownWords, require_same_spelling
from wordkin.text.tokenizing import TextSettings

ClassTagCounts = Counter[tuple[int | None, str]]
"""This counts the tokens of each class and tag. The class is None for the words that have none."""

_NO_TAG = "_"


class TagAgreement(NamedTuple):
    """These figures are percentages, which `Scores` describes."""

    many_to_one: float
    v_measure: float
    gold_unlisted: float


def count_classes_and_tags(
    classes: Mapping[str, int], paths: Iterable[FilePath], settings: TextSettings, as_is: bool
) -> ClassTagCounts:
    """Count the tagged tokens of CoNLL-U files by their class and their UPOS tag."""
    joint: ClassTagCounts = Counter()
    for path in paths:
        words = Counter(tagged_words(path))
        if all(tag == _NO_TAG for _, tag in words):
            raise InputError(f"{display_name(path)}: it has no UPOS tags. Give a tagged CoNLL-U file.")
        if not as_is:
            _check_spelling(display_name(path), words, classes, settings)
        for (form, tag), times in words.items():
            if tag != _NO_TAG:
                joint[classes.get(form.lower() if settings.lowercase else form), tag] += times
    if all(number is None for number, _ in joint):
        raise InputError("None of the words in `gold` has a class. Check that the languages match.")
    return joint


def tag_agreement(joint: ClassTagCounts) -> TagAgreement:
    """Compute many-to-one accuracy and the V-measure, which is 2 I(class; tag) / (H(class) + H(tag))."""
    by_class: Counter[int | None] = Counter()
    by_tag: Counter[str] = Counter()
    commonest_tag: Counter[int | None] = Counter()
    for (number, tag), times in joint.items():
        by_class[number] += times
        by_tag[tag] += times
        commonest_tag[number] = max(commonest_tag[number], times)
    apart = entropy(by_class.values()) + entropy(by_tag.values())
    v_measure = 2 * (1 - entropy(joint.values()) / apart) if len(joint) > 1 else 1.0
    return TagAgreement(
        many_to_one=100 * commonest_tag.total() / joint.total(),
        v_measure=100 * v_measure,
        gold_unlisted=100 * by_class[None] / joint.total(),
    )


def _check_spelling(
    name: str, words: Counter[tuple[str, str]], classes: Mapping[str, int], settings: TextSettings
) -> None:
    forms = Counter[str]()
    for (form, _), times in words.items():
        forms[form] += times
    # Gold words are tokenized already, so that option is never the cure.
    require_same_spelling(name, forms, KnownWords("the classes", classes, settings._replace(tokenize=True)))

"""Scoring, cutting and extending all start by reading some classes, and counting a text to go with them."""

from collections.abc import Mapping

from wordkin.classes.class_file import Classes, given_classes
from wordkin.clustering.options import ClassesAndTextOptions
from wordkin.counting.count import count_for_classes
from wordkin.counting.counts import Counts
from wordkin.counting.inputs import Inputs, Text, reading_of
from wordkin.text.tokenizing import TextSettings


def read_given(classes: Classes, options: ClassesAndTextOptions) -> Mapping[str, int]:
    """Read a class file, or pass on a mapping."""
    return given_classes(classes, options["classes_encoding"], options["as_is"])


def count_given(text: Text, classes: Mapping[str, int], options: ClassesAndTextOptions) -> Counts:
    """Count a text, unless it is tokenized or cased unlike the words of the classes."""
    inputs = Inputs(text, reading_of(options))
    settings = TextSettings(bool(options["lowercase"]), bool(options["tokenize"]))
    return count_for_classes(
        classes, inputs, settings, options["min_count"], options["threads"], options["progress"]
    )

"""What the network is shown of each word: its spelling, its classes, and the tags that it was given."""

from collections.abc import Sequence

from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.scorer import FeatureSet
from wordkin.loglinear.template_table import TemplateTable
from wordkin.loglinear.templates import parse_template
from wordkin.parsing.templates import with_each_class
from wordkin.parsing.views import INPUT_COLUMNS
from wordkin.text.columns import Column, Sentences
from wordkin.text.document import Document, composed, narrowed, sentences_in

_OF_SPELLING = "lower shape prefix2 prefix3 prefix4 prefix5 suffix1 suffix2 suffix3 suffix4"
_FEATURE_NAMES = (
    *("Case", "Definite", "Gender", "Mood", "Number", "Number[psor]", "Person", "PronType", "Tense"),
    "VerbForm",
)
"""These have input columns of their own, beside the one for a word's whole FEATS."""
_COLUMNS = len(INPUT_COLUMNS) + len(_FEATURE_NAMES)

TAG_TEMPLATES = _COLUMNS - 1
"""So many templates read tags, and they come first."""


def input_templates(lexicon: Lexicon) -> TemplateTable:
    """Make the templates, each of which chooses an embedding for each word. The last grouping is not read."""
    of_tags, groupings = (f"column{number}" for number in range(2, _COLUMNS + 1)), len(lexicon) - 1
    texts = [*of_tags, *_OF_SPELLING.split(), *with_each_class("X", groupings)]
    return TemplateTable(FeatureSet([parse_template(text, _COLUMNS, groupings) for text in texts], lexicon))


def input_columns(words: Document, tag_columns: Sequence[str]) -> Sentences:
    """Make the columns that the templates read. Those of any other tags than `tag_columns` are blank."""
    words = composed(narrowed(narrowed(words, ["form", *tag_columns]), INPUT_COLUMNS), INPUT_COLUMNS)
    (starts, columns), feats = sentences_in(words, INPUT_COLUMNS), words.columns["feats"]
    features = [{each.partition("=")[0]: each for each in value.split("|")} for value in feats.values]
    singles = (Column([each.get(name, "") for each in features], feats.numbers) for name in _FEATURE_NAMES)
    return Sentences(starts, [*columns, *singles])

"""Naming a tagger's features. It holds only their hashes, so a name needs a token that has the feature."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, UInt32s
from wordkin.kernels.keys import string_keys
from wordkin.loglinear.dicts import dict_features, feature_names
from wordkin.loglinear.infixes import infix_rows
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.orthography import shape_of
from wordkin.loglinear.scorer import Scorer, Tokens
from wordkin.loglinear.template_table import TemplateTable
from wordkin.loglinear.templates import COMPUTED_TERMS, TemplateTerm
from wordkin.tagging.resources.model import NumericFeatures, ResourceScorer
from wordkin.text.columns import Sentences, column_of, lengths_of

_WORDS_OF_A_CLASS = 3
_WORDS_PER_PART = 5000
_NONE = "(none)"


class FeatureTable(NamedTuple):
    """These are the features of one kind that some tokens have, in a row for each token."""

    rows: UInt32s
    """Each feature is its row in the weights, or 0 if the model lacks it."""
    values: Float32s
    name: Callable[[int, int], str]
    """This names the feature at a token and a place in its row."""
    whole_name: Callable[[int], str] | None = None
    """If the features mean little apart, as the numbers of a vector do, this names all those of a token."""


def feature_tables(scorer: Scorer, tokens: Tokens, has_infixes: bool) -> Iterator[FeatureTable]:
    """Find the features of some tokens: those of resources, templates and infixes, and the user's own."""
    sentences, find = tokens.sentences, scorer.table.find
    if isinstance(scorer, ResourceScorer):
        sentences, numeric = scorer.resources.consult(sentences)
        yield from (_numeric_table(scorer, sentences, each) for each in numeric)
    if scorer.features.templates:
        rows = TemplateTable(scorer.features).rows(sentences, find)
        yield FeatureTable(rows, np.ones(rows.shape, np.float32), partial(_template_name, scorer, sentences))
    if has_infixes:
        infixes, words = infix_rows(sentences.words.values, find).T[sentences.words.numbers], sentences.words
        yield FeatureTable(
            infixes,
            np.ones(infixes.shape, np.float32),
            lambda token, place: _infix_name(
                scorer, words.values[words.numbers[token]], infixes[token, place]
            ),
        )
    if tokens.dicts is not None:
        yield _dict_table(scorer, tokens)


def stored_words(scorer: Scorer, columns: int) -> Iterator[Tokens]:
    """Make sentences of the words that a model holds as text, in three cases, with other columns empty.

    They mean nothing, but each word stands at every distance from some token.
    """
    lexicon, templates = scorer.features.lexicon, scorer.features.templates
    reach = max((abs(term.offset) for template in templates for term in template), default=0)
    words = list(dict.fromkeys(form for word in lexicon.words for form in (word, word.title(), word.upper())))
    for first in range(0, len(words), _WORDS_PER_PART):
        part = words[first : first + _WORDS_PER_PART]
        part = part[:1] * reach + part + part[-1:] * reach
        others = [column_of([""] * len(part))] * (columns - 1)
        yield Tokens(Sentences(np.array([0, len(part)]), [column_of(part), *others]))


def _template_name(scorer: Scorer, sentences: Sentences, token: int, template: int) -> str:
    """Write each term of a template with the value that it has at a token, as in suffix2[-1]=ly."""
    sentence = int(sentences.starts.searchsorted(token, "right")) - 1
    start, stop = sentences.starts[sentence : sentence + 2].tolist()
    names = []
    for term in scorer.features.templates[template]:
        place = token + term.offset
        if not start <= place < stop:
            names.append(f"{term}={'<s>' if place < start else '</s>'}")
        elif term.attribute == "bias":
            names.append(str(term) if term.offset else "bias")
        else:
            values, numbers = sentences.columns[term.column]
            names.append(f"{term}={_value(term, values[numbers[place]], scorer.features.lexicon)}")
    return " + ".join(names)


def _value(term: TemplateTerm, word: str, lexicon: Lexicon) -> str:
    """Write the value of a term at a word. One that has no spelling is shown by a word that has it."""
    folded, as_for_word = re.sub("[0-9]", "0", word.lower()), f"(as for {word})"
    if term.attribute in COMPUTED_TERMS:  # Its column holds its values, and not words.
        return word
    match term.attribute:
        case "word" | "column":
            return word
        case "lower":
            return folded
        case "prefix":
            return folded[: term.number]
        case "suffix":
            return folded[-term.number :]
        case "shape":
            return shape_of(word)
        case "class":
            return _class_name(lexicon, term.number - 1, [word, word.lower(), word.title()])
        case "lowerclass":
            return _class_name(lexicon, term.number - 1, [word.lower()])
        case "titleclass":
            return _class_name(lexicon, term.number - 1, [word.title()])
        case "usual":
            return as_for_word if lexicon.look_up(string_keys([word.lower()]))[-1, 0] else _NONE
    return as_for_word


def _class_name(lexicon: Lexicon, grouping: int, spellings: list[str]) -> str:
    """Show the class of the first of some spellings that has one, by its first few words."""
    classes = lexicon.look_up(string_keys(spellings))[grouping]
    if not classes.any():
        return _NONE
    members = lexicon.kin(grouping, spellings[int(classes.nonzero()[0][0])])
    return "{" + ", ".join(members[:_WORDS_OF_A_CLASS]) + "}"


def _infix_name(scorer: Scorer, word: str, row: int) -> str:
    """Find the run of a word's characters that has a row in the weights. Infixes are near a word's end."""
    word = word.lower()[-20:]
    runs = [word[start:stop] for stop in range(1, len(word)) for start in range(stop)]
    return f"infix={runs[scorer.table.find(string_keys(runs)).tolist().index(row)]}"


def _numeric_table(scorer: Scorer, sentences: Sentences, features: NumericFeatures) -> FeatureTable:
    """Name each number of a word by what it means, and all of them together by the word."""
    values, term = features.of_tokens(sentences), f"{features.name}[{features.offset}]"
    rows = np.where(values, features.rows(scorer.table.find), 0).astype(np.uint32)
    words, numbers = sentences.words
    names = features.meanings or [f"(dimension {place + 1})" for place in range(values.shape[1])]
    return FeatureTable(
        rows,
        values,
        name=lambda _, place: f"{term}={names[place]}",
        whole_name=lambda token: f"{term}=(as for {words[numbers[token + features.offset]]})",
    )


def _dict_table(scorer: Scorer, tokens: Tokens) -> FeatureTable:
    dicts = tokens.dicts or []
    features = dict_features(dicts, scorer.table.find, tokens.is_literal)
    lengths = lengths_of(features.starts)
    is_filled = np.arange(lengths.max(initial=0)) < lengths[:, None]
    rows, values = np.zeros(is_filled.shape, np.uint32), np.zeros(is_filled.shape, np.float32)
    rows[is_filled], values[is_filled] = features.rows, features.every_value()
    return FeatureTable(
        rows, values, lambda token, place: feature_names(dicts[token], tokens.is_literal)[place]
    )

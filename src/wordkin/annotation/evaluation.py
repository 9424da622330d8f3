"""Scoring an analysis of raw text against a treebank, as the scorer of Universal Dependencies does."""

from collections.abc import Hashable, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from wordkin.annotation.word_alignment import UNPAIRED, gold_partners, spanned_words
from wordkin.core.arrays import Bools, Ints
from wordkin.core.errors import InputError
from wordkin.core.measures import matches
from wordkin.core.pictures import notebook_html
from wordkin.core.progress import plural
from wordkin.text.columns import NO_VALUE, Column, are_equal
from wordkin.text.document import Document, document_of
from wordkin.text.document_text import SentenceExtras, starts_paragraph

_ROOT = -1
_COLUMN_OF_SCORE = {
    **dict.fromkeys(["Tokens", "Sentences", "Words"], "form"),
    "UPOS": "upos",
    "XPOS": "xpos",
    "UFeats": "feats",
    "Lemmas": "lemma",
    "UAS": "head",
    "LAS": "head",
    "Entities": "entity",
}
"""Each score has the official scorer's name, and the column that it judges."""
_UNIVERSAL_FEATURES = (
    *("Abbr=", "Animacy=", "Aspect=", "Case=", "Definite=", "Degree=", "Evident=", "Foreign=", "Gender="),
    *("Mood=", "NumType=", "Number=", "Person=", "Polarity=", "Polite=", "Poss=", "PronType=", "Reflex="),
    *("Tense=", "VerbForm=", "Voice="),
)


class AnnotatorScores(NamedTuple):
    """These are the figures of `Annotator.evaluate`. Each is an F1 score in percent, from raw text.

    A word counts as right only if it was also found, so no figure after `words` is higher than it.
    A figure is None if the treebank has nothing to judge it by. XPOS and FEATS are right where both the
    treebank and the analysis lack them, as for the official scorer.

    Attributes:
        tokens: The score of the tokens, which are the stretches of the text.
        sentences: The score of the sentences, which must start and end in the right places.
        words: The score of the words, into which multiword tokens are expanded.
        upos: The score of the universal parts of speech.
        xpos: The score of the language's own tags.
        ufeats: The score of the universal features, all of which must be right.
        alltags: The score of those three together.
        lemmas: The score of the lemmas. Any is right where the treebank has none.
        uas: The score of the heads, or None if the treebank or the model has no trees.
        las: The score of the heads with their relations, whose subtypes are ignored, or None likewise.
        gold_words: The number of words in the treebank.
        entities: The score of the entities, each of which must have the right type, start and end. It is
            None if the treebank or the model has none.
    """

    tokens: float
    sentences: float
    words: float
    upos: float | None
    xpos: float | None
    ufeats: float | None
    alltags: float | None
    lemmas: float | None
    uas: float | None
    las: float | None
    gold_words: int
    entities: float | None

    def __repr__(self) -> str:
        scores = {"words": self.words, "sentences": self.sentences, "UPOS": self.upos, "LAS": self.las}
        scores["entities"] = self.entities
        figures = ", ".join(f"{name} {score:.2f}" for name, score in scores.items() if score is not None)
        return f"<AnnotatorScores: {figures} on {plural(self.gold_words, 'word')}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)


def named_scores(scores: AnnotatorScores) -> dict[str, float]:
    """Give the scores that could be judged, under the official scorer's names."""
    return {name: f1 for name in _COLUMN_OF_SCORE if (f1 := getattr(scores, name.lower())) is not None}


def of_filled_columns(scores: AnnotatorScores, columns: Sequence[str]) -> AnnotatorScores:
    """Keep only the scores of the words, and of the columns that an annotator fills."""
    unfilled = [name.lower() for name, column in _COLUMN_OF_SCORE.items() if column not in ("form", *columns)]
    blanks: dict[str, Any] = dict.fromkeys(unfilled)
    return scores._replace(**blanks)


def with_raw_text(gold: Document) -> Document:
    """Give a treebank the text that it is scored from, in which nothing shows where a sentence ends.

    A token is followed by a space unless it has `SpaceAfter=No`, and a paragraph by a blank line.
    """
    if gold.original is not None:
        return gold
    misc, extras = gold.columns["misc"], gold.extras and list(map(_plainly_spaced_extras, gold.extras))
    columns = {**gold.columns, "misc": misc.mapped(map(_plain_spacing, misc.values))}
    return document_of(gold.starts, columns, extras=extras)


def require_same_columns(golds: Sequence[Document]) -> None:
    """Refuse files that are annotated differently, since a value that one lacks would count as a mistake."""
    for name in "upos", "xpos", "feats", "entity":
        if len({bool(each.columns[name].is_given().any()) for each in golds}) > 1:
            raise InputError(f"Only some of the gold files have the column {name}. Evaluate each by itself.")


def score_analysis(gold: Document, found: Document) -> AnnotatorScores:
    """Compare two analyses of the same text. Neither may have an empty sentence."""
    gold_words, found_words = spanned_words(gold), spanned_words(found)
    partners = gold_partners(gold_words, found_words)
    paired = np.flatnonzero(partners != UNPAIRED)

    def agree(name: str) -> Bools:
        return are_equal(_scored(gold, name).taken(partners[paired]), _scored(found, name).taken(paired))

    def f1(is_right: Bools) -> float:
        return matches(int(is_right.sum()), found.word_count, gold.word_count).f1

    def f1_of(is_right: Bools, *names: str) -> float | None:
        return f1(is_right) if all(_can_judge(gold, found, name) for name in names) else None

    upos, xpos, feats = agree("upos"), agree("xpos"), agree("feats")
    has_trees = all(each.columns["head"].is_given().all() for each in (gold, found))
    has_head = np.append(partners, _ROOT)[_parents(found)[paired]] == _parents(gold)[partners[paired]]
    return AnnotatorScores(
        tokens=_span_f1(*({(word.start, word.end) for word in each} for each in (gold_words, found_words))),
        sentences=_span_f1(*({(s.start, s.end) for s in each.sentences} for each in (gold, found))),
        words=f1(partners != UNPAIRED),
        upos=f1_of(upos, "upos"),
        xpos=f1_of(xpos, "xpos"),
        ufeats=f1_of(feats, "feats"),
        alltags=f1_of(upos & xpos & feats, "upos", "xpos", "feats"),
        lemmas=f1_of(agree("lemma") | ~gold.columns["lemma"].is_given()[partners[paired]], "lemma"),
        uas=f1(has_head) if has_trees else None,
        las=f1_of(has_head & agree("relation"), "relation") if has_trees else None,
        gold_words=gold.word_count,
        entities=_entity_f1(gold, found),
    )


def _entity_f1(gold: Document, found: Document) -> float | None:
    """Score the entities by their characters, so that words may be split otherwise inside or around them."""
    if not all(each.columns["entity"].is_given().all() for each in (gold, found)):
        return None
    return _span_f1(*({(e.start, e.end, e.type) for e in each.entities} for each in (gold, found)))


def _can_judge(gold: Document, found: Document, name: str) -> bool:
    """Tell whether a treebank has a column. Beside a UPOS, it may be right that no word has a finer tag."""
    if gold.columns[name].is_given().any():
        return True
    is_finer_tag = name in ("xpos", "feats")
    return is_finer_tag and not found.columns[name].is_given().any() and _can_judge(gold, found, "upos")


def _plain_spacing(misc: str) -> str:
    return "SpaceAfter=No" if "SpaceAfter=No" in misc.split("|") else NO_VALUE


def _plainly_spaced_extras(extras: SentenceExtras) -> SentenceExtras:
    rows = [
        row._replace(cells={**row.cells, "misc": _plain_spacing(row.cells.get("misc", NO_VALUE))})
        for row in extras.rows
    ]
    return SentenceExtras(list(filter(starts_paragraph, extras.comments)), rows)


def _scored(document: Document, name: str) -> Column:
    """Reduce a column to what is scored: only universal features, and relations without their subtypes."""
    column = document.columns[name]
    if name == "feats":
        return column.mapped(map(_universal_features, column.values))
    if name == "relation":
        return column.mapped(relation.partition(":")[0] for relation in column.values)
    return column


def _universal_features(feats: str) -> str:
    return "|".join(sorted(each for each in feats.split("|") if each.startswith(_UNIVERSAL_FEATURES)))


def _parents(document: Document) -> Ints:
    """Find the place in the whole document of each word's head, or `_ROOT` if it has none."""
    heads = document.columns["head"].whole_numbers()
    return np.where(heads > 0, np.repeat(document.starts[:-1], np.diff(document.starts)) + heads - 1, _ROOT)


def _span_f1(gold: Set[Hashable], found: Set[Hashable]) -> float:
    return matches(len(gold & found), len(found), len(gold)).f1

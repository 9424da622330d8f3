"""The pictures of evaluations: their figures, their scores by label, their confusions and their mistakes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from typing import TYPE_CHECKING

from wordkin.core.measures import Confusion, Matches, commonest_confusions
from wordkin.display.pictures.markup import element, escaped
from wordkin.display.pictures.pages import Caption, Part, omission
from wordkin.display.pictures.svg import ACCENT
from wordkin.display.pictures.tables import figure_cell, heading, label_cell, prose_cell, table

if TYPE_CHECKING:
    import wordkin

_PERCENT, _COUNT, _DECIMAL = "{:.2f}%", "{:,}", "{:,.2f}"
_MOST_COLUMNS = 50
"""With more labels, the confusions are listed."""
_WRONG, _STRONGEST_TINT = "#e5534b", 0x90
_LONGEST_TEXT = 300


def tagger_parts(scores: wordkin.TaggerScores, limit: int | None) -> Iterator[Part]:
    """Draw the scores of a tagger."""
    yield _figures(
        ("accuracy", _PERCENT, scores.accuracy),
        ("tokens", _COUNT, scores.tokens),
        ("accuracy on unknown words", _PERCENT, scores.accuracy_unknown),
        ("unknown words", _COUNT, scores.unknown),
        ("precision of entities", _PERCENT, scores.precision),
        ("recall of entities", _PERCENT, scores.recall),
        ("F1 of entities", _PERCENT, scores.f1),
    )
    yield from _matches("entities", scores.by_type, limit)
    yield from _matches("label", scores.by_label, limit)
    yield from _confusions(scores.confusion, limit)
    yield from _mistakes(scores.errors, limit)


def parser_parts(scores: wordkin.ParserScores, limit: int | None) -> Iterator[Part]:
    """Draw the scores of a parser."""
    yield _figures(
        ("UAS", _PERCENT, scores.uas),
        ("LAS", _PERCENT, scores.las),
        ("UPOS", _PERCENT, scores.upos),
        ("words", _COUNT, scores.tokens),
    )
    yield from _matches("relation", scores.by_relation, limit)
    yield from _confusions(scores.confusion, limit)
    yield from _mistakes(scores.errors, limit)


def classifier_parts(scores: wordkin.ClassifierScores, limit: int | None) -> Iterator[Part]:
    """Draw the scores of a classifier."""
    yield _figures(
        ("accuracy", _PERCENT, scores.accuracy),
        ("mean F1", _PERCENT, scores.f1),
        ("micro F1", _PERCENT, scores.micro_f1),
        ("texts", _COUNT, scores.texts),
    )
    yield from _matches("label", scores.by_label, limit)
    yield from _confusions(scores.confusion, limit)
    yield from _mistakes(scores.errors, limit)


def annotator_parts(scores: wordkin.AnnotatorScores, _limit: int | None) -> Iterator[Part]:
    """Draw the scores of an annotator, under the official scorer's names."""
    from wordkin.annotation.evaluation import named_scores

    f1s = ((f"{name} F1", _DECIMAL, f1) for name, f1 in named_scores(scores).items())
    yield _figures(*f1s, ("words", _COUNT, scores.gold_words))


def aligner_parts(scores: wordkin.AlignmentScores, _limit: int | None) -> Iterator[Part]:
    """Draw the scores of some links."""
    yield _figures(
        ("AER", _PERCENT, scores.aer),
        ("precision", _PERCENT, scores.precision),
        ("recall", _PERCENT, scores.recall),
        ("pairs", _COUNT, scores.pairs),
    )


def perplexity_parts(scores: wordkin.Perplexities, _limit: int | None) -> Iterator[Part]:
    """Draw the scores of a language model."""
    yield _figures(
        ("perplexity", _DECIMAL, scores.perplexity),
        ("perplexity of the known words", _DECIMAL, scores.perplexity_known),
        ("unknown words", _COUNT, scores.unknown),
        ("words and ends", _COUNT, scores.tokens),
        ("sentences", _COUNT, scores.sentences),
        ("log10 probability", _DECIMAL, scores.log10),
    )


def clustering_parts(scores: wordkin.Scores, _limit: int | None) -> Iterator[Part]:
    """Draw the scores of word classes."""
    yield _figures(
        ("classes", _COUNT, scores.classes),
        ("unlisted words", _COUNT, scores.unlisted),
        ("training perplexity", _DECIMAL, scores.perplexity),
        ("mutual information", "{:.4f} bits", scores.mutual_information),
        ("held-out perplexity", _DECIMAL, scores.heldout_perplexity),
        ("many-to-one", _PERCENT, scores.many_to_one),
        ("V-measure", _PERCENT, scores.v_measure),
        ("unlisted gold tokens", _PERCENT, scores.gold_unlisted),
    )


def _figures(*figures: tuple[str, str, float | None]) -> str:
    """List each figure that applies, from its name, its format and its value."""
    rows = ((name, [figure_cell(form.format(value))]) for name, form, value in figures if value is not None)
    return table([], rows)


def _matches(kind: str, matches: Mapping[str, Matches] | None, limit: int | None) -> Iterator[Part]:
    """List the scores of each label, or of the `limit` commonest."""
    if not matches:
        return
    kept = set(sorted(matches, key=lambda label: -matches[label].support)[:limit])
    rows = (
        (label, map(figure_cell, [f"{precision:.2f}", f"{recall:.2f}", f"{f1:.2f}", f"{support:,}"]))
        for label, (precision, recall, f1, support) in matches.items()
        if label in kept
    )
    yield table(list(map(heading, [kind, "precision", "recall", "F1", "support"])), rows)
    yield from omission(len(kept), len(matches), "row")


def _confusions(confusion: Confusion | None, limit: int | None) -> Iterator[Part]:
    """Draw a confusion table, or list the commonest confusions if the table would be too large."""
    if not confusion:
        return
    columns = list(dict.fromkeys(label for row in confusion.values() for label in row))
    if max(len(columns), len(confusion)) <= _MOST_COLUMNS:
        rows = ((right, _shaded_row(right, row, columns)) for right, row in confusion.items())
        yield table(list(map(heading, ["right \\ predicted", *columns])), rows)
    elif commonest := commonest_confusions(confusion):
        headings = [heading("right"), heading("predicted", is_figure=False), heading("count")]
        listed = [
            (right, [label_cell(wrong), figure_cell(f"{n:,}")]) for right, wrong, n in commonest[:limit]
        ]
        yield table(headings, listed, "The commonest confusions")
        yield from omission(len(listed), len(commonest), "confusion")
    else:
        yield Caption("No labels were confused.")


def _shaded_row(right: str, counts: Mapping[str, int], columns: Sequence[str]) -> Iterator[str]:
    """Shade each count by the square root of its share of the row, so that rare mistakes still show."""
    total = sum(counts.values())
    for predicted in columns:
        if count := counts.get(predicted, 0):
            opacity = round(_STRONGEST_TINT * sqrt(count / total))
            yield figure_cell(f"{count:,}", f"{ACCENT if predicted == right else _WRONG}{opacity:02x}")
        else:
            yield figure_cell("·")


def _mistakes(mistakes: Sequence[wordkin.Mistake] | None, limit: int | None) -> Iterator[Part]:
    if mistakes is None:
        return
    if not mistakes:
        yield Caption("There are no mistakes.")
        return
    headings = [heading(name, is_figure=False) for name in ("where", "kind", "right", "predicted")]
    headings += [heading("probability"), heading("text", is_figure=False)]
    yield table(headings, map(_mistake_row, mistakes[:limit]), "Mistakes, the most confident first")
    yield from omission(len(mistakes[:limit]), len(mistakes), "mistake")


def _mistake_row(mistake: wordkin.Mistake) -> tuple[str, list[str]]:
    before, after, text = mistake.before or "", mistake.after or "", escaped(mistake.text, _LONGEST_TEXT)
    if mistake.word is not None:
        text = f"{escaped(before)} {element('mark', text)} {escaped(after)}"
    where = f"item {mistake.item}" if mistake.file is None else f"{mistake.file}:{mistake.line}"
    answers = (label_cell(str(each)) for each in (mistake.kind, mistake.right, mistake.predicted))
    context = prose_cell(text, f"{before} {mistake.text[:_LONGEST_TEXT]} {after}".split())
    return where, [*answers, figure_cell(f"{mistake.probability:.3f}"), context]

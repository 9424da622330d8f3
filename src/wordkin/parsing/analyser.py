"""All that a trained parser is, what it makes of some sentences, and its file."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.archive import Archive, Contents, Format, nested, write_archive
from wordkin.core.arrays import Bools, Floats, Ints
from wordkin.core.reading import FilePath
from wordkin.loglinear.scorer import Tokens, scorer_from
from wordkin.parsing.decoding import Weights, parse_text
from wordkin.parsing.parts import LONGEST, TAG_KINDS
from wordkin.parsing.relations import COLUMNS, ROOT, Labeller
from wordkin.parsing.views import plain_view, rich_view, text_of
from wordkin.tagging.decoder import Decoder, decoder_contents, stored_decoder
from wordkin.tagging.entities import NO_LABEL
from wordkin.text.columns import Column, Sentences, joined_columns

FORMAT = Format("parser", 2)

_IS_CELL = re.compile(r"[^\t\n\r\ud800-\udfff]+").fullmatch


class Parses(NamedTuple):
    tags: Column
    heads: Ints
    relations: Column
    confidences: Floats


class Specialist(NamedTuple):
    """Heads and relations from one view of the words."""

    weights: Weights
    labeller: Labeller

    def parse(self, view: Sentences, tags: Sequence[str]) -> Parses:
        cuts = (
            np.linspace(start, stop, -(-(stop - start) // LONGEST) + 1) for start, stop in _long(view.starts)
        )
        pieces = np.unique(np.concatenate([view.starts, *(each.round().astype(np.int64) for each in cuts)]))
        text = text_of(view, self.labeller.scorer.features.lexicon, tags)._replace(starts=pieces)
        heads, confidences = parse_text(text, self.weights)
        for start, stop in _long(view.starts):
            _join_pieces(
                heads[start:stop],
                confidences[start:stop],
                pieces[(start <= pieces) & (pieces <= stop)] - start,
            )
        return Parses(view.columns[1], heads, self.labeller.label(view, heads), confidences)


def _long(starts: Ints) -> list[tuple[int, int]]:
    return [(int(starts[n]), int(starts[n + 1])) for n in np.flatnonzero(np.diff(starts) > LONGEST)]


def _join_pieces(heads: Ints, confidences: Floats, edges: Ints) -> None:
    """The other pieces' roots go under the first one's, with no confidence."""
    first, *others = np.flatnonzero(heads == 0)
    heads += np.repeat(edges[:-1], np.diff(edges))
    heads[others], confidences[others] = first + 1, 0


class Analyser(NamedTuple):
    tagger: Decoder
    plain: Specialist
    """It has learned from the tagger's own tags."""
    rich: Specialist | None
    """It has learned from the treebank's UPOS, XPOS and FEATS, if there are any beyond the first."""
    needs: tuple[bool, bool]
    """Whether that takes XPOS, and FEATS."""

    def analyse(self, tagged: Sentences, retag: bool) -> Parses:
        """The sentences have the columns form, UPOS, XPOS and FEATS, and none is empty."""
        words, given, *details = tagged.columns
        if not self.tagger.is_literal:
            words, details = words.composed(), [column.composed() for column in details]
        is_given = given.where(NO_LABEL.__ne__) & (not retag)
        # No weight fits a tag that the treebank lacked, so the tagger's stands in for it.
        is_known = given.where(set(self.tagger.states.values).__contains__) & (not retag)
        guessed = given if is_known.all() else guessed_tags(self.tagger, tagged)
        tagged = tagged._replace(columns=[words, chosen(is_known, given, guessed), *details])
        is_rich = np.logical_and.reduceat(is_given | is_known, tagged.starts[:-1]) & (self.rich is not None)
        for column, is_needed in zip(details, self.needs, strict=True):
            is_rich &= np.logical_or.reduceat(column.where(NO_LABEL.__ne__), tagged.starts[:-1]) | (
                not is_needed
            )
        return self._by_specialists(tagged, is_rich)._replace(tags=chosen(is_given, given, guessed))

    def _by_specialists(self, tagged: Sentences, is_rich: Bools) -> Parses:
        choices = (self.plain, plain_view, ~is_rich), (self.rich, rich_view, is_rich)
        parts = [
            specialist.parse(view(tagged.selected(is_own)), self.tagger.states.values)
            for specialist, view, is_own in choices
            if specialist and is_own.any()
        ]
        places = np.repeat(is_rich, np.diff(tagged.starts)).argsort(kind="stable").argsort()
        _, heads, relations, confidences = zip(*parts, strict=True)
        return Parses(
            tagged.columns[1],
            np.concatenate(heads)[places],
            joined_columns(relations).taken(places),
            np.concatenate(confidences)[places],
        )


def guessed_tags(tagger: Decoder, tagged: Sentences) -> Column:
    return tagger.best_labels(tagger.lattice(Tokens(tagged._replace(columns=tagged.columns[:1]))))


def chosen(is_first: Bools, first: Column, second: Column) -> Column:
    return joined_columns([first, second]).taken(np.arange(len(is_first)) + len(is_first) * ~is_first)


def write_analyser(path: FilePath, analyser: Analyser) -> None:
    sections = {"tagger": decoder_contents(analyser.tagger), "plain": _contents(analyser.plain)}
    if analyser.rich:
        sections["rich"] = _contents(analyser.rich)
    settings, arrays = nested(sections)
    write_archive(path, FORMAT, settings | dict(zip(["xpos", "feats"], analyser.needs, strict=True)), arrays)


def _contents(specialist: Specialist) -> Contents:
    (first, second, reaches, is_projective), (relations, scorer, root) = specialist
    settings, arrays = scorer.contents(len(relations))
    return settings | {"relations": list(relations), "root": root, "projective": is_projective}, arrays | {
        "first": first,
        "second": second,
        "reaches": reaches.ravel(),
    }


def analyser_from(archive: Archive) -> Analyser:
    archive.expect(FORMAT)
    tagger, needs = (
        stored_decoder(archive.section("tagger")),
        (archive.setting("xpos", bool), archive.setting("feats", bool)),
    )
    is_fit = tagger.inputs == 1 and not tagger.takes_dicts
    archive.require(is_fit and _are_cells(tagger.states.values), "its tagger is broken")
    rich = _specialist(archive.section("rich")) if any(needs) else None
    return Analyser(tagger, _specialist(archive.section("plain")), rich, needs)


def _are_cells(labels: Sequence[str]) -> bool:
    """Whether they can stand in a column of CoNLL-U."""
    return all(map(_IS_CELL, labels))


def _specialist(archive: Archive) -> Specialist:
    relations: list[Any] = archive.setting("relations", list)
    root = ROOT if archive.format.version == 1 else archive.setting("root", str)
    is_sound = set(map(type, relations)) == {str} and _are_cells([*relations, root]) and root not in relations
    archive.require(is_sound, "its relations are broken")
    # NumPy puts a copy on huge pages, where scattered reads are a fifth faster than in a mapped file.
    first, second = (archive.vector(key, np.float32) for key in ("first", "second"))
    archive.require(len(first).bit_count() == 1 and len(second) in (0, len(first)), "it lacks some weights")
    is_sane = all(-100 < each.min(initial=0) <= each.max(initial=0) < 100 for each in (first, second))
    archive.require(is_sane, "a weight is out of range")
    scorer = scorer_from(archive, COLUMNS, len(relations))
    archive.require(len(scorer.features.lexicon), "its classes are missing")
    reaches = archive.vector("reaches", np.int64)
    archive.require(len(reaches) == 2 * TAG_KINDS**2, "it lacks the lengths of edges")
    weights = Weights(first, second, reaches.reshape(TAG_KINDS, -1, 2), archive.setting("projective", bool))
    return Specialist(weights, Labeller(relations, scorer, root))

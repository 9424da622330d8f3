"""The picture of a `Document`: each sentence's text with its entities, and then its tree or its tags."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple
from zlib import crc32

from wordkin.display.pictures.arcs import MultiwordToken, ShownWord, arc_drawing
from wordkin.display.pictures.direction import Direction, runs_of, sentence_direction, word_direction
from wordkin.display.pictures.markup import LONGEST_TEXT, element, escaped, isolated
from wordkin.display.pictures.pages import Caption, Part, omission
from wordkin.text.columns import NO_VALUE
from wordkin.text.document import Document
from wordkin.text.document_views import Sentence, Word
from wordkin.text.entities import entity_spans

_WORDS_PER_SENTENCE = 50
"""A limit on sentences allows so many words for each, lest one endless sentence fill a notebook."""

_TAG_COLUMNS = ("upos", "xpos", "feats")
"""The first of these that a document has is shown under its words."""
_NOT_NOTES = ("form", "head", "relation", "entity", "deps", "misc", "lemma", *_TAG_COLUMNS)

_TINTS = ["#3f83d6", "#2ea55f", "#e8890c", "#a56eea", "#e5534b", "#17aab5", "#c9b400", "#e060b0"]
_TINT_OF_TYPE = {"PER": 0, "PERSON": 0, "LOC": 1, "GPE": 1, "ORG": 2, "MISC": 3, "DATE": 5}
_TINT_OPACITY = "55"


class _Span(NamedTuple):
    """This is an entity, by the places of its words in their sentence."""

    type: str
    places: range


def document_parts(document: Document, limit: int | None) -> Iterator[Part]:
    """Draw the first `limit` sentences of a document."""
    if not document.word_count:
        if limit:  # On a page, this may be just one empty block of a long text.
            yield Caption("The document has no words.")
        return
    shown = document if limit is None else document.select(slice(limit))
    words_left = shown.word_count if limit is None else limit * _WORDS_PER_SENTENCE
    notes, drawn = _note_columns(shown), 0
    for sentence, spans in zip(shown.sentences, _spans_by_sentence(shown), strict=True):
        if words := sentence[: words_left - drawn]:
            yield from _parts_of_sentence(sentence, words, spans, notes)
            drawn += len(words)
    if drawn < shown.word_count:
        yield from omission(drawn, document.word_count, "word")
    else:
        yield from omission(shown.sentence_count, document.sentence_count, "sentence")


def sentence_parts(sentence: Sentence, limit: int | None) -> Iterator[Part]:
    """Draw one sentence."""
    return document_parts(sentence._document.select([sentence._number]), limit)


def _parts_of_sentence(
    sentence: Sentence, words: Sequence[Word], spans: Sequence[_Span], notes: Sequence[str]
) -> Iterator[Part]:
    """Draw `words`, which are all or the first of a sentence."""
    direction = sentence_direction(word.form for word in words)
    tints = {place: _tint(span.type) for span in spans for place in span.places}
    names = sentence._document.names
    shown = [_shown_word(word, names, notes, tints.get(place)) for place, word in enumerate(words)]
    is_used = [any(line) for line in zip(*(word.notes for word in shown), strict=True)]
    shown = [word._replace(notes=list(compress(word.notes, is_used))) for word in shown]
    tokens = [
        MultiwordToken(row.cells["form"], range(row.position, row.position + row.word_count))
        for row in sentence._extras.rows
        if row.word_count > 1 and row.position + row.word_count <= len(words)
    ]
    has_tree = any(word.head is not None for word in shown)
    has_notes = any(is_used)
    if has_tree or spans or tokens or not has_notes:
        text = _marked_text(sentence._document.text, words, spans)
        yield element("p", text, class_="wk-text", dir=direction)
    if has_tree:
        yield arc_drawing(shown, tokens, direction)
    elif has_notes:
        yield _tagged_words(shown, direction)


def _spans_by_sentence(document: Document) -> list[list[_Span]]:
    spans: list[list[_Span]] = [[] for _ in range(document.sentence_count)]
    for entity_type, first, stop in entity_spans(document.columns["entity"], document.starts):
        sentence = int(document.starts.searchsorted(first, "right")) - 1
        start = int(document.starts[sentence])
        spans[sentence].append(_Span(entity_type, range(first - start, stop - start)))
    return spans


def _note_columns(document: Document) -> list[str]:
    """Choose what stands under each word: a tag, the lemma, and every column that is not a standard one."""

    def is_given(name: str) -> bool:
        return name in document.scores or bool(document.columns[name].is_given().any())

    given = list(filter(is_given, document.names))
    tags = [name for name in _TAG_COLUMNS if name in given]
    others = [name for name in given if name not in _NOT_NOTES]
    if "relation" in given and "head" not in given:  # There are no arcs for the relations to label.
        others.append("relation")
    if not any(entity_spans(document.columns["entity"], document.starts)):
        # Labels that mark no spans can still be shown as tags.
        others += ["entity"] if set(document.columns["entity"].tolist()) - {"O", "o", NO_VALUE} else []
    return [*tags[:1], *(["lemma"] if "lemma" in given else []), *others]


def _shown_word(word: Word, names: Sequence[str], notes: Sequence[str], tint: str | None) -> ShownWord:
    given = {name: value for name in names if (value := word[name]) is not None}
    values = {name: f"{each:.3g}" if isinstance(each, float) else str(each) for name, each in given.items()}
    tooltip = [f"{name}: {value}" for name, value in values.items()]
    if values.get("lemma", "").casefold() == word.form.casefold() and len(notes) > 1:
        values.pop("lemma", None)
    lines = [values.get(name, "") for name in notes]
    return ShownWord(word.form, lines, tooltip, given.get("head"), values.get("relation", ""), tint)


def _tint(entity_type: str) -> str:
    """Give a type the same colour in every picture."""
    number = _TINT_OF_TYPE.get(entity_type.upper(), crc32(entity_type.encode(errors="replace")))
    return _TINTS[number % len(_TINTS)] + _TINT_OPACITY


def _marked_text(text: str, words: Sequence[Word], spans: Sequence[_Span]) -> str:
    """Write a sentence as the text has it. Only labels are isolated, so the browser orders the rest."""

    def stretch(start: int, end: int) -> str:
        return escaped(text[start:end], longest=LONGEST_TEXT + _WORDS_PER_SENTENCE * len(words))

    pieces, done = [], words[0].start
    for entity_type, places in spans:
        if own := words[places.start : places.stop]:
            start, end = max(own[0].start, done), own[-1].end
            # Two entities may share a multiword token, which the first has then taken.
            name = stretch(start, end) if start < end else escaped(" ".join(word.form for word in own))
            mark = element("mark", name + isolated(entity_type), style=f"background: {_tint(entity_type)}")
            pieces += [stretch(done, start), mark]
            done = max(done, end)
    return "".join([*pieces, stretch(done, words[-1].end)])


def _tagged_words(words: Sequence[ShownWord], base: Direction) -> str:
    """Set each word over its notes, in lines that wrap."""

    def box(word: ShownWord, context: Direction) -> str:
        form = element("span", escaped(word.form), dir=word_direction(word.form) or context)
        notes = "".join(element("small", escaped(note), dir="auto") for note in word.notes)
        return element("span", form + notes, class_="wk-word", title=", ".join(word.tooltip))

    runs = (
        element("span", " ".join(box(words[place], direction) for place in places), dir=direction)
        for direction, places in runs_of([word.form for word in words], base)
    )
    return element("div", " ".join(runs), class_="wk-words", dir=base)

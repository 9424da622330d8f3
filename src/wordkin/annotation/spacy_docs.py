"""Turning a `Document` into a `Doc` of spaCy's, and writing an analysis on one.

spaCy's tokens must spell the text. So white space other than one plain space is a token too, and a token
whose text is not its one word lists its words in the extension `treebank`.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from wordkin.annotation.segmentation.characters import CharacterKind, kind_of
from wordkin.text.columns import NO_VALUE, by_sentence, column_of, starts_of
from wordkin.text.document import Document
from wordkin.text.entities import entity_spans

Token.set_extension("treebank", default=None, force=True)


class TokenWords(NamedTuple):
    """This is a token that is not white space, with the words that it stands for."""

    token: Token
    words: Sequence[str]


class WordAnalysis(NamedTuple):
    """These are the cells of a word, as CoNLL-U would have them."""

    lemma: str
    upos: str
    xpos: str
    feats: str = NO_VALUE
    head: str = NO_VALUE
    relation: str = NO_VALUE
    entity: str = NO_VALUE


class _DocToken(NamedTuple):
    """This is a token of a doc that is yet to be made. White space has no words."""

    text: str
    has_space: bool = False
    opens_sentence: bool = False
    words: Sequence[str] = ()


def doc_of(document: Document, vocab: Vocab) -> Doc:
    """Make a doc that has the tokens and the sentences of a document, and exactly its text."""
    tokens = list(_doc_tokens(document))
    first_word = next((place for place, token in enumerate(tokens) if token.words), 0)
    doc = Doc(
        vocab,
        words=[token.text for token in tokens],
        spaces=[token.has_space for token in tokens],
        sent_starts=[not n or (each.opens_sentence and n > first_word) for n, each in enumerate(tokens)],
    )
    for place, token in enumerate(tokens):
        if token.words and token.words != [token.text]:
            doc[place]._.treebank = {"text": token.text, "words": token.words}
    return doc


def sentences_of(doc: Doc) -> list[list[TokenWords]]:
    """List the sentences of a doc that have words. A doc with no boundaries is one sentence."""
    sentences: list[list[TokenWords]] = [[]]
    for token in doc:
        if token.is_sent_start:
            sentences.append([])
        if words := _words_of(token):
            sentences[-1].append(TokenWords(token, words))
    return list(filter(None, sentences))


def write_analysis(
    doc: Doc, sentences: Sequence[Sequence[TokenWords]], found: Iterator[WordAnalysis], columns: Sequence[str]
) -> None:
    """Take the analysis of each word of a doc's sentences from `found`, which has these columns."""
    places = [token.i for sentence in sentences for token, _ in sentence]
    heads, relations, entities = _heads_of_spaces(len(doc), places), ["dep"] * len(doc), []
    for sentence in sentences:
        token_of = [token for token, words in sentence for _ in words]
        words = [next(found) for _ in token_of]
        of_tokens = by_sentence(starts_of(len(each.words) for each in sentence), words)
        for (token, _), own in zip(sentence, of_tokens, strict=True):
            main = own[0] if len(own) == 1 else min(own, key=lambda word: _depth(word, words))
            _write_tags(token, main, own, columns)
            if main.head != NO_VALUE:
                is_root = main.head == "0"
                heads[token.i] = token.i if is_root else token_of[int(main.head) - 1].i
                relations[token.i] = "ROOT" if is_root else main.relation
        if "entity" in columns:
            spans = entity_spans(column_of(word.entity for word in words), starts_of([len(words)]))
            entities += [Span(doc, token_of[i].i, token_of[stop - 1].i + 1, name) for name, i, stop in spans]
    for place in set(range(len(doc))).difference(places):
        _write_space(doc[place], columns)
    if "head" in columns and len(doc):
        _write_tree(doc, heads, relations)
    if "entity" in columns:
        _add_entities(doc, entities)


def _doc_tokens(document: Document) -> Iterator[_DocToken]:
    """Yield a token for each stretch that words span, and one for any white space but a space after it."""
    text, offsets = document.located
    forms, first_words = document.columns["form"].tolist(), set(document.starts.tolist())
    spans = [(span, list(own)) for span, own in groupby(range(len(forms)), offsets.tolist().__getitem__)]
    edges = [*(start for (start, _), _ in spans), len(text)]
    if edges[0]:
        yield _DocToken(text[: edges[0]])
    for ((start, end), places), next_start in zip(spans, edges[1:], strict=True):
        has_space = text.startswith(" ", end, next_start)
        yield _DocToken(text[start:end], has_space, places[0] in first_words, [forms[n] for n in places])
        if rest := text[end + has_space : next_start]:
            yield _DocToken(rest)


def _words_of(token: Token) -> Sequence[str]:
    """List the words of a token, which another component may have merged or split. White space has none."""
    text, listed = token.text, token._.treebank
    if listed and listed["text"] == text:
        return list(listed["words"])
    if all(kind_of(character) == CharacterKind.BLANK for character in text):
        return []
    return [text if text.isprintable() else " ".join(text.split())]


def _depth(word: WordAnalysis, sentence: Sequence[WordAnalysis]) -> int:
    depth = 0
    while word.head not in ("0", NO_VALUE):
        word, depth = sentence[int(word.head) - 1], depth + 1
    return depth


def _write_tags(
    token: Token, main: WordAnalysis, own: Sequence[WordAnalysis], columns: Sequence[str]
) -> None:
    """Give a token the tags of its main word, and the lemmas and the features of all its words."""
    if "lemma" in columns:
        token.lemma_ = " ".join(word.lemma for word in own)
    if "upos" in columns:
        token.pos_ = main.upos if main.upos in UNIVERSAL_TAGS else "X"
    if (tag := main.upos if main.xpos == NO_VALUE else main.xpos) != NO_VALUE:
        token.tag_ = tag
    if "feats" in columns:
        features = (feature.split("=") for word in [*own, main] for feature in word.feats.split("|"))
        token.set_morph(dict(pair for pair in features if len(pair) == 2))


def _write_space(token: Token, columns: Sequence[str]) -> None:
    """Tag white space as spaCy's own pipelines do."""
    tags = ("SPACE", "_SP") if "upos" in columns or "xpos" in columns else (NO_VALUE, NO_VALUE)
    space = WordAnalysis(token.text, *tags)
    _write_tags(token, space, [space], columns)


def _heads_of_spaces(tokens: int, words: Sequence[int]) -> list[int]:
    """Attach every token to the last word up to it, or else to the first word, or else to the first token."""
    return [words[max(bisect_right(words, place) - 1, 0)] if words else 0 for place in range(tokens)]


def _write_tree(doc: Doc, heads: Sequence[int], relations: Sequence[str]) -> None:
    """Set all the heads at once, as setting a token's own takes time in proportion to its sentence."""
    offsets = (np.array(heads) - np.arange(len(doc))).astype(np.uint64)
    labels = np.array(list(map(doc.vocab.strings.add, relations)), np.uint64)
    doc.from_array(["HEAD", "DEP"], np.column_stack((offsets, labels)))


def _add_entities(doc: Doc, found: Sequence[Span]) -> None:
    """Add the entities that overlap no earlier one, such as those of an entity ruler."""
    kept = list(doc.ents)
    taken = {place for span in kept for place in range(span.start, span.end)}
    for span in found:
        if taken.isdisjoint(places := range(span.start, span.end)):
            kept.append(span)
            taken.update(places)
    doc.set_ents(kept)

"""The model that labels the source side, whatever its kind, and whether that side suits it."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from wordkin.annotation.model import Annotator, pipeline_of
from wordkin.core.archive import is_archive_file
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import log
from wordkin.core.reading import FilePath, display_name
from wordkin.loading import load
from wordkin.parsing.model import Parser, parts_of_parser
from wordkin.tagging.documents import column_named
from wordkin.tagging.model import Tagger, parts_of_tagger
from wordkin.text.columns import NO_VALUE, Column
from wordkin.text.document import Document
from wordkin.text.entities import marks_entities
from wordkin.text.learned_tokenizer import Tokenizer, given_tokenizer

Model = Tagger | Parser | Annotator

_MOST_TAGS = 200
_COMMON_WORDS, _LEAST_COMMON_WORDS = 100, 10
"""A text's language is told by so many of its commonest words, or by fewer if the model knows few."""
_KNOWN_FOR_EACH_COMMON = 20
_WORDS_SHOWN = 5
_LEAST_KNOWN_SHARE, _CLEAR_LEAD = 0.5, 0.2
_FEW_WORDS, _LEAST_FOR_FEW_WORDS = 300, 0.25
"""A model of so few words lacks common ones even of its own language, so it need know only this share."""


class SourceModel(NamedTuple):
    """This is what transfer needs of a tagger, a parser or an annotator."""

    model: Model
    annotate: Callable[[Document], Document]
    tags: str | None
    """This names the column in which it gives every word a tag, if there is one."""
    spans: str | None
    """This names the column in which it marks entities or other spans, if there is one."""
    has_trees: bool
    known_among: Callable[[Sequence[str]], set[str]]
    """This picks out the words that it was trained on."""
    vocabulary_size: int
    tokenizer: Tokenizer | None

    @property
    def columns(self) -> list[str]:
        """The columns that are carried over."""
        trees = ["head", "relation"] if self.has_trees else []
        return [name for name in (self.tags, *trees, self.spans) if name]


def source_model(given: Model | FilePath) -> SourceModel:
    """Open a model, and refuse one that has nothing which can be carried over."""
    name, model = "the model", cast(object, given)
    if isinstance(given, str | os.PathLike):
        name = display_name(given)
        if Path(given).is_file() and not is_archive_file(given):
            raise InputError(f"{name}: this is not a model. Name the model before the bitext.")
        model = load(given)
    if isinstance(model, Tagger):
        return _of_tagger(name, model)
    if isinstance(model, Parser):
        return _of_parser(name, model)
    if isinstance(model, Annotator):
        return _of_annotator(name, model)
    raise InputError(
        f"{name}: it is {excerpt(repr(model))}, but only a tagger, a parser or an annotator can be "
        "transferred. Name one of those, and then the bitext."
    )


def _of_tagger(name: str, tagger: Tagger) -> SourceModel:
    trained, tokenizer = parts_of_tagger(tagger)
    if trained.inputs.width != 1 or trained.takes_dicts:
        raise InputError(
            f"{name}: it reads more than words, and a bitext has only those. Train it with `words_only=True`."
        )
    if len(tagger.labels) > _MOST_TAGS or NO_VALUE in tagger.labels:
        raise InputError(
            f"{name}: its labels are too fine to suit another language. Give a tagger of up to {_MOST_TAGS} "
            "labels, such as UPOS, none of which is _."
        )
    column = column_named(Document(), trained.column)
    tags, spans = (None, column) if marks_entities(tagger.labels) else (column, None)
    size = len(trained.words)
    return SourceModel(tagger, trained.annotate, tags, spans, False, trained.known_among, size, tokenizer)


def _of_parser(name: str, parser: Parser) -> SourceModel:
    trained, tokenizer = parts_of_parser(parser)
    tagger = trained.tagger
    if NO_VALUE in tagger.states.values:
        raise _lacks_tags(name)
    return SourceModel(
        parser,
        lambda document: trained.annotate(document, retag=True, confidence=False),
        tags="upos",
        spans=None,
        has_trees=True,
        known_among=tagger.known_among,
        vocabulary_size=len(tagger.words),
        tokenizer=tokenizer,
    )


def _of_annotator(name: str, annotator: Annotator) -> SourceModel:
    pipeline = pipeline_of(annotator)._replace(lemmatizer=None)
    if not pipeline.morphology or "upos" not in pipeline.morphology.names:
        raise _lacks_tags(name)
    words = pipeline.morphology.dictionary.words
    return SourceModel(
        annotator,
        pipeline.annotate,
        tags="upos",
        spans="entity" if pipeline.entities else None,
        has_trees=pipeline.parser is not None,
        known_among=lambda candidates: {word for word in candidates if word in words},
        vocabulary_size=len(words),
        tokenizer=given_tokenizer(annotator),
    )


def _lacks_tags(name: str) -> InputError:
    return InputError(
        f"{name}: it gives no UPOS, which transfer relies on. Train it on a treebank with UPOS."
    )


def require_source_language(
    name: str, model: SourceModel, source: Column, target: Column, reverse: bool
) -> None:
    """Refuse a source side whose commonest words the model mostly lacks, or knows less than the target's."""
    (share, unknown), (of_target, _) = _known_share(model, source), _known_share(model, target)
    least = _LEAST_KNOWN_SHARE if model.vocabulary_size > _FEW_WORDS else _LEAST_FOR_FEW_WORDS
    side, other = ("second", "first") if reverse else ("first", "second")
    if of_target > share + _CLEAR_LEAD and of_target >= least:
        cure = "Leave out `reverse=True`" if reverse else "Pass `reverse=True`"
        raise suspicion(f"{name}: its {other} side is in the model's language, and not its {side}", cure)
    if share < least:
        raise suspicion(
            f"{name}: its {side} side is not in the model's language, as the model knows only {share:.0%} of "
            f"its commonest words, and lacks {excerpt(' '.join(unknown[:_WORDS_SHOWN]))}",
            "Give a model of one of its languages",
        )


def _known_share(model: SourceModel, words: Column) -> tuple[float, list[str]]:
    """Find the share of a text's commonest words that a model knows in any case, and list the others."""
    counts = Counter(words.mapped(map(str.lower, words.values)).counts())
    count = min(max(model.vocabulary_size // _KNOWN_FOR_EACH_COMMON, _LEAST_COMMON_WORDS), _COMMON_WORDS)
    common = [word for word, _ in counts.most_common() if any(map(str.isalpha, word))][:count]
    known = {word.lower() for word in model.known_among([*common, *map(str.title, common)])}
    unknown = [word for word in common if word not in known]
    return 1 - len(unknown) / max(len(common), 1), unknown


def in_models_case(name: str, model: SourceModel, words: Column, as_is: bool) -> Column:
    """Put words in lower case if the model's were. Refuse those that lack capitals which it relies on."""
    with_case = [word for word in words.values if word.lower() != word.title()]
    lowered, titled = (model.known_among(list(map(case, with_case))) for case in (str.lower, str.title))
    has_capitals = any(word != word.lower() for word in with_case)
    if has_capitals and lowered and not titled:
        log.info("Putting the source side in lower case, as the model's words are.")
        return words.mapped(map(str.lower, words.values))
    if titled and not has_capitals and not as_is:
        cause = f"{name}: it is in lower case, but the model learned from text with capitals"
        if model.spans:
            raise suspicion(f"{cause}, so it would miss most names", "Train it on text in lower case")
        log.warning(f"{cause}. One that learned from text in lower case would tag names better.")
    return words

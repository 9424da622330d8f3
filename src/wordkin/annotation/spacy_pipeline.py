"""An annotator as a tokenizer and a component of spaCy's.

spaCy imports this module through an entry point whenever it makes a pipeline, so it loads no kernel itself.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from wordkin.annotation.spacy_docs import WordAnalysis, doc_of, sentences_of, write_analysis
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import FilePath
from wordkin.text.document import Document

if TYPE_CHECKING:
    from wordkin.annotation.model import Annotator

_TOKENIZER, _COMPONENT = "wordkin.Tokenizer.v1", "wordkin"
_ASSIGNED = "token.lemma", "token.pos", "token.tag", "token.morph", "token.head", "token.dep", "doc.ents"


class _AnnotatorHolder:
    """This holds an annotator, which spaCy saves and loads through the methods that it expects."""

    def __init__(self) -> None:
        self._annotator: Annotator | None = None

    @property
    def annotator(self) -> "Annotator":
        """This is the annotator, which must have been given or loaded."""
        if self._annotator is None:
            raise InputError("This pipeline has no annotator. Make it with an annotator's to_spacy.")
        return self._annotator

    @annotator.setter
    def annotator(self, annotator: "Annotator") -> None:
        self._annotator = annotator

    def to_disk(self, path: FilePath, **_: Any) -> None:
        """Write the annotator's own file."""
        self.annotator.save(path)

    def from_disk(self, path: FilePath, **_: Any) -> Self:
        """Read what `to_disk` wrote."""
        from wordkin.annotation.model import read_annotator

        self.annotator = read_annotator(path)
        return self

    def to_bytes(self, **_: Any) -> bytes:
        """Give the bytes of the annotator's file."""
        with TemporaryDirectory() as folder:
            self.to_disk(path := Path(folder) / "annotator")
            return path.read_bytes()

    def from_bytes(self, content: bytes, **_: Any) -> Self:
        """Read what `to_bytes` gave."""
        with TemporaryDirectory() as folder:
            (path := Path(folder) / "annotator").write_bytes(content)
            return self.from_disk(path)


class SpacyTokenizer(_AnnotatorHolder):
    """The tokenizer finds tokens and sentences. Its annotator has no stage but the segmenter."""

    def __init__(self, vocab: Vocab, line_is_sentence: bool) -> None:
        super().__init__()
        self.vocab, self._line_is_sentence = vocab, line_is_sentence

    def __call__(self, text: str) -> Doc:
        """Make the doc of a text."""
        return doc_of(self.annotator(text, line_is_sentence=self._line_is_sentence), self.vocab)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Yield the doc of each text."""
        for batch in minibatch(texts, batch_size):
            documents = self.annotator.predict(batch, line_is_sentence=self._line_is_sentence, threads=1)
            yield from (doc_of(document, self.vocab) for document in documents)


class SpacyComponent(_AnnotatorHolder):
    """The component analyses the tokens and sentences that a doc has, wherever they came from."""

    def __call__(self, doc: Doc) -> Doc:
        """Analyse one doc in place."""
        (doc,) = self.pipe([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """Analyse docs in place, with all the sentences of a batch as one document."""
        for batch in minibatch(docs, batch_size):
            of_docs = list(map(sentences_of, batch))
            words = [[word for token in each for word in token.words] for own in of_docs for each in own]
            columns = self.annotator.annotate(Document(words)).columns
            found = map(WordAnalysis, *(columns[name].tolist() for name in WordAnalysis._fields))
            for doc, sentences in zip(batch, of_docs, strict=True):
                write_analysis(doc, sentences, found, self.annotator.columns)
                yield doc


def spacy_pipeline(
    segmenter: "Annotator", annotator: "Annotator", lang: str, line_is_sentence: bool
) -> Language:
    """Make a pipeline of an annotator, given also one that has only its segmenter."""
    tokenizer = {"@tokenizers": _TOKENIZER, "line_is_sentence": bool(line_is_sentence)}
    try:
        spacy.util.get_lang_class(lang)
    except ImportError:
        raise InputError(f"spaCy has no language {excerpt(lang)}. Leave out `lang`.") from None
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})
    nlp.tokenizer.annotator = segmenter
    if annotator.columns:
        nlp.add_pipe(_COMPONENT).annotator = annotator
    return nlp


def tokenizer_factory(line_is_sentence: bool = False) -> Any:
    """Give the function with which spaCy makes the tokenizer of a pipeline."""
    return lambda nlp: SpacyTokenizer(nlp.vocab, line_is_sentence)


def component_factory(nlp: Language, name: str) -> SpacyComponent:
    """Make the component of a pipeline, which is then given its annotator."""
    return SpacyComponent()


spacy.registry.tokenizers.register(_TOKENIZER, func=tokenizer_factory)
Language.factory(_COMPONENT, assigns=_ASSIGNED, func=component_factory)

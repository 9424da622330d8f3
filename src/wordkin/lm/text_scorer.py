"""Reading whole texts and documents as a model needs them, and scoring their blocks on several threads."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from wordkin.core.errors import InputError
from wordkin.core.progress import Progress
from wordkin.core.reading import FilePath
from wordkin.core.writing import writing
from wordkin.counting.inputs import Inputs, Text, TextReading, reading_of
from wordkin.formats.inputs import whole_lines
from wordkin.lm.documents import (
    DocumentBlock,
    as_json_lines,
    blocks_of_files,
    blocks_of_strings,
    scores_of,
    with_sentences,
)
from wordkin.lm.mixture import Mixture
from wordkin.lm.moore_lewis import GeneralModel, require_same_reading
from wordkin.lm.options import LmComparisonOptions, LmDocumentOptions, LmTextOptions
from wordkin.lm.prediction import ScoredPassage, map_on_threads, score_passage
from wordkin.lm.results import DocumentScores
from wordkin.lm.symbols import marked_passage, settings_in
from wordkin.lm.token_scorer import TokenScorer
from wordkin.text.learned_tokenizer import Tokenizer, chosen_tokenizer, tokenizer_files
from wordkin.text.mismatch import KnownWords
from wordkin.text.tokenizing import WORD_END, TextSettings


class TextScorer:
    """A mixture that scores texts of any length. The options of a call can add to its own text settings."""

    def __init__(self, mixture: Mixture, tokenizer: Tokenizer | None, token_scorer: TokenScorer) -> None:
        self._mixture, self._tokenizer = mixture, tokenizer
        self._number_of, self._is_word = token_scorer.number_of, token_scorer.is_word

    def inputs(self, text: Text, options: LmTextOptions) -> Inputs:
        """Prepare to read a text. A missing file is refused now, and not at the first result."""
        return Inputs(text, self._reading(options), self._is_word)

    def general_model(self, general: "TextScorer", options: LmTextOptions) -> GeneralModel:
        """Make the model that this one is compared with, after checking that both read text alike."""
        has_same_tokenizer = self._reading(options).tokenizer == general._reading(options).tokenizer
        settings = self._known_words(options).settings, general._known_words(options).settings
        require_same_reading(*settings, has_same_tokenizer)
        return GeneralModel(general._mixture, general._number_of, self._mixture)

    def scored(
        self, lines: bytes, settings: TextSettings, general: GeneralModel | None = None
    ) -> ScoredPassage:
        """Score some whole lines of UTF-8 on the calling thread."""
        scored = score_passage(self._mixture, self._number_of, marked_passage(lines, settings))
        return general.compared(scored) if general else scored

    def passages(
        self, inputs: Inputs, options: LmTextOptions, general: GeneralModel | None = None
    ) -> Iterator[ScoredPassage]:
        """Score a text, a passage of whole lines at a time."""
        known, tokens = self._known_words(options), 0
        inputs.check_against(known)
        score = partial(self.scored, settings=known.settings, general=general)
        for passage in map_on_threads(score, whole_lines(inputs.running_text()), options["threads"]):
            tokens += len(passage.symbols)
            options["progress"](Progress("Scoring", None, f"{tokens:,} tokens"))
            yield passage

    def documents(
        self, texts: Iterable[str], options: LmDocumentOptions, general: GeneralModel | None
    ) -> Iterator[DocumentScores]:
        """Score documents that are in memory."""
        blocks = blocks_of_strings(texts, self._reading(options), self._known_words(options))
        return (each for _, scores in self._scored_blocks(blocks, options, general) for each in scores)

    def write_documents(
        self,
        paths: Sequence[FilePath],
        field: str,
        output: FilePath,
        options: LmDocumentOptions,
        general: GeneralModel | None,
    ) -> int:
        """Write JSON Lines again with each document's scores, and return how many there were."""
        blocks, count = blocks_of_files(paths, field, self._reading(options), self._known_words(options)), 0
        with writing(output) as write:
            for block, scores in self._scored_blocks(blocks, options, general):
                write(as_json_lines(block, scores, has_general=general is not None))
                count += len(scores)
        return count

    def _scored_blocks(
        self, blocks: Iterable[DocumentBlock], options: LmDocumentOptions, general: GeneralModel | None
    ) -> Iterator[tuple[DocumentBlock, list[DocumentScores]]]:
        reading, settings, count = self._reading(options), self._known_words(options).settings, 0

        def score(block: DocumentBlock) -> tuple[DocumentBlock, list[DocumentScores]]:
            block = with_sentences(block, reading)
            return block, scores_of(block, self.scored(b"".join(block.texts), settings, general))

        for block, scores in map_on_threads(score, blocks, options["threads"]):
            count += len(scores)
            options["progress"](Progress("Scoring", None, f"{count:,} documents"))
            yield block, scores

    def _reading(self, options: LmTextOptions) -> TextReading:
        tokenizer, settings = chosen_tokenizer(options, self._tokenizer), self._known_words(options).settings
        return reading_of({**options, "tokenizer": tokenizer, "characters": settings.characters})

    def _known_words(self, options: LmTextOptions) -> KnownWords:
        """Give the vocabulary, with the text settings of both the model and the options."""
        asked_for, own = settings_in(options), self._mixture.settings
        if asked_for.characters and not own.characters and WORD_END not in self._number_of:
            raise InputError("This is a model of words, so leave out `characters`, or train one with it.")
        settings = own.union(asked_for)
        needs_characters = not settings.characters and self._mixture.has_only_characters
        return KnownWords("the model", self._number_of, settings, needs_characters)


def model_files_in(options: LmComparisonOptions) -> list[FilePath]:
    """List the other models that some options name, which no output may replace."""
    general = options["general"]
    return [*tokenizer_files(options), *([general] if isinstance(general, str | os.PathLike) else [])]

"""`LanguageModel`: what users hold, whether it was trained, saved or read from ARPA."""

import math
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Final, Literal, NamedTuple, TypedDict, Unpack

import numpy as np

from wordkin.core.archive import Archive, is_archive, read_archive
from wordkin.core.arrays import Floats
from wordkin.core.errors import InputError, require_at_least, require_one_of
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.core.reading import Encoding, FilePath, open_source
from wordkin.core.threads import Workers
from wordkin.counting.inputs import Inputs, Text, as_line
from wordkin.formats.inputs import whole_lines
from wordkin.lm.arpa_reader import parse_arpa
from wordkin.lm.arpa_writer import write_arpa
from wordkin.lm.interpolation import Trial
from wordkin.lm.mixture import Mixture
from wordkin.lm.model_file import mixture_from, write_mixture
from wordkin.lm.prediction import Perplexities, ScoredPassage, WordScores, perplexities, score_passage
from wordkin.lm.sampling import sample_sentences
from wordkin.lm.stepping import State, Stepper, state_after
from wordkin.lm.symbols import BOUNDARY, MARKERS, UNKNOWN, marked_passage, numbering
from wordkin.text.mismatch import KnownWords
from wordkin.text.tokenizing import TextSettings

ModelFormat = Literal["wordkin", "arpa"]

_MOST_EMPTY_SAMPLES = 1000


class TextOptions(TypedDict, total=False):
    """The model's own text settings always apply. These can add to them."""

    lowercase: bool
    tokenize: bool
    as_is: bool
    encoding: str
    threads: int | None
    progress: OnProgress


class Training(NamedTuple):
    tokens: int
    sentences: int
    trials: Sequence[Trial]
    perplexity: float | None
    """Of the mixture, on the text that the trials were on."""


class Part(NamedTuple):
    """One of the models in a mixture."""

    name: str
    form: str
    weight: float
    ngrams: list[int]
    """How many there are of each order."""


class LanguageModel:
    """Made by `train_lm` or `read_lm`. All its logarithms are to base 10."""

    def __init__(self, mixture: Mixture, training: Training | None = None) -> None:
        self._mixture = mixture
        self.training: Final = training
        """None for a model from a file."""
        self.vocabulary: Final = mixture.names
        """</s>, <unk> and then the words."""
        self.order: Final = max(component.ngrams.order for component in mixture.components)

    def __repr__(self) -> str:
        return f"<LanguageModel: order {self.order}, {len(self.vocabulary):,} symbols>"

    def __reduce__(self) -> tuple[object, ...]:
        return LanguageModel, (self._mixture, self.training)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and all(
            self._number_of.get(part, UNKNOWN) != UNKNOWN for part in self._spelled(word)
        )

    @property
    def parts(self) -> list[Part]:
        return [
            Part(each.name, each.view.form, weight, list(map(len, each.ngrams.event_ranges())))
            for each, weight in zip(self._mixture.components, self._weights, strict=True)
        ]

    def score(self, sentence: Sequence[str]) -> float:
        """The log probability of a list of words as a whole sentence, its end included."""
        return self._scored(as_line(1, sentence), self._mixture.settings).by_line()[0]

    def predict(self, text: Text, **options: Unpack[TextOptions]) -> Iterator[float]:
        """The log probability of each line, as a stream."""
        return (total for passage in self._passages(text, **options) for total in passage.by_line())

    def predict_words(self, text: Text, **options: Unpack[TextOptions]) -> Iterator[WordScores]:
        """The log probability of each word, line by line."""
        return (line for passage in self._passages(text, **options) for line in passage.by_word())

    def evaluate(self, text: Text, **options: Unpack[TextOptions]) -> Perplexities:
        if (result := perplexities(self._passages(text, **options))) is None:
            raise InputError(
                "There are no words in the text to evaluate. Give one with a sentence on each line."
            )
        return result

    def start(self, in_sentence: bool = False) -> State:
        """The state at the start of a sentence, or with `in_sentence`, that of no history at all."""
        return tuple(() if in_sentence else stepper.after((), BOUNDARY) for stepper in self._steppers)

    def step(self, state: State, word: str) -> tuple[float, State]:
        """The log probability of a word, or of "</s>", and the state after it."""
        if word not in self._number_of:
            as_line(1, [word])  # Refuses what is no word.
        total = 0.0
        for part in self._spelled(word):
            symbol, mixed = self._number_of.get(part, UNKNOWN), 0.0
            if part not in self._number_of:
                total += self._mixture.unknown_share
            for stepper, contexts, weight in zip(self._steppers, state, self._weights, strict=True):
                mixed += weight * 10 ** stepper.log_prob(contexts, symbol)
            total, state = total + math.log10(mixed), state_after(self._steppers, state, symbol)
        return total, state

    def distribution(self, state: State) -> Floats:
        """The probability that each symbol of `vocabulary` comes next. <unk> is any unknown word."""
        total = np.zeros(len(self.vocabulary))
        for stepper, contexts, weight in zip(self._steppers, state, self._weights, strict=True):
            total += weight * stepper.distribution(contexts)
        return total

    def next_words(self, history: Sequence[str], top: int | None = 10) -> dict[str, float]:
        """The likeliest words after the start of a sentence, or all of them, with their probabilities."""
        if top is not None:
            require_at_least(1, top, "top")
        probs = self.distribution(self._state_after(history))
        return {self.vocabulary[n]: float(probs[n]) for n in np.argsort(-probs, kind="stable")[:top].tolist()}

    def sample(
        self, sentences: int = 1, *, prompt: Sequence[str] = (), seed: int = 0, max_words: int = 1000
    ) -> Iterator[list[str]]:
        """Random sentences, none empty, that go on from the words of `prompt` for up to `max_words` more."""
        require_at_least(0, sentences, "the number of sentences (-n)")
        require_at_least(0, seed, "--seed")
        require_at_least(1, max_words, "--max-words")
        prompt = [word.decode() for word in as_line(1, prompt).split()]
        drawn = sample_sentences(
            self._steppers, self._weights, self._state_after(prompt), int(seed), max_words
        )
        lines = ([*prompt, *map(self.vocabulary.__getitem__, symbols)] for symbols in drawn)
        return islice(_not_empty(lines), min(sentences, sys.maxsize))

    def save(
        self,
        path: FilePath,
        format: ModelFormat | None = None,
        *,
        threads: int | None = None,
        progress: OnProgress = ignore_progress,
    ) -> None:
        """In wordkin's format, or by default as ARPA if the name ends in .arpa, compressed or not."""
        format = format or format_for(path)
        require_one_of(ModelFormat, format, "--format")
        if format == "wordkin":
            write_mixture(path, self._mixture)
        else:
            with Workers(threads) as workers:
                write_arpa(path, self._mixture, workers, progress)

    @cached_property
    def _number_of(self) -> dict[str, int]:
        return numbering(self.vocabulary)

    @cached_property
    def _steppers(self) -> list[Stepper]:
        return list(map(Stepper, self._mixture.components))

    @cached_property
    def _weights(self) -> list[float]:
        return list(map(float, self._mixture.weights))

    def _spelled(self, word: str) -> list[str]:
        return [word] if word in MARKERS else self._mixture.settings.apply(word)

    def _state_after(self, history: Sequence[str]) -> State:
        state = self.start()
        for word in as_line(1, history).split():
            _, state = self.step(state, word.decode())
        return state

    def _scored(self, lines: bytes, settings: TextSettings) -> ScoredPassage:
        return score_passage(self._mixture, self._number_of, marked_passage(lines, settings))

    def _passages(
        self,
        text: Text,
        lowercase: bool = False,
        tokenize: bool = False,
        as_is: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
        progress: OnProgress = ignore_progress,
    ) -> Iterator[ScoredPassage]:
        settings = self._mixture.settings.union(TextSettings(bool(lowercase), bool(tokenize)))
        inputs = Inputs(text, encoding, as_is=as_is)
        inputs.check_against(KnownWords("the model", self._number_of, settings))
        chunks, tokens = whole_lines(inputs.running_text()), 0
        with Workers(threads) as workers:
            for passage in workers.map(lambda lines: self._scored(lines, settings), chunks):
                tokens += len(passage.symbols)
                progress(Progress("Scoring", None, f"{tokens:,} tokens"))
                yield passage


def read_lm(
    path: FilePath, *, encoding: str = "utf-8", progress: OnProgress = ignore_progress
) -> LanguageModel:
    """Open a model of wordkin's, or any tool's ARPA file, which is in `encoding`."""
    with open_source(path) as source:
        if is_archive(source):
            return LanguageModel(mixture_from(read_archive(source)))
        if source.stream.peek().startswith(b"mmap lm "):
            raise InputError(
                f"{source.name}: this is KenLM's binary format. Give the ARPA file that it came from."
            )
        return LanguageModel(parse_arpa(source, Encoding(encoding, "--arpa-encoding"), progress))


def format_for(path: FilePath) -> ModelFormat:
    return "arpa" if ".arpa" in Path(path).suffixes[-2:] else "wordkin"


def _not_empty(sentences: Iterator[list[str]]) -> Iterator[list[str]]:
    while sentence := next(filter(None, islice(sentences, _MOST_EMPTY_SAMPLES)), None):
        yield sentence
    raise InputError("The model ends nearly every sentence before its first word. Give a --prompt.")


def language_model_from(archive: Archive) -> LanguageModel:
    """Make a model from the contents of its file."""
    return LanguageModel(mixture_from(archive))

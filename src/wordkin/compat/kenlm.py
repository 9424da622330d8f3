"""A stand-in for the `kenlm` package, over any of wordkin's language models or an ARPA file.

Write `from wordkin.compat import kenlm` in the place of `import kenlm`. The names are that package's own.
"""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import total_ordering
from pathlib import Path
from typing import NamedTuple

from wordkin.core.errors import InputError
from wordkin.lm.model import LanguageModel as WordkinModel
from wordkin.lm.model import scorer_of
from wordkin.lm.reading import read_lm


@total_ordering
class State:
    """The words so far, as far as they matter. A new state has no history, and a model writes over it."""

    __slots__ = ("_contexts",)

    def __init__(self) -> None:
        self._contexts = b""

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, State) else NotImplemented

    def __lt__(self, other: "State") -> bool:
        return self._key() < other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> bytes:
        """Leave out the last empty slots, so that a new state equals any other that has no history."""
        return self._contexts.rstrip(b"\0")


class FullScoreReturn(NamedTuple):
    """What `Model.BaseFullScore` finds out about a word."""

    log_prob: float
    ngram_length: int
    """This is the length of the longest n-gram that was found, in any of the models of a mixture."""
    oov: bool
    """This tells whether the word is out of the vocabulary."""


class LoadMethod(IntEnum):
    """The values of `Config.load_method`."""

    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain(IntEnum):
    """The values of `Config.arpa_complain`."""

    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """KenLM's settings for loading a model. Any may be set, and none has an effect."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class Model:
    """A language model with the methods of `kenlm.Model`. All logarithms are to base 10.

    Attributes:
        order: The length of the longest n-grams.
        path: The absolute path of the model's file as bytes, which is empty for a model in memory.
    """

    def __init__(
        self, path: str | bytes | os.PathLike[str] | WordkinModel, config: Config | None = None
    ) -> None:
        """Open a model of wordkin's or an ARPA file, or wrap a `wordkin.LanguageModel`."""
        if isinstance(path, WordkinModel):
            model, self.path = path, b""
        else:
            file = Path(os.fsdecode(path)).absolute()
            try:
                model, self.path = read_lm(file), os.fsencode(file)
            except InputError as error:  # Programs that were written for KenLM catch this type.
                raise OSError(str(error)) from error
        self._model, self.order, self._scorer = model, model.order, scorer_of(model)
        self._plain_symbols, self._querier = self._scorer.plain_symbols, self._scorer.querier
        self._sentence_start, self._no_history = model.start(), model.start(in_sentence=True)

    def __repr__(self) -> str:
        return f"<Model from {Path(os.fsdecode(self.path)).name or 'memory'}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Model, (self.path or self._model,)

    def __contains__(self, word: str | bytes) -> bool:
        return self._scorer.knows(_as_text(word))

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """Find the log probability of some spaced words, after a sentence's start and with its end."""
        text = sentence if isinstance(sentence, str) else _as_text(sentence)
        total = self._scorer.score_text(text, bos, eos)
        if math.isnan(total):  # It has a <s> or a </s>.
            return sum(log_prob for log_prob, _, _ in self.full_scores(text, bos, eos))
        return total

    def perplexity(self, sentence: str | bytes) -> float:
        """Find the perplexity of a whole sentence, whose end counts as a word."""
        text = _as_text(sentence)
        return float(10 ** (-self.score(text) / (len(self._scorer.split(text)) + 1)))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Yield each word's log probability, the length of its n-gram, and whether it is unknown."""
        tokens = self._scorer.split(_as_text(sentence))
        contexts = self._sentence_start if bos else self._no_history
        for token in [*tokens, "</s>"] if eos else tokens:
            log_prob, contexts, length = self._step(contexts, token)
            yield log_prob, length, not self._scorer.knows(token)

    def BeginSentenceWrite(self, state: State) -> None:  # noqa: N802
        """Set a state to the start of a sentence."""
        state._contexts = self._sentence_start

    def NullContextWrite(self, state: State) -> None:  # noqa: N802
        """Set a state to no history at all."""
        state._contexts = self._no_history

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:  # noqa: N802
        """Find the log probability of a word after one state, and write the next state into the other."""
        contexts = in_state._contexts or self._no_history
        if symbol := self._plain_symbols.get(word):
            log_prob, out_state._contexts, _ = self._querier.step(contexts, symbol)
        else:
            log_prob, out_state._contexts, _ = self._step(contexts, word)
        return log_prob

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:  # noqa: N802
        """Do as `BaseScore` does, and also tell the length of the n-gram and whether the word is unknown."""
        log_prob, out_state._contexts, length = self._step(in_state._contexts or self._no_history, word)
        return FullScoreReturn(log_prob, length, word not in self)

    def _step(self, contexts: bytes, word: str) -> tuple[float, bytes, int]:
        """Score a word by KenLM's rule that only <s> starts a sentence, so that </s> leaves no history."""
        if not isinstance(word, str):
            raise TypeError(f"A word must be a str, and not {type(word).__name__}.")
        if word == "<s>":
            return 0.0, self._sentence_start, 1
        log_prob, contexts, length = self._scorer.step(contexts, word)
        return log_prob, self._no_history if word == "</s>" else contexts, length


def _as_text(text: str | bytes) -> str:
    """Decode bytes. As in KenLM, a word that is not valid UTF-8 is no error, and is scored as unknown."""
    if isinstance(text, bytes):
        return text.decode(errors="replace")
    if not isinstance(text, str):
        raise TypeError(f"Give words with spaces between them as a str, and not a {type(text).__name__}.")
    return text


LanguageModel = Model
"""This is the class's older name in the `kenlm` package."""

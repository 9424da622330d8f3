"""Beam search over the output of a CTC speech recogniser, by pyctcdecode with one of wordkin's models."""

import math
import os
from collections.abc import Collection
from typing import Any, NoReturn

import pyctcdecode
from pyctcdecode.alphabet import verify_alphabet_coverage
from pyctcdecode.constants import DEFAULT_ALPHA, DEFAULT_BETA, DEFAULT_UNK_LOGP_OFFSET

from wordkin.compat.kenlm import Model
from wordkin.core.errors import InputError
from wordkin.lm.model import LanguageModel as WordkinModel
from wordkin.lm.model import scorer_of
from wordkin.lm.querying import State
from wordkin.lm.reading import read_lm
from wordkin.lm.symbols import FIRST_WORD


class LanguageModel(pyctcdecode.LanguageModel):  # type: ignore[misc]
    """A language model for pyctcdecode's decoder, which does not need the `kenlm` package."""

    def __init__(
        self,
        model: str | os.PathLike[str] | WordkinModel,
        unigrams: Collection[str] | None = None,
        **weights: Any,
    ) -> None:
        """`unigrams` are by default the model's words. `weights` are those of pyctcdecode's own class."""
        self._model = model if isinstance(model, WordkinModel) else read_lm(model)
        if unigrams is None and not scorer_of(self._model).is_of_characters:
            unigrams = self._model.vocabulary[FIRST_WORD:]
        self.words = {word for word in unigrams or () if word in self._model}
        """These are the `unigrams` that the model knows."""
        super().__init__(Model(self._model), unigrams, **weights)

    def get_start_state(self) -> State:
        """Make the state before the first word."""
        return self._model.start(in_sentence=not self.score_boundary)

    def score(self, prev_state: State, word: str, is_last_word: bool = False) -> tuple[float, State]:
        """Give alpha ln P(word) + beta, and the next state. The last word pays for the sentence's end too."""
        # After a final space, the decoder asks about an empty word, which KenLM takes as unknown.
        log10, state = self._model.step(prev_state, word or "<unk>")
        if word not in (self.words or self._model):
            log10 += self.unk_score_offset
        if is_last_word and self.score_boundary:
            log10 += self._model.step(state, "</s>")[0]
        return self.alpha * log10 * math.log(10) + self.beta, state

    def save_to_dir(self, *_: object, **__: object) -> NoReturn:
        """Refuse, as pyctcdecode would open the saved model with KenLM."""
        raise InputError("pyctcdecode cannot load this decoder again. Save the model, and build it anew.")


def build_ctcdecoder(
    labels: list[str],
    kenlm_model_path: str | os.PathLike[str] | WordkinModel | None = None,
    unigrams: Collection[str] | None = None,
    alpha: float = DEFAULT_ALPHA,
    beta: float = DEFAULT_BETA,
    unk_score_offset: float = DEFAULT_UNK_LOGP_OFFSET,
    lm_score_boundary: bool = True,
) -> Any:
    """Make a `BeamSearchDecoderCTC`, as pyctcdecode's function of this name does with a KenLM model.

    Args:
        labels: What each column of the recogniser's output stands for.
        kenlm_model_path: A language model, or its file, which may be ARPA. With None, the search uses none.
        unigrams: The words that the search should favour. By default they are the model's, if it is one
            of words.
        alpha: The weight of the language model.
        beta: What each word adds to the score.
        unk_score_offset: What is added to the log probability of an unknown word.
        lm_score_boundary: Whether an utterance is a whole sentence, with a start and an end.

    Returns:
        The decoder.
    """
    alphabet = pyctcdecode.Alphabet.build_alphabet(labels)
    if kenlm_model_path is None:
        return pyctcdecode.BeamSearchDecoderCTC(alphabet)
    weights = {"alpha": alpha, "beta": beta, "unk_score_offset": unk_score_offset}
    language_model = LanguageModel(kenlm_model_path, unigrams, score_boundary=lm_score_boundary, **weights)
    if language_model.words:  # This warns if, say, the labels are capitals and the words are not.
        verify_alphabet_coverage(alphabet, language_model.words)
    return pyctcdecode.BeamSearchDecoderCTC(alphabet, language_model)

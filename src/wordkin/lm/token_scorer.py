"""Scoring a few tokens, which are strings as a caller gives them, by way of their words' symbols."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from wordkin.core.arrays import Floats
from wordkin.formats.inputs import WHITE_SPACE, as_line
from wordkin.lm.mixture import Mixture
from wordkin.lm.querying import Querier, State
from wordkin.lm.symbols import MARKERS, UNKNOWN, numbering
from wordkin.lm.word_lookup import word_table
from wordkin.text.learned_tokenizer import Tokenizer

_find_tokens = re.compile(f"[^{WHITE_SPACE}]+").findall


class TokenScorer:
    """A mixture with its vocabulary and its ways of splitting tokens. It takes any string as a token."""

    def __init__(self, mixture: Mixture, tokenizer: Tokenizer | None) -> None:
        self._mixture, self._tokenizer, self._unknown_share = mixture, tokenizer, mixture.unknown_share
        self.number_of = numbering(mixture.names)
        self._keeps_tokens = not tokenizer and not any(mixture.settings)
        self.is_of_characters = mixture.settings.characters
        self.plain_symbols = self.number_of if self._keeps_tokens else {}
        """These tokens go straight to `querier.step`, unless their symbol is 0, which is the boundary."""

    @cached_property
    def querier(self) -> Querier:
        """The mixture, made ready for small queries. Scoring a whole text has no need of it."""
        return Querier(self._mixture)

    @cached_property
    def _word_table(self) -> Any:
        return word_table(self.number_of).data

    def words_in(self, token: str) -> list[str]:
        """Apply the model's tokenizer and text settings, which may split a token into several words."""
        if self._keeps_tokens or token in MARKERS:
            return [token]
        apply = self._mixture.settings.apply
        if not self._tokenizer or self.is_word(token):
            return apply(token)
        (words,) = self._tokenizer.split_texts([token])
        return [part for word in (words or token).split(" ") for part in apply(word)]

    def is_word(self, token: str) -> bool:
        """Tell whether the model knows a token without the help of a tokenizer."""
        return token in MARKERS or all(word in self.number_of for word in self._mixture.settings.apply(token))

    def knows(self, token: str) -> bool:
        """Tell whether all the words in a token are in the vocabulary."""
        if self._keeps_tokens:
            return self.number_of.get(token, UNKNOWN) != UNKNOWN
        return all(self.number_of.get(word, UNKNOWN) != UNKNOWN for word in self.words_in(token))

    def score_text(self, text: str, starts: bool = True, ends: bool = True) -> float:
        """Score spaced tokens, with or without a sentence's start and end. A <s> or </s> makes it NaN."""
        if not self._keeps_tokens:
            text = " ".join([word for token in self.split(text) for word in self._respelled(token)])
        return self.querier.score(self._word_table, text.encode(), starts, ends)[0]

    def score_list(self, tokens: Sequence[str]) -> float:
        """Score a sentence, or return NaN unless it is a list of valid words with no <s> or </s>."""
        if type(tokens) is not list and type(tokens) is not tuple:
            return math.nan
        try:
            text = " ".join(tokens)
            line = text.encode()
        except (TypeError, UnicodeEncodeError):
            return math.nan
        if not self._keeps_tokens:
            return self.score_text(text) if _find_tokens(text) == list(tokens) else math.nan
        log_prob, words, spaces = self.querier.score(self._word_table, line, True, True)
        return log_prob if words == len(tokens) == spaces + 1 else math.nan

    def _respelled(self, token: str) -> list[str]:
        return [token] if token in MARKERS else self._mixture.settings.apply(token)

    def split(self, text: str) -> list[str]:
        """Cut a text at ASCII white space, and let any tokenizer split the tokens that are not words."""
        # `str.split` is quicker, but it would also cut at other spaces, which are not printable.
        tokens = text.split() if text.isprintable() else _find_tokens(text)
        if not self._tokenizer:
            return tokens
        line = self._tokenizer.split_tokens(as_line(1, tokens), self.is_word)
        return [token.decode() for token in line.split()]

    def step(self, state: State, token: str) -> tuple[float, State, int]:
        """Find a token's log probability, the next state, and the longest order that lists its last word."""
        if symbol := self.plain_symbols.get(token):
            return self.querier.step(state, symbol)
        if token == "<s>" and state == self.querier.sentence_start:
            return 0.0, state, 1
        if self._keeps_tokens and token not in self.number_of:
            log_prob, state, length = self.querier.step(state, UNKNOWN)
            return log_prob + self._unknown_share, state, length
        total, length = 0.0, 0
        for word in self.words_in(token):
            log_prob, state, length = self.querier.step(state, self.number_of.get(word, UNKNOWN))
            total += log_prob if word in self.number_of else log_prob + self._unknown_share
        return total, state, length

    def step_all(self, states: Sequence[State], tokens: Sequence[str]) -> tuple[Floats, list[State]]:
        """Do as `step` does for each state and its token."""
        if not self._keeps_tokens or "<s>" in tokens:
            steps = list(map(self.step, states, tokens))
            return np.array([log_prob for log_prob, _, _ in steps]), [state for _, state, _ in steps]
        symbols = np.fromiter(map(self.number_of.get, tokens, repeat(UNKNOWN)), np.uint32, len(tokens))
        log_probs, states = self.querier.step_all(states, symbols)
        if self._unknown_share:
            log_probs[[token not in self.number_of for token in tokens]] += self._unknown_share
        return log_probs, states

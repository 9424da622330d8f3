"""`LanguageModel` is what users hold, whether it was trained, loaded or read from an ARPA file."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Final, Unpack, overload

import numpy as np

from wordkin.core.arrays import Floats, UInt32s
from wordkin.core.common_options import RunOptions
from wordkin.core.errors import InputError, require_at_least
from wordkin.core.options import default_of, with_options
from wordkin.core.reading import Encoding, FilePath
from wordkin.core.writing import check_destination
from wordkin.counting.inputs import Text
from wordkin.formats.inputs import as_line, is_path, paths_of
from wordkin.lm.mixture import Mixture
from wordkin.lm.model_formats import read_model, write_model
from wordkin.lm.moore_lewis import GeneralModel
from wordkin.lm.options import (
    LmComparisonOptions,
    LmDocumentOptions,
    LmEvaluationOptions,
    LmPredictionOptions,
    LmSamplingOptions,
    LmTextOptions,
    ModelFormat,
    SampleSize,
)
from wordkin.lm.prediction import (
    ScoredPassage,
    check_prediction,
    perplexities,
    write_scores,
)
from wordkin.lm.querying import Querier, State
from wordkin.lm.results import DocumentScores, LanguageModelTraining, MixturePart, Perplexities, WordScores
from wordkin.lm.sampling import sample_sentences
from wordkin.lm.stepping import Stepper
from wordkin.lm.symbols import BOUNDARY
from wordkin.lm.text_scorer import TextScorer, model_files_in
from wordkin.lm.token_scorer import TokenScorer
from wordkin.text.learned_tokenizer import Tokenizer
from wordkin.text.tokenizing import WORD_END

_MAX_EMPTY_SAMPLES = 1000


class LanguageModel:
    """An n-gram model, or a mixture of them, that gives a probability to any sentence.

    Get one from `train_lm`, `read_lm` or `load`. All its logarithms are to base 10. If it was trained with
    `lowercase`, `tokenize` or `tokenizer`, it applies them to all that it is given, though the tokenizer
    never splits an item of a list that is a known word. `word in model` tells whether it knows a word.
    With `characters`, it still takes words, but it knows, counts and lists their characters.

    Attributes:
        vocabulary: A tuple of `</s>`, `<unk>` and then the words that it knows.
        order: The highest order of any of its parts.
        training: A `LanguageModelTraining`, or None for a model from a file.
    """

    def __init__(
        self,
        mixture: Mixture,
        training: LanguageModelTraining | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        self._mixture, self._tokenizer = mixture, tokenizer
        self.training: Final = training
        self.vocabulary: Final = mixture.names
        self.order: Final = max(component.ngrams.order for component in mixture.components)

    def __repr__(self) -> str:
        return f"<LanguageModel: order {self.order}, {len(self.vocabulary):,} symbols>"

    def __reduce__(self) -> tuple[object, ...]:
        return LanguageModel, (self._mixture, self.training, self._tokenizer)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._scorer.knows(word)

    @property
    def parts(self) -> list[MixturePart]:
        """The models in the mixture, with their weights and sizes."""
        return [
            MixturePart(each.name, each.view.form, weight, list(map(len, each.ngrams.event_ranges())))
            for each, weight in zip(self._mixture.components, self._weights, strict=True)
        ]

    def score(self, sentence: Sequence[str] | str) -> float:
        """Find the log probability of one sentence.

        Like `step`, it takes any words, and never refuses them for being cased or tokenized unlike the
        model's. For many sentences, `predict` is far quicker.

        Args:
            sentence: A list of words or, if the model has a tokenizer, a string of raw text.

        Returns:
            The log probability of the words and then of the end of the sentence.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> model.score(["the", "cat", "naps"]) > model.score(["naps", "cat", "the"])
            True
        """
        log_prob = self._scorer.score_list(sentence)
        if math.isnan(log_prob):  # It is raw text, or has sentence markers, or is to be refused.
            (log_prob,) = self._text_scorer.scored(self._line_of(sentence), self._mixture.settings).by_line()
        return log_prob

    @overload
    def predict(
        self, text: Text, output: None = None, **options: Unpack[LmComparisonOptions]
    ) -> Iterator[float]: ...

    @overload
    def predict(self, text: Text, output: FilePath, **options: Unpack[LmPredictionOptions]) -> int: ...

    @with_options
    def predict(
        self, text: Text, output: FilePath | None = None, **options: Unpack[LmPredictionOptions]
    ) -> Iterator[float] | int:
        """Find the log probability of each sentence, or write what `wordkin lm predict` writes.

        The text is read in blocks, so it may be of any length. A blank line is an empty sentence.

        Args:
            text: Sentences as lists of words, a path, or a list of paths.
            output: The file to write, or `"-"` for standard output. `words`, `json` and `field` need it.
            **options: The keywords of `LmPredictionOptions`.

        Returns:
            An iterator of each sentence's log probability, its end included, or with `general`, of its
            Moore-Lewis difference. With `output`, the number of lines that were written.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> [round(score, 2) for score in model.predict([["the", "cat", "naps"], ["cat", "the"]])]
            [-0.68, -3.24]
            >>> model.predict([["the", "cat", "naps"], ["cat", "the"]], "scores.txt")
            2
        """
        check_prediction(options, has_output=output is not None)
        scorer = self._text_scorer
        if output is not None and (field := options["field"]) is not None:
            paths = paths_of(text, "For documents in memory, call predict_documents().")
            check_destination(output, [*paths, *model_files_in(options)])
            return scorer.write_documents(paths, field, output, options, self._general_model(options))
        inputs = scorer.inputs(text, options | LmPredictionOptions(line_is_sentence=True))
        if output is None:
            passages = scorer.passages(inputs, options, self._general_model(options))
            return (total for passage in passages for total in passage.by_line())
        check_destination(output, [*inputs.files, *model_files_in(options)])
        return write_scores(scorer.passages(inputs, options, self._general_model(options)), output, options)

    @with_options
    def predict_documents(
        self, texts: Iterable[str], **options: Unpack[LmDocumentOptions]
    ) -> Iterator[DocumentScores]:
        """Find the perplexity and the rate of unknown words of each document.

        Args:
            texts: The documents, as strings. Each line is a sentence, unless a tokenizer finds those.
            **options: The keywords of `LmDocumentOptions`.

        Returns:
            An iterator with a `DocumentScores` for each document.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> scores, empty = model.predict_documents(["the cat naps\\nthe fox naps", ""])
            >>> round(scores.perplexity, 1), round(scores.unknown_rate, 2), empty.perplexity
            (2.7, 0.17, None)
        """
        if is_path(texts):
            raise InputError("Give a list of texts. For JSON Lines, call predict() with `field`.")
        return self._text_scorer.documents(texts, options, self._general_model(options))

    @with_options
    def predict_words(self, text: Text, **options: Unpack[LmTextOptions]) -> Iterator[WordScores]:
        """Find the log probability of each word of each sentence.

        Args:
            text: Sentences as lists of words, a path, or a list of paths.
            **options: The keywords of `LmTextOptions`.

        Returns:
            An iterator with a `WordScores` for each sentence.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> next(model.predict_words([["the", "fox"]]))
            WordScores(words=['the', 'fox', '</s>'], log10=[-0.23, -1.68, -0.78], unknown=1)
        """
        passages = self._passages(text, options)
        return (line for passage in passages for line in passage.by_word())

    @with_options
    def evaluate(self, text: Text, **options: Unpack[LmEvaluationOptions]) -> Perplexities:
        """Measure the perplexity of a text, with and without its unknown words.

        Two models can be compared only if they know the same words: see `vocab` in `train_lm`.

        Args:
            text: Sentences as lists of words, a path, or a list of paths. Blank lines are skipped.
            **options: The keywords of `LmEvaluationOptions`.

        Returns:
            The perplexities, and the counts behind them.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> result = model.evaluate([["the", "fox", "naps"]])
            >>> round(result.perplexity, 1), round(result.perplexity_known, 1), result.unknown
            (4.9, 2.3, 1)
        """
        return perplexities(self._passages(text, options))

    def start(self, in_sentence: bool = False) -> State:
        """Make the state from which `step` scores a first word.

        A state is hashable, and can be pickled. It keeps only as much of the history as can matter, so a
        decoder may merge the hypotheses whose states are equal.

        Args:
            in_sentence: Whether to start with no history at all, as for a fragment from inside a sentence.

        Returns:
            The state at the start of a sentence, or that of no history.
        """
        return self._scorer.querier.no_history if in_sentence else self._scorer.querier.sentence_start

    def step(self, state: State, word: str) -> tuple[float, State]:
        """Score one more word, as a decoder does.

        Args:
            state: A state from this model's `start` or `step`.
            word: The next word, or `"</s>"` for the end of the sentence. As in `score`, a `"<s>"` at the
                start of a sentence changes nothing, and one inside it is an end.

        Returns:
            The word's log probability, and the state after it.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> state = model.start()
            >>> for word in ["the", "cat"]:
            ...     log10, state = model.step(state, word)
            ...     print(word, round(log10, 2))
            the -0.23
            cat -0.38
        """
        symbols, querier = self._shortcut
        if symbol := symbols.get(word):
            log_prob, state, _ = querier.step(state, symbol)
            return log_prob, state
        if not (isinstance(word, str) and word.isalnum()):
            as_line(1, [word])  # This refuses what cannot be a word.
        log_prob, state, _ = self._scorer.step(state, word)
        return log_prob, state

    def step_batch(self, states: Sequence[State], words: Sequence[str]) -> tuple[Floats, list[State]]:
        """Do as `step` does for many hypotheses at once, such as all those of a beam.

        Args:
            states: States from this model's `start`, `step` or `step_batch`.
            words: The next word for each state.

        Returns:
            An array of the words' log probabilities, and the state after each word.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> log10, states = model.step_batch([model.start()] * 2, ["the", "cat"])
            >>> log10.round(2).tolist()
            [-0.23, -1.08]
        """
        if isinstance(words, str) or len(words) != len(states):
            raise InputError(
                f"`words` must be a list with a word for each state, and there are {len(states)}."
            )
        as_line(1, words)  # This refuses what cannot be a word.
        return self._scorer.step_all(states, words)

    def distribution(self, state: State) -> Floats:
        """Find the probability of every word that could come next.

        Args:
            state: A state from this model's `start` or `step`.

        Returns:
            An array with the probability of each entry of `vocabulary`. That of `<unk>` is for all the
            unknown words together, so the array sums to 1.
        """
        total = np.zeros(len(self.vocabulary))
        contexts = self._scorer.querier.contexts(state)
        for stepper, nodes, weight in zip(self._steppers, contexts, self._weights, strict=True):
            total += weight * stepper.distribution(nodes)
        return total

    def next_words(self, history: Sequence[str], top: int | None = 10) -> dict[str, float]:
        """List the words that are likeliest to come next.

        Args:
            history: The words of the sentence so far.
            top: How many words to list, or None for the whole vocabulary.

        Returns:
            A dictionary from words to their probabilities, highest first.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["the", "dog", "naps"]])
            >>> list(model.next_words(["the"], top=2))
            ['cat', 'dog']
        """
        if top is not None:
            require_at_least(1, top, "`top`")
        probs = self.distribution(self._state_after(history))
        return {self.vocabulary[n]: float(probs[n]) for n in np.argsort(-probs, kind="stable")[:top].tolist()}

    @with_options
    def sample(
        self, sentences: SampleSize = default_of(SampleSize), **options: Unpack[LmSamplingOptions]
    ) -> Iterator[list[str]]:
        """Draw random sentences, none of them empty.

        Words are drawn from the model as it is, so `<unk>` may come up.

        Args:
            sentences: How many sentences to draw.
            **options: The keywords of `LmSamplingOptions`.

        Returns:
            An iterator of lists of words, each of which starts with `prompt`.

        Example:
            >>> model = wordkin.train_lm([["the", "cat", "naps"], ["a", "dog", "barks"]] * 100)
            >>> list(model.sample(prompt=["a"]))
            [['a', 'dog', 'barks']]
        """
        given = () if options["prompt"] is None else options["prompt"]
        prompt = [word.decode() for word in as_line(1, given).split()]
        start, seed = self._scorer.querier.contexts(self._state_after(prompt)), int(options["seed"])
        drawn = sample_sentences(self._steppers, self._weights, start, seed, options["max_words"])
        lines = (prompt + self._spelled(symbols) for symbols in drawn)
        return islice(_not_empty(lines), min(sentences, sys.maxsize))

    @with_options
    def save(self, path: FilePath, format: ModelFormat | None = None, **options: Unpack[RunOptions]) -> None:
        """Write the model to a file, in wordkin's own format or as ARPA.

        ARPA, which other tools read, leaves out any tokenizer. It holds a mixture of word models as one
        model. For a model with classes, call `approximate_lm` first.

        Args:
            path: The file, which is compressed if its name ends in the likes of `.gz`.
            format: This is `"wordkin"` or `"arpa"`. By default it is ARPA if the name ends in `.arpa`, or in
                the likes of `.arpa.gz`.
            **options: The keywords of `RunOptions`.

        Example:
            >>> wordkin.train_lm([["the", "cat", "naps"]], order=3).save("model.lm")
            >>> wordkin.load("model.lm")
            <LanguageModel: order 3, 5 symbols>
        """
        write_model(path, format, self._mixture, self._tokenizer, options)

    @cached_property
    def _scorer(self) -> TokenScorer:
        return TokenScorer(self._mixture, self._tokenizer)

    @cached_property
    def _text_scorer(self) -> TextScorer:
        return TextScorer(self._mixture, self._tokenizer, self._scorer)

    @cached_property
    def _shortcut(self) -> tuple[dict[str, int], Querier]:
        """What `step` needs for most words. It is so brief that each look-up of an attribute shows."""
        return self._scorer.plain_symbols, self._scorer.querier

    @cached_property
    def _steppers(self) -> list[Stepper]:
        return list(map(Stepper, self._mixture.components))

    @cached_property
    def _weights(self) -> list[float]:
        return list(map(float, self._mixture.weights))

    def _line_of(self, sentence: Sequence[str] | str) -> bytes:
        """Make a line of spaced words, with the model's tokenizer if it has one."""
        if not self._tokenizer:
            return as_line(1, sentence)
        if isinstance(sentence, str):
            return f"{self._tokenizer.split_texts([sentence])[0]}\n".encode()
        return self._tokenizer.split_tokens(as_line(1, sentence), self._scorer.is_word)

    def _passages(self, text: Text, options: LmTextOptions) -> Iterator[ScoredPassage]:
        return self._text_scorer.passages(self._text_scorer.inputs(text, options), options)

    def _general_model(self, options: LmComparisonOptions) -> GeneralModel | None:
        """Open any `general`, and check that it reads text as this model does."""
        if (general := options["general"]) is None:
            return None
        if not isinstance(general, LanguageModel):
            mixture, tokenizer = read_model(general, Encoding("UTF-8", option=None), options["progress"])
            general = LanguageModel(mixture, tokenizer=tokenizer)
        return self._text_scorer.general_model(general._text_scorer, options)

    def _spelled(self, symbols: list[int]) -> list[str]:
        """Turn symbols into words, which for a model of characters means joining them."""
        names = [self.vocabulary[symbol] for symbol in symbols]
        if not self._mixture.settings.characters:
            return names
        return [word for word in "".join(names).split(WORD_END) if word]

    def _state_after(self, history: Sequence[str]) -> State:
        state = self.start()
        for word in as_line(1, history).split():
            _, state = self.step(state, word.decode())
        return state


def scorer_of(model: LanguageModel) -> TokenScorer:
    """Give the scorer behind a model's `score` and `step`, for an adapter to another program."""
    return model._scorer


def contents_of(model: LanguageModel) -> tuple[Mixture, Tokenizer | None]:
    """Give what a model is made of, from which to make another."""
    return model._mixture, model._tokenizer


def symbols_in(model: LanguageModel, text: Text, options: LmTextOptions) -> UInt32s:
    """Read a whole text as the model's `evaluate` does, as symbols that start with a boundary."""
    passages = model._passages(text, options)
    symbols = np.concatenate([np.array([BOUNDARY], np.uint32), *(passage.symbols for passage in passages)])
    is_word = symbols != BOUNDARY
    without_blank_lines: UInt32s = symbols[is_word | np.append(True, is_word[:-1])]
    return without_blank_lines


def _not_empty(sentences: Iterator[list[str]]) -> Iterator[list[str]]:
    """Skip the empty sentences of an endless stream, but give up if too many come in a row."""
    while sentence := next(filter(None, islice(sentences, _MAX_EMPTY_SAMPLES)), None):
        yield sentence
    raise InputError("The model ends nearly every sentence before its first word. Give a `prompt`.")

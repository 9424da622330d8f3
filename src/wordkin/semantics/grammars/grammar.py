"""`Grammar`, which parses sentences in the same way whatever the formalism."""

from collections.abc import Iterable, Sequence
from typing import Unpack, overload
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import changed, with_options
from wordkin.core.progress import plural
from wordkin.core.reading import FilePath
from wordkin.formats.inputs import as_list, is_path
from wordkin.semantics.grammars.failures import explain_partial_parse, explain_unknown_words
from wordkin.semantics.grammars.forest import Forest
from wordkin.semantics.grammars.formalism import Formalism
from wordkin.semantics.grammars.number_word import NUMBER_WORD, explain_unclear_number, numbers_in
from wordkin.semantics.grammars.options import GrammarPredictOptions, ParseOutputOptions
from wordkin.semantics.grammars.sentences import SentenceOrFile, checked_words, read_sentences
from wordkin.semantics.grammars.writing import write_parses
from wordkin.semantics.syntax import errors_located_at
from wordkin.text.options import WordOptions

MOST_WORDS = 5000


class Grammar:
    """A context-free, tree-adjoining or combinatory categorial grammar, as `read_grammar` gives it.

    Attributes:
        start: The category of a whole sentence, such as S.
        words: The set of all the grammar's words, in NFC.
        has_meanings: Whether the rules build meanings, and not only trees.
        is_weighted: Whether the rules have probabilities.
    """

    def __init__(self, formalism: Formalism) -> None:
        self._formalism = formalism
        self.start, self.words, self.has_meanings = formalism.start, formalism.words, formalism.has_meanings
        self.is_weighted = formalism.is_weighted

    def __repr__(self) -> str:
        meanings = "with meanings" if self.has_meanings else "without meanings"
        return f"<Grammar: {self._formalism.name}, {plural(len(self.words), 'word')}, {meanings}>"

    def parse(self, words: Sequence[str]) -> Forest:
        """Find all the parses of one sentence.

        Args:
            words: The sentence. Its words are compared in NFC, and trees keep them as they are given.

        Returns:
            The parses, packed. The forest is false if there are none, and its `failure` then says why.

        Example:
            >>> wordkin.copy_example_grammars("pond")
            >>> grammar = wordkin.read_grammar("pond/pond.fcfg")
            >>> list(grammar.parse(["Gilly", "swims"]).meanings())
            [read_term('swim(gilly)')]
            >>> grammar.parse(["Gilly", "flies"]).failure
            "the grammar lacks 'flies'."
        """
        words, formalism = checked_words(words), self._formalism
        if len(words) > MOST_WORDS:
            raise InputError(f"the sentence has over {MOST_WORDS:,} words, which is the limit. Split it.")
        in_nfc = [normalize("NFC", word) for word in words]
        numbers = numbers_in(in_nfc) if NUMBER_WORD in self.words else {}
        pairs = zip(words, in_nfc, strict=True)
        if unknown := {word: None for word, own in pairs if own not in self.words and own not in numbers}:
            failure = explain_unclear_number(unknown, self.words) or explain_unknown_words(
                formalism, [*unknown]
            )
            return Forest(formalism, [], failure=failure)
        if numbers:
            formalism = formalism.with_numbers(in_nfc, numbers)
        chart = formalism.chart(in_nfc)
        if not chart.roots:
            return Forest(formalism, [], failure=explain_partial_parse(formalism, chart, words))
        return Forest(formalism, chart.roots, leaves=words if words != in_nfc else ())

    @overload
    def predict(
        self, sentences: Iterable[Sequence[str]], output: None = None, **options: Unpack[WordOptions]
    ) -> list[Forest]: ...

    @overload
    def predict(
        self,
        sentences: FilePath | Iterable[SentenceOrFile],
        output: FilePath,
        **options: Unpack[GrammarPredictOptions],
    ) -> int: ...

    @with_options
    def predict(
        self,
        sentences: FilePath | Iterable[SentenceOrFile],
        output: FilePath | None = None,
        **options: Unpack[GrammarPredictOptions],
    ) -> list[Forest] | int:
        """Parse many sentences, and either return their forests or write what `wordkin meaning parse` does.

        By default, the output has each sentence's distinct meanings, or its trees if the grammar has no
        meanings. Of the options, only `lowercase`, `tokenize` and `tokenizer` apply to forests. In Python,
        `model` may also be a `World`.

        Args:
            sentences: Sentences, each a list of words. With an output, it may also be a file with a sentence
                on each line, or a list of files.
            output: The file to write, or `"-"` for standard output.
            **options: The keywords of `GrammarPredictOptions`.

        Returns:
            A `Forest` for each sentence, in order. With an output, the number of sentences that had a parse.

        Example:
            >>> wordkin.copy_example_grammars("pond")
            >>> grammar = wordkin.read_grammar("pond/pond.fcfg")
            >>> sentences = [["who", "swims"], ["who", "swim"]]
            >>> [forest.count for forest in grammar.predict(sentences)]
            [1, 0]
            >>> grammar.predict(sentences, "answers.txt", model="pond/pond.val")
            1
        """
        if not (is_path(sentences) or isinstance(sentences, Iterable)):
            raise InputError(f"Give a list of sentences or of files, not {excerpt(str(sentences))}.")
        sources = as_list(sentences)
        if output is not None:
            return write_parses(self, sources, output, options).parsed
        _check_no_output_is_needed(sources, options)
        forests = []
        for where, words in read_sentences(sources, options):
            with errors_located_at(where):
                forests.append(self.parse(words))
        return forests


def _check_no_output_is_needed(sources: Sequence[SentenceOrFile], options: GrammarPredictOptions) -> None:
    """Refuse files, and options about what to write, in a call that is to return forests."""
    for source in sources:
        if is_path(source):
            raise InputError(
                f"Expected a sentence as a list of words, found {excerpt(str(source))}. "
                "Give [line.split() for line in lines], or give `output` too if this is a file."
            )
    if names := changed(ParseOutputOptions, options):
        raise InputError(f"`{names[0]}` says what to write, so it needs `output`.")

"""Parsing many sentences, and writing each one's meanings, answers, trees or number of parses."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar
from unicodedata import normalize

from wordkin.core.errors import InputError, excerpt, printable, suspicion
from wordkin.core.options import declarations_in, select
from wordkin.core.pictures import PICTURE_FORMATS, chosen_format, writing_results
from wordkin.core.progress import log, plural
from wordkin.core.reading import FilePath
from wordkin.core.writing import check_destination
from wordkin.formats.inputs import is_path, paths_of
from wordkin.semantics.grammars.forest import Forest
from wordkin.semantics.grammars.options import GrammarPredictOptions, ParseOutputOptions
from wordkin.semantics.grammars.sentences import LocatedSentence, SentenceOrFile, read_sentences
from wordkin.semantics.grammars.storage import CooperStore, FaultyStore, StoreError
from wordkin.semantics.grammars.trees import Meaning, Tree, finite_or_none, probability_text, text_of
from wordkin.semantics.logic.nodes import name, names_in
from wordkin.semantics.logic.terms import Term
from wordkin.semantics.syntax import errors_located_at
from wordkin.semantics.worlds.answers import Answer, answer_in_one_line, sorted_answer
from wordkin.semantics.worlds.options import WorldOptions
from wordkin.semantics.worlds.queries import PresuppositionError
from wordkin.semantics.worlds.reading import files_of_world, read_world
from wordkin.semantics.worlds.world import World
from wordkin.text.learned_tokenizer import tokenizer_files

Result = TypeVar("Result")

_DEFAULT_LIMIT = 10_000
_DEFAULT_LIMIT_OF_INFINITE = 10
"""Each time round a cycle makes a tree deeper, so a long list of them would take very long to write."""

_is_unfilled_variable = re.compile(r"\?v\d+").fullmatch


class SentenceParser(Protocol):
    """The part of `Grammar` that is needed here."""

    has_meanings: bool
    is_weighted: bool

    def parse(self, words: Sequence[str]) -> Forest: ...


class ParseTotals(NamedTuple):
    """How many sentences had a parse, and how many with words in them had none."""

    parsed: int
    failed: int


def check_output_options(options: GrammarPredictOptions, grammar: SentenceParser) -> None:
    """Refuse options that contradict each other, or that ask for what the grammar cannot give."""
    declarations_in(ParseOutputOptions)["limit"].check(options["limit"])
    if options["count"] and (options["trees"] or options["model"]):
        raise InputError("`count` gives only numbers, so drop `trees` and `model`.")
    if options["model"] and not grammar.has_meanings:
        raise InputError("The grammar gives no meanings to check, so drop `model`.")


def files_of_model(options: GrammarPredictOptions) -> list[FilePath]:
    """List the files that will be read for `model`."""
    model = options["model"]
    if not model or isinstance(model, World):
        return []
    if not is_path(model):
        raise InputError(f"`model` must be a World or a path, but is {excerpt(str(model))}.")
    return files_of_world(model)


def write_parses(
    grammar: SentenceParser,
    sources: Sequence[SentenceOrFile],
    output: FilePath,
    options: GrammarPredictOptions,
) -> ParseTotals:
    """Parse sentences, and the lines of files, and write the results in their order."""
    check_output_options(options, grammar)
    check_destination(
        output, [*paths_of(filter(is_path, sources)), *files_of_model(options), *tokenizer_files(options)]
    )
    world = _world_of(options)
    file_format = chosen_format(options, output, not_drawn=["count", "json"])
    if is_drawn := file_format in PICTURE_FORMATS:
        options = {**options, "trees": True, "unicode": True}
    has_blank_lines = not (options["count"] or options["json"] or is_drawn)
    parsed = failed = 0
    with writing_results(output, file_format, "Derivations") as write:
        for number, sentence in enumerate(read_sentences(sources, options)):
            if has_blank_lines and number > 0:
                write(b"\n")
            with errors_located_at(sentence.where):
                forest = grammar.parse(sentence.words)
                if forest:
                    parsed += 1
                elif sentence.words:
                    failed += 1
                    notify = log.info if options["count"] else log.warning
                    notify(f"{sentence.where}: no parse: {forest.failure}")
                report = _SentenceReport(sentence, forest, grammar, world, options)
                lines = (f"{line}\n".encode() for line in report.lines())
                for each in report.pictured() if is_drawn else lines:
                    write(each)
    return ParseTotals(parsed, failed)


def _world_of(options: GrammarPredictOptions) -> World | None:
    model = options["model"]
    if isinstance(model, World):
        return model
    return read_world(model, **select(WorldOptions, options)) if model else None


class _SentenceReport(NamedTuple):
    """A report is all that is written for one sentence."""

    sentence: LocatedSentence
    forest: Forest
    grammar: SentenceParser
    world: World | None
    options: GrammarPredictOptions

    def lines(self) -> Iterator[str]:
        if self.options["json"]:
            yield self._json()
        elif self.options["count"]:
            yield str(self.forest.count)
        elif self.options["trees"]:
            yield from self._derivation_lines()
        elif self.grammar.has_meanings:
            yield from self._meaning_lines()
        else:
            for tree in self._trees():
                text = printable(str(tree))
                yield text if tree.log10 is None else f"{text}\t{probability_text(tree.log10)}"

    def _count(self) -> int | None:
        """Count the parses. None stands for infinitely many, which only a weighted grammar may have."""
        return None if self._is_endless() else self.forest.count

    def _is_endless(self) -> bool:
        return self.grammar.is_weighted and self.forest.is_infinite

    def pictured(self) -> Iterator[Tree | str | list[str]]:
        """Yield the sentence, and then the trees to draw among their captions."""
        if self.sentence.words:
            yield list(self.sentence.words)
            if not self.forest:
                yield f"no parse: {self.forest.failure}"
        for each in self._derivations():
            yield each.removeprefix("# ") if isinstance(each, str) else each

    def _derivation_lines(self) -> Iterator[str]:
        for each in self._derivations():
            if isinstance(each, Tree):
                yield from map(printable, each.lines(self.options["unicode"]))
            else:
                yield each

    def _derivations(self) -> Iterator[Tree | str]:
        """Yield each tree, among lines of comment."""
        count = self._count()
        if self.forest and self.grammar.is_weighted:
            yield f"# total probability: {probability_text(self.forest.total_log10)}"
        for number, tree in enumerate(self._trees(), start=1):
            yield f"# parse {number} of {count or 'infinitely many'}"
            yield tree
            if isinstance(tree.meaning, CooperStore):
                for reading in self._up_to_limit(tree.meaning.readings(), "reading"):
                    yield f"# reading: {printable(reading.text(self.options['unicode']))}"
                    yield from self._answer_lines(reading)
            elif isinstance(tree.meaning, FaultyStore):
                log.warning(f"{self.sentence.where}: {tree.meaning.fault}")
            else:
                yield from self._answer_lines(tree.meaning)

    def _answer_lines(self, meaning: Meaning | None) -> Iterator[str]:
        if self.world and meaning is not None:
            yield f"# answer: {answer_in_one_line(self._answer(self.world, meaning))}"

    def _meaning_lines(self) -> Iterator[str]:
        for meaning in self._meanings():
            text = printable(text_of(meaning, self.options["unicode"]))
            yield f"{text}\t{answer_in_one_line(self._answer(self.world, meaning))}" if self.world else text

    def _answer(self, world: World, meaning: Meaning) -> Answer | None:
        """Check a meaning. One whose presupposition fails has no answer, and the run goes on."""
        try:
            return _answer(world, meaning)
        except PresuppositionError as error:
            log.warning(f"{self.sentence.where}: no answer: {error}")
            return None

    def _json(self) -> str:
        forest, unicode = self.forest, self.options["unicode"]
        fields: dict[str, object] = {
            "words": self.sentence.words,
            "count": self._count(),
            "failure": forest.failure,
        }
        if self.grammar.is_weighted:
            fields["log10"] = finite_or_none(forest.log10)
            fields["total_log10"] = finite_or_none(forest.total_log10)
        if self.options["count"]:
            return json.dumps(fields, ensure_ascii=False)
        meanings = list(self._meanings()) if self.grammar.has_meanings else []
        fields["meanings"] = [text_of(meaning, unicode) for meaning in meanings]
        if self.world:
            fields["answers"] = [sorted_answer(self._answer(self.world, meaning)) for meaning in meanings]
        text = json.dumps(fields, ensure_ascii=False)
        if self.grammar.has_meanings and not self.options["trees"]:
            return text
        # Trees may be too deep for the json module, so they are spliced in as text.
        trees = ", ".join(tree.json(unicode) for tree in self._trees())
        return f'{text.removesuffix("}")}, "trees": [{trees}]}}'

    def _trees(self) -> Iterator[Tree]:
        return self._up_to_limit(self.forest.trees(), "tree")

    def _meanings(self) -> Iterator[Meaning]:
        meaning = None
        try:
            for meaning in self._up_to_limit(self.forest.meanings(), "meaning"):
                if _lacks_a_part(meaning):
                    self._refuse_or_warn("a phrase has no meaning, so ? stands for it")
                yield meaning
        except StoreError as error:
            if not self.options["trees"]:
                raise InputError(f"{error} Find the rule with `trees=True`.") from None
            log.warning(f"{self.sentence.where}: {error}")
            return
        if self.forest and meaning is None:
            self._refuse_or_warn("it parses, but its top rule gives no meaning")

    def _refuse_or_warn(self, cause: str) -> None:
        """Refuse a missing meaning. With `trees`, which is how to find the faulty rule, the run goes on."""
        if not (self.options["as_is"] or self.options["trees"]):
            raise suspicion(cause, "Find the rule with `trees=True`")
        log.warning(f"{self.sentence.where}: {cause}.")

    def _up_to_limit(self, results: Iterator[Result], noun: str) -> Iterator[Result]:
        limit = self.options["limit"]
        if limit is None:
            limit = _DEFAULT_LIMIT_OF_INFINITE if self._is_endless() else _DEFAULT_LIMIT
        yield from islice(results, min(limit, sys.maxsize))
        if self.options["limit"] and self.grammar.is_weighted:
            return  # The user asked for the best few, and has them.
        if next(results, None) is not None:
            log.warning(f"{self.sentence.where}: it has over {plural(limit, noun)}. Raise `limit` for more.")


def _lacks_a_part(meaning: Meaning) -> bool:
    """Tell whether a meaning has a name such as ?v1, which stands for a phrase that gave none."""
    parts = names_in(meaning.root) if isinstance(meaning, Term) else meaning.split()
    return any(map(_is_unfilled_variable, parts))


def _answer(world: World, meaning: Meaning) -> Answer:
    """Check a meaning in a model. One that is text must be the bare name of a relation."""
    if isinstance(meaning, Term):
        return world.check(meaning)
    if all(meaning != normalize("NFC", relation) for relation in world.relations):
        raise InputError(f"its meaning, {excerpt(meaning)}, is text. To check it, write terms in <>.")
    return world.check(Term(name(meaning)))

"""What `meaning parse` reads and prints for each sentence."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from wordkin.cli.console import printable
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.progress import log
from wordkin.core.reading import Encoding, display_name
from wordkin.core.writing import writing
from wordkin.formats.inputs import read_chunks
from wordkin.formats.plain_text import require_plain_text
from wordkin.semantics.grammars.forest import Forest
from wordkin.semantics.grammars.grammar import Grammar
from wordkin.semantics.grammars.trees import Meaning, text_of
from wordkin.semantics.logic.terms import Term, name, names_in
from wordkin.semantics.syntax import blamed_on
from wordkin.semantics.worlds.world import Answer, World
from wordkin.text.tokenizing import TextSettings

Item = TypeVar("Item")


class Options(NamedTuple):
    only_count: bool
    trees: bool
    as_json: bool
    unicode: bool
    limit: int
    as_is: bool


class Sentence(NamedTuple):
    where: str
    words: list[str]


def sentences_of(
    given: Sequence[str], files: Sequence[str], encoding: str, settings: TextSettings, as_is: bool
) -> Iterator[Sentence]:
    lines = [(f"sentence {number}", line) for number, line in enumerate(given, start=1)]
    for file in files:
        text = b"".join(read_chunks(file, Encoding(encoding, counts_lines=True)))
        if not as_is:
            require_plain_text(display_name(file), text)
        rows = enumerate(text.decode().split("\n")[:-1], start=1)
        lines += [(f"{display_name(file)}:{number}", line) for number, line in rows]
    for where, line in lines:
        tokens = (token.decode(errors="replace") for token in line.encode(errors="replace").split())
        yield Sentence(where, [word for token in tokens for word in settings.apply(token)])


def plain_answer(answer: Answer) -> bool | list[Any]:
    return answer if isinstance(answer, bool) else sorted(answer)


def answer_lines(answer: Answer) -> list[str]:
    if isinstance(rows := plain_answer(answer), bool):
        return [json.dumps(rows)]
    return ["\t".join(map(printable, [row] if isinstance(row, str) else row)) for row in rows]


def _in_one_line(answer: Answer) -> str:
    """As in a .val file."""
    if isinstance(rows := plain_answer(answer), bool):
        return json.dumps(rows)
    members = (row if isinstance(row, str) else f"({', '.join(row)})" for row in rows)
    return printable(f"{{{', '.join(members)}}}")


def _has_hole(meaning: Meaning) -> bool:
    parts = names_in(meaning) if isinstance(meaning, Term) else meaning.split()
    return any(re.fullmatch(r"\?v\d+", part) for part in parts)


class Reporter:
    def __init__(self, grammar: Grammar, world: World | None, options: Options) -> None:
        self._grammar, self._world, self._options = grammar, world, options
        self.successes = self.failures = 0

    def write(self, sentences: Iterable[Sentence], output: str) -> None:
        """As text, a blank line separates sentences."""
        is_spaced = not (self._options.only_count or self._options.as_json)
        with writing(output) as write:
            for number, sentence in enumerate(sentences):
                with blamed_on(sentence.where):
                    write(b"\n" * (is_spaced and number > 0))
                    for line in self._lines(sentence):
                        write(f"{line}\n".encode())

    def _lines(self, sentence: Sentence) -> Iterator[str]:
        forest, options = self._grammar.parse(sentence.words), self._options
        self.successes += bool(forest)
        if not forest and sentence.words:
            self.failures += 1
            (log.info if options.only_count else log.warning)(f"{sentence.where}: no parse: {forest.failure}")
        if options.as_json:
            yield self._as_json(forest, sentence)
        elif options.only_count:
            yield str(forest.count)
        elif options.trees:
            for number, tree in enumerate(self._first(forest.trees(), sentence, "trees"), start=1):
                yield f"# parse {number} of {forest.count}"
                yield from map(printable, tree.lines(options.unicode))
                if self._world and tree.meaning is not None:
                    yield f"# answer: {_in_one_line(self._answer(self._world, tree.meaning))}"
        elif self._grammar.has_meanings:
            for meaning in self._meanings(forest, sentence):
                answer = [_in_one_line(self._answer(self._world, meaning))] if self._world else []
                yield "\t".join([printable(text_of(meaning, options.unicode)), *answer])
        else:
            yield from (printable(str(tree)) for tree in self._first(forest.trees(), sentence, "trees"))

    def _as_json(self, forest: Forest, sentence: Sentence) -> str:
        options = self._options
        fields: dict[str, object] = {
            "words": sentence.words,
            "count": forest.count,
            "failure": forest.failure,
        }
        if not options.only_count:
            meanings = list(self._meanings(forest, sentence)) if self._grammar.has_meanings else []
            fields["meanings"] = [text_of(meaning, options.unicode) for meaning in meanings]
            if self._world:
                fields["answers"] = [plain_answer(self._answer(self._world, each)) for each in meanings]
        text = json.dumps(fields, ensure_ascii=False)
        if options.only_count or (self._grammar.has_meanings and not options.trees):
            return text
        trees = (tree.json(options.unicode) for tree in self._first(forest.trees(), sentence, "trees"))
        return f'{text[:-1]}, "trees": [{", ".join(trees)}]}}'

    def _meanings(self, forest: Forest, sentence: Sentence) -> Iterator[Meaning]:
        meaning = None
        for meaning in self._first(forest.meanings(), sentence, "meanings"):
            if _has_hole(meaning):
                self._lack_of_meaning(sentence, "a phrase has no meaning, so ? stands for it")
            yield meaning
        if forest and meaning is None:
            self._lack_of_meaning(sentence, "it parses, but its top rule gives no meaning")

    def _lack_of_meaning(self, sentence: Sentence, cause: str) -> None:
        """With --trees, which is how to find the faulty rule, the run goes on."""
        if not (self._options.as_is or self._options.trees):
            raise suspicion(cause, "Find the rule with --trees")
        log.warning(f"{sentence.where}: {cause}.")

    def _first(self, items: Iterator[Item], sentence: Sentence, noun: str) -> Iterator[Item]:
        yield from islice(items, min(self._options.limit, sys.maxsize))
        if next(items, None) is not None:
            log.warning(
                f"{sentence.where}: it has over {self._options.limit:,} {noun}. Raise --limit for more."
            )

    @staticmethod
    def _answer(world: World, meaning: Meaning) -> Answer:
        if isinstance(meaning, str) and all(meaning != normalize("NFC", key) for key in world.relations):
            raise InputError(f"its meaning, {excerpt(meaning)}, is text. To check it, write terms in <>.")
        return world.check(name(meaning) if isinstance(meaning, str) else meaning)

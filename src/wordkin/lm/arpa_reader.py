"""Reading the ARPA files of KenLM, SRILM, IRSTLM and others."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Ints, UInt32s
from wordkin.core.errors import InputError, excerpt
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.reading import Encoding, Source, utf8_blocks
from wordkin.counting.bigrams import pack
from wordkin.counting.inputs import CHUNK_BYTES
from wordkin.formats.inputs import in_chunks, whole_lines
from wordkin.kernels.children import Children, find
from wordkin.lm.arpa_rows import UNKNOWN_TYPES_COMMENT, ArpaNumbers, BadArpaRowError, split_rows
from wordkin.lm.components import Component, word_view
from wordkin.lm.mixture import Mixture
from wordkin.lm.options import MAX_ORDER
from wordkin.lm.symbols import BOUNDARY, MARKERS, NAMES, UNKNOWN, numbering
from wordkin.lm.trie import TrieBuilder
from wordkin.text.tokenizing import TextSettings
from wordkin.text.vocabulary import LINE_END, Vocabulary

_find_headings = re.compile(rb"\\(?:data\\|[0-9]+-grams:|end\\)(?=[ \t]*\n)").finditer
_match_size = re.compile(rb"\s*ngram\s+([0-9]{1,9})\s*=\s*([0-9]{1,18})\s*").fullmatch
_match_unknown_types = re.compile(re.escape(UNKNOWN_TYPES_COMMENT) + rb"([1-9][0-9]{0,8})\b").match
_INSIDE_WORDS = bytes.maketrans(b"\v\f", b"\x1c\x1d")
"""lmplz keeps these characters in words. We split at them, so they are swapped for others that we keep."""
_MISSING_UNK_SCORE = -100
"""This is the score of an unknown word if the file has no <unk>, as in KenLM."""


def parse_arpa(
    source: Source, encoding: Encoding, progress: OnProgress = ignore_progress, unigrams_only: bool = False
) -> Mixture:
    """Read an ARPA file, or only its start, as a mixture of one model of words."""
    file = _ArpaFile(source, encoding)
    unknown_types = _read_preamble(file)
    sizes = _read_header(file)
    model = _ArpaLevels(file)
    for length, size in enumerate(sizes, start=1):
        file.expect(f"\\{length}-grams:")
        heading, parts, rows = file.line, [], 0
        for words, numbers in _read_rows(file, model.vocabulary, length):
            parts.append(model.entries(words, numbers))
            rows += len(words)
            done = (sum(sizes[: length - 1]) + rows) / max(sum(sizes), 1)
            progress(Progress("Reading the model", min(done, 1), f"{length}-grams"))
        if rows != size:
            fault = f"the header promises {plural(size, f'{length}-gram')}, but {rows:,} follow"
            raise file.error(heading, f"{fault}. Copy the file again if it is cut short, or mend the header.")
        model.add_level(parts)
        if unigrams_only:
            return model.finished(unknown_types)
    file.expect("\\end\\")
    return model.finished(unknown_types)


class _ArpaBlock(NamedTuple):
    """A heading, or some of the whole lines under one, with the number of its first line."""

    line: int
    text: bytes
    is_heading: bool


class _ArpaFile:
    """An open ARPA file, which is read as headings and the blocks of whole lines between them."""

    def __init__(self, source: Source, encoding: Encoding) -> None:
        self.name, self.line = source.name, 1
        self._blocks = _blocks(whole_lines(in_chunks(utf8_blocks(source, encoding), CHUNK_BYTES)))
        self.heading = ""

    def body(self) -> Iterator[_ArpaBlock]:
        """Yield the blocks up to the next heading, which then becomes `heading`."""
        self.heading = ""
        for block in self._blocks:
            self.line = block.line
            if block.is_heading:
                self.heading = block.text.decode()
                return
            yield block

    def expect(self, heading: str) -> None:
        if self.heading != heading:
            found = self.heading or "the end of the file"
            raise self.error(self.line, f"expected {heading} but found {found}. Copy the file again.")

    def error(self, line: int, fault: str) -> InputError:
        return InputError(f"{self.name}:{line}: {fault}")


def _blocks(chunks: Iterator[bytes]) -> Iterator[_ArpaBlock]:
    line = 1
    for chunk in chunks:
        start = 0
        for heading in _find_headings(chunk):
            if not chunk[chunk.rfind(b"\n", 0, heading.start()) + 1 : heading.start()].strip():
                yield _ArpaBlock(line, chunk[start : heading.start()], is_heading=False)
                line, start = line + chunk.count(b"\n", start, heading.start()), heading.end()
                yield _ArpaBlock(line, heading[0], is_heading=True)
        yield _ArpaBlock(line, chunk[start:], is_heading=False)
        line += chunk.count(b"\n", start)


def _read_preamble(file: _ArpaFile) -> int:
    """Pass over the comments before the header, and return how many words they say that <unk> stands for."""
    unknown_types = 1
    while file.heading != "\\data\\":  # Sphinx's comments describe the format, so they have headings too.
        for block in file.body():
            if block.line == 1 and block.text.startswith((b"iARPA", b"qARPA")):
                raise file.error(1, "this is IRSTLM's own format. Convert it with compile-lm --text yes.")
            if block.line == 1 and (comment := _match_unknown_types(block.text)):
                unknown_types = int(comment[1])
        if not file.heading:
            raise InputError(
                f"{file.name}: this is not a language model. Give one from 'wordkin lm train', or an ARPA "
                "file, which has a line \\data\\."
            )
    return unknown_types


def _read_header(file: _ArpaFile) -> list[int]:
    """Read how many n-grams the file promises for each order."""
    sizes: list[int] = []
    for block in file.body():
        for line, text in enumerate(block.text.split(b"\n"), start=block.line):
            if (size := _match_size(text)) and int(size[1]) == len(sizes) + 1:
                sizes.append(int(size[2]))
            elif text.strip():
                expected = f"'ngram {len(sizes) + 1}=COUNT' or \\1-grams:"
                raise file.error(line, f"expected {expected} but found {excerpt(text.decode())}. Mend it.")
    if not 1 <= len(sizes) <= MAX_ORDER:
        raise file.error(file.line, f"the header lists {len(sizes)} orders. Expected 1 to {MAX_ORDER}.")
    return sizes


def _read_rows(file: _ArpaFile, vocabulary: Vocabulary, length: int) -> Iterator[tuple[UInt32s, ArpaNumbers]]:
    """For each block of a section, yield the numbered words of its rows, and their log probabilities."""
    for block in file.body():
        try:
            rows, text = split_rows(block.text.translate(_INSIDE_WORDS), length)
        except BadArpaRowError as bad:
            found = excerpt(block.text.split(b"\n")[bad.line].decode())
            expected = f"a log10 probability of 0 or less, {plural(length, 'word')} and perhaps a back-off"
            raise file.error(block.line + bad.line, f"expected {expected}, found {found}. Mend it.") from None
        words = vocabulary.encode(text)
        yield words[words != LINE_END].reshape(-1, length), rows._replace(lines=rows.lines + block.line)


class _ArpaEntries(NamedTuple):
    """Rows of one order, each with a key that sorts it into its place in the trie."""

    keys: Ints
    """A key packs the context's number in its level with the last symbol. A unigram's key is its word."""
    lines: Ints
    log_probs: Float32s
    backoffs: Float32s


class _ArpaLevels:
    """The trie of an ARPA file, which grows by a level as each section is read."""

    def __init__(self, file: _ArpaFile) -> None:
        self.vocabulary = Vocabulary()
        self._file, self._builder = file, TrieBuilder(is_shared=True)
        self._levels: list[Children] = []
        """Children are numbered from 1 within each level, as `find` wants them."""
        self._backoffs = np.zeros(1, np.float32)
        self._repeats: list[int] = []
        """The rows on these lines repeat an n-gram."""

    def entries(self, words: UInt32s, rows: ArpaNumbers) -> _ArpaEntries:
        """Look up the context of each row of the next level, and make the row's key."""
        if not self._levels:
            return _ArpaEntries(words[:, 0].astype(np.int64), *rows)
        self._refuse(words.max(axis=1) >= len(self._symbol_of), rows.lines, "has a word with no unigram")
        # No sentence reaches an n-gram that has <s> after its start or </s> before its end.
        is_used = (words[:, 1:] != self._start).all(axis=1) & (words[:, :-1] != self._end).all(axis=1)
        symbols, (lines, log_probs, backoffs) = self._symbol_of[words[is_used]], (a[is_used] for a in rows)
        contexts = symbols[:, 0] + np.uint32(1)
        for place, level in enumerate(self._levels[1:], start=1):
            contexts = find(level, contexts - np.uint32(1), symbols[:, place].copy())
            self._refuse(contexts == 0, lines, f"starts with a {place + 1}-gram that is not listed")
        return _ArpaEntries(pack(contexts.astype(np.int64) - 1, symbols[:, -1]), lines, log_probs, backoffs)

    def add_level(self, parts: list[_ArpaEntries]) -> None:
        """Sort the entries of a whole section into the trie. A repeated n-gram keeps its first row."""
        entries = _ArpaEntries(*map(np.concatenate, zip(*parts, strict=True)))
        parts.clear()
        order = entries.keys.argsort(kind="stable")
        keys = entries.keys[order]
        if len(repeats := np.flatnonzero(keys[1:] == keys[:-1]) + 1):
            self._repeats += entries.lines[order[repeats]].tolist()
            order, keys = np.delete(order, repeats), np.delete(keys, repeats)
        log_probs, backoffs = entries.log_probs[order], entries.backoffs[order]
        if not self._levels:
            log_probs, backoffs = self._number_words(log_probs, backoffs)
            keys = np.arange(len(log_probs))
        sizes = np.bincount(keys >> 32, minlength=len(self._backoffs))
        level = Children(np.append(0, sizes.cumsum()).astype(np.uint32), keys.astype(np.uint32))
        self._builder.add_events(level, log_probs, self._backoffs)
        self._levels.append(Children(level.starts + np.uint32(1), np.append(np.uint32(0), level.symbols)))
        self._backoffs = backoffs

    def finished(self, unknown_types: int) -> Mixture:
        """Make the model, and give <unk> back the probability of all the words that it stands for."""
        self._levels.clear()
        if self._repeats:
            log.warning(
                f"{self._file.name}:{min(self._repeats)}: this n-gram is listed again. Each keeps its first "
                f"row, as in KenLM, which leaves out {plural(len(self._repeats), 'row')}."
            )
        size, ngrams = len(self._names), self._builder.finished()
        if unknown_types > 1:
            events = np.flatnonzero(ngrams.events.symbols == UNKNOWN)
            ngrams.log_probs[events] = np.minimum(ngrams.log_probs[events] + math.log10(unknown_types), 0)
        component = Component("words", word_view(size), np.zeros(size, np.float32), ngrams)
        return Mixture(self._names, TextSettings(), [component], np.ones(1), unknown_types)

    def _number_words(self, listed_probs: Float32s, listed_backoffs: Float32s) -> tuple[Float32s, Float32s]:
        """Give each unigram a symbol, and return the probabilities and back-offs in the symbols' order."""
        words = self.vocabulary.words()
        if "<s>" not in words or "</s>" not in words:
            raise InputError(f"{self._file.name}: it must have <s> and </s>. Train it on whole sentences.")
        if "<unk>" in words and "<UNK>" in words:  # The second was then a word, which we cannot reach.
            words[words.index("<UNK>")] = "<UNK>\x1c"
        self._start, self._end = words.index("<s>") + 1, words.index("</s>") + 1
        self._names = (*NAMES, *(word for word in words if word not in MARKERS))
        symbols = np.array(list(map(numbering(self._names).__getitem__, words)), np.uint32)
        self._symbol_of = np.append(np.uint32(BOUNDARY), symbols)
        if UNKNOWN not in symbols:
            log.warning(f"{self._file.name}: it has no <unk>, so unknown words score {_MISSING_UNK_SCORE}.")
        log_probs = np.full(len(self._names), _MISSING_UNK_SCORE, np.float32)
        backoffs = np.zeros_like(log_probs)
        log_probs[symbols], backoffs[symbols] = listed_probs, listed_backoffs
        log_probs[BOUNDARY] = listed_probs[self._end - 1]
        backoffs[BOUNDARY] = listed_backoffs[self._start - 1]
        return log_probs, backoffs

    def _refuse(self, is_bad: Bools, lines: Ints, fault: str) -> None:
        if is_bad.any():
            raise self._file.error(lines[is_bad].min(), f"this n-gram {fault}. Mend it, or train again.")

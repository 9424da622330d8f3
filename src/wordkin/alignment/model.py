"""`Aligner`: what users hold."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Final, NamedTuple

import numpy as np

from wordkin.alignment.batches import Skipped, batches_of
from wordkin.alignment.bitext import Bitext, files_of, first_sentences, read_lines, with_links
from wordkin.alignment.bracketing import LONGEST_BRACKETED
from wordkin.alignment.decoding import Alignment, Decoder, Decoding
from wordkin.alignment.link_checks import SAMPLE_PAIRS
from wordkin.alignment.link_formats import GivenLinks, Link, Links, Numbering
from wordkin.alignment.links import AlignmentScores, compare
from wordkin.alignment.mismatches import require_suitable
from wordkin.alignment.model_file import FORMAT, parameters_from, write_parameters
from wordkin.alignment.pairs import Lines, Pairs, pairs_in
from wordkin.alignment.parameters import Parameters
from wordkin.core.archive import Archive, read_model_file
from wordkin.core.arrays import Float32s
from wordkin.core.errors import require_at_least, require_in_range, require_one_of
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.reading import FilePath, display_name
from wordkin.core.threads import Workers


class Translation(NamedTuple):
    word: str
    translation: str
    probability: float


class Aligner:
    """Made by `train_aligner` or `load`."""

    def __init__(self, parameters: Parameters, log_likelihoods: Sequence[Sequence[float]] = ()) -> None:
        self._parameters = parameters
        self.model: Final = parameters.model
        self.log_likelihoods: Final = log_likelihoods
        """Of both directions before each pass of training. It is empty for a model from a file."""

    def __repr__(self) -> str:
        source, target = (len(side.language.words) for side in self._parameters.sides)
        return f"<Aligner: {self.model} between {source:,} and {target:,} words>"

    def align(
        self,
        source: Sequence[str],
        target: Sequence[str],
        *,
        decode: Decoding = "posterior",
        threshold: float | None = None,
    ) -> list[Link]:
        (alignment,) = self.predict([(source, target)], decode=decode, threshold=threshold, threads=1)
        return alignment.links

    def posteriors(self, source: Sequence[str], target: Sequence[str]) -> Float32s:
        """The probability of a link, with a row for each source word and a column for each target word."""
        pairs = pairs_in(next(read_lines([(source, target)], "utf-8")))
        (batch,) = batches_of(pairs)
        cells, _ = Decoder(self._parameters, pairs).posteriors(batch)
        shape = len(batch.source), len(batch.target)
        return cells.mean(axis=1).reshape(shape) if batch.cells else np.zeros(shape, np.float32)

    def predict(
        self,
        bitext: Bitext,
        *,
        decode: Decoding = "posterior",
        threshold: float | None = None,
        as_is: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
        progress: OnProgress = ignore_progress,
    ) -> Iterator[Alignment]:
        """Yield an alignment for each pair.

        Unless `as_is`, a file that looks like a mistake is refused, such as raw prose for a model of
        tokenized text.
        """
        require_one_of(Decoding, decode, "--decode")
        require_in_range(threshold or 0, 1, "--threshold")
        skipped, done, too_long = Skipped(), 0, 0
        blocks = read_lines(bitext, encoding, as_is=as_is)
        if files_of(bitext) and not as_is and (first := next(blocks, None)):
            require_suitable(first.name, first_sentences(first), self._parameters)
            blocks = chain([first], blocks)
        with Workers(threads) as workers:
            for lines, pairs, alignments in workers.map(partial(self._of_lines, decode, threshold), blocks):
                skipped.note(lines, pairs)
                done += len(alignments)
                too_long += int(np.count_nonzero(np.maximum(*pairs.lengths) > LONGEST_BRACKETED))
                progress(Progress("Aligning", None, plural(done, "pair")))
                yield from alignments
        skipped.warn()
        if decode == "itg" and too_long:
            log.warning(
                f"{plural(too_long, 'pair')} of over {LONGEST_BRACKETED} words got the ordinary decoder."
            )

    def evaluate(
        self,
        bitext: Bitext,
        gold: GivenLinks | None = None,
        *,
        decode: Decoding = "posterior",
        threshold: float | None = None,
        one_based_gold: bool = False,
        as_is: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
    ) -> AlignmentScores:
        """Score the model's links. Without `gold`, each line of the bitext has its links as a third field."""
        rows = list(with_links(bitext, gold, encoding, Numbering("--one-based-gold", one_based_gold, as_is)))
        pairs = [pair for pair, _ in rows]
        if (files := files_of(bitext)) and not as_is:
            sides = [[pair[side] for pair in pairs[:SAMPLE_PAIRS]] for side in (0, 1)]
            require_suitable(display_name(files[0]), sides, self._parameters)
        alignments = self.predict(pairs, decode=decode, threshold=threshold, threads=threads)
        found = (Links("the model", set(), set(each.links)) for each in alignments)
        return compare(zip(found, (right for _, right in rows), strict=True), as_is)

    def lexicon(
        self, *, reverse: bool = False, top: int = 10, threshold: float = 0.01
    ) -> Iterator[Translation]:
        """Each source or target word's likeliest translations, by their share of its links."""
        require_at_least(1, top, "--top")
        require_in_range(threshold, 1, "--threshold")
        (starts, symbols), counts, *_ = self._parameters.tables[0]
        ends = np.repeat(np.arange(len(starts) - 1), np.diff(starts)), symbols[1:].astype(np.int64)
        words, others = (side.language.words for side in self._parameters.sides[:: -1 if reverse else 1])
        (given, made), own = ends[:: -1 if reverse else 1], counts[1:, -1 if reverse else 0]
        shares = own / np.bincount(given, own)[given].clip(1e-30)
        order = np.flatnonzero(shares >= max(threshold, 1e-30))
        order = order[np.lexsort((-shares[order], given[order]))]
        order = order[np.arange(len(order)) - given[order].searchsorted(given[order]) < top]
        rows = zip(given[order].tolist(), made[order].tolist(), shares[order].tolist(), strict=True)
        return (Translation(words[word - 1], others[other - 1], share) for word, other, share in rows)

    def save(self, path: FilePath) -> None:
        write_parameters(path, self._parameters)

    def _of_lines(
        self, decode: Decoding, threshold: float | None, lines: Lines
    ) -> tuple[Lines, Pairs, list[Alignment]]:
        decoder = Decoder(self._parameters, pairs := pairs_in(lines))
        batches = (decoder.alignments(batch, decode, threshold) for batch in batches_of(pairs))
        return lines, pairs, [alignment for alignments in batches for alignment in alignments]


def read_aligner(path: FilePath) -> Aligner:
    return Aligner(parameters_from(read_model_file(path, FORMAT)))


def aligner_from(archive: Archive) -> Aligner:
    """Make a model from the contents of its file."""
    return Aligner(parameters_from(archive))

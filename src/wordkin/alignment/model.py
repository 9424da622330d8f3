"""The trained aligner that users hold."""

from collections.abc import Iterator, Sequence
from typing import Final, Unpack, overload

import numpy as np

import wordkin
from wordkin.alignment.aligned_pairs import AlignedPair
from wordkin.alignment.batches import batches_of
from wordkin.alignment.bitext import Bitext, check_bitext, files_of, read_blocks, with_links
from wordkin.alignment.decoding import Alignment, LinkDecoder
from wordkin.alignment.evaluation import AlignmentScores, compare_with_gold
from wordkin.alignment.lexicon import Translation, likeliest_translations
from wordkin.alignment.link_checks import SAMPLE_PAIRS
from wordkin.alignment.link_formats import GivenLinks, Link, LinkNumbering, PairLinks
from wordkin.alignment.mismatches import require_suitable
from wordkin.alignment.model_file import FORMAT, parameters_from, write_parameters
from wordkin.alignment.options import (
    AlignerEvaluationOptions,
    AligningOptions,
    LexiconOptions,
    LinkDecodingOptions,
    LinkWritingOptions,
)
from wordkin.alignment.pairs import pairs_in
from wordkin.alignment.parameters import AlignerParameters
from wordkin.alignment.prediction import align_bitext, aligned_blocks, draw_alignments, write_alignments
from wordkin.core.archive import Archive, read_model_file
from wordkin.core.arrays import Float32s
from wordkin.core.options import select, with_options
from wordkin.core.pictures import PICTURE_FORMATS, chosen_format, picture_of
from wordkin.core.reading import FilePath, display_name
from wordkin.core.writing import check_destination, require_output_path
from wordkin.text.learned_tokenizer import tokenizer_files


class Aligner:
    """A model that links the words of a sentence to those of its translation.

    Get one from `train_aligner` or `load`. A link is a pair `(i, j)`: the positions, from 0, of a source
    word and a target word.

    Attributes:
        model: The kind of model, which is `'hmm'`, `'diagonal'` or `'ibm1'`.
        log_likelihoods: For each pass of training, the natural log likelihoods of the forward and the
            reverse direction before that pass. It is empty for a model from a file.
    """

    def __init__(
        self, parameters: AlignerParameters, log_likelihoods: Sequence[Sequence[float]] = ()
    ) -> None:
        self._parameters = parameters
        self.model: Final = parameters.model
        self.log_likelihoods: Final = log_likelihoods

    def __repr__(self) -> str:
        source, target = (len(side.vocabulary.words) for side in self._parameters.sides)
        return f"<Aligner: {self.model} between {source:,} and {target:,} words>"

    @with_options
    def align(
        self, source: Sequence[str], target: Sequence[str], **options: Unpack[LinkDecodingOptions]
    ) -> list[Link]:
        """Link the words of one sentence pair.

        Args:
            source: The words of the source sentence.
            target: The words of its translation.
            **options: The keywords of `LinkDecodingOptions`.

        Returns:
            The links, in order.

        Example:
            >>> pairs = [(["red", "fox"], ["zorro", "rojo"]), (["fox"], ["zorro"]), (["red"], ["rojo"])]
            >>> wordkin.train_aligner(pairs * 5).align(["red", "fox"], ["zorro", "rojo"])
            [(0, 1), (1, 0)]
        """
        on_one_thread = select(AligningOptions, {**options, "threads": 1})
        (alignment,) = align_bitext(self._parameters, [(source, target)], on_one_thread)
        return alignment.links

    def posteriors(self, source: Sequence[str], target: Sequence[str]) -> Float32s:
        """Find the probability of every link that one sentence pair could have.

        Args:
            source: The words of the source sentence.
            target: The words of its translation.

        Returns:
            An array with a row for each source word and a column for each target word. Each probability is
            the mean of the two directions'.

        Example:
            >>> pairs = [(["red", "fox"], ["zorro", "rojo"]), (["fox"], ["zorro"]), (["red"], ["rojo"])]
            >>> wordkin.train_aligner(pairs * 5).posteriors(["red", "fox"], ["zorro", "rojo"]).round()
            array([[0., 1.],
                   [1., 0.]], dtype=float32)
        """
        pairs = pairs_in(next(read_blocks([(source, target)], "utf-8")))
        (batch,) = batches_of(pairs)
        cells, _ = LinkDecoder(self._parameters, pairs).posteriors(batch)
        shape = len(batch.source), len(batch.target)
        return cells.mean(axis=1).reshape(shape) if batch.cells else np.zeros(shape, np.float32)

    @with_options
    def draw(
        self, source: Sequence[str], target: Sequence[str], **options: Unpack[LinkDecodingOptions]
    ) -> "wordkin.Picture":
        """Draw one sentence pair as a grid, shaded by posterior, with a dot on each link.

        Args:
            source: The words of the source sentence.
            target: The words of its translation.
            **options: The keywords of `LinkDecodingOptions`.

        Returns:
            A picture, which shows itself in a notebook.

        Example:
            >>> pairs = [(["red", "fox"], ["zorro", "rojo"]), (["fox"], ["zorro"]), (["red"], ["rojo"])]
            >>> wordkin.train_aligner(pairs * 5).draw(["red", "fox"], ["zorro", "rojo"]).save("fox.svg")
        """
        links, posteriors = self.align(source, target, **options), self.posteriors(source, target)
        picture: wordkin.Picture = picture_of(AlignedPair(source, target, links, posteriors))
        return picture

    @overload
    def predict(self, bitext: Bitext, **options: Unpack[AligningOptions]) -> Iterator[Alignment]: ...

    @overload
    def predict(self, bitext: Bitext, output: FilePath, **options: Unpack[LinkWritingOptions]) -> int: ...

    @with_options
    def predict(
        self, bitext: Bitext, output: FilePath | None = None, **options: Unpack[LinkWritingOptions]
    ) -> Iterator[Alignment] | int:
        """Align each pair of a bitext.

        The bitext is read a block at a time, so it may be of any size. Unless `as_is`, a file that looks
        like a mistake is refused, such as raw prose for a model of tokenized text. The model's own tokenizers
        split only files, so the links of lists count their items.

        Args:
            bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a
                source file and a target file.
            output: Where to write a line of links for each pair, as `wordkin align predict` does.
                `words`, `posteriors` and `scores` apply only to these lines, and `format` draws grids.
            **options: The keywords of `LinkWritingOptions`.

        Returns:
            An iterator of an `Alignment` for each pair, in order. With `output`, the number of pairs.

        Example:
            >>> pairs = [(["red", "fox"], ["zorro", "rojo"]), (["fox"], ["zorro"]), (["red"], ["rojo"])]
            >>> aligner = wordkin.train_aligner(pairs * 5)
            >>> [alignment.links for alignment in aligner.predict(pairs)]
            [[(0, 1), (1, 0)], [(0, 0)], [(0, 0)]]
            >>> aligner.predict("animals-test.bitext", "animals.links")
            4
        """
        if output is not None:
            require_output_path(
                output, "Give the pairs in one list, or call align(source, target) for one pair."
            )
        check_bitext(bitext)
        if output is None:
            return align_bitext(self._parameters, bitext, options)
        check_destination(output, [*files_of(bitext), *tokenizer_files(options)])
        blocks = aligned_blocks(self._parameters, bitext, options)
        if (file_format := chosen_format(options, output)) in PICTURE_FORMATS:
            return draw_alignments(self._parameters, blocks, output, file_format)
        return write_alignments(blocks, output, options)

    @with_options
    def evaluate(
        self, bitext: Bitext, gold: GivenLinks | None = None, **options: Unpack[AlignerEvaluationOptions]
    ) -> AlignmentScores:
        """Compare the model's links with gold ones.

        Gold links count the spaced words of the bitext, so no tokenizer splits it.

        Args:
            bitext: The pairs, in any form that `predict` takes.
            gold: The path of a file of links, or a list of sure links `(i, j)` for each pair. Without it,
                the bitext is a file whose lines have their links as a third field.
            **options: The keywords of `AlignerEvaluationOptions`.

        Returns:
            The alignment error rate, precision and recall.

        Example:
            >>> pairs = [(["red", "fox"], ["zorro", "rojo"]), (["fox"], ["zorro"]), (["red"], ["rojo"])]
            >>> gold = [[(0, 1), (1, 0)], [(0, 0)], [(0, 0)]]
            >>> wordkin.train_aligner(pairs * 5).evaluate(pairs, gold)
            AlignmentScores(aer=0.0, precision=100.0, recall=100.0, pairs=3)
        """
        as_is = options["as_is"]
        numbering = LinkNumbering("one_based_gold", options["one_based_gold"], as_is)
        rows = list(with_links(bitext, gold, options["encoding"], numbering))
        pairs, gold_links = [pair for pair, _ in rows], [links for _, links in rows]
        if (files := files_of(bitext)) and not as_is:
            sample = pairs[:SAMPLE_PAIRS]
            sides = [source for source, _ in sample], [target for _, target in sample]
            require_suitable(display_name(files[0]), sides, self._parameters)
        found = (
            PairLinks("the model", sure=set(), possible=set(alignment.links))
            for alignment in align_bitext(self._parameters, pairs, select(AligningOptions, options))
        )
        return compare_with_gold(zip(found, gold_links, strict=True), as_is)

    @with_options
    def lexicon(self, **options: Unpack[LexiconOptions]) -> Iterator[Translation]:
        """List the likeliest translations of each word.

        Words are spelled as the model compares them: in NFC, and by default in lower case.

        Args:
            **options: The keywords of `LexiconOptions`.

        Returns:
            An iterator of translations, word by word, with each word's likeliest first. The words come by
            the `confidence` of that one, the surest first.

        Example:
            >>> pairs = [(["red", "fox"], ["zorro", "rojo"]), (["fox"], ["zorro"]), (["red"], ["rojo"])]
            >>> aligner = wordkin.train_aligner(pairs * 5)
            >>> sorted((row.word, row.translation, row.occurrences) for row in aligner.lexicon(top=1))
            [('fox', 'zorro', 10), ('red', 'rojo', 10)]
        """
        return likeliest_translations(self._parameters, options)

    def save(self, path: FilePath) -> None:
        """Write the model to one file, which `load` opens.

        Args:
            path: Where to write it. The file holds the vocabularies of both sides.
        """
        write_parameters(path, self._parameters)


def read_aligner(path: FilePath) -> Aligner:
    """Open a saved aligner, and refuse a file of any other kind."""
    return aligner_from(read_model_file(path, FORMAT))


def aligner_from(archive: Archive) -> Aligner:
    """Make a model from the contents of its file."""
    return Aligner(parameters_from(archive))

"""An annotator's segmenter as the `Tokenizer` of other models. `text.learned_tokenizer` imports this."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise

from xxhash import xxh3_128

from wordkin.annotation.segmentation.characters import UNSPACED_SCRIPTS, is_written_in
from wordkin.annotation.segmentation.model import Segmenter, segmenter_from
from wordkin.annotation.tokenizing import sentence_lines, spaced_sentences
from wordkin.core.archive import Archive, Contents, read_archive
from wordkin.core.errors import InputError, excerpt, suspicion
from wordkin.core.reading import FilePath, is_archive, open_source
from wordkin.core.threads import Workers
from wordkin.core.writing import encode_lines
from wordkin.formats.inputs import whole_lines
from wordkin.formats.raw_text import in_batches, joined_starts, pieces_of, segmented_together
from wordkin.formats.unspaced_text import lacks_spaces
from wordkin.text.document import Document
from wordkin.text.learned_tokenizer import SECTION, VERSION_WITH_TOKENIZER, Tokenizer

_LATER_VERSIONS = {"classifier": 4, "tagger": 4}
"""These kinds of file have gone on to a later version, in which their tokenizer is stored as before."""
_LETTERS_TO_JUDGE_BY = 100
"""A shorter text may well be in another script than is usual, as a name or an address is."""
_CURE = "Give an annotator, or the path of one"


class SegmenterTokenizer(Tokenizer):
    """This gives a segmenter its text in pieces and batches, so that memory is bounded and calls are few."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SegmenterTokenizer) and self._digest == other._digest

    def __hash__(self) -> int:
        return self._digest

    def segment(self, text: str, *, line_is_sentence: bool = False) -> Document:
        return self.segmenter.segment(text, line_is_sentence=line_is_sentence)

    def split_prose(self, blocks: Iterable[bytes], threads: int | None) -> Iterator[bytes]:
        pieces = pieces_of(map(bytes.decode, blocks), self.segment)
        with Workers(threads) as workers:
            yield from workers.map(lambda piece: sentence_lines(self.segment(piece.text)), pieces)

    def split_lines(self, chunks: Iterable[bytes], threads: int | None) -> Iterator[bytes]:
        lines = (line for chunk in whole_lines(chunks) for line in chunk.decode().split("\n")[:-1])
        with Workers(threads) as workers:
            for split in workers.map(self.split_texts, in_batches(lines, len)):
                yield encode_lines(f"{line}\n" for line in split)

    def split_texts(self, texts: Sequence[str]) -> list[str]:
        segment, parts = partial(self.segment, line_is_sentence=True), [list[str]() for _ in texts]
        pieces = (
            (own, piece)
            for own, text in zip(parts, texts, strict=True)
            for piece in pieces_of([text], segment)
        )
        for batch in in_batches(pieces, lambda pair: len(pair[1].text)):
            together = [piece for _, piece in batch]
            document = segmented_together(together, segment)
            # A piece has no sentence if it is blank, and several if it has a rare kind of line break.
            sentence_starts = document.located.offsets[document.starts[:-1], 0]
            firsts = sentence_starts.searchsorted(joined_starts(together)).tolist()
            sentences = spaced_sentences(document)
            for (own, _), (first, stop) in zip(batch, pairwise(firsts), strict=True):
                own += sentences[first:stop]
        return list(map(" ".join, parts))

    def suits(self, text: str) -> bool:
        scripts = self.segmenter.unspaced_scripts & UNSPACED_SCRIPTS
        return is_written_in(text, scripts) if scripts else not lacks_spaces(text)

    def require_suitable(self, name: str, text: str, option: str = "tokenizer") -> None:
        if not self.suits(text) and (
            lacks_spaces(text) or sum(map(str.isalpha, text)) >= _LETTERS_TO_JUDGE_BY
        ):
            raise suspicion(
                f"{name}: it is not in the script that the tokenizer learned, so it would be split wrongly",
                f"Name an annotator of its language with `{option}`",
            )

    def contents(self) -> Contents:
        return self.segmenter.contents()

    @cached_property
    def _digest(self) -> int:
        settings, arrays = self.contents()
        digest = xxh3_128(json.dumps(settings, sort_keys=True).encode())
        for key in sorted(arrays):
            digest.update(arrays[key].tobytes())
        return digest.intdigest()


def open_tokenizer(given: object) -> SegmenterTokenizer:
    """Take the tokenizer of an annotator, or of a file."""
    if isinstance(given, str | os.PathLike):
        return _read_tokenizer(given)
    if not isinstance(segmenter := getattr(given, "segmenter", None), Segmenter):
        raise InputError(f"The tokenizer is {excerpt(str(given))}. {_CURE}.")
    return SegmenterTokenizer(segmenter)


def tokenizer_from(section: Archive) -> SegmenterTokenizer:
    """Read and check the section of a file that holds a segmenter."""
    return SegmenterTokenizer(segmenter_from(section))


def _read_tokenizer(path: FilePath) -> SegmenterTokenizer:
    """Read the segmenter of an annotator's file, or the tokenizer that any other file keeps."""
    with open_source(path) as source:
        if not is_archive(source):
            raise InputError(f"{source.name}: this is not an annotator. {_CURE} as the tokenizer.")
        archive = read_archive(source)
    if SECTION in archive.settings:
        latest = _LATER_VERSIONS.get(archive.format.kind, VERSION_WITH_TOKENIZER)
        archive.expect(archive.format._replace(version=latest))
        return tokenizer_from(archive.section(SECTION))
    from wordkin.annotation.storage import stored_segmenter  # This imports every stage.

    return SegmenterTokenizer(stored_segmenter(archive))

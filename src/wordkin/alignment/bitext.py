"""Reading pairs of sentences, alone or with their links, from files or from lists of words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from typing import Any, cast

from wordkin.alignment.layouts import in_blocks, one_file, two_files
from wordkin.alignment.link_checks import SAMPLE_PAIRS, require_a_zero, require_inside, zip_with_links
from wordkin.alignment.link_formats import FROM_ZERO, GivenLinks, LinkNumbering, PairLinks, parse_links
from wordkin.alignment.links import links_of
from wordkin.alignment.pairs import (
    INNER_SEPARATOR,
    SIDES,
    BitextBlock,
    SentencePairs,
    joined_line,
    numbered_blocks,
    pairs_in,
    words_of,
)
from wordkin.core.errors import InputError, excerpt
from wordkin.core.reading import Encoding, FilePath, Source, display_name
from wordkin.formats.inputs import as_line, chunks_of, first_lines, is_path, paths_of, read_chunks
from wordkin.formats.unspaced_text import require_spaced_words

Pair = tuple[Sequence[str], Sequence[str]]
Bitext = FilePath | Sequence[FilePath] | Iterable[Pair]
"""A bitext is a file of pairs, a file for each side, or pairs of lists of words."""

_BLOCK_BYTES = 1 << 19
_WORDS_CURE = "Give spaced words, as wordkin align predict writes them with `words=True`"
_PAIR_HINT = "In Python, give each pair as a list of words for the source and one for the target."


def files_of(bitext: Any) -> list[FilePath]:
    """List the files of a bitext. There are none if it is given as lists of words."""
    paths = [bitext] if is_path(bitext) else bitext if isinstance(bitext, Sequence) else []
    return list(paths) if all(map(is_path, paths)) else []


def check_bitext(bitext: Bitext) -> None:
    """Refuse missing files, too many files, and whatever is neither files nor pairs, without reading."""
    if len(paths_of(files_of(bitext), _PAIR_HINT)) > 2:
        raise InputError("Give one file of pairs, or two files: the source and the target.")
    if not is_path(bitext) and not isinstance(bitext, Iterable):
        raise InputError(f"Expected a bitext, found {excerpt(str(bitext))}. {_PAIR_HINT}")


def read_blocks(
    bitext: Bitext, encoding: str, *, has_links: bool = False, as_is: bool = False
) -> Iterator[BitextBlock]:
    """Cut a bitext of spaced words into blocks. Unless `as_is`, what looks like a mistake is refused."""
    blocks = blocks_in_any_script(bitext, encoding, has_links=has_links, as_is=as_is)
    if as_is or not files_of(bitext) or not (first := next(blocks, None)):
        return blocks
    for name, text in side_samples(bitext, first):
        require_spaced_words(name, [text], _WORDS_CURE)
    return chain([first], blocks)


def blocks_in_any_script(
    bitext: Bitext, encoding: str, *, has_links: bool = False, as_is: bool = False
) -> Iterator[BitextBlock]:
    """Do as `read_blocks` does, but take text with no spaces between its words too."""
    check_bitext(bitext)
    if not (paths := files_of(bitext)):
        lines = starmap(_line_of, enumerate(cast(Any, bitext), start=1))
        return numbered_blocks("the pairs", in_blocks(lines), INNER_SEPARATOR)
    names = list(map(display_name, paths))
    texts = [read_chunks(path, Encoding(encoding, counts_lines=True), _BLOCK_BYTES) for path in paths]
    return _blocks_of_texts(names, texts, has_links, as_is)


def blocks_of_sources(sources: Sequence[Source], encoding: str, *, as_is: bool) -> Iterator[BitextBlock]:
    """Do as `blocks_in_any_script` does, with one or two files that are open."""
    texts = [chunks_of(source, Encoding(encoding, counts_lines=True), _BLOCK_BYTES) for source in sources]
    return _blocks_of_texts([source.name for source in sources], texts, has_links=False, as_is=as_is)


def _blocks_of_texts(
    names: Sequence[str], texts: Sequence[Iterator[bytes]], has_links: bool, as_is: bool
) -> Iterator[BitextBlock]:
    if len(texts) == 1:
        return one_file(names[0], texts[0], has_links, as_is)
    return two_files(names, texts, as_is)


def side_samples(bitext: Bitext, first: BitextBlock) -> list[tuple[str, str]]:
    """Give what messages call the source and the target, each with the start of its text."""
    names = [f"{first.name}: the {side} side" for side in SIDES]
    if len(paths := files_of(bitext)) == len(SIDES):
        names = list(map(display_name, paths))
    texts = ("\n".join(map(" ".join, sentences)) for sentences in first_sentences(first))
    return list(zip(names, texts, strict=True))


def first_sentences(block: BitextBlock) -> tuple[list[list[str]], list[list[str]]]:
    """Take a sample of a block's sources and targets, by which to tell what kind of text it is."""
    rows = [fields for line in first_lines(block.text) if len(fields := line.split(block.separator)) > 1]
    return [source.split() for source, *_ in rows], [target.split() for _, target, *_ in rows]


def sentence_pairs(bitext: Bitext, encoding: str, *, as_is: bool = False) -> Iterator[Pair]:
    """Yield each pair as two lists of words."""
    for block in read_blocks(bitext, encoding, as_is=as_is):
        yield from as_lists(pairs_in(block))


def as_lists(pairs: SentencePairs) -> Iterator[Pair]:
    """Yield each of some numbered pairs as two lists of words."""
    return zip(*(side.split(words_of(side).tolist()) for side in pairs), strict=True)


def with_links(
    bitext: Bitext, links: GivenLinks | None, encoding: str, numbering: LinkNumbering = FROM_ZERO
) -> Iterator[tuple[Pair, PairLinks]]:
    """Yield each pair with its links. If `links` is None, they are the third field of each line."""
    files = files_of(bitext)
    if links is None and not files:
        raise InputError("Pairs of lists of words hold no links. Give their links as the second argument.")
    if links is None:
        blocks = read_blocks(bitext, encoding, has_links=True, as_is=numbering.as_is)
        rows = _with_third_field(blocks, numbering)
    else:
        name = display_name(files[0]) if files else "the pairs"
        pairs = sentence_pairs(bitext, encoding, as_is=numbering.as_is)
        rows = zip_with_links(pairs, links_of(links, numbering), name)
    sample = list(islice(rows, SAMPLE_PAIRS))
    for pair, own in sample:
        require_inside(own, *map(len, pair))
    if not numbering.as_is:
        require_a_zero([own for _, own in sample])
    yield from sample
    for pair, own in rows:
        require_inside(own, *map(len, pair))
        yield pair, own


def _with_third_field(
    blocks: Iterable[BitextBlock], numbering: LinkNumbering
) -> Iterator[tuple[Pair, PairLinks]]:
    """Read lines of a source, a target and their links."""
    has_links = False
    for name, numbers, text, separator in blocks:
        for number, line in zip(numbers, text.split(b"\n"), strict=False):
            fields = line.split(separator.encode())
            if len(fields) == 2 and separator == INNER_SEPARATOR and has_links:
                fields.append(b"")  # A last tab with no links after it has been dropped as padding.
            has_links |= len(fields) == 3
            if not line.strip():
                continue
            if len(fields) != 3:
                raise InputError(
                    f"{name}:{number}: expected source ||| target ||| links. Or give the bitext, and then a "
                    "file of its links."
                )
            *sides, links = fields
            source, target = ([word.decode() for word in side.split()] for side in sides)
            yield (source, target), parse_links(f"{name}:{number}", links, numbering)


def _line_of(number: int, pair: Any) -> bytes:
    if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
        raise InputError(f"pair {number} is {excerpt(str(pair))}. Give each side as a list of words.")
    return joined_line(as_line(number, side).removesuffix(b"\n") for side in pair)

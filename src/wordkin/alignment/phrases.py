"""Phrase pairs that are consistent with word links, and Moses' table of them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Unpack

from wordkin.alignment.bitext import Bitext, files_of, with_links
from wordkin.alignment.link_formats import GivenLinks, Link, LinkNumbering, links_text
from wordkin.alignment.linked_text import LinkedText, linked_text
from wordkin.alignment.options import LONGEST_PHRASE, PhraseTableOptions
from wordkin.alignment.phrase_counts import ScoredPhrases, scored_phrases
from wordkin.alignment.phrase_spans import SPAN_COLUMNS
from wordkin.alignment.phrase_text import ESCAPES, moses_rows, spelled_side
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.reading import FilePath
from wordkin.core.writing import check_destination, writing


class PhrasePair(NamedTuple):
    """One row of a phrase table. Its `str` is the row as Moses reads it.

    Attributes:
        source: The words of the source phrase, with spaces between them.
        target: The words of the target phrase, with spaces between them.
        scores: `p(source | target)`, its lexical weight, `p(target | source)` and its lexical weight.
        links: The links between the two, counted from their starts. Phrases that were linked in several
            ways are given the commonest.
        counts: How often the target, the source and the two together were extracted.
    """

    source: str
    target: str
    scores: tuple[float, float, float, float]
    links: tuple[Link, ...]
    counts: tuple[int, int, int]

    def __str__(self) -> str:
        """Write a row of Moses' phrase table, with the characters that Moses would misread escaped."""
        phrases = (phrase.translate(ESCAPES) for phrase in (self.source, self.target))
        figures = (
            " ".join(map("{:.6g}".format, self.scores)),
            links_text(self.links),
            " ".join(map(str, self.counts)),
        )
        return " ||| ".join([*phrases, *figures])


@with_options
def phrase_table(
    bitext: Bitext, links: GivenLinks | None = None, **options: Unpack[PhraseTableOptions]
) -> Iterator[PhrasePair]:
    """Extract and score every pair of phrases that is consistent with some links, as Moses does.

    Two phrases are consistent if a link joins them, and no link leads from either to outside the other.

    Args:
        bitext: Pairs of lists of words, the path of a file of pairs, or a list of the paths of a source
            file and a target file.
        links: The path of a file of links, or for each pair a list of links `(i, j)` or an `Alignment`.
            Without it, the bitext is a file whose lines have their links as a third field.
        **options: The keywords of `PhraseTableOptions`.

    Returns:
        An iterator of the table's rows, sorted by source and then by target.

    Example:
        >>> for row in wordkin.phrase_table([(["red", "fox"], ["zorro", "rojo"])], [[(0, 1), (1, 0)]]):
        ...     print(row)
        fox ||| zorro ||| 1 1 1 1 ||| 0-0 ||| 1 1 1
        red ||| rojo ||| 1 1 1 1 ||| 0-0 ||| 1 1 1
        red fox ||| zorro rojo ||| 1 1 1 1 ||| 0-1 1-0 ||| 1 1 1
    """
    text = _read(bitext, links, options)
    pieces = scored_phrases(*text.sides, options["max_length"], options["progress"])
    return (row for piece in pieces for row in _phrase_pairs(text, piece))


@with_options
def write_phrase_table(
    bitext: Bitext, links: GivenLinks | None, output: FilePath, **options: Unpack[PhraseTableOptions]
) -> int:
    """Write the rows of `phrase_table` to a file. This is far faster than printing each.

    Args:
        bitext: The pairs, in any form that `phrase_table` takes.
        links: Their links, or None if the bitext's lines have them as a third field.
        output: Where to write the table.
        **options: The keywords of `PhraseTableOptions`.

    Returns:
        The number of rows.

    Example:
        >>> wordkin.write_phrase_table([(["red", "fox"], ["zorro", "rojo"])], [[(0, 1), (1, 0)]], "table.gz")
        3
    """
    check_destination(output, [*files_of(bitext), *files_of(links)])
    text, rows = _read(bitext, links, options), 0
    source, target = text.sides
    spelled = list(map(spelled_side, text.sides, text.vocabularies))
    with writing(output) as write:
        for piece in scored_phrases(source, target, options["max_length"], options["progress"]):
            write(moses_rows(piece, source, *spelled))
            rows += len(piece.spans)
    return rows


def _read(bitext: Bitext, links: GivenLinks | None, options: PhraseTableOptions) -> LinkedText:
    if (longest := options["max_length"]) > LONGEST_PHRASE:
        raise InputError(f"`max_length` is {longest:,}, and the limit is {LONGEST_PHRASE}. Use less.")
    numbering = LinkNumbering("one_based_links", options["one_based_links"], options["as_is"])
    return linked_text(with_links(bitext, links, options["encoding"], numbering), options["progress"])


def _phrase_pairs(text: LinkedText, piece: ScoredPhrases) -> Iterator[PhrasePair]:
    (source, target), (source_words, target_words) = text
    rows = zip(
        piece.spans[:, :SPAN_COLUMNS].tolist(), piece.scores.tolist(), piece.counts.tolist(), strict=True
    )
    for (start, stop, left, right), scores, counts in rows:
        of_words = enumerate(pairwise(source.link_starts[start : stop + 1].tolist()))
        yield PhrasePair(
            source=" ".join([source_words[word] for word in source.words[start:stop].tolist()]),
            target=" ".join([target_words[word] for word in target.words[left:right].tolist()]),
            scores=tuple(scores),
            links=tuple((i, j - left) for i, (a, b) in of_words for j in source.partners[a:b].tolist()),
            counts=tuple(counts),
        )

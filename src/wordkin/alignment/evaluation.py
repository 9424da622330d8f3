"""The alignment error rate of some links against gold ones."""

from collections.abc import Iterator
from typing import NamedTuple, Unpack

from wordkin.alignment.link_checks import numbered_alike, zip_with_links
from wordkin.alignment.link_formats import GivenLinks, LinkNumbering, PairLinks
from wordkin.alignment.links import links_of, name_of_links
from wordkin.alignment.options import LinkScoringOptions
from wordkin.core.errors import InputError
from wordkin.core.options import with_options
from wordkin.core.pictures import notebook_html


class AlignmentScores(NamedTuple):
    """How well some links match gold ones. The fields are the keys of `wordkin align eval --json`.

    A gold link is either sure or only possible.

    Attributes:
        aer: The alignment error rate, in percent. Lower is better.
        precision: The percentage of the links that are sure or possible.
        recall: The percentage of the sure links that were found.
        pairs: How many sentence pairs were compared.
    """

    aer: float
    precision: float
    recall: float
    pairs: int

    def _repr_html_(self) -> str:
        return notebook_html(self)


@with_options
def score_links(
    links: GivenLinks, gold: GivenLinks, **options: Unpack[LinkScoringOptions]
) -> AlignmentScores:
    """Compare any tool's links with gold ones.

    Unless `as_is`, two alignments that seem to be numbered differently are refused.

    Args:
        links: The path of a file of links, or for each pair a list of links `(i, j)` or an `Alignment`.
        gold: The right links, in any of those forms. Only a file can mark some as merely possible.
        **options: The keywords of `LinkScoringOptions`.

    Returns:
        The alignment error rate, precision and recall.

    Example:
        >>> wordkin.score_links([[(0, 0), (1, 1)]], gold=[[(0, 0), (1, 1), (2, 1), (2, 2)]])
        AlignmentScores(aer=33.3..., precision=100.0, recall=50.0, pairs=1)
    """
    as_is = options["as_is"]
    rows = zip_with_links(
        links_of(links, LinkNumbering("one_based_links", options["one_based_links"], as_is)),
        links_of(gold, LinkNumbering("one_based_gold", options["one_based_gold"], as_is)),
        name_of_links(links, "the links"),
    )
    return compare_with_gold(rows, as_is)


def compare_with_gold(rows: Iterator[tuple[PairLinks, PairLinks]], as_is: bool) -> AlignmentScores:
    """Score rows of the links that were found and the gold ones.

    AER = 1 - (|A & S| + |A & P|) / (|A| + |S|), where A is found, S is sure and P is possible.
    """
    pairs = found = sure = found_sure = found_possible = 0
    for own, gold in numbered_alike(rows, as_is):
        pairs += 1
        found += len(own.possible)
        sure += len(gold.sure)
        found_sure += len(own.possible & gold.sure)
        found_possible += len(own.possible & gold.possible)
    if not sure:
        raise InputError("There are no sure links to compare with. Give gold links such as 0-1.")
    return AlignmentScores(
        aer=100 - 100 * (found_sure + found_possible) / (found + sure),
        precision=100 * found_possible / max(found, 1),
        recall=100 * found_sure / sure,
        pairs=pairs,
    )

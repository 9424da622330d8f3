"""The results of parsing a sentence pair with an inversion transduction grammar."""

import reprlib
from typing import NamedTuple

from wordkin.alignment.itg_grammar import WordPair
from wordkin.alignment.link_formats import Link
from wordkin.core.errors import excerpt


class Bitree(NamedTuple):
    """A tree over both sentences of a pair. Its `str` is in the brackets of the grammar's rules.

    Attributes:
        label: The head of the rule at its top.
        is_inverted: Whether the target has the children in the opposite order to the source.
        children: Each is a `Bitree` or a `WordPair`. They are in the source's order.
    """

    label: str
    is_inverted: bool
    children: tuple["Bitree | WordPair", ...]

    def __str__(self) -> str:
        inside = " ".join([self.label, *map(str, self.children)])
        return f"<{inside}>" if self.is_inverted else f"[{inside}]"

    def __repr__(self) -> str:
        return f"<Bitree: {excerpt(str(self), length=200)}>"


class Biparse(NamedTuple):
    """The best parse of a sentence pair.

    Attributes:
        tree: The tree with the greatest weight.
        links: The positions `(i, j)`, from 0, of the source and target words that it pairs, in order.
        log10: The log10 of its weight.
        inside: The log10 of the sum of the weights of all the pair's trees.
    """

    tree: Bitree
    links: list[Link]
    log10: float
    inside: float

    def __repr__(self) -> str:
        figures = f"log10={self.log10:.4f}, inside={self.inside:.4f}"
        return f"Biparse(tree={self.tree!r}, links={reprlib.repr(self.links)}, {figures})"

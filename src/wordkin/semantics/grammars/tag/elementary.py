"""Elementary trees, which are the rules of a tree-adjoining grammar."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from wordkin.semantics.logic.nodes import TermNode


class SiteKind(Enum):
    """What stands at a node of an elementary tree."""

    WORD = "word"
    SUBSTITUTION = "substitution"
    FOOT = "foot"
    INNER = "inner"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Site:
    """A site is one node of an elementary tree."""

    kind: SiteKind
    label: str
    name: str | None = None
    """The tree's meaning mentions what is put here by this name, such as ?x."""
    children: tuple["Site", ...] = ()
    may_adjoin: bool = False
    must_adjoin: bool = False


class ElementaryTree(NamedTuple):
    """An initial tree or, if it has a foot, an auxiliary one."""

    sites: tuple[Site, ...]
    """Each site comes after its children."""
    meaning: TermNode | None

    @property
    def root(self) -> Site:
        return self.sites[-1]

    @property
    def words(self) -> list[str]:
        return [site.label for site in self.sites if site.kind is SiteKind.WORD]

    @property
    def foot(self) -> Site | None:
        return next((site for site in self.sites if site.kind is SiteKind.FOOT), None)

    @property
    def slots(self) -> list[Site]:
        """These are the sites that have a child in a derivation, in the order of those children."""
        return [site for site in self.sites if site.kind is SiteKind.SUBSTITUTION or site.may_adjoin]

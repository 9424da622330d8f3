"""Elementary trees."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from wordkin.semantics.logic.terms import Term


class Role(Enum):
    WORD = "word"
    SUBSTITUTION = "substitution"
    FOOT = "foot"
    INNER = "inner"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Site:
    role: Role
    label: str
    name: str | None = None
    """Such as ?x, by which the tree's meaning mentions what is put here."""
    children: tuple["Site", ...] = ()
    may_adjoin: bool = False
    must_adjoin: bool = False


class Elementary(NamedTuple):
    sites: tuple[Site, ...]
    """Each after its children, so the root is last."""
    meaning: Term | None

    @property
    def words(self) -> list[str]:
        return [site.label for site in self.sites if site.role is Role.WORD]

    @property
    def foot(self) -> Site | None:
        return next((site for site in self.sites if site.role is Role.FOOT), None)

    @property
    def slots(self) -> list[Site]:
        """The sites that have a child in a derivation, in its order."""
        return [site for site in self.sites if site.role is Role.SUBSTITUTION or site.may_adjoin]

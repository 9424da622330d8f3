"""Rules that turn a multiword token into its words, and finding those that fit a token."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from wordkin.annotation.segmentation.characters import CharacterKind, kind_of
from wordkin.annotation.segmentation.spelling_attributes import lowered

BETWEEN_WORDS = " "


class ExpansionRule(NamedTuple):
    """A rule keeps a token's stem, and rewrites what is around it as text with spaces between words.

    ("", "n't", "", " n't") turns "isn't" into "is n't". ("", "au", "", "à le") has no stem.
    """

    prefix: str
    suffix: str
    new_prefix: str
    new_suffix: str
    has_stem: bool

    def stem(self, token: str) -> str:
        """Return the part of a token that the rule keeps."""
        return token[len(self.prefix) : len(token) - len(self.suffix)]

    def words(self, token: str) -> list[str]:
        """Expand a token that the rule fits, and keep its capitals."""
        words = f"{self.new_prefix}{self.stem(token)}{self.new_suffix}".split(BETWEEN_WORDS)
        if lowered("".join(words)) == lowered(token):
            return [token[start:end] for start, end in pairwise(accumulate(map(len, words), initial=0))]
        if len(token) > 1 and token.isupper():
            return [word.upper() for word in words]
        if token[0].isupper():
            words[0] = words[0][:1].upper() + words[0][1:]
        return words


class ExpansionRules:
    """These are some rules, indexed by their affixes."""

    def __init__(self, rules: Sequence[ExpansionRule]) -> None:
        self.rules = list(rules)
        self._of_token: dict[str, list[int]] = {}
        self._of_affixes: dict[tuple[str, str], list[int]] = {}
        for number, rule in enumerate(rules):
            if rule.has_stem:
                self._of_affixes.setdefault((rule.prefix, rule.suffix), []).append(number)
            else:
                self._of_token.setdefault(rule.prefix + rule.suffix, []).append(number)
        lengths: dict[str, set[tuple[int, int]]] = {}
        for prefix, suffix in self._of_affixes:
            lengths.setdefault(suffix[-1:], set()).add((len(prefix), len(suffix)))
        self._lengths_by_ending = {ending: sorted(pairs) for ending, pairs in lengths.items()}

    def fitting(self, token: str) -> list[int]:
        """List the numbers of the rules that fit a token, without parting a letter from its marks."""
        word = lowered(token)
        numbers = [*self._of_token.get(word, ()), *self._fitting_affixes(word)]
        return numbers if numbers and len(token.split()) == 1 else []

    def _fitting_affixes(self, word: str) -> Iterator[int]:
        for ending in word[-1], "":
            for start, suffix_length in self._lengths_by_ending.get(ending, ()):
                end = len(word) - suffix_length
                numbers = start < end and self._of_affixes.get((word[:start], word[end:]))
                if numbers and kind_of(word[start]) != CharacterKind.MARK:
                    yield from numbers


def is_sound(rule: ExpansionRule) -> bool:
    """Tell whether a rule gives several words, each of which can stand in a column of a file."""
    words = f"{rule.new_prefix}{'x' * rule.has_stem}{rule.new_suffix}".split(BETWEEN_WORDS)
    has_blanks = CharacterKind.BLANK in map(kind_of, "".join(words))
    is_whole = all(word and kind_of(word[0]) != CharacterKind.MARK for word in words)
    return len(words) > 1 and is_whole and not has_blanks

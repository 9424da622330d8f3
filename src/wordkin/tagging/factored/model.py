"""A trained factored CRF: how it tags, and how it is stored."""

from typing import NamedTuple

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Float32s, Ints
from wordkin.loglinear.scorer import Scorer, stored_rows
from wordkin.loglinear.sparse import sparse_contents, sparse_scorer_from
from wordkin.tagging.factored.chain import best_tags
from wordkin.tagging.factored.pruning import empty_candidates, prune, pruning_workspace
from wordkin.tagging.factored.tag_set import TagSet, tag_set_from

BEAM = 9.0
"""A tag is pruned if it scores this much less than the best one at its token."""


class FactoredCrf(NamedTuple):
    """A CRF whose features and transitions have weights for the parts of tags, and not for whole tags."""

    tag_set: TagSet
    scorer: Scorer
    """This gives each token a score for each part."""
    transitions: Float32s
    """This has the weight of each part of a tag together with each part of the next tag."""

    def decode(self, part_scores: Float32s, starts: Ints) -> Ints:
        """Find the number of each token's tag, from the scores of the parts."""
        tag_set, candidates = self.tag_set, empty_candidates(len(part_scores))
        work = pruning_workspace(len(tag_set.tags), len(tag_set.parts))
        prune(tag_set.tag_parts, part_scores, BEAM, work, candidates)
        return best_tags(tag_set.tag_parts, self.transitions, candidates, starts)

    def contents(self) -> Contents:
        """Give the settings and arrays from which `factored_crf_from` makes this model again."""
        parts = len(self.tag_set.parts)
        settings, arrays = sparse_contents(self.scorer, parts)
        return settings | self.tag_set.settings(), arrays | {
            "part_pairs": self.transitions[:, :parts].ravel()
        }


def factored_crf_from(archive: Archive, columns: int) -> FactoredCrf:
    """Read and check a factored CRF whose input has so many columns."""
    tag_set = tag_set_from(archive)
    parts = len(tag_set.parts)
    transitions = stored_rows(archive, "part_pairs", parts, parts)[1:]
    return FactoredCrf(tag_set, sparse_scorer_from(archive, columns, parts), transitions)

"""A trained factored CRF: how it scores and prunes tags, and how it is stored."""

from dataclasses import dataclass
from functools import cached_property

from wordkin.core.archive import Archive, Contents
from wordkin.core.arrays import Float32s, Ints
from wordkin.loglinear.features import features_from_table, scores_of
from wordkin.loglinear.infixes import infix_rows
from wordkin.loglinear.rows import add_rows
from wordkin.loglinear.scorer import Scorer, stored_rows
from wordkin.loglinear.sparse import sparse_contents, sparse_scorer_from
from wordkin.loglinear.template_table import TemplateTable
from wordkin.tagging.factored.lattice import PrunedLattice
from wordkin.tagging.factored.pruning import Candidates, empty_candidates, prune, pruning_workspace
from wordkin.tagging.factored.tag_set import TagSet, tag_set_from
from wordkin.text.columns import Sentences

_BEAM = 8.0
"""A tag is pruned if it scores this much less than the best one at its token."""
_TOKENS_PER_CALL = 1 << 14


@dataclass(frozen=True, eq=False)
class FactoredCrf:
    """A CRF whose features and transitions have weights for the parts of tags, and not for whole tags."""

    tag_set: TagSet
    scorer: Scorer
    """Its weights have a column for each part, and rows for infixes as well as for its templates."""
    transitions: Float32s
    """This has the weight of each part of a tag together with each part of the next tag."""

    def part_scores(self, sentences: Sentences) -> Float32s:
        """Score each part at each token, by the templates and by the infixes of its word."""
        find, weights, words = self.scorer.table.find, self.scorer.weights, sentences.words
        scores = scores_of(features_from_table(self._templates.rows(sentences, find).T), weights)
        add_rows(
            scores_of(features_from_table(infix_rows(words.values, find)), weights), words.numbers, scores
        )
        return scores

    def lattice(self, part_scores: Float32s, starts: Ints) -> PrunedLattice:
        """Keep the tags of each token whose parts score best."""
        tag_set, candidates = self.tag_set, empty_candidates(len(part_scores))
        work = pruning_workspace(len(tag_set.tags), len(tag_set.parts))
        for first in range(0, len(part_scores), _TOKENS_PER_CALL):
            some = slice(first, first + _TOKENS_PER_CALL)
            kept = Candidates._make(array[some] for array in candidates)
            prune(tag_set.tag_parts, part_scores[some], _BEAM, work, kept)
        return PrunedLattice(candidates, starts, tag_set.tag_parts, self.transitions)

    def contents(self) -> Contents:
        """Give the settings and arrays from which `factored_crf_from` makes this model again."""
        parts = len(self.tag_set.parts)
        settings, arrays = sparse_contents(self.scorer, parts)
        arrays["part_pairs"] = self.transitions[:, :parts].ravel()
        return settings | self.tag_set.settings(), arrays

    @cached_property
    def _templates(self) -> TemplateTable:
        return TemplateTable(self.scorer.features)


def factored_crf_from(archive: Archive, columns: int) -> FactoredCrf:
    """Read and check a factored CRF whose input has so many columns."""
    tag_set = tag_set_from(archive)
    parts = len(tag_set.parts)
    archive.require(columns > 0, "it reads no words")
    transitions = stored_rows(archive, "part_pairs", parts, parts)[1:]
    return FactoredCrf(tag_set, sparse_scorer_from(archive, columns, parts), transitions)

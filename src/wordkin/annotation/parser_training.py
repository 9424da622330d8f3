"""Training the parser stage, on tags that have the errors that those of new text will."""

from typing import NamedTuple

import numpy as np

from wordkin.annotation.morphology import TAG_COLUMNS, Morphology, given_values
from wordkin.annotation.morphology_training import fit_morphology
from wordkin.annotation.network.inputs import input_columns
from wordkin.annotation.network.model import Network
from wordkin.annotation.network.training import UNNAMED, NetworkTargets, fit_network
from wordkin.annotation.parser_stage import ParserStage, rounded_weights, view_of
from wordkin.core.arrays import Bools, Float32s, Ints
from wordkin.core.options import select
from wordkin.core.progress import OnProgress, Progress, ignore_progress
from wordkin.core.threads import Workers
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.sparse import sparse_scorer
from wordkin.parsing.completion import completed_heads
from wordkin.parsing.decoding import TreeWeights
from wordkin.parsing.fitting import fit_tree_weights, is_nearly_projective
from wordkin.parsing.options import ParserFittingOptions
from wordkin.parsing.relation_training import relation_examples, train_labeller
from wordkin.parsing.relations import RelationLabeller
from wordkin.parsing.trained import TreeModel
from wordkin.parsing.trees import NO_HEAD
from wordkin.parsing.views import encoded_text
from wordkin.text.columns import column_of_numbers
from wordkin.text.document import Document, joined_documents, narrowed

_FOLDS = 4
_EPOCHS = 3
"""Each pass sees every tree twice."""
_SMALL_TREEBANK = 50_000
"""Relations are learned from each tree twice only up to so many words, as that takes much memory."""
_LEAST_LABEL_WEIGHT = 0.08


class ParserTrainer(NamedTuple):
    """This trains the parts of a parser stage, which do not depend on each other."""

    trees: Document
    retagged: Document
    """These are the same trees, with tags from models that had not seen them."""
    tag_columns: list[str]
    lexicon: Lexicon
    seed: int
    given_heads: Ints
    """These are the treebank's own heads. Any that it lacks have been guessed in the two documents."""

    @property
    def tags(self) -> list[str]:
        """These are the treebank's UPOS tags."""
        return sorted(self.trees.columns["upos"].composed().values)

    def with_whole_trees(self, progress: OnProgress) -> "ParserTrainer":
        """Guess the missing heads, which the labeller and the network cannot do without."""
        text = encoded_text(view_of(self.trees, self.tag_columns), self.lexicon, self.tags)
        options = select(ParserFittingOptions, {"order": 1, "seed": self.seed, "progress": progress})
        is_projective = is_nearly_projective(self.trees)
        weights = fit_tree_weights(text, self.given_heads, options, is_projective=is_projective)
        heads = column_of_numbers(completed_heads(text, self.given_heads, weights))
        trees, retagged = (each.with_columns(head=heads) for each in (self.trees, self.retagged))
        return self._replace(trees=trees, retagged=retagged)

    def weights(self, progress: OnProgress) -> TreeWeights:
        """Train the model of heads. It does best if it sees each tree with the right tags too."""
        both = self._both()
        text = encoded_text(view_of(both, self.tag_columns), self.lexicon, self.tags)
        heads = np.tile(self.given_heads, 2)
        options = select(ParserFittingOptions, {"epochs": _EPOCHS, "seed": self.seed, "progress": progress})
        weights = fit_tree_weights(text, heads, options, is_projective=is_nearly_projective(self.trees))
        return weights._replace(first=rounded_weights(weights.first), second=rounded_weights(weights.second))

    def labeller(self) -> RelationLabeller:
        """Train the model of relations."""
        trees = self._for_labeller()
        view, heads = view_of(trees, self.tag_columns), trees.columns["head"].whole_numbers()
        labeller = train_labeller(view, heads, trees.columns["relation"], self.lexicon, self.seed)
        dense = labeller.scorer
        large = np.where(np.abs(dense.weights) >= _LEAST_LABEL_WEIGHT, dense.weights, np.float32(0))
        return labeller._replace(scorer=sparse_scorer(dense.features, dense.table, large, factor=1))

    def network(self, morphology: Morphology | None, progress: OnProgress) -> Network:
        """Train the network, which scores the labeller's relations and the parts of a morphology's tags."""
        trees, once = self._for_labeller(), slice(self.retagged.word_count)
        heads = trees.columns["head"].whole_numbers()
        _, is_named, (names, numbers) = relation_examples(heads, trees.columns["relation"])
        relations = np.full(len(heads), UNNAMED)
        relations[is_named] = numbers
        targets = NetworkTargets(heads[once], relations[once], _tag_part_signs(self.trees, morphology))
        inputs = input_columns(self.retagged, self.tag_columns)
        return fit_network(inputs, targets, names, self.lexicon, seed=self.seed, progress=progress)

    def stage(self, weights: TreeWeights, labeller: RelationLabeller, network: Network | None) -> ParserStage:
        """Put the parts together."""
        return ParserStage(self.tag_columns, self.tags, TreeModel(weights, labeller), network)

    def _for_labeller(self) -> Document:
        return self._both() if self.trees.word_count <= _SMALL_TREEBANK else self.retagged

    def _both(self) -> Document:
        """List each tree twice: with predicted tags, and with the treebank's own."""
        return joined_documents([self.retagged, self.trees])


def parser_trainer(
    treebank: Document, is_tree: Bools, lexicon: Lexicon, workers: Workers, *, seed: int, progress: OnProgress
) -> ParserTrainer:
    """Tag a treebank by jackknifing, and prepare to learn from those of its sentences that are trees."""
    tag_columns = tag_columns_of(treebank)
    treebank = narrowed(treebank, ["form", "lemma", *tag_columns, "head", "relation"])
    folds = np.arange(treebank.sentence_count) * _FOLDS // treebank.sentence_count

    def tagged(fold: int) -> Document:
        """Tag a fold with a model that has not seen it, unless the others have nothing to teach."""
        own, others = treebank.select(folds == fold), treebank.select(folds != fold)
        if not tag_columns or tag_columns_of(others) != tag_columns:
            return own
        morphology = fit_morphology(others, lexicon, seed=seed, progress=ignore_progress, quick=True)
        found = morphology.annotate(narrowed(own, ["form"]))
        return own.with_columns(**{name: found.columns[name] for name in tag_columns})

    parts = []
    for part in workers.map(tagged, range(_FOLDS)):
        parts.append(part)
        progress(Progress("Tagging the treebank", len(parts) / _FOLDS, f"part {len(parts)}"))
    # A tagger's last grouping is of the words' usual labels. The tree model leaves that one empty.
    tree_lexicon, retagged = lexicon.with_grouping({}), joined_documents(parts)
    trees, retagged = treebank.select(is_tree), retagged.select(is_tree)
    heads = trees.columns["head"].whole_numbers()
    trainer = ParserTrainer(trees, retagged, tag_columns, tree_lexicon, seed, heads)
    return trainer.with_whole_trees(progress) if (heads == NO_HEAD).any() else trainer


def tag_columns_of(treebank: Document) -> list[str]:
    """List those of `upos`, `xpos` and `feats` in which a treebank has any value."""
    return [name for name in TAG_COLUMNS if treebank.columns[name].is_given().any()]


def _tag_part_signs(trees: Document, morphology: Morphology | None) -> Float32s:
    """Tell which parts each word's right tag has, as `NetworkTargets` does."""
    if not morphology:
        return np.zeros((trees.word_count, 0), np.float32)
    tag_set = morphology.crf.tag_set
    signs = np.zeros((trees.word_count, len(tag_set.parts)), np.float32)
    for field, name in enumerate(morphology.names):
        values, numbers = trees.columns[name].composed()
        pins = np.sign(tag_set.pin(field, [*values, None]))
        signs += pins[np.where(given_values(trees, name), numbers, len(values))]
    return signs

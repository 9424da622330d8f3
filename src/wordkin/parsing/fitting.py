"""`fit_parser` is the one function that trains a parser: its tagger, and a tree model for each view."""

import threading
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints
from wordkin.core.options import select
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.threads import Workers
from wordkin.kernels.lanes import aligned_zeros
from wordkin.loglinear.lexicon import Lexicon
from wordkin.loglinear.scorer import Tokens
from wordkin.parsing.completion import completed_heads
from wordkin.parsing.decoding import TreeWeights
from wordkin.parsing.first_order import first_order_passes, reaches_in
from wordkin.parsing.mira import second_order_passes
from wordkin.parsing.options import FIRST_ORDER_EPOCHS, SECOND_ORDER_EPOCHS, ParserFittingOptions
from wordkin.parsing.parts import EncodedText
from wordkin.parsing.relation_training import train_labeller
from wordkin.parsing.stopping import DevTrees, best_pass
from wordkin.parsing.trained import TrainedParser, TreeModel
from wordkin.parsing.treebank import crossing_share
from wordkin.parsing.views import encoded_text, plain_view, rich_view
from wordkin.tagging.fitting import fit_tagger
from wordkin.tagging.options import TaggerFittingOptions
from wordkin.tagging.reading import LabelledTokens
from wordkin.tagging.trained import TrainedTagger
from wordkin.text.columns import joined_columns, merged_columns
from wordkin.text.document import Document, sentences_in

_FOLDS, _EPOCHS_FOR_A_FOLD = 4, 6
_MOST_CROSSING = 0.025
"""With a smaller share of its edges in crossings, a treebank is parsed better as projective."""
_LEAST_SHARE_OF = {"xpos": 0.5, "feats": 0.1}
"""The rich model needs a column if more than this share of the treebank's words have a value in it."""
_WEIGHTS_PER_TOKEN, _MOST_WEIGHTS = 32, 1 << 22
_MORE_WITH_DEV = 3
"""Dev trees tell when to stop, so with them training may make this many times the usual passes."""


def fit_parser(
    treebank: Document, lexicon: Lexicon, options: ParserFittingOptions, dev: Document | None = None
) -> TrainedParser:
    """Train a parser on a treebank that has been checked and put in NFC. All its parts share the lexicon.

    With `dev` trees, the tagger and each model of heads keep their best pass.
    """
    decode, progress = options["decode"], options["progress"]
    is_projective = decode == "eisner" or (decode == "auto" and is_nearly_projective(treebank))
    trees = plural(treebank.sentence_count, "tree")
    log.info(f"Training on {trees}, for a parser whose edges {'never' if is_projective else 'may'} cross.")
    # A tagger's last grouping is of the words' usual labels. The tree models leave that one empty.
    trainer = _PartTrainer(lexicon, lexicon.with_grouping({}), options, is_projective)
    treebank = trainer.with_all_tags(treebank)
    rich_columns = [
        name for name, least in _LEAST_SHARE_OF.items() if treebank.columns[name].is_given().mean() > least
    ]
    # The plain model is judged with the tags that it will get in use, so the tagger must come first.
    tagger = plain_dev = rich_dev = None
    if dev is not None:
        tagger = trainer.tagger(treebank, epochs=None, progress=progress, dev=dev)
        plain_dev = trainer.dev_trees("the plain parser", plain_view(tagger.annotate(dev)), dev, treebank)
        if rich_columns and all(dev.columns[name].is_given().any() for name in ["upos", *rich_columns]):
            rich_dev = trainer.dev_trees("the rich parser", rich_view(dev), dev, treebank)
    stopping = threading.Event()

    def stop_if_asked(_: Progress) -> None:
        if stopping.is_set():
            raise InterruptedError

    def train_the_rest() -> tuple[TrainedTagger, TreeModel | None]:
        rich = None
        if rich_columns:
            rich = trainer.tree_model(treebank, rich_view(treebank), stop_if_asked, rich_dev)
        return tagger or trainer.tagger(treebank, epochs=None, progress=stop_if_asked), rich

    with Workers(options["threads"]) as workers:
        the_rest = workers.start(train_the_rest)  # These do not depend on the plain model.
        try:
            plain = trainer.tree_model(
                treebank, plain_view(trainer.jackknifed(treebank)), progress, plain_dev
            )
            own_tagger, rich = the_rest()
        finally:
            stopping.set()
    return TrainedParser(own_tagger, plain, rich, rich_columns)


def fit_tree_model(trees: Document, lexicon: Lexicon, options: ParserFittingOptions) -> TreeModel:
    """Train only the plain model of heads and relations, on trees that the parser's tagger has annotated.

    Their column `upos` has all the tagger's labels among its values, which is how the model numbers them.
    """
    trainer = _PartTrainer(lexicon, lexicon.with_grouping({}), options, is_nearly_projective(trees))
    return trainer.tree_model(trees, plain_view(trees), options["progress"], dev=None)


def is_nearly_projective(treebank: Document) -> bool:
    """Tell whether so few edges cross that a parser does better never to cross any."""
    return crossing_share(treebank) < _MOST_CROSSING


def fit_tree_weights(
    text: EncodedText,
    heads: Ints,
    options: ParserFittingOptions,
    *,
    is_projective: bool,
    dev: DevTrees | None = None,
) -> TreeWeights:
    """Train the first-order model of some words' heads, and then the second-order one."""
    first = aligned_zeros(min(1 << (_WEIGHTS_PER_TOKEN * len(heads)).bit_length(), _MOST_WEIGHTS), np.float32)
    seed, reaches = options["seed"], reaches_in(text, heads)

    def train(task: str, passes: Iterator[TreeWeights], usual_epochs: int) -> TreeWeights:
        epochs = options["epochs"] or usual_epochs * (_MORE_WITH_DEV if dev else 1)

        def reported() -> Iterator[TreeWeights]:
            for done, weights in enumerate(islice(passes, epochs), start=1):
                options["progress"](Progress(task, done / epochs, plural(len(heads), "word")))
                yield weights

        return best_pass(reported(), dev)

    in_training = TreeWeights(first, np.zeros(0, np.float32), reaches, is_projective)
    passes = (in_training for _ in first_order_passes(text, heads, first, reaches, seed))
    edges = train("Learning edges", passes, FIRST_ORDER_EPOCHS)
    if options["order"] == 1:
        return edges
    passes = (edges._replace(second=second) for second in second_order_passes(text, heads, edges, seed))
    return train("Learning siblings and grandparents", passes, SECOND_ORDER_EPOCHS)


class _PartTrainer(NamedTuple):
    """This trains the taggers and the tree models of one parser."""

    lexicon: Lexicon
    tree_lexicon: Lexicon
    options: ParserFittingOptions
    is_projective: bool

    def tagger(
        self, treebank: Document, *, epochs: int | None, progress: OnProgress, dev: Document | None = None
    ) -> TrainedTagger:
        """Train a tagger of UPOS, with the defaults of `train_tagger`."""
        options = {"epochs": epochs, "seed": self.options["seed"], "progress": progress}
        dev_tags = None
        if dev is not None and all(trees.columns["upos"].is_given().any() for trees in (treebank, dev)):
            log.info("Training the parser's tagger, whose figure is the accuracy of UPOS.")
            dev_tags = _tagged_words(dev)
        return fit_tagger(
            _tagged_words(treebank), self.lexicon, select(TaggerFittingOptions, options), dev=dev_tags
        )

    def with_all_tags(self, treebank: Document) -> Document:
        """Fill in any missing UPOS, by a tagger that learns from the others."""
        tags = treebank.columns["upos"]
        if tags.is_given().all() or not tags.is_given().any():
            return treebank
        tagger = self.tagger(treebank, epochs=_EPOCHS_FOR_A_FOLD, progress=self.options["progress"])
        guessed = tagger.annotate(treebank).columns["upos"]
        return treebank.with_columns(upos=merged_columns(tags.is_given(), tags, guessed).renumbered())

    def jackknifed(self, treebank: Document) -> Document:
        """Tag each fold with a tagger that has not seen it, so that it has the errors that new text will."""
        if treebank.sentence_count < _FOLDS:
            return treebank
        folds, parts = np.arange(treebank.sentence_count) * _FOLDS // treebank.sentence_count, []
        for fold in range(_FOLDS):
            self.options["progress"](Progress("Tagging the treebank", fold / _FOLDS, f"part {fold + 1}"))
            others = treebank.select(folds != fold)
            tagger = self.tagger(others, epochs=_EPOCHS_FOR_A_FOLD, progress=ignore_progress)
            parts.append(tagger.annotate(treebank.select(folds == fold)).columns["upos"])
        return treebank.with_columns(upos=joined_columns(parts))

    def dev_trees(self, name: str, view: Document, dev: Document, treebank: Document) -> DevTrees:
        """Prepare one view of the dev trees, for a model that learns from the treebank."""
        return DevTrees(name, self._encoded(view, treebank), dev.columns["head"].whole_numbers())

    def tree_model(
        self, treebank: Document, view: Document, progress: OnProgress, dev: DevTrees | None
    ) -> TreeModel:
        """Train a model of the treebank's heads and relations, from one view of its words."""
        heads, seed = treebank.columns["head"].whole_numbers(), self.options["seed"]
        text = self._encoded(view, treebank)
        options = select(ParserFittingOptions, {**self.options, "progress": progress})
        weights = fit_tree_weights(text, heads, options, is_projective=self.is_projective, dev=dev)
        heads = completed_heads(text, heads, weights)
        labeller = train_labeller(view, heads, treebank.columns["relation"], self.tree_lexicon, seed)
        return TreeModel(weights, labeller)

    def _encoded(self, view: Document, treebank: Document) -> EncodedText:
        return encoded_text(view, self.tree_lexicon, sorted(treebank.columns["upos"].values))


def _tagged_words(trees: Document) -> LabelledTokens:
    words = Tokens(sentences_in(trees, ["form"]))
    return LabelledTokens("the treebank", words, trees.columns["upos"], column="upos")

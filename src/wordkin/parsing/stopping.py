"""Making passes over a treebank, and keeping the one that parses some dev trees best."""

from collections.abc import Iterable
from typing import NamedTuple

from wordkin.core.arrays import Ints
from wordkin.core.progress import log, plural
from wordkin.parsing.decoding import TreeWeights, find_heads
from wordkin.parsing.parts import EncodedText

_PATIENCE = 3
"""Training stops after this many passes with no gain on the dev trees."""


class DevTrees(NamedTuple):
    """These are held-out sentences, as one tree model sees them, and their right heads."""

    name: str
    """Messages call the model by this name."""
    text: EncodedText
    heads: Ints

    def uas(self, weights: TreeWeights) -> float:
        """Measure the percentage of the words to which some weights give the right head."""
        return 100 * float((find_heads(self.text, weights).heads == self.heads).mean())


def best_pass(passes: Iterable[TreeWeights], dev: DevTrees | None) -> TreeWeights:
    """Make the passes, and return the weights of the best one on `dev`, or without that of the last."""
    best, best_score, best_number = None, -1.0, 0
    for number, weights in enumerate(passes, start=1):
        if dev is None:
            best = weights
        elif (score := dev.uas(weights)) >= best_score:
            # The first-order weights are trained in place.
            best, best_score, best_number = weights._replace(first=weights.first.copy()), score, number
        elif number - best_number >= _PATIENCE:
            break
    assert best is not None
    if dev is not None:
        order, after = 2 if len(best.second) else 1, plural(best_number, "pass")
        log.info(f"The best UAS on `dev` of {dev.name} at order {order} was {best_score:.2f}, after {after}.")
    return best

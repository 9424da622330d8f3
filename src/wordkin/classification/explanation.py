"""Finding the features that most favour each label."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordkin.classification.scoring import Contributions
from wordkin.core.arrays import Floats
from wordkin.core.evidence import InformativeFeature, odds_ratio


def most_informative(
    parts: Iterable[Contributions], labels: Sequence[str], top: int, is_multilabel: bool
) -> Iterator[InformativeFeature]:
    """Yield, for each label, the `top` features that give it the largest lead.

    That is over every other label or, if a text may have several, over lacking the label.
    """
    best: list[list[tuple[float, str]]] = [[] for _ in labels]
    for scores, name_of in parts:
        for own, leads in zip(best, (scores if is_multilabel else _leads(scores)).T, strict=True):
            rows = np.flatnonzero(leads > (own[-1][0] if len(own) == top else 0))
            rows = rows[np.argsort(-leads[rows], kind="stable")[:top]]
            own += [(leads[row], name_of(row)) for row in rows.tolist()]
            own[:] = sorted(own, key=lambda pair: -pair[0])[:top]
    for label, own in zip(labels, best, strict=True):
        for lead, name in own:
            yield InformativeFeature(label, name, odds_ratio(lead))


def _leads(scores: Floats) -> Floats:
    """Take the second highest score of each row from all of its scores, so that at most one is positive."""
    leads: Floats = scores - np.partition(scores, -2, axis=1)[:, -2:-1]
    return leads

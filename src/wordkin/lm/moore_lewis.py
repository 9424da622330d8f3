"""Moore and Lewis's way of selecting text, which compares a model of one domain with a general one."""

from collections.abc import Mapping

from wordkin.core.errors import InputError
from wordkin.lm.mixture import Mixture
from wordkin.lm.prediction import ScoredPassage, score_passage, unlisted_tokens
from wordkin.text.tokenizing import TextSettings


class GeneralModel:
    """The model of general text that a model of one domain is compared with."""

    def __init__(self, general: Mixture, number_of: Mapping[str, int], domain: Mixture) -> None:
        if set(domain.names) != set(general.names):
            raise InputError(
                "The two models know different words, so a word that both lack favours the smaller one. "
                "Train the general model with the other as its `vocab`."
            )
        self._general, self._number_of, self._domain = general, number_of, domain

    def compared(self, scored: ScoredPassage) -> ScoredPassage:
        """Add each token's log probability under this model, less that under the domain's."""
        ours, theirs = (
            scored.log_probs,
            score_passage(self._general, self._number_of, scored.passage).log_probs,
        )
        # Each model shares <unk> out among another number of words, so the wholes are compared.
        is_unlisted = unlisted_tokens(scored.passage, self._number_of)
        theirs[is_unlisted] += self._domain.unknown_share - self._general.unknown_share
        return scored._replace(differences=theirs - ours)


def require_same_reading(settings: TextSettings, general: TextSettings, has_same_tokenizer: bool) -> None:
    """Refuse two models that would not see the same tokens."""
    if settings != general or not has_same_tokenizer:
        differing = TextSettings(*(ours != theirs for ours, theirs in zip(settings, general, strict=True)))
        raise InputError(
            f"The model and `general` differ in {differing.as_options() or '`tokenizer`'}, so their scores "
            "cannot be compared. Train both alike, or pass that option here for both."
        )

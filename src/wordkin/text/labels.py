"""Labels that were probably meant to be one, such as good and GOOD, or 1 and 1.0."""

import re
from collections.abc import Collection, Sequence
from unicodedata import normalize

from wordkin.core.errors import excerpt, suspicion
from wordkin.text.columns import Column


def in_one_spelling(labels: Column, known: Sequence[str] = ()) -> Column:
    """Spell labels that look the same, with accents composed or not, as the first does, or a known one."""
    spelling_of: dict[str, str] = {}
    for label in [*known, *labels.values]:
        spelling_of.setdefault(normalize("NFC", label), label)
    exact = set(known)
    return labels.mapped(
        each if each in exact else spelling_of[normalize("NFC", each)] for each in labels.values
    )


def refuse_twins(name: str, labels: Collection[str]) -> None:
    """Refuse labels of which two differ only in case, in punctuation, or as 1 and 1.0 do."""
    first_of: dict[str, str] = {}
    for label in labels:
        if (first := first_of.setdefault(_loose_spelling(label), label)) != label:
            cause = f"{name}: {excerpt(first)} and {excerpt(label)} would count as two labels"
            raise suspicion(cause, "Spell them alike")


def require_shared_labels(
    name: str,
    labels: Collection[str],
    known: Collection[str],
    cure: str = "Name the right column with `label_column`",
) -> None:
    """Refuse labels to be judged by, if they are not the `known` ones or are spelled another way."""
    twin_of, unknown = {_loose_spelling(label): label for label in known}, sorted({*labels} - {*known})
    for label in unknown:
        similar = (each for each in known if each not in labels and _one_abbreviates_other(each, label))
        if twin := twin_of.get(_loose_spelling(label)) or min(similar, default=None):
            cause = f"{name}: it has the label {excerpt(label)}, where the training data has {excerpt(twin)}"
            raise suspicion(cause, "Spell them alike")
    if known and labels and len(unknown) == len(labels):
        raise suspicion(
            f"{name}: it has none of the training data's labels, such as {excerpt(min(known))}, but others, "
            f"such as {excerpt(unknown[0])}",
            cure,
        )


def _one_abbreviates_other(first: str, second: str) -> bool:
    """Tell whether one label is short for the other, as pos is for positive."""
    short, long = sorted([first, second], key=len)
    return len(short) > 2 and long.isalpha() and long.startswith(short)


def _loose_spelling(label: str) -> str:
    plain = "".join(filter(str.isprintable, normalize("NFKC", label))).casefold().strip()
    plain = re.sub(r"(?<=[^\W\d_]{3})\.$", "", plain)
    return re.sub(r"(?<=\w)[\s_:-]+(?=\w)", "_", re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", plain))

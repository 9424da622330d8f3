"""Counting the words and bigrams of each side of a bitext, with any further text in its language."""

from collections.abc import Mapping
from dataclasses import replace

from wordkin.alignment.options import BitextClusteringOptions
from wordkin.alignment.pairs import SIDES, SentencePairs, words_of
from wordkin.alignment.parameters import SideTokenizers
from wordkin.clustering.induction import RawText, unlabeled_counts
from wordkin.core.errors import InputError, suspicion
from wordkin.core.progress import log
from wordkin.counting.count import count
from wordkin.counting.counts import Counts
from wordkin.text.mismatch import KnownWords, require_same_spelling
from wordkin.text.prose import is_tokenized
from wordkin.text.tokenizing import TextSettings

_CLEAR_MAJORITY = 4


def count_sides(
    pairs: SentencePairs, tokenizers: SideTokenizers, options: BitextClusteringOptions
) -> tuple[Counts, Counts]:
    """Count the source language and the target language."""
    source, target = (_count_side(pairs, side, tokenizers, options) for side in range(len(SIDES)))
    return source, target


def _count_side(
    pairs: SentencePairs, side: int, tokenizers: SideTokenizers, options: BitextClusteringOptions
) -> Counts:
    threads, progress, words = options["threads"], options["progress"], words_of(pairs[side])
    if not is_tokenized(words.counts()):
        log.info(
            f"The {SIDES[side]} side is raw prose, so marks count as parts of words. Its classes would be "
            f"better if it were tokenized, as by `{SIDES[side]}_tokenizer`."
        )
    parts = [count(pairs[side].split(words.tolist()), threads=threads, progress=progress)]
    if text := (options["source_unlabeled"], options["target_unlabeled"])[side]:
        raw = RawText(
            text,
            tokenize=None,
            encoding=options["encoding"],
            as_is=options["as_is"],
            tokenizer=tokenizers[side],
            line_is_sentence=options["line_is_sentence"],
        )
        unlabeled = unlabeled_counts(raw, words, threads, progress)
        _check_unlabeled(unlabeled, pairs, side, options)
        # However its words were split and cased, they are now to be added to the bitext's as they are.
        parts.append(replace(unlabeled, settings=TextSettings(), tokenizer=None))
    return count(parts, lowercase=options["lowercase"], min_count=options["min_count"], threads=threads)


def _check_unlabeled(
    unlabeled: Counts, pairs: SentencePairs, side: int, options: BitextClusteringOptions
) -> None:
    """Refuse counts that cannot be added to, and text that is in the other language or spelled otherwise."""
    name = f"`{SIDES[side]}_unlabeled`"
    if unlabeled.rare_words:
        raise InputError(
            f"{name}: these counts lack the words under `min_count={unlabeled.min_count}`, so they cannot be "
            "added to the bitext's. Count the text again."
        )
    if options["as_is"]:
        return
    tokens, own, other = (
        unlabeled.of_words(),
        words_of(pairs[side]).counts(),
        words_of(pairs[1 - side]).counts(),
    )
    if _votes(tokens, other, own) > max(_CLEAR_MAJORITY * _votes(tokens, own, other), unlabeled.tokens / 4):
        raise suspicion(
            f"{name}: this text seems to be in the {SIDES[1 - side]} language",
            f"Give it as `{SIDES[1 - side]}_unlabeled`",
        )
    require_same_spelling(name, tokens, KnownWords("the bitext", own, TextSettings(options["lowercase"])))


def _votes(tokens: Mapping[str, int], side: Mapping[str, int], other: Mapping[str, int]) -> int:
    """Count the tokens whose words are far commoner on one side. Punctuation and names vote for neither."""
    return sum(n for word, n in tokens.items() if side.get(word, 0) > _CLEAR_MAJORITY * other.get(word, 0))

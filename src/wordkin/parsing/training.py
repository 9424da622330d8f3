"""`train_parser`: from a treebank, and any raw text, to a finished parser."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from wordkin.classes.class_file import Classes
from wordkin.clustering.induction import RawText, induced_groupings
from wordkin.core.arrays import Bools
from wordkin.core.errors import InputError, require_at_least, require_one_of
from wordkin.core.progress import OnProgress, Progress, ignore_progress, log, plural
from wordkin.core.threads import Workers
from wordkin.counting.inputs import Text
from wordkin.formats.inputs import Files
from wordkin.kernels.keys import KeyTable, string_keys
from wordkin.loglinear.lexicon import (
    Lexicon,
    check_coverage,
    given_groupings,
    lexicon_of,
)
from wordkin.loglinear.scorer import Tokens
from wordkin.loglinear.training import Trainer, check_labels
from wordkin.parsing.analyser import Analyser, Specialist, chosen, guessed_tags
from wordkin.parsing.decoding import Weights
from wordkin.parsing.first_order import first_order_passes, reaches_in
from wordkin.parsing.mira import second_order_passes
from wordkin.parsing.model import Parser
from wordkin.parsing.parts import LONGEST
from wordkin.parsing.relations import train_labeller
from wordkin.parsing.treebank import Treebank, crossing_share, read_treebank
from wordkin.parsing.views import plain_view, rich_view, text_of
from wordkin.tagging.decoder import Decoder
from wordkin.tagging.discriminative import Recipe, train_log_linear
from wordkin.tagging.entities import NO_LABEL
from wordkin.tagging.features import default_templates, feature_set, usual_labels
from wordkin.tagging.states import task_of
from wordkin.text.columns import Column, Sentences, column_of, joined_columns
from wordkin.text.labels import refuse_twins
from wordkin.text.prose import is_tokenized

Decoding = Literal["auto", "eisner", "mst"]

_FIRST_PASSES, _SECOND_PASSES = 3, 5
_FOLDS, _FOLD_PASSES = 4, 6
_MOST_CROSSING = 0.025
"""With a smaller share of its edges in crossings, a treebank is parsed better as projective."""
_WEIGHTS_PER_TOKEN, _MOST_WEIGHTS = 32, 1 << 22


class _Plan(NamedTuple):
    treebank: Treebank
    groupings: Sequence[Mapping[str, int]]
    lexicon: Lexicon
    order: int
    epochs: int | None
    is_projective: bool
    seed: int


def train_parser(
    files: Files,
    *,
    order: int = 2,
    decode: Decoding = "auto",
    classes: Classes | Sequence[Classes] = (),
    unlabeled: Text | None = None,
    epochs: int | None = None,
    seed: int = 0,
    as_is: bool = False,
    tokenize: bool | None = None,
    encoding: str = "utf-8",
    classes_encoding: str = "utf-8",
    threads: int | None = None,
    progress: OnProgress = ignore_progress,
) -> Parser:
    """Train on CoNLL-U files. The options are those of `wordkin parse train`."""
    require_one_of(Literal[1, 2], order, "--order")
    require_one_of(Decoding, decode, "--decode")
    require_at_least(1, 1 if epochs is None else epochs, "--epochs")
    require_at_least(0, seed, "--seed")
    groupings = list(given_groupings(classes, classes_encoding, as_is))
    treebank = _without_long_trees(read_treebank(files, encoding, skips_faults=True))
    treebank = treebank._replace(tagged=treebank.tagged.composed())
    words, tags, xpos, feats = treebank.tagged.columns
    check_labels(max(len(tags.values), len(treebank.relations.values)), "the treebank")
    _check_annotation(treebank)
    if not as_is:
        for column in tags, treebank.relations:
            refuse_twins("the treebank", column.values)
    if unlabeled is not None:
        raw = RawText(unlabeled, tokenize, encoding, as_is)
        groupings += induced_groupings(raw, words, seed, threads, progress)
    check_coverage(groupings, words)
    is_projective = decode == "eisner" or (
        decode == "auto" and crossing_share(treebank.tagged.starts, treebank.heads) < _MOST_CROSSING
    )
    trees = plural(len(treebank.tagged.starts) - 1, "tree")
    log.info(f"Training on {trees}, for a parser whose edges {'never' if is_projective else 'may'} cross.")
    plan = _Plan(treebank, groupings, lexicon_of([*groupings, {}]), order, epochs, is_projective, seed)
    needs = bool(xpos.where(NO_LABEL.__ne__).mean() > 0.5), bool(feats.where(NO_LABEL.__ne__).mean() > 0.1)
    with Workers(threads) as workers:
        return Parser(_train(_with_all_tags(plan, progress), needs, workers, progress))


def _without_long_trees(treebank: Treebank) -> Treebank:
    is_short = np.diff(treebank.tagged.starts) <= LONGEST
    if not is_short.any():
        raise InputError(f"Every tree has over {LONGEST} words, the limit for training. Give shorter ones.")
    if not is_short.all():
        log.warning(f"Skipping {plural(int((~is_short).sum()), 'tree')} of over {LONGEST} words.")
    return treebank.selected(is_short)


def _check_annotation(treebank: Treebank) -> None:
    is_whole = _has_all_tags(treebank.tagged)
    if set(treebank.tagged.columns[1].values) == {NO_LABEL}:
        log.warning("The treebank has no UPOS, so the parser will neither use those tags nor give them.")
    elif not is_whole.all():
        trees = plural(int((~is_whole).sum()), "tree")
        log.warning(f"UPOS is missing in {trees} of {len(is_whole):,}. A tagger will fill it in.")
    if set(treebank.relations.selected(treebank.heads > 0).values) == {NO_LABEL}:
        log.warning("The treebank has no relations in DEPREL, so all but the root's will be dep.")


def _has_all_tags(tagged: Sentences) -> Bools:
    is_whole: Bools = np.logical_and.reduceat(tagged.columns[1].where(NO_LABEL.__ne__), tagged.starts[:-1])
    return is_whole


def _with_all_tags(plan: _Plan, progress: OnProgress) -> _Plan:
    """Fill in any missing UPOS, by a tagger that learns from the others."""
    tagged = plan.treebank.tagged
    is_whole = _has_all_tags(tagged)
    if is_whole.all() or set(tagged.columns[1].values) == {NO_LABEL}:
        return plan
    words, tags, *details = tagged.columns
    guessed = guessed_tags(_train_tagger(plan, tagged, _FOLD_PASSES, progress), tagged)
    filled = column_of(chosen(tags.where(NO_LABEL.__ne__), tags, guessed).tolist())
    return plan._replace(
        treebank=plan.treebank._replace(tagged=tagged._replace(columns=[words, filled, *details]))
    )


def _train(plan: _Plan, needs: tuple[bool, bool], workers: Workers, progress: OnProgress) -> Analyser:
    """The two specialists are independent, so another thread takes one."""
    tagged, stopping = plan.treebank.tagged, threading.Event()

    def report(task: str, fraction: float) -> None:
        progress(Progress(task, fraction, plural(tagged.tokens, "word")))

    def check_in(*_: object) -> None:
        if stopping.is_set():
            raise InterruptedError

    def train_the_rest() -> tuple[Decoder, Specialist | None]:
        rich = _train_specialist(plan, rich_view(tagged), check_in) if any(needs) else None
        return _train_tagger(plan, tagged, None, check_in), rich

    the_rest = workers.start(train_the_rest)
    try:
        words, _, *details = tagged.columns
        guessed = tagged._replace(columns=[words, _jackknifed_tags(plan, progress), *details])
        plain = _train_specialist(plan, plain_view(guessed), report)
        tagger, rich = the_rest()
    finally:
        stopping.set()
    return Analyser(tagger, plain, rich, needs)


def _train_tagger(plan: _Plan, tagged: Sentences, passes: int | None, progress: OnProgress) -> Decoder:
    words, tags, *_ = tagged.columns
    tokens = Tokens(tagged._replace(columns=[words]))
    task = task_of(tokens, tags, is_partial=len(tags.values) > 1)
    templates = default_templates(1, len(plan.groupings))
    features = feature_set(templates, 1, plan.groupings, usual_labels(*task.labelled_words()))
    recipe = Recipe("crf", features, Trainer(epochs=passes, dropout=0.25, seed=plan.seed), margin=4.0)
    scorer, transitions = train_log_linear(task, recipe, None, progress)
    return Decoder(
        model="crf",
        states=task.states.labels,
        scorer=scorer,
        transitions=transitions,
        words=KeyTable(string_keys(words.values)),
        inputs=1,
        takes_dicts=False,
        column="upos",
        is_tokenized=is_tokenized(words.counts()),
    )


def _jackknifed_tags(plan: _Plan, progress: OnProgress) -> Column:
    """Each part is tagged by a tagger that has not seen it, so with the errors that new text will have."""
    tagged = plan.treebank.tagged
    sentences = len(tagged.starts) - 1
    if sentences < _FOLDS:
        return tagged.columns[1]
    folds, parts = np.arange(sentences) * _FOLDS // sentences, []
    for fold in range(_FOLDS):
        progress(Progress("Tagging the treebank", fold / _FOLDS, f"part {fold + 1}"))
        tagger = _train_tagger(plan, tagged.selected(folds != fold), _FOLD_PASSES, ignore_progress)
        parts.append(guessed_tags(tagger, tagged.selected(folds == fold)))
    return joined_columns(parts)


def _train_specialist(plan: _Plan, view: Sentences, report: Callable[[str, float], None]) -> Specialist:
    tagged, heads, relations = plan.treebank
    text = text_of(view, plan.lexicon, sorted(tagged.columns[1].values))
    first = np.zeros(min(1 << (_WEIGHTS_PER_TOKEN * len(heads)).bit_length(), _MOST_WEIGHTS), np.float32)
    weights = Weights(first, first[:0], reaches_in(text, heads), plan.is_projective)
    passes = plan.epochs or _FIRST_PASSES
    for done, _ in zip(
        range(passes), first_order_passes(text, heads, first, weights.reaches, plan.seed), strict=False
    ):
        report("Learning edges", (done + 1) / passes)
    passes = (plan.epochs or _SECOND_PASSES) * (plan.order == 2)
    for done, second in zip(
        range(passes), second_order_passes(text, heads, weights, plan.seed), strict=False
    ):
        weights = weights._replace(second=second)
        report("Learning siblings and grandparents", (done + 1) / passes)
    return Specialist(weights, train_labeller(view, heads, relations, plan.lexicon, plan.seed))

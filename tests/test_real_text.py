"""Quality on real text, and agreement with an independent scorer on the peers' own files."""

import statistics
import subprocess
import sys

import pytest
from helpers import SHARED, needs_shared

import wordkin

pytestmark = needs_shared
TEXT, LABELLED = SHARED / "data" / "text", SHARED / "data" / "labelled"
TRAIN, DEV = TEXT / "en-1m.txt.gz", TEXT / "en-dev.txt.gz"


def median_scores(text, classes, options, **scoring):
    counts = wordkin.count(text)
    results = [wordkin.cluster(counts, classes, seed=seed, **options) for seed in range(3)]
    runs = [wordkin.score_classes(result, counts, **scoring) for result in results]
    return lambda name: statistics.median(getattr(scores, name) for scores in runs)


def test_perplexity_is_below_that_of_mkcls():
    median = median_scores(TRAIN, 100, {}, heldout=DEV)
    assert median("perplexity") <= 290
    assert median("heldout_perplexity") <= 332


def test_brown_is_as_good_as_wcluster():
    assert wordkin.cluster(TRAIN, 500, method="brown", min_count=3).perplexity <= 149.5 * 1.005


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({}, 74),
        ({"spelling": True}, 78),
        ({"method": "brown"}, 69),
        ({"method": "bidirectional"}, 68),
        ({"method": "predictive"}, 63),
        ({"method": "conditional"}, 55),
    ],
    ids=str,
)
def test_classes_agree_with_parts_of_speech(options, least):
    gold = [LABELLED / f"en_ewt-ud-{part}.conllu.gz" for part in ("train", "dev", "test")]
    assert median_scores(TEXT / "ewt.txt.gz", 50, options, gold=gold)("many_to_one") >= least


@pytest.mark.parametrize(
    ("name", "min_count"), [("100.mkcls.tsv", 1), ("100.clustercat.tsv", 1), ("500.min3.wcluster.paths", 3)]
)
def test_scores_equal_the_independent_scorers(name, min_count):
    classes, gold = SHARED / f"data/reference/classes/en-1m.{name}.gz", LABELLED / "en_ewt-ud-dev.conllu.gz"
    options = ["--heldout", DEV, "--gold", gold, "--min-count", str(min_count)]
    theirs = subprocess.check_output(
        [sys.executable, SHARED / "tools/score-classes", TRAIN, classes, *options]
    )
    ours = wordkin.score_classes(classes, TRAIN, heldout=DEV, gold=gold, min_count=min_count)
    assert theirs.decode().endswith(
        f" classes={ours.classes} unlisted={ours.unlisted} train={ours.perplexity:.2f} "
        f"heldout={ours.heldout_perplexity:.2f} m1={ours.many_to_one:.2f} vm={ours.v_measure:.2f}\n"
    )

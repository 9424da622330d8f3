"""The methods that cluster vectors, against slow definitions of each."""

import logging
import math
import pickle
import statistics
from itertools import combinations, product

import numpy as np
import pytest
from helpers import (
    BASE,
    BASE_GROUPS,
    SHARED,
    fail,
    groups,
    needs_shared,
    planted_text,
    small_texts,
    succeed,
    write_text,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from wordkin import WordVectors
from wordkin.clustering.geometric import mixture
from wordkin.clustering.job import Job
from wordkin.core.threads import Workers

LINKAGES, METRICS = ("single", "complete", "average", "centroid"), ("cosine", "euclidean")
METHODS = ("kmeans", "gmm", "agglomerative")
VARIANTS = [
    {"method": "kmeans"},
    {"method": "gmm"},
    *(
        {"method": "agglomerative", "linkage": one, "metric": other}
        for one, other in product(LINKAGES, METRICS)
    ),
]
every_variant = pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: "-".join(variant.values()))
every_method = pytest.mark.parametrize("method", METHODS)


def scattered(size, dimensions, seed):
    """Make a text whose words are in order of frequency, and random vectors for them."""
    words = [f"w{number:04}" for number in range(size)]
    text = [[word] * max(1, 20 - number) for number, word in enumerate(words)]
    return wordkin.count(text), WordVectors(
        words, np.random.default_rng(seed).normal(size=(size, dimensions))
    )


def unit(vector):
    return np.array(vector, float) / math.hypot(*vector)


def slow_agglomeration(points, classes, linkage, metric):
    if metric == "cosine":
        points = {word: unit(point) for word, point in points.items()}

    def distance(first, second):
        if linkage == "centroid":
            return math.dist(
                *(np.mean([points[word] for word in group], axis=0) for group in (first, second))
            )
        pairs = [(points[a], points[b]) for a in first for b in second]
        gaps = [1 - a @ b if metric == "cosine" else math.dist(a, b) for a, b in pairs]
        return {"single": min, "complete": max, "average": statistics.fmean}[linkage](gaps)

    found = {frozenset([word]) for word in points}
    while len(found) > classes:
        first, second = min(combinations(found, 2), key=lambda pair: distance(*pair))
        found = found - {first, second} | {first | second}
    return found


def weighted_centres(classes, counts, points, words):
    weight = dict(zip(counts.words, counts.frequencies, strict=False))
    members = [[word for word in group if word in words] for group in classes.members.values()]
    return [sum(weight[w] * points[w] for w in group) / sum(map(weight.get, group)) for group in members]


@every_variant
def test_the_base_text_gives_its_four_groups(variant):
    for seed in 0, 1, 2**70:
        assert groups(wordkin.cluster(BASE, 4, seed=seed, **variant)) == BASE_GROUPS


@every_method
def test_planted_classes_are_found(method):
    classes = wordkin.cluster(planted_text(8, 6, 3000, seed=1), 8, method=method)
    assert groups(classes) == {frozenset(f"{c}_{word}" for word in range(6)) for c in range(8)}


@pytest.mark.parametrize(("linkage", "metric"), list(product(LINKAGES, METRICS)))
@pytest.mark.parametrize("seed", range(3))
def test_merges_are_those_of_a_brute_force_search(linkage, metric, seed):
    counts, vectors = scattered(13, 4, seed)
    for size in 2, 5, 9:
        options = {"vectors": vectors, "linkage": linkage, "metric": metric}
        classes = wordkin.cluster(counts, size, method="agglomerative", **options)
        assert groups(classes) == slow_agglomeration(vectors, size, linkage, metric)


def test_a_centroid_merge_lower_than_the_one_before_it():
    triangle = WordVectors("abc", [[0, 0], [1, 0], [0.5, 0.9]])
    options = {"method": "agglomerative", "linkage": "centroid", "metric": "euclidean"}
    assert wordkin.cluster([list("abc")], 2, vectors=triangle, **options) == {"a": 0, "b": 0, "c": 1}


@pytest.mark.parametrize("metric", METRICS)
def test_rare_words_join_the_nearest_merged_class(metric):
    counts, vectors = scattered(400, 3, seed=0)
    classes = wordkin.cluster(counts, 10, method="agglomerative", vectors=vectors, metric=metric)
    shape = unit if metric == "cosine" else np.array
    points = {word: shape(vector) for word, vector in vectors.items()}
    centres = list(map(shape, weighted_centres(classes, counts, points, counts.words[:210])))
    for word in counts.words[210:]:
        assert classes[word] == np.argmin([math.dist(points[word], centre) for centre in centres])


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_leaves_each_word_nearest_to_its_own_weighted_centre(seed):
    counts, vectors = scattered(60, 3, seed)
    classes = wordkin.cluster(counts, 6, method="kmeans", vectors=vectors, seed=seed)
    points = {word: unit(vector) for word, vector in vectors.items()}
    centres = weighted_centres(classes, counts, points, points)
    for word, point in points.items():
        assert classes[word] == np.argmin([math.dist(point, centre) for centre in centres])


def test_a_round_of_em_follows_the_textbook():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(40, 2)), rng.uniform(1, 3, 40)
    old = mixture.GaussianMixture(
        np.array([0.2, 0.3, 0.5]), rng.normal(size=(3, 2)), rng.uniform(0.5, 2, (3, 2))
    )

    def joint(point, share, mean, variance):
        normals = map(statistics.NormalDist, mean, np.sqrt(variance))
        return share * math.prod(normal.pdf(x) for normal, x in zip(normals, point, strict=True))

    joints = np.array(
        [[joint(point, *component) for component in zip(*old, strict=True)] for point in points]
    )
    masses = (joints * (weights / joints.sum(axis=1))[:, None]).T
    means = [np.average(points, axis=0, weights=mass) for mass in masses]
    scatter = np.array([mass @ (points - mean) ** 2 for mass, mean in zip(masses, means, strict=True)])
    smoothed = (scatter + 10 * scatter.sum(axis=0) / weights.sum()) / (masses.sum(axis=1)[:, None] + 10)
    with Workers(1) as workers:
        moments, likelihood = mixture.expect(old, points, weights, Job(0, workers, print))
    assert likelihood == pytest.approx(np.average(np.log(joints.sum(axis=1)), weights=weights))
    expected = masses.sum(axis=1) / weights.sum(), means, smoothed
    for ours, theirs in zip(mixture.maximise(moments), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5)


def test_a_word_between_two_groups_belongs_to_both():
    angles = [*np.linspace(-0.9, -0.1, 30), *np.linspace(0.1, 0.9, 30), 0]
    vectors = WordVectors(map(str, range(61)), [[math.cos(angle), math.sin(angle)] for angle in angles])
    classes = pickle.loads(pickle.dumps(wordkin.cluster([vectors.words], 2, method="gmm", vectors=vectors)))
    assert classes.memberships("60") == pytest.approx({0: 0.5, 1: 0.5}, abs=0.15)
    assert classes.memberships("0")[classes["0"]] > 0.99
    assert classes.memberships("59")[1 - classes["0"]] > 0.99


@every_variant
@settings(max_examples=20)
@given(sentences=small_texts, data=st.data())
def test_no_class_is_ever_empty(variant, sentences, data):
    counts = wordkin.count([*sentences, list("abc")])
    size = data.draw(st.integers(2, len(counts.words) - 1))
    awkward = st.sampled_from([(0, 0), (1, 0), (1, 0), (-1, 2), (3e38, -3e38), (1e-44, 0)])
    rows = data.draw(st.none() | st.dictionaries(st.sampled_from(counts.words), awkward, min_size=1))
    vectors = rows and WordVectors(rows, [*rows.values()])
    classes = wordkin.cluster(counts, size, vectors=vectors, as_is=True, **variant)
    assert (len(classes), len(classes.members)) == (len(counts.words), size)
    for word in classes:
        shares = classes.memberships(word)
        assert sum(shares.values()) == pytest.approx(1)
        assert shares[classes[word]] == pytest.approx(max(shares.values()))


@every_method
def test_given_vectors_decide_and_context_places_the_words_that_they_lack(method, caplog):
    caplog.set_level(logging.INFO, "wordkin")
    rows = {"THE": [1, 0], "eats": [1, 0.1], "cat": [-1, 0], "here": [-1, 0.1], "unused": [5, 5]}
    vectors = WordVectors(rows, [*rows.values()])
    with pytest.raises(wordkin.InputError, match=r"54% of the text's tokens.*`as_is=True`"):
        wordkin.cluster(BASE, 2, method=method, vectors=vectors)
    classes = wordkin.cluster(BASE, 2, method=method, vectors=vectors, as_is=True)
    assert groups(classes) == {frozenset(g.split()) for g in ("a the eats naps", "cat dog fox here now")}
    assert "lacks 6 words of the text. Matched in another case: 1. Placed by context: 5 (54.2%" in caplog.text


def test_a_vector_file_gives_the_classes_of_the_text_that_it_was_built_from(tmp_path):
    counts = wordkin.count(planted_text(10, 10, 200))
    wordkin.build_vectors(counts).save(tmp_path / "vectors")
    from_file = wordkin.cluster(counts, 15, method="kmeans", vectors=tmp_path / "vectors")
    assert from_file == wordkin.cluster(counts, 15, method="kmeans")
    assert from_file != wordkin.cluster(counts, 15, method="kmeans", seed=1)


def test_vectors_of_another_language_are_refused(tmp_path):
    (tmp_path / "vectors").write_text("chat 1 2\nchien 2 1\n")
    line = fail("cluster", BASE, "-c", 4, "--method", "kmeans", "--vectors", tmp_path / "vectors")
    assert "--vectors has none of the text's words" in line


@pytest.mark.parametrize("option", ["linkage", "metric"])
def test_unknown_choices_are_refused(option):
    with pytest.raises(wordkin.InputError, match=f"`{option}` must be one of"):
        wordkin.cluster(BASE, 4, method="agglomerative", **{option: "ward"})


@every_method
def test_threads_change_nothing(method):
    counts = wordkin.count(planted_text(50, 80, 3000))
    one, three = (wordkin.cluster(counts, 300, method=method, threads=threads) for threads in (1, 3))
    assert one == three
    assert [one.memberships(word) for word in counts.words[:20]] == [
        *map(three.memberships, counts.words[:20])
    ]


def test_library_threads_change_nothing_and_libraries_say_nothing(tmp_path):
    text = write_text(tmp_path / "text", planted_text(30, 40, 1000))
    arguments = "cluster", text, "-c", 60, "--method", "gmm", "--quiet"
    one, four = (succeed(*arguments, env={"OMP_NUM_THREADS": n, "OPENBLAS_NUM_THREADS": n}) for n in "14")
    assert (one.stdout, one.stderr) == (four.stdout, "")


@needs_shared
@pytest.mark.parametrize(("method", "least"), [("kmeans", 72), ("agglomerative", 70), ("gmm", 71)])
def test_classes_agree_with_parts_of_speech(method, least):
    counts = wordkin.count(SHARED / "data/text/ewt.txt.gz")
    gold = [SHARED / f"data/labelled/en_ewt-ud-{part}.conllu.gz" for part in ("train", "dev", "test")]
    runs = (wordkin.cluster(counts, 50, method=method, seed=seed) for seed in range(3))
    assert statistics.median(wordkin.score_classes(run, gold=gold).many_to_one for run in runs) >= least

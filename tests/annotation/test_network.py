"""The network of `effort="best"`: its arithmetic against plain NumPy, and annotators that have one."""

import logging
from itertools import pairwise

import numpy as np
import pytest
from annotators import EXAMPLES, STORY, TREEBANK, TREES
from helpers import ROOT, objects_left_in_cycles, succeed
from sealing import contents, rewrite
from treebanks import blanked

import wordkin
from wordkin.annotation.network.inputs import input_columns, input_templates
from wordkin.annotation.network.model import NetworkSizes
from wordkin.annotation.network.products import aligned_copy, matrix_product
from wordkin.annotation.network.training import UNNAMED, NetworkTargets, TrainingBatch, gradients_of
from wordkin.loglinear.lexicon import lexicon_of

UPOS, XPOS, FEATS, HEAD, DEPREL = range(3, 8)
SIZES = NetworkSizes(features=9, relations=3, tag_parts=4)


@pytest.mark.parametrize(("rows", "depth", "columns"), [(0, 3, 64), (3, 0, 64), (1, 1, 64), (7, 150, 192)])
def test_products_are_those_of_numpy(rows, depth, columns):
    random = np.random.default_rng(0)
    left, right = (random.normal(size=(count, depth)).astype(np.float32) for count in (rows, columns))
    assert np.allclose(matrix_product(left, right.T), left @ right.T, atol=1e-4)


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def plain_lstm(inputs, weights):
    cell = state = np.zeros(len(weights))
    for row in inputs:
        forget, output, content = np.split(row + state @ weights, 3)
        cell = sigmoid(forget) * cell + (1 - sigmoid(forget)) * np.tanh(content)
        yield (state := sigmoid(output) * np.tanh(cell))


def plain_loss(weights, batch):
    """Work out the loss in 64 bits, one sentence and one word at a time."""

    def dense(name, inputs):
        return inputs @ weights[name][:-1] + weights[name][-1]

    def cross_entropy(scores, right):
        return np.logaddexp.reduce(scores) - scores[right]

    loss = 0
    for start, stop in pairwise(batch.starts):
        states = weights["embeddings"][batch.rows[start:stop]].sum(axis=1)
        for layer in "12":
            gates, own = np.hsplit(dense(f"gates{layer}", states), 2), weights[f"recurrence{layer}"]
            upper, lower = np.vsplit(own, 2)
            states = np.hstack([[*plain_lstm(gates[0], upper)], [*plain_lstm(gates[1][::-1], lower)][::-1]])
        hidden = dense("hidden", states)
        outputs = dense("outputs", np.maximum(hidden, hidden / 10))
        points, places = outputs[:, 0:128:2] + 1j * outputs[:, 1:128:2], np.arange(stop - start)
        for word, (head, relation, signs) in enumerate(
            zip(*(t[start:stop] for t in batch.targets), strict=True)
        ):
            turns = np.exp(1j * np.outer(word - places, np.geomspace(1.5, 0.002, 32)))
            edges = (points[word, :32] * points[:, 32:].conj() * turns).real.sum(axis=1)
            loss += cross_entropy(edges, head - 1 if head else word)
            if relation != UNNAMED:
                pair = outputs[word, 128:256] + outputs[head - 1, 256:384]
                loss += cross_entropy(dense("relations", np.maximum(pair, pair / 10))[:3], relation)
            loss += 0.4 * np.logaddexp(0, -signs * outputs[word, 384:388]).sum()
    return loss


def test_gradients_are_the_slopes_of_the_loss():
    random = np.random.default_rng(0)
    weights = {
        name: aligned_copy(random.normal(0, 2 * shape[0] ** -0.5, shape))
        for name, shape in SIZES.shapes().items()
    }
    targets = NetworkTargets(
        heads=np.array([2, 0, 4, 2, 0, 3, 3, 0]),
        relations=np.array([0, UNNAMED, 2, UNNAMED, UNNAMED, 1, 1, UNNAMED]),
        tag_parts=random.integers(-1, 2, (8, 4)).astype(np.float32),
    )
    batch = TrainingBatch(random.integers(2, 10, (8, 3), np.uint32), np.array([0, 4, 5, 8]), targets)
    gradients = gradients_of(batch, weights, SIZES, random=None)
    assert gradients.keys() == weights.keys()
    exact = {name: matrix.astype(float) for name, matrix in weights.items()}
    for name, (rows, gradient) in gradients.items():
        step = random.normal(size=exact[name].shape)
        above, below = (
            plain_loss(exact | {name: exact[name] + size * step}, batch) for size in (1e-7, -1e-7)
        )
        slope, scale = (above - below) / 2e-7, float(np.linalg.norm(gradient))
        assert (gradient * step[rows]).sum() == pytest.approx(slope, abs=0.005 * scale), name


def test_features_keep_the_keys_that_stored_networks_have():
    words = wordkin.Document([["Zoës"]], upos=[["PROPN"]], xpos=[["NNP"]], feats=[["Case=Gen|Number=Sing"]])
    templates = input_templates(lexicon_of([{"Zoës": 3}]).with_grouping({}))
    keys = templates.rows(input_columns(words, ["upos", "feats"]), lambda keys: keys.astype(np.uint32))
    assert keys.sum() == 51592089731


def test_a_stored_network_gives_the_answers_that_it_gave_when_it_was_stored():
    """The sample learned `NEW_YORK` with word classes, and was then thinned so that it packs well.

    Its linear parser is all zeros. In each column of its network, the largest tenth of the weights kept
    their sign and got one size, and the others became 0.
    """
    annotator = wordkin.load(ROOT / "tests" / "data" / "formats" / "annotator-best-v2.model.xz")
    document = annotator("New York sees du dog. New York sees du cat.")
    assert document.to_lists("head") == [[2, 0, 5, 5, 2, 2]] * 2
    assert document.to_lists("relation") == [["nsubj", "root", "case", "det", "obl:arg", "obl:arg"]] * 2
    sizes = [np.abs(each[[0, 4, 10]]).sum(axis=1) for each in annotator._pipeline.parser.encode(document)]
    expected = [
        [45.7, 68.512, 65.908],
        [46.464, 70.442, 65.657],
        [39.654, 72.852, 69.845],
        [3.551, 4.3, 4.05],
    ]
    assert np.allclose(sizes, expected, atol=0.01)


@pytest.fixture(scope="module")
def best(tmp_path_factory):
    """This is the file of an annotator that has a network and word classes."""
    folder = tmp_path_factory.mktemp("best")
    (folder / "treebank").write_text(TREEBANK)
    options = "--effort", "best", "--unlabeled", EXAMPLES / "animals.txt", "--threads", 3
    succeed("annotate", "train", folder / "treebank", "-o", folder / "model", *options)
    return folder / "model"


def test_threads_and_storing_change_nothing(best, tmp_path):
    options = {"effort": "best", "unlabeled": EXAMPLES / "animals.txt", "threads": 1}
    trained, loaded = wordkin.train_annotator(best.with_name("treebank"), **options), wordkin.load(best)
    for annotator in trained, loaded:
        annotator.save(tmp_path / "model")
        assert (tmp_path / "model").read_bytes() == best.read_bytes()
    words = trained(STORY.read_text())
    assert all(map(np.array_equal, *(each._pipeline.parser.encode(words) for each in (trained, loaded))))


def test_the_network_alone_has_learned_the_trees(best, tmp_path):
    arrays, header = contents(best)
    arrays["parser.first"][:] = arrays["parser.second"][:] = 128
    arrays["parser.weight_halves"][:] = 0
    rewrite(tmp_path / "model", arrays, header)
    assert wordkin.load(tmp_path / "model").evaluate(TREES).las > 75


def test_the_network_has_a_say_in_tags_that_are_not_given(best, tmp_path):
    arrays, header = contents(best)
    parts = header["settings"]["morphology"]["parts"]
    arrays["parser.network.outputs"].view(np.float16).reshape(257, -1)[-1, 384 + parts.index("0 ADP")] = 99
    rewrite(tmp_path / "model", arrays, header)
    words = wordkin.Document([["Ann", "naps"]] * 2, upos=[[None, None], ["PROPN", None]])
    assert wordkin.load(tmp_path / "model").annotate(words).to_lists("upos") == [
        ["ADP", "ADP"],
        ["PROPN", "ADP"],
    ]


def test_a_sentence_is_encoded_alike_in_any_batch(best):
    annotator, sentence = wordkin.load(best), ["Bob", "sees", "the", "dog", "."]
    network = annotator._pipeline.parser.network
    alone, among = (
        network.encode(input_columns(wordkin.Document(sentences), []))
        for sentences in ([sentence], [["a", "cat"] * 300, *[sentence] * 120])
    )
    for one, many in zip(alone, among, strict=True):
        assert np.array_equal(np.tile(one, (120, 1)), many[600:])


def test_predicting_leaves_nothing_for_the_garbage_collector(best):
    annotator, text = wordkin.load(best), STORY.read_text()
    annotator(text)
    assert objects_left_in_cycles(lambda: annotator(text)) == 0


def test_given_trees_stay_and_a_long_sentence_gets_one(best):
    forms = [["Ann", "naps"], ["the", "dog", "naps"] * 200, [], ["Bob", "naps", "."]]
    words = wordkin.Document(forms, head=[[0, 1], [None] * 600, [], [None] * 3])
    given, long, _, short = wordkin.load(best).annotate(words).to_lists("head")
    assert (given, long.count(0), short) == ([0, 1], 1, [2, 0, 2])


def test_heads_are_enough_to_learn_from(file, tmp_path):
    treebank = file(blanked("".join(TREEBANK.partition("\n\n")[:2]), UPOS, XPOS, FEATS, DEPREL))
    wordkin.train_annotator(treebank, effort="best").save(tmp_path / "model")
    assert wordkin.load(tmp_path / "model").evaluate(treebank).uas == 100


def test_without_trees_effort_changes_nothing(file, tmp_path, caplog):
    caplog.set_level(logging.INFO, "wordkin")
    for effort in "normal", "best":
        wordkin.train_annotator(file(blanked(TREEBANK, HEAD, DEPREL)), effort=effort).save(tmp_path / effort)
    assert (tmp_path / "normal").read_bytes() == (tmp_path / "best").read_bytes()
    assert caplog.text.count("`effort` makes no difference") == 1


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda arrays, _: arrays["parser.network.hidden"].fill(0x7E00), "out of range"),
        (
            lambda arrays, _: arrays.update({"parser.network.keys": np.zeros(1, np.uint64)}),
            "lacks some weights",
        ),
        (lambda _, settings: settings["relations"].pop(), "lacks a relation"),
        (lambda _, settings: settings.update(tag_parts=settings["tag_parts"] - 1), "tags are broken"),
    ],
)
def test_a_damaged_network_is_refused(damage, fault, best, tmp_path):
    arrays, header = contents(best)
    damage(arrays, header["settings"]["parser"]["network"])
    rewrite(tmp_path / "model", arrays, header)
    with pytest.raises(wordkin.InputError, match=fault):
        wordkin.load(tmp_path / "model")

"""The machinery under the kernels: their signatures, read-only arrays, and threads."""

import pkgutil
import threading
from importlib import import_module
from typing import NamedTuple, get_args

import joblib
import numpy as np
import pytest
from annotators import TREES
from distributed import Client
from helpers import BASE, MESSY, succeed
from hypothesis import given
from hypothesis import strategies as st
from numba.extending import is_jitted

import wordkin
from wordkin.clustering.options import Method
from wordkin.core.threads import Workers
from wordkin.kernels import lanes
from wordkin.kernels.decorators import kernel


def test_kernels_give_the_same_classes_as_plain_python():
    arguments = "cluster", MESSY / "markers.txt", "-c", 6, "--effort", "fast"
    assert succeed(*arguments, env={"NUMBA_DISABLE_JIT": "1"}).stdout == succeed(*arguments).stdout


def test_kernels_give_the_same_language_model_as_plain_python(tmp_path):
    interpreted = {"NUMBA_DISABLE_JIT": "1"}
    succeed("lm", "train", BASE, "-o", (path := tmp_path / "model.arpa"), env=interpreted)
    scores = succeed("lm", "predict", path, MESSY / "rare.txt", env=interpreted).stdout.split()
    compiled = wordkin.train_lm(BASE).predict(MESSY / "rare.txt")
    assert list(map(float, scores)) == pytest.approx(list(compiled), abs=1e-4)


def test_each_kernel_has_one_signature(tmp_path):
    wordkin.count(BASE, tokenize=True).save(tmp_path / "counts")
    wordkin.score_classes(wordkin.cluster(tmp_path / "counts", 3, init=wordkin.cluster(BASE, 4)), BASE)
    for method in get_args(Method):
        classes = wordkin.cluster(BASE, 3, method=method, spelling=method == "exchange")
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:  # Its worker is a thread.
        wordkin.cluster(BASE, 3, scheduler=client)
    wordkin.extend_classes(classes.cut(2), MESSY / "rare.txt")
    wordkin.write_report(classes, tmp_path / "report.html", BASE)
    wordkin.build_vectors(BASE, window=2)
    for form in "two-sided", "predictive", "conditional":
        wordkin.train_lm(BASE, induce=True, form=form, prune=[0, 1]).save(tmp_path / "model")
        wordkin.read_lm(tmp_path / "model").evaluate(BASE)
    for order in 1, 3:
        wordkin.train_lm(BASE, order).save(tmp_path / "model.arpa")
        wordkin.read_lm(tmp_path / "model.arpa").score(["the"])
    labelled = [[("the", "B-X"), ("cat", "I-X")], [("naps", "O")]]
    for model, optimizer in ("crf", "lbfgs"), ("memm", "adagrad"), ("maxent", "adagrad"), ("hmm", "adagrad"):
        tagger = wordkin.train_tagger(labelled, model=model, optimizer=optimizer, l1=int(model != "hmm"))
        tagger.save(tmp_path / "model")
        wordkin.load(tmp_path / "model").predict(BASE, tmp_path / "tagged", confidence=True)
    for optimizer in "adagrad", "lbfgs":
        wordkin.train_tagger([[("a", "X"), ("b", None), ("c", "Y")]], optimizer=optimizer)
    wordkin.train_tagger(BASE, model="hmm", states=3)
    wordkin.train_tagger([[("a", "A=B|C=D"), ("b", None)]], column="feats").marginals(["a", "b"])
    wordkin.train_tagger([[{"length": 2}]], [["X"]]).nbest([{}])
    for model in "maxent", "nb", "lm":
        wordkin.train_classifier(["a b", "c"], ["X", "Y"], model=model).save(tmp_path / "model")
        wordkin.load(tmp_path / "model").explain("a")
    for model in "hmm", "ibm1":
        wordkin.train_aligner([(["a", "b"], ["x"])], model=model).save(tmp_path / "model")
        for decode in "itg", "union":
            wordkin.load(tmp_path / "model").align(["a", "b"], ["x"], decode=decode)
    (tmp_path / "trees").write_text("1\ta\t_\tX\t_\t_\t2\tdep\t_\t_\n2\tb\t_\tY\t_\t_\t0\troot\t_\t_\n")
    for order in 1, 2:
        wordkin.train_parser(tmp_path / "trees", order=order, decode="mst").save(tmp_path / "model")
        wordkin.load(tmp_path / "model").parse(["a", "b"])
    wordkin.train_annotator(TREES, effort="best").save(tmp_path / "model")
    wordkin.load(tmp_path / "model")("Zoe doesn't bark.")
    functions = compiled_functions()
    kernels = [item for item in functions if not item.targetoptions.get("forceinline")]
    assert [item.__name__ for item in kernels if len(item.signatures) > 1] == []
    # One that only other kernels call has no signature when those come from the cache.
    called = {item.py_func.__globals__.get(name) for item in functions for name in names_of_kernels_in(item)}
    assert [item.__name__ for item in kernels if not item.signatures and item not in called] == []


def compiled_functions():
    names = (module.name for module in pkgutil.walk_packages(wordkin.__path__, "wordkin."))
    modules = [import_module(name) for name in names if name != "wordkin.__main__"]
    return {item for module in modules for item in vars(module).values() if is_jitted(item)}


def names_of_kernels_in(compiled):
    function = compiled.py_func
    return [name for name in function.__code__.co_names if is_jitted(function.__globals__.get(name))]


@kernel
def round_trip(counts, halves, widened):
    lanes.pack_halves(counts, halves)
    lanes.store(widened, 0, lanes.load_halves(halves, 0))
    return lanes.argmax(widened)


@given(st.lists(st.integers(0, 2**62) | st.integers(0, 300), min_size=64, max_size=64))
def test_halves_keep_eight_bits_and_their_order(counts):
    widened = np.zeros(128, np.float32)
    best = round_trip(np.array(counts), np.empty(64, np.uint16), widened)
    assert widened[:64].tolist() == pytest.approx(counts, rel=2**-7.9)
    assert best == widened.argmax()


class Pair(NamedTuple):
    first: np.ndarray
    second: np.ndarray


@kernel
def dot(pair, addresses):
    addresses[0] = pair.first.ctypes.data
    total = 0.0
    for i in range(len(pair.first)):
        total += pair.first[i] * pair.second[i]
    return total


@pytest.mark.parametrize("offset", [0, 3], ids=["aligned", "unaligned"])
def test_a_read_only_array_needs_no_other_signature_and_no_copy(offset):
    numbers, addresses = np.arange(100.0), np.zeros(1, np.uint64)
    read_only = np.frombuffer(bytes(offset) + numbers.tobytes(), offset=offset)
    for pair in Pair(read_only, read_only), Pair(numbers, numbers), Pair(read_only, numbers):
        assert dot(pair, addresses=addresses) == 328_350
    assert len(dot.signatures) == 1
    assert (addresses[0] == read_only.ctypes.data) == (offset == 0)
    assert not read_only.flags.writeable


def test_counts_classes_and_vectors_work_with_read_only_arrays(tmp_path):
    def answers(counts, classes, vectors):
        return [
            *(wordkin.cluster(counts, 3, method=method) for method in get_args(Method)),
            wordkin.count([counts, counts], lowercase=True, min_count=20).summary,
            wordkin.build_vectors(counts).matrix.tolist(),
            wordkin.score_classes(classes, counts),
            wordkin.extend_classes(classes.cut(2), MESSY / "rare.txt"),
            wordkin.cluster(counts, 3, method="kmeans", vectors=vectors),
            vectors.near("cat"),
        ]

    originals = wordkin.count(BASE), wordkin.cluster(BASE, 4), wordkin.build_vectors(BASE)
    joblib.dump(originals, tmp_path / "dump")
    copies = joblib.load(tmp_path / "dump", mmap_mode="r")
    assert not copies[0].bigrams.pairs.flags.writeable
    assert answers(*copies) == answers(*originals)


def test_an_error_in_a_thread_reaches_the_caller():
    both_running = threading.Barrier(2, timeout=60)

    def task():
        both_running.wait()
        if threading.current_thread() is not threading.main_thread():
            raise ValueError("from a helper")

    with Workers(2) as workers, pytest.raises(ValueError, match="from a helper"):
        workers.run([task, task])

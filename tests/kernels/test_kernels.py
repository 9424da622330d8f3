"""The machinery under the kernels: their arguments, read-only arrays, and threads."""

import sys
import threading
import time
from typing import NamedTuple, get_args

import joblib
import numpy as np
import pytest
from helpers import BASE, MESSY, succeed
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.clustering.options import Method
from wordkin.core.arrays import Array3D, Float32s, Floats, Ints, UInt16s, UInt64s
from wordkin.core.threads import Workers
from wordkin.kernels import lanes
from wordkin.kernels.decorators import direct, inline, kernel
from wordkin.kernels.hints import array_at


def test_kernels_give_the_same_classes_as_plain_python():
    arguments = "cluster", MESSY / "markers.txt", "-c", 6, "--effort", "fast"
    assert succeed(*arguments, env={"NUMBA_DISABLE_JIT": "1"}).stdout == succeed(*arguments).stdout


def test_kernels_give_the_same_language_model_as_plain_python(tmp_path):
    interpreted = {"NUMBA_DISABLE_JIT": "1"}
    succeed("lm", "train", BASE, "-o", (path := tmp_path / "model.arpa"), env=interpreted)
    scores = succeed("lm", "predict", path, MESSY / "rare.txt", env=interpreted).stdout.split()
    compiled = wordkin.train_lm(BASE).predict(MESSY / "rare.txt")
    assert list(map(float, scores)) == pytest.approx(list(compiled), abs=1e-4)


def test_numba_stays_out_of_the_process():
    result = succeed("cluster", BASE, "-c", 3, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "llvmlite.binding" in result.stderr
    assert "numba" not in result.stderr


@kernel
def round_trip(counts: Ints, halves: UInt16s, widened: Float32s) -> int:
    lanes.pack_halves(counts, halves)
    lanes.store(widened, 0, lanes.load_halves(halves, 0))
    return lanes.argmax(widened)


@given(st.lists(st.integers(0, 2**62) | st.integers(0, 300), min_size=64, max_size=64))
def test_halves_keep_eight_bits_and_their_order(counts):
    widened = np.zeros(128, np.float32)
    best = round_trip(np.array(counts), np.empty(64, np.uint16), widened)
    assert widened[:64].tolist() == pytest.approx(counts, rel=2**-7.9)
    assert best == widened.argmax()


@kernel
def item_at(address: int, length: int, place: int) -> float:
    return array_at(address, length, np.float32)[place]


def test_an_array_by_its_address():
    values = np.array([1.5, 2.5, 4], np.float32)
    assert direct(item_at)(values.ctypes.data, 3, 2) == item_at.function(values.ctypes.data, 3, 2) == 4
    with pytest.raises(IndexError):
        item_at(values.ctypes.data, 2, 2)


class Pair(NamedTuple):
    first: Floats
    second: Floats


@kernel
def dot(pair: Pair, addresses: UInt64s) -> float:
    addresses[0] = pair.first.ctypes.data
    total = 0.0
    for i in range(len(pair.first)):
        total += pair.first[i] * pair.second[i]
    return total


@pytest.mark.parametrize("offset", [0, 3], ids=["aligned", "unaligned"])
def test_a_read_only_array_needs_no_copy_unless_it_is_unaligned(offset):
    numbers, addresses = np.arange(100.0), np.zeros(1, np.uint64)
    read_only = np.frombuffer(bytes(offset) + numbers.tobytes(), offset=offset)
    for pair in Pair(read_only, read_only), Pair(numbers, numbers), Pair(read_only, numbers):
        assert dot(pair, addresses=addresses) == 328_350
    assert (addresses[0] == read_only.ctypes.data) == (offset == 0)
    assert not read_only.flags.writeable


@kernel
def echo(
    cube: Array3D[np.int64], pair: tuple[int, float], is_last: bool = False
) -> tuple[int, tuple[int, float]]:
    return cube[-1, -1, -1] if is_last else cube[1][1].sum() * 1000 + cube.size, pair


@kernel
def is_positive(numbers: Ints, place: int) -> bool:
    return numbers[place] > 0


CUBE = np.arange(24).reshape(2, 3, 4)


@given(st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False), st.booleans())
def test_values_pass_in_and_out_as_in_python(whole, real, is_last):
    assert echo(CUBE, (whole, real), is_last) == echo.function(CUBE, (whole, real), is_last)
    assert is_positive(np.array([0, whole]), np.uint8(1)) is (whole > 0)


def test_defaults_keywords_and_other_names_of_a_dtype():
    assert echo(CUBE, (1, 2)) == echo(pair=(1, 2), cube=CUBE.astype(np.longlong)) == (70_024, (1, 2.0))


MISFITS = {
    "floats": (CUBE.astype(float), (1, 2)),
    "unsigned": (CUBE.astype(np.uint64), (1, 2)),
    "narrow": (CUBE.astype(np.int32), (1, 2)),
    "swapped bytes": (CUBE.astype(CUBE.dtype.newbyteorder()), (1, 2)),
    "unaligned": (np.frombuffer(bytearray(1 + CUBE.nbytes), np.int64, offset=1).reshape(CUBE.shape), (1, 2)),
    "flat": (CUBE.ravel(), (1, 2)),
    "strided": (CUBE[:, :, ::2], (1, 2)),
    "transposed": (CUBE.T, (1, 2)),
    "a list": (CUBE.tolist(), (1, 2)),
    "none": (None, (1, 2)),
    "a short tuple": (CUBE, (1,)),
    "a fraction": (CUBE, (1.5, 2)),
    "too large": (CUBE, (2**63, 2)),
    "too few": (CUBE,),
}


@pytest.mark.parametrize("arguments", MISFITS.values(), ids=MISFITS)
def test_arguments_that_do_not_fit_are_refused(arguments):
    with pytest.raises((TypeError, ValueError, OverflowError)):
        echo(*arguments)


def test_the_tests_check_bounds():
    with pytest.raises(IndexError):
        is_positive(np.ones(2, np.int64), 2)


def test_a_call_keeps_no_reference():
    cube = CUBE.copy()
    before = sys.getrefcount(cube), sys.getrefcount(IndexError)
    for _ in range(100):
        echo(cube, (1, 2), True)
        with pytest.raises(TypeError):
            is_positive(cube, 0)
    assert (sys.getrefcount(cube), sys.getrefcount(IndexError)) == before


@kernel
def wait_for(flags: Ints, same_flags: Ints, most: int) -> bool:
    for turn in range(most):
        same_flags[1] = turn + 1  # This may write to `flags`, which must therefore be read again.
        if flags[flags[2]]:
            return True
    return False


def test_python_runs_while_a_kernel_does():
    def answer():
        while not flags[1]:
            time.sleep(0.001)
        flags[0] = 1

    flags = np.zeros(3, np.int64)
    threading.Thread(target=answer, daemon=True).start()
    assert wait_for(flags, flags, 10**11)


def test_python_cannot_call_a_piece():
    with pytest.raises(TypeError, match="not callable"):
        inline(abs)(1)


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

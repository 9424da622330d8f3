"""Lanes: 64 float32 values, or 8 if they are short, that a kernel keeps in vector registers.

LLVM's own vectoriser keeps running sums in memory and spends longer entering a short loop than
running it. Lanes are lowered to whatever vectors the processor has (AVX-512, AVX2, NEON).
They take `+`, `-`, `*` and `/`, with each other or with numbers, and the functions below. The Python
body of each function defines it, and is what runs when the JIT is off. `compiler/lanes.py` has the machine
code of those that are not marked `@inline`.
"""

import math
from typing import Any

import numpy as np

from wordkin.core.arrays import Float32s, Floats, Ints, Scalar, UInt16s
from wordkin.kernels.decorators import inline

WIDTH, SHORT = 64, 8
NATS_PER_BIT_PATTERN = math.log(2) / 2**23
Lanes = Float32s


def load(array: Float32s, start: int) -> Lanes:
    """Read WIDTH values from an array."""
    return array[start : start + WIDTH].copy()


def load_short(array: Float32s, start: int) -> Lanes:
    """Read SHORT values from an array."""
    return array[start : start + SHORT].copy()


def repeat_short(number: float) -> Lanes:
    """Put a number in each of SHORT lanes."""
    return np.full(SHORT, number, np.float32)


def store(array: Float32s, start: int, values: Lanes) -> None:
    array[start : start + len(values)] = values


def load_halves(array: UInt16s, start: int) -> Lanes:
    """Widen 16-bit values from a flat position: first those at even places, then those at odd ones."""
    even_then_odd = array.ravel()[start : start + WIDTH].reshape(-1, 2).T.ravel()
    return (even_then_odd.astype(np.uint32) << 16).view(np.float32)


@inline
def place_of_half(lane: int) -> int:
    """Find the place from which `load_halves` reads a lane."""
    return (2 * lane + (lane >= WIDTH // 2)) & (WIDTH - 1)


@inline
def pack_halves(counts: Ints, halves: UInt16s) -> None:
    """Store the first WIDTH counts in 16 bits each, for `load_halves`."""
    for lane in range(WIDTH // 2):
        halves[2 * lane] = to_half(counts[lane])
        halves[2 * lane + 1] = to_half(counts[lane + WIDTH // 2])


@inline
def to_half(count: float) -> np.int32:
    """Round to the upper 16 bits of a float32 (a bfloat16): all the range, and 8 bits of precision."""
    return (np.float32(count).view(np.int32) + 0x8000) >> 16


def add_to_halves(halves: UInt16s, amounts: Floats) -> None:
    """Add amounts to 16-bit values in place, from Python."""
    sums = (halves.astype(np.uint32) << 16).view(np.float32) + amounts.astype(np.float32)
    halves[:] = (sums.view(np.uint32) + 0x8000) >> 16


def bit_pattern(values: Lanes) -> Lanes:
    """Read each value's bits as an integer, which is close to 2²³ (log2(value) + 127)."""
    return np.asarray(values, np.float32).view(np.int32).astype(np.float32)


def mantissa(values: Lanes) -> Lanes:
    """Scale each positive value by a power of two into [1, 2)."""
    return np.asarray(2 * np.frexp(values)[0], np.float32)


@inline
def finer_bit_pattern(values: Lanes) -> Lanes:
    """Correct `bit_pattern` by a parabola, which brings it ten times closer to the logarithm."""
    fraction = mantissa(values)
    bulge: Lanes = (fraction - 1) * (2 - fraction) * np.float32(0.346 * 2**23)
    return bit_pattern(values) + bulge


def maximum(left: Lanes, right: Lanes | float) -> Lanes:
    return np.maximum(left, right)


def sqrt(values: Lanes) -> Lanes:
    return np.sqrt(values)


@inline
def exp(values: Lanes) -> Lanes:
    """Exponentiate values up to 0, to five digits, as exp(x / 32) ** 32. Those under -20 count as -20."""
    x = maximum(values, -20.0) * (1 / 32)
    power: Any = x * (1 / 5040) + 1 / 720
    for coefficient in 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0:
        power = power * x + coefficient
    for _ in range(5):
        power = power * power
    result: Lanes = power
    return result


def total(values: Lanes) -> float:
    return float(values.sum())


def largest(values: Lanes) -> float:
    return float(values.max())


def find(values: Lanes, wanted: float) -> int:
    """Find the first lane that equals `wanted`, or WIDTH if none does."""
    return int(np.append(values == wanted, True).argmax())


@inline
def argmax(array: Float32s) -> int:
    """Find the first position of the largest value, in an array of whole Lanes."""
    tops = load(array, 0)
    for start in range(WIDTH, len(array), WIDTH):
        tops = maximum(tops, load(array, start))
    top = largest(tops)
    for start in range(0, len(array), WIDTH):
        lane = find(load(array, start), top)
        if lane < WIDTH:
            return start + lane
    return 0


def aligned_zeros(length: int, dtype: type[Scalar]) -> np.ndarray[Any, np.dtype[Scalar]]:
    """Allocate an array that starts on a cache line, so that no vector load straddles two."""
    size = length * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype)

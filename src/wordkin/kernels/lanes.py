"""Lanes: 64 float32 values, or 8 if they are short, that a kernel keeps in vector registers.

LLVM's own vectoriser keeps running sums in memory and spends longer entering a short loop than
running it. Lanes are lowered to whatever vectors the processor has (AVX-512, AVX2, NEON).
They take `+`, `-`, `*` and `/`, with each other or with numbers, and the functions below. The Python
body of each function defines it, and is what runs when the JIT is off.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from wordkin.core.arrays import Float32s, Floats, Ints, UInt16s
from wordkin.kernels.decorators import Function, inline

WIDTH, SHORT = 64, 8
NATS_PER_BIT_PATTERN = math.log(2) / 2**23
Lanes = Float32s
Scalar = TypeVar("Scalar", bound=np.generic)

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT, WIDTH)
_PAIRS = ir.VectorType(_INT, WIDTH // 2)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes{width}")
        self.width = width


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes_type: _LanesType) -> None:
        super().__init__(manager, lanes_type, ir.VectorType(ir.FloatType(), lanes_type.width))


_LANES, _SHORT_LANES = _LanesType(WIDTH), _LanesType(SHORT)


def _lanes_among(*kinds: Any) -> _LanesType | None:
    return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)


class _LanesCall:
    """One call that is being compiled: where to emit code, and the arguments in vector form."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.emit, self.types, self.values = context, builder, signature.args, values
        self.width = (_lanes_among(*signature.args, signature.return_type) or _LANES).width
        self.floats, self.ints = ir.VectorType(ir.FloatType(), self.width), ir.VectorType(_INT, self.width)

    def lanes(self, position: int) -> Any:
        """Return an argument, copied to every lane if it is a number."""
        value, kind = self.values[position], self.types[position]
        if isinstance(kind, _LanesType):
            return value
        number = self.context.cast(self.emit, value, kind, types.float32)
        first_lane = self.emit.insert_element(self.floats(None), number, _INT(0))
        return self.emit.shuffle_vector(first_lane, first_lane, self.ints(None))

    def bits(self, position: int) -> Any:
        return self.emit.bitcast(self.lanes(position), self.ints)

    def address(self, vector: Any) -> Any:
        """Return the address of array[start], where those are the first two arguments."""
        array = self.context.make_array(self.types[0])(self.context, self.emit, self.values[0])
        start = self.context.cast(self.emit, self.values[1], self.types[1], types.intp)
        if self.context.enable_boundscheck:
            last = self.emit.add(start, start.type(self.width - 1))
            cgutils.do_boundscheck(self.context, self.emit, last, array.nitems)
        return self.emit.bitcast(self.emit.gep(array.data, [start]), vector.as_pointer())

    def intrinsic(self, name: str, returns: Any, *arguments: Any, **options: Any) -> Any:
        signature = ir.FunctionType(returns, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(
            self.emit.module, signature, f"llvm.{name}.v{self.width}f32"
        )
        return self.emit.call(function, arguments, **options)


def _compiles_to(returns: Any, generate: Callable[[_LanesCall], Any]) -> Callable[[Function], Function]:
    """Give a function its machine code. If `returns` is None, its result is typed as its first argument."""

    def register(function: Function) -> Function:
        type_callable(function)(lambda _: lambda first, second=None, third=None: returns or first)
        lower_builtin(function, types.VarArg(types.Any))(lambda *call: generate(_LanesCall(*call)))
        return function

    return register


def _add_operator(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    def generate(*arguments: Any) -> Any:
        call = _LanesCall(*arguments)
        return getattr(call.emit, instruction)(call.lanes(0), call.lanes(1), flags=["contract"])

    type_callable(symbol)(lambda _: lambda left, right: _lanes_among(left, right))
    for operands in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(symbol, *operands)(generate)


_add_operator(operator.add, "fadd")
_add_operator(operator.sub, "fsub")
_add_operator(operator.mul, "fmul")
_add_operator(operator.truediv, "fdiv")


def _emit_store(call: _LanesCall) -> Any:
    call.emit.store(call.lanes(2), call.address(call.floats), align=4)
    return call.context.get_dummy_value()


def _emit_load_halves(call: _LanesCall) -> Any:
    pairs = call.emit.load(call.address(_PAIRS), align=2)
    even, odd = call.emit.shl(pairs, _PAIRS(16)), call.emit.and_(pairs, _PAIRS(-(1 << 16)))
    return call.emit.bitcast(call.emit.shuffle_vector(even, odd, _INTS(list(range(WIDTH)))), _FLOATS)


def _emit_mantissa(call: _LanesCall) -> Any:
    fraction = call.emit.and_(call.bits(0), _INTS(0x007FFFFF))
    return call.emit.bitcast(call.emit.or_(fraction, _INTS(0x3F800000)), _FLOATS)


def _emit_maximum(call: _LanesCall) -> Any:
    left, right = call.lanes(0), call.lanes(1)
    return call.emit.select(call.emit.fcmp_ordered(">", left, right), left, right)


def _emit_largest(call: _LanesCall) -> Any:
    return call.intrinsic("vector.reduce.fmax", ir.FloatType(), call.lanes(0), fastmath=["nnan"])


def _emit_total(call: _LanesCall) -> Any:
    zero = ir.FloatType()(0)
    return call.intrinsic("vector.reduce.fadd", ir.FloatType(), zero, call.lanes(0), fastmath=["reassoc"])


def _emit_find(call: _LanesCall) -> Any:
    equal = call.emit.fcmp_ordered("==", call.lanes(0), call.lanes(1))
    return call.emit.cttz(call.emit.bitcast(equal, ir.IntType(WIDTH)), cgutils.false_bit)


@_compiles_to(_LANES, lambda call: call.emit.load(call.address(_FLOATS), align=4))
def load(array: Float32s, start: int) -> Lanes:
    """Read WIDTH values from an array."""
    return array[start : start + WIDTH].copy()


@_compiles_to(_SHORT_LANES, lambda call: call.emit.load(call.address(call.floats), align=4))
def load_short(array: Float32s, start: int) -> Lanes:
    """Read SHORT values from an array."""
    return array[start : start + SHORT].copy()


@_compiles_to(_SHORT_LANES, lambda call: call.lanes(0))
def repeat_short(number: float) -> Lanes:
    """Put a number in each of SHORT lanes."""
    return np.full(SHORT, number, np.float32)


@_compiles_to(types.none, _emit_store)
def store(array: Float32s, start: int, values: Lanes) -> None:
    array[start : start + len(values)] = values


@_compiles_to(_LANES, _emit_load_halves)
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


@_compiles_to(_LANES, lambda call: call.emit.sitofp(call.bits(0), _FLOATS))
def bit_pattern(values: Lanes) -> Lanes:
    """Read each value's bits as an integer, which is close to 2²³ (log2(value) + 127)."""
    return np.asarray(values, np.float32).view(np.int32).astype(np.float32)


@_compiles_to(_LANES, _emit_mantissa)
def mantissa(values: Lanes) -> Lanes:
    """Scale each positive value by a power of two into [1, 2)."""
    return np.asarray(2 * np.frexp(values)[0], np.float32)


@inline
def finer_bit_pattern(values: Lanes) -> Lanes:
    """Correct `bit_pattern` by a parabola, which brings it ten times closer to the logarithm."""
    fraction = mantissa(values)
    bulge: Lanes = (fraction - 1) * (2 - fraction) * np.float32(0.346 * 2**23)
    return bit_pattern(values) + bulge


@_compiles_to(None, _emit_maximum)
def maximum(left: Lanes, right: Lanes | float) -> Lanes:
    return np.maximum(left, right)


@_compiles_to(None, lambda call: call.intrinsic("sqrt", call.floats, call.lanes(0)))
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


@_compiles_to(types.float32, _emit_total)
def total(values: Lanes) -> float:
    return float(values.sum())


@_compiles_to(types.float32, _emit_largest)
def largest(values: Lanes) -> float:
    return float(values.max())


@_compiles_to(types.int64, _emit_find)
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

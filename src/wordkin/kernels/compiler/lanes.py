"""The machine code of `kernels/lanes.py`, as LLVM's vector instructions."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from wordkin.kernels import lanes
from wordkin.kernels.lanes import SHORT, WIDTH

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


def _add_function(function: Callable[..., Any], returns: Any, generate: Callable[[_LanesCall], Any]) -> None:
    """Give a function its machine code. If `returns` is None, its result is typed as its first argument."""
    type_callable(function)(lambda _: lambda first, second=None, third=None: returns or first)
    lower_builtin(function, types.VarArg(types.Any))(lambda *call: generate(_LanesCall(*call)))


def _add_operator(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    def generate(*arguments: Any) -> Any:
        call = _LanesCall(*arguments)
        return getattr(call.emit, instruction)(call.lanes(0), call.lanes(1), flags=["contract"])

    type_callable(symbol)(lambda _: lambda left, right: _lanes_among(left, right))
    for operands in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(symbol, *operands)(generate)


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


def register() -> None:
    """Teach Numba the operators and functions of lanes."""
    _add_operator(operator.add, "fadd")
    _add_operator(operator.sub, "fsub")
    _add_operator(operator.mul, "fmul")
    _add_operator(operator.truediv, "fdiv")
    _add_function(lanes.load, _LANES, lambda call: call.emit.load(call.address(_FLOATS), align=4))
    _add_function(
        lanes.load_short, _SHORT_LANES, lambda call: call.emit.load(call.address(call.floats), align=4)
    )
    _add_function(lanes.repeat_short, _SHORT_LANES, lambda call: call.lanes(0))
    _add_function(lanes.store, types.none, _emit_store)
    _add_function(lanes.load_halves, _LANES, _emit_load_halves)
    _add_function(lanes.bit_pattern, _LANES, lambda call: call.emit.sitofp(call.bits(0), _FLOATS))
    _add_function(lanes.mantissa, _LANES, _emit_mantissa)
    _add_function(lanes.maximum, None, _emit_maximum)
    _add_function(lanes.sqrt, None, lambda call: call.intrinsic("sqrt", call.floats, call.lanes(0)))
    _add_function(lanes.total, types.float32, _emit_total)
    _add_function(lanes.largest, types.float32, _emit_largest)
    _add_function(lanes.find, types.int64, _emit_find)

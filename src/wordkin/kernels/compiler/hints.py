"""The machine code of `kernels/hints.py`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from wordkin.kernels.hints import array_at, either, prefetch

_BYTE, _INT = ir.IntType(8).as_pointer(), ir.IntType(32)
_FOR_READING, _KEEP_CLOSE, _AS_DATA = _INT(0), _INT(3), _INT(1)


def register() -> None:
    """Teach Numba the hints."""
    type_callable(prefetch)(lambda _: lambda array, place: types.none)
    lower_builtin(prefetch, types.Array, types.Integer)(_emit_prefetch)
    type_callable(either)(lambda _: lambda condition, if_true, if_false: types.unliteral(if_true))
    lower_builtin(either, types.Boolean, types.Number, types.Number)(_emit_either)
    type_callable(array_at)(lambda _: lambda address, length, scalar: types.Array(scalar.dtype, 1, "C"))
    lower_builtin(array_at, types.int64, types.int64, types.NumberClass)(_emit_array_at)


def _emit_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    place = context.cast(builder, values[1], signature.args[1], types.intp)
    kind = ir.FunctionType(ir.VoidType(), [_BYTE, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    address = builder.bitcast(builder.gep(array.data, [place]), _BYTE)
    builder.call(function, [address, _FOR_READING, _KEEP_CLOSE, _AS_DATA])
    return context.get_dummy_value()


def _emit_either(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    if_false = context.cast(builder, values[2], signature.args[2], signature.return_type)
    choice = builder.select(values[0], values[1], if_false)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def _emit_array_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.return_type)(context, builder)
    size = context.get_constant(types.intp, signature.return_type.dtype.bitwidth // 8)
    data = builder.inttoptr(values[0], array.data.type)
    context.populate_array(array, data=data, shape=[values[1]], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()

"""The entry of a kernel: machine code that takes Python's objects, checks them, and gives an object back.

It uses only the stable part of Python's C API. `PyArg_ParseTuple` takes the tuples apart and reads the
numbers, and each array is seen through the buffer protocol. In C, an entry would read:

    PyObject *entry(PyObject *error, PyObject *arguments) {
        if (!PyArg_ParseTuple(arguments, "(O&O&)L", ...)) return NULL;
        PyThreadState *thread = PyEval_SaveThread();
        int status = kernel(&result, &exception, ...);
        PyEval_RestoreThread(thread);
        if (status > 0) { PyErr_SetNone(error); return NULL; }
        return Py_BuildValue("d", result);
    }
"""

import sys
from collections.abc import Iterator
from types import NoneType
from typing import Any

import numpy as np
from llvmlite import ir

from wordkin.kernels.signatures import ArrayKind, KernelSignature, Kind, TupleKind, leaves

_POINTER, _VOID = ir.PointerType(), ir.VoidType()
_BYTE, _INT, _SIZE = ir.IntType(8), ir.IntType(32), ir.IntType(sys.maxsize.bit_length() + 1)

_BUFFER = {
    "buf": _POINTER,
    "obj": _POINTER,
    "len": _SIZE,
    "itemsize": _SIZE,
    "readonly": _INT,
    "ndim": _INT,
    "format": _POINTER,
    "shape": _POINTER,
    "strides": _POINTER,
    "suboffsets": _POINTER,
    "internal": _POINTER,
}
"""These are the fields of a `Py_buffer`."""
_CONTIGUOUS_WITH_FORMAT = 0x3C
"""This is `PyBUF_C_CONTIGUOUS | PyBUF_FORMAT`."""


def entry_module(symbol: str, callee: str, signature: KernelSignature) -> ir.Module:
    """Write an entry that calls a function in Numba's way, and declare that function."""
    entry = ir.Function(ir.Module(), ir.FunctionType(_POINTER, [_POINTER, _POINTER]), symbol)
    code, (error, arguments) = _Code(entry), entry.args
    result, exception = code.alloca(_stored_type(signature.result)), code.alloca(_POINTER)
    values = _parse(code, arguments, signature.parameters)
    thread = code.call_named("PyEval_SaveThread", _POINTER)
    status = code.call_named(callee, _INT, result, exception, *values)
    code.call_named("PyEval_RestoreThread", _VOID, thread)
    with code.if_then(code.icmp_signed(">", status, _INT(0))):
        code.call_named("PyErr_SetNone", _VOID, error)
        code.ret(_POINTER(None))
    code.ret(_as_object(code, signature.result, result))
    return entry.module


class _Code(ir.IRBuilder):  # type: ignore[misc]
    """The instructions of one function, as they are being written."""

    def __init__(self, function: ir.Function) -> None:
        super().__init__(function.append_basic_block())

    def call_named(self, name: str, returns: Any, *arguments: Any, more: list[Any] | None = None) -> Any:
        """Call a function of another module. One that takes any number of arguments gets `more` of them."""
        types = [_POINTER if isinstance(value.type, ir.PointerType) else value.type for value in arguments]
        kind = ir.FunctionType(returns, types, var_arg=more is not None)
        function = self.module.globals.get(name) or ir.Function(self.module, kind, name)
        return self.call(function, [*arguments, *(more or [])])

    def string(self, text: str) -> Any:
        characters = ir.ArrayType(_BYTE, len(text) + 1)(bytearray(f"{text}\0", "ascii"))
        constant = ir.GlobalVariable(self.module, characters.type, self.module.get_unique_name("string"))
        constant.initializer, constant.global_constant = characters, True
        return constant

    def fields(self, struct: Any) -> list[Any]:
        return [self.extract_value(struct, place) for place in range(len(struct.type.elements))]


def _format(kind: Kind) -> str:
    """Write a kind as `PyArg_ParseTuple` and `Py_BuildValue` want it."""
    if isinstance(kind, TupleKind):
        return f"({''.join(map(_format, kind.items))})"
    return "O&" if isinstance(kind, ArrayKind) else {bool: "p", int: "L", float: "d", NoneType: ""}[kind]


def _stored_type(kind: Kind) -> Any:
    """Find the type that holds a value in memory. For an array, that is its address and its shape."""
    if isinstance(kind, TupleKind):
        return ir.LiteralStructType(map(_stored_type, kind.items))
    if isinstance(kind, ArrayKind):
        return ir.LiteralStructType([_POINTER, *[_SIZE] * kind.dimensions])
    return {bool: _INT, int: ir.IntType(64), float: ir.DoubleType(), NoneType: _POINTER}[kind]


def _parse(code: _Code, arguments: Any, parameters: TupleKind) -> list[Any]:
    """Return from the entry unless its arguments fit, and list them flat, as Numba passes them."""
    slots = [(kind, code.alloca(_stored_type(kind))) for kind in leaves(parameters)]
    destinations = []
    for kind, slot in slots:
        destinations += [_converter(code.module, kind), slot] if isinstance(kind, ArrayKind) else [slot]
    layout = code.string("".join(map(_format, parameters.items)))
    fits = code.call_named("PyArg_ParseTuple", _INT, arguments, layout, more=destinations)
    with code.if_then(code.icmp_signed("==", fits, _INT(0))):
        code.ret(_POINTER(None))
    return [value for kind, slot in slots for value in _as_passed(code, kind, code.load(slot))]


def _as_passed(code: _Code, kind: Kind, value: Any) -> list[Any]:
    if kind is bool:
        return [code.trunc(value, _BYTE)]
    if not isinstance(kind, ArrayKind):
        return [value]
    address, *shape = code.fields(value)
    item_size = _SIZE(kind.dtype.itemsize)
    size, strides = _SIZE(1), list[Any]()
    for length in reversed(shape):
        strides.insert(0, code.mul(size, item_size))
        size = code.mul(size, length)
    no_owner = _POINTER(None)
    return [no_owner, no_owner, size, item_size, address, *shape, *strides]


def _as_object(code: _Code, kind: Kind, result: Any) -> Any:
    """Make the Python object for the result at an address."""
    if kind is bool:
        truth = code.zext(code.load(result, typ=_BYTE), ir.IntType(8 * np.dtype(np.long).itemsize))
        return code.call_named("PyBool_FromLong", _POINTER, truth)
    numbers = list(_numbers_in(code, kind, code.load(result)))
    return code.call_named("Py_BuildValue", _POINTER, code.string(_format(kind)), more=numbers)


def _numbers_in(code: _Code, kind: Kind, value: Any) -> Iterator[Any]:
    if isinstance(kind, TupleKind):
        for item, part in zip(kind.items, code.fields(value), strict=True):
            yield from _numbers_in(code, item, part)
    else:
        yield value


def _converter(module: ir.Module, kind: ArrayKind) -> ir.Function:
    """Define the function that fills a slot from an array of one kind, and refuses any other object."""
    if (name := f"convert_{kind.dtype}_{kind.dimensions}") in module.globals:
        return module.globals[name]
    function = ir.Function(module, ir.FunctionType(_INT, [_POINTER, _POINTER]), name)
    code, (given, slot) = _Code(function), function.args
    view = code.alloca(ir.LiteralStructType(_BUFFER.values()))
    status = code.call_named("PyObject_GetBuffer", _INT, given, view, _INT(_CONTIGUOUS_WITH_FORMAT))
    with code.if_then(code.icmp_signed("!=", status, _INT(0))):
        code.ret(_INT(0))
    buffer = dict(zip(_BUFFER, code.fields(code.load(view)), strict=True))
    with code.if_then(code.not_(_fits(code, buffer, kind))):
        code.call_named("PyBuffer_Release", _VOID, view)
        code.ret(code.call_named("PyErr_BadArgument", _INT))
    shape = code.fields(code.load(buffer["shape"], typ=ir.LiteralStructType([_SIZE] * kind.dimensions)))
    stored = _stored_type(kind)(ir.Undefined)
    for place, value in enumerate([buffer["buf"], *shape]):
        stored = code.insert_value(stored, value, place)
    code.store(stored, slot)
    # The caller's tuple of arguments keeps the array, and so its memory, until the call is over.
    code.call_named("PyBuffer_Release", _VOID, view)
    code.ret(_INT(1))
    return function


def _fits(code: _Code, buffer: dict[str, Any], kind: ArrayKind) -> Any:
    """Check a buffer. Its format starts with another character if it is unaligned or has swapped bytes."""
    found, has_type = code.load(buffer["format"], typ=_BYTE), ir.IntType(1)(False)
    for letter in np.typecodes["All"]:
        if np.dtype(letter) == kind.dtype:
            has_type = code.or_(has_type, code.icmp_signed("==", found, _BYTE(ord(letter))))
    return code.and_(has_type, code.icmp_signed("==", buffer["ndim"], _INT(kind.dimensions)))

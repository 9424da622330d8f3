"""From a kernel's Python to an object file.

Numba only translates it to LLVM's language. LLVM then optimises the whole kernel, with its entry, once.
"""

from functools import cache
from types import NoneType
from typing import Any

import numba
from llvmlite import binding as llvm
from numba import types
from numba.extending import typeof_impl

from wordkin.kernels.compilables import Compilable
from wordkin.kernels.compiler import hints, lanes
from wordkin.kernels.compiler.entry import entry_module
from wordkin.kernels.processors import Processor
from wordkin.kernels.signatures import ArrayKind, Kind, TupleKind, signature_of

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def extend_numba() -> None:
    """Teach Numba wordkin's own operations."""
    hints.register()
    lanes.register()
    # Compiled code calls a piece as it would call the jitted function.
    typeof_impl.register(Compilable)(lambda piece, context: typeof_impl(_jitted(piece), context))


def object_file(kernel: Compilable, symbol: str, processor: Processor) -> bytes:
    """Compile a kernel to code whose only public name is `symbol`, that of its entry."""
    signature, machine = signature_of(kernel.function), processor.target_machine()
    parameters = tuple(map(_numba_type, signature.parameters.items))
    jitted = numba.njit(_numba_type(signature.result)(*parameters), **_OPTIONS)(kernel.function)
    module = llvm.parse_assembly(jitted.inspect_llvm(parameters))
    (body,) = (f for f in module.functions if not f.is_declaration and f.linkage == llvm.Linkage.external)
    _link_entry(module, body, llvm.parse_assembly(str(entry_module(symbol, body.name, signature))))
    for value in *module.functions, *module.global_variables:
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"
    _optimize(module, machine)
    _require_standing_alone(module)
    code: bytes = machine.emit_object(module)
    return code


@cache
def _jitted(piece: Compilable) -> Any:
    return numba.njit(piece.function, forceinline=piece.is_inlined, **_OPTIONS)


def _numba_type(kind: Kind) -> Any:
    if isinstance(kind, ArrayKind):
        return types.Array(numba.from_dtype(kind.dtype), kind.dimensions, "C")
    if isinstance(kind, TupleKind):
        return types.BaseTuple.from_types([_numba_type(item) for item in kind.items], kind.python_class)
    return {bool: types.boolean, int: types.int64, float: types.float64, NoneType: types.none}[kind]


def _link_entry(module: llvm.ModuleRef, body: llvm.ValueRef, entry: llvm.ModuleRef) -> None:
    """Add an entry to a kernel, once it is sure that the two agree on every argument."""
    if str(entry.get_function(body.name).global_value_type) != str(body.global_value_type):
        raise ValueError(f"Numba {numba.__version__} passes arguments in a way that wordkin does not know")
    entry.triple, entry.data_layout = module.triple, module.data_layout
    module.link_in(entry)


def _optimize(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)


def _require_standing_alone(module: llvm.ModuleRef) -> None:
    """Refuse code that needs Numba's runtime or an address in this process, as loading it would crash."""
    for value in *module.functions, *module.global_variables:
        if value.name.lstrip(".").startswith(("numba_", "numba.", "NRT_", "PyExc_")):
            raise ValueError(f"it uses {value.name}, which only a process that has imported Numba has")

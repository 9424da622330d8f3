"""The processors that kernels are compiled for."""

import os
from functools import cache
from typing import NamedTuple

from llvmlite import binding as llvm

_X86_64_V3 = "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt", "+movbe", "+xsave"


class Processor(NamedTuple):
    """This is a processor as LLVM describes it."""

    name: str
    features: tuple[str, ...]
    """Each is a set of instructions that it has, such as "+avx2", or lacks, such as "-avx512f"."""

    def target_machine(self) -> llvm.TargetMachine:
        """Set LLVM up to make code for this processor that can be loaded at any address."""
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        target = llvm.Target.from_triple(llvm.get_process_triple())
        # LLVM's loader understands only these kinds of relocation on these two families.
        relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
        return target.create_target_machine(
            self.name, ",".join(self.features), opt=3, reloc=relocation, jit=True
        )


@cache
def own_processor() -> Processor:
    """Describe this machine's processor, unless Numba's variables ask for code that suits another."""
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES", "")
    if name or features:
        return Processor(name or llvm.get_host_cpu_name(), tuple(filter(None, features.split(","))))
    return Processor(llvm.get_host_cpu_name(), _host_features())


@cache
def _host_features() -> tuple[str, ...]:
    try:
        return tuple(llvm.get_host_cpu_features().flatten().split(","))
    except RuntimeError:  # Some systems do not tell, and then the processor's name implies them.
        return ()


@cache
def baseline_processor() -> Processor:
    """Describe a processor whose code nearly every machine of this family can run."""
    if llvm.get_process_triple().startswith("x86_64"):
        return Processor("x86-64-v3", _X86_64_V3)
    return Processor("generic", ())


def usable_processors() -> list[Processor]:
    """List the processors whose code this machine can run, with the fastest first."""
    own, baseline = own_processor(), baseline_processor()
    return [own, baseline] if set(baseline.features) <= set(_host_features()) else [own]

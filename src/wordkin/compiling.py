"""`compile_kernels` fills the cache of kernels ahead of time."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Unpack

from wordkin.core.errors import OutputError
from wordkin.core.options import with_options
from wordkin.core.progress import Progress
from wordkin.kernels.cache import cache_folder, file_of, prune
from wordkin.kernels.compiler_pool import CompilerPool
from wordkin.kernels.decorators import Kernel, kernels_of
from wordkin.kernels.options import CompilingOptions
from wordkin.kernels.processors import baseline_processor, own_processor


@with_options
def compile_kernels(**options: Unpack[CompilingOptions]) -> Path:
    """Compile all of wordkin's inner loops that are not in the cache, so that no later run waits for one.

    Args:
        **options: The keywords of `CompilingOptions`.

    Returns:
        The cache's folder, which `WORDKIN_CACHE_DIR` sets.

    Example:
        >>> wordkin.compile_kernels().is_dir()
        True
    """
    processor = baseline_processor() if options["portable"] else own_processor()
    files = {kernel: file_of(kernel, processor) for kernel in all_kernels()}
    for file in files.values():
        file.mark_as_used()
    prune()
    missing = [kernel for kernel, file in files.items() if file.read() is None]
    pool = CompilerPool(lambda compiler, kernel: compiler.compile(kernel, processor), options["threads"])
    try:
        with pool:
            codes = {kernel: pool.submit(kernel, is_urgent=False) for kernel in missing}
            for done, (kernel, code) in enumerate(codes.items(), 1):
                files[kernel].write(code.result())
                options["progress"](Progress("Compiling", None, f"{done} of {len(codes)} kernels"))
    except OSError as error:
        raise OutputError(
            f"{cache_folder()}: it cannot be written ({error.strerror}). "
            "Set WORDKIN_CACHE_DIR to a folder that can."
        ) from None
    return cache_folder()


def all_kernels() -> Iterator[Kernel]:
    """Yield every kernel. Only the modules that have one are imported, as some others need an extra."""
    package = Path(__file__).parent
    for path in sorted(package.rglob("*.py")):
        if b"\n@kernel" in path.read_bytes():
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            yield from kernels_of(import_module(name))

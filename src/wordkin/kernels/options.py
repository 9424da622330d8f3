"""The options of compiling ahead of time."""

from typing import Annotated

from wordkin.core.common_options import RunOptions
from wordkin.core.options import Option


class CompilingOptions(RunOptions, total=False):
    """The options of `compile_kernels`."""

    portable: Annotated[
        bool,
        Option("Compile for nearly any processor of this one's family, as a container's image needs.", False),
    ]

"""The command line's names for options.

The library's messages name an option as Python does, in backticks: `seed`, `as_is=True`, `model="hmm"`.
The command line prints those as --seed, --as-is and --model hmm.
"""

import re
from collections.abc import Mapping

from wordkin.core.options import Declaration

_MENTION = re.compile(
    r"""
      `(?P<name>[a-z][a-z0-9_]*) (?: = (?P<value>[^`]+) )? `
    | (?<!\w) (?: '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" )    # Users' text is quoted, and stays as it is.
    """,
    re.VERBOSE,
)


def flags_of(declaration: Declaration) -> tuple[str, ...]:
    """List an option's flags for Click. A switch has a --no- form too, unless it is off by default."""
    option, dashed = declaration.option, declaration.name.replace("_", "-")
    if option.flags:
        return option.flags
    if declaration.value_type is not bool or option.default is False:
        return (f"--{dashed}",)
    return (f"--{dashed}/--no-{dashed}",)


def with_flags(message: str, declarations: Mapping[str, Declaration]) -> str:
    """Rewrite the options that a message mentions as the flags of a command that has these declarations."""

    def as_flag(mention: re.Match[str]) -> str:
        name, value = mention.group("name", "value")
        if name is None:
            return mention[0]
        own_flags = declarations[name].option.flags if name in declarations else ()
        dashed = name.replace("_", "-")
        flag = own_flags[0] if own_flags else f"--no-{dashed}" if value == "False" else f"--{dashed}"
        return flag if value in (None, "True", "False") else " ".join([flag, value.strip("'\"")])

    return _MENTION.sub(as_flag, message)

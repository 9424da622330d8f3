"""What the old programs' command lines have in common."""

import argparse
import math
from collections.abc import Callable
from typing import Any, NoReturn

from wordkin.core.errors import WordkinError, excerpt

HELP_FLAGS = frozenset({"-h", "--help"})


class FlagError(WordkinError):
    """The command line is wrong."""


class FlagParser(argparse.ArgumentParser):
    """A parser of an old program's arguments. Each is used, refused by name, or listed in `ignored`.

    With `prefixes`, any unique prefix of a long flag stands for it.
    """

    def __init__(self, program: str, usage: str, description: str, example: str, prefixes: bool) -> None:
        super().__init__(
            prog=f"wordkin compat {program}",
            usage=f"%(prog)s {usage}",
            description=f"{description}\n\nExample:\n  wordkin compat {program} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
            allow_abbrev=prefixes,
        )
        self.set_defaults(ignored=())
        self._ignored: list[str] = []
        self._refused: list[str] = []

    def ignore(self, *flags: str, **options: Any) -> None:
        """Accept flags that change nothing here, such as those that tuned the old optimiser."""
        self._ignored += flags
        self.add_argument(*flags, action=_IgnoreFlag, dest="ignored", help=argparse.SUPPRESS, **options)

    def refuse(self, *flags: str, reason: str) -> None:
        """Make it an error, which gives the reason, to pass any of these flags."""
        self._refused += flags
        self.add_argument(*flags, action=_RefuseFlag, nargs="?", default=reason, help=argparse.SUPPRESS)

    def format_help(self) -> str:
        lists = {"Ignored, with a notice": self._ignored, "Not supported": self._refused}
        lines = [f"{title}: {' '.join(flags)}\n" for title, flags in lists.items() if flags]
        return "".join([super().format_help(), "\n", *lines])

    def error(self, message: str) -> NoReturn:
        raise FlagError(f"{message}.")


class _IgnoreFlag(argparse.Action):
    """An action that only adds its flag to the result's `ignored`."""

    def __call__(self, _: Any, flags: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        flags.ignored = (*flags.ignored, flag)


class _RefuseFlag(argparse.Action):
    """An action that fails, and whose `default` is the reason why."""

    def __call__(self, parser: argparse.ArgumentParser, _: Any, values: Any, flag: str | None = None) -> None:
        parser.error(f"{flag} is not supported: {self.default}")


def whole_number(least: int | None = None) -> Callable[[str], int]:
    """Make the `type` of a flag whose value is a whole number, and no less than `least` if that is given."""

    def parse(text: str) -> int:
        if not text.removeprefix("-").isdecimal() or (least is not None and int(text) < least):
            bound = "" if least is None else f", {least} or more"
            raise argparse.ArgumentTypeError(f"expected a whole number{bound}, found {excerpt(text)}")
        return int(text)

    return parse


def number_below(limit: int) -> Callable[[str], float]:
    """Make the `type` of a flag whose value is a number from 0 up to a limit."""

    def parse(text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not 0 <= number < limit:
            raise argparse.ArgumentTypeError(
                f"expected a number from 0 to under {limit}, found {excerpt(text)}"
            )
        return number

    return parse


def file_name(text: str) -> str:
    """Refuse an empty file name, which is usually a shell variable that was never set."""
    if not text:
        raise argparse.ArgumentTypeError("the file's name is empty")
    return text

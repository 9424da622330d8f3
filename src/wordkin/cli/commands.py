"""Making Click commands from the options that the library declares."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from wordkin.cli.flags import flags_of, with_flags
from wordkin.core.common_options import RUNNING
from wordkin.core.errors import WordkinError
from wordkin.core.options import Declaration, Function, declaration_of, declarations_in

REQUIRED = object()
"""An option of the command line that has this default must be given."""

_METAVAR_OF = {int: "N", float: "X"}
_LONGEST_METAVAR = 24


class _Argument(click.Argument):
    """A positional argument with a line of help."""

    description = ""


class _DeclaredOption(click.Option):
    """A flag that was made from a declaration."""

    declaration: Declaration


class Command(click.Command):
    """A command that lists its options under headings, and names them as flags in its errors."""

    @property
    def declarations(self) -> Mapping[str, Declaration]:
        """The options of the command, by their names in Python."""
        declared = (each.declaration for each in self.params if isinstance(each, _DeclaredOption))
        return {each.name: each for each in declared}

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WordkinError as error:
            raise WordkinError(with_flags(str(error), self.declarations)) from error

    def format_arguments(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Leave the arguments to `format_options`, which every version of Click calls."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, _Argument):
                sections["Arguments"].append((parameter.metavar or "", parameter.description))
            elif record := parameter.get_help_record(ctx):
                is_declared = isinstance(parameter, _DeclaredOption)
                heading = self.declarations[str(parameter.name)].option.heading if is_declared else RUNNING
                sections.setdefault(heading, []).append((record[0], with_flags(record[1], self.declarations)))
        for heading in sorted(sections, key=lambda heading: heading == RUNNING):
            if sections[heading]:
                with formatter.section(heading):
                    formatter.write_dl(sections[heading])


class Group(click.Group):
    """A group of commands, which `--help` lists in the order that they were defined."""

    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def argument(name: str, metavar: str, description: str) -> Callable[[Function], Function]:
    """Give a command a positional argument. `TEXT...` takes a list, and `[TEXT]` may be left out."""
    takes_list = metavar.endswith("...")

    def add(function: Function) -> Function:
        parameter = _Argument(
            [name],
            metavar=metavar,
            required=not metavar.startswith("["),
            nargs=-1 if takes_list else 1,
            callback=(lambda _context, _parameter, values: list(values)) if takes_list else None,
        )
        parameter.description = description
        return _with_parameters(function, [parameter])

    return add


def options_from(*groups: Any, **lone_options: Any) -> Callable[[Function], Function]:
    """Give a command a flag for each lone option and each option of the groups.

    A lone option replaces a group's option of the same name, and None leaves that one out.
    """
    declared = {name: declaration_of(name, each) for name, each in lone_options.items() if each is not None}
    for group in groups:
        declared |= {name: each for name, each in declarations_in(group).items() if name not in lone_options}
    flags = [_flag_for(each) for each in declared.values() if not each.option.in_python_only]
    return lambda function: _with_parameters(function, flags)


def _with_parameters(function: Function, parameters: list[Any]) -> Function:
    # Click lists a command's parameters last first, as decorators are applied from the bottom.
    vars(function).setdefault("__click_params__", []).extend(reversed(parameters))
    return function


def _flag_for(declaration: Declaration) -> _DeclaredOption:
    option, settings = declaration.option, {}
    if declaration.value_type is bool:
        settings = {"is_flag": True, "default": option.default}
    elif option.default is REQUIRED:
        settings = {"required": True, **_value_settings(declaration)}
    elif option.repeats:
        settings = {"multiple": True, **_value_settings(declaration)}
        settings["callback"] = lambda _context, _parameter, values: list(values) or option.default
    else:
        settings = {"default": option.default, **_value_settings(declaration)}
    flag = _DeclaredOption([*flags_of(declaration), declaration.name], help=_help(declaration), **settings)
    flag.declaration = declaration
    return flag


def _value_settings(declaration: Declaration) -> dict[str, Any]:
    metavar = declaration.option.metavar
    if declaration.choices:
        listed = "NAME" if _has_many_choices(declaration) else "|".join(map(str, declaration.choices))
        return {"type": click.Choice(declaration.choices), "metavar": metavar or listed}
    if declaration.value_type in _METAVAR_OF:
        return {"type": declaration.value_type, "metavar": metavar or _METAVAR_OF[declaration.value_type]}
    return {"type": str, "metavar": metavar or "TEXT"}


def _has_many_choices(declaration: Declaration) -> bool:
    return len("|".join(map(str, declaration.choices))) > _LONGEST_METAVAR


def _help(declaration: Declaration) -> str:
    option = declaration.option
    parts = [option.help]
    if _has_many_choices(declaration):
        parts.append(f"One of {', '.join(map(str, declaration.choices))}.")
    if option.repeats:
        parts.append("May be repeated.")
    if option.default_in_words:
        parts.append(f" [default: {option.default_in_words}]")
    elif option.default is True:
        parts.append(" [default: on]")
    elif declaration.value_type is not bool and option.default not in (None, (), "", REQUIRED):
        parts.append(f" [default: {option.default}]")
    return " ".join(parts)

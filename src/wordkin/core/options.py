"""Options that are declared once, and serve both Python and the command line.

A group of options is a `TypedDict`, each of whose fields is annotated with an `Option`::

    class SearchOptions(TypedDict, total=False):
        epochs: Annotated[int, Option("The most passes over the data.", 10, least=1)]

A function takes the group as `**options: Unpack[SearchOptions]`, under `@with_options`, and a command takes
it through `cli.commands.options_from`. A module that declares options must import nothing heavy, as `--help`
loads it: name such types in quotation marks.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache, wraps
from types import MappingProxyType, NoneType, UnionType
from typing import Annotated, Any, ForwardRef, Literal, NamedTuple, TypeVar, Union, cast, get_args, get_origin

from wordkin.core.errors import require_at_least, require_in_range, require_one_of

Function = TypeVar("Function", bound=Callable[..., Any])
Group = TypeVar("Group", bound=Mapping[str, object])

_OPTIONS_ENTRY = re.compile(r"^( +)\*\*options:.*(?:\n\1 .*)*", re.MULTILINE)


@dataclass(frozen=True)
class Option:
    """What there is to know of an option besides its name and type. A `Literal` type gives its choices."""

    help: str
    """Whole sentences that suit Python and the command line. Name other options in backticks."""
    default: Any = None
    _: KW_ONLY
    default_in_words: str = ""
    """What happens without the option, where the default value does not say."""
    least: int | None = None
    """The value must be a whole number, and no less than this."""
    below: float | None = None
    """The value must be from 0 up to this, but not equal to it."""
    metavar: str = ""
    """What `--help` calls the value. Numbers are N or X unless this says otherwise."""
    flags: tuple[str, ...] = ()
    """The command line's names for it, the long one first, if they are not just its own name."""
    repeats: bool = False
    """Whether the flag may be given several times, to make a list."""
    heading: str = "Options"
    """The heading under which `--help` lists it."""
    in_python_only: bool = False


class Declaration(NamedTuple):
    """An option with its name and type."""

    name: str
    annotation: Any
    option: Option

    @property
    def value_type(self) -> Any:
        """The type, without any `| None`."""
        if get_origin(self.annotation) not in (Union, UnionType):
            return self.annotation
        others = [each for each in get_args(self.annotation) if each is not NoneType]
        return others[0] if len(others) == 1 else self.annotation

    @property
    def choices(self) -> tuple[Any, ...]:
        """The values that are allowed, or none if the type is no `Literal`."""
        return get_args(self.value_type) if get_origin(self.value_type) is Literal else ()

    def check(self, value: Any) -> None:
        """Refuse a value that is not among the choices, or is out of range."""
        if value is None and self.option.default is None:
            return
        if self.choices:
            require_one_of(self.value_type, value, f"`{self.name}`")
        if self.option.least is not None:
            require_at_least(self.option.least, value, f"`{self.name}`")
        if self.option.below is not None:
            require_in_range(value, self.option.below, f"`{self.name}`")


def declaration_of(name: str, annotated: Any) -> Declaration:
    """Take apart a type of the form `Annotated[type, Option(...)]`."""
    annotation, option = get_args(annotated)
    return Declaration(name, annotation, option)


@cache
def declarations_in(group: Any) -> Mapping[str, Declaration]:
    """List the options of a group by name, with those of the groups that it extends."""
    return {name: declaration_of(name, annotated) for name, annotated in group.__annotations__.items()}


def default_of(annotated: Any) -> Any:
    """Give a lone option's default, for a function that also takes the option by position."""
    return declaration_of("", annotated).option.default


def select(group: Callable[..., Group], given: Mapping[str, object] = MappingProxyType({})) -> Group:
    """Make a whole group, from those of the given options that are in it and the defaults of the rest."""
    return group(
        **{name: given.get(name, each.option.default) for name, each in declarations_in(group).items()}
    )


def changed(group: Any, options: Mapping[str, object]) -> list[str]:
    """List the options of a group that do not have their default values."""
    return [name for name, default in select(group).items() if options[name] != default]


def with_options(function: Function) -> Function:
    """Check the options in each call of a function, and fill in the defaults of those that are left out.

    The options are the parameters whose annotations have an `Option`, and those of the group in any last
    parameter `**options: Unpack[Group]`. These take its place in the signature and the docstring that
    `help` and the API reference show.
    """
    signature = inspect.signature(function)
    named, declared = list(signature.parameters.values()), dict[str, Declaration]()
    if named[-1].kind is inspect.Parameter.VAR_KEYWORD:
        (group,) = get_args(named.pop().annotation)
        declared |= declarations_in(group)
    defaults = {name: each.option.default for name, each in declared.items()}
    names = [parameter.name for parameter in named]
    checked = {**declared, **_lone_options(named)}

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for name, value in [*zip(names, arguments, strict=False), *keywords.items()]:
            if name in checked:
                checked[name].check(value)
            elif name not in names:
                raise TypeError(f"{function.__qualname__}() got an unexpected keyword argument {name!r}")
        return function(*arguments, **(defaults | keywords))

    parameters = [*map(_without_option, named), *map(_as_parameter, declared.values())]
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__doc__ = _OPTIONS_ENTRY.sub(
        lambda entry: "\n".join(entry[1] + _described(each) for each in declared.values()), call.__doc__ or ""
    )
    return cast(Function, call)


def _lone_options(parameters: list[inspect.Parameter]) -> dict[str, Declaration]:
    annotated = (each for each in parameters if get_origin(each.annotation) is Annotated)
    return {each.name: declaration_of(each.name, each.annotation) for each in annotated}


def _without_option(parameter: inspect.Parameter) -> inspect.Parameter:
    if get_origin(parameter.annotation) is not Annotated:
        return parameter
    return parameter.replace(annotation=get_args(parameter.annotation)[0])


def _as_parameter(declaration: Declaration) -> inspect.Parameter:
    name, annotation, option = declaration
    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation
    )


def _described(declaration: Declaration) -> str:
    """Write an option's entry in a docstring."""
    name, _, option = declaration
    sentences = [option.help]
    if declaration.choices:
        sentences.append(f"One of {', '.join(f'`{choice!r}`' for choice in declaration.choices)}.")
    if option.default_in_words:
        sentences.append(f"Default: {option.default_in_words}.")
    elif option.default not in (None, ()):
        sentences.append(f"Default: `{option.default!r}`.")
    return f"{name}: {' '.join(sentences)}"

"""Every public name has a docstring that serves in an editor, and its examples give what they show."""

import doctest
import inspect
import re
from functools import cached_property

import pytest

import wordkin


def own_members(cls):
    """Yield the public methods and properties that wordkin, and no other package, gives a class."""
    for name, member in inspect.getmembers_static(cls):
        function = member.fget if isinstance(member, property) else member
        function = function.func if isinstance(function, cached_property) else function
        function = getattr(function, "__func__", function)
        if inspect.isfunction(function) and function.__module__.startswith("wordkin.") and name[0] != "_":
            yield (
                f"{cls.__name__}.{name}",
                member if isinstance(member, property | cached_property) else function,
            )


TOP_LEVEL = {name: getattr(wordkin, name) for name in wordkin.__all__}
CLASSES = {name: item for name, item in TOP_LEVEL.items() if inspect.isclass(item)}
PUBLIC = TOP_LEVEL | {name: member for cls in CLASSES.values() for name, member in own_members(cls)}
FUNCTIONS = {name: item for name, item in PUBLIC.items() if inspect.isfunction(item)}
WITH_EXAMPLES = [name for name, item in PUBLIC.items() if ">>>" in (item.__doc__ or "")]
MAIN_METHODS = (".predict", ".evaluate")


def entries(item, section):
    """List the names in a section of a docstring, such as Args."""
    found = re.search(rf"^{section}:\n((?: .*\n?)+)", inspect.cleandoc(item.__doc__ or ""), re.MULTILINE)
    return re.findall(r"^    \*?(\w+): \S", found[1], re.MULTILINE) if found else []


@pytest.mark.parametrize("name", PUBLIC)
def test_it_starts_with_a_sentence(name):
    summary = inspect.cleandoc(PUBLIC[name].__doc__ or "").partition("\n")[0]
    assert re.fullmatch(r"[A-Z`]\S*( \S+){2,}\.", summary)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_parameter_and_the_result_are_described(name):
    function, signature = FUNCTIONS[name], inspect.signature(FUNCTIONS[name])
    assert entries(function, "Args") == [each for each in signature.parameters if each not in ("self", "cls")]
    if signature.return_annotation is not None:
        assert re.search(r"^ *(Returns|Yields):$", function.__doc__ or "", re.MULTILINE)


@pytest.mark.parametrize("name", [name for name, cls in CLASSES.items() if hasattr(cls, "_fields")])
def test_each_field_of_a_result_is_described(name):
    assert set(entries(CLASSES[name], "Attributes")) >= set(CLASSES[name]._fields)


@pytest.mark.parametrize("name", [name for name, cls in CLASSES.items() if not issubclass(cls, Exception)])
def test_a_class_has_a_repr_of_its_own(name):
    assert CLASSES[name].__repr__ is not object.__repr__


@pytest.mark.parametrize(
    "name", [name for name in FUNCTIONS if "." not in name or name.endswith(MAIN_METHODS)]
)
def test_a_main_function_has_an_example(name):
    assert name in WITH_EXAMPLES


@pytest.mark.parametrize("name", WITH_EXAMPLES)
@pytest.mark.usefixtures("among_example_files")
def test_the_example_gives_what_it_shows(name):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {"wordkin": wordkin}, name, None, 0)
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE, verbose=False)
    assert runner.run(example, out=report.append).failed == 0, "".join(report)

"""An option that is declared once serves a function's signature, its checks and its docstring."""

import inspect
from typing import Annotated, Literal, TypedDict, Unpack

import pytest

from wordkin import InputError
from wordkin.core.options import Option, changed, default_of, select, with_options

Order = Annotated[int, Option("The order.", 5, least=1)]


class NoiseOptions(TypedDict, total=False):
    dropout: Annotated[float, Option("The share to hide.", 0.25, below=1)]


class SearchOptions(NoiseOptions, total=False):
    effort: Annotated[Literal["fast", "best"], Option("How long to search.", "fast")]
    epochs: Annotated[int | None, Option("The most passes.", default_in_words="by the data", least=1)]


@with_options
def search(text: str, order: Order = default_of(Order), **options: Unpack[SearchOptions]):
    """Search.

    Args:
        text: The text.
        **options: The keywords of
            `SearchOptions`.

    Returns:
        All that it was given.
    """
    return text, order, options


def test_defaults_are_filled_in():
    assert search("a", effort="best") == ("a", 5, {"dropout": 0.25, "effort": "best", "epochs": None})
    assert search(text="a", order=2, epochs=None)[:2] == ("a", 2)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([0], {}, "`order` must be a whole number, 1 or more, but is 0"),
        ([], {"order": 1.5}, "`order` must be a whole number"),
        ([], {"effort": "most"}, "`effort` must be one of fast, best, but is 'most'"),
        ([], {"effort": None}, "`effort` must be one of"),
        ([], {"dropout": 1}, "`dropout` must be at least 0 and below 1"),
        ([], {"epochs": 0}, "`epochs` must be a whole number"),
    ],
)
def test_a_bad_value_is_refused_by_its_name(arguments, options, message):
    with pytest.raises(InputError, match=message):
        search("a", *arguments, **options)


def test_a_misspelt_option_is_an_error():
    with pytest.raises(TypeError, match=r"search\(\) got an unexpected keyword argument 'efort'"):
        search("a", efort="best")


def test_the_signature_and_the_docstring_list_each_option():
    parameters = inspect.signature(search).parameters
    defaults = {name: parameters[name].default for name in list(parameters)[1:]}
    assert defaults == {"order": 5, "dropout": 0.25, "effort": "fast", "epochs": None}
    assert inspect.getdoc(search).splitlines()[3:8] == [
        "    text: The text.",
        "    dropout: The share to hide. Default: `0.25`.",
        "    effort: How long to search. One of `'fast'`, `'best'`. Default: `'fast'`.",
        "    epochs: The most passes. Default: by the data.",
        "",
    ]


def test_a_part_of_a_group():
    options = select(SearchOptions, {"dropout": 0.5, "other": 1})
    assert select(NoiseOptions, options) == {"dropout": 0.5}
    assert changed(SearchOptions, options) == ["dropout"]

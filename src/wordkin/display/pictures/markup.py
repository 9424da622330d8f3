"""Elements of HTML and SVG, in which a user's text stays text."""

from functools import lru_cache
from html import escape

from wordkin.core.progress import plural

LONGEST_TEXT = 1000
"""A word or a label is cut short after so many characters."""

_FORBIDDEN = [*range(32), *range(0x7F, 0xA0), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF]
"""XML or HTML forbids these code points, or shows nothing for them."""
_VISIBLE = {code: f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}" for code in _FORBIDDEN}
_VISIBLE |= dict.fromkeys(map(ord, "\t\n\v\f\r\u2028\u2029"), " ")


def visible(text: str, longest: int | None = LONGEST_TEXT) -> str:
    """Put a text on one line, spell out its control characters, and say if it had to be cut short."""
    if longest is not None and len(text) > longest:
        text = f"{text[:longest]}… ({plural(len(text) - longest, 'more character')})"
    return text.translate(_VISIBLE)


def escaped(text: str, longest: int | None = LONGEST_TEXT) -> str:
    """Turn a text into markup that shows it."""
    return escape(visible(text, longest))


def element(name: str, content: str = "", /, **attributes: str | float | None) -> str:
    """Wrap some markup in an element.

    In an attribute's name, `_` stands for a hyphen, and is dropped at the end. None leaves it out.
    """
    written = "".join([_attribute(key, value) for key, value in attributes.items() if value is not None])
    return f"<{name}{written}>{content}</{name}>"


def isolated(text: str) -> str:
    """Show a text in its own direction, with no effect on the order of its neighbours."""
    return element("bdi", escaped(text))


@lru_cache(1 << 12)
def number(value: float) -> str:
    """Write a coordinate or an opacity briefly."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


@lru_cache(1 << 12)
def _attribute(key: str, value: str | float) -> str:
    text = escaped(value) if isinstance(value, str) else number(value)
    return f' {key.rstrip("_").replace("_", "-")}="{text}"'

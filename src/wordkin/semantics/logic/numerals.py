"""Numbers as people write them, with a decimal point or a decimal comma, and with their digits in groups."""

import re
from decimal import Decimal
from typing import Literal

DecimalMark = Literal[".", ","]

is_plain_numeral = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?").fullmatch
"""A term spells a number so. With a leading zero, as in 007, digits are a code and not a number."""


def _numeral_pattern(mark: str, separator: str) -> re.Pattern[str]:
    # Groups have three digits, but in India all before the last have two.
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{separator}'’\s])(?:[0-9]{{2,3}}(?P=gap))*[0-9]{{3}}"
    return re.compile(
        rf"(?P<sign>[-−+]?)(?P<whole>0|[1-9][0-9]*|{grouped}|(?=[{mark}]))"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?(?P<exponent>[eE][-+][0-9]{{1,3}})?"
    )


_PATTERNS: dict[DecimalMark, re.Pattern[str]] = {
    ".": _numeral_pattern(mark=".", separator=","),
    ",": _numeral_pattern(mark=",", separator="."),
}


def readings(text: str) -> dict[DecimalMark, Decimal]:
    """Give the value of a text under each decimal mark that makes it a number. 1,500 has two values."""
    if text.isascii() and text.isdigit() and text[0] != "0":
        return dict.fromkeys(_PATTERNS, Decimal(text))
    values = {}
    for mark, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(text):
            sign = "" if match["sign"] in "+" else "-"
            whole = match["whole"].replace(match["gap"] or " ", "")
            values[mark] = Decimal(f"{sign}{whole}.{match['fraction'] or 0}{match['exponent'] or ''}")
    return values


def settled(values: dict[DecimalMark, Decimal], mark: DecimalMark | None) -> Decimal | None:
    """Take a number's only value, or else the one under `mark`. With no mark, that leaves None."""
    first, *others = values.values()
    if not others or others[0] == first:
        return first
    return values[mark] if mark else None


def both_values(text: str, values: dict[DecimalMark, Decimal]) -> str:
    """Say, for a message, what a number with two readings could be."""
    return f"{text!r} could be {' or '.join(map(plain_numeral, values.values()))}"


def plain_numeral(value: Decimal) -> str:
    """Write a number in the one way that equal numbers share: no groups, no exponent and no spare zeros."""
    text = format(value, "f") if value else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text

"""Making users' text safe to print."""

_VISIBLE = {code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)]}


def escape_controls(text: str) -> str:
    """Spell out control characters, which would break a line or reach the terminal as commands."""
    return text.translate(_VISIBLE)

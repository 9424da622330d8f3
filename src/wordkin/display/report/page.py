"""Joining the template, the style sheet, the scripts and the data into one file."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from wordkin.core.progress import plural

# They run as one script, and each may use what the earlier ones define.
_SCRIPTS = (
    "data.js",
    "elements.js",
    "spelling.js",
    "address.js",
    "navigation.js",
    "search.js",
    "tree.js",
    "class_panel.js",
    "heat_scale.js",
    "heat_grid.js",
    "heat_text.js",
    "heat_map.js",
    "main.js",
)


def render(**fields: object) -> bytes:
    """Fill in `assets/page.html`."""
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(plural=plural, policy_hash=_policy_hash)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    template = environment.from_string(_asset("page.html"))
    page = template.render(style=_asset("page.css"), script="\n".join(map(_asset, _SCRIPTS)), **fields)
    # A file name that is not UTF-8 holds surrogates.
    return page.encode(errors="backslashreplace")


def _asset(name: str) -> str:
    return files("wordkin.display.report").joinpath("assets", name).read_text(encoding="utf-8")


def _policy_hash(source: str) -> str:
    """Give the hash by which a Content-Security-Policy allows one inline script or style sheet."""
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"

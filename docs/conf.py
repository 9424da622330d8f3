"""Settings for Sphinx, which `make docs` runs on the repository's root to build the manual as a site."""

import inspect

from sphinx.util.docutils import SphinxDirective

import wordkin

project, version = "wordkin", wordkin.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*.rst"]
exclude_patterns = [".*", "build", "docs/examples"]

html_theme = "furo"
html_title = "wordkin"
html_show_copyright = False
myst_heading_anchors = 4
highlight_language = "none"
default_role = "code"
autodoc_member_order = "bysource"
# Docstrings say in words what each parameter takes. The annotations would show the options' declarations.
autodoc_typehints = "none"
napoleon_use_ivar = True
strip_signature_backslash = True  # This keeps the underscore of `classes_`.

FROM_SCIKIT_LEARN = [
    "set_fit_request",
    "set_score_request",
    "set_predict_request",
    "set_predict_proba_request",
]
INTERNAL_MEMBERS = {
    "Counts": ["grouped"],
    "Document": ["starts", "columns", "scores", "extras", "original", "located"],
}
MAIN_FUNCTIONS = ("cluster", "train_")


def reading_order(name):
    """Sort the main function first, then other functions, then classes, and last the named tuples."""
    item = getattr(wordkin, name)
    return inspect.isclass(item), hasattr(item, "_fields"), not name.startswith(MAIN_FUNCTIONS)


class PublicNames(SphinxDirective):
    """Document the public names that some packages define."""

    required_arguments, optional_arguments = 1, 10

    def run(self):
        lines = []
        for name in sorted(wordkin.__all__, key=reading_order):
            item = getattr(wordkin, name)
            if item.__module__.split(".")[1] not in self.arguments:
                continue
            if not inspect.isclass(item):
                lines += [f".. autofunction:: wordkin.{name}", ""]
                continue
            # The class's own docstring describes the fields of a named tuple.
            hidden = [*getattr(item, "_fields", []), *INTERNAL_MEMBERS.get(name, []), *FROM_SCIKIT_LEARN]
            lines += [f".. autoclass:: wordkin.{name}", "   :members:"]
            lines += [f"   :exclude-members: {', '.join(hidden)}", ""]
        return self.parse_text_to_nodes("\n".join(lines))


def tidy_signature(app, kind, name, item, options, signature, result):
    """Hide internal constructors and the default of `progress`, and link to a result of a public type."""
    if signature is None:
        return None
    if inspect.isclass(item):
        is_for_users = hasattr(item, "_fields") or "Args:" in item.__doc__
        return None if is_for_users else ("", None)
    returned = inspect.get_annotations(item).get("return")
    returned = getattr(returned, "__name__", returned)
    result = returned if returned in wordkin.__all__ else None
    return signature.replace("<function ignore_progress>", "..."), result


def setup(app):
    app.add_directive("public-names", PublicNames)
    app.connect("autodoc-process-signature", tidy_signature)

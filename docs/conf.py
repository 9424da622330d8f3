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
html_show_copyright = False
myst_heading_anchors = 4
highlight_language = "none"
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
napoleon_use_ivar = True
python_use_unqualified_type_names = True

FROM_SCIKIT_LEARN = [
    "set_fit_request",
    "set_score_request",
    "set_predict_request",
    "set_predict_proba_request",
]


class PublicNames(SphinxDirective):
    """Document the public names that some packages define: the functions, and then the classes."""

    required_arguments, optional_arguments = 1, 10

    def run(self):
        items = {name: getattr(wordkin, name) for name in wordkin.__all__}
        names = [name for name, item in items.items() if item.__module__.split(".")[1] in self.arguments]
        lines = []
        for name in sorted(names, key=lambda name: inspect.isclass(items[name])):
            if not inspect.isclass(items[name]):
                lines += [f".. autofunction:: wordkin.{name}", ""]
                continue
            # The class's own docstring describes the fields of a named tuple.
            fields = ", ".join([*getattr(items[name], "_fields", []), *FROM_SCIKIT_LEARN])
            lines += [f".. autoclass:: wordkin.{name}", "   :members:", f"   :exclude-members: {fields}", ""]
        return self.parse_text_to_nodes("\n".join(lines))


def setup(app):
    app.add_directive("public-names", PublicNames)

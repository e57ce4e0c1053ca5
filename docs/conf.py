"""Sphinx's settings for the site that `make docs` builds from these pages and the docstrings."""

import inspect
import re
from importlib.metadata import version as installed_version
from pkgutil import resolve_name

import eaexact as ea

project = "eaexact"
release = installed_version(project)

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
]
templates_path = ["_templates"]
exclude_patterns = ["_templates"]

# The pages are written so that they also read well as plain Markdown, with $...$ for mathematics.
# The browser fetches MathJax to typeset it.
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

# Docstrings put `code` in single backticks, and list their parameters in words.
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True

# The members of these are described once, and not again for each class that inherits them.
BASES = (ea.Model, ea.Problem, ea.Selection, ea.Mutation, ea.Crossover, ea.Rng, ea.Arithmetic)
ADDED_BY_SUBCLASSES = {"from_step", "from_rows", "general_entry", "general_advance"}
# These have examples, but only the rest of the package is meant to call them.
INNER = {
    *("from_moments", "is_long", "locate", "low", "moments_cost", "of_scalars", "on"),
    *("question", "reaching", "split", "step_moment", "variable", "widened"),
}


def shown_members(class_name):
    """The methods and properties that are meant for users: those that an example shows."""
    kind = resolve_name(class_name)
    if issubclass(kind, BASES) and kind not in BASES:
        return [name for name in vars(kind) if name in ADDED_BY_SUBCLASSES]
    shown = {}
    for owner in kind.__mro__:
        if not owner.__module__.startswith("eaexact."):
            continue
        for name, member in vars(owner).items():
            is_code = inspect.isroutine(member) or isinstance(member, property)
            if not is_code or name.startswith("_") or name in INNER:
                continue
            texts = (getattr(kind, name).__doc__, owner.__doc__, kind.__doc__)
            examples = "".join((text or "").partition(">>>")[2] for text in texts)
            if re.search(rf"(\.|def ){name}\b", examples):
                shown[name] = True
    return list(shown)


autosummary_context = {"shown_members": shown_members}
suppress_warnings = ["config.cache"]  # Sphinx cannot cache that function.

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["wide.css"]

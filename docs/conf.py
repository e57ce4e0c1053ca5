"""Sphinx's settings for the site that `make docs` builds from these pages and the docstrings."""

from importlib.metadata import version as installed_version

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
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

# Docstrings put `code` in single backticks, and list their parameters in words.
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False

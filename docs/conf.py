"""The site: `sphinx-build -W --keep-going -b html docs build/docs`. It needs no network.

Sphinx reads its pages from one folder, so the pages that are made during a build go to
docs/generated/, which git ignores.
"""

import sys
from pathlib import Path

import imkern

sys.path.insert(0, str(Path(__file__).with_name("_site")))

project = "imkern"
release = imkern.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
    "api_pages",
    "repository_links",
]
exclude_patterns = ["_site"]

# Links such as glcm.md#grey-levels mean the same as on a Git host.
myst_heading_anchors = 3
smartquotes = False  # it would turn the -- of an option into a dash

# In a docstring, `name` links to that function if there is one.
default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autosummary_generate = False
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

sphinx_gallery_conf = {
    "examples_dirs": "../examples/gallery",
    "gallery_dirs": "generated/gallery",
    "filename_pattern": r"\.py$",
    "run_stale_examples": True,  # a recipe can break without being edited
    "subsection_order": [
        "../examples/gallery/kernels",
        "../examples/gallery/rasters",
        "../examples/gallery/integration",
        "*",
    ],
    "within_subsection_order": "FileNameSortKey",
    "capture_repr": (),
    "download_all_examples": False,
    "min_reported_time": float("inf"),
    "write_computation_times": False,
    "remove_config_comments": True,
    "show_signature": False,
}

html_theme = "furo"
html_title = f"imkern {release}"
html_show_copyright = False
html_copy_source = False
html_static_path = ["_site/static"]
html_css_files = ["site.css"]

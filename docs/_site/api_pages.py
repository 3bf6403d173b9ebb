"""A Sphinx extension that writes the API reference, from each public module's `__all__`.

A new function or class needs no edit here. A new public module needs a line in MODULES.
"""

import inspect
import pprint
import re
import shutil
import textwrap
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

import imkern

FOLDER = Path(__file__).resolve().parents[1] / "generated/api"

MODULES = [
    "imkern.compat",
    "imkern.compat.ndimage",
    "imkern.compat.skimage",
    "imkern.compat.mahotas",
    "imkern.compat.sklearn",
    "imkern.compat.radiomics",
    "imkern.dask",
    "imkern.jit",
    *(f"imkern.apps.{name}" for name in imkern.apps.__all__),
]

# imkern's own names get a page for each package that defines them. Others go on the last page.
TOPICS = {
    "texture": "Texture",
    "morphology": "Morphology",
    "clustering": "Clustering",
    "histograms": "Histograms",
    "curvelets": "Curvelets",
    "moments": "Moments",
    "general": "General",
}
# A constant doesn't know where it was defined.
TOPICS_OF_CONSTANTS = {"FEATURE_SETS": "texture", "IBSI_TAGS": "texture"}

INDEX = """\
API reference
=============

The examples assume ``import imkern as ik`` and ``import numpy as np``, and those for Dask
``import dask.array as da``. :doc:`/conventions` has the rules that hold for every function.

.. py:module:: imkern.reference

``imkern.reference`` has a twin of each kernel in ``imkern``, with the same name and arguments,
written in plain NumPy.

.. toctree::
   :caption: imkern
   :maxdepth: 1

{topics}

.. toctree::
   :caption: Subpackages
   :maxdepth: 1

{modules}
"""


def public_objects(module_name: str) -> dict[str, Any]:
    module = import_module(module_name)
    objects = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    return {name: value for name, value in objects.items() if not inspect.ismodule(value)}


def topic_of(name: str, value: Any) -> str:
    packages = getattr(inspect.unwrap(value), "__module__", "").split(".")
    known = (package for package in packages if package in TOPICS)
    return next(known, TOPICS_OF_CONSTANTS.get(name, "general"))


def own_members(cls: type) -> list[str]:
    """The documented methods and properties that imkern defines, in the class or in its bases."""
    names = []
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        if name.startswith("_") or not inspect.isfunction(function):
            continue
        if function.__doc__ and function.__module__.startswith("imkern."):
            names.append(name)
    return names


def entry(name: str, value: Any) -> str:
    if inspect.isclass(value):
        members = ", ".join(own_members(value))
        return f".. autoclass:: {name}\n" + (f"   :members: {members}\n" if members else "")
    if callable(value):
        return f".. autofunction:: {name}\n"
    shown = textwrap.indent(pprint.pformat(value, compact=True, sort_dicts=False), 6 * " ")
    return f".. py:data:: {name}\n\n   .. code-block:: python\n\n{shown}\n"


def page(title: str, introduction: str, objects: dict[str, Any]) -> str:
    callables = [name for name, value in objects.items() if callable(value)]
    constants = [name for name in objects if name not in callables]
    summary = "".join(f"   {name}\n" for name in callables)
    parts = [
        f"{title}\n{'=' * len(title)}\n",
        f"{introduction}\n",
        f".. autosummary::\n   :signatures: none\n\n{summary}",
        *(entry(name, objects[name]) for name in callables + constants),
    ]
    return "\n".join(parts)


def write_pages(app: Sphinx) -> None:
    by_topic: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, value in public_objects("imkern").items():
        by_topic[topic_of(name, value)][name] = value

    pages = {}
    for topic, title in TOPICS.items():
        pages[topic] = page(title, ".. currentmodule:: imkern", by_topic[topic])
    for module in MODULES:
        pages[module] = page(module, f".. automodule:: {module}", public_objects(module))
    pages["index"] = INDEX.format(
        topics="\n".join(f"   {topic}" for topic in TOPICS),
        modules="\n".join(f"   {module}" for module in MODULES),
    )

    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    for name, text in pages.items():
        (FOLDER / f"{name}.rst").write_text(text, "utf-8")


def link_to_the_manual(
    app: Sphinx, what: str, name: str, value: Any, options: Any, lines: list[str]
) -> None:
    """Turn a docstring's "docs/blur.md" into a link to that page."""
    lines[:] = [re.sub(r"\bdocs/([\w/]+)\.md\b", r":doc:`/\1`", line) for line in lines]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", write_pages)
    app.connect("autodoc-process-docstring", link_to_the_manual)
    return {"parallel_read_safe": True}

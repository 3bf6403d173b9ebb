"""The examples in the docstrings and the manual run, and the manual is complete."""

import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import dask.array as da
import numpy as np
import pytest

import imkern as ik

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("docs/accuracy/*.md")),
]
TWINS = ik.reference.__all__


MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(ik.__path__, "imkern.")
    if module.name != "imkern.__main__"
]
EXAMPLES = [
    example
    for module in MODULES
    for example in doctest.DocTestFinder().find(module, extraglobs={"da": da, "ik": ik, "np": np})
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_docstring_examples(example):
    assert doctest.DocTestRunner().run(example).failed == 0


def test_every_public_function_has_an_example():
    tested = {example.docstring for example in EXAMPLES}
    for package in (ik, ik.jit, ik.compat, ik.compat.skimage, ik.compat.mahotas, ik.compat.ndimage):
        for name in package.__all__:
            if inspect.isroutine(function := getattr(package, name)):
                assert function.__doc__ in tested, name


def test_every_kernel_has_a_twin_with_its_arguments():
    functions = {name for name in ik.__all__ if inspect.isfunction(getattr(ik, name))}
    assert functions - {"info"} | {"Curvelet"} == set(TWINS)
    for name in TWINS:
        assert inspect.signature(getattr(ik, name)) == inspect.signature(
            getattr(ik.reference, name)
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page):
    text, scope = page.read_text("utf-8"), {"ik": ik, "np": np}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, scope)
    for link in re.findall(r"\]\(([\w./-]+)[#)]", text):
        assert (page.parent / link).exists()


def test_every_function_and_feature_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES[1:])
    assert [name for name in TWINS if f"`{name}" not in manual] == []
    assert [name for name in ik.FEATURE_SETS["all"] if f"| `{name}` |" not in manual] == []

"""Imports point one way, twins share validation alone, and only documented names look public."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src"
TOPICS = ("clustering", "curvelets", "histograms", "moments", "morphology", "texture")
# A part may import from itself and from the rows above it.
LAYERS = [
    ("_imkern_native",),
    ("_core",),
    tuple(topic for topic in TOPICS if topic != "moments"),
    ("moments", "_xarray"),
    ("reference", "_results", "__init__"),
    ("compat", "dask", "jit"),
    ("_io", "apps"),
    ("cli",),
    ("__main__",),
]
HEIGHT = {part: height for height, parts in enumerate(LAYERS) for part in parts}
FILES = sorted(SOURCE.glob("imkern/**/*.py"))


def name_of(file):
    return ".".join(file.relative_to(SOURCE).with_suffix("").parts[1:])


def imports_of(file):
    """The modules of imkern that a file imports anywhere, such as "texture._args"."""
    package = ".".join(file.relative_to(SOURCE).parts[:-1])
    found = set()
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            folder = SOURCE.joinpath(*base.split("."))
            for alias in node.names:
                is_module = any(folder.glob(f"{alias.name}.py*")) or (folder / alias.name).is_dir()
                found.add(f"{base}.{alias.name}" if is_module else base)
    return {
        name.partition(".")[2] or "__init__" for name in found if name.split(".")[0] == "imkern"
    }


def test_imports_point_one_way():
    upward = [
        (name_of(file), imported)
        for file in FILES
        for imported in imports_of(file)
        if (own := name_of(file).split(".")[0]) != (other := imported.split(".")[0])
        and HEIGHT[other] >= HEIGHT[own]
    ]
    assert upward == []


# Validation, the containers of results, and the manners of a plan: none computes a result.
SHARED = ("_args", "_results", "_plan", "arrays", "channels", "labels")


@pytest.mark.parametrize("kind", ["_reference", *SHARED])
def test_twins_share_validation_alone(kind):
    allowed = (*SHARED, "limits", *["_reference"] * (kind == "_reference"))
    files = [
        f for f in FILES if f.stem.startswith(kind) and name_of(f).startswith((*TOPICS, "_core"))
    ]
    reached = {imported for file in files for imported in imports_of(file)}
    # The names of the features are in a table of the extension's.
    reached -= {"_imkern_native"} if kind == "_args" else set()
    assert reached
    assert [name for name in reached if not name.split(".")[-1].startswith(allowed)] == []


def test_no_fast_path_calls_a_twin():
    users = {name_of(f) for f in FILES if any("reference" in name for name in imports_of(f))}
    assert {name for name in users if "reference" not in name} == set()


def test_only_documented_modules_look_public():
    names = {name_of(file).removesuffix(".__init__") for file in FILES}
    public = {name for name in names if "._" not in f".{name}" and not name.startswith("cli")}
    applications = ("aircraft", "blur", "camouflage", "hyperspectral", "obstacles")
    assert public == {
        *TOPICS,
        *("apps", "compat", "dask", "jit", "reference"),
        *(f"apps.{name}" for name in applications),
        *(f"compat.{name}" for name in ("mahotas", "ndimage", "radiomics", "skimage", "sklearn")),
    }


def test_kernels_import_by_relative_names():
    """`pytest --benchmark` imports a second version under another name."""
    files = [file for file in FILES if name_of(file).startswith((*TOPICS, "_core"))]
    pattern = re.compile(r"^\s*(from|import) imkern\b", re.MULTILINE)
    assert [name_of(file) for file in files if pattern.search(file.read_text("utf-8"))] == []

"""imkern as users install it: in a new environment, far from this checkout. These take minutes."""

import shutil
import sys
import zipfile

import pytest

from tests.processes import QUICK_BUILD, ROOT, run

pytestmark = [pytest.mark.installs, pytest.mark.timeout(1200)]  # each compiles everything

KERNELS = """
import numpy as np, imkern as ik
from imkern import jit
from imkern.compat.skimage import reconstruction
a = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
for call in (
    lambda lib: lib.glcm(a),
    lambda lib: lib.reconstruct(a // 2, a),
    lambda lib: lib.kmeans(a, 3, rng=0).labels,
    lambda lib: lib.assign(a, a[:3], metric="cosine"),
    lambda lib: lib.histogram(a)[0],
    lambda lib: lib.Curvelet(a.shape).forward(a).data,
):
    assert np.allclose(call(ik), call(ik.reference))
assert (jit.glcm(a) == ik.glcm(a)).all() and (reconstruction(a, a) == a).all()
print(ik.__file__)
"""


@pytest.fixture(autouse=True)
def quick_build(monkeypatch):
    monkeypatch.setenv("SKBUILD_CMAKE_DEFINE", QUICK_BUILD)


@pytest.fixture
def source(tmp_path):
    """The files that a clone would have, were everything committed."""
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, tmp_path / "source" / name)
    return tmp_path / "source"


@pytest.fixture
def venv(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    yield tmp_path / "venv"
    shutil.rmtree(tmp_path / "venv")


def run_kernels(venv, **environment):
    """Return the folder that imkern was imported from."""
    printed = run(venv / "bin/python", "-c", KERNELS, cwd=venv.parent, **environment)
    (package,) = venv.glob("lib/*/site-packages/imkern")
    assert printed.strip() == str(package / "__init__.py")
    return package


def run_demo(venv):
    assert run(venv / "bin/imkern", "demo", cwd=venv.parent).count(" yes") == 5


def for_any_linux(wheel):
    """Return the wheel as auditwheel passes it for PyPI, having found no library to add."""
    run("auditwheel", "repair", "--wheel-dir", folder := wheel.parent / "repaired", wheel)
    (repaired,) = folder.glob("*manylinux*.whl")
    with zipfile.ZipFile(repaired) as archive:
        (library,) = [name for name in archive.namelist() if ".so" in name]
    assert library.startswith("imkern/_imkern_native")
    return repaired


def test_a_wheel_built_from_the_sdist(source, venv, tmp_path):
    run(sys.executable, "-m", "build", source, "--outdir", tmp_path)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("*.whl")
    if sys.platform == "linux":
        wheel = for_any_linux(wheel)
    run(venv / "bin/pip", "install", "--no-compile", wheel)

    # Permissions don't stop root, so a file stands where each folder for caches would go.
    (package,) = venv.glob("lib/*/site-packages/imkern")
    for module in package.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    before = sorted(package.rglob("*"))
    run_kernels(venv, HOME=str(wheel), XDG_CACHE_HOME=str(wheel))
    assert sorted(package.rglob("*")) == before
    assert {"py.typed", "_imkern_native.pyi"} < {path.name for path in before}

    assert "pip install matplotlib" in run(venv / "bin/imkern", "demo", fails=True)
    run(venv / "bin/pip", "install", "--no-compile", f"{wheel}[apps]", "cython", "setuptools")
    run_demo(venv)

    shutil.copy(ROOT / "examples/cython/bands.pyx", tmp_path)
    run(venv / "bin/cythonize", "--inplace", "bands.pyx", cwd=tmp_path, CFLAGS="-O0")
    call = "import bands, numpy as np; print(*bands.colours(np.uint8([[9] * 3]), 9 * np.tri(3, dtype='h'))[0])"  # noqa: E501
    assert run(venv / "bin/python", "-c", call, cwd=tmp_path).strip() == "2"


def test_a_git_url(source, venv):
    author = ["-c", "user.name=imkern", "-c", "user.email="]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *command, cwd=source)
    run(venv / "bin/pip", "install", "--no-compile", f"imkern[apps] @ git+file://localhost{source}")
    shutil.rmtree(source)
    run_kernels(venv)
    run_demo(venv)

import ctypes
import importlib.util
import shutil

import numpy as np
import pytest

import imkern as ik
from imkern import _imkern_native as native
from tests.processes import ROOT, run
from tests.twins import assert_same

# Outputs that the entry points must refuse, which neither the example nor imkern.jit would make.
MISUSE = """
cimport imkern as ik

def label(const double[:, :] points, int[:] labels, Py_ssize_t shift=0, int ndim=2):
    cdef const double* first = <const double*>(<const char*>&points[0, 0] + shift)
    cdef ik.Array rows = ik.array(first, ndim, points.shape, points.strides)
    with nogil:
        ik.assign(rows, rows, ik.array(&labels[0], 1, labels.shape, labels.strides), 1)
"""


def build(folder, name):
    run("cythonize", "--inplace", f"{name}.pyx", cwd=folder, CFLAGS="-O0 -Wall -Werror")
    spec = importlib.util.spec_from_file_location(name, next(folder.glob(f"{name}.*.so")))
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    shutil.copy(ROOT / "examples/cython/bands.pyx", folder := tmp_path_factory.mktemp("cython"))
    return build(folder, "bands")


@pytest.fixture(scope="module", params=["today", "349b865"])
def any_version(request, tmp_path_factory):
    """The example, and that of a release, compiled with the declarations that it came with."""
    if request.param == "today":
        return request.getfixturevalue("example")
    folder = tmp_path_factory.mktemp("released")
    shutil.copytree(ROOT / "tests/stored" / request.param / "cython", folder, dirs_exist_ok=True)
    (folder / "bands.pyx").rename(folder / "old_bands.pyx")
    module = build(folder, "old_bands")
    assert "curvelet" not in (folder / "old_bands.c").read_text()
    return module


def test_glcm(any_version, camera):
    image, offsets = (camera // 16)[::-2, ::3], np.array([[0, 1], [2, -1]])
    expected = [ik.glcm(band, offsets, levels=16, symmetric=True) for band in np.split(image, 4)]
    assert_same(any_version.band_matrices(image, offsets, 16, 64), np.stack(expected))
    with pytest.raises(ValueError, match="grey levels"):
        any_version.band_matrices(image, offsets, 15, 64)


def test_reconstruct_and_histogram(any_version, camera):
    image, edges = camera.T.astype("f4"), np.linspace(0, 200, 31)
    expected = ik.histogram(ik.reconstruct(image - 30, image), edges)[0]
    assert_same(any_version.rebuilt_histogram(image - 30, image, edges), expected)


def test_assign_and_hsv_histogram(any_version, astronaut):
    pixels, palette = astronaut.reshape(-1, 3), np.int16([[-9, 0, 0], [200, 90, 9], [255] * 3])
    expected = ik.assign(pixels, palette), ik.hsv_histogram(pixels)
    assert_same(any_version.colours(pixels, palette), expected)


def test_curvelets(example, camera):
    image = camera[:90:2, :67] * 1.0
    plan = ik.Curvelet(image.shape)
    c = plan.forward(image)
    c.data[np.abs(c.data) < 2] = 0
    assert_same(example.without_weak_curvelets(plan, image, 2), plan.inverse(c))
    with pytest.raises(ValueError, match="plan's shape"):
        example.without_weak_curvelets(plan, image.T, 2)
    with pytest.raises(ValueError, match="coefficients must be float32"):
        example.without_weak_curvelets(ik.Curvelet(image.shape, dtype="f4"), image, 2)
    with pytest.raises(TypeError, match=r"must be an imkern\.Curvelet"):
        example.without_weak_curvelets(ik.reference.Curvelet(image.shape), image, 2)


def test_the_interface_is_as_released():
    """Cython compares these with a module's own when it imports one. Only add to them."""
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )
    exported = {name: name_of(capsule).decode() for name, capsule in native.__pyx_capi__.items()}
    array, plan = "imkern_Array const *", "void const *"
    assert exported == {
        # Since 0.2.
        "imkern_error": "char const *(void)",
        "imkern_glcm": f"int ({array}, {array}, {array}, int, {array}, int)",
        "imkern_reconstruct": f"int ({array}, {array}, {array}, int, {array}, int)",
        "imkern_assign": f"int ({array}, {array}, {array}, int)",
        "imkern_histogram": f"int ({array}, {array}, {array}, {array}, {array}, int)",
        "imkern_hsv_histogram": f"int ({array}, {array}, {array}, int)",
        # Since 0.5.
        "imkern_curvelet_of": f"{plan}(PyObject *)",
        "imkern_curvelet_forward": f"int ({plan}, {array}, {array}, int)",
        "imkern_curvelet_inverse": f"int ({plan}, {array}, {array}, int)",
    }


def test_misuse_is_refused(tmp_path):
    (tmp_path / "misuse.pyx").write_text("# distutils: language = c++" + MISUSE)
    label, points, labels = build(tmp_path, "misuse").label, np.eye(4), np.zeros(8, np.intc)
    label(points, labels[:4])
    assert labels.tolist() == [0, 1, 2, 3, 0, 0, 0, 0]
    for arguments, message in [
        ([labels[:3]], r"labels must be int32 of shape \(4\)"),
        ([labels[::2]], "C order"),
        ([points[1].view(np.intc)[:4]], "not share memory"),
        ([labels[:4], 1], "aligned"),
        ([labels[:4], 0, 9], "1 to 8 axes"),
    ]:
        with pytest.raises(ValueError, match=message):
            label(points, *arguments)

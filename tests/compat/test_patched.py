import functools
import inspect
import pickle
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor

import mahotas.features
import numpy as np
import pytest
import scipy.ndimage
import skimage.morphology
from scipy.ndimage import grey_erosion
from skimage.feature import graycomatrix, graycoprops
from skimage.morphology import reconstruction

import imkern as ik
from imkern.compat import patched
from imkern.compat._patching._routes import ROUTES
from imkern.compat._patching.startup.sitecustomize import LIBRARIES
from tests.processes import python
from tests.twins import assert_same

IMAGE = np.random.default_rng(0).integers(0, 256, (130, 140)).astype(np.uint8)
MATRICES = graycomatrix(IMAGE, [1], [0, 1])
FULL = graycomatrix(IMAGE // 4, [1], [0], 64)
EROSION = "scipy.ndimage.grey_erosion"
CALLS = {
    **{
        f"scipy.ndimage.{name}": functools.partial(
            getattr(scipy.ndimage, name), *([IMAGE > 70] if "binary" in name else [IMAGE, 5])
        )
        for name in ik.compat.ndimage.__all__
    },
    "skimage.feature.graycomatrix": functools.partial(graycomatrix, IMAGE // 8, [1], [0], 32),
    "skimage.feature.graycoprops": functools.partial(graycoprops, MATRICES, prop="energy"),
    "skimage.morphology.reconstruction": functools.partial(reconstruction, IMAGE // 2, IMAGE),
    "mahotas.features.haralick": functools.partial(mahotas.features.haralick, IMAGE),
}


def state():
    """All that patching touches."""
    functions = [inspect.unwrap(call.func) for call in CALLS.values()]
    parts = [(f, f.__code__, f.__defaults__, f.__kwdefaults__, dict(vars(f))) for f in functions]
    return parts, list(sys.meta_path)


@pytest.mark.parametrize("name", CALLS)
def test_a_function_that_was_bound_before_the_block(name):
    with patched() as report:
        result = CALLS[name]()
    assert_same(result, CALLS[name](), rtol=1e-9)
    assert (report.served, report.declined) == ({name: 1}, {})


@pytest.mark.parametrize(
    "name", ["erosion", "dilation", "opening", "closing", "white_tophat", "black_tophat"]
)
@pytest.mark.parametrize("mode", ["reflect", "ignore", "wrap"])
def test_scikit_images_morphology_gains(name, mode):
    octagon = skimage.morphology.octagon(3, 2, decomposition="sequence")
    for image in (IMAGE, IMAGE > 30, IMAGE / np.float32(255)):
        for footprint in (None, skimage.morphology.disk(4), np.tri(4), octagon):
            with patched() as report:
                result = getattr(skimage.morphology, name)(image, footprint, mode=mode)
            assert_same(result, getattr(skimage.morphology, name)(image, footprint, mode=mode))
            assert report.served
            assert not report.declined


@pytest.mark.parametrize("function", [skimage.morphology.h_maxima, skimage.morphology.h_minima])
def test_scikit_images_peaks_gain(function):
    with patched() as report:
        result = function(IMAGE, 9)
    assert_same(result, function(IMAGE, 9))
    assert report.served == {"skimage.morphology.reconstruction": 1}


MASKED = np.ma.masked_less(IMAGE, 99)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: grey_erosion(IMAGE[:9, :9], 3), "a small image"),
        (lambda: graycomatrix(IMAGE[:9, :9], [1], [0]), "a small image"),
        (lambda: graycoprops(FULL), "well-filled"),
        (lambda: grey_erosion(IMAGE[:70, :70], 3, mode="wrap"), "padding"),
        (lambda: scipy.ndimage.binary_dilation(IMAGE > 254, iterations=99), "iterations"),
        (lambda: scipy.ndimage.grey_opening(IMAGE, structure=np.eye(3)), "heights"),
        (lambda: grey_erosion(np.where(IMAGE > 9, IMAGE, np.nan), 3), "NaN"),
        (lambda: grey_erosion(MASKED, 3), "masked"),
        (lambda: graycomatrix(MASKED, [1], [0]), "MaskedArray"),
        (lambda: mahotas.features.haralick(MASKED), "MaskedArray"),
        (lambda: graycoprops(MATRICES - 0.1), "negative"),
    ],
)
def test_the_original_answers_the_rest(call, reason):
    with patched() as report:
        result = call()
    assert_same(result, call())
    ((_, given),) = report.declined.elements()
    assert reason in given
    assert not report.served


@pytest.mark.parametrize(
    "call",
    [
        lambda: grey_erosion(IMAGE),
        lambda: grey_erosion(IMAGE, 3, colour="red"),
        lambda: grey_erosion(),
        lambda: grey_erosion(IMAGE, 3, mode="none"),
        lambda: graycomatrix(IMAGE, [1], [0], levels=8),
        lambda: graycomatrix(IMAGE, 1, 0),
        lambda: graycoprops(MATRICES, "colour"),
        lambda: reconstruction(IMAGE, IMAGE // 2),
        lambda: reconstruction(IMAGE[1:], IMAGE),
        lambda: mahotas.features.haralick(IMAGE * 0, ignore_zeros=True),
        lambda: mahotas.features.haralick(IMAGE / 2),
    ],
)
def test_errors_are_the_originals(call):
    kinds = (AssertionError, RuntimeError, TypeError, ValueError)
    with pytest.raises(kinds) as expected:
        call()
    with patched(), pytest.raises(expected.type) as caught:
        call()
    assert str(caught.value) == str(expected.value)


def test_what_would_crash_the_original_is_refused():
    gaps = np.where(IMAGE > 9, IMAGE, np.nan)
    with patched():
        with pytest.raises(ValueError, match="NaN"):
            reconstruction(gaps - 1, gaps)
        with pytest.raises(ValueError, match="finite"):
            graycomatrix(IMAGE[:4], [np.inf], [0])


def test_an_error_restores_everything():
    before = state()

    def fail():
        with patched() as report:
            grey_erosion(IMAGE, 3)
            raise KeyError(report)

    with pytest.raises(KeyError) as caught:
        fail()
    assert state() == before
    grey_erosion(IMAGE, 3)
    assert caught.value.args[0].served == {EROSION: 1}


def test_blocks_may_overlap():
    before, first, second = state(), patched(), patched()
    earlier = first.__enter__()
    grey_erosion(IMAGE, 3)
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(second.__enter__).result()
    first.__exit__(None, None, None)
    grey_erosion(IMAGE, 3), grey_erosion(IMAGE, 3)
    second.__exit__(None, None, None)
    assert (earlier.served, later.served) == ({EROSION: 1}, {EROSION: 2})
    assert state() == before


def test_other_threads_may_call_while_blocks_open_and_close():
    expected, done = grey_erosion(IMAGE, 3), threading.Event()

    def erode_until_done():
        while not done.is_set():
            assert_same(grey_erosion(IMAGE, 3), expected)

    with ThreadPoolExecutor(2) as pool:
        callers = [pool.submit(erode_until_done) for _ in range(2)]
        for _ in range(300):
            with patched():
                grey_erosion(IMAGE, 3)
        done.set()
    assert [caller.result() for caller in callers] == [None, None]


def test_a_function_looks_as_it_did():
    signature, words = inspect.signature(grey_erosion), grey_erosion.__doc__
    with patched():
        assert (inspect.signature(grey_erosion), grey_erosion.__doc__) == (signature, words)
        assert pickle.loads(pickle.dumps(grey_erosion)) is grey_erosion


def test_a_function_with_other_arguments_is_left_alone(monkeypatch):
    monkeypatch.setattr(scipy.ndimage, "grey_erosion", lambda input, size=7: size)
    with patched():
        assert scipy.ndimage.grey_erosion(IMAGE, 3) == 3


def test_the_report():
    with patched() as report:
        assert str(report) == "No function that imkern can serve was called."
        for side in (5, 99, 99):
            grey_erosion(IMAGE[:side, :side], 3)
    assert str(report).splitlines() == [
        "Function                        Calls  Served by",
        "scipy.ndimage.grey_erosion          2  imkern",
        "scipy.ndimage.grey_erosion          1  the original: a small image, where it is as fast",
    ]


def test_libraries_are_patched_as_the_program_imports_them():
    assert python("""
        import sys, numpy as np, imkern as ik
        sys.modules["skimage"] = None
        with ik.compat.patched() as report:
            print("mahotas" in sys.modules, "scipy.ndimage" in sys.modules)
            from mahotas.features import haralick, texture
            haralick(np.eye(9, dtype=int))
        haralick(np.eye(9, dtype=int))
        print(*report.served.elements(), type(texture.__spec__.loader).__name__)
    """) == ["False", "False", "mahotas.features.haralick", "SourceFileLoader"]


def test_imkern_run_waits_for_each_library():
    assert all(module.startswith(LIBRARIES) for module in ROUTES)


@pytest.mark.parametrize(("release", "is_served"), [("0.5.0", True), ("0.6.0", False)])
def test_only_known_releases_of_cp_measure_are_served(release, is_served, monkeypatch):
    package, module = types.ModuleType("cp_measure"), types.ModuleType("cp_measure.core._haralick")
    package.__version__, module.haralick = release, lambda crop, distance: np.zeros(0)
    for stand_in in (package, module):
        monkeypatch.setitem(sys.modules, stand_in.__name__, stand_in)
    with patched():
        result = module.haralick(IMAGE, distance=3)
    expected = mahotas.features.haralick(IMAGE, ignore_zeros=True, distance=3)
    assert_same(result, expected if is_served else np.zeros(0), rtol=1e-9)


@pytest.mark.parametrize("name", ["texture", "granularity"])
def test_cp_measure(name):
    module = pytest.importorskip(
        f"cp_measure.core.measure{name}", reason="it is in the peers extra"
    )
    measure = getattr(module, f"get_{name}")
    pixels = np.kron(IMAGE, np.ones((2, 2))) / 255
    labels = np.kron(np.arange(1, 101).reshape(10, 10), np.ones((26, 28), int))
    labels[:2, :2] = 101  # too small to have a texture
    with patched() as report:
        found = measure(labels, pixels)
    assert report.served
    assert_same(list(found.values()), list(measure(labels, pixels).values()), rtol=1e-9, atol=1e-12)

"""The drop-ins against SciPy itself. `served` is a drop-in that can't hand its call to SciPy."""

import inspect

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings, strategies as st
from PIL import Image

from imkern.compat import ndimage
from imkern.compat._declining import UNSERVED
from tests.twins import assert_same, generators

BINARY = ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"]
LINES = ["minimum_filter1d", "maximum_filter1d"]
GREY = [name for name in ndimage.__all__ if not name.startswith("binary") and name not in LINES]
MODES = ["reflect", "grid-mirror", "mirror", "nearest", "wrap", "constant"]
DTYPES = list("?bBhHiIqQfd")
IMAGE = np.random.default_rng(0).integers(0, 200, (12, 15)).astype(np.uint8)
CROSS = scipy.ndimage.generate_binary_structure(2, 1)
takes_axes = "axes" in inspect.signature(scipy.ndimage.binary_erosion).parameters
pytestmark = pytest.mark.skipif(not takes_axes, reason="SciPy's morphology has axes from 1.15")
many = settings(max_examples=6 * settings().max_examples)


@pytest.fixture(autouse=True)
def however_slowly(monkeypatch):
    monkeypatch.setattr("imkern.compat._declining.HEEDS_SPEED", False)


def served(name):
    return getattr(ndimage, name).__wrapped__


def same(name, *args, **kwargs):
    result = served(name)(*args, **kwargs)
    assert_same(result, getattr(scipy.ndimage, name)(*args, **kwargs))
    assert result.flags.c_contiguous


def draw_image(rng, dtype, least=1):
    """It is laid out in any order, and may run backwards."""
    shape = rng.integers(least, least + 9, rng.integers(1, 4))
    values = rng.random(shape) < rng.random() if dtype == "?" else rng.integers(-120, 120, shape)
    image = (abs(values) if dtype in "BHIQ" else values).astype(dtype)
    return image.transpose(rng.permutation(image.ndim))[:: rng.choice([1, -1])]


def draw_axes(rng, ndim):
    if rng.random() < 0.5:
        return None, ndim
    axes = np.sort(rng.choice(ndim, rng.integers(1, ndim + 1), replace=False))
    return tuple((axes - ndim * rng.integers(2)).tolist()), len(axes)


def draw_footprint(rng, ndim):
    """Return a random, round or full one, and an origin."""
    sides = rng.integers(1, 6, ndim)
    distances = sum(
        abs(index - side // 2) for index, side in zip(np.indices(sides), sides, strict=True)
    )
    cells = [rng.random(sides) < 0.5, distances <= 2, np.ones(sides, bool)][rng.integers(3)]
    origin = (rng.integers(sides) - sides // 2) * rng.integers(2)
    cells[*rng.integers(sides)] |= not cells.any()
    return cells, origin.tolist()


@pytest.mark.parametrize("name", ndimage.__all__)
def test_signatures(name):
    def parameters(module):
        listed = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in listed]

    assert parameters(ndimage) == parameters(scipy.ndimage)


@many
@given(generators, st.sampled_from(GREY), st.sampled_from(DTYPES), st.sampled_from(MODES))
def test_grey_footprints(rng, name, dtype, mode):
    image = draw_image(rng, dtype)
    axes, count = draw_axes(rng, image.ndim)
    footprint, origin = draw_footprint(rng, count)
    cval = rng.integers(2 if dtype == "?" else 99) + 0.1 * (dtype in "fd")
    same(name, image, footprint=footprint, mode=mode, cval=cval, origin=origin, axes=axes)


@many
@given(generators, st.sampled_from(GREY), st.sampled_from(DTYPES), st.sampled_from([None, "f8"]))
def test_boxes_with_a_mode_for_each_axis(rng, name, dtype, output):
    image = draw_image(rng, dtype)
    axes = rng.permutation(image.ndim)[: rng.integers(1, 4)].tolist()
    size = rng.integers(1, rng.choice([6, 70]), len(axes))
    origin = (rng.integers(size) - size // 2) * rng.integers(2)
    mode = rng.choice(MODES, len(axes)).tolist()
    same(name, image, size, output=output, mode=mode, cval=1, origin=origin, axes=axes)


@pytest.mark.parametrize("name", GREY)
def test_a_box_too_large_to_build(name):
    same(name, IMAGE, (30_000, 40_000), mode=["constant", "reflect"], cval=7, origin=(0, 19_995))


@given(generators, st.sampled_from(LINES), st.sampled_from(DTYPES), st.sampled_from(MODES))
def test_lines(rng, name, dtype, mode):
    image, size = draw_image(rng, dtype), int(rng.integers(1, 30))
    axis, origin = rng.integers(-image.ndim, image.ndim), rng.integers(size) - size // 2
    same(name, image, size, axis, mode=mode, cval=1, origin=origin)


@given(generators, st.sampled_from(GREY), st.sampled_from(MODES))
def test_long_axes_are_mended_at_their_ends(rng, name, mode):
    image = draw_image(rng, "f", least=17)
    footprint, origin = draw_footprint(rng, image.ndim)
    same(name, image, footprint=footprint, mode=mode, origin=origin)


def draw_binary(rng, needs_origin):
    # SciPy's repeats write outside an image that is smaller than the structure.
    image = draw_image(rng, "?", least=5).astype(rng.choice(DTYPES))
    axes, count = draw_axes(rng, image.ndim)
    structure, origin = draw_footprint(rng, count)
    structure[*(np.array(structure.shape) // 2 + origin)] |= needs_origin
    if rng.random() < 0.2:
        structure, origin = None, 0
    return image, {"structure": structure, "origin": origin, "axes": axes}


def draw_mask(rng, shape):
    return (rng.random(shape) < 0.7).astype(rng.choice([*"?Bid"])) if rng.random() < 0.6 else None


@many
@given(generators, st.sampled_from(BINARY), st.integers(-1, 5), st.booleans(), st.booleans())
def test_binary(rng, name, iterations, border_value, brute_force):
    image, options = draw_binary(rng, needs_origin=iterations != 1)
    options |= {"mask": draw_mask(rng, image.shape), "border_value": border_value}
    same(name, image, iterations=iterations, brute_force=brute_force, **options)


@many
@given(generators, st.integers(0, 1))
def test_propagation_and_holes(rng, border_value):
    image, options = draw_binary(rng, needs_origin=True)
    same("binary_fill_holes", image, **options)
    seeds, mask = image * (rng.random(image.shape) < 0.1), draw_mask(rng, image.shape)
    same("binary_propagation", seeds, mask=mask, border_value=border_value, **options)


@pytest.mark.parametrize("name", ndimage.__all__)
@pytest.mark.parametrize("dtype", ["u1", "i4", "f8"])
def test_outputs(name, dtype):
    arguments = [IMAGE > 60] if name.startswith("binary") else [IMAGE, 3]
    ours, theirs = (np.full((15, 24), 9, dtype).T[::2] for _ in range(2))
    returned = served(name)(*arguments, output=ours)
    expected = getattr(scipy.ndimage, name)(*arguments, output=theirs)
    np.testing.assert_array_equal(ours, theirs)
    assert returned is (None if expected is None else ours)


@pytest.mark.parametrize("name", ndimage.__all__)
def test_in_place(name):
    size = [] if name.startswith("binary") else [3]
    ours, theirs = (IMAGE * (IMAGE > 40) for _ in range(2))
    getattr(ndimage, name)(ours, *size, output=ours)
    getattr(scipy.ndimage, name)(theirs, *size, output=theirs)
    assert_same(ours, theirs)


@pytest.mark.parametrize("name", ndimage.__all__)
def test_pillows_bool_whose_true_is_255(name):
    image = np.asarray(Image.fromarray(IMAGE > 60))
    size = [] if name.startswith("binary") else [3]
    expected = getattr(scipy.ndimage, name)(IMAGE > 60, *size)
    np.testing.assert_array_equal(served(name)(image, *size), expected)


HANDED_OVER = [
    ("grey_erosion", [IMAGE], {"structure": [[1, 2, 3]]}),
    ("grey_opening", [np.where(IMAGE > 190, np.nan, IMAGE), 3], {}),
    ("grey_dilation", [IMAGE.astype("i8") + 2**60, 3], {}),
    ("maximum_filter", [IMAGE / 3, 3], {"output": np.uint8}),
    ("maximum_filter", [IMAGE, 3], {"mode": "constant", "cval": 250.5, "output": float}),
    ("minimum_filter", [IMAGE, 3.0], {}),
    ("minimum_filter", [IMAGE, (0, 3)], {}),
    ("minimum_filter", [IMAGE[:0], 3], {}),
    ("minimum_filter", [IMAGE], {"footprint": [[1, 1, 0], [0, 1, 1]], "axes": (1, 0)}),
    ("binary_erosion", [IMAGE > 20, [[1, 0, 1]], 3], {}),
    ("binary_erosion", [IMAGE > 20, np.zeros((3, 3))], {}),
    ("binary_dilation", [IMAGE > 190, CROSS, 3, IMAGE / 100], {}),
]


@pytest.mark.parametrize(("name", "args", "kwargs"), HANDED_OVER)
def test_what_the_kernels_cant_do_is_scipys(name, args, kwargs):
    with pytest.raises(UNSERVED):
        served(name)(*args, **kwargs)
    ours, theirs = (getattr(module, name)(*args, **kwargs) for module in (ndimage, scipy.ndimage))
    np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize(
    ("name", "args", "kwargs"),
    [
        ("grey_erosion", [IMAGE], {}),
        ("grey_erosion", [IMAGE, 3], {"origin": 2}),
        ("grey_erosion", [IMAGE, 3], {"mode": "none"}),
        ("grey_erosion", [IMAGE, 3], {"cval": "0"}),
        ("grey_erosion", [IMAGE, 3], {"axes": (0, -2)}),
        ("grey_erosion", [IMAGE, 3], {"axes": 2}),
        ("grey_erosion", [IMAGE, (3, 3, 3)], {}),
        ("grey_erosion", [IMAGE, 3], {"output": np.zeros(15)}),
        ("grey_erosion", [IMAGE.astype("f2"), 3], {}),
        ("grey_erosion", [IMAGE * 1j, 3], {}),
        ("grey_erosion", [IMAGE], {"footprint": CROSS, "mode": ["wrap", "wrap"]}),
        ("minimum_filter1d", [IMAGE, 0], {}),
        ("minimum_filter1d", [IMAGE, 3], {"mode": ["wrap"]}),
        ("binary_erosion", [IMAGE, [1, 1]], {}),
        ("binary_erosion", [IMAGE], {"iterations": 1.5}),
        ("binary_erosion", [IMAGE], {"mask": IMAGE[0]}),
    ],
)
def test_errors_are_scipys(name, args, kwargs):
    errors = []
    for module in (ndimage, scipy.ndimage):
        with pytest.raises((RuntimeError, ValueError, TypeError)) as caught:
            getattr(module, name)(*args, **kwargs)
        errors.append((caught.type, str(caught.value)))
    assert errors[0] == errors[1]


def test_a_mask_is_never_dropped():
    with pytest.raises(ValueError, match="ignore the mask"):
        ndimage.grey_erosion(np.ma.masked_less(IMAGE, 9), 3)
    with pytest.raises(ValueError, match="ignore the mask"):
        ndimage.binary_dilation(IMAGE, mask=np.ma.masked_less(IMAGE, 9))


def test_an_int8_mask_is_left_alone():
    """SciPy's quicker algorithm writes in it, and then closes with what is left."""
    mask = (IMAGE > 30).astype(np.int8)
    expected = scipy.ndimage.binary_closing(IMAGE > 180, iterations=2, mask=IMAGE > 30)
    assert_same(ndimage.binary_closing(IMAGE > 180, iterations=2, mask=mask), expected)
    assert_same(mask, (IMAGE > 30).astype(np.int8))

"""The paths of reconstruction: bits, wide lines, interleaved channels and stacks cut into parts."""

import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage
from skimage.morphology import local_maxima, reconstruction

import imkern as ik
from benchmarks.pictures import serpentine, spiral
from imkern.morphology import _plateaus
from imkern.morphology._seeds import peak_seed
from tests.twins import DTYPES, everywhere, generators, random_values, refused, twins

methods = st.sampled_from(["dilation", "erosion"])
dtypes = st.sampled_from(DTYPES)
# Round the ends of words and of tiles.
WIDTHS = [1, 5, 63, 64, 65, 127, 128, 129, 250, 256, 300]
CROSS = ndimage.generate_binary_structure(2, 1)


def connectivity(rng, ndim):
    footprint = ndimage.generate_binary_structure(ndim, rng.integers(1, ndim + 1))
    if ndim > 1 and rng.random() < 0.3:
        footprint = np.take(footprint, [1], axis=rng.integers(ndim))
    if ndim > 1 and rng.random() < 0.2:
        footprint[0] = False
    return footprint


def shape_for(rng, ndim):
    return (*rng.integers(1, [0, 2, 90, 10][ndim], ndim - 1), rng.choice(WIDTHS))


def binary(rng, shape, dtype):
    one = 1 if dtype == "?" else rng.choice([1, 100])
    return (one * (rng.random(shape) < rng.choice([0.1, 0.4, 0.6, 0.9]))).astype(dtype)


def gaps(rng, shape):
    return rng.random(shape) < rng.choice([0.8, 0.99]) if rng.random() < 0.5 else None


def seed_for(rng, mask, method, share=0.02):
    empty = mask.min() if method == "dilation" else mask.max()
    return np.where(rng.random(mask.shape) < share, mask, empty)


@given(generators, st.integers(1, 3), dtypes)
def test_holes_of_binary_images(rng, ndim, dtype):
    image = binary(rng, shape_for(rng, ndim), dtype)
    footprint, valid = connectivity(rng, ndim), gaps(rng, image.shape)
    if valid is not None:
        image[~valid] = random_values(rng, (~valid).sum(), dtype)
    filled = twins("fill_holes", image, footprint=footprint, mask=valid)
    if valid is None:
        np.testing.assert_array_equal(filled != 0, ndimage.binary_fill_holes(image, footprint))


@given(generators, st.integers(1, 3), dtypes, methods)
def test_binary_reconstruction(rng, ndim, dtype, method):
    mask = binary(rng, shape_for(rng, ndim), dtype)
    options = {"footprint": connectivity(rng, ndim), "valid": gaps(rng, mask.shape)}
    twins("reconstruct", seed_for(rng, mask, method), mask, method=method, **options)


@given(generators, st.integers(1, 3), dtypes, methods, st.sampled_from([None, None, 3]))
def test_grey_reconstruction_across_tiles(rng, ndim, dtype, method, steps):
    mask = random_values(rng, shape_for(rng, ndim), dtype)
    options = {"footprint": connectivity(rng, ndim), "valid": gaps(rng, mask.shape), "steps": steps}
    twins("reconstruct", seed_for(rng, mask, method), mask, method=method, **options)


@pytest.mark.parametrize(
    ("dtype", "one", "other"),
    [
        ("u1", 255, 1),
        ("u1", 1, 255),
        ("i1", -1, -1),
        ("f4", -2, -2),
        ("f8", 1, -0.0),
        ("u2", 1, 257),
    ],
)
@pytest.mark.parametrize("rows", [slice(0, 1), slice(-1, None), slice(1024, None)])
def test_images_that_are_nearly_binary(dtype, one, other, rows):
    """Whichever block or thread meets the other value. Scaling the levels commutes with filling."""
    levels = np.array([0, one, other], dtype)
    picture = (np.random.default_rng(0).random((2048, 600)) < 0.45).astype(int)
    picture[rows] *= 2
    distinct, ranks = np.unique(levels, return_inverse=True)
    expected = distinct[ik.fill_holes(ranks.astype("u1")[picture] + 1) - 1]
    np.testing.assert_array_equal(everywhere(ik.fill_holes, levels[picture]), expected)


def test_binary_images_with_bad_values():
    ring = np.pad([[0.0]], 1, constant_values=np.nan)
    refused(ValueError, "image holds NaN", "fill_holes", ring)
    refused(ValueError, "beyond", "reconstruct", [True, False], [False, True])
    refused(ValueError, "beyond", "reconstruct", [0, 9], [9, 9], method="erosion")
    assert twins("reconstruct", [7, 0, 0], [0, 9, 9], valid=[0, 1, 1]).tolist() == [7, 0, 0]


def test_any_byte_but_zero_is_true():
    ring = np.uint8([[2, 4, 8], [16, 0, 32], [64, 128, 255]]).view(bool)
    assert everywhere(ik.fill_holes, ring).view("u1").tolist() == [[1] * 3] * 3


@pytest.mark.parametrize("path", [spiral(801), serpentine(800), serpentine(800).T])
def test_a_bit_runs_the_length_of_a_winding_path(path):
    seed = np.zeros_like(path)
    seed[0, 0] = 255
    np.testing.assert_array_equal(everywhere(ik.reconstruct, seed, path, footprint=CROSS), path)


def test_threads_share_a_binary_picture(camera):
    image = np.tile(camera, (4, 3)) > 140
    expected = ndimage.binary_fill_holes(image[:, :-1])
    np.testing.assert_array_equal(everywhere(ik.fill_holes, image[:, :-1], teams=(1, 3)), expected)


@pytest.mark.parametrize("dtype", ["?", "u1", "f8"])
def test_rows_longer_than_a_block(dtype):
    mask = random_values(rng := np.random.default_rng(1), (3, 17001), dtype, distinct=5)
    ranks = np.unique(mask, return_inverse=True)
    seed = seed_for(rng, ranks[1].reshape(mask.shape), "dilation")
    expected = ranks[0][reconstruction(seed, ranks[1].reshape(mask.shape)).astype(int)]
    np.testing.assert_array_equal(everywhere(ik.reconstruct, ranks[0][seed], mask), expected)


@settings(max_examples=25)
@given(generators, dtypes, st.sampled_from([2, 3, 4, 7, 40, 131]), st.booleans())
def test_channels_in_any_layout_equal_a_loop(rng, dtype, channels, is_binary):
    shape = (channels, rng.integers(3, 70), rng.choice(WIDTHS[1:]))
    mask = binary(rng, shape, dtype) if is_binary else random_values(rng, shape, dtype)
    seed = seed_for(rng, mask, "dilation")
    valid = gaps(rng, shape if rng.random() < 0.5 else (1, *shape[1:]))
    footprint = [None, CROSS, rng.random((3, 5)) < 0.4][rng.integers(3)]
    options = {"footprint": footprint, "steps": [None, None, 2][rng.integers(3)]}
    each_valid = [None] * channels if valid is None else np.broadcast_to(valid, shape)
    planes = list(zip(seed, mask, each_valid, strict=True))
    risen = [ik.reconstruct(s, m, valid=v, **options) for s, m, v in planes]
    filled = [ik.fill_holes(m, mask=v, footprint=footprint) for _, m, v in planes]

    def stored(array):
        """With the channels anywhere in memory, and now and then in reverse."""
        axis, step = rng.choice([0, 1, 2, 2, 2]), rng.choice([1, 1, 1, -1])
        return np.moveaxis(np.moveaxis(array[::step], 0, axis).copy(), axis, 0)[::step]

    seed, mask, valid = stored(seed), stored(mask), None if valid is None else stored(valid)
    actual = everywhere(ik.reconstruct, seed, mask, valid=valid, channel_axis=0, **options)
    np.testing.assert_array_equal(actual, risen)
    actual = everywhere(ik.fill_holes, mask, mask=valid, channel_axis=0, footprint=footprint)
    np.testing.assert_array_equal(actual, filled)


@pytest.mark.parametrize("shape", [(3, 1100, 1100), (300, 64, 64)])
@pytest.mark.parametrize("axis", [0, 2])
def test_threads_share_planes(shape, axis, camera):
    planes = np.resize(camera, shape)
    image = np.moveaxis(planes, 0, axis).copy()
    filled = everywhere(ik.fill_holes, image, channel_axis=axis, teams=(1, 2, 3))
    np.testing.assert_array_equal(np.moveaxis(filled, axis, 0), list(map(ik.fill_holes, planes)))


@given(generators, st.integers(1, 3), st.sampled_from([*DTYPES, "f2"]))
def test_regional_extremes_band_by_band(rng, ndim, dtype):
    image = random_values(rng, rng.integers(1, [0, 200, 70, 40][ndim], ndim) // ndim + 1, dtype)
    image = image.T if rng.random() < 0.3 else image
    footprint = rng.random(2 * rng.integers(0, 3, ndim) + 1) < 0.3
    options = {
        "footprint": [None, footprint, footprint | np.flip(footprint)][rng.integers(3)],
        "mask": gaps(rng, image.shape),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_plateaus, "_BAND_BYTES", 16)
        patch.setattr(_plateaus, "_LEAST_BAND", 1)
        twins(rng.choice(["regional_maxima", "regional_minima"]), image, **options)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f8"])
def test_regional_maxima_of_a_large_picture(camera, dtype):
    image = np.tile(camera // 4, (3, 1)).astype(dtype)
    np.testing.assert_array_equal(everywhere(ik.regional_maxima, image), local_maxima(image))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_the_least_height_lowers_a_float_to_the_next(dtype):
    values = random_values(np.random.default_rng(0), 5000, dtype, distinct=300)
    values = np.concatenate([values, -values])
    with np.errstate(over="ignore"):
        expected = np.nextafter(values, -np.inf)
    np.testing.assert_array_equal(peak_seed(values, math.ulp(0)), expected)


@given(generators, dtypes, st.sampled_from([2, 40]), st.sampled_from([0, 1, 2]))
def test_each_channel_has_its_own_least_value(rng, dtype, channels, axis):
    planes = random_values(rng, (channels, 3, 4), dtype, distinct=2)
    image = np.moveaxis(planes, 0, axis).copy()
    options = {"mask": rng.random((3, 4)) < rng.choice([0.5, 1]), "channel_axis": axis}
    twins("h_maxima", image, rng.choice([1, 2, 200]), **options)

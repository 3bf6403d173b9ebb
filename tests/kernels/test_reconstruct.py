import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import ndimage
from skimage.morphology import reconstruction

import imkern as ik
from benchmarks.pictures import serpentine, spiral
from tests.twins import DTYPES, everywhere, generators, random_values, refused, twins

CROSS = ndimage.generate_binary_structure(2, 1)
methods = st.sampled_from(["dilation", "erosion"])


def sparse_seed(rng, mask, method):
    empty = mask.min() if method == "dilation" else mask.max()
    return np.where(rng.random(mask.shape) < rng.choice([0.002, 0.1]), mask, empty)


@given(generators, st.sampled_from([*DTYPES, "f2"]), methods, st.booleans())
def test_every_dtype_4_and_8_connected(rng, dtype, method, diagonal):
    mask = random_values(rng, rng.integers(1, 150, 2), dtype)
    footprint = None if diagonal else CROSS
    result = twins(
        "reconstruct", sparse_seed(rng, mask, method), mask, method=method, footprint=footprint
    )
    assert result.dtype == dtype


@given(
    generators,
    st.integers(1, 4),
    st.sampled_from(DTYPES),
    methods,
    st.sampled_from([None, None, 0, 1, 4]),
)
def test_any_footprint_and_dimensions(rng, ndim, dtype, method, steps):
    mask = random_values(rng, rng.integers(1, [0, 400, 140, 24, 9][ndim], ndim), dtype)
    sides = rng.integers(1, [0, 200, 8, 5, 4][ndim], ndim)
    if ndim == 2 and rng.random() < 0.3:
        sides[rng.integers(2)] = 150
    footprint = rng.random(sides) < rng.choice([3, 12]) / sides.prod()
    seed = sparse_seed(rng, mask, method)
    twins("reconstruct", seed, mask, method=method, footprint=footprint, steps=steps)


@pytest.mark.parametrize("method", ["dilation", "erosion"])
@pytest.mark.parametrize("footprint", [np.ones((3, 3)), CROSS, [[0, 0, 1], [0, 1, 1], [0, 1, 0]]])
def test_agrees_with_scikit_image(camera, method, footprint):
    mask = camera[100:260, 150:350].astype(float)
    seed = mask + (-30 if method == "dilation" else 30)
    result = twins("reconstruct", seed, mask, method=method, footprint=footprint)
    np.testing.assert_array_equal(result, reconstruction(seed, mask, method, np.array(footprint)))


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("shape", [(2048, 256), (128, 64, 64)])
def test_threads_change_nothing(camera, dtype, shape):
    mask = np.tile(camera, (2, 1)).reshape(shape).astype(dtype)
    seed = ndimage.minimum_filter(mask, 9)
    result = everywhere(ik.reconstruct, seed, mask, teams=(1, 2, 3))
    np.testing.assert_array_equal(result, reconstruction(seed, mask))
    twins("reconstruct", seed, mask, steps=3, teams=(1, 3))


@pytest.mark.parametrize("path", [spiral(801), serpentine(800), serpentine(800).T])
def test_a_value_runs_the_length_of_a_winding_path(path):
    seed = np.zeros_like(path)
    seed[0, 0] = 200
    result = everywhere(ik.reconstruct, seed, path, footprint=CROSS)
    np.testing.assert_array_equal(result, np.minimum(path, 200))


def test_steps_are_synchronous():
    seed = np.zeros((201, 201), bool)
    seed[100, 100] = True
    assert twins("reconstruct", seed, np.ones_like(seed), steps=70).sum() == 141**2
    assert twins("reconstruct", seed, np.ones_like(seed), steps=10**30).all()


def test_64_bit_integers_keep_every_bit():
    mask = np.array([2**64 - 1, 2**64 - 2, 2**64 - 1], np.uint64)
    result = twins("reconstruct", mask * np.uint64([1, 0, 0]), mask)
    assert result.tolist() == [2**64 - 1, 2**64 - 2, 2**64 - 2]


def test_the_two_zeros_are_equal():
    assert twins("reconstruct", [0.0, -1], [-0.0, 5]).tolist() == [0, 0]


def test_mixed_dtypes_meet_without_loss():
    result = twins("reconstruct", np.int8([-5, 100]), np.uint8([200, 200]))
    assert (result.dtype, result.tolist()) == (np.int16, [100, 100])
    assert twins("reconstruct", [0, 2], [1.5, 2.5]).tolist() == [1.5, 2]
    refused(TypeError, "astype", "reconstruct", np.int64([0]), np.uint64([2**60 + 1]))


def test_empty_images():
    assert twins("reconstruct", np.empty((0, 4)), np.empty((0, 4))).shape == (0, 4)


@pytest.mark.parametrize(
    ("error", "match", "seed", "mask", "options"),
    [
        (ValueError, "seed holds NaN", [np.nan, 0], [1.0, 1], {}),
        (ValueError, "seed holds NaN", [-np.nan, 0], [1.0, 1], {}),
        (ValueError, "mask holds NaN", np.float32([0, 0]), np.float32([1, np.nan]), {}),
        (ValueError, "mask holds NaN", [2.0, 2], [1, np.nan], {"method": "erosion", "steps": 0}),
        (ValueError, "beyond", [0, 2], [1, 1], {}),
        (ValueError, "beyond", [0, 2], [1, 1], {"method": "erosion"}),
        (ValueError, "shape", [0, 0], [1], {}),
        (ValueError, "method", [0], [1], {"method": "opening"}),
        (ValueError, "steps", [0], [1], {"steps": -1}),
        (ValueError, "footprint", [0], [1], {"footprint": CROSS}),
        (ValueError, "flat", [0], [1], {"footprint": [1, 2, 1]}),
        (ValueError, "scalar", 0, 1, {}),
    ],
)
def test_bad_input(error, match, seed, mask, options):
    refused(error, match, "reconstruct", seed, mask, **options)


def test_no_steps_leave_the_seed():
    assert twins("reconstruct", [0, 4, 0], [5, 5, 5], steps=0).tolist() == [0, 4, 0]

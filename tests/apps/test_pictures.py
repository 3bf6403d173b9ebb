"""How the applications find the scale of a picture's values."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from imkern.apps._pictures import check_picture
from imkern.apps.camouflage import score
from tests.twins import assert_same, generators

# A dtype, the value of white, and values that a stray may have.
SCALES = [
    (np.float64, 1, [2.1, 255, 1e300, -9999]),
    (np.float32, 1, [2.1, 600, 3e38, -3e38]),
    (np.float16, 1, [2.1, 65504]),
    (np.float32, 255, [511, 65535, -9999]),
    (np.int16, 255, [511, 32767, -32768]),
    (np.int32, 4095, [5000, 65535, -9999]),
    (np.uint32, 4095, [2**32 - 1]),
]


@settings(max_examples=60)
@given(generators, st.sampled_from(SCALES), st.integers(1, 8), st.integers(10, 60))
def test_a_few_strays_leave_the_rest_alone(rng, scale, count, side):
    dtype, white, wild = scale
    levels = rng.integers(0, 256, (side, side, 3), np.uint8)
    levels[0] = 255
    image = (levels * (white / 255) + (0.5 if np.dtype(dtype).kind in "iu" else 0)).astype(dtype)
    stray = np.zeros((side, side), bool)
    stray[rng.integers(1, side, count), rng.integers(0, side, count)] = True
    image[stray] = rng.choice(wild, (stray.sum(), 1))
    before = image.copy()

    picture = check_picture(image, "image")
    assert picture.white == white
    assert_same(picture.rgb()[~stray], levels[~stray])
    assert -255.01 <= picture.scaled().min() <= picture.scaled().max() <= 510.01
    assert_same(image, before)


@pytest.mark.parametrize(("opaque", "stray"), [(1.0, 2.1), (1.0, 255), (255.0, 1e30), (1, 255)])
def test_a_stray_in_alpha_hides_nothing(rng, opaque, stray):
    alpha = np.full((20, 20), opaque)
    alpha[9, 9] = stray
    grey = rng.integers(0, 256, alpha.shape)
    assert check_picture(np.dstack([grey, alpha]), "image").opacity is None
    alpha[:5] = 0
    assert_same(check_picture(np.dstack([grey, alpha]), "image").present, alpha > 0)


def test_transparent_pixels_do_not_set_the_scale(rng):
    image = np.dstack([rng.random((20, 20)), np.ones((20, 20))])
    image[:10] = 9999, 0
    assert check_picture(image, "image").white == 1


def test_a_small_thing_on_black_is_no_stray():
    image = np.zeros((300, 300))
    image[:3, :3] = np.arange(9).reshape(3, 3) * 20
    np.testing.assert_array_equal(check_picture(image, "image").grey(), image)


@pytest.mark.parametrize(("low", "high"), [(-0.3, 1.4), (-30, 0)])
def test_overshoot_and_signed_pictures_are_kept(rng, low, high):
    image = rng.uniform(low, high, (30, 30))
    np.testing.assert_allclose(check_picture(image, "image").grey(), 255 * image, rtol=1e-6)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.float16])
def test_ones_and_zeros(dtype):
    image = np.eye(9).astype(dtype)
    np.testing.assert_array_equal(check_picture(image, "image").grey(), 255 * np.eye(9))
    assert_same(check_picture(np.dstack([image, image]), "image").present, np.eye(9, dtype=bool))


def test_one_value_hardly_moves_a_score(rng):
    image = rng.normal(0.4, 0.05, (100, 100, 3))
    spoilt = image.copy()
    spoilt[3, 4, 0] = 2.1
    assert min(score(spoilt, image)) > 0.99

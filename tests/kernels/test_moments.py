import numpy as np
import pytest
from hypothesis import given, strategies as st
from skimage import measure

import imkern as ik
from tests.twins import generators, refused, twins


@given(generators, st.integers(2, 3), st.sampled_from([1, 8, 256]), st.booleans(), st.booleans())
def test_equals_the_reference(rng, ndim, levels, masked, ranged):
    images = rng.integers(0, levels, rng.integers(0, 30, ndim))
    options = {
        "mask": rng.random(images.shape) < 0.7 if masked else None,
        "range": (0, levels / 2) if ranged else None,
    }
    twins("isodensity_moments", images, levels, rtol=1e-12, atol=1e-9, **options)


@pytest.mark.parametrize("shape", [(2, 1100, 2100), (3, 1, 5000), (900, 50, 60)])
def test_long_rows_strips_and_batches(rng, shape):
    images = (rng.random(shape) < 0.001).astype(np.uint8)
    twins("isodensity_moments", images, 2, rtol=1e-10, atol=1e-2)


def test_equals_scikit_images_moments(library, camera):
    found = library.isodensity_moments(camera, 8, range=(0, 256))
    for level in range(8):
        band = (camera // 32 == level) * 1.0
        mu = measure.moments_central(band, order=2)
        expected = mu[0, 0], *measure.centroid(band), mu[2, 0], mu[1, 1], mu[0, 2]
        assert [values[level] for values in found.values()] == pytest.approx(expected)


def test_a_small_shape_far_from_the_origin_is_exact():
    image = np.zeros((3, 50_000), np.uint8)
    image[1, -2:] = image[2, -1] = 1
    found = ik.isodensity_moments(image, 3)
    assert [found[name][1] for name in ("mu20", "mu11", "mu02")] == pytest.approx(
        [2 / 3, 1 / 3, 2 / 3], rel=1e-15
    )
    assert (found["area"][2], found["mu20"][2], np.isnan(found["row"][2])) == (0, 0, True)


def test_refusals():
    refused(ValueError, "levels", "isodensity_moments", [[0]], 257)
    refused(ValueError, "grey levels", "isodensity_moments", [[8]], 8)
    refused(
        ValueError, "too large", "isodensity_moments", np.broadcast_to(np.uint8(0), (1, 2**22)), 2
    )


def test_the_first_index_of_a_moment_is_the_rows():
    found = twins("isodensity_moments", [[0], [0], [0]], 1)
    assert (found["row"], found["mu20"], found["column"], found["mu02"]) == (1, 2, 0, 0)

import inspect

import mahotas.features
import numpy as np
import pytest
from hypothesis import given, strategies as st

from imkern.compat.mahotas import haralick
from tests.twins import INTEGERS, assert_same, generators

original = mahotas.features.haralick
SWITCHES = ["ignore_zeros", "preserve_haralick_bug", "use_x_minus_y_variance"]


def test_signature():
    ours, theirs = (inspect.signature(f).parameters.values() for f in (haralick, original))
    assert [(p.name, p.default) for p in ours] == [(p.name, p.default) for p in theirs]


@given(
    generators,
    st.sampled_from(["?", *INTEGERS]),
    st.sampled_from([1, 2, 7, 120, 300]),
    st.integers(2, 3),
    st.fixed_dictionaries(dict.fromkeys(SWITCHES, st.booleans())),
    st.sampled_from([{}, {"return_mean": True}, {"return_mean_ptp": True}]),
    st.integers(0, 3),
)
def test_equals_the_original(rng, dtype, levels, ndim, switches, summary, distance):
    most = min(levels, 2 if dtype == "?" else np.iinfo(dtype).max)
    image = rng.integers(0, most, rng.integers(2, 13, ndim)).astype(dtype)
    options = switches | summary | {"distance": distance}
    try:
        expected = original(image, **options)
    except ValueError:
        with pytest.raises(ValueError, match="no pair"):
            haralick(image, **options)
    else:
        # Near zero, the original's second information measure is the root of a rounding error.
        assert_same(haralick(image, **options), expected, rtol=1e-9, atol=1e-7)


@pytest.mark.parametrize("ignore_zeros", [False, True])
@pytest.mark.parametrize("divisor", [1, 32, 128])
def test_all_14_features_of_a_photograph(camera, ignore_zeros, divisor):
    image = camera[100:300, 100:300] // divisor
    options = {"ignore_zeros": ignore_zeros, "compute_14th_feature": True}
    assert_same(haralick(image, **options), original(image, **options), rtol=1e-9, atol=1e-12)


def test_sixteen_bits_need_no_matrix():
    assert haralick(np.uint16([[0, 65535], [1, 2]]))[0, 1] == (65535**2 + 1) / 2


def test_a_masked_array_is_honoured(camera):
    image = camera[:40, :40] // 8 * (camera[:40, :40] % 3 > 0)
    assert_same(haralick(np.ma.masked_equal(image, 0)), haralick(image, ignore_zeros=True))


@pytest.mark.parametrize(
    ("image", "options", "error", "message"),
    [
        (np.ones((4, 4)), {}, TypeError, "integers"),
        (np.ones(4, int), {}, ValueError, "2-D or 3-D"),
        ([[0, -1], [1, 2]], {}, ValueError, "from -1"),
        ([[0, 70000], [1, 2]], {}, ValueError, "65535"),
        ([[0, 1], [1, 2]], {"distance": -1}, ValueError, "distance"),
        ([[0, 1], [1, 2]], {"distance": 10**30}, ValueError, "no pair"),
        ([[0, 1], [1, 2]], {"return_mean": True, "return_mean_ptp": True}, ValueError, "both"),
    ],
)
def test_refusals(image, options, error, message):
    with pytest.raises(error, match=message):
        haralick(image, **options)

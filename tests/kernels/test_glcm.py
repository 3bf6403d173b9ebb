import numpy as np
import pytest
from hypothesis import given, strategies as st
from skimage.feature import graycomatrix

import imkern as ik
from tests.twins import DTYPES, INTEGERS, generators, random_values, refused, twins


def test_haralicks_own_example():
    image = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]]
    across, down = twins("glcm", image, [(0, 1), (1, 0)], levels=4, symmetric=True)
    assert across.tolist() == [[4, 2, 1, 0], [2, 4, 0, 0], [1, 0, 6, 1], [0, 0, 1, 2]]
    assert down.tolist() == [[6, 0, 2, 0], [0, 4, 2, 0], [2, 2, 2, 2], [0, 0, 2, 0]]


@pytest.mark.parametrize("levels", [2, 16, 17, 100, 256, 300])
@pytest.mark.parametrize("symmetric", [False, True])
def test_agrees_with_scikit_image(camera, levels, symmetric):
    image = camera.astype(int) * levels // 256
    expected = graycomatrix(image, [1], np.arange(4) * np.pi / 4, levels, symmetric=symmetric)
    result = twins("glcm", image, levels=levels, symmetric=symmetric)
    np.testing.assert_array_equal(result, expected[:, :, 0].transpose(2, 0, 1))


@given(
    generators, st.sampled_from([2, 3]), st.sampled_from([1, 3, 16, 40, 256, 257]), st.booleans()
)
def test_any_offsets_and_masks(rng, ndim, levels, masked):
    shape = tuple(rng.integers(0, 150 if ndim == 2 else 30, ndim))
    image = rng.integers(0, levels, shape).astype(rng.choice(["u2", "i4", "f4", "u8"]))
    mask = rng.random(shape) < 0.8 if masked else None
    if masked:
        image[~mask] = 999
    offsets = rng.integers(-12, 13, (3, ndim))
    twins("glcm", image, offsets, levels=levels, mask=mask, symmetric=rng.random() < 0.5)


@pytest.mark.parametrize("levels", [16, 17, 200, 256])
@pytest.mark.parametrize("shape", [(1100, 1000), (3, 200_000), (200_000, 3), (40, 90, 100)])
def test_large_images_with_a_mask(rng, levels, shape):
    mask = rng.random(shape) < 0.9
    image = np.where(mask, rng.integers(0, levels, shape), 255).astype(np.uint8)
    twins("glcm", image, levels=levels, mask=mask, teams=(1, 2, 5))


@pytest.mark.parametrize("levels", [8, 256])
def test_a_constant_image_overflows_no_counter(levels):
    result = twins("glcm", np.full((1500, 1500), 7, np.uint8), [(0, 1)], levels=levels)
    assert result[0, 7, 7] == result.sum() == 1500 * 1499


def test_default_directions_in_3d_cover_each_neighbour_once():
    volume = np.arange(27).reshape(3, 3, 3)
    result = twins("glcm", volume, levels=27)
    assert result[:, 13].argmax(axis=1).tolist() == [14, 17, 16, 15, *range(18, 27)]


def test_uint8_holding_255_gets_256_levels():
    result = twins("glcm", np.uint8([[255, 255, 0]]), (0, 1))
    assert result.shape == (1, 256, 256)
    assert result[0, 255, 255] == result[0, 255, 0] == 1


def test_bool_has_two_levels_whatever_its_bytes():
    image = np.uint8([[255, 0, 1, 2]]).view(bool)
    assert ik.glcm(image, (0, 1)).tolist() == [[[0, 1], [1, 1]]]


def test_a_masked_pixel_is_in_no_pair():
    for image, mask in [
        ([[5, 5, 0]], [[1, 1, 0]]),
        (np.ma.array([[5, 5, 0]], mask=[[0, 0, 1]]), None),
    ]:
        result = twins("glcm", image, (0, 1), levels=6, mask=mask)
        assert result[0, 5, 5] == result.sum() == 1


def test_offsets_beyond_the_image_find_no_pairs():
    far = [(0, 3), (-(2**63), 0), (2**63 - 1, 1)]
    assert not twins("glcm", np.ones((3, 3), bool), far).any()


def test_range_quantises_on_the_way_in(rng):
    image = rng.normal(size=(50, 60))
    expected = ik.glcm(ik.quantize(image, 8, range=(-1, 1)), levels=8)
    np.testing.assert_array_equal(twins("glcm", image, levels=8, range=(-1, 1)), expected)


@pytest.mark.parametrize(
    ("error", "match", "image", "options"),
    [
        (ValueError, "offsets", [[0, 1]], {"offsets": [(np.nan, 1)], "levels": 2}),
        (ValueError, "offsets", [[0, 1]], {"offsets": [(0.5, 1)], "levels": 2}),
        (ValueError, "offsets", [[0, 1]], {"offsets": [(0, 0, 1)], "levels": 2}),
        (ValueError, "offsets", [[0, 1]], {"offsets": [], "levels": 2}),
        (ValueError, "range", np.uint16([[0, 60000], [1, 2]]), {}),
        (ValueError, "range", np.uint8([[0, 16]]), {"levels": 16}),
        (ValueError, "range", [[0, -1]], {"levels": 16}),
        (ValueError, "fractions.*range", [[0, 0.5]], {"levels": 16}),
        (ValueError, "NaN.*range", [[0, np.nan]], {"levels": 16}),
        (ValueError, "NaN.*mask", [[0, np.nan]], {"levels": 16, "range": (0, 1)}),
        (ValueError, "range", [[0, 1]], {"levels": 16, "range": (1, 1)}),
        (ValueError, "levels", [[0, 1]], {"levels": 0}),
        (TypeError, "levels", [[0, 1]], {"levels": 2.0}),
        (ValueError, "mask", [[0, 1]], {"levels": 2, "mask": [True, True]}),
        (TypeError, "mask", [[0, 1]], {"levels": 2, "mask": [[0.5, 1]]}),
        (ValueError, "2-D or 3-D", [0, 1], {"levels": 2}),
        (TypeError, "image", [[0, 1j]], {"levels": 2}),
        (ValueError, "image", [[0, 1], [1]], {"levels": 2}),
        (ValueError, "workers", [[0, 1]], {"levels": 2, "workers": 0}),
        (ik.TooLargeError, "range", [[0, 1]], {"levels": 65536, "offsets": [(0, 1)] * 10_000}),
    ],
)
def test_bad_input(error, match, image, options):
    refused(error, match, "glcm", image, **options)


class TestQuantize:
    @given(
        generators, st.sampled_from(DTYPES), st.sampled_from([1, 2, 7, 256, 1000]), st.booleans()
    )
    def test_every_dtype(self, rng, dtype, levels, by_quantile):
        image = random_values(rng, (9, 31), dtype)
        mask = (rng.random(image.shape) < 0.9) & (by_quantile | (abs(image.astype(float)) < 1e300))
        method = "quantile" if by_quantile else "uniform"
        twins("quantize", image, levels, mask=mask, method=method)
        limits = [(-1, 1), (0.1, 200.7), (-(2**70), 2**63)][rng.integers(3)]
        twins("quantize", image, levels, range=limits, method=method)

    @pytest.mark.parametrize("dtype", INTEGERS)
    def test_integers_are_exact_at_a_boundary(self, dtype):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        third = low + (high - low) // 3  # exact, as 3 divides 4ⁿ − 1
        image = np.array([low, third - 1, third, high], dtype)
        assert twins("quantize", image, 3).tolist() == [0, 0, 1, 2]

    @given(generators, st.sampled_from(DTYPES), st.sampled_from([1, 25, 2.5, 0.1, 1 / 3]))
    def test_bins_of_a_width(self, rng, dtype, width):
        lowest = np.iinfo(dtype).min if dtype[0] == "i" else 0
        image = (lowest + rng.integers(0, 250, 99)).astype(dtype)
        limits = [None, (lowest + 3, lowest + 90), (-7.5, 200.1)][rng.integers(3)]
        mask = rng.random(99) < 0.9
        twins(
            "quantize", image, bin_width=width, range=limits, mask=mask, first_level=rng.integers(2)
        )

    def test_bins_by_hand(self):
        values = [-600, -500, -476, -475, 399, 400, 900]
        found = twins("quantize", values, bin_width=25, range=(-500, 400), first_level=1)
        assert (found.tolist(), found.dtype) == ([1, 1, 1, 2, 36, 37, 37], np.uint8)
        assert twins("quantize", [5, 6, 8], bin_width=0.1).tolist() == [0, 10, 30]
        wide = np.array([0, 2**62 - 1, 2**62, 2**64 - 1], np.uint64)
        assert twins("quantize", wide, bin_width=2**62).tolist() == [0, 0, 1, 3]
        both = twins("quantize", [[1, 9], [21, 24]], bin_width=2, channel_axis=0)
        assert both.tolist() == [[0, 4], [0, 1]]

    @pytest.mark.parametrize(("levels", "dtype"), [(255, "u1"), (256, "u2"), (65536, "u4")])
    def test_the_dtype_holds_the_top_level(self, levels, dtype):
        by_number = twins("quantize", [0.0, 1e6], levels, first_level=1)
        assert (by_number.tolist(), by_number.dtype) == ([1, levels], dtype)

    def test_levels_from_1_suit_haralick_even_if_the_first_is_empty(self):
        grey = ik.quantize([[30, 99]], 4, range=(0, 100), first_level=1)
        assert ik.haralick(grey, (0, 1), levels=4, first_level=1)["mean"] == 3

    @pytest.mark.parametrize("first_level", [0, 1])
    def test_a_masked_array_stays_one(self, library, first_level):
        grey = library.quantize(np.ma.masked_equal([[5, 9, -99]], -99), 2, first_level=first_level)
        assert grey.mask.tolist() == [[False, False, True]]
        assert (grey.data - first_level).tolist() == [[0, 1, 0]]

    @pytest.mark.parametrize(
        ("error", "match", "options"),
        [
            (TypeError, "levels.*bin_width", {}),
            (TypeError, "levels.*bin_width", {"levels": 2, "bin_width": 1}),
            (ValueError, "bin_width", {"bin_width": 0}),
            (ValueError, "bin_width", {"bin_width": np.nan}),
            (ValueError, "bin_width", {"bin_width": 1, "method": "quantile"}),
            (ValueError, "bin_width.*widen", {"bin_width": 1, "first_level": 1}),
            (ValueError, "bin_width.*widen", {"bin_width": 5e-324, "range": (0, 1)}),
            (ValueError, "first_level", {"levels": 2, "first_level": 2}),
        ],
    )
    def test_bad_input(self, error, match, options):
        refused(error, match, "quantize", [0.0, 65535], **options)

    def test_quantiles_fill_the_levels_equally(self, rng):
        levels = twins("quantize", rng.lognormal(size=(400, 500)), 10, method="quantile")
        assert np.bincount(levels.ravel()).tolist() == [20_000] * 10

    @pytest.mark.parametrize("method", ["uniform", "quantile"])
    def test_constant_empty_and_masked_images_are_level_0(self, method):
        assert twins("quantize", [3.5, 3.5], 8, method=method).tolist() == [0, 0]
        assert twins("quantize", np.empty((0, 3)), 8, method=method).shape == (0, 3)
        assert twins("quantize", [np.nan, 9], 8, mask=[0, 0], method=method).tolist() == [0, 0]

    @pytest.mark.parametrize("method", ["uniform", "quantile"])
    def test_nan_needs_a_mask(self, method):
        refused(ValueError, "mask", "quantize", [0, np.nan, 1], 2, method=method)
        assert twins("quantize", [0, np.nan, 1], 2, mask=[1, 0, 1], method=method).tolist() == [
            0,
            0,
            1,
        ]

import bisect
import colorsys
import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

import imkern as ik
from tests.twins import INTEGERS, assert_same, everywhere, generators, random_values, refused, twins

NUMBERS = [*INTEGERS, "f4", "f8"]


def as_numpy(*args, **kwargs):
    assert_same(twins("histogram", *args, **kwargs), np.histogram(*args, **kwargs))


class TestHistogram:
    @given(generators, st.sampled_from(NUMBERS), st.sampled_from([1, 2, 10, 256, 257, 70_000]))
    def test_is_numpys(self, rng, dtype, bins):
        values = (rng.random(rng.choice([0, 1, 50, 3000, 40_000])) * 120).astype(dtype)
        bins = min(bins, 1000) if len(values) < 2 else bins
        as_numpy(values, bins)
        as_numpy(values, bins, (3, 100))
        as_numpy(values, bins, tuple(np.sort(rng.uniform(-20, 150, 2)) + np.array([0, 1])))

    @given(generators, st.sampled_from(["f4", "f8"]), st.integers(1, 600), st.integers(-20, 20))
    def test_values_on_and_beside_the_edges(self, rng, dtype, bins, exponent):
        low = rng.normal() * 10.0**exponent
        limits = (low, low + rng.uniform(0.01, 9) * 10.0**exponent)
        edges = np.histogram_bin_edges(np.empty(0, dtype), bins, limits)
        values = np.r_[edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)]
        as_numpy(np.tile(values, 3), bins, limits)
        as_numpy(values, np.linspace(*limits, bins + 1))

    @given(generators, st.sampled_from(NUMBERS), st.booleans())
    def test_uneven_edges_from_the_whole_range(self, rng, dtype, as_float):
        values = random_values(rng, 5000, dtype)
        edges = np.sort(rng.choice(values, rng.integers(2, 300)))
        as_numpy(values, edges.astype(float) if as_float else edges)

    @pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "i4", "f4", "f8"])
    @pytest.mark.parametrize("bins", [256, 5000])
    def test_large_arrays(self, rng, dtype, bins):
        values = rng.integers(-30_000, 30_000, 2_200_003).astype(dtype)
        values[:900_000] = 7
        mask = rng.random(values.shape) < 0.7
        assert_same(everywhere(ik.histogram, values, bins), np.histogram(values, bins))
        masked = everywhere(ik.histogram, values, bins, (1, 99), mask=mask, teams=(1, 3))
        assert_same(masked, np.histogram(values[mask], bins, (1, 99)))

    @pytest.mark.filterwarnings("ignore:The number of bins estimated")
    @pytest.mark.parametrize(
        "rule", ["auto", "fd", "doane", "scott", "stone", "rice", "sturges", "sqrt"]
    )
    @pytest.mark.parametrize("dtype", ["u1", "i8", "f4", "f8"])
    def test_numpys_rules(self, rng, rule, dtype):
        for size, limits in itertools.product([1, 30, 2000], [None, (40, 70.5), (200, 201)]):
            as_numpy(rng.normal(60, 9, size).astype(dtype), rule, limits)

    @given(generators, st.sampled_from(["u1", "i4", "f4"]), st.booleans(), st.booleans())
    def test_axis_mask_and_weights(self, rng, dtype, weighted, density):
        values = (
            (rng.random(rng.integers(1, 40, 3)) * 99).astype(dtype).transpose(rng.permutation(3))
        )
        mask = rng.random(values.shape) < 0.8
        weights = rng.random(values.shape) if weighted else None
        axes = tuple(rng.permutation(3)[: rng.integers(1, 4)].tolist())
        counts, edges = twins(
            "histogram", values, 7, None, density, weights, mask=mask, axis=axes, rtol=1e-12
        )
        first = tuple(slice(None) if axis in axes else 0 for axis in range(3))
        share = None if weights is None else weights[first][mask[first]]
        with np.errstate(invalid="ignore"):
            expected = np.histogram(values[first][mask[first]], edges, None, density, share)[0]
        np.testing.assert_allclose(counts.reshape(-1, 7)[0], expected, rtol=1e-9, atol=1e-12)

    def test_each_channel_of_a_photograph(self, astronaut):
        counts, _ = twins("histogram", astronaut, 256, (0, 256), axis=(0, 1))
        np.testing.assert_array_equal(counts[1], np.bincount(astronaut[..., 1].ravel()))

    def test_weighted_sums_have_one_order(self, rng):
        values, weights = rng.random((2, 1_000_000))
        twins("histogram", values, 9, weights=weights, rtol=1e-12, teams=(1, 2, 3))

    @pytest.mark.parametrize(
        ("values", "options", "counts"),
        [
            ([1.2], {"bins": 5, "range": (1, 2)}, [0, 1, 0, 0, 0]),
            ([0, 1, 2], {"bins": 2, "range": (0, 2)}, [1, 2]),
            ([0, 0], {"bins": 1, "weights": np.uint8([200, 100])}, [300]),
            ([0, 1], {"bins": 2, "weights": [1j, 2]}, [1j, 2]),
            (
                [0, 1],
                {"bins": 2, "weights": np.ma.array([1, 5], mask=[1, 0]), "range": (0, 1)},
                [0, 5],
            ),
            ([np.nan, 1, np.inf], {"bins": 2, "range": (0, 1)}, [0, 1]),
            ([-np.inf, 1, np.inf, np.nan], {"bins": [-np.inf, 0, np.inf]}, [1, 2]),
            ([True, False, True], {"bins": 2}, [1, 2]),
            (np.float16([0, 0.5, 1]), {"bins": 2}, [1, 2]),
            ([2**60, 2**60 + 1], {"bins": 1, "range": (0, 2**60)}, [1]),
            ([2**60, 2**60 + 1, 2**60 + 3], {"bins": 2**60 + np.arange(3)}, [1, 1]),
            (5, {"bins": 1}, [1]),
        ],
    )
    def test_known_counts(self, values, options, counts):
        assert twins("histogram", values, **options)[0].tolist() == counts

    def test_a_masked_value_sets_neither_counts_nor_range(self):
        counts, edges = twins("histogram", np.ma.array([1, 2, 9], mask=[0, 0, 1]), 2)
        assert (counts.tolist(), edges.tolist()) == ([1, 1], [1, 1.5, 2])

    def test_counts_beyond_float32s_integers(self):
        for dtype in ("u1", "f4"):
            counts, _ = everywhere(ik.histogram, np.zeros((4097, 4097), dtype), 1)
            assert counts.tolist() == [16785409]

    @pytest.mark.parametrize(
        ("error", "match", "values", "options"),
        [
            (ik.TooLargeError, "bins", [0, 1, 1, 1, *[1 + 1e-12] * 3, 2], {"bins": "fd"}),
            (ik.TooLargeError, "bins", np.arange(99.0), {"bins": "sqrt", "range": (0, 1e16)}),
            (ik.TooLargeError, "bins", [0], {"bins": 10**13}),
            (ValueError, "range", [0, np.nan], {}),
            (ValueError, "range", [0, np.inf], {}),
            (ValueError, "range", [0], {"range": (1, 0)}),
            (ValueError, "range", [0], {"range": (0, np.nan)}),
            (ValueError, "range", [0.0], {"range": (-1e308, 1e308)}),
            (ValueError, "fewer bins", np.float32([1, 1.000001]), {"bins": 100}),
            (ValueError, "bins", [0], {"bins": 0}),
            (TypeError, "bins", [0], {"bins": 2.5}),
            (ValueError, "bins", [0], {"bins": "best"}),
            (ValueError, "bins", [0], {"bins": [1, 0]}),
            (ValueError, "bins", [0], {"bins": [0, np.nan]}),
            (TypeError, "weights", [0], {"bins": "auto", "weights": [1]}),
            (ValueError, "weights", [0], {"weights": [1, 1]}),
            (ValueError, "axis", [0], {"axis": 1}),
            (TypeError, "a must", ["one"], {}),
        ],
    )
    def test_bad_input(self, error, match, values, options):
        refused(error, match, "histogram", values, **options)


class TestHistogramdd:
    @given(generators, st.integers(1, 4), st.sampled_from(["u1", "i8", "f4", "f8"]), st.booleans())
    def test_is_numpys(self, rng, dims, dtype, as_list):
        sample = (rng.random((rng.choice([0, 1, 80, 9000]), dims)) * 50).astype(dtype)
        sample = list(sample.T) if as_list else sample
        bins = [
            int(n) if n % 3 else np.sort(rng.uniform(0, 50, n)) for n in rng.integers(1, 20, dims)
        ]
        ranges = [[None, (5, 40.1), (7, 7)][i] for i in rng.integers(3, size=dims)]
        counts, edges = twins("histogramdd", sample, bins, ranges)
        expected, expected_edges = np.histogramdd(sample, bins, ranges)
        np.testing.assert_array_equal(counts, expected)
        assert_same(edges, expected_edges)

    @pytest.mark.parametrize("bins", [4, 32, 64])
    def test_colours_with_weights_and_density(self, astronaut, rng, bins):
        pixels = astronaut.reshape(-1, 3)
        weights = rng.random(len(pixels))
        np.testing.assert_array_equal(
            twins("histogramdd", pixels, bins)[0], np.histogramdd(pixels, bins)[0]
        )
        result = twins("histogramdd", pixels, bins, None, True, weights, rtol=1e-11)
        assert_same(result, np.histogramdd(pixels, bins, None, True, weights), rtol=1e-11)

    def test_a_masked_coordinate_drops_its_point(self):
        sample = np.ma.masked_equal([[0, 0], [1, 1], [5, -1]], -1)
        for form in (sample, list(sample.T)):
            assert twins("histogramdd", form, 2)[0].tolist() == [[1, 0], [0, 1]]

    def test_bad_input(self):
        refused(ik.TooLargeError, "bins", "histogramdd", np.zeros((2, 8)), 100)
        refused(ValueError, "bins", "histogramdd", np.zeros((2, 3)), [2, 2])
        refused(ValueError, "range", "histogramdd", np.zeros((2, 3)), 2, (0, 1))
        refused(ValueError, "range", "histogramdd", np.array([[0, np.nan]]))
        refused(ValueError, "sample", "histogramdd", np.zeros((2, 2, 2)))
        refused(ValueError, "sample", "histogramdd", [[0, 1], [0]])


class TestHsvHistogram:
    def test_every_colour(self):
        green, blue = np.mgrid[:256, :256]
        for red in range(256):
            twins(
                "hsv_histogram",
                np.dstack([green * 0 + red, green, blue]).astype(np.uint8),
                teams=(1,),
            )

    def test_agrees_with_colorsys_in_exact_arithmetic(self, rng):
        hues = [15, 25, 45, 55, 80, 108, 140, 165, 190, 220, 255, 275, 290, 316, 330, 345]
        shares = [Fraction(3, 20), Fraction(2, 5), Fraction(3, 4)]
        colours = np.r_[rng.integers(0, 256, (2000, 3)), rng.integers(0, 13, (2000, 3)) * 20]
        expected = np.zeros((16, 4, 4), int)
        for colour in colours.tolist():
            h, s, v = colorsys.rgb_to_hsv(*(Fraction(channel, 255) for channel in colour))
            # Only the hue comes back rounded; one that is off an edge is off by 1/255° or more.
            hue = bisect.bisect_left(hues, round(h * 360, 6)) % 16
            expected[hue, bisect.bisect_left(shares, s), bisect.bisect_left(shares, v)] += 1
        np.testing.assert_array_equal(twins("hsv_histogram", colours.tolist()), expected)

    def test_masks(self, astronaut, rng):
        mask = rng.random(astronaut.shape[:2]) < 0.5
        expected = ik.hsv_histogram(astronaut[mask])
        np.testing.assert_array_equal(twins("hsv_histogram", astronaut, mask=mask), expected)
        masked = np.ma.array(astronaut, mask=np.dstack([~mask, mask & False, mask & False]))
        np.testing.assert_array_equal(twins("hsv_histogram", masked), expected)

    def test_bad_input(self):
        refused(TypeError, "uint8", "hsv_histogram", np.zeros((2, 3)))
        refused(TypeError, "uint8", "hsv_histogram", [[0, 0, 256]])
        refused(ValueError, "3 channels", "hsv_histogram", np.zeros((2, 4), np.uint8))


@pytest.mark.parametrize("dtype", ["u1", "f8"])
@pytest.mark.parametrize("bins", [2, "auto", "scott"])
def test_a_range_of_one_value_is_widened_as_numpy_widens_it(dtype, bins):
    values = np.array([0, 0.2, 0.5, 0.7, 1, 1, 2]).astype(dtype)
    found = twins("histogram", values, bins, (0.5, 0.5))
    np.testing.assert_equal(found, np.histogram(values, bins, (0.5, 0.5)))


def test_true_counts_as_1_whatever_its_byte():
    """Pillow's pictures of one bit give such arrays."""
    counts, edges = twins("histogram", np.uint8([0, 255, 1]).view(bool), 2)
    assert (counts.tolist(), edges.tolist()) == ([1, 2], [0, 0.5, 1])

"""The fast ways to count short integers, at sizes that take them, and histograms of channels."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

import imkern as ik
from tests.twins import assert_same, everywhere, generators, random_values, refused, twins

SHORT = ["u1", "i1", "u2", "i2"]


def picture(rng, shape, dtype):
    """Noise over the whole dtype or a few values, perhaps with a flat stretch and a hot pixel."""
    values = random_values(rng, shape, dtype)
    if rng.integers(2):
        values = (rng.integers(-3, 4, shape) + rng.choice([0, 100])).astype(dtype)
    flat = values.reshape(-1)
    flat[slice(*np.sort(rng.integers(0, flat.size + 1, 2)))] = flat[0]
    flat[rng.integers(flat.size)] = 5
    return values


def laid_out(rng, values):
    """The same values as one channel of several, as a crop, reversed, or as they are."""
    kind, channels = rng.integers(4), rng.integers(2, 6)
    if kind == 0:
        return np.stack([~values] * (channels - 1) + [values], axis=-1)[..., -1]
    if kind == 1:
        wider = np.stack([np.pad(values, 1)] * channels, axis=-1)
        return wider[(slice(1, -1),) * values.ndim + (0,)]
    return np.flip(np.flip(values).copy()) if kind == 2 else values


def a_bin_a_value(first, count):
    """The ways of asking for that."""
    return [
        (count, (first, first + count)),
        (count, (first, first + count - 1)),
        (count, [first - 0.5, first + count - 0.5]),
        (np.arange(first, first + count + 1), None),
        (np.arange(first, first + count + 1) - 0.5, None),
        (np.r_[np.arange(first, first + count), np.inf], None),
    ]


class TestValues:
    @given(generators, st.sampled_from(SHORT), st.sampled_from([1, 30, 100, 300]), st.booleans())
    def test_a_bin_a_value(self, rng, dtype, rows, masked):
        values = laid_out(rng, picture(rng, (rows, rng.integers(1, 400)), dtype))
        mask = laid_out(rng, rng.random(values.shape) < 0.8) if masked else None
        first = int(rng.choice([0, 0, -2, 99, np.iinfo(dtype).min]))
        count = int(rng.choice([1, 2, 100, 256, 4096, 65536]))
        bins, limits = a_bin_a_value(first, count)[rng.integers(6)]
        found = twins("histogram", values, bins, limits, mask=mask, teams=(1,))
        assert_same(found, np.histogram(values[mask], bins, limits))

    @given(generators, st.sampled_from(SHORT))
    def test_other_bins(self, rng, dtype):
        values = laid_out(rng, picture(rng, (300, 333), dtype))
        uneven = np.sort(rng.uniform(-1, 1, rng.integers(2, 50)) ** 5 * 70_000)
        count = int(rng.choice([3, 255, 256, 257, 5000]))
        bins, limits = [(count, None), (count, (-7.5, 256)), (uneven, None)][rng.integers(3)]
        found = twins("histogram", values, bins, limits, teams=(1,))
        assert_same(found, np.histogram(values, bins, limits))

    @pytest.mark.parametrize("first", [0, 0.25, 1e-10, 1 - 1e-10, -1e-10])
    @pytest.mark.parametrize("span", [255 - 1e-9, 254.5, 255, 255.5, 256, 256 + 1e-9, 257])
    def test_bins_that_are_nearly_a_value_each(self, first, span):
        values = np.arange(-3, 300, dtype=np.int16)
        expected = np.histogram(values, 256, (first, first + span))
        assert_same(ik.histogram(values, 256, (first, first + span)), expected)
        assert_same(ik.histogram(values, expected[1]), expected)

    @pytest.mark.parametrize("dtype", ["u2", "i2"])
    @pytest.mark.parametrize("share", [1, 0.9, 0.08])
    def test_a_value_that_overflows_a_short_counter(self, rng, dtype, share):
        values = random_values(rng, 1_500_001, dtype)
        common = np.iinfo(dtype).min + 9
        values[rng.random(len(values)) < share] = common
        mask = rng.random(len(values)) < 0.9
        for used in (None, mask):
            counts, _ = everywhere(ik.histogram, values, 99, (common, common + 99), mask=used)
            assert_same(counts, np.histogram(values[used], 99, (common, common + 99))[0])

    @pytest.mark.parametrize("dtype", ["u2", "i2"])
    def test_values_that_overflow_a_byte_counter(self, rng, dtype):
        values = random_values(rng, (3, 200_001), dtype)
        values[:, ::7] = rng.integers(-40, 40, values[:, ::7].shape).astype(dtype)
        values[0, 1000:9000], values[1, 50_000:] = 3, 9
        low = int(np.iinfo(dtype).min)
        bins, limits = 65_530, (low, low + 65_530)
        for used in (None, rng.random(values.shape[1]) < 0.9):
            counts, _ = everywhere(ik.histogram, values, bins, limits, mask=used, channel_axis=0)
            assert_same(list(counts), [np.histogram(row[used], bins, limits)[0] for row in values])

    @given(
        generators,
        st.sampled_from(["u2", "i2"]),
        st.sampled_from([(-900, 9000), (5, 7000), (-5, 20)]),
    )
    def test_a_dark_frame_whose_level_drifts(self, rng, dtype, limits):
        levels = rng.integers(-1000, 1000, (2, 9, 1)) // rng.choice([1, 50])
        frames = (levels + rng.integers(0, 5, (2, 9, 8192))).astype(dtype)
        bins = limits[1] - limits[0]
        counts, _ = everywhere(ik.histogram, frames, bins, limits, channel_axis=0, teams=(1,))
        assert_same(list(counts), [np.histogram(frame, bins, limits)[0] for frame in frames])

    def test_edges_out_of_order_are_not_taken_for_a_bin_a_value(self):
        for edges in ([0, 2, 1, 3], [0, 1, 2, 1], [0, np.nan, 2, 3], [0, 1, 2, np.nan]):
            refused(ValueError, "ascending", "histogram", np.uint8([1]), np.array(edges))


class TestMasks:
    @given(generators, st.integers(2, 4), st.sampled_from(["u1", "u2", "f4"]))
    def test_in_any_order_of_memory(self, rng, ndim, dtype):
        def shuffled(array):
            order = rng.permutation(ndim)
            return np.ascontiguousarray(array.transpose(order)).transpose(np.argsort(order))

        shape = rng.permutation([*rng.choice([16, 64, 70, 150], 2), *[3, 2][: ndim - 2]])
        values, mask = rng.integers(0, 99, shape).astype(dtype), rng.random(shape) < 0.6
        found = everywhere(ik.histogram, shuffled(values), 99, mask=shuffled(mask))
        assert_same(found, np.histogram(values[mask], 99))

    def test_of_colours_in_another_order(self, astronaut, rng):
        mask = rng.random(astronaut.shape[:2]) < 0.6
        found = twins("hsv_histogram", astronaut, mask=np.asfortranarray(mask))
        assert_same(found, ik.hsv_histogram(astronaut[mask]))

    @pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
    @pytest.mark.parametrize("true", [np.uint8(255), np.uint8(2), np.int8(-128)])
    def test_of_bytes_with_solid_and_speckled_parts(self, rng, dtype, true):
        values, used = picture(rng, (200, 200), "u1").astype(dtype), rng.random((200, 200)) < 0.5
        used[:50], used[150:] = True, False
        assert_same(twins("histogram", values, mask=used * true), np.histogram(values[used]))


class TestEdges:
    @given(generators, st.sampled_from(["u1", "i2", "i8", "u8", "f2", "f4", "f8"]))
    def test_are_numpys_to_the_bit(self, rng, dtype):
        values = (rng.random(9) * 99).astype(dtype)
        for kind in (int, float, np.int16, np.uint64, np.float32, np.float64):
            limits = kind(rng.uniform(0, 50)), kind(rng.uniform(52, 3000))
            bins = int(rng.integers(1, 20 if dtype == "f2" else 999))
            for given_limits in (limits, np.array(limits), None):
                expected = np.histogram_bin_edges(values, bins, given_limits)
                assert_same(ik.histogram(values, bins, given_limits)[1], expected)
                assert_same(ik.histogram(values, bins, given_limits, axis=0)[1], expected)

    @pytest.mark.parametrize(("dtype", "gap"), [("f4", 2.0**-23), ("f8", 2.0**-52)])
    def test_bins_too_narrow_for_the_dtype_are_refused(self, dtype, gap):
        values = np.ones(1, dtype)
        refused(ValueError, "fewer bins", "histogram", values, 100, (1, 1 + 99 * gap))
        assert twins("histogram", values, 100, (1, 1 + 100 * gap))[0][0] == 1

    def test_the_range_may_be_an_iterator(self):
        values = np.uint8([1, 2])
        assert_same(ik.histogram(values, 3, map(int, "06")), np.histogram(values, 3, (0, 6)))

    def test_are_new_in_every_call(self):
        values, given_edges = np.uint8([1, 2]), np.arange(257)
        for bins in (256, given_edges):
            first, second = (ik.histogram(values, bins, (0, 256))[1] for _ in range(2))
            assert not np.shares_memory(first, second)
            assert not np.shares_memory(first, given_edges)


class TestChannels:
    @given(generators, st.sampled_from([*SHORT, "f4"]), st.integers(-3, 2), st.integers(1, 5))
    def test_equal_a_loop_over_the_channels(self, rng, dtype, axis, channels):
        shape = rng.choice([2, 40, 150], 2)
        planes = (rng.random((channels, *shape)) * 120).astype(dtype)
        image = np.ascontiguousarray(np.moveaxis(planes, 0, axis))
        mask = [None, rng.random(shape) < 0.7][rng.integers(2)]
        weights = [None, None, rng.random(shape)][rng.integers(3)]
        bins, limits = [(7, None), (100, (0, 100)), (9, (5, 77))][rng.integers(3)]
        counts, edges = twins(
            "histogram",
            image,
            bins,
            limits,
            weights=weights,
            mask=mask,
            channel_axis=axis,
            rtol=1e-12,
        )
        used = np.ones(shape, bool) if mask is None else mask
        assert_same(edges, np.histogram_bin_edges(planes[:, used], bins, limits))
        for plane, found in zip(planes, counts, strict=True):
            each = ik.reference.histogram(plane, edges, weights=weights, mask=mask)[0]
            assert_same(found, each, rtol=1e-12)

    @pytest.mark.parametrize("dtype", ["u1", "u2"])
    @pytest.mark.parametrize(
        ("shape", "axis"),
        [((700, 601, 3), 2), ((400, 401, 4), 2), ((99, 99, 60), 2), ((300, 64, 64), 0)],
    )
    def test_large_enough_for_threads(self, rng, dtype, shape, axis):
        image, mask = rng.integers(0, 256, shape, dtype), rng.random(shape) < 0.5
        for used in (None, mask):
            counts, _ = everywhere(ik.histogram, image, 256, (0, 256), mask=used, channel_axis=axis)
            kept = image if used is None else np.where(used, image, np.int16(256))
            planes = np.moveaxis(kept, axis, 0).reshape(shape[axis], -1)
            assert_same(counts, np.array([np.bincount(p, minlength=257)[:256] for p in planes]))

    def test_channels_come_before_the_other_kept_axes(self, rng):
        video = rng.integers(0, 9, (5, 6, 7, 3))
        counts, _ = twins("histogram", video, 9, (0, 9), axis=(1, 2), channel_axis=-1)
        assert counts.shape == (3, 5, 9)
        assert_same(counts[2, 4], np.bincount(video[4, ..., 2].ravel(), minlength=9))

    @pytest.mark.parametrize("shape", [(0, 5), (5, 0)])
    def test_empty(self, shape):
        counts, _ = twins("histogram", np.zeros(shape, np.uint8), 4, (0, 4), channel_axis=0)
        assert_same(counts, np.zeros((shape[0], 4), np.int64))

    def test_bad_input(self):
        image = np.zeros((4, 5, 3))
        refused(ValueError, "channel_axis", "histogram", image, channel_axis=3)
        refused(ValueError, "channel_axis", "histogram", [1, 2], channel_axis=0)
        refused(ValueError, "together", "histogram", image, axis=(0, 2), channel_axis=-1)
        refused(ValueError, "mask", "histogram", image, mask=image[0] > 0, channel_axis=2)
        refused(ValueError, "every channel", "histogram", image, weights=image[0], channel_axis=2)


class TestColours:
    @given(generators, st.sampled_from(["u1", "i1"]), st.integers(2, 5), st.booleans())
    def test_are_numpys(self, rng, dtype, dims, masked):
        points = picture(
            rng, (rng.choice([2048, 4096, 9001, 70_001]), dims + rng.integers(2)), dtype
        )
        sample = points[:, -dims:] if rng.integers(3) else np.asfortranarray(points[:, :dims])
        uneven = np.sort(rng.uniform(-140, 270, 5))
        bins = [[1, 6, 8, uneven][i] for i in rng.integers(4, size=dims)]
        ranges = [
            [None, (0, 256), (-5, 100.5), (300, 301)][i]
            for i in rng.choice([0, 1, 1, 2, 2, 3], dims)
        ]
        missing = (rng.random(sample.shape) < 0.1) & masked
        counts, edges = twins("histogramdd", np.ma.array(sample, mask=missing), bins, ranges)
        expected = np.histogramdd(sample[~missing.any(axis=1)], bins, ranges)
        assert_same([counts.astype(float), edges], list(expected))

    @pytest.mark.parametrize("bins", [4, 7, 8, 10, 11])
    def test_a_photograph(self, astronaut, bins):
        pixels = np.tile(astronaut.reshape(-1, 3), (2, 1))[:-5]
        counts, _ = everywhere(ik.histogramdd, pixels, bins, [(0, 256)] * 3)
        codes = np.ravel_multi_index((pixels.T * np.int32(bins)) >> 8, (bins,) * 3)
        assert_same(counts.ravel(), np.bincount(codes, minlength=bins**3))

    def test_the_joint_histogram_of_two_pictures(self, astronaut):
        pair = [astronaut[..., 0].ravel(), astronaut[..., 2].ravel()]
        counts, _ = twins("histogramdd", pair, 256, [(0, 256)] * 2)
        assert_same(counts.ravel(), np.bincount(pair[0] * np.int64(256) + pair[1], minlength=2**16))


@pytest.mark.parametrize(
    ("options", "match"),
    [
        ({"a": np.zeros(2, "M8[s]"), "bins": np.arange(3).astype("M8[s]")}, "a must"),
        ({"a": np.zeros(2, "m8[s]")}, "a must"),
        ({"a": np.zeros(2, object)}, "a must"),
        ({"a": [1, 2], "weights": np.ones(2, object)}, "weights must"),
    ],
)
def test_what_the_manual_says_is_refused(options, match):
    refused(TypeError, match, "histogram", **options)

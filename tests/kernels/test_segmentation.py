"""Balls, decomposed footprints, top-hats, regional extrema and granularity, against their peers."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import ndimage, signal
from skimage import morphology

import imkern as ik
from tests.gaps import with_gaps
from tests.twins import DTYPES, assert_same, generators, random_values, refused, twins


class TestFootprints:
    @pytest.mark.parametrize("radius", [0, 1, 3, 13])
    def test_balls_are_scikit_images(self, radius):
        for library in (ik, ik.reference):
            assert_same(library.ball(radius), morphology.ball(radius, bool))
            assert_same(library.ball(radius, (1, 1)), morphology.disk(radius, bool))

    @given(st.floats(0, 5), st.lists(st.floats(0.3, 4), min_size=1, max_size=3))
    def test_a_ball_in_real_units(self, radius, spacing):
        ball = ik.ball(radius, spacing)
        assert_same(ball, ik.reference.ball(radius, spacing))
        padded = np.pad(ball, 1)
        beside_middle = np.ones_like(padded)
        beside_middle[*(side // 2 for side in padded.shape)] = False
        distances = ndimage.distance_transform_edt(beside_middle, spacing)
        assert distances[padded].max() <= radius * (1 + 1e-6)
        assert distances[~padded].min() > radius

    def test_a_rounded_spacing_loses_no_voxel(self):
        for spacing in (0.1, np.float32([0.1] * 3)):
            assert_same(ik.ball(0.3, spacing), ik.ball(3))

    @pytest.mark.parametrize(
        "parts",
        [
            morphology.disk(7, decomposition="sequence"),
            morphology.disk(9, decomposition="crosses"),
            morphology.diamond(4, decomposition="sequence"),
            morphology.octagon(3, 2, decomposition="sequence"),
            morphology.footprint_rectangle((5, 9), decomposition="separable"),
            morphology.ball(3, decomposition="sequence"),
            [([[1, 1, 0], [0, 1, 0], [0, 0, 0]], 2), ([[0, 1, 1]], 1)],
        ],
    )
    def test_decomposed_footprints(self, rng, parts):
        arrays = tuple((np.array(part), repeats) for part, repeats in parts)
        whole = np.ones((1,) * arrays[0][0].ndim)
        for part in (part for part, repeats in arrays for _ in range(repeats)):
            whole = signal.convolve(whole, part, method="direct")
        image = rng.integers(0, 99, (25,) * whole.ndim, np.uint8)
        assert_same(twins("erode", image, parts), ik.erode(image, whole > 0))
        assert_same(
            ik.h_maxima(image, 9, footprint=parts), ik.h_maxima(image, 9, footprint=whole > 0)
        )
        if not isinstance(parts, list):
            assert_same(ik.erode(image, parts), morphology.erosion(image, arrays, mode="ignore"))

    def test_an_even_rectangle_is_the_same_decomposed(self, camera):
        parts = morphology.footprint_rectangle((4, 6), decomposition="separable")
        assert_same(ik.dilate(camera, parts), ik.dilate(camera, np.ones((4, 6))))

    def test_bad_input(self):
        refused(ValueError, "same number of axes", "erode", [1], [([1], 1), ([[1]], 1)])
        refused(ValueError, "repeats", "erode", [1], [([1], -1)])
        refused(ik.TooLargeError, "footprint", "erode", [[1]], [(np.ones((3, 3)), 10**9)])
        for spacing in (0, (1, -1, 1), (), np.nan):
            with pytest.raises(ValueError, match="spacing"):
                ik.ball(2, spacing)
        with pytest.raises(ik.TooLargeError, match="radius"):
            ik.ball(1, 1e-300)


class TestTopHats:
    @pytest.mark.parametrize("name", ["white_tophat", "black_tophat"])
    @pytest.mark.parametrize("dtype", ["?", "u1", "i2", "f4"])
    def test_they_are_scikit_images(self, camera, name, dtype):
        image = camera[100:220, 150:300]
        image = image > 100 if dtype == "?" else image.astype(dtype)
        expected = getattr(morphology, name)(image, ik.disk(4), mode="ignore")
        assert_same(twins(name, image, ik.disk(4)), expected)

    def test_a_difference_never_wraps_round(self):
        assert twins("white_tophat", np.int8([-128, -1, -128]), [1, 1, 1]).tolist() == [0, 127, 0]
        refused(ValueError, "wider", "white_tophat", np.int8([-128, 0, -128]), [1, 1, 1])
        refused(ValueError, "wider", "black_tophat", np.int16([9, -32768, 9]), [1, 1, 1])

    def test_equal_infinities_dont_differ(self):
        assert twins("white_tophat", [np.inf, np.inf, 0], [1, 1, 1]).tolist() == [0, 0, 0]


class TestRegionalExtrema:
    @given(generators, st.integers(1, 3), st.sampled_from(DTYPES), st.booleans())
    def test_they_are_scikit_images(self, rng, ndim, dtype, faces_only):
        image = random_values(rng, rng.integers(1, 40 // ndim, ndim), dtype)
        ranks = np.unique(image, return_inverse=True)[1].reshape(image.shape)
        footprint = ndimage.generate_binary_structure(ndim, 1) if faces_only else None
        for name, peer in [
            ("maxima", morphology.local_maxima),
            ("minima", morphology.local_minima),
        ]:
            assert_same(
                twins(f"regional_{name}", image, footprint=footprint), peer(ranks, footprint)
            )

    @given(generators)
    def test_gaps_are_no_neighbours(self, rng):
        image, valid = with_gaps(rng, rng.integers(1, 4, (9, 9)).astype(float))
        expected = np.zeros_like(valid)
        for level in np.unique(image[valid])[1:]:
            plateaus, count = ndimage.label(image == level, np.ones((3, 3)))
            for plateau in (plateaus == n + 1 for n in range(count)):
                around = ndimage.binary_dilation(plateau, np.ones((3, 3))) & valid
                expected |= plateau & (image[around].max() == level)
        assert_same(twins("regional_maxima", image, mask=valid), expected)

    def test_a_float_peak_exactly_h_high_rounds_as_the_manual_says(self):
        for image, h, is_ours in [([0.4, 0.5, 0.4], 0.1, True), ([0.1, 0.5, 0.1], 0.4, False)]:
            assert twins("h_maxima", image, h).any() == is_ours
            assert morphology.h_maxima(np.array(image), h).any() != is_ours


def spectrum_by_scikit_image(image, steps, labels):
    cross = ndimage.generate_binary_structure(image.ndim, 1)
    ids, eroded, layers = np.arange(1, labels.max() + 1), image, [image]
    for _ in range(steps):
        eroded = morphology.erosion(eroded, cross)
        layers.append(morphology.reconstruction(eroded, image, footprint=cross))
    sums = np.array([ndimage.sum_labels(layer, labels, ids) for layer in layers]).T
    return -np.diff(sums) / sums[:, :1]


class TestGranularity:
    def test_grains_go_at_their_own_size(self):
        image = np.zeros((20, 40), np.uint8)
        image[2, 2], image[5:8, 10:13], image[8:15, 25:32] = 42, 1, 1
        assert twins("granularity", image, 5).tolist() == [0.42, 0.09, 0, 0.49, 0]

    @pytest.mark.parametrize("shape", [(60, 70), (12, 13, 14)])
    def test_it_is_the_spectrum_of_scikit_images_openings(self, rng, shape):
        image = ndimage.gaussian_filter(rng.random(shape), 1.5)
        labels = rng.integers(0, 4, shape)
        result = twins("granularity", image, 6, labels=labels, atol=1e-12)
        assert_same(result, spectrum_by_scikit_image(image, 6, labels), atol=1e-12)
        whole = spectrum_by_scikit_image(image, 6, np.ones(shape, int))[0]
        assert_same(twins("granularity", image, 6, atol=1e-12), whole, atol=1e-12)

    @given(generators, st.sampled_from(["?", "u1", "i4", "f2", "f4"]), st.integers(1, 40))
    def test_channels_gaps_and_labels(self, rng, dtype, steps):
        image, valid = with_gaps(rng, rng.integers(0, 99, (3, 9, 11)).astype(dtype))
        labels = [None, rng.integers(-1, 4, (9, 11)), rng.integers(0, 4, (3, 9, 11)) * 1.0][
            steps % 3
        ]
        index = None if labels is None else [3, 7, 1, 3]
        own = [None] * 3 if labels is None else np.broadcast_to(labels, image.shape)
        alone = [
            ik.granularity(channel, steps, labels=regions, index=index, mask=used)
            for channel, regions, used in zip(image, own, valid, strict=True)
        ]
        options = {"labels": labels, "index": index, "mask": valid, "channel_axis": 0}
        assert_same(twins("granularity", image, steps, **options), np.stack(alone))

    def test_no_signal_has_no_spectrum(self):
        result = twins("granularity", [0, 0, 5], 1, labels=[1, 1, 3])
        assert_same(result, np.array([[np.nan], [np.nan], [1]]))
        assert twins("granularity", [1, 2], 3, labels=[0, 0]).shape == (0, 3)

    def test_bad_input(self):
        refused(ValueError, "steps", "granularity", [1], 0)
        refused(ValueError, "labels must have shape", "granularity", [1], 1, labels=[1, 1])
        refused(TypeError, "labels must hold", "granularity", [1], 1, labels=[0.5])
        refused(ValueError, "give labels", "granularity", [1], 1, index=[1])
        refused(ik.TooLargeError, "index=", "granularity", [1], 1, labels=[2**60])
        refused(ValueError, "NaN", "granularity", [np.nan], 1)


def test_angles_may_be_an_iterator(camera):
    image, angles = camera[:30, :30], [0, 1.0]
    for library in (ik, ik.reference):
        result = library.directional_profile(image, iter([5]), angles=iter(angles))
        assert_same(result, ik.directional_profile(image, [5], angles=angles))

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import ndimage
from skimage import morphology

import imkern as ik
from tests.twins import DTYPES, everywhere, generators, random_values, refused, twins

dtypes = st.sampled_from([*DTYPES, "f2"])


class TestFilters:
    @given(
        generators,
        st.integers(1, 4),
        dtypes,
        st.sampled_from(["erode", "dilate", "opening", "closing"]),
    )
    def test_any_footprint(self, rng, ndim, dtype, name):
        image = random_values(rng, rng.integers(1, [0, 500, 90, 14, 7][ndim], ndim), dtype, 300)
        footprint = rng.random(rng.integers(1, [0, 150, 14, 6, 4][ndim], ndim)) < rng.random()
        twins(name, image.transpose(rng.permutation(ndim)), footprint)

    @pytest.mark.parametrize("dtype", ["u1", "f8"])
    @pytest.mark.parametrize(
        "footprint", [ik.disk(1), ik.disk(9), ik.line(60, 1), np.ones((1, 301))]
    )
    def test_blocks_join_up_and_agree_with_scipy(self, camera, dtype, footprint):
        image = np.tile(camera[:300], 5).astype(dtype)
        padded = np.pad(footprint, [(0, 1 - side % 2) for side in footprint.shape])
        expected = ndimage.grey_erosion(image, footprint=padded, mode="constant", cval=255)
        np.testing.assert_array_equal(
            everywhere(ik.erode, image, footprint, teams=(1, 3)), expected
        )
        expected = ndimage.grey_dilation(image, footprint=padded, mode="constant", cval=0)
        np.testing.assert_array_equal(everywhere(ik.dilate, image, footprint), expected)

    @given(generators)
    def test_an_opening_is_one_whatever_the_footprint(self, rng):
        image, footprint = rng.integers(0, 9, (12, 70)), rng.random(rng.integers(1, 6, 2)) < 0.5
        opened, closed = ik.opening(image, footprint), ik.closing(image, footprint)
        assert ((opened <= image) & (image <= closed)).all()
        np.testing.assert_array_equal(ik.opening(opened, footprint), opened)
        np.testing.assert_array_equal(ik.closing(closed, footprint), closed)

    def test_a_point_dilates_to_the_footprint(self):
        assert twins("dilate", [0, 0, 0, 1, 0, 0], [1, 1, 0, 1]).tolist() == [0, 1, 1, 0, 1, 0]

    def test_bad_input(self):
        refused(ValueError, "NaN", "erode", [0, np.nan], [1])
        refused(ValueError, "NaN", "dilate", [0, np.nan], [0])
        refused(ValueError, "NaN", "erode", [[[np.nan]], [[0]]], [[[0]], [[0]], [[1]]])
        refused(ValueError, "footprint", "opening", np.zeros((4, 4, 3)), ik.disk(1))
        refused(ValueError, "footprint", "closing", [0], [])


class TestFootprints:
    @pytest.mark.parametrize("radius", [0, 1, 5, 40])
    def test_disks_are_scikit_images(self, radius):
        np.testing.assert_array_equal(ik.disk(radius), morphology.disk(radius))

    @given(
        st.integers(1, 40), st.floats(-7, 7) | st.integers(-24, 24).map(lambda n: n * np.pi / 12)
    )
    def test_footprints_are_the_references(self, length, angle):
        np.testing.assert_array_equal(ik.line(length, angle), ik.reference.line(length, angle))
        np.testing.assert_array_equal(ik.disk(abs(angle)), ik.reference.disk(abs(angle)))

    def test_a_radius_may_have_a_fraction(self):
        assert ik.disk(1.5).all()
        assert ik.disk(2.3).sum() == 21

    @pytest.mark.parametrize("length", [1, 4, 7])
    def test_lines_along_the_axes(self, length):
        for turn in range(4):
            shape = (length, 1) if turn % 2 else (1, length)
            np.testing.assert_array_equal(
                ik.line(length, turn * np.pi / 2), np.ones(shape, bool), strict=True
            )

    def test_angles_turn_downward(self):
        np.testing.assert_array_equal(ik.line(7, np.pi / 4), np.eye(5))

    @given(st.integers(1, 200), st.floats(-7, 7))
    def test_lines_are_straight_connected_and_of_their_length(self, length, angle):
        footprint = ik.line(length, angle)
        y, x = (np.argwhere(footprint) - np.array(footprint.shape) // 2).T
        assert np.abs(y * np.cos(angle) - x * np.sin(angle)).max() <= 0.5
        assert np.ptp(x * np.cos(angle) + y * np.sin(angle)) == pytest.approx(length - 1, abs=2)
        assert ndimage.label(footprint, np.ones((3, 3)))[1] == 1
        assert footprint.sum() == max(np.ptp(y), np.ptp(x)) + 1

    def test_bad_input(self):
        for call in (lambda: ik.disk(-1), lambda: ik.disk(np.nan), lambda: ik.disk(10**8)):
            with pytest.raises(ValueError, match="radius"):
                call()
        with pytest.raises(ValueError, match="angle"):
            ik.line(3, np.nan)


class TestByReconstruction:
    @given(generators, st.integers(1, 3), dtypes, st.sampled_from([None, 0, 2, 10**9]))
    def test_openings_and_closings(self, rng, ndim, dtype, distance):
        image = random_values(rng, rng.integers(1, 14, ndim), dtype)
        footprint = rng.random(rng.integers(1, 4, ndim)) < 0.8
        twins("opening_by_reconstruction", image, footprint, distance=distance)
        twins("closing_by_reconstruction", image, footprint, distance=distance)

    @given(generators, dtypes, st.sampled_from([1, 100, 200, 2**63, 10**30]))
    def test_extrema_and_holes(self, rng, dtype, h):
        image = random_values(rng, rng.integers(1, 20, 2), dtype)
        for name in ("h_maxima", "h_minima", "suppress_maxima", "suppress_minima"):
            twins(name, image, h)
        twins("fill_holes", image)

    def test_agrees_with_scikit_image(self, camera):
        image, footprint = camera[150:250, 200:330], ik.disk(4)
        expected = morphology.reconstruction(
            morphology.erosion(image, footprint, mode="ignore"), image
        )
        np.testing.assert_array_equal(
            twins("opening_by_reconstruction", image, footprint), expected
        )
        for picture in (image, image.astype(np.float32), image.astype(np.int16) - 200):
            np.testing.assert_array_equal(
                twins("h_maxima", picture, 20), morphology.h_maxima(image, 20)
            )
            np.testing.assert_array_equal(
                twins("h_minima", picture, 20), morphology.h_minima(image, 20)
            )

    def test_heights_do_not_wrap_round(self):
        assert twins("suppress_maxima", np.int8([-128, 127, -100]), 200).tolist() == [
            -128,
            -73,
            -100,
        ]
        assert twins("suppress_minima", np.uint8([255, 250, 255]), 9).tolist() == [255] * 3
        assert twins("h_maxima", np.uint8([0, 3, 0]), 3).tolist() == [0, 1, 0]
        assert not twins("h_maxima", np.uint8([0, 3, 0]), 3.5).any()

    def test_a_tiny_height_finds_the_regional_maxima(self):
        assert twins("h_maxima", np.float32([1, 2, 2, 1, 3, 4]), 1e-30).tolist() == [
            0,
            1,
            1,
            0,
            0,
            1,
        ]

    @pytest.mark.parametrize("shape", [(60, 70), (12, 13, 14)])
    def test_holes_are_scipys(self, rng, shape):
        image = rng.random(shape) < 0.6
        np.testing.assert_array_equal(twins("fill_holes", image), ndimage.binary_fill_holes(image))

    @given(generators, st.integers(1, 3))
    def test_holes_are_scipys_for_any_footprint(self, rng, ndim):
        image = rng.random(rng.integers(1, 12, ndim)) < rng.choice([0.4, 0.8])
        footprint = rng.random(rng.integers(1, 6, ndim)) < rng.choice([0.3, 1])
        footprint[tuple(np.array(footprint.shape) // 2)] = True
        expected = ndimage.binary_fill_holes(image, footprint)
        np.testing.assert_array_equal(twins("fill_holes", image, footprint=footprint), expected)

    def test_a_flat_footprint_fills_every_slice_of_a_stack(self):
        stack = np.stack([np.pad([[2]], 1, constant_values=rim) for rim in (5, 6, 7)])
        assert twins("fill_holes", stack, footprint=ik.disk(1)[None])[:, 1, 1].tolist() == [5, 6, 7]

    def test_bad_input(self):
        refused(ValueError, "h must", "h_maxima", [0, 1], 0)
        refused(ValueError, "h must", "suppress_minima", [0, 1], 0.5)
        refused(ValueError, "h must", "suppress_maxima", [0, 1], -1)
        refused(ValueError, "image holds NaN", "fill_holes", [0, np.nan])
        refused(ValueError, "distance", "opening_by_reconstruction", [0], [1], distance=-1)


class TestProfiles:
    @given(
        generators,
        dtypes,
        st.sampled_from(["partial", "full", "none"]),
        st.sampled_from([(), (2,)]),
    )
    def test_bands_and_dtypes(self, rng, dtype, reconstruction, bands):
        image = random_values(rng, (*rng.integers(1, 14, 2), *bands), dtype)
        stack = twins("profile", image, [1, 2.5], reconstruction=reconstruction, teams=(2,))
        assert (stack.shape, stack.dtype) == ((5, *image.shape), image.dtype)
        twins("differential_profile", stack)
        twins(
            "directional_profile",
            image,
            [3, 6],
            angles=3,
            reconstruction=reconstruction,
            teams=(2,),
        )

    def test_the_order_of_the_stack(self, astronaut):
        image = astronaut[100:180, 150:250]
        stack, band = ik.profile(image, [5, 2], reconstruction="none")[..., 1], image[..., 1]
        small, large = ik.disk(2), ik.disk(5)
        expected = [
            ik.closing(band, large),
            ik.closing(band, small),
            band,
            ik.opening(band, small),
            ik.opening(band, large),
        ]
        np.testing.assert_array_equal(stack, expected)

    @pytest.mark.parametrize(("radius", "distance"), [(2, 2), (4, 4), (6, 5), (8, 7)])
    def test_partial_reconstruction_keeps_corners_and_drops_a_joined_road(self, radius, distance):
        image = np.zeros((60, 100), np.uint8)
        image[15:45, 10:40] = image[30, 40:] = 200

        def opened(reconstruction):
            return twins("profile", image, [radius], reconstruction=reconstruction)[-1]

        assert opened("none")[15, 10] == 0
        assert (opened("full")[30, 40:] == 200).all()
        partial = opened("partial")
        assert (partial[15:45, 10:40] == 200).all()
        # The disk's own tip reaches one pixel into the road.
        assert np.count_nonzero(partial[:, 40:]) == distance + 1

    def test_a_directional_profile_sorts_by_length(self):
        image = np.zeros((60, 60), np.uint8)
        image[5:14, 40:49] = image[np.arange(20, 50), np.arange(5, 35)] = 9
        stack = twins("directional_profile", image, [21])
        assert (stack[-1, 9, 44], stack[-1, 35, 20]) == (0, 9)

    @pytest.mark.parametrize("direction", range(6))
    def test_a_directional_profile_covers_half_a_turn(self, direction):
        road = np.pad(ik.line(21, direction * np.pi / 6), 12) * np.uint8(9)
        assert (twins("directional_profile", road, [21], angles=6)[-1] == road).all()
        survives = twins("directional_profile", road, [21], angles=2)[-1].any()
        assert survives == (direction % 3 == 0)

    def test_differences_are_absolute_and_exact(self):
        result = twins("differential_profile", np.int8([[127], [-128], [-100]]))
        assert (result.dtype, result.tolist()) == (np.uint8, [[255], [28]])

    def test_a_huge_radius_is_clipped_to_the_image(self):
        assert twins("profile", np.eye(5), [10**9])[:, 0, 1].tolist() == [1, 0, 0]

    def test_bad_input(self):
        image = np.zeros((4, 4))
        refused(ValueError, "radii", "profile", image, [[1, 2]])
        refused(ValueError, "radii", "profile", image, [-1])
        refused(ValueError, "reconstruction", "profile", image, [1], reconstruction=True)
        refused(ValueError, "bands", "profile", image[0], [1])
        refused(ValueError, "angles", "directional_profile", image, [3], angles=[])
        refused(ValueError, "profile", "differential_profile", image[:1])

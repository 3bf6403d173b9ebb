"""Missing data and channels, for all of morphology."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage

import imkern as ik
from tests.gaps import FILTERS, PROFILES, arguments, picture, with_gaps
from tests.twins import DTYPES, assert_same, assert_same_masks, generators, refused, twins

dtypes = st.sampled_from([*DTYPES, "f2"])
every_filter = pytest.mark.parametrize("name", FILTERS)
few = settings(max_examples=settings().max_examples // 4)


def sides_for(rng, name):
    ndim = 2 if name in PROFILES else rng.integers(1, 4)
    return rng.integers(1, [0, 200, 24, 8][ndim], ndim)


class TestMissing:
    @every_filter
    @few
    @given(generators, dtypes)
    def test_gaps_come_back_unchanged(self, name, rng, dtype):
        image, valid = with_gaps(rng, picture(rng, name, sides_for(rng, name), dtype))
        args, options = arguments(rng, name, image.ndim)
        result = twins(name, image, *args, mask=valid, **options)
        marks = name.startswith(("h_", "regional"))
        expected = False if marks else image[~valid]
        assert_same(result[..., ~valid], np.broadcast_to(expected, result[..., ~valid].shape))

        for library in (ik, ik.reference):
            masked = getattr(library, name)(np.ma.array(image, mask=~valid), *args, **options)
            assert_same(masked, result)
            assert_same_masks(
                masked, np.ma.array(result, mask=np.broadcast_to(~valid, result.shape))
            )

    @every_filter
    @few
    @given(generators, dtypes)
    def test_a_gap_is_like_the_outside(self, name, rng, dtype):
        inside = picture(rng, name, sides_for(rng, name), dtype)
        margins = rng.integers(0, 4, (inside.ndim, 2))
        valid = np.pad(np.ones(inside.shape, bool), margins)
        framed = picture(rng, name, valid.shape, dtype)
        framed[valid] = inside.ravel()
        args, options = arguments(rng, name, inside.ndim)
        result = getattr(ik, name)(framed, *args, mask=valid, **options)
        expected = getattr(ik, name)(inside, *args, **options)
        assert_same(result[..., valid].reshape(expected.shape), expected)

    @given(generators)
    def test_erosion_pixel_by_pixel(self, rng):
        image, valid = with_gaps(rng, rng.normal(size=(6, 7)))
        footprint = rng.random((3, 4)) < 0.6
        expected = image.copy()
        for pixel in np.argwhere(valid):
            seen = map(tuple, pixel + np.argwhere(footprint) - (1, 2))
            usable = [p for p in seen if 0 <= p[0] < 6 and 0 <= p[1] < 7 and valid[p]]
            expected[*pixel] = min((image[p] for p in usable), default=np.inf)
        assert_same(twins("erode", image, footprint, mask=valid), expected)

    @given(generators)
    def test_binary_reconstruction_is_scipys_propagation(self, rng):
        shapes, seed, valid = rng.random((3, 30, 80)) < [[[0.8]], [[0.02]], [[0.8]]]
        expected = ndimage.binary_propagation(
            seed & shapes & valid, np.ones((3, 3)), shapes & valid
        )
        result = twins("reconstruct", seed & shapes, shapes, valid=valid)
        assert_same(result, np.where(valid, expected, seed & shapes))

    @given(generators, dtypes, st.sampled_from(["dilation", "erosion"]), st.sampled_from([None, 2]))
    def test_reconstruct_keeps_the_seed_in_any_gap(self, rng, dtype, method, steps):
        pair = np.sort(picture(rng, "", (2, *rng.integers(1, 40, 2)), dtype), axis=0)
        (seed, mask), (in_seed, in_mask) = with_gaps(
            rng, pair[::-1] if method == "erosion" else pair
        )
        options = {"method": method, "steps": steps}
        result = twins("reconstruct", seed, mask, valid=in_seed & in_mask, **options)
        assert_same(result[~(in_seed & in_mask)], seed[~(in_seed & in_mask)])
        masked = ik.reconstruct(
            np.ma.array(seed, mask=~in_seed), np.ma.array(mask, mask=~in_mask), **options
        )
        assert_same(masked, result)
        assert_same(masked.mask, ~(in_seed & in_mask))

    @pytest.mark.parametrize("dtype", ["i2", "f4"])
    def test_a_missing_cell_drains_its_basin(self, dtype):
        terrain = np.pad(np.full((5, 5), 20, dtype), 1, constant_values=50)
        terrain[3, 3] = -9999
        assert (twins("fill_holes", terrain) == 50).all()
        filled = twins("fill_holes", np.ma.masked_equal(terrain, -9999))
        assert_same(filled.filled(), terrain)

    def test_large_images_in_any_layout(self, camera, rng):
        image, valid = np.tile(camera, (1, 3)), rng.random((1536, 512)).T < 0.9
        for name, args in [("opening", [ik.disk(3)]), ("black_tophat", [np.ones((3, 3))])]:
            twins(name, image[::-1], *args, mask=valid)
        filled = twins("fill_holes", image[:300, :700] > 100, mask=valid[:300, :700])
        outside = ndimage.binary_propagation(
            ~valid[:300, :700], mask=(image <= 100)[:300, :700] | ~valid[:300, :700], border_value=1
        )
        assert_same(filled, np.where(valid[:300, :700], ~outside, image[:300, :700] > 100))

    @pytest.mark.parametrize("name", ["erode", "opening", "white_tophat", "fill_holes"])
    def test_a_mask_takes_at_most_a_byte_a_pixel(self, name, rng):
        image, valid = rng.random((600, 600)), rng.random((600, 600)) < 0.9
        args = [] if name == "fill_holes" else [ik.disk(2)]

        def peak(**options):
            tracemalloc.start()
            getattr(ik, name)(image, *args, **options)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            return most

        assert peak(mask=valid) - peak() < 1.05 * image.size

    def test_masks_as_people_have_them(self, camera):
        image, valid = camera[:40, :50], camera[:40, :50] % 3 > 0
        expected = ik.erode(image, ik.disk(2), mask=valid)
        for mask in (valid * 255, valid * 1.0, valid.astype(">f4"), valid.tolist()):
            assert_same(twins("erode", image, ik.disk(2), mask=mask), expected)
        unmasked = ik.erode(np.ma.array(image), ik.disk(2))
        assert np.ma.isMaskedArray(unmasked)
        assert not unmasked.mask.any()

    def test_a_masked_profile_has_masked_differences(self):
        stack = ik.profile(np.ma.masked_equal([[1, 9, -5], [1, 1, 1]], -5), [1])
        for library in (ik, ik.reference):
            steps = library.differential_profile(stack)
            assert steps.tolist() == [[[0, 0, None], [0, 0, 0]], [[0, 8, None], [0, 0, 0]]]

    @every_filter
    def test_nan_that_nothing_masks_is_an_error(self, name, rng):
        image = np.array([[np.nan, 1, 2], [3, np.nan, 5], [6, 7, 8]])
        args, options = arguments(rng, name, 2)
        refused(
            ValueError, "image holds NaN.*mask=", name, image, *args, mask=image != 1, **options
        )

    def test_bad_input(self):
        refused(TypeError, "whole numbers", "erode", [1, 2], [1], mask=[0.5, 1])
        refused(TypeError, "whole numbers", "erode", [1, 2], [1], mask=[np.nan, 1])
        refused(ValueError, "mask must have shape", "fill_holes", [1, 2], mask=[1, 1, 1])
        refused(ValueError, "valid must have shape", "reconstruct", [1], [1], valid=[1, 1])
        refused(ValueError, "mask holds NaN.*valid=", "reconstruct", [1.0], [np.nan])


class TestChannels:
    @every_filter
    @few
    @given(generators, dtypes, st.sampled_from(["none", "shared", "own"]))
    def test_each_channel_on_its_own(self, name, rng, dtype, gaps):
        sides = sides_for(rng, name)
        channels = picture(rng, name, (rng.choice([1, 3, 17]), *sides), dtype)
        masks = rng.random(channels.shape) < 0.8
        masks = {"none": [None] * len(masks), "shared": [masks[0]] * len(masks), "own": masks}[gaps]
        args, options = arguments(rng, name, len(sides))
        alone = [
            getattr(ik, name)(c, *args, mask=m, **options)
            for c, m in zip(channels, masks, strict=True)
        ]

        axis = int(rng.integers(-len(sides) - 1, 0))
        image = np.moveaxis(channels, 0, axis).copy()
        mask = np.moveaxis(masks, 0, axis) if gaps == "own" else masks[0]
        given_axis = axis + image.ndim * int(rng.integers(2))
        result = twins(name, image, *args, mask=mask, channel_axis=given_axis, **options)
        assert_same(result, np.stack(alone, axis))

    @pytest.mark.parametrize("axis", [0, 1, 2])
    def test_nothing_spreads_between_channels(self, astronaut, axis):
        image = np.moveaxis(astronaut[:90, :100], -1, axis).copy()
        alone = [ik.reconstruct(c // 2, c) for c in np.moveaxis(image, axis, 0)]
        assert_same(
            twins("reconstruct", image // 2, image, channel_axis=axis), np.stack(alone, axis)
        )

    def test_a_profile_refuses_to_guess_where_the_bands_are(self, astronaut):
        colour = astronaut[:40, :50]
        first = np.moveaxis(colour, -1, 0)
        for name in PROFILES:
            refused(ValueError, "channel_axis=0", name, first, [3])
            expected = np.moveaxis(twins(name, colour, [3]), -1, 1)
            assert_same(twins(name, first, [3], channel_axis=0), expected)
            twins(name, first, [3], channel_axis=-1)

    def test_a_profile_of_a_volume_is_by_balls(self, rng):
        volume = rng.integers(0, 9, (5, 20, 20))
        stack = twins("profile", volume, [2], reconstruction="none", channel_axis=None)
        assert_same(stack[2], ik.opening(volume, ik.ball(2)))
        refused(ValueError, "2-D for lines", "directional_profile", volume, [3], channel_axis=None)

    def test_a_profile_of_more_bands_than_it_takes_at_once(self, camera):
        bands = np.stack([camera + float(n) for n in range(5)], axis=1)
        stack = ik.profile(bands, [2], channel_axis=1)
        assert_same(stack[:, :, 4], ik.profile(bands[:, 4], [2]))

    def test_bad_input(self):
        colour = np.zeros((4, 5, 3))
        refused(ValueError, "channel_axis", "erode", colour, ik.disk(1))
        refused(ValueError, "each channel", "erode", colour, ik.ball(1), channel_axis=2)
        refused(
            ValueError, "channel_axis must be from -3 to 2", "fill_holes", colour, channel_axis=3
        )
        refused(TypeError, "channel_axis", "fill_holes", colour, channel_axis="band")
        refused(ValueError, "channel_axis", "fill_holes", [1, 2], channel_axis=0)
        refused(
            ValueError, r"or \(4, 5\)", "fill_holes", colour, mask=np.ones((5, 3)), channel_axis=2
        )

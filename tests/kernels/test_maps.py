"""`texture_map` at the sizes that take each of its paths.

The twin counts every window afresh, which is too slow for these sizes. So chosen pixels are checked
against the twin's `haralick` of their windows, and all pixels against other ways to the same bits.
"""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage

import imkern as ik
from tests.twins import everywhere, generators

ALL = ik.FEATURE_SETS["all"]
SLIDING = [name for name in ALL if not name.startswith("max")]
COUNTED = ["asm", "energy", "entropy", "sum_entropy", "difference_entropy", "imc1", "imc2"]
SUMMED = [name for name in SLIDING if name not in COUNTED]
LEVELS = st.sampled_from([2, 8, 32, 100, 256, 1000, 4096, 65536])
fewer = settings(max_examples=settings().max_examples // 4)


def picture(rng, shape, levels):
    """Noise over a few levels or many, with a flat corner."""
    spread = min(levels, rng.choice([2, 6, levels]))
    image = rng.integers(0, spread, shape) + rng.integers(0, levels - spread + 1)
    image[tuple(slice(side // 2) for side in shape)] = levels - 1
    return image.astype(np.uint8 if levels <= 256 else np.uint16)


def any_mask(rng, shape):
    return rng.random(shape) < rng.choice([0.1, 0.9]) if rng.random() < 0.5 else None


def assert_same_bits(actual, expected):
    for name, found in actual.items():
        np.testing.assert_array_equal(found.view("u4"), expected[name].view("u4"), name)


def check_against_twin(rng, image, window, offsets, mask=None, samples=4, **options):
    """Check the first pixel, the last, the middle one and some others."""
    maps = everywhere(ik.texture_map, image, window, offsets, mask=mask, **options)
    radii, shape = np.broadcast_to(window, image.ndim) // 2, np.array(image.shape)
    for pixel in [0 * shape, shape - 1, shape // 2, *rng.integers(0, shape, (samples, image.ndim))]:
        around = tuple(map(slice, np.maximum(pixel - radii, 0), pixel + radii + 1))
        used = None if mask is None else mask[around] & mask[*pixel]
        expected = ik.reference.haralick(
            image[around], offsets, mask=used, aggregate="averaged", **options
        )
        for name, found in maps.items():
            # A root magnifies rounding near 0, and an odd moment cancels.
            cancelled = 1e-14 * options["levels"] ** 3 + 1e-10
            atol = {"imc2": 2e-7, "cluster_shade": cancelled}.get(name, 1e-10)
            np.testing.assert_allclose(found[*pixel], expected[name], 1.2e-7, atol, err_msg=name)
    return maps


class TestAgainstTheTwin:
    @fewer
    @given(generators, LEVELS, st.integers(1, 3))
    def test_pictures(self, rng, levels, offset_count):
        shape = rng.integers(1, 45), rng.choice([rng.integers(1, 40), rng.integers(250, 300)])
        check_against_twin(
            rng,
            picture(rng, shape, levels),
            2 * rng.integers(0, 12, 2) + 1,
            rng.integers(-4, 5, (offset_count, 2)),
            any_mask(rng, shape),
            levels=levels,
            features=rng.permutation(SLIDING)[: rng.integers(1, 9)].tolist(),
        )

    @fewer
    @given(generators, LEVELS, st.integers(1, 2), st.integers(0, 1))
    def test_volumes(self, rng, levels, offset_count, first_level):
        shape = rng.integers(1, [8, 20, 40])
        check_against_twin(
            rng,
            picture(rng, shape, levels).astype(int) + first_level,
            2 * rng.integers(0, 4, 3) + 1,
            rng.integers(-2, 3, (offset_count, 3)),
            any_mask(rng, shape),
            levels=levels,
            first_level=first_level,
            features=rng.permutation([*SLIDING, "maximum"])[:8].tolist(),
        )

    @pytest.mark.parametrize(
        ("shape", "window"),
        [
            pytest.param((300, 20), (271, 5), id="an edge whose steps overflow 64 bits"),
            pytest.param((13, 14, 20), (13, 13, 3), id="the same in a volume"),
            pytest.param((41, 450), (41, 431), id="counters of 32 bits"),
            pytest.param((140, 1100), (3, 5), id="several large tiles"),
        ],
    )
    @pytest.mark.parametrize("masked", [False, True])
    def test_large_windows_and_images(self, rng, shape, window, masked):
        mask = rng.random(shape) < 0.95 if masked else None
        offset = (0, 1, -1)[-len(shape) :]
        for features in ["entropy", "asm", "imc1"], SUMMED:
            image = picture(rng, shape, 256)
            check_against_twin(rng, image, window, offset, mask, 1, levels=256, features=features)

    # The sum of d² passes 2^24 and 2^31 between these windows, and that of s⁴ passes 2^52.
    @pytest.mark.parametrize(
        ("levels", "window"),
        [(256, 15), (256, 17), (256, 181), (256, 183), (1024, 15), (1024, 17), (65536, 3)],
    )
    def test_the_largest_sums(self, rng, levels, window):
        stripes = np.indices((window + 2, window + 20))[1] % 2 * (levels - 1)
        nearly_white = levels - 1 - (rng.random(stripes.shape) < 0.02)
        for image in stripes, nearly_white:
            check_against_twin(rng, image, window, (0, 1), None, 0, levels=levels, features=SUMMED)


def test_contrast_is_a_box_filter_of_squared_differences(camera):
    squares = np.diff(camera.astype(float), axis=1) ** 2
    expected = ndimage.uniform_filter(squares, (15, 14))[7:-7, 7:-6]
    found = everywhere(ik.texture_map, camera, 15, (0, 1), features="contrast")["contrast"]
    np.testing.assert_allclose(found[7:-7, 7:-7], expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize(("levels", "window"), [(32, 7), (256, 49), (65536, 7), (65536, 49)])
def test_one_level_gives_exactly_the_features_of_a_constant_image(rng, levels, window):
    image = rng.integers(0, levels, (window, 3 * window))
    image[:, window:] = levels - 3
    options = {"levels": levels, "features": SLIDING}
    maps = everywhere(ik.texture_map, image, window, (1, 1), teams=[1], **options)
    constant = ik.reference.haralick(image[:, window:], (1, 1), **options)
    for name, found in maps.items():
        assert (found[:, -window:] == np.float32(constant[name][0])).all(), name


class TestOneAnswer:
    @fewer
    @given(generators, LEVELS, st.integers(1, 2))
    def test_a_feature_does_not_depend_on_the_others(self, rng, levels, offset_count):
        shape = rng.integers(1, [40, 300])
        arguments = picture(rng, shape, levels), 9, rng.integers(-2, 3, (offset_count, 2))
        options = {"levels": levels, "mask": any_mask(rng, shape)}
        together = ik.texture_map(*arguments, features=SLIDING, **options)
        for name in SLIDING:
            assert_same_bits(ik.texture_map(*arguments, features=name, **options), together)

    @fewer
    @given(generators, LEVELS, st.sampled_from([3, 17, 61, 151]))
    def test_a_masked_box_is_the_same_as_its_crop(self, rng, levels, window):
        """The crop clips the window, and so takes narrower sums and counters."""
        shape = (30 + window, 60 + window)
        image, mask = picture(rng, shape, levels), np.zeros(shape, bool)
        corner = rng.integers(0, 15, 2)
        box = tuple(map(slice, corner, corner + rng.integers(1, 15, 2)))
        # A far pixel keeps the whole image from being cropped too.
        mask[box] = mask[-1, -1] = True
        options = {"offsets": (1, -1), "levels": levels, "features": SLIDING}
        whole = ik.texture_map(image, window, mask=mask, **options)
        crop = ik.texture_map(image[box], window, **options)
        assert_same_bits(crop, {name: found[box] for name, found in whole.items()})

    @fewer
    @given(generators, LEVELS, st.sampled_from([(70, 3), (40, 2, 5), (3, 40, 5)]))
    def test_a_narrow_image_is_the_same_as_its_transpose(self, rng, levels, shape):
        """Rows of a few pixels are worked along another axis."""
        image, mask = picture(rng, shape, levels), rng.random(shape) < rng.choice([0.02, 0.9, 1])
        window, offsets = (
            2 * rng.integers(0, 4, len(shape)) + 1,
            rng.integers(-1, 2, (2, len(shape))),
        )
        options = {"levels": levels, "features": [*SLIDING, "maximum"]}
        narrow = check_against_twin(rng, image, window, offsets, mask, 1, **options)
        turned = ik.texture_map(image.T, window[::-1], offsets[:, ::-1], mask=mask.T, **options)
        assert_same_bits({name: found.T for name, found in turned.items()}, narrow)

    def test_a_repeated_offset_changes_nothing(self, camera):
        """One offset's small sums are divided as float32, and several offsets' as float64."""
        once = ik.texture_map(camera[:99], 15, (1, 0), features=SUMMED)
        twice = ik.texture_map(camera[:99], 15, [(1, 0), (1, 0)], features=SUMMED)
        assert_same_bits(once, twice)


def test_tiles_that_are_masked_out_or_have_no_pair_are_nan(rng):
    image, mask = picture(rng, (70, 600), 16), np.zeros((70, 600), bool)
    mask[:3, :3] = mask[-3:, -3:] = True
    options = {"levels": 16, "features": ["contrast", "entropy", "maximum"]}
    for found in everywhere(ik.texture_map, image, 5, mask=mask, **options).values():
        np.testing.assert_array_equal(np.isnan(found), ~mask)
    for offsets in (0, 5), [(0, 5), (5, 0)]:
        assert np.isnan(list(ik.texture_map(image, 5, offsets, **options).values())).all()

"""Lazy histograms of channels, and of chunks whose sizes are unknown."""

import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from tests.scenes.chunking import chunked, refuse, same
from tests.twins import assert_same, generators

few = settings(max_examples=settings.default.max_examples // 3)
binnings = st.sampled_from([(7, None), (5, (9, 77.5)), ([0, 1.5, 60, 61], None)])


def selected(keep, *arrays):
    """The rows to keep of each array, in chunks of 3 rows whose sizes are then unknown."""
    chosen = da.from_array(keep, 3)
    return [None if a is None else da.from_array(a, 3)[chosen] for a in arrays]


def lazily(function, *args, **kwargs):
    with dask.config.set(scheduler=refuse):
        result = function(*args, **kwargs)
    return dask.compute(result, scheduler="sync")[0]


@few
@given(generators, binnings, st.integers(-3, 2), st.booleans())
def test_channels(rng, binning, channel_axis, density):
    image = rng.integers(0, 99, rng.integers(1, 9, 3), np.uint8)
    shapes = [image.shape, np.delete(image.shape, channel_axis)]
    weights = np.ma.masked_less(rng.random(shapes[rng.integers(2)]), 0.1)
    options = {
        "weights": [None, weights][rng.integers(2)],
        "mask": [None, rng.random(shapes[rng.integers(2)]) < 0.8][rng.integers(2)],
        "axis": [None, (channel_axis + 1) % 3][rng.integers(2)],
    }
    same(
        rng, "histogram", image, *binning, density, channel_axis=channel_axis, rtol=1e-12, **options
    )


class TestUnknownSizes:
    @few
    @given(generators, binnings, st.sampled_from([0, 50, 200]), st.booleans())
    def test_values_that_pass_a_test(self, rng, binning, least, weighted):
        image, weights = rng.integers(0, 99, (9, 7)), rng.random((9, 7))
        scene = da.from_array(image, (4, 3))
        factors = da.from_array(weights, (4, 3))[scene > least] if weighted else None
        found = lazily(ik.dask.histogram, scene[scene > least], *binning, weights=factors)
        passed = image > least
        expected = ik.histogram(
            image[passed], *binning, weights=weights[passed] if weighted else None
        )
        assert_same(found, expected, rtol=1e-12)

    @few
    @given(generators, binnings, st.booleans())
    def test_rows_with_axes_masks_and_weights(self, rng, binning, density):
        image, keep = rng.integers(0, 99, (11, 4), np.uint8), rng.random(11) < 0.5
        options = [{}, {"axis": 0}, {"axis": 1}, {"channel_axis": 1}][rng.integers(4)]
        shape = (11,) if "channel_axis" in options else (11, 4)
        mask, weights = rng.random(shape) < 0.8, np.ma.masked_less(rng.random(shape), 0.1)
        a, used, factors = selected(keep, image, mask, weights)
        found = lazily(ik.dask.histogram, a, *binning, density, factors, mask=used, **options)
        expected = ik.histogram(
            image[keep], *binning, density, weights[keep], mask=mask[keep], **options
        )
        assert_same(found, expected, rtol=1e-12)

    def test_one_mask_for_every_row(self, rng):
        image, keep, mask = rng.integers(0, 99, (11, 4)), rng.random(11) < 0.5, [[1, 0, 0, 1]]
        found = lazily(ik.dask.histogram, *selected(keep, image), mask=chunked(rng, np.array(mask)))
        assert_same(found, ik.histogram(image[keep], mask=mask))

    def test_colours(self, rng):
        rgb = rng.integers(0, 256, (20, 5, 3), np.uint8)
        keep, mask = rng.random(20) < 0.5, rng.random((20, 5)) < 0.5
        pixels, used = selected(keep, rgb, mask)
        assert_same(lazily(ik.dask.hsv_histogram, pixels), ik.hsv_histogram(rgb[keep]))
        found = lazily(ik.dask.hsv_histogram, pixels, mask=used)
        assert_same(found, ik.hsv_histogram(rgb[keep], mask=mask[keep]))

    @pytest.mark.parametrize("name", ["mask", "weights"])
    @pytest.mark.parametrize("limits", [None, (0, 9)])
    def test_what_is_selected_otherwise_is_refused(self, name, limits):
        """A chunk of one value must not be broadcast over one of several."""
        x = da.arange(9, chunks=3)
        for other, message in [(np.ones(6), "same chunks"), (np.ones((6, 1)), "must have shape")]:
            with pytest.raises(ValueError, match=message):
                ik.dask.histogram(x[x % 3 > 0], 2, limits, **{name: other})
        counts, _ = ik.dask.histogram(x[x % 3 > 0], 2, limits, **{name: x[x % 3 == 1]})
        with pytest.raises(ValueError, match="same chunks"):
            counts.compute()

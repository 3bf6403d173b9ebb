"""Morphology on Dask arrays equals that in memory, for any chunks."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from imkern.morphology import _reconstruction as morphology
from tests.gaps import FILTERS, FLAT, PROFILES, arguments, picture, with_gaps
from tests.scenes.chunking import same
from tests.twins import DTYPES, assert_same, assert_same_masks, generators, random_values

few = settings(max_examples=settings().max_examples // 4)
fewer = settings(max_examples=settings().max_examples // 12)
dtypes = st.sampled_from([*DTYPES, "f2", ">u2"])
methods = st.sampled_from(["dilation", "erosion"])


def values(rng, shape, dtype):
    return random_values(rng, shape, np.dtype(dtype).newbyteorder("=")).astype(dtype)


class TestPlainImages:
    @few
    @given(
        generators,
        st.sampled_from(["erode", "dilate", "opening", "closing"]),
        dtypes,
        st.integers(1, 3),
    )
    def test_flat_operators(self, rng, name, dtype, ndim):
        footprint = rng.random(rng.integers(1, 10, ndim)) < rng.random()
        same(rng, name, values(rng, rng.integers(1, 50 // ndim, ndim), dtype), footprint)

    @few
    @given(generators, st.sampled_from(["partial", "none", "full"]), st.sampled_from([(), (2,)]))
    def test_profile(self, rng, reconstruction, bands):
        image = (
            rng.integers(0, 9, (*rng.integers(1, 15, 2), *bands), np.uint8)
            .repeat(4, 0)
            .repeat(3, 1)
        )
        image += rng.random(image.shape) < 0.1
        radii = rng.choice([0, 1, 2.5, 3, 99], rng.integers(3)).tolist()
        same(
            rng,
            "profile",
            image,
            radii,
            reconstruction=reconstruction,
            lazy=reconstruction != "full",
        )

    @few
    @given(generators, dtypes, methods, st.integers(1, 3), st.sampled_from([None, None, 0, 2, 70]))
    def test_reconstruct(self, rng, dtype, method, ndim, steps):
        mask = values(rng, rng.integers(1, 30 // ndim, ndim), dtype)
        seed = np.where(
            rng.random(mask.shape) < 0.1, mask, mask.min() if method == "dilation" else mask.max()
        )
        footprint = None if rng.random() < 0.5 else rng.random(rng.integers(1, 7, ndim)) < 0.5
        options = {"method": method, "footprint": footprint, "steps": steps}
        same(
            rng,
            "reconstruct",
            seed,
            mask,
            chunk=2,
            lazy=steps is not None and steps < mask.size,
            **options,
        )

    def test_a_mask_that_winds_through_every_chunk(self, monkeypatch):
        mask = np.zeros((24, 24), np.uint8)
        mask[::2] = mask[1::4, -1] = mask[3::4, 0] = 9
        seed, visits = np.zeros_like(mask), []
        seed[0, 0] = 7
        kernel = morphology.reconstruct
        monkeypatch.setattr(
            morphology, "reconstruct", lambda *a, **k: visits.append(1) or kernel(*a, **k)
        )
        result = ik.dask.reconstruct(da.from_array(seed, 4), da.from_array(mask, 4))
        # The path crosses 65 borders. To visit all 36 chunks after each would take 2340 visits.
        assert 65 < len(visits) < 600
        assert_same(result.compute(), mask // 9 * 7)


class TestGapsAndChannels:
    @pytest.mark.parametrize("name", FILTERS)
    @fewer
    @given(generators, st.sampled_from(DTYPES))
    def test_every_filter(self, name, rng, dtype):
        axis = [None, 0, 1, 2][rng.integers(4)]
        image = picture(rng, name, rng.integers(1, 16, 2 if axis is None else 3), dtype)
        args, options = arguments(rng, name, 2)
        is_lazy = name in FLAT or options.get("distance") is not None
        is_lazy |= name in PROFILES and options["reconstruction"] != "full"
        options |= {"channel_axis": axis, "lazy": is_lazy}
        same(rng, name, image, *args, **options)
        image, valid = with_gaps(rng, image)
        same(rng, name, image, *args, mask=valid, **options)

    @pytest.mark.parametrize("name", FILTERS)
    def test_masked_chunks_give_masked_results(self, name, rng):
        image = np.ma.masked_less(rng.integers(0, 99, (14, 15, 2), np.uint8), 15)
        args, options = arguments(rng, name, 2)
        options |= {"mask": rng.random((14, 15)) < 0.9, "channel_axis": -1}
        lazy = getattr(ik.dask, name)(da.from_array(image, (5, 8, 1)), *args, **options)
        result, expected = lazy.compute(), getattr(ik, name)(image, *args, **options)
        assert_same(result, expected)
        assert_same_masks(result, expected)
        assert np.ma.isMaskedArray(lazy._meta)

    @few
    @given(generators, methods, st.sampled_from([None, 3]))
    def test_reconstruct(self, rng, method, steps):
        mask, valid = with_gaps(rng, rng.normal(size=(2, 15, 17)))
        seed = np.where(rng.random(mask.shape) < 0.05, mask, -9 if method == "dilation" else 9)
        options = {"method": method, "steps": steps, "valid": valid, "channel_axis": 0}
        same(rng, "reconstruct", seed, mask, chunk=2, lazy=steps is not None, **options)

    @few
    @given(generators, dtypes)
    def test_differential_profile(self, rng, dtype):
        same(
            rng,
            "differential_profile",
            values(rng, (4, 9, 8), dtype),
            mask=rng.random((9, 8)) < 0.8,
        )

    @fewer
    @given(generators)
    def test_granularity(self, rng):
        image, valid = with_gaps(rng, rng.integers(0, 99, (12, 2, 13)))
        same(rng, "granularity", image[:, 0] % 99, 2, lazy=False)
        options = {"labels": rng.integers(0, 4, (12, 13)), "mask": valid, "channel_axis": 1}
        same(rng, "granularity", image, 3, lazy=False, **options)

    def test_a_sink_drains_through_a_gap_many_chunks_away(self):
        terrain = np.pad(np.full((3, 40), 20.0), 1, constant_values=50)
        terrain[2, 39] = np.nan
        lazy = da.from_array(terrain, 3)
        assert_same(ik.dask.fill_holes(lazy, mask=~da.isnan(lazy)).compute(), terrain)

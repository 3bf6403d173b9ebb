"""Texture of scenes in chunks, which must have the bits that it has in memory."""

import weakref

import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from imkern.texture._args_features import AGGREGATES
from tests.scenes.chunking import refuse
from tests.textures import scene
from tests.twins import DTYPES, assert_same, generators, random_values

few = settings(max_examples=settings().max_examples // 8)
dimensions, aggregates = st.sampled_from([2, 3]), st.sampled_from([None, *AGGREGATES])


def cut(rng, array):
    """In up to three chunks along each of two axes."""
    if array is None:
        return None
    axes = rng.permutation(array.ndim)[:2]
    cuts = (
        np.sort(rng.integers(0, side + 1, 2 * (axis in axes)))
        for axis, side in enumerate(array.shape)
    )
    chunks = (np.diff([0, *at, n]).tolist() for at, n in zip(cuts, array.shape, strict=True))
    return da.from_array(array, tuple(map(tuple, chunks)), asarray=False)


def same(rng, name, image, **options):
    arrays = {key: cut(rng, options[key]) for key in ("mask", "labels") if key in options}
    with dask.config.set(scheduler=refuse):
        lazy = getattr(ik.dask, name)(cut(rng, image), **options | arrays)
    (found,) = dask.compute(lazy, scheduler="sync")
    expected = getattr(ik, name)(image, **options)
    assert_same(found, expected)
    for a, b in zip(
        *(r.values() if isinstance(r, dict) else [r] for r in (lazy, found)), strict=True
    ):
        assert a.dtype == b.dtype
        assert all(m == n or np.isnan(m) for m, n in zip(a.shape, b.shape, strict=True))
    return found


def with_or_without_channels(rng, ndim, levels):
    s = scene(rng, ndim, levels)
    if rng.random() < 0.7:
        return s.image, s.labels, {"mask": s.mask, "channel_axis": s.axis}
    return s.own(s.image, 0), s.own(s.labels, 0), {"mask": s.own(s.mask, 0)}


class TestQuantize:
    @few
    @given(generators, st.sampled_from(["u1", "i8", "f4"]), st.booleans())
    def test_uniform_levels_and_bins(self, rng, dtype, by_width):
        image, _, options = with_or_without_channels(rng, rng.integers(1, 4), 200)
        options |= {"bin_width": 2.5} if by_width else {"levels": 256}
        options |= {"first_level": rng.integers(2), "range": [None, (3, 90)][rng.integers(2)]}
        found = same(rng, "quantize", image.astype(dtype), **options)
        assert_same(np.ma.getmaskarray(found), np.ma.getmaskarray(image))

    @pytest.mark.parametrize("dtype", [*DTYPES, "f2", ">i4"])
    def test_quantiles(self, rng, dtype):
        image, _, options = with_or_without_channels(rng, 2, 2)
        values = random_values(rng, image.shape, dtype.strip(">"), 300).astype(dtype)
        options["range"] = (-1, 1e9) if rng.random() < 0.3 else None
        same(rng, "quantize", values, levels=rng.choice([1, 7, 300]), method="quantile", **options)

    def test_quantiles_of_values_that_differ_in_their_last_bits(self, rng):
        image = -1 + rng.permutation(900).reshape(30, 30) * 2.0**-53
        found = same(rng, "quantize", image, levels=9, method="quantile")
        assert np.bincount(found.ravel()).tolist() == [100] * 9

    def test_a_channel_with_no_values(self, rng):
        image = np.ma.masked_less(np.arange(24.0).reshape(2, 3, 4), 15)
        for method in ("uniform", "quantile"):
            same(rng, "quantize", image, levels=3, method=method, channel_axis=0)


@few
@given(generators, dimensions)
def test_glcm(rng, ndim):
    image, _, options = with_or_without_channels(rng, ndim, 5)
    offsets = rng.integers(-3, 4, (3, ndim))
    same(rng, "glcm", image, offsets=offsets, levels=5, symmetric=rng.random() < 0.5, **options)


@few
@given(generators, dimensions)
def test_texture_map(rng, ndim):
    image, _, options = with_or_without_channels(rng, ndim, 5)
    options |= {"window": 2 * rng.integers(0, 3, ndim) + 1, "features": ["mean", "entropy"]}
    same(rng, "texture_map", image, levels=5, **options)


class TestHaralick:
    FEATURES = ("entropy", "contrast", "imc1", "max_correlation", "cluster_shade")

    @few
    @given(generators, dimensions, aggregates, st.sampled_from(["gathered", "dense", "sparse"]))
    def test_whole_channels(self, rng, ndim, aggregate, way):
        image, _, options = with_or_without_channels(rng, ndim, 9)
        with pytest.MonkeyPatch.context() as patch:
            if way != "gathered":
                patch.setattr("imkern.dask._texture._MOST_PIXELS", 0)
                patch.setattr("imkern.dask._texture._MOST_CELLS", 2000 * (way == "dense"))
            options |= {"levels": 9, "aggregate": aggregate, "features": self.FEATURES}
            same(rng, "haralick", image, **options)

    @pytest.mark.parametrize("aggregate", [None, *AGGREGATES])
    @settings(max_examples=settings().max_examples // 25)
    @given(generators, dimensions, st.sampled_from([3, 256, 65536 - 9]))
    def test_regions(self, aggregate, rng, ndim, levels):
        image, labels, options = with_or_without_channels(rng, ndim, levels)
        if aggregate is None:
            options["offsets"] = rng.integers(-3, 4, (3, ndim))
        options |= {"index": [2, 0, 2, -1, 99]} if rng.random() < 0.4 else {}
        options |= {"levels": levels, "aggregate": aggregate, "features": self.FEATURES}
        same(rng, "haralick", image, labels=labels.astype(rng.choice(["i2", "f4"])), **options)

    def test_cells_of_a_photograph(self, rng, camera):
        labels = np.arange(64).reshape(8, 8).repeat(64, 0).repeat(64, 1)
        same(rng, "haralick", camera, labels=np.ma.masked_where(camera < 9, labels))

    def test_labels_in_memory_give_a_known_shape(self):
        found = ik.dask.haralick(
            da.ones((4, 4), dtype="u1", chunks=2), labels=3 * np.eye(4, dtype=int)
        )
        assert found["asm"].shape == (3, 4)

    def test_ibsi_of_8_bits(self, rng):
        image = rng.integers(1, 256, (9, 9), np.uint8)
        image[0, 0] = 0
        same(rng, "haralick", image, features="ibsi")
        same(rng, "texture_map", image, window=3, features="ibsi")
        lazy = ik.dask.haralick(cut(rng, image), labels=image > 0, features="ibsi")
        with pytest.raises(ValueError, match="say what the image holds"):
            lazy["mean"].compute()


@pytest.mark.parametrize(
    "call",
    [
        lambda a: ik.dask.quantize(a, 8, method="quantile").sum(),
        lambda a: ik.dask.haralick(a % 4, levels=4, labels=a // 50)["asm"],
    ],
)
def test_the_scene_is_never_held_whole(call):
    alive, held = weakref.WeakValueDictionary(), []

    def read(block):
        alive[len(held)] = block = block.copy()
        held.append(len(alive))
        return block

    numbers = da.arange(960, chunks=24, dtype="i4").reshape(240, 4)
    call(numbers.map_blocks(read, meta=np.empty((0, 0), "i4"))).compute(scheduler="sync")
    assert len(held) >= 80
    assert max(held) < 10


@pytest.mark.parametrize("call", [("quantize", 4), ("glcm",), ("haralick",), ("texture_map", 3)])
def test_what_may_be_colour_is_refused(call):
    with pytest.raises(ValueError, match="channel_axis=-1"):
        getattr(ik.dask, call[0])(da.ones((20, 20, 3), dtype="u1", chunks=2), *call[1:])

"""DataArrays give the results of plain arrays, labelled."""

import inspect
import pickle

import dask
import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings

import imkern as ik
from tests.gaps import FILTERS, arguments
from tests.processes import python
from tests.scenes.chunking import refuse
from tests.twins import assert_same, generators

GRID = {"y": 4000 - 10.0 * np.arange(18), "x": 10.0 * np.arange(20)}
few = settings(max_examples=settings().max_examples // 12)
libraries = pytest.mark.parametrize(
    "library", [ik, ik.reference, ik.dask], ids=lambda m: m.__name__
)


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="sync"):
        yield


def scene(rng, dtype="i2", fill=-9999, bands=3):
    """Return (band, y, x) with gaps, and where it has none."""
    valid = rng.random((bands, 18, 20)) < 0.93
    values = np.where(valid, rng.integers(1, 99, valid.shape), fill).astype(dtype)
    attrs = {"units": "m"} | ({} if np.isnan(fill) else {"_FillValue": fill})
    coords = {"band": np.arange(bands) + 1, **GRID, "crs": 0}
    return xr.DataArray(values, coords, ("band", "y", "x"), "height", attrs), valid


@pytest.mark.parametrize("name", FILTERS)
@few
@given(generators)
def test_morphology(name, rng):
    image, valid = scene(rng, *[("i2", -9999), ("f4", np.nan), ("f4", -9999)][rng.integers(3)])
    args, options = arguments(rng, name, 2)
    expected = getattr(ik, name)(image.values, *args, mask=valid, channel_axis=0, **options)
    order = [("band", "y", "x"), ("y", "x", "band"), ("y", "band", "x")][rng.integers(3)]
    given_image = image.transpose(*order)
    for library, source in [
        (ik, given_image),
        (ik.reference, given_image),
        (ik, given_image.chunk(y=9)),
    ]:
        result = getattr(library, name)(source, *args, **options)
        assert result.dims[-3:] == order
        assert (result.chunks is None) == (source.chunks is None)
        assert (
            result.coords.to_dataset()
            .drop_vars("scale", errors="ignore")
            .identical(image.coords.to_dataset())
        )
        assert_same(result.transpose(..., *image.dims).values, expected)


class TestDimensions:
    @pytest.mark.parametrize("names", [("lat", "lon"), ("Y", "X"), ("row", "col"), ("j", "i")])
    def test_the_kin_of_y_and_x(self, rng, names):
        values = rng.random((3, 9, 9))
        image = xr.DataArray(values, dims=("time", *names))
        if names == ("j", "i"):
            image = image.assign_coords(
                j=("j", range(9), {"axis": "Y"}), i=("i", range(9), {"axis": "X"})
            )
        assert_same(ik.fill_holes(image).values, ik.fill_holes(values, channel_axis=0))

    @libraries
    def test_several_dimensions_of_channels(self, rng, library):
        values = rng.integers(0, 8, (2, 9, 3, 10), np.uint8)
        image = xr.DataArray(values, dims=("time", "y", "band", "x"))
        opened = library.opening(image, ik.disk(1))
        features = library.haralick(image, levels=8, features="contrast")["contrast"]
        assert (opened.dims, features.dims) == (image.dims, ("time", "band", "offset"))
        assert_same(opened.values[1, :, 2], ik.opening(values[1, :, 2], ik.disk(1)))
        expected = ik.haralick(values[1, :, 2], levels=8)["contrast"]
        assert_same(features.values[1, 2], expected, rtol=1e-12)

    def test_a_volume_by_its_names(self, rng):
        values = rng.integers(0, 8, (3, 16, 16), np.uint8)
        volume = xr.DataArray(values, dims=("z", "y", "x"))
        assert_same(ik.glcm(volume, levels=8).values, ik.glcm(values, levels=8, channel_axis=None))
        for axis in ("z", 0, -3):
            slices = ik.glcm(volume, levels=8, channel_axis=axis)
            assert slices.dims == ("z", "offset", "level", "neighbour")
            assert_same(slices.values, ik.glcm(values, levels=8, channel_axis=0))

    def test_without_such_names_the_rules_for_plain_arrays_hold(self, rng):
        values = rng.integers(0, 8, (3, 16, 16), np.uint8)
        assert_same(ik.fill_holes(xr.DataArray(values)).values, ik.fill_holes(values))
        with pytest.raises(ValueError, match="channel_axis"):
            ik.haralick(xr.DataArray(values))
        table = xr.DataArray(values[0], dims=("row", "column"))
        assert_same(ik.assign(table, values[0, :2]).values, ik.assign(values[0], values[0, :2]))

    def test_a_call_that_is_written_for_the_whole_array(self, rng):
        values = rng.integers(0, 8, (3, 16, 16), np.uint8)
        image = xr.DataArray(values, dims=("band", "y", "x"))
        assert_same(ik.erode(image, ik.ball(1)).values, ik.erode(values, ik.ball(1)))
        assert_same(ik.glcm(image, [(1, 0, 0)]).values, ik.glcm(values, [(1, 0, 0)]))
        assert_same(ik.fill_holes(image, channel_axis=None).values, ik.fill_holes(values))

    def test_a_new_dimension_takes_no_name_that_is_in_use(self, rng):
        image = xr.DataArray(rng.integers(0, 8, (2, 9, 9), np.uint8), dims=("level", "y", "x"))
        assert ik.glcm(image, levels=8).dims == ("level", "offset", "level_", "neighbour")


class TestGaps:
    @libraries
    @pytest.mark.parametrize(
        ("dtype", "fill"), [("u1", 0), ("i2", -9999), ("f4", np.nan), ("f4", -3.4e38)]
    )
    def test_a_fill_value_gets_no_texture(self, rng, library, dtype, fill):
        image, valid = scene(rng, dtype, fill)
        options = {"levels": 8, "range": (0, 100), "features": ["contrast", "entropy"]}
        maps = library.texture_map(image, 3, **options)
        expected = ik.texture_map(image.values, 3, mask=valid, channel_axis=0, **options)
        assert isinstance(maps, xr.Dataset)
        assert_same({name: maps[name].values for name in maps}, expected, atol=1e-5)
        assert np.isnan(maps["contrast"].attrs["_FillValue"])
        assert "units" not in maps["contrast"].attrs

    @pytest.mark.parametrize(("levels", "first_level"), [(8, 0), (256, 0), (8, 1)])
    def test_grey_levels_keep_their_gaps(self, rng, levels, first_level):
        image, valid = scene(rng)
        grey = ik.quantize(image, levels, first_level=first_level)
        assert_same((grey != grey.attrs["_FillValue"]).values, valid)
        options = {"levels": levels, "first_level": first_level, "features": "mean"}
        plain = ik.quantize(
            image.values, levels, mask=valid, channel_axis=0, first_level=first_level
        )
        expected = ik.haralick(plain, mask=valid, channel_axis=0, **options)["mean"]
        assert_same(ik.haralick(grey, **options)["mean"].values, expected)

    def test_a_top_hat_of_zero_is_not_a_gap(self, rng):
        image, valid = scene(rng, "u2", 0)
        hat = ik.white_tophat(image, ik.disk(1))
        assert (hat == 0).any()
        assert_same((hat != hat.attrs["_FillValue"]).values, valid)
        steps = ik.differential_profile(ik.profile(image, iter([2, 1])))
        assert steps["scale"].values.tolist() == [-2, -1, 1, 2]
        assert_same((steps != steps.attrs["_FillValue"]).all("scale").values, valid)

    @libraries
    def test_a_seed_inherits_no_fill_value(self, rng, library):
        image, valid = scene(rng, "u1", 0)
        seed = xr.zeros_like(image)
        seed[:, 9] = image[:, 9]
        expected = ik.reconstruct(seed.values, image.values, valid=valid, channel_axis=0)
        for given_seed in (seed, seed.values, seed.transpose()):
            assert_same(library.reconstruct(given_seed, image).values, expected)
        image, valid = scene(rng)
        assert_same((library.reconstruct(image - 30, image) != -9999).values, valid)

    def test_histograms_leave_gaps_out(self, rng):
        image, valid = scene(rng)
        expected = np.histogram(image.values[valid], 7)
        assert_same(ik.histogram(image, 7), expected)
        assert_same(dask.compute(*ik.histogram(image.chunk(x=7), 7)), expected)

    def test_denoising_refuses_them(self, rng):
        image, _ = scene(rng)
        with pytest.raises(ValueError, match="masked"):
            ik.curvelet_denoise(image)
        image.attrs.clear()
        expected = ik.curvelet_denoise(image.values, 5, channel_axis=0)
        assert_same(ik.curvelet_denoise(image, 5).values, expected)
        assert_same(ik.curvelet_denoise(image.chunk(y=5), 5).values, expected, atol=1e-9)


class TestAlignment:
    def test_masks_align_by_name(self, rng):
        (image, valid), land = scene(rng), rng.random((18, 20)) < 0.8
        expected = ik.erode(image.values, ik.disk(1), mask=valid & land, channel_axis=0)
        named = xr.DataArray(land, GRID, ("y", "x"))
        masks = [
            land,
            land[None],
            named.T,
            named.isel(y=slice(None, None, -1)),
            named.expand_dims(band=[1]),
            named.assign_coords(x=named.x + 1e-6),
            named.where(named),
            named.astype("u1").where(named, 255).assign_attrs(_FillValue=255),
            named.reindex(x=10.0 * np.arange(-3, 25), fill_value=False),
            named.chunk(5),
        ]
        for mask in masks:
            assert_same(ik.erode(image, ik.disk(1), mask=mask).values, expected)

    def test_labels_become_a_coordinate(self, rng):
        (image, valid), labels = scene(rng), rng.integers(0, 4, (18, 20))
        named = xr.DataArray(labels, GRID, ("y", "x")).T
        options = {"levels": 8, "range": (0, 99), "index": [3, 1], "aggregate": "merged"}
        table = ik.haralick(image, labels=named.where(named > 0), **options)
        expected = ik.haralick(image.values, labels=labels, mask=valid, channel_axis=0, **options)
        assert table["contrast"].dims == ("band", "label")
        assert table["label"].values.tolist() == [3, 1]
        assert_same(table["contrast"].values, expected["contrast"])
        options["index"] = None
        lazy = ik.haralick(image.chunk(x=10), labels=named.chunk(y=9), **options)
        assert lazy.identical(ik.haralick(image, labels=named, **options))
        spectrum = ik.granularity(image, 2, labels=named)
        assert spectrum.sizes == {"band": 3, "label": 3, "step": 2}

    def test_a_mask_on_another_grid_is_refused(self, rng):
        image, _ = scene(rng)
        mask = image[0] > 0
        for other, message in [
            (mask.assign_coords(x=mask.x + 5), "not on the image's grid along 'x'"),
            (mask.rename(x="lon"), "lon"),
            (mask.values[1:], "18 entries along 'y'"),
            (mask.values[0], "mask must have shape"),
        ]:
            with pytest.raises(ValueError, match=message):
                ik.fill_holes(image, mask=other)
        with pytest.raises(ValueError, match="channel_axis must be one of"):
            ik.fill_holes(image, channel_axis="time")


class TestClustering:
    @libraries
    def test_a_scenes_bands_are_its_features(self, rng, library):
        image, valid = scene(rng)
        start = rng.integers(1, 99, (4, 3))
        result = library.kmeans(image, 4, init=start)
        expected = ik.kmeans(image.values, 4, init=start, mask=valid, channel_axis=0)
        assert (result.labels.dims, result.centers.dims) == (("y", "x"), ("cluster", "band"))
        assert result.labels.attrs == {"_FillValue": -1}
        assert_same(result.labels.values, expected.labels)
        assert_same(result.centers.values, expected.centers, rtol=1e-12)
        shuffled = result.centers.T.isel(band=[2, 0, 1])
        assert library.assign(image, shuffled).identical(result.labels)

    def test_one_band_with_no_dimension(self, rng):
        image, valid = scene(rng)
        result = ik.kmeans(image[0], 2, rng=0)
        assert result.centers.shape == (2, 1)
        assert_same((result.labels >= 0).values, valid[0])
        assert ik.assign(image[0], result.centers).identical(result.labels)


def test_a_chunked_array_stays_lazy(rng):
    image = scene(rng)[0].chunk(band=1, y=7)
    with dask.config.set(scheduler=refuse):
        results = [
            ik.white_tophat(image, ik.disk(1), mask=image[0] > 3),
            ik.profile(image, [1]),
            ik.quantize(image, 8, method="quantile"),
            ik.texture_map(ik.quantize(image, 8), 3, levels=8)["contrast"],
            ik.haralick(image, levels=8, range=(0, 99))["asm"],
            ik.assign(image, np.eye(3)),
            ik.curvelet_denoise(image),
        ]
    assert all(result.chunks for result in results)


def test_features_of_labelled_matrices(rng):
    image, _ = scene(rng)
    features = ik.glcm_features(ik.glcm(image, levels=8, range=(0, 99)))
    xr.testing.assert_allclose(features, ik.haralick(image, levels=8, range=(0, 99)))


def test_every_function_of_an_image_takes_them():
    functions = {n for n in ik.reference.__all__ if inspect.isfunction(getattr(ik, n))}
    plain = {name for name in functions if not hasattr(getattr(ik, name), "__wrapped__")}
    assert plain == {"ball", "disk", "line"}


@libraries
def test_the_functions_can_be_pickled(library):
    assert pickle.loads(pickle.dumps(library.erode)) is library.erode


def test_xarray_is_not_imported_unless_the_user_has():
    code = """
import sys, imkern as ik
ik.erode([1, 2], [1]), ik.reconstruct([1], [2]), ik.reference.kmeans([[1], [2]], 1)
assert "xarray" not in sys.modules
import xarray
ik.erode(xarray.DataArray([1, 2]), [1])
assert "imkern.dask" not in sys.modules
"""
    python(code)

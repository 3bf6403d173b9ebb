"""`texture_table` of a DataArray is a Dataset with a dimension of labels."""

import numpy as np
import pytest
import xarray as xr

import imkern as ik


@pytest.fixture
def cells(rng):
    """Two times and three stains, with gaps; and labels that they share."""
    values = np.where(rng.random((2, 3, 8, 9)) < 0.1, np.nan, rng.random((2, 3, 8, 9)))
    image = xr.DataArray(values, {"stain": ["a", "b", "c"]}, ("time", "stain", "y", "x"))
    return image, xr.DataArray(rng.integers(0, 3, (8, 9)) * 50, dims=("y", "x"))


@pytest.mark.parametrize("chunked", [False, True])
def test_channels_and_labels_are_dimensions(library, cells, chunked):
    image, labels = cells
    given = [array.T.chunk(x=4) if chunked else array.T for array in cells]
    table = library.texture_table(*given, levels=4)
    assert table["pixels"].dims == ("stain", "time", "label")
    assert table["label"].values.tolist() == [50, 100]
    plane = np.ma.masked_invalid(image.values[1, 2].T)
    for name, column in library.texture_table(plane, labels.values.T, levels=4).items():
        np.testing.assert_array_equal(table.sel(stain="c", time=1)[name], column)


def test_a_label_that_a_channel_lacks_has_no_pixels(cells):
    image, labels = cells
    table = ik.texture_table(image[:, 0], xr.concat([labels, labels % 100], "time"), levels=4)
    assert (table["pixels"] > 0).values.tolist() == [[True, True], [True, False]]
    assert table["glcm_contrast"].isnull().values.tolist() == [[False, False], [False, True]]


def test_slices_may_be_named(rng):
    volume = xr.DataArray(rng.random((5, 6, 7)), dims=("x", "y", "z"))
    options = {"levels": 3, "aggregate": "2d-averaged"}
    table = ik.texture_table(volume, volume > 0.2, slice_axis="z", **options)
    plain = ik.texture_table(volume.values, volume.values > 0.2, slice_axis=2, **options)
    assert table.to_dataframe().reset_index().to_dict("list") == {
        name: column.tolist() for name, column in plain.items()
    }
    with pytest.raises(ValueError, match="slice_axis must be one of"):
        ik.texture_table(volume, slice_axis="time", **options)

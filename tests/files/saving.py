"""Making files, and reading them back as the command does."""

import csv

import numpy as np
import pytest
import rasterio

from imkern._io.formats import open_raster
from imkern._io.labels import open_labels, read_classes
from imkern._io.layers import choose_layers, name_axes

UTM = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 500_000, 0, -30, 4_000_000)}


def save_raster(path, pixels, driver="GTiff", **options):
    bands = np.atleast_3d(pixels).transpose(2, 0, 1)
    count, height, width = bands.shape
    with rasterio.open(
        path, "w", driver, width, height, count, dtype=bands.dtype, **options
    ) as file:
        file.write(bands)
    return path


def layer_of(path, band=None, at=(), volume=False, nodata=None, axes=None):
    raster = name_axes(open_raster(path), axes).with_nodata(nodata)
    (layer,) = choose_layers(raster, band and str(band), at, volume)
    return layer


def assert_reads_as(path, expected, valid=None, **options):
    """The values must be right wherever they are valid."""
    values, used = layer_of(path, **options).read()
    np.testing.assert_array_equal(used, valid)
    assert values.shape == np.shape(expected)
    where = ... if used is None else used
    np.testing.assert_array_equal(values[where], np.asarray(expected)[where])


def assert_refused(path, cause, **options):
    """A sound file's refusal names the file and the cause, and doesn't call it damaged."""
    with pytest.raises(ValueError, match=cause) as caught:
        layer_of(path, **options).read()
    assert str(path).split(":")[0] in str(caught.value)
    assert "damaged" not in str(caught.value).replace(str(path.parent), "")


def classes_in(path, image, field=None, **options):
    (classes,), _ = read_classes([open_labels(path, field)], layer_of(image, **options))
    return classes


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def maps_of(path):
    with rasterio.open(path) as file:
        return dict(zip(file.descriptions, file.read(), strict=True))

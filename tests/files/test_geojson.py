"""Boxes as RFC 7946 asks for them, checked by Shapely."""

import json

import numpy as np
import pytest
import rasterio
import shapely
from hypothesis import given, strategies as st

from benchmarks.accuracy.fields import disks
from imkern._io.geography import geojson_polygon
from tests.files.saving import save_raster


def checked(geometry):
    shape = shapely.geometry.shape(geometry)
    assert shape.is_valid
    assert all(part.exterior.is_ccw for part in shapely.get_parts(shape))
    assert shapely.box(-180, -90, 180, 90).covers(shape)
    return shape


@given(st.floats(177, 183), st.floats(-80, 80), st.floats(0, 7), st.sampled_from([1, -1]))
def test_a_turned_box_near_the_antimeridian(longitude, latitude, angle, sense):
    corners = np.array([2 + 1j, -2 + 1j, -2 - 1j, 2 - 1j, 2 + 1j])[::sense] * np.exp(1j * angle)
    ring = np.c_[longitude + corners.real, latitude + corners.imag]
    wrapped = np.where(ring > 180, ring - 360, ring)
    whole = shapely.Polygon(ring)
    east = shapely.transform(whole & shapely.box(180, -90, 190, 90), lambda xy: xy - [360, 0])
    expected = (whole & shapely.box(170, -90, 180, 90)) | east
    assert (checked(geojson_polygon(wrapped)) ^ expected).area < 1e-6


@pytest.mark.parametrize("edge", [180, -180])
def test_a_box_that_only_touches_it_is_whole(edge):
    ring = np.array([[edge, 0], [edge, 1], [179, 1], [179, 0], [edge, 0]], float)
    geometry = geojson_polygon(ring)
    assert (geometry["type"], checked(geometry).bounds) == ("Polygon", (179, 0, 180, 1))


@pytest.mark.parametrize("latitude", [89, -89])
def test_a_box_round_a_pole_covers_the_cap(latitude):
    ring = np.array([[longitude, latitude] for longitude in (45, 135, -135, -45, 45)], float)
    assert checked(geojson_polygon(ring)).area == pytest.approx(360)


@pytest.mark.parametrize(
    ("crs", "grid"),
    [
        ("EPSG:3832", (1, 0, 3_339_584.72 - 100, 0, -1, 0)),  # Mercator about 150° east
        ("EPSG:4326", (9e-6, 0, 180 - 9e-4, 0, -9e-6, 0)),  # its longitudes run on past 180°
    ],
)
def test_the_command_cuts_a_box_at_the_antimeridian(imkern, crs, grid):
    """The antimeridian runs down column 100, and a pixel is a metre wide."""
    centers = np.array([[30, 40], [70, 100], [110, 160]])
    picture = (150 - 90 * disks((140, 200), centers, 20)).astype(np.uint8)
    save_raster("field.tif", picture, crs=crs, transform=rasterio.Affine(*grid))
    imkern("obstacles", "field.tif", "--metres", 20, "--workers", 2, "-o", "found.geojson")
    with open("found.geojson", encoding="utf-8") as stream:
        features = sorted(json.load(stream)["features"], key=lambda f: f["properties"]["left"])
    shapes = [checked(feature["geometry"]) for feature in features]
    assert [shape.geom_type for shape in shapes] == ["Polygon", "MultiPolygon", "Polygon"]
    assert [shape.area for shape in shapes] == pytest.approx([(20 * 9e-6) ** 2] * 3, rel=0.3)
    longitudes = [features[n]["properties"]["longitude"] for n in (0, 2)]
    assert longitudes == pytest.approx([180 - 60 * 9e-6, 60 * 9e-6 - 180], abs=2e-5)

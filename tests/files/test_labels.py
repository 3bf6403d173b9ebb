"""Labels keep their numbers and their place, whether they are an image or polygons."""

import json

import numpy as np
import pyogrio
import pytest
import rasterio
import rasterio.warp
import scipy.io
import shapely
import tifffile
from PIL import Image

import imkern as ik
from tests.files.saving import UTM, classes_in, maps_of, rows_of, save_raster
from tests.files.test_photos import save_png


@pytest.fixture
def image(tmp_path, grey):
    return save_raster(tmp_path / "image.tif", grey, **UTM)


def test_labels_keep_their_numbers(tmp_path, grey, image):
    labels = grey // 64
    picture = Image.fromarray(labels)
    picture.save(tmp_path / "lossless.webp", lossless=True)
    picture.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255])
    picture.save(tmp_path / "palette.png")
    picture.save(tmp_path / "palette.tif")
    for bits in (2, 4):
        save_png(tmp_path / f"{bits}.png", labels, greyscale=True, bitdepth=bits)
    (tmp_path / "3.pgm").write_bytes(b"P5 60 40 3\n" + labels.tobytes())
    tifffile.imwrite(tmp_path / "inverted.tif", labels, photometric="miniswhite")
    scipy.io.savemat(tmp_path / "double.mat", {"labels": labels.astype(float)})
    save_raster(tmp_path / "nodata.tif", np.where(labels, labels, 99), nodata=99, **UTM)
    save_raster(tmp_path / "negative.tif", np.where(labels, labels, np.int16(-1)), **UTM)
    save_raster(tmp_path / "heights.tif", labels, crs="EPSG:32633+5773", transform=UTM["transform"])
    save_raster(tmp_path / "exact.jp2", labels, "JP2OpenJPEG", reversible="YES", quality=100, **UTM)
    save_raster(tmp_path / "tiles.gpkg", labels.astype("i2"), "GPKG", **UTM)
    for path in set(tmp_path.iterdir()) - {image, *tmp_path.glob("*.xml")}:
        np.testing.assert_array_equal(classes_in(path, image), labels, path.name)


def test_lossy_labels_are_refused_by_what_they_are(tmp_path, grey, image):
    picture = Image.fromarray(labels := grey // 64)
    picture.save(tmp_path / "jpeg.png", "JPEG")
    picture.save(tmp_path / "jpeg.tif", compression="jpeg")
    picture.save(tmp_path / "a.webp")
    picture.save(tmp_path / "a.avif")
    tifffile.imwrite(tmp_path / "stack.tif", np.stack([labels] * 2), compression="jpeg")
    save_raster(tmp_path / "a.jp2", np.tile(labels, (9, 9)), "JP2OpenJPEG")
    save_raster(tmp_path / "lerc.tif", labels, compress="lerc", max_z_error=1)
    for path in set(tmp_path.iterdir()) - {image, *tmp_path.glob("*.xml")}:
        with pytest.raises(ValueError, match=r"compressed by (JPEG|WEBP|AVIF|LERC)"):
            classes_in(path, image)


def test_labels_that_do_not_fit(tmp_path, grey, rgb, image):
    labels = grey // 64
    Image.fromarray(rgb).save(tmp_path / "colour.png")
    np.save(tmp_path / "halves.npy", labels / 2)
    np.save(tmp_path / "turned.npy", labels.T)
    save_raster(tmp_path / "bands.tif", np.dstack([labels] * 2))
    grids = {
        "moved": (UTM["crs"], rasterio.Affine(30, 0, 500_030, 0, -30, 4_000_000)),
        "half": (UTM["crs"], rasterio.Affine(30, 0, 500_015, 0, -30, 4_000_000)),
        "flipped": (UTM["crs"], rasterio.Affine(30, 0, 500_000, 0, 30, 3_998_800)),
        "zone": ("EPSG:32634+5773", UTM["transform"]),
    }
    for name, (crs, transform) in grids.items():
        save_raster(tmp_path / f"{name}.tif", labels, crs=crs, transform=transform)
    cases = {
        "colour.png": "colour",
        "halves.npy": "integers",
        "turned.npy": "shape.*orientation",
        "bands.tif": "2 bands",
        "moved.tif": "grid.*1 pixels away",
        "half.tif": "grid.*0.5 pixels away",
        "flipped.tif": "grid.*orientation",
        "zone.tif": "grid.*CRS",
    }
    for name, cause in cases.items():
        with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
            classes_in(tmp_path / name, image)


def test_a_cube_with_its_bands_first_is_named(imkern, rng):
    labels = np.repeat([[1, 2]], 10, axis=1).repeat(16, axis=0)
    scipy.io.savemat(
        "a.mat", {"scan": {"cube": rng.normal(labels, 0.1, (9, 16, 20))}, "gt": labels}
    )
    words = "hyperspectral", "a.mat:scan.cube", "a.mat:gt"
    assert "bands first" in imkern(*words, fails=True)
    assert "overall 100" in imkern(*words, "--axes", "band,y,x").out


def box(top, left, bottom, right):
    """The polygon round these pixels of the UTM grid."""
    return shapely.box(*(UTM["transform"] @ (left, bottom)), *(UTM["transform"] @ (right, top)))


def save_geojson(path, shapes, in_degrees=True, **fields):
    def feature(number, shape):
        outline = shape and shapely.geometry.mapping(shape)
        if in_degrees and shape:
            outline = rasterio.warp.transform_geom(UTM["crs"], "EPSG:4326", outline)
        properties = {name: values[number] for name, values in fields.items()}
        return {"type": "Feature", "geometry": outline, "properties": properties}

    features = [feature(*pair) for pair in enumerate(shapes)]
    with open(path, "w") as file:
        json.dump({"type": "FeatureCollection", "features": features}, file)
    return path


def save_geopackage(path, shapes, layer="fields", **fields):
    columns = [np.array(values) for values in fields.values()]
    options = {"layer": layer, "crs": UTM["crs"], "geometry_type": "Unknown"}
    pyogrio.raw.write(path, shapely.to_wkb(shapes), columns, list(fields), **options)
    return path


def test_polygons_in_any_format_and_crs(tmp_path, image):
    shapes = [box(2, 3, 20, 30) - box(5, 5, 9, 9), box(30, 50, 45, 70), box(25, 0, 28, 4)]
    expected = np.zeros((40, 60), int)
    expected[2:20, 3:30], expected[5:9, 5:9], expected[30:, 50:], expected[25:28, :4] = 7, 0, 9, 7
    fields = {"area": [0.5, 1, 2], "Crop": [7, 9, 7]}
    for path in (
        save_geojson(tmp_path / "degrees.geojson", shapes, **fields),
        save_geojson(tmp_path / "metres.json", shapes, in_degrees=False, **fields),
        save_geopackage(tmp_path / "a.gpkg", shapes, **fields),
    ):
        np.testing.assert_array_equal(classes_in(path, image, "crop"), expected)
        for field, cause in {
            None: "--field.*area, Crop",
            "x": "no field x",
            "area": "frac",
        }.items():
            with pytest.raises(ValueError, match=cause):
                classes_in(path, image, field)


def test_polygons_that_cannot_be_placed(tmp_path, grey, image):
    Image.fromarray(grey).save(plain := tmp_path / "plain.png")
    here = save_geojson(tmp_path / "here.geojson", [box(0, 0, 9, 9)])
    away = save_geojson(tmp_path / "away.geojson", [box(99, 0, 109, 9)])
    point = save_geojson(tmp_path / "point.geojson", [box(0, 0, 9, 9).centroid])
    for layer in ("dry", "wet"):
        save_geopackage(two := tmp_path / "two.gpkg", [box(0, 0, 2, 2)], layer)
    for labels, over, cause in [
        (here, plain, "no georeferenced grid"),
        (away, image, "no polygon lies on"),
        (point, image, "Point"),
        (two, image, "dry, wet"),
    ]:
        with pytest.raises(ValueError, match=cause):
            classes_in(labels, over)
    assert classes_in(tmp_path / "two.gpkg:wet", image).sum() == 4
    assert classes_in(here, image).sum() == 81


def test_every_polygon_gets_its_whole_row(imkern, grey, image):
    places = [(0, 0, 20, 30), (5, 5, 9, 12), (15, 25, 30, 40), (99, 0, 109, 9)]
    names = ["=1+1", 'b, "inner"', "crossing", "off the image"]
    save_geojson("a.geojson", [box(*place) for place in places], name=names, n=[0, 1, 2, 3])
    words = "texture", image, "--labels", "a.geojson", "--range", 0, 256, "--field"
    imkern(*words, "name")
    rows = rows_of("image_texture.csv")
    assert [row["label"] for row in rows] == ["'=1+1", *names[1:]]
    for row, (top, left, bottom, right) in zip(rows[:3], places, strict=False):
        part = grey[top:bottom, left:right]
        expected = ik.reference.haralick(part // 8, levels=32, aggregate="averaged")["contrast"]
        assert (int(row["pixels"]), float(row["contrast"])) == (part.size, pytest.approx(expected))
    assert (rows[3]["pixels"], rows[3]["contrast"]) == ("0", "")
    imkern(*words, "n")
    assert [row["label"] for row in rows_of("image_texture.csv")] == ["0", "1", "2", "3"]


def test_polygons_as_a_mask(imkern, camera, monkeypatch):
    monkeypatch.setattr("imkern.cli.texture.chunks._CHUNK_VALUES", 1)
    save_raster("a.tif", camera, **UTM)
    save_geojson("mask.geojson", [box(200, 240, 300, 270), None], name=["a", "b"])
    imkern("texture", "a.tif", "--mask", "mask.geojson", "--features", "mean")
    rows, columns = np.nonzero(np.isfinite(maps_of("a_texture.tif")["mean"]))
    assert (len(rows), rows.min(), columns.min(), rows.max()) == (3000, 200, 240, 299)


def test_classes_named_in_text(imkern, rng):
    truth = np.repeat([[1, 2]], 15, axis=1).repeat(20, axis=0)
    save_raster("a.tif", rng.normal(truth[..., None], 0.1, (20, 30, 5)), **UTM)
    # Where the two overlap, in columns 13 to 16, neither is believed.
    shapes = [box(0, 0, 10, 17), box(0, 13, 10, 30), box(12, 0, 14, 30), box(16, 0, 18, 30)]
    save_geojson("a.geojson", shapes, cover=["wood", "lake", None, ""])
    result = json.loads(
        imkern("hyperspectral", "a.tif", "a.geojson", "--field", "cover", "--json").out
    )
    assert result["names"] == {"1": "lake", "2": "wood"}
    assert result["trained_on"] + result["tested_on"] == 260
    with rasterio.open("a_classes.tif") as file:
        assert np.mean(file.read(1) == 3 - truth) > 0.95
        assert file.tags()["class_2"] == "wood"


def test_longitudes_from_0_to_360(tmp_path):
    world = {"crs": "EPSG:4326", "transform": rasterio.Affine(10, 0, 0, 0, -10, 90)}
    image = save_raster(tmp_path / "a.tif", np.zeros((18, 36), "u1"), **world)
    path = save_geojson(tmp_path / "a.geojson", [shapely.box(-20, 0, 10, 10)], in_degrees=False)
    assert np.argwhere(classes_in(path, image)).tolist() == [[8, 0], [8, 34], [8, 35]]


def test_a_picture_of_labels_on_rows_that_run_northward(tmp_path, grey):
    northward = {"crs": UTM["crs"], "transform": rasterio.Affine(30, 0, 5e5, 0, 30, 4e6)}
    image = save_raster(tmp_path / "a.tif", grey, **northward)
    Image.fromarray(grey // 64).save(tmp_path / "labels.png")
    with pytest.raises(ValueError, match="south to north"):
        classes_in(tmp_path / "labels.png", image)

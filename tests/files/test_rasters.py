"""Georeferenced rasters and ENVI."""

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import tifffile
from PIL import Image
from rasterio.enums import ColorInterp

from imkern._io.formats import open_raster
from imkern._io.geography import to_degrees
from imkern._io.layers import choose_layers
from imkern._io.pictures import cube_of, picture_of
from tests.files.saving import UTM, assert_reads_as, assert_refused, save_raster


def test_transparency_nodata_and_nan_are_masks(tmp_path, grey):
    valid = grey != grey[0, 0]
    Image.fromarray(np.dstack([grey, valid * np.uint8(9)])).save(tmp_path / "alpha.png")
    save_raster(tmp_path / "nodata.tif", grey, nodata=grey[0, 0], **UTM)
    save_raster(tmp_path / "nodata.img", grey, "ENVI", nodata=grey[0, 0])
    with rasterio.open(save_raster(tmp_path / "mask.tif", grey), "r+") as file:
        file.write_mask(valid)
    np.save(tmp_path / "nan.npy", np.where(valid, grey, np.nan))
    for name in ("alpha.png", "nodata.tif", "nodata.hdr", "mask.tif", "nan.npy"):
        assert_reads_as(tmp_path / name, grey, valid)
    assert_reads_as(tmp_path / "nodata.tif", grey, valid & (grey != grey[9, 9]), nodata=grey[9, 9])


def test_a_pure_colour_is_not_nodata(tmp_path):
    path = save_raster(tmp_path / "a.tif", np.uint8([[[255, 0, 0], [0, 0, 0]]]), nodata=0)
    assert_reads_as(path, [[76, 0]], [[True, False]])
    pixels = np.int16([[[-9999, 5, 5], [5, 5, 5]]])
    save_raster(path, pixels, nodata=-9999, photometric="RGB")
    assert_reads_as(path, [[0, 5]], [[False, True]])


@pytest.mark.parametrize(
    ("bands", "dtype"), [(5, "u1"), (3, "f4"), (1, "i2"), (3, "u1"), (2, "u2")]
)
def test_alpha_after_any_bands(tmp_path, rng, bands, dtype):
    values, valid = rng.integers(0, 99, (9, 11, bands)), rng.random((9, 11)) < 0.7
    pixels = np.dstack([values, valid * (1 if dtype == "f4" else 255)]).astype(dtype)
    tifffile.imwrite(
        path := tmp_path / "a.tif",
        pixels,
        photometric="rgb" if bands == 3 else "minisblack",
        planarconfig="contig",
        extrasamples=[0] * (bands - 1 if bands != 3 else 0) + [2],
    )
    assert_reads_as(path, values[..., -1], valid, band=bands)
    cube, _ = cube_of(open_raster(path))
    np.testing.assert_array_equal(cube.filled(0), values * valid[..., None])
    assert len(choose_layers(open_raster(path), "all")) == bands


@pytest.mark.parametrize("collar", [0, 30])
def test_a_fourth_band_of_measurements_is_data(tmp_path, rng, collar):
    values = rng.integers(0, 256, (40, 50, 4), np.uint8)
    values[:collar] = 0
    with rasterio.open(path := save_raster(tmp_path / "a.tif", values, **UTM)) as file:
        assert file.colorinterp[3] == ColorInterp.alpha
    cube, _ = cube_of(open_raster(path))
    assert cube.tolist() == values.tolist()
    assert_reads_as(path, values[..., 3], band=4)
    assert_refused(path, "4 bands")
    assert picture_of(open_raster(path)).tolist() == values[..., :3].tolist()


def test_scale_and_offset_are_applied_after_nodata(tmp_path, rng):
    stored = rng.integers(-9, 9, (5, 6, 2), np.int16)
    with rasterio.open(path := save_raster(tmp_path / "a.tif", stored, nodata=-9), "r+") as file:
        file.scales, file.offsets = (0.01, 2), (273, 0)
    real, valid = stored * [0.01, 2] + [273, 0], stored != -9
    assert_reads_as(path, real[..., 1], valid[..., 1] & (stored[..., 1] != 4), band=2, nodata=4)
    assert_reads_as(path, real.transpose(2, 0, 1), valid.transpose(2, 0, 1), volume=True)
    np.testing.assert_array_equal(cube_of(open_raster(path))[0].filled(0), real * valid)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_maps_colour_table_is_not_measured(tmp_path, grey, rng, dtype):
    with rasterio.open(
        path := save_raster(tmp_path / "a.tif", grey.astype(dtype), **UTM), "r+"
    ) as file:
        file.write_colormap(1, dict(enumerate(map(tuple, rng.integers(0, 256, (256, 3))))))
    assert_reads_as(path, grey)


def test_overviews_are_not_pages(tmp_path, grey):
    with rasterio.open(path := save_raster(tmp_path / "a.tif", grey, bigtiff="YES"), "r+") as file:
        file.write_mask(grey > 30)
        file.build_overviews([2, 5])
    assert_reads_as(path, grey, grey > 30)


def test_a_virtual_raster_of_several_types(tmp_path, grey):
    save_raster(tmp_path / "1.tif", grey)
    save_raster(tmp_path / "2.tif", grey / np.float32(7))
    bands = "".join(
        f'<VRTRasterBand dataType="{dtype}" band="{n}"><SimpleSource><SourceFilename '
        f'relativeToVRT="1">{n}.tif</SourceFilename></SimpleSource></VRTRasterBand>'
        for n, dtype in ((1, "Byte"), (2, "Float32"))
    )
    (path := tmp_path / "a.vrt").write_text(
        f'<VRTDataset rasterXSize="60" rasterYSize="40">{bands}</VRTDataset>'
    )
    np.testing.assert_array_equal(
        cube_of(open_raster(path))[0], np.dstack([grey, grey / np.float32(7)])
    )
    (tmp_path / "2.tif").unlink()
    with pytest.raises(ValueError, match=r"2\.tif"):
        cube_of(open_raster(path))


def test_a_geopackage_of_several_rasters(tmp_path, grey):
    for name, values in {"dry": grey, "wet": ~grey}.items():
        options = {"raster_table": name, "append_subdataset": "YES", **UTM}
        save_raster(tmp_path / "a.gpkg", values.astype("i2"), "GPKG", **options)
    assert_refused(tmp_path / "a.gpkg", "dry, wet")
    assert_reads_as(tmp_path / "a.gpkg:wet", ~grey)


def save_envi(folder, data, *lines, **options):
    (folder / "a.dat").write_bytes(data)
    text = "\n".join(["ENVI", "samples = 5", "lines = 4", "bands = 6", "data type = 2", *lines, ""])
    (folder / "a.hdr").write_text(text, "utf-8", **options)
    return folder / "a.hdr"


CUBE = np.arange(120, dtype="<i2").reshape(6, 4, 5)


@pytest.mark.parametrize("interleave", ["bsq", "bil", "BIP"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_envi_by_either_name(tmp_path, interleave, newline):
    axes = {"bsq": (0, 1, 2), "bil": (1, 0, 2), "BIP": (1, 2, 0)}[interleave]
    data = bytes(16) + CUBE.transpose(axes).astype(">i2").tobytes()
    lines = "Header Offset = 16", f"interleave\t= {interleave}", "; note = 2", "  byte order=1"
    save_envi(tmp_path, data, *lines, newline=newline)
    for name in ("a.hdr", "a.dat"):
        assert_reads_as(tmp_path / name, CUBE, volume=True)


@pytest.mark.parametrize(
    "line",
    [
        "byte\xa0order = 1",
        "byte order =\xa01",
        "\tbyte order = 1",
        "byte  order = 1",
        "byte order = {1}",
        "\tinterleave = bil",
        "header offset = 1,024",
        "data ignore value = -9999,0",
    ],
)
def test_a_setting_that_gdal_would_misread_is_named(tmp_path, line):
    assert_refused(save_envi(tmp_path, CUBE.tobytes(), line), f"{line.split()[0]}.*stray", band=1)


@pytest.mark.parametrize("key", ["header offset", "Header Offset", "HEADER OFFSET"])
def test_an_offset_counts_towards_truncation(tmp_path, key):
    with pytest.raises(ValueError, match=r"truncated.*242 bytes"):
        open_raster(save_envi(tmp_path, CUBE.tobytes(), f"{key} = 2"))


@pytest.mark.parametrize(("text", "value"), [("{0}", 0), ("{ 7 }", 7), ("7.0e+00", 7)])
def test_envis_ignore_value(tmp_path, text, value):
    path = save_envi(tmp_path, CUBE.tobytes(), f"data ignore value = {text}")
    assert_reads_as(path, CUBE[0], CUBE[0] != value, band=1)


def test_bad_bands_are_dropped_and_the_others_keep_their_numbers(tmp_path):
    path = save_envi(tmp_path, CUBE.tobytes(), "bbl = {\n 1, 0, 1.0,\n 0.0e+00, 0, 1}")
    np.testing.assert_array_equal(cube_of(open_raster(path))[0], CUBE[[0, 2, 5]].transpose(1, 2, 0))
    assert [layer.number for layer in choose_layers(open_raster(path), "all")] == [1, 3, 6]
    assert_reads_as(path, CUBE[5], band=6)
    assert_refused(save_envi(tmp_path, CUBE.tobytes(), "bbl = {1, 0}"), "bbl lists 2 bands")


def test_a_fourth_band_of_flags_is_data(tmp_path, rgb):
    path = save_raster(tmp_path / "a.tif", np.dstack([rgb, rgb[..., 0] // 128]), **UTM)
    assert_reads_as(path, rgb[..., 0], band=1)


def test_what_gdal_saves_beside_a_photograph(tmp_path, grey):
    save_raster(path := tmp_path / "a.png", grey, "PNG")
    with rasterio.open(path, "r+") as file:
        file.scales = [0.5]
    assert_reads_as(path, grey * 0.5)
    with Image.open(path := save_raster(tmp_path / "a.jpg", grey, "JPEG", nodata=99)) as picture:
        assert_reads_as(path, picture, np.asarray(picture) != 99)


def test_nodata_near_the_end_of_float32_as_it_is_printed(tmp_path, grey):
    np.save(path := tmp_path / "a.npy", np.where(grey > 50, grey, np.finfo("f4").min).astype("f4"))
    assert_reads_as(path, grey, grey > 50, nodata=-3.40282e38)


def test_a_pixels_corner_is_at_whole_coordinates(tmp_path, grey):
    degrees = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.5, 0, 10, 0, -0.25, 50)}
    raster = open_raster(save_raster(tmp_path / "a.tif", grey, **degrees))
    assert to_degrees(raster, np.array([0, 4]), np.array([0, 2])).tolist() == [[10, 50], [11, 49]]

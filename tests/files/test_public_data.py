"""Other people's files, each against another library than the one that imkern reads it with."""

import netCDF4
import nrrd
import numpy as np
import png
import pydicom
import pyogrio
import pytest
import rasterio
import shapely
import SimpleITK as sitk
import tifffile
from PIL import Image

from imkern._io.formats import open_raster
from imkern._io.pictures import cube_of, picture_of
from tests.files.saving import assert_reads_as, classes_in, rows_of


@pytest.fixture
def formats(public_data):
    return public_data("raster_formats")


@pytest.mark.parametrize(
    "name",
    [
        "raster_formats/L7_ETMs.tif",
        "raster_formats/cog.tif",
        "raster_formats/shapes_multi_size.tif",
        "sentinel_flood/sentinel1_db.tif",
        "sentinel_flood/sentinel2.tif",
        "elevation/roi.tif",
    ],
)
def test_tiffs_of_one_page(public_data, name):
    path = public_data(name.split("/")[0]).parent / name
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        expected = np.atleast_3d(page.asarray())
        expected = expected.transpose(1, 2, 0) if page.axes == "SYX" else expected
        missing = (expected == float(page.tags.valueof(42113, "nan"))) | np.isnan(expected)
    cube, _ = cube_of(open_raster(path))
    np.testing.assert_array_equal(np.asarray(cube), expected)
    np.testing.assert_array_equal(np.ma.getmaskarray(cube), missing)


def test_an_ome_series(formats):
    with rasterio.open(f"GTIFF_DIR:12:{formats / '4D-series.ome.tif'}") as page:
        assert_reads_as(formats / "4D-series.ome.tif", page.read(1), at=["time=3", "z=2"])


@pytest.mark.parametrize("name", ["cmyka-tile.tif", "tiger-separated-strip-contig-16.tif"])
def test_inks(formats, name):
    with rasterio.open(f"GTIFF_RAW:{formats / name}") as file:
        inks = file.read() / np.iinfo(file.dtypes[0]).max
    picture = picture_of(open_raster(formats / name))
    found = picture[..., :3].transpose(2, 0, 1) / np.iinfo(picture.dtype).max
    np.testing.assert_allclose(found, (1 - inks[:3]) * (1 - inks[3]), atol=0.002)


def test_photographs(formats):
    with rasterio.open(formats / "rgb-3c-16b.ppm") as file:
        assert_reads_as(formats / "rgb-3c-16b.ppm", file.read(2), band=2)
    rows = np.array(list(png.Reader(bytes=(formats / "tbbn0g04.png").read_bytes()).asRGBA8()[2]))
    assert np.count_nonzero(rows[:, 3::4] == 0) == 464
    assert_reads_as(formats / "tbbn0g04.png", rows[:, ::4], rows[:, 3::4] > 0)
    with Image.open(formats / "hopper.avif") as picture:
        assert_reads_as(formats / "hopper.avif", picture.convert("L"))


def test_envi(formats):
    raw = np.fromfile(formats / "corn-kernel-hyperspectral.raw", "<u2").reshape(31, 580, 43)
    cube, _ = cube_of(open_raster(formats / "corn-kernel-hyperspectral.hdr"))
    np.testing.assert_array_equal(cube, raw.transpose(0, 2, 1))


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("tmmx_20190121.nc", "air_temperature"),
        ("PLANET_SCOPE_3D.nc", "green"),
        ("two-subs.h5", "data2"),
    ],
)
def test_netcdf(formats, name, variable):
    with netCDF4.Dataset(formats / name) as file:
        expected = np.ma.masked_invalid(file[variable][:])
    at = ["time=2"] if expected.ndim == 3 else []
    expected = expected[1] if at else expected
    valid = ~expected.mask if expected.mask.any() else None
    assert_reads_as(formats / f"{name}:{variable}", expected.data, valid, at=at)


def test_scans(public_data):
    ct, brain = public_data("ibsi") / "ct", public_data("pyradiomics")
    slices = sorted(
        map(pydicom.dcmread, (ct / "dicom").iterdir()), key=lambda s: s.ImagePositionPatient[2]
    )
    expected = [pydicom.pixels.apply_rescale(one.pixel_array, one) for one in slices]
    assert_reads_as(ct / "dicom", expected)
    assert_reads_as(ct / "phantom.nii.gz", expected)
    mask = sitk.GetArrayFromImage(sitk.ReadImage(ct / "mask.nii.gz"))
    np.testing.assert_array_equal(classes_in(ct / "mask.nii.gz", ct / "dicom"), mask)
    for name in ("brain1_image.nrrd", "brain1_label.nrrd"):
        assert_reads_as(brain / name, nrrd.read(str(brain / name), index_order="C")[0])


def test_parcels(imkern, public_data):
    folder = public_data("parcels")
    imkern("texture", folder / "ndvi.tif", "--labels", folder / "parcels.gpkg", "--field", "fid")
    _, _, outlines, _ = pyogrio.raw.read(folder / "parcels.gpkg")
    with rasterio.open(folder / "ndvi.tif") as file:
        x, y = file.xy(*np.indices(file.shape).reshape(2, -1))
    expected = [shapely.contains_xy(shape, x, y).sum() for shape in shapely.from_wkb(outlines)]
    assert [int(row["pixels"]) for row in rows_of("ndvi_texture.csv")] == expected
    assert expected.count(0) == 7

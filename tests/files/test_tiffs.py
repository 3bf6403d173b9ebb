"""Stacks, hyperstacks and pyramids."""

import os

import numpy as np
import pytest
import tifffile
from PIL import Image

from imkern._io.formats import open_raster
from imkern._io.pictures import cube_of, picture_of
from imkern._io.readers.gdal import Windows
from tests.files.saving import assert_reads_as, assert_refused, classes_in

BLUE = np.outer([0, 0, 257], np.arange(256)).astype(np.uint16)


@pytest.fixture
def stack(rng):
    return rng.integers(0, 999, (12, 6, 7), np.uint16)


def page_by_page(path, pages):
    for page in pages:
        tifffile.imwrite(path, page, append=True)


def by_pillow(path, pages):
    first, *others = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=others, compression="tiff_lzw")


SAVERS = {
    "plain": tifffile.imwrite,
    "page by page": page_by_page,
    "pillow": by_pillow,
    "no metadata": lambda path, a: tifffile.imwrite(path, a, metadata=None, compression="zstd"),
    "big-endian BigTIFF": lambda path, a: tifffile.imwrite(path, a, bigtiff=True, byteorder=">"),
    "ImageJ": lambda path, a: tifffile.imwrite(path, a, imagej=True),
    "ImageJ above 4 GB": lambda path, a: tifffile.imwrite(path, a, imagej=True, truncate=True),
    "OME": lambda path, a: tifffile.imwrite(path, a, ome=True, metadata={"axes": "ZYX"}),
}


@pytest.mark.parametrize("saver", SAVERS)
def test_pages_come_in_the_files_order(tmp_path, stack, saver):
    SAVERS[saver](path := tmp_path / "a.tif", stack)
    assert_reads_as(path, stack, volume=True)
    assert_reads_as(path, stack[10], band=11)
    np.testing.assert_array_equal(cube_of(open_raster(path))[0], stack.transpose(1, 2, 0))
    assert_refused(path, r"--band 1 to 12.*--volume")


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize("share", [0.3, 0.6])
def test_a_stack_that_is_cut_short(tmp_path, rng, saver, share):
    SAVERS[saver](path := tmp_path / "a.tif", rng.integers(0, 999, (12, 40, 40), np.uint16))
    os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(ValueError, match="truncated"):
        assert_reads_as(path, 0, band=1)


@pytest.mark.parametrize(
    ("kind", "axes"), [("imagej", "TZCYX"), ("ome", "TZCYX"), ("ome", "CTZYX"), ("ome", "ZCTYX")]
)
def test_a_hyperstack(tmp_path, rng, kind, axes):
    values = rng.integers(0, 999, (2, 5, 3, 6, 7), np.uint16)
    stored = values.transpose(["TZCYX".index(axis) for axis in axes])
    options = {kind: True, "metadata": {"axes": axes}, "photometric": "minisblack"}
    tifffile.imwrite(path := tmp_path / "a.tif", stored, **options)
    assert_reads_as(path, values[1, :, 2], band=3, at=["time=2"], volume=True)
    assert_reads_as(path, values[0, 3, 1], band=2, at=["T=1, z=4"])
    assert_refused(path, "2 along time.*--at time=1", band=1, volume=True)
    assert_refused(path, "5 along z", band=1, at=["time=1"])
    assert_refused(path, "3 bands", at=["time=1"], volume=True)
    assert_refused(path, "from 1 to 2", band=1, at=["time=3"], volume=True)
    assert_refused(path, "AXIS=NUMBER", band=1, at=["depth=3"])


def test_a_band_is_not_taken_for_a_time(tmp_path, rng):
    values = rng.integers(0, 99, (3, 5, 6, 7), np.uint8)
    tifffile.imwrite(path := tmp_path / "a.tif", values, imagej=True, metadata={"axes": "TZYX"})
    assert_refused(path, "3 along time", band=1, volume=True)
    assert_refused(path, "no band 2", band=2, at=["time=1"], volume=True)
    assert_reads_as(path, values[2], band=1, at=["time=3"], volume=True)


def test_axes_without_names_can_be_given_them(tmp_path, rng):
    values = rng.integers(0, 99, (2, 5, 6, 7), np.uint8)
    tifffile.imwrite(path := tmp_path / "a.tif", values)
    assert_refused(path, "2 along page", volume=True)
    assert_reads_as(path, values[1], axes="band,z,y,x", band=2, volume=True)


def test_a_stack_of_colour_pictures(tmp_path, rgb):
    pages = [rgb, rgb[::-1], ~rgb]
    by_pillow(path := tmp_path / "a.tif", pages)
    greys = [np.asarray(Image.fromarray(page).convert("L")) for page in pages]
    assert_reads_as(path, greys, volume=True)
    assert_reads_as(path, greys[1], band=2)
    assert_reads_as(path, pages[2][..., 0], band=1, at=["page=3"])


@pytest.mark.parametrize("metadata", [{}, None])
@pytest.mark.parametrize("pages", [1, 5])
def test_a_thumbnail_comes_first(tmp_path, rng, metadata, pages):
    values = rng.integers(0, 999, (pages, 30, 50), np.uint16)
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        file.write(np.zeros((7, 9, 3), np.uint8), subfiletype=1, metadata=metadata)
        file.write(values.squeeze(), metadata=metadata)
    assert_reads_as(path, values[-1], band=pages)


@pytest.mark.parametrize("layout", ["pages", "flagged pages", "OME", "Aperio"])
def test_a_pyramid_gives_its_full_size_by_windows(tmp_path, astronaut, layout):
    options = {"tile": (64, 64), "metadata": {} if layout == "OME" else None}
    with tifffile.TiffWriter(path := tmp_path / "a.tif", ome=layout == "OME") as file:
        about = {"description": "Aperio Image Library\nx"} if layout == "Aperio" else {}
        file.write(astronaut, subifds=2 if layout == "OME" else None, **options, **about)
        if layout == "Aperio":
            file.write(astronaut[::7, ::7], metadata=None, **about)
        for step in (2, 4) if layout == "Aperio" else (2, 16):
            is_reduced = layout in ("flagged pages", "OME")
            file.write(astronaut[::step, ::step], subfiletype=is_reduced, **options, **about)
        if layout == "OME":
            file.write(astronaut[::9, ::5], metadata={"Name": "thumbnail"})
    assert_reads_as(path, astronaut[..., 0], band=1)
    assert isinstance(open_raster(path).pixels, Windows)


@pytest.mark.parametrize(("ome", "second"), [(True, (20, 30)), (False, (25, 17))])
def test_several_images_are_listed(tmp_path, rng, ome, second):
    images = [rng.integers(0, 99, shape, np.uint8) for shape in ((20, 30), second)]
    with tifffile.TiffWriter(tmp_path / "a.tif", ome=ome) as file:
        for image in images:
            file.write(image)
    assert_refused(tmp_path / "a.tif", r"1 \(20×30\), 2 .*a.tif:1")
    assert_reads_as(tmp_path / "a.tif:2", images[1])


@pytest.mark.parametrize("pages", [1, 5])
@pytest.mark.parametrize("table", ["blue", "random", "inverting"])
def test_imagejs_lookup_table_is_not_measured(tmp_path, rng, pages, table):
    values = rng.integers(0, 256, (pages, 6, 7), np.uint8)
    options = {
        "blue": {"colormap": BLUE},
        "random": {"colormap": rng.integers(0, 65536, (3, 256), np.uint16)},
        "inverting": {"photometric": "miniswhite"},
    }[table]
    tifffile.imwrite(path := tmp_path / "a.tif", values, imagej=True, **options)
    assert_reads_as(path, values[-1], band=pages)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("pages", [1, 2])
def test_white_is_zero(tmp_path, grey, dtype, pages):
    stored = np.squeeze([~grey.astype(dtype)] * pages)
    tifffile.imwrite(path := tmp_path / "a.tif", stored, photometric="miniswhite")
    assert_reads_as(path, grey, band=pages)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_inks_with_alpha_and_an_orientation(tmp_path, dtype):
    full = np.iinfo(dtype).max
    inks = np.array(
        [[[0, full, full, 0, full], [0, 0, 0, full // 5, full], [0, 0, 0, 0, 0]]], dtype
    )
    options = {"extrasamples": [2], "extratags": [(274, "H", 1, 8)], "bigtiff": True}
    options["planarconfig"] = "contig"
    tifffile.imwrite(path := tmp_path / "a.tif", inks, photometric="separated", **options)
    grey = full - full // 5
    expected = [[[full, full, full, 0]], [[grey, grey, grey, full]], [[full, 0, 0, full]]]
    assert picture_of(open_raster(path)).tolist() == expected


def test_a_compression_that_gdal_lacks(tmp_path, rgb):
    tifffile.imwrite(path := tmp_path / "a.tif", rgb, compression="png")
    assert_reads_as(path, rgb[..., 2], band=3)


def test_other_colour_spaces_are_named(tmp_path, rgb):
    tifffile.imwrite(path := tmp_path / "a.tif", [rgb, rgb], photometric="cielab")
    assert_refused(path, "CIELAB isn't read")


def test_a_stacks_nodata_and_alpha(tmp_path, stack):
    tifffile.imwrite(
        path := tmp_path / "a.tif", stack, extratags=[(42113, "s", 0, str(stack[3, 0, 0]))]
    )
    assert_reads_as(path, stack, stack != stack[3, 0, 0], volume=True)
    with_alpha = np.stack([stack, (stack > 99) * np.uint16(65535)], axis=-1)
    tifffile.imwrite(path, with_alpha, photometric="minisblack", extrasamples=[2])
    assert_reads_as(path, stack, stack > 99, volume=True)


@pytest.mark.parametrize("metadata", [{}, None])
def test_pages_that_were_saved_in_different_ways(tmp_path, stack, metadata):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        file.write(stack[:5], metadata=metadata)
        file.write(stack[5], metadata=metadata, compression="zlib")
        file.write(stack[6:], metadata=metadata)
    assert_reads_as(path, stack, volume=True)


def test_a_page_of_another_type_is_not_decoded_like_the_rest(tmp_path, stack):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        for number, page in enumerate(stack):
            file.write(page.astype("f4" if number == 4 else "u2"), metadata=None)
    assert_refused(path, "its images are", volume=True)


def test_an_ome_file_that_lacks_planes(tmp_path, stack):
    tifffile.imwrite(whole := tmp_path / "a.ome.tif", stack, metadata={"axes": "ZYX"})
    about = {"description": tifffile.tiffcomment(whole), "metadata": None}
    tifffile.imwrite(path := tmp_path / "b.tif", stack[:7], **about)
    with pytest.raises(ValueError, match="truncated"):
        open_raster(path)


@pytest.mark.parametrize("saver", ["plain", "ImageJ", "OME"])
@pytest.mark.parametrize("compression", [None, "lzw"])
def test_a_slice_that_kept_its_stacks_description(tmp_path, stack, saver, compression):
    SAVERS[saver](whole := tmp_path / "a.tif", stack)
    about = {"description": tifffile.tiffcomment(whole), "metadata": None}
    tifffile.imwrite(path := tmp_path / "b.tif", stack[3], compression=compression, **about)
    assert_reads_as(path, stack[3])


@pytest.mark.parametrize("slices", [3, 4])
def test_a_short_stack_that_tifffile_stored_as_colours(tmp_path, stack, slices):
    options = {"photometric": "rgb", "planarconfig": "separate"}
    tifffile.imwrite(path := tmp_path / "a.tif", stack[:slices], **options)
    assert_reads_as(path, stack[:slices], volume=True)
    np.testing.assert_array_equal(classes_in(path, path, volume=True), stack[:slices])


def test_imagejs_calibration(tmp_path, stack):
    about = {"axes": "ZYX", "cf": 0, "c0": -32768.0, "c1": 1.0}
    tifffile.imwrite(path := tmp_path / "a.tif", stack, imagej=True, metadata=about)
    assert_reads_as(path, stack - 32768.0, volume=True)


def test_pages_of_labels_follow_the_slice(tmp_path, stack):
    SAVERS["OME"](image := tmp_path / "a.tif", stack)
    tifffile.imwrite(labels := tmp_path / "labels.tif", stack % 3)
    np.testing.assert_array_equal(classes_in(labels, image, at=["z=9"]), stack[8] % 3)


def test_an_unflagged_preview_comes_first(tmp_path, camera):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        file.write(camera[:300:7, ::7], metadata=None)
        file.write(camera[:300], metadata=None)
    assert_reads_as(path, camera[:300])

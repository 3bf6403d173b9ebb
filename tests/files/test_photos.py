"""Pictures give the same pixels however they are saved."""

import os

import imagecodecs
import numpy as np
import png
import pytest
import rasterio
from matplotlib import colormaps
from PIL import Image, ImageOps

from imkern._io.formats import open_raster
from imkern._io.pictures import picture_of
from tests.files.saving import UTM, assert_reads_as, assert_refused, layer_of, save_raster


def save_png(path, rows, **options):
    with open(path, "wb") as file:
        png.Writer(rows.shape[1], len(rows), **options).write(
            file, rows.reshape(len(rows), -1).tolist()
        )
    return path


@pytest.mark.parametrize("suffix", [".png", ".tif", ".PNG", ".TIFF"])
@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_grey_in_any_mode(tmp_path, grey, suffix, mode):
    picture = Image.fromarray(grey).convert(mode)
    if mode == "P":
        picture = picture.remap_palette(list(range(255, -1, -1)))
    picture.save(path := tmp_path / f"ünï [1]{suffix}")
    assert_reads_as(path, grey)


@pytest.mark.parametrize(
    "suffix", [".png", ".tif", ".jpg", ".avif", ".webp", ".bmp", ".ppm", ".gif"]
)
def test_colour_becomes_pillows_grey(tmp_path, rgb, suffix):
    Image.fromarray(rgb).save(path := tmp_path / f"a{suffix}")
    with Image.open(path) as picture:
        colours = picture.convert("RGB")
    assert_reads_as(path, colours.convert("L"))
    assert_reads_as(path, colours.getchannel("G"), band=2)
    np.testing.assert_array_equal(picture_of(open_raster(path)), colours)


@pytest.mark.parametrize(("real", "name"), [("JPEG", "a.png"), ("PNG", "a.tif"), ("TIFF", "a")])
def test_the_contents_decide_the_format(tmp_path, grey, real, name):
    Image.fromarray(grey).save(tmp_path / name, real)
    with Image.open(tmp_path / name) as picture:
        assert_reads_as(tmp_path / name, picture)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".npy", ".img", ".jp2"])
def test_a_name_that_is_not_utf8(tmp_path, grey, suffix):
    savers = {
        ".npy": lambda path: np.save(path, grey),
        ".img": lambda path: save_raster(path, grey, "ENVI"),
    }
    savers.get(suffix, Image.fromarray(grey).save)(tmp_path / f"a{suffix}")
    (folder := tmp_path / os.fsdecode(b"\xe9t\xe9")).mkdir()
    for file in tmp_path.glob("a.*"):
        file.rename(folder / (os.fsdecode(b"caf\xe9 1") + file.name[1:]))
    assert_reads_as(folder / (os.fsdecode(b"caf\xe9 1") + suffix), grey)


@pytest.mark.parametrize(("suffix", "error"), [(".tif", 0), (".jpg", 3)])
def test_cmyk(tmp_path, rgb, suffix, error):
    options = {"quality": 100} if error else {}
    Image.fromarray(rgb).convert("CMYK").save(path := tmp_path / f"a{suffix}", **options)
    np.testing.assert_allclose(picture_of(open_raster(path)).astype(int), rgb, atol=error)


@pytest.mark.parametrize(("driver", "suffix"), [("PNG", ".png"), ("GTiff", ".tif")])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_16_bits_are_all_kept(tmp_path, rng, driver, suffix, channels):
    values = rng.integers(0, 65536, (9, 11), np.uint16)
    opaque = np.arange(99).reshape(9, 11) > (4 if channels % 2 == 0 else -1)
    layers = [values] * (3 if channels > 2 else 1) + [opaque * np.uint16(65535)]
    options = (
        {"photometric": "RGB" if channels > 2 else "MINISBLACK", "alpha": "YES"}
        if suffix == ".tif"
        else {}
    )
    path = save_raster(tmp_path / f"a{suffix}", np.dstack(layers[:channels]), driver, **options)
    assert_reads_as(path, values, None if opaque.all() else opaque)


@pytest.mark.parametrize("white", [3, 100, 255, 4095, 65535])
@pytest.mark.parametrize("magic", ["P2", "P3", "P5", "P6"])
def test_netpbm_keeps_its_stored_values(tmp_path, rng, magic, white):
    channels = 3 if magic in ("P3", "P6") else 1
    values = rng.integers(0, white + 1, (5, 7, channels))
    values[0, 0] = white
    plain = " ".join(map(str, values.flat)).encode()
    raw = values.astype("u1" if white < 256 else ">u2").tobytes()
    header = f"{magic}\n# made by hand\n7 5\n{white}\n".encode()
    (path := tmp_path / "a.pnm").write_bytes(header + (plain if magic < "P4" else raw))
    assert_reads_as(path, values[..., -1], band=channels)
    assert picture_of(open_raster(path)).max() == (255 if white < 256 else 65535)


@pytest.mark.parametrize("bits", [10, 12])
def test_a_deep_avif(tmp_path, rng, bits):
    values = rng.integers(0, 2**bits, (16, 24, 3), np.uint16)
    data = imagecodecs.avif_encode(values, level=100, bitspersample=bits)
    (path := tmp_path / "a.avif").write_bytes(data)
    assert_reads_as(path, values[..., 1], band=2)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pbm", ".bmp"])
def test_one_bit(tmp_path, grey, suffix):
    Image.fromarray(grey > 50).save(path := tmp_path / f"a{suffix}")
    assert_reads_as(path, (grey > 50) * 255)


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
def test_a_transparent_grey_at_any_depth(tmp_path, rng, bits):
    stored = rng.integers(0, 2**bits, (6, 9))
    for key in (stored.min(), stored.max()):
        path = save_png(tmp_path / "a.png", stored, greyscale=True, bitdepth=bits, transparent=key)
        assert_reads_as(path, stored * max(1, 255 // (2**bits - 1)), stored != key)


@pytest.mark.parametrize("bits", [8, 16])
def test_a_transparent_colour(tmp_path, rng, bits):
    stored = rng.integers(0, 2, (6, 9, 3)) * (2**bits - 2)
    key = tuple(stored[0, 0].tolist())
    path = save_png(tmp_path / "a.png", stored, greyscale=False, bitdepth=bits, transparent=key)
    assert_reads_as(path, stored[..., 0], (stored != key).any(axis=2), band=1)


def test_a_palettes_transparency(tmp_path, rng):
    stored, table = rng.integers(0, 3, (6, 9)), [(9, 9, 9, 0), (50, 50, 50, 99), (7, 7, 7, 255)]
    path = save_png(tmp_path / "a.png", stored, palette=table)
    assert_reads_as(path, np.array(table)[stored, 0], stored > 0)
    np.testing.assert_array_equal(picture_of(open_raster(path)), np.array(table)[stored])


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("ramp", ["Blues", "viridis", "jet", "hot", "nipy_spectral"])
def test_a_ramp_of_colours_is_only_for_display(tmp_path, grey, suffix, ramp):
    picture = Image.fromarray(grey)
    picture.putpalette(colormaps[ramp](np.arange(256), bytes=True)[:, :3].tobytes())
    picture.save(path := tmp_path / f"a{suffix}")
    assert_reads_as(path, grey)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("colours", [8, 64, 256])
def test_a_photographs_palette_is_its_colours(tmp_path, astronaut, suffix, colours):
    picture = Image.fromarray(astronaut[::4, ::4]).quantize(colours)
    picture.save(path := tmp_path / f"a{suffix}")
    assert_reads_as(path, picture.convert("RGB").convert("L"))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", [".jpg L", ".png L", ".avif RGB", ".tif L", ".tif CMYK"])
def test_exif_orientation(tmp_path, grey, orientation, kind):
    (suffix, mode), exif = kind.split(), Image.Exif()
    exif[0x0112] = orientation
    options = {"compression": "tiff_lzw"} if suffix == ".tif" else {}
    Image.fromarray(grey).convert(mode).save(path := tmp_path / f"a{suffix}", exif=exif, **options)
    with Image.open(path) as picture:
        expected = ImageOps.exif_transpose(picture).convert("L")
    assert expected.size == (grey.shape if orientation > 4 else grey.shape[::-1])
    assert_reads_as(path, expected)


@pytest.mark.parametrize(
    "names",
    ["a.png a.pgw", "a.jpg a.jgw", "a.tif a.tfw", "a.jpg a.wld", "a.avif a.wld", "A.PNG A.PGW"],
)
def test_a_world_file_and_its_projection(tmp_path, grey, names):
    path, world = (tmp_path / name for name in names.split())
    Image.fromarray(grey).save(path)
    world.write_text("30\n0\n0\n-30\n500015\n3999985\n", newline="\r\n")
    assert (open_raster(path).grid.transform, open_raster(path).grid.crs) == (
        UTM["transform"],
        None,
    )
    path.with_suffix(".prj").write_text(rasterio.CRS.from_epsg(32633).to_wkt(version="WKT1_ESRI"))
    assert open_raster(path).grid.crs.to_epsg() == 32633


@pytest.mark.parametrize("text", ["30 0 0 -30", "30 0 0 −30 5 5", "30 0 0 -30 500,000.5 5"])
def test_a_world_file_that_is_not_understood_is_named(tmp_path, grey, text):
    Image.fromarray(grey).save(tmp_path / "a.png")
    (tmp_path / "a.pgw").write_text(text.replace(" ", "\n"), "utf-8")
    assert_refused(tmp_path / "a.png", "a.pgw")


def test_a_photograph_of_200_megapixels(tmp_path, monkeypatch):
    Image.new("L", (16_000, 12_500), 77).save(path := tmp_path / "a.jpg")
    assert (
        layer_of(path).read((slice(12_490, None), slice(0, 3))).values.tolist() == [[77] * 3] * 10
    )
    monkeypatch.setattr("imkern._core.limits.memory", lambda: 10**8)
    assert_refused(path, "too large")


def test_several_frames_are_refused(tmp_path, grey):
    frames = [Image.fromarray(grey), Image.fromarray(~grey)]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:])
    assert_refused(tmp_path / "a.gif", "several frames")

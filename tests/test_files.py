"""Files as people save them give the pixels of a clean one, or an error that names the cause."""

import numpy as np
import pytest
import rasterio
import scipy.io
import tifffile
from PIL import Image, ImageOps

from imkern._files import replacing
from imkern.cli.reading import read, read_integers

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
UTM = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 500_000, 0, -30, 4_000_000)}


@pytest.fixture
def grey(camera):
    return camera[100:140, 200:260].copy()


@pytest.fixture
def rgb(astronaut):
    return astronaut[100:140, 200:260].copy()


def save_raster(path, pixels, driver="GTiff", **options):
    bands = np.atleast_3d(pixels).transpose(2, 0, 1)
    count, height, width = bands.shape
    with rasterio.open(
        path, "w", driver, width, height, count, dtype=bands.dtype, **options
    ) as file:
        file.write(bands)
    return path


def assert_reads_as(path, expected, valid=None, **options):
    values, used = read(path).grey(**options)
    np.testing.assert_array_equal(values, expected)
    np.testing.assert_array_equal(used, valid)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".PNG", ".TIFF"])
@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_grey_in_any_mode(tmp_path, grey, suffix, mode):
    picture = Image.fromarray(grey).convert(mode)
    if mode == "P":
        picture = picture.remap_palette(list(range(255, -1, -1)))
    picture.save(path := tmp_path / f"ünï [1]{suffix}")
    assert_reads_as(path, grey)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
def test_colour_becomes_pillows_grey(tmp_path, rgb, suffix):
    Image.fromarray(rgb).save(path := tmp_path / f"a{suffix}")
    with Image.open(path) as picture:
        assert_reads_as(path, picture.convert("L"))
        assert_reads_as(path, picture.getchannel("G"), band=2)


@pytest.mark.parametrize(("suffix", "error"), [(".tif", 0), (".jpg", 3)])
def test_cmyk(tmp_path, rgb, suffix, error):
    Image.fromarray(rgb).convert("CMYK").save(
        path := tmp_path / f"a{suffix}", **({"quality": 100} if error else {})
    )
    np.testing.assert_allclose(read(path).pixels[..., :3].astype(int), rgb, atol=error)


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


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_one_bit(tmp_path, grey, suffix):
    Image.fromarray(grey > 50).save(path := tmp_path / f"a{suffix}")
    assert_reads_as(path, (grey > 50) * 255)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_white_is_zero(tmp_path, grey, dtype):
    tifffile.imwrite(path := tmp_path / "a.tif", ~grey.astype(dtype), photometric="miniswhite")
    assert_reads_as(path, grey)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("suffix", "mode"), [(".jpg", "L"), (".png", "L"), (".tif", "L"), (".tif", "CMYK")]
)
def test_exif_orientation(tmp_path, grey, orientation, suffix, mode):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(grey).convert(mode).save(
        path := tmp_path / f"a{suffix}",
        exif=exif,
        **({"compression": "tiff_lzw"} if suffix == ".tif" else {}),
    )
    with Image.open(path) as picture:
        expected = ImageOps.exif_transpose(picture).convert("L")
    assert expected.size == (grey.shape if orientation > 4 else grey.shape[::-1])
    assert_reads_as(path, expected)


def test_transparency_nodata_and_nan_are_masks(tmp_path, grey):
    valid = grey != grey[0, 0]
    Image.fromarray(np.dstack([grey, valid * np.uint8(9)])).save(tmp_path / "alpha.png")
    Image.fromarray(grey).save(tmp_path / "keyed.png", transparency=int(grey[0, 0]))
    save_raster(tmp_path / "nodata.tif", grey, nodata=grey[0, 0], **UTM)
    save_raster(tmp_path / "nodata.img", grey, "ENVI", nodata=grey[0, 0])
    for name in ("alpha.png", "keyed.png", "nodata.tif", "nodata.hdr"):
        assert_reads_as(tmp_path / name, grey, valid)
    np.save(tmp_path / "nan.npy", holed := np.where(valid, grey, np.nan))
    assert_reads_as(tmp_path / "nan.npy", holed, valid)


def test_a_pure_colour_is_not_nodata(tmp_path):
    path = save_raster(tmp_path / "a.tif", np.uint8([[[255, 0, 0], [0, 0, 0]]]), nodata=0)
    assert_reads_as(path, [[76, 0]], [[True, False]])


def test_pages_and_volumes(tmp_path, rng):
    volume = rng.integers(0, 999, (5, 6, 7), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", volume, imagej=True)
    np.save(tmp_path / "a.npy", volume.astype(">u2"))
    assert_reads_as(tmp_path / "a.tif", volume[2], band=3)
    assert_reads_as(tmp_path / "a.npy", volume[..., 2], band=3)
    for name in ("a.tif", "a.npy"):
        assert_reads_as(tmp_path / name, volume, volume=True)
        with pytest.raises(ValueError, match=r"--band.*--volume"):
            read(tmp_path / name).grey()


def test_overviews_are_not_pages(tmp_path, grey):
    with rasterio.open(path := save_raster(tmp_path / "a.tif", grey, bigtiff="YES"), "r+") as file:
        file.build_overviews([2])
    assert_reads_as(path, grey)


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_envi_by_either_name(tmp_path, rng, interleave, newline):
    cube = rng.integers(-999, 999, (4, 5, 6)).astype(">i2")
    axes = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave]
    (tmp_path / "a.dat").write_bytes(bytes(16) + cube.transpose(axes).tobytes())
    header = "ENVI\nsamples = 5\nlines = 4\nbands = 6\nheader offset = 16\ndata type = 2\n"
    (tmp_path / "a.hdr").write_text(
        f"{header}interleave = {interleave}\nbyte order = 1\n", newline=newline
    )
    for name in ("a.hdr", "a.dat"):
        np.testing.assert_array_equal(read(tmp_path / name).pixels, cube)


@pytest.mark.parametrize("line", ["byte\xa0order = 1", "byte order =\xa01"])
def test_a_no_break_space_in_an_envi_header_is_named(tmp_path, line):
    (tmp_path / "a.dat").write_bytes(bytes(8))
    header = f"ENVI\nsamples = 2\nlines = 2\nbands = 1\ndata type = 2\n{line}\n"
    (tmp_path / "a.hdr").write_text(header, "utf-8")
    with pytest.raises(ValueError, match=r"byte.*order.*stray character"):
        read(tmp_path / "a.hdr")


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}])
def test_matlab(tmp_path, grey, options):
    scipy.io.savemat(tmp_path / "one.mat", {"scene": grey, "bands": [1, 2, 3]}, **options)
    scipy.io.savemat(tmp_path / "two.mat", {"scene": grey, "other": grey.T}, **options)
    assert_reads_as(tmp_path / "one.mat", grey)
    assert_reads_as(tmp_path / "two.mat:other", grey.T)
    for name in ("two.mat", "two.mat:third"):
        with pytest.raises(ValueError, match="scene, other; choose one"):
            read(tmp_path / name)


def test_matlab_7_3_is_named(tmp_path):
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(512))
    with pytest.raises(ValueError, match="-v7"):
        read(tmp_path / "a.mat")


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".img", ".npy", ".mat"])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.97])
def test_truncated_files(tmp_path, camera, capfd, suffix, share):
    path = tmp_path / f"a{suffix}"
    savers = {
        ".img": lambda: save_raster(path, camera, "ENVI"),
        ".npy": lambda: np.save(path, camera),
        ".mat": lambda: scipy.io.savemat(path, {"a": camera}),
    }
    savers.get(suffix, lambda: Image.fromarray(camera).save(path))()
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(ValueError, match=rf"a\{suffix}: .*(truncated|empty|damaged)"):
        read(path)
    assert capfd.readouterr().err == ""


def test_missing_and_unusable_files(tmp_path):
    (tmp_path / "alone.hdr").write_text("ENVI")
    np.save(tmp_path / "flat.npy", np.zeros(5))
    np.save(tmp_path / "pickled.npy", np.array([[None]]))
    cases = {
        "gone.png": "no such file",
        "": "folder",
        "alone.hdr": "no data file",
        "flat.npy": "2-D",
        "pickled.npy": "Object",
    }
    for name, cause in cases.items():
        with pytest.raises(ValueError, match=cause):
            read(tmp_path / name)


def test_labels_keep_their_numbers(tmp_path, grey):
    like, labels = read(save_raster(tmp_path / "image.tif", grey, **UTM)), grey // 64
    picture = Image.fromarray(labels)
    picture.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255])
    picture.save(tmp_path / "palette.png")
    picture.save(tmp_path / "palette.tif")
    scipy.io.savemat(tmp_path / "double.mat", {"labels": labels.astype(float)})
    save_raster(tmp_path / "nodata.tif", np.where(labels, labels, 99), nodata=99, **UTM)
    for name in ("palette.png", "palette.tif", "double.mat", "nodata.tif"):
        np.testing.assert_array_equal(read_integers(tmp_path / name, like, grey.shape), labels)

    picture.convert("RGB").save(tmp_path / "colour.png")
    Image.fromarray(labels).save(tmp_path / "lossy.jpg")
    np.save(tmp_path / "halves.npy", labels / 2)
    np.save(tmp_path / "turned.npy", labels.T)
    save_raster(
        tmp_path / "moved.tif",
        labels,
        crs=UTM["crs"],
        transform=rasterio.Affine(30, 0, 500_030, 0, -30, 4_000_000),
    )
    cases = {
        "colour.png": "colour",
        "lossy.jpg": "JPEG",
        "halves.npy": "integers",
        "turned.npy": "shape",
        "moved.tif": "grid",
    }
    for name, cause in cases.items():
        with pytest.raises(ValueError, match=cause):
            read_integers(tmp_path / name, like, grey.shape)


def test_real_rasters(public_data):
    folder = public_data("raster_formats")
    landsat, corn = read(folder / "L7_ETMs.tif"), read(folder / "corn-kernel-hyperspectral.hdr")
    np.testing.assert_array_equal(landsat.pixels, tifffile.imread(folder / "L7_ETMs.tif"))
    assert landsat.georeferencing["crs"].is_projected
    raw = np.fromfile(folder / "corn-kernel-hyperspectral.raw", "<u2").reshape(31, 580, 43)
    np.testing.assert_array_equal(corn.pixels, raw.transpose(0, 2, 1))


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")

    def write_half():
        with replacing(path) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.csv", "old")]


def test_a_write_keeps_links_and_permissions(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    path.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(path)
    with replacing(link) as stream:
        stream.write(b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )

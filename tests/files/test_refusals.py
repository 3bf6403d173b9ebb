"""A file that can't be used gets its true cause."""

import os

import nrrd
import numpy as np
import pytest
import scipy.io
import SimpleITK as sitk
import xarray
from PIL import Image

from imkern._io import errors
from imkern._io.folders import Unreadable, pictures_in
from imkern._io.labels import open_labels
from tests.files.saving import assert_refused, layer_of, save_raster


def save(path, grey):
    savers = {
        ".img": lambda: save_raster(path, grey, "ENVI"),
        ".npy": lambda: np.save(path, grey),
        ".npz": lambda: np.savez(path, grey),
        ".mat": lambda: scipy.io.savemat(path, {"a": grey}),
        ".nc": lambda: xarray.DataArray(grey).to_netcdf(path),
        ".cdf": lambda: xarray.DataArray(grey.astype("i2")).to_netcdf(path, engine="scipy"),
        ".nii": lambda: sitk.WriteImage(sitk.GetImageFromArray(grey), path),
        ".nrrd": lambda: nrrd.write(str(path), grey),
        ".dcm": lambda: sitk.WriteImage(sitk.GetImageFromArray(grey), path),
    }
    savers.get(path.suffix, lambda: Image.fromarray(grey).save(path))()
    return path


@pytest.mark.parametrize(
    "suffix",
    [
        ".png",
        ".jpg",
        ".tif",
        ".jp2",
        ".avif",
        ".pgm",
        ".img",
        ".npy",
        ".npz",
        ".mat",
        ".nc",
        ".cdf",
        ".nii",
        ".nrrd",
        ".dcm",
    ],
)
@pytest.mark.parametrize("share", [0, 0.004, 0.5, 0.97])
def test_truncated_files(tmp_path, camera, capfd, suffix, share):
    path = save(tmp_path / f"a{suffix}", camera)
    os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(ValueError, match=rf"a\{suffix}: .*(truncated|empty|damaged)"):
        layer_of(path).read()
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.heic", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"),
        ("a.jpg", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"),
        ("a.jxl", b"\xff\x0a"),
        ("a.png", b"<html>"),
        ("a.psd", b"8BPS"),
        ("a.czi", b"ZISRAWFILE"),
        ("a.nef", b"II*\0"),
        ("a.hdr", b"#?RADIANCE"),
        ("a.mp4", b"\0\0\0\x18ftypisom"),
    ],
)
def test_a_format_that_is_not_read_is_not_called_damaged(tmp_path, name, start):
    (tmp_path / name).write_bytes(start + bytes(999))
    assert_refused(tmp_path / name, "isn't read")


@pytest.mark.parametrize(
    ("name", "extra"), [("a.nii", "medical"), ("a.nrrd", "medical"), ("a.nc", "netcdf")]
)
def test_a_missing_extra_is_named(tmp_path, grey, monkeypatch, name, extra):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    assert_refused(save(tmp_path / name, grey), rf'pip install "\.\[{extra}\]"')
    (tmp_path / "a.geojson").write_text("{}")
    with pytest.raises(ValueError, match="polygons extra"):
        open_labels(tmp_path / "a.geojson")


def test_missing_and_unusable_files(tmp_path, grey):
    (tmp_path / "alone.hdr").write_text("ENVI")
    np.save(tmp_path / "flat.npy", np.zeros(5))
    np.save(tmp_path / "pickled.npy", np.array([[None]]))
    save_raster(tmp_path / "waves.tif", grey.astype("c8"))
    save(tmp_path / "one.png", grey)
    (tmp_path / "folder").mkdir()
    cases = {
        "gone.png": "no such file",
        "folder": "is a folder",
        "alone.hdr": "no data file",
        "flat.npy": "2-D",
        "pickled.npy": "Python objects",
        "waves.tif": "complex",
        "one.png:2": "leave out :2",
    }
    for name, cause in cases.items():
        assert_refused(tmp_path / name, cause)


def test_no_picture_in_a_folder_is_lost(tmp_path, monkeypatch):
    for name in ("all/a/1.jp2", "all/a/notes.txt", "all/.b/2.png", "all/c/3.CR2", "far/4.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    top = tmp_path / "all"
    for name, target in {"d": "far", "e": "gone", "a/loop": "all"}.items():
        (top / name).symlink_to(tmp_path / target)
    (top / "locked").mkdir()

    # Permissions don't stop root, who may be running the tests.
    plain = type(top).iterdir

    def iterdir(folder):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return plain(folder)

    monkeypatch.setattr(type(top), "iterdir", iterdir)
    assert list(pictures_in(top)) == [
        top / "a/1.jp2",
        top / "c/3.CR2",
        top / "d/4.png",
        Unreadable(top / "e", "is a link to nothing"),
        Unreadable(top / "locked", "this folder can't be read: Permission denied"),
    ]

"""An output is whole and readable, or the old one stays."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
import rasterio
from PIL import Image

from imkern._core.files import replacing
from tests.files.saving import UTM, save_raster


@contextmanager
def files_limited_to(size):
    """As `ulimit -f` does. Writes past it fail, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "words",
    [
        "texture a.tif -o out.tif",
        "texture a.npy -o out.tif",
        "texture a.tif -o out.npz",
        "texture a.tif --labels labels.npy -o out.csv",
        "hyperspectral a.npy labels.npy --largest-radius 0 --components pca -o out.tif",
        "hyperspectral a.npy labels.npy --largest-radius 0 --components pca -o out.npy",
    ],
)
def test_wherever_the_disk_fills(imkern, camera, tmp_path, words):
    side = 300 if words.startswith("texture") else 20
    save_raster("a.tif", camera[:side, :side], **UTM)
    np.save("a.npy", camera[:side, :side])
    np.save("labels.npy", 1 + np.tri(side, dtype=int))
    imkern(*words.split())
    output, before = words.split()[-1], contents(tmp_path)
    size = len(before[output])
    for limit in {size - 1, size - 2, size - 9, size - 300, size - 5000, size // 2, 100, 1}:
        if limit > 0:
            with files_limited_to(limit):
                message = imkern(*words.split(), fails=True)
            assert message == f"imkern: {output}: not written: File too large"
            assert contents(tmp_path) == before


@pytest.mark.parametrize("form", ["JPEG", "PNG", "npy"])
def test_libraries_that_miss_a_short_write(tmp_path, camera, form):
    def save():
        with replacing(tmp_path / "a") as stream:
            np.save(stream, camera) if form == "npy" else Image.fromarray(camera).save(stream, form)

    save()
    before = contents(tmp_path)
    with files_limited_to(len(before["a"]) - 1), pytest.raises(ValueError, match="not written"):
        save()
    assert contents(tmp_path) == before


def test_sidecars_go_with_the_old_file(imkern, camera, tmp_path):
    save_raster("a.tif", camera[:99, :99], **UTM)
    imkern("texture", "a.tif", "--features", "contrast")
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open("a_texture.tif", "r+") as file:
        file.build_overviews([2])
    with rasterio.open("a_texture.tif") as file:
        file.stats()
    assert {"a_texture.tif.aux.xml", "a_texture.tif.ovr"} < set(contents(tmp_path))
    imkern("texture", "a.tif", "--features", "entropy")
    assert set(contents(tmp_path)) == {"a.tif", "a_texture.tif"}


def test_a_crs_that_tiff_cannot_hold_comes_in_a_sidecar(imkern, camera):
    crs = rasterio.CRS.from_proj4("+proj=ob_tran +o_proj=longlat +o_lat_p=40 +lon_0=10 +R=6371229")
    save_raster("a.tif", camera[:9, :9], crs=crs, transform=rasterio.Affine(1, 0, 3, 0, -1, 3))
    imkern("texture", "a.tif")
    with rasterio.open("a_texture.tif") as file:
        assert file.crs.to_dict() == crs.to_dict()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGKILL"])
def test_a_signal_while_streaming(tmp_path, rng, name):
    """One chunk of these maps takes minutes, so a run that waited for it would not end here."""
    number = getattr(signal, name)
    save_raster(tmp_path / "a.tif", rng.integers(0, 256, (900, 900), np.uint8))
    (tmp_path / "old.tif").write_text("old")
    words = "texture a.tif -o old.tif --window 101 --levels 256 --features max_correlation"
    with subprocess.Popen(
        [sys.executable, "-m", "imkern", *words.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while not list(tmp_path.glob(".*/*")) and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(number)
            assert process.wait(60) == -number
            assert b"Traceback" not in process.stderr.read()
        finally:
            process.kill()
    assert (tmp_path / "old.tif").read_text() == "old"
    assert name == "SIGKILL" or sorted(os.listdir(tmp_path)) == ["a.tif", "old.tif"]


def test_a_programs_own_signal_handlers_are_left_alone(tmp_path):
    received = []
    before = signal.signal(signal.SIGUSR1, lambda *_: received.append(1))
    try:
        with replacing(tmp_path / "a") as stream:
            signal.raise_signal(signal.SIGUSR1)
            stream.write(b"new")
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert (received, contents(tmp_path)) == ([1], {"a": b"new"})
    assert signal.getsignal(signal.SIGUSR2) == signal.SIG_DFL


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

import csv
import resource
import subprocess
import sys

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.control import GroundControlPoint

import imkern as ik
from tests.test_files import UTM, save_raster

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def test_info(imkern):
    assert f"isa      {ik.info()['isa']}" in imkern("info").out


def test_demo(imkern):
    rows = [line.split() for line in imkern("demo").out.splitlines() if " ms" in line]
    assert [(row[0], row[-1]) for row in rows] == [
        (name, "yes") for name in ("glcm", "reconstruct", "kmeans", "histogram", "curvelet")
    ]
    with Image.open("imkern-demo.png") as picture:
        assert np.std(picture) > 20


def test_demo_of_a_users_file_notices_a_wrong_kernel(imkern, camera, monkeypatch):
    np.save(name := r"$\odd{ [red].npy", np.where(camera > 9, camera / 7, np.nan)[:60, :90])
    assert name in imkern("demo", name, "-o", "mine.png").out
    monkeypatch.setattr(ik, "reconstruct", lambda seed, mask, workers: seed)
    assert "reconstruct disagreed" in imkern("demo", name, fails=True)


def test_maps_are_the_librarys_and_keep_their_place(imkern, camera):
    image = np.tile(camera, (3, 2)).astype(np.int16)
    image[500:530, :40] = -9999
    save_raster("scene.tif", np.dstack([image * 0, image]), nodata=-9999, **UTM)
    printed = imkern(
        "texture", "scene.tif", "--band", 2, "--features", "entropy, contrast", "--window", 5
    )
    assert "Texture" in printed.err
    expected = ik.texture_map(
        image, 5, levels=32, range=(0, 255), mask=image >= 0, features=["entropy", "contrast"]
    )
    with rasterio.open("scene_texture.tif") as result:
        assert (result.crs, result.transform) == (UTM["crs"], UTM["transform"])
        assert result.descriptions == ("entropy", "contrast")
        np.testing.assert_array_equal(result.read(), list(expected.values()))
        np.testing.assert_array_equal(result.read_masks(1) > 0, image >= 0)


def test_a_flat_scene_streams(imkern):
    save_raster("flat.tif", np.full((9, 9), 7.5))
    assert "from 7.5 to 7.5" in imkern("texture", "flat.tif", "--features", "asm").out
    with rasterio.open("flat_texture.tif") as result:
        assert (result.read() == 1).all()


def test_control_points_are_kept(imkern, camera):
    points = [
        GroundControlPoint(y, x, 10 + x / 99, 50 - y / 99) for y, x in [(0, 0), (0, 9), (9, 0)]
    ]
    save_raster("a.tif", camera[:9, :9], gcps=points, crs="EPSG:4326")
    imkern("texture", "a.tif")
    with rasterio.open("a_texture.tif") as result:
        assert [(p.x, p.y) for p in result.gcps[0]] == [(p.x, p.y) for p in points]


def test_8_and_16_bits_give_the_same_maps(imkern, camera):
    Image.fromarray(camera[90:140]).save("8.png")
    Image.fromarray(camera[90:140] * np.uint16(257)).save("16.png")
    for bits in (8, 16):
        imkern("texture", f"{bits}.png", "-o", f"{bits}.npz")
    np.testing.assert_equal(dict(np.load("8.npz")), dict(np.load("16.npz")))


@pytest.mark.parametrize("shape", [(20, 30), (4, 5, 30)])
def test_a_row_for_each_label(imkern, rng, shape):
    image, mask = rng.integers(0, 256, shape, np.uint8), rng.random(shape) < 0.9
    labels = rng.choice([0, 3, 4_000_000_000], shape)
    labels.flat[0], mask.flat[0] = 7, True
    for name, array in {"image": image, "labels": labels, "mask": mask}.items():
        np.save(name, array)
    options = ["--levels", 256, "--range", 0, 256, *["--volume"] * (len(shape) - 2)]
    imkern("texture", "image.npy", "--labels", "labels.npy", "--mask", "mask.npy", *options)
    with open("image_texture.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows] == ["3", "7", "4000000000"]
    assert (rows[1]["pixels"], rows[1]["contrast"]) == ("1", "")
    inside = mask & (labels == 3)
    expected = {
        "label": 3,
        "pixels": inside.sum(),
        **ik.reference.haralick(image, mask=inside, aggregate="averaged"),
    }
    assert {name: float(value) for name, value in rows[0].items()} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gone.png", "gone.png: no such file"),
        ("bands.tif", "--band 1 to 5"),
        ("bands.tif --band 6", "no band 6"),
        ("a.tif --volume", "--volume"),
        ("a.tif --window 4", "--window"),
        ("a.tif --features shine", "shine"),
        ("a.tif --range 5 5", "range"),
        ("a.tif -o a.tif", "also an input"),
        ("a.tif -o a.xlsx", ".tif"),
        ("a.tif -o nowhere/b.tif", "does not exist"),
        ("a.tif --mask zeros.npy", "every pixel"),
        ("a.tif --labels zeros.npy", "no label"),
    ],
)
def test_one_line_names_the_cause(imkern, camera, tmp_path, words, cause):
    save_raster("a.tif", camera[:9, :9])
    save_raster("bands.tif", np.zeros((9, 9, 5), np.uint8))
    np.save("zeros.npy", np.zeros((9, 9), int))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in imkern("texture", *words.split(), fails=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "limit"), [("a.npy", 10**6), ("a.tif", 10**6), ("a.tif", 11_500_000)]
)
def test_a_full_disk_leaves_the_old_output(tmp_path, camera, name, limit):
    save_raster(tmp_path / "a.tif", camera)
    np.save(tmp_path / "a.npy", camera)
    (tmp_path / "old.tif").write_text("old")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "imkern", "texture", name, "-o", "old.tif"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("imkern: old.tif: not written: ")
    assert (tmp_path / "old.tif").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.npy", "a.tif", "old.tif"]


def test_real_rasters(imkern, public_data):
    folder = public_data("raster_formats")
    imkern("texture", folder / "L7_ETMs.tif", "--band", 4)
    with (
        rasterio.open(folder / "L7_ETMs.tif") as source,
        rasterio.open("L7_ETMs_texture.tif") as result,
    ):
        assert (result.crs, result.bounds, result.count) == (source.crs, source.bounds, 11)
    imkern("texture", folder / "corn-kernel-hyperspectral.hdr", "--band", 300, "-o", "corn.npz")
    assert np.load("corn.npz")["contrast"].shape == (31, 43)

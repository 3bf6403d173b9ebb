import json
import zipfile

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import tifffile
from PIL import Image
from rasterio.control import GroundControlPoint

import imkern as ik
from tests.files.saving import UTM, maps_of, rows_of, save_raster


def test_maps_are_the_librarys_and_keep_their_place(imkern, camera):
    image = np.tile(camera, (3, 2)).astype(np.int16)
    image[500:530, :40] = -9999
    save_raster("scene.tif", np.dstack([image * 0, image]), nodata=-9999, **UTM)
    printed = imkern(
        "texture", "scene.tif", "--band", 2, "--features", "Entropy, CONTRAST", "--window", 5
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
    rows = rows_of("image_texture.csv")
    assert [row["label"] for row in rows] == ["3", "7", "4000000000"]
    assert (rows[1]["pixels"], rows[1]["contrast"]) == ("1", "")
    inside = mask & (labels == 3)
    expected = {
        "label": 3,
        "pixels": inside.sum(),
        **ik.reference.haralick(image, mask=inside, aggregate="averaged"),
    }
    assert {name: float(rows[0][name]) for name in expected} == pytest.approx(expected)
    assert list(rows[0])[: len(expected)] == list(expected)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gone.png", "gone.png: no such file"),
        ("bands.tif", "--band 1 to 5"),
        ("bands.tif --band 6", "no band 6"),
        ("bands.tif --band 0", "no band 0"),
        ("bands.tif --band red", "--band takes"),
        ("a.tif --volume", "--volume"),
        ("a.tif --field id", "--labels"),
        ("a.tif --labels a.tif --field id", "polygons"),
        ("a.tif --axes y,x", "names its axes"),
        ("a.tif --mask zeros.npy --range 0 9", "every pixel"),
        ("a.tif --mask zeros.npy --quantile", "every pixel"),
        ("a.tif --mask zeros.npy --labels a.tif", "every pixel"),
        ("a.vrt -o a.tif", "also an input"),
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
    rasterio.shutil.copy("a.tif", "a.vrt", "VRT")
    np.save("zeros.npy", np.zeros((9, 9), int))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in imkern("texture", *words.split(), fails=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["a.tif", "a.jp2", "a.vrt", "a.img", "a.png"])
@pytest.mark.parametrize("output", ["maps.tif", "maps.npz"])
def test_chunks_leave_no_seams(imkern, camera, monkeypatch, name, output):
    monkeypatch.setattr("imkern.cli.texture.chunks._CHUNK_VALUES", 1)
    save_raster("a.tif", image := camera[:270, :300], **UTM)
    options = {"driver": "JP2OpenJPEG", "reversible": "YES", "quality": 100}
    drivers = {"a.jp2": options, "a.vrt": {"driver": "VRT"}, "a.img": {"driver": "ENVI"}}
    if name != "a.tif":
        rasterio.shutil.copy("a.tif", name, **drivers.get(name, {"driver": "PNG"}))
    imkern("texture", name, "-o", output, "--window", 9, "--distance", 2, "--features", "asm,mean")
    offsets = [(0, 2), (2, 2), (2, 0), (2, -2)]
    expected = ik.texture_map(
        ik.quantize(image, 32), 9, offsets, levels=32, features=["asm", "mean"]
    )
    found = maps_of(output) if output == "maps.tif" else dict(np.load(output))
    np.testing.assert_equal(found, expected)
    if output == "maps.tif":
        with rasterio.open(output) as file:
            assert (file.crs, file.transform) == tuple(UTM.values())


def test_the_maps_of_a_volume(imkern, rng, monkeypatch):
    monkeypatch.setattr("imkern.cli.texture.chunks._CHUNK_VALUES", 1)
    values = rng.integers(0, 999, (30, 2, 8, 9), np.uint16)
    tifffile.imwrite("a.tif", values, imagej=True, metadata={"axes": "ZCYX"})
    imkern("texture", "a.tif", "--volume", "--band", 2, "--window", 3)
    expected = ik.texture_map(ik.quantize(values[:, 1], 32), 3, levels=32)
    np.testing.assert_equal(dict(np.load("a_texture.npz")), expected)


def test_several_bands_each_have_their_own_range(imkern, camera):
    bands = [camera[:50, :60] * np.float32(gain) + gain for gain in (1, 10, 100, 1000)]
    bands[2] = np.full_like(bands[0], np.nan)
    save_raster("a.tif", np.dstack(bands))
    np.save("labels.npy", np.arange(3000).reshape(50, 60) // 1500 + 1)
    words = "texture", "a.tif", "--features", "contrast,asm"
    assert "band 4: 32 levels from" in imkern(*words, "--band", "4,1-2", "--band", 3).out
    together = maps_of("a_texture.tif")
    assert list(together)[:3] == ["band4_contrast", "band4_asm", "band1_contrast"]
    assert np.isnan(together["band3_asm"]).all()
    imkern(*words, "--band", "all", "--labels", "labels.npy")
    table = rows_of("a_texture.csv")
    for band in "124":
        imkern(*words, "--band", band)
        np.testing.assert_array_equal(maps_of("a_texture.tif")["asm"], together[f"band{band}_asm"])
        imkern(*words, "--band", band, "--labels", "labels.npy")
        alone = [row | {"band": band} for row in rows_of("a_texture.csv")]
        assert [row for row in table if row["band"] == band] == alone


def test_an_output_records_how_it_was_made(imkern, camera):
    image = np.dstack([camera[:30, :30] / 7, camera[:30, :30]])
    save_raster("a.tif", image)
    np.save("labels.npy", np.ones((30, 30), int))
    words = "texture", "a.tif", "--band", "all", "--levels", 9, "--window", 5, "--features", "asm"
    imkern(*words)
    imkern(*words, "-o", "a.npz")
    imkern(*words, "--labels", "labels.npy")
    with rasterio.open("a_texture.tif") as tiff, zipfile.ZipFile("a.npz") as archive:
        comment = json.loads(archive.getinfo("band1_asm.npy").comment)
        for record in (tiff.tags(1), comment, rows_of("a_texture.csv")[0]):
            ends = float(record["range_low"]), float(record["range_high"])
            assert ends == (image[..., 0].min(), image[..., 0].max())
            assert (int(record["levels"]), record["imkern_version"]) == (9, ik.__version__)
        assert (tiff.tags()["window"], json.loads(archive.comment)["window"]) == ("5", 5)
        assert "range_low" not in tiff.tags()


def test_ibsi_has_its_own_conventions(imkern):
    np.save("a.npy", [[10, 20], [10, 20]])
    np.save("labels.npy", [[1, 1], [1, 1]])
    words = "texture", "a.npy", "--levels", 2, "--features", "IBSI"
    imkern(*words, "--labels", "labels.npy")
    imkern(*words, "--window", 3)
    # Every direction has two equal cells: (1, 2) and (2, 1), or down the columns (1, 1) and (2, 2).
    expected = {"mean": 1.5, "entropy": 1, "sum_average": 3, "autocorrelation": (3 * 2 + 2.5) / 4}
    (row,), maps = rows_of("a_texture.csv"), maps_of("a_texture.tif")
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected)
    assert {name: maps[name][0, 0] for name in expected} == pytest.approx(expected)


def test_ibsis_phantom(imkern, public_data):
    folder = public_data("ibsi")
    options = "--labels", folder / "mask.nii.gz", "--levels", 6, "--features", "ibsi"
    imkern("texture", folder / "phantom.nii.gz", *options)
    (row,) = rows_of("phantom_texture.csv")
    published = {"mean": 2.14, "entropy": 2.40, "sum_entropy": 1.92, "autocorrelation": 5.06}
    assert {name: round(float(row[name]), 2) for name in published} == published

"""`imkern texture --labels`: families, re-segmentation, resampling and folders."""

import csv
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

import imkern as ik
from tests.files.saving import UTM, rows_of, save_raster

RNG = np.random.default_rng(0)
SCAN = ndimage.uniform_filter(RNG.integers(-1500, 900, (7, 13, 16)), 2).astype(np.int16)
LABELS = np.zeros(SCAN.shape, np.uint8)
LABELS[1:6, 2:9, 3:8], LABELS[2:, 4:, 8:] = 2, 9
SPACING = (1, 0.75, 3)


def save(path, pixels, spacing=SPACING):
    Path(path).parent.mkdir(exist_ok=True)
    image = sitk.GetImageFromArray(pixels)
    image.SetSpacing(spacing)
    sitk.WriteImage(image, path)


@pytest.fixture
def table(imkern):
    """Return the rows that these options give."""

    def run(options, image=SCAN, labels=LABELS, spacing=SPACING):
        save("scan.nrrd", image, spacing)
        save("labels.nii.gz", labels, spacing)
        imkern("texture", "scan.nrrd", "--labels", "labels.nii.gz", *options.split())
        return rows_of("scan_texture.csv")

    return run


def assert_holds(rows, expected):
    for name, column in expected.items():
        found = [float(row[name] or "nan") for row in rows]
        np.testing.assert_allclose(found, column, rtol=1e-9, atol=1e-9, err_msg=name)


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--families all", {"levels": 32}),
        ("--families all --bin-width 25 --keep -600 0", {"bin_width": 25, "keep": (-600, 0)}),
        (
            "--families GLCM,ngtdm --families glrlm --distance 1,3 --levels 8 --range -900 300",
            {"families": ["glcm", "ngtdm", "glrlm"], "distances": [1, 3], "levels": 8}
            | {"range": (-900, 300)},
        ),
        ("--families all --keep -inf -300", {"levels": 32, "keep": (-np.inf, -300)}),
    ],
)
def test_families_are_the_librarys(table, options, keywords):
    rows, expected = table(options), ik.texture_table(SCAN, LABELS, **keywords)
    assert list(rows[0])[: len(expected)] == list(expected)
    assert_holds(rows, expected)


def test_a_row_for_each_aggregation_and_a_record(table):
    ways = ["2d-averaged", "3d-merged"]
    rows = table(f"--families glrlm --bin-width 50 --keep -700 90 --aggregate {','.join(ways)}")
    for way in ways:
        keywords = {"families": "glrlm", "bin_width": 50, "keep": (-700, 90), "aggregate": way}
        own = [row for row in rows if row["aggregate"] == way]
        assert_holds(own, ik.texture_table(SCAN, LABELS, **keywords))
    record = {"range_low": -700, "levels": np.nan, "bin_width": 50, "keep_high": 90}
    assert_holds(rows, record)


def test_features_take_the_options_of_families(table):
    options = "--bin-width 50 --keep -700 90 --aggregate 2d-slice-merged --distance 1 --distance 2"
    rows = table(f"--features ibsi {options}")
    expected = table(f"--families glcm {options}")
    for name in ("contrast_d1", "mean_d2", "entropy_d2"):
        assert_holds(rows, {name: [float(row[f"glcm_{name}"]) for row in expected]})
    assert [row["pixels"] for row in rows] == [row["pixels"] for row in expected]


def test_the_columns_without_further_options(table):
    record = "range_low range_high levels spacing distance conventions imkern_version"
    assert list(table("--features asm")[0]) == ["label", "pixels", "asm", *record.split()]


def test_outliers_are_found_in_each_whole_region(table):
    image = np.array([[0] * 9 + [10], [0.1] * 10, [-7, 7, -7, 7, -7, 7, -7, 7, 0, 900]])
    labels = np.arange(1, 4, dtype=np.uint8).repeat(10).reshape(3, 10)
    rows = table("--families statistics --keep-sigmas 0.5 --keep -5 99", image, labels, (1, 1))
    assert_holds(rows, {"pixels": [9, 10, 5], "statistics_maximum": [0, 0.1, 7]})


def by_ibsi(array, sizes, order=1):
    """Resample the whole of an array of SPACING, about its centre."""
    axes = []
    for side, old, new in zip(array.shape, SPACING[::-1], sizes[::-1], strict=True):
        count = np.ceil(side * old / new)
        axes.append((np.arange(count) - (count - 1) / 2) * new / old + (side - 1) / 2)
    points = np.meshgrid(*axes, indexing="ij")
    return ndimage.map_coordinates(array * 1.0, points, order=order, mode="nearest").round(9)


@pytest.mark.parametrize(
    ("options", "sizes", "order"),
    [
        ("2", (2, 2, 2), 1),
        ("2,1.5", (2, 1.5, 3), 1),
        ("0,0.4,1.1 --interpolation cubic", (1, 0.4, 1.1), 3),
        ("1.7 --interpolation nearest", (1.7, 1.7, 1.7), 0),
    ],
)
def test_resampling(table, options, sizes, order):
    """At a size of 2 along x, the two labels share some pixels equally."""
    labels = np.roll(LABELS, 1, axis=2)
    rows = table(f"--families all --bin-width 25 --resample {options}", labels=labels)
    values = np.rint(by_ibsi(SCAN, sizes, order))
    for row, label in zip(rows, (2, 9), strict=True):
        region = by_ibsi(labels == label, sizes) >= 0.5
        assert_holds([row], ik.texture_table(values, region * label, bin_width=25))


def test_resampling_keeps_fractions_gaps_and_vanished_regions(table):
    image = np.array([[0.5, 1, 2, 4.25, np.nan, 9, 3, 3]] * 4, np.float32)
    labels = np.array([[1] * 6 + [0, 0]] * 4, np.uint8)
    labels[0, 7] = 2
    rows = table("--families statistics --resample 2", image, labels, (1, 1))
    assert_holds(rows, {"pixels": [4, 0], "statistics_mean": [(0.75 + 3.125) / 2, np.nan]})


def test_pixel_sizes_of_a_map_and_of_nifti_in_metres(imkern):
    ones = np.ones((8, 8), np.uint8)
    save_raster("map.tif", ones, **UTM)
    scan = nibabel.Nifti1Image(ones, None)
    scan.header.set_zooms((0.03, 0.03))
    scan.header.set_xyzt_units("meter")
    nibabel.save(scan, "scan.nii")
    for name in ("map.tif", "scan.nii"):
        imkern("texture", name, "--labels", name, "--resample", 60, "-o", "out.csv")
        assert rows_of("out.csv")[0]["pixels"] == "16"


def test_a_bad_case_is_reported_and_the_rest_go_on(imkern):
    for number, name in enumerate(["007", "=1+1", "cut", "empty", "lone", "small"]):
        save(f"images/{name}.nii.gz", SCAN + number)
    for name in ("007", "=1+1", "cut", "stray"):
        save(f"labels/{name}_mask.nrrd", LABELS)
    save("labels/empty.nrrd", LABELS * 0)
    save("labels/small.nrrd", LABELS[1:])
    Path("images/cut.nii.gz").write_bytes(Path("images/cut.nii.gz").read_bytes()[:500])

    printed = imkern("texture", "images", "--labels", "labels", "--families", "all", status=1)
    complaints = [line for line in printed.err.splitlines() if line.startswith("imkern:")]
    for name in ("cut", "empty", "lone", "small", "stray"):
        assert sum(f"/{name}" in line for line in complaints) == 1
    assert "Cases" in printed.err
    assert "4 labels in 2 cases" in printed.out
    rows = rows_of("images_texture.csv")
    assert [(row["case"], row["label"]) for row in rows] == [
        (case, label) for case in ("007.nii.gz", "'=1+1.nii.gz") for label in "29"
    ]
    assert rows[0]["labels_file"] == "007_mask.nrrd"
    assert_holds(rows[2:], ik.texture_table(SCAN + 1, LABELS, levels=32))


def test_one_file_of_labels_serves_images_of_any_number_of_bands(imkern, camera):
    Path("dates").mkdir()
    save_raster("dates/1.tif", camera[:9, :9])
    save_raster("dates/2.tif", np.dstack([camera[:9, :9]] * 2))
    np.save("fields.npy", np.ones((9, 9), int))
    imkern("texture", "dates", "--labels", "fields.npy", "--band", "all")
    rows = rows_of("dates_texture.csv")
    assert [row["case"] + row["band"] for row in rows] == ["1.tif1", "2.tif1", "2.tif2"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.npy --families all", "--families is for a table"),
        ("a.npy --distance 1,2", "maps have one --distance"),
        ("a.npy --labels a.npy --families shape", "shape"),
        ("a.npy --labels a.npy --families all --features asm", "not both"),
        ("a.npy --labels a.npy --families all --quantile", "not both"),
        ("a.npy --labels a.npy --bin-width 5 --levels 8", "not both"),
        ("a.npy --labels a.npy --bin-width 0", "--bin-width"),
        ("a.npy --labels a.npy --keep 4 -4", "--keep"),
        ("a.npy --labels a.npy --keep nan 4", "--keep"),
        ("a.npy --labels a.npy --keep 8 9", "outside --keep"),
        ("a.npy --labels a.npy --distance 0", "--distance"),
        ("a.npy --labels a.npy --aggregate mean", "3d-merged"),
        ("a.npy --labels a.npy --resample 2mm", "--resample takes"),
        ("a.npy --labels a.npy --resample 2", "doesn't give its pixels' size"),
        ("a.npy --labels a.npy --interpolation cubic", "needs --resample"),
        ("scans/a.nii --labels scans/a.nii --resample 1e-4", "larger size"),
        ("scans/a.nii --labels scans/a.nii --resample 1e-300", "larger size"),
        ("scans --labels missing", "missing: no such file"),
        ("scans --labels a.npy", "no case could be measured"),
    ],
)
def test_one_line_names_the_cause(imkern, words, cause):
    np.save("a.npy", np.ones((5, 5), int))
    save("scans/a.nii", LABELS)
    assert cause in imkern("texture", *words.split(), fails=True)
    assert not list(Path().glob("*.csv"))


_IN_SLICES = {
    "2d-averaged": "2D_avg 2D",
    "2d-slice-merged": "2D_comb",
    "2.5d-direction-merged": "2_5D_avg 2_5D",
    "2.5d-merged": "2_5D_comb",
}
_IN_THE_VOLUME = {"3d-averaged": "3D_avg 3D", "3d-merged": "3D_comb"}


@pytest.mark.parametrize(
    ("name", "image", "options", "endings", "count"),
    [
        ("A", "phantom.nii.gz", "--keep -500 400", _IN_SLICES, 313),
        ("C", "phantom.nii.gz", "--keep -1000 400 --resample 2", _IN_THE_VOLUME, 177),
        ("C", "dicom", "--keep -1000 400 --resample 2", _IN_THE_VOLUME, 177),
    ],
)
def test_ibsis_configurations(imkern, public_data, name, image, options, endings, count):
    folder = public_data("ibsi")
    words = f"{options} --families all --bin-width 25 --aggregate {','.join(endings)} -o out.csv"
    imkern("texture", folder / "ct" / image, "--labels", folder / "ct/mask.nii.gz", *words.split())
    ours = {
        f"{tag}_{ending}".rstrip("_"): float(row[column])
        for row in rows_of("out.csv")
        for ending in ("", *endings[row["aggregate"]].split())
        for column, tag in ik.IBSI_TAGS.items()
    }
    with (folder / f"reference_config_{name}.csv").open(encoding="utf-8-sig") as file:
        published = [row for row in csv.DictReader(file) if row["tag"] in ours]
    assert len(published) == count
    for row in published:
        error = abs(float(f"{ours[row['tag']]:.3g}") - float(row["reference value"]))
        assert error <= float(row["tolerance"]) * (1 + 1e-9), row["tag"]

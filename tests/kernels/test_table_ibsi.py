"""`texture_table` against every value that IBSI publishes for its families."""

import csv

import numpy as np
import pytest
from scipy import ndimage

import imkern as ik

# The endings of IBSI's tags: for the families that have directions, and for the other matrices.
ENDINGS = {
    "2d-averaged": ("_2D_avg", "_2D"),
    "2d-slice-merged": ("_2D_comb", "_2D"),
    "2.5d-direction-merged": ("_2_5D_avg", "_2_5D"),
    "2.5d-merged": ("_2_5D_comb", "_2_5D"),
    "3d-averaged": ("_3D_avg", "_3D"),
    "3d-merged": ("_3D_comb", "_3D"),
}


def tag_of(column, aggregate):
    family = column.partition("_")[0]
    if family in ("statistics", "histogram"):
        return ik.IBSI_TAGS[column]
    return ik.IBSI_TAGS[column] + ENDINGS[aggregate][family not in ("glcm", "glrlm")]


def count_matches(library, file, dimensions, image, region, **options):
    with open(file, newline="", encoding="utf-8-sig") as lines:
        published = {row["tag"]: row for row in csv.DictReader(lines)}
    matched = set()
    for aggregate in (name for name in ENDINGS if name[0] in dimensions):
        table = library.texture_table(image, region, aggregate=aggregate, **options)
        for column in ik.IBSI_TAGS:
            row = published[tag_of(column, aggregate)]
            error = abs(float(f"{table[column][0]:.3g}") - float(row["reference value"]))
            assert error <= float(row["tolerance"]) * (1 + 1e-9), (row, table[column])
            matched.add(row["tag"])
    return len(matched)


@pytest.fixture(scope="module")
def ct(public_data):
    """The scan and its lesion as (planes, rows, columns), and their spacing."""
    sitk = pytest.importorskip("SimpleITK")
    files = [public_data("ibsi") / "ct" / f"{name}.nii.gz" for name in ("phantom", "mask")]
    scan, lesion = map(sitk.ReadImage, files)
    return sitk.GetArrayFromImage(scan), sitk.GetArrayFromImage(lesion), scan.GetSpacing()[::-1]


def resampled(volume, spacing, wanted):
    """Trilinear, on a grid with the same centre."""
    steps, sides = np.divide(wanted, spacing), np.array(volume.shape)
    shape = np.ceil(sides / steps).astype(int)
    start = (sides - 1 - steps * (shape - 1)) / 2
    return ndimage.affine_transform(volume * 1.0, steps, start, shape, order=1, mode="nearest")


def test_the_digital_phantom(library, public_data):
    folder = public_data("ibsi")
    phantom, region = np.load(folder / "phantom.npy"), np.load(folder / "mask.npy")
    file = folder / "reference_digital_phantom.csv"
    assert count_matches(library, file, "23", phantom, region) == 449


def test_configuration_a(library, public_data, ct):
    file = public_data("ibsi") / "reference_config_A.csv"
    assert count_matches(library, file, "2", *ct[:2], bin_width=25, keep=(-500, 400)) == 313


def test_configuration_c(library, public_data, ct):
    scan, lesion, spacing = ct
    scan, lesion = resampled(scan, spacing, 2).round(), resampled(lesion, spacing, 2) >= 0.5
    file = public_data("ibsi") / "reference_config_C.csv"
    assert count_matches(library, file, "3", scan, lesion, bin_width=25, keep=(-1000, 400)) == 177

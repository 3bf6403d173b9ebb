import ast
import csv
import sys

import numpy as np
import pytest
import SimpleITK as sitk

from imkern.compat.radiomics import extract
from tests.compat.radiomics_cases import ANSWERS, CASES, CT, LABELS, image_of
from tests.processes import python


def columns_of(path):
    with path.open(newline="") as file:
        (_, *cases), *rows = csv.reader(file)
    return {case: {row[0]: row[n] for row in rows} for n, case in enumerate(cases, 1)}


def approximately(column):
    """pyradiomics adds 2e-16 before it takes a logarithm, and that is under a root in Imc2."""
    features = {name: float(x) for name, x in column.items() if name.startswith("original_")}
    return pytest.approx(features, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize("name", CASES)
def test_the_values_are_pyradiomicss(name):
    image, mask, settings = CASES[name]
    assert extract(image, mask, **settings) == approximately(columns_of(ANSWERS)[name])


def test_pyradiomicss_baseline(public_data):
    folder = public_data("pyradiomics")
    image, mask = (sitk.ReadImage(folder / f"brain1_{kind}.nrrd") for kind in ("image", "label"))
    found, compared = {}, 0
    for file in folder.glob("baseline_*.csv"):
        for case, column in columns_of(file).items():
            if case.startswith("brain1"):
                if (settings := column["diagnostics_Configuration_Settings"]) not in found:
                    found[settings] = extract(image, mask, **ast.literal_eval(settings))
                ours = {name: x for name, x in found[settings].items() if name in column}
                assert ours == approximately(column), (file.name, case)
                compared += 1
    assert compared == 41


def test_values_worked_out_by_hand():
    """The bins' edges are -50, -25, 0 and 25, so the levels are [[1, 1, 3], [1, 2, 3]]."""
    found = extract([[-30, -26, 0], [-50, -25, 24]], np.ones((2, 3)), pixelSpacing=[2, 3])
    expected = {
        "firstorder_TotalEnergy": 6 * (900 + 676 + 2500 + 625 + 576),
        "firstorder_Uniformity": (9 + 1 + 4) / 36,
        "glcm_Contrast": (6 / 4 + 5 / 2 + 1 / 3 + 1 / 2) / 4,
        "glszm_LargeAreaEmphasis": (9 + 1 + 4) / 3,
        "gldm_LargeDependenceEmphasis": (3 * 9 + 1 + 2 * 4) / 6,
    }
    assert {name: found[f"original_{name}"] for name in expected} == pytest.approx(expected)


def test_arrays_files_and_layers_give_what_images_do(tmp_path):
    image, mask = image_of(CT), image_of(LABELS)
    settings = {"weightingNorm": "infinity", "resampledPixelSpacing": [1.1, 1.1, 2]}
    expected = pytest.approx(extract(image, mask, **settings))
    sitk.WriteImage(image, tmp_path / "image.nrrd")
    assert extract(tmp_path / "image.nrrd", LABELS == 1, **settings) == expected
    assert extract(np.asfortranarray(CT.astype(">i2")), mask, **settings) == expected
    assert extract(CT, LABELS.tolist(), pixelSpacing=image.GetSpacing(), **settings) == expected
    assert extract(image, sitk.Compose(mask * 0, mask), label_channel=1, **settings) == expected


def test_arrays_need_no_simpleitk_unless_they_are_resampled(monkeypatch):
    code = """
        import sys, imkern
        imkern.compat.radiomics.extract([[1, 2], [3, 4]], [[1, 1], [1, 1]], normalize=True)
        print(*sys.modules)
    """
    assert "SimpleITK" not in python(code)
    monkeypatch.setitem(sys.modules, "SimpleITK", None)
    with pytest.raises(ImportError, match="resampledPixelSpacing needs SimpleITK"):
        extract(CT, LABELS, resampledPixelSpacing=[2, 2, 2])


def test_a_mask_on_another_grid_is_refused_unless_it_is_allowed():
    image, mask = image_of(CT), image_of(LABELS)
    expected = extract(image, mask)
    with pytest.raises(ValueError, match=r"size is \[13, 12, 7\].*correctMask"):
        extract(image, mask[1:])
    assert extract(image, mask[1:], correctMask=True) == expected
    mask.SetOrigin(np.add(mask.GetOrigin(), 1e-4).tolist())
    with pytest.raises(ValueError, match="origin"):
        extract(image, mask)
    assert extract(image, mask, geometryTolerance=1e-3) == expected
    with pytest.raises(ValueError, match="beyond the image"):
        extract(image[:9], mask, correctMask=True)


@pytest.mark.parametrize(
    "setting",
    [
        {"sigma": [1.0]},
        {"wavelet": "coif1"},
        {"voxelBased": True},
        {"binwidth": 25},
        {"binWidth": 0},
        {"binWidth": 1e-9},
        {"binCount": 2.5},
        {"distances": 1},
        {"distances": []},
        {"force2D": "no"},
        {"force2Ddimension": 3},
        {"weightingNorm": "chebyshev"},
        {"resegmentMode": "shift"},
        {"resegmentRange": [1, 2, 3]},
        {"resegmentRange": [900]},
        {"resampledPixelSpacing": [1, 1]},
        {"resampledPixelSpacing": [1e-6] * 3},
        {"interpolator": "Image", "resampledPixelSpacing": [2, 2, 2]},
        {"pixelSpacing": [1, 1]},
        {"label": 2},
        {"minimumROISize": int((LABELS == 1).sum())},
    ],
    ids=str,
)
def test_a_setting_is_refused_by_name(setting):
    with pytest.raises((ValueError, TypeError), match=next(iter(setting))):
        extract(CT, LABELS, **setting)


@pytest.mark.parametrize(
    ("image", "mask", "cause"),
    [
        (np.ones((2, 2)), [[1, 0], [0, 0]], "only one voxel"),
        (np.ones((2, 2)), [[1, 1], [0, 0]], "minimumROIDimensions"),
        ([[1, np.nan], [2, 3]], np.ones((2, 2)), "NaN"),
        (np.ma.masked_equal([[1, 0], [2, 3]], 0), np.ones((2, 2)), "masked"),
        (CT, LABELS[1:], "shape"),
        ([1, 2, 3], [1, 1, 1], "2-D or 3-D"),
        (sitk.Compose([image_of(CT[0])] * 3), LABELS[0], "components"),
        ("nowhere.nrrd", LABELS, "nowhere.nrrd"),
    ],
)
def test_inputs_that_are_refused(image, mask, cause):
    with pytest.raises(ValueError, match=cause):
        extract(image, mask)

"""Pairing folders of images and of labels."""

import pytest

from imkern._io.cases import are_folders_of_cases, pair_cases

SLICE = bytes(128) + b"DICM" + b"1.2.840.10008.5.1.4.1.1.2".ljust(400)


@pytest.fixture
def paired(tmp_path):
    """Make files, and return their pairs and failures. A name that starts IM is a DICOM slice."""

    def pair(names, images="a", labels="b"):
        for path in (tmp_path / name for name in names.split()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(SLICE if path.name.startswith("IM") else b"?")
        if not are_folders_of_cases(tmp_path / images, tmp_path / labels):
            return None
        cases, failures = pair_cases(tmp_path / images, tmp_path / labels)
        pairs = [" ".join(str(path.relative_to(tmp_path)) for path in case) for case in cases]
        return pairs, {str(path.relative_to(tmp_path)): cause for path, cause in failures}

    return pair


@pytest.mark.parametrize(
    ("image", "labels"),
    [
        ("a/case_#.nii.gz", "b/case_#.nrrd"),
        ("a/Case_#.NII.GZ", "b/case_#_Mask.nii.gz"),
        ("a/case_#_0000.nii.gz", "b/case_#.nii.gz"),
        ("a/brain#_image.nrrd", "b/brain#_label.nrrd"),
        ("a/volume-#.nii", "b/segmentation-#.nii"),
        ("a/img_000#.tif", "b/mask_000#.tif"),
        ("a/image#.png", "b/mask#.png"),
        ("a/1.2.#.mhd", "b/1.2.#.seg.nrrd"),
        ("a/roi_#.ome.tif", "b/roi_#_cp_masks.png"),
        ("a/mask_#.tif", "b/mask_#.tif"),
        ("a/site#/x.tif", "b/site#/x.geojson"),
        ("a/p#/ct.nii.gz", "b/p#.nii.gz"),
        ("a/#.dcm", "b/#.png"),
    ],
)
def test_names_that_people_use(paired, image, labels):
    expected = [f"{image} {labels}".replace("#", number) for number in "01"]
    assert paired(" ".join(expected)) == (expected, {})


@pytest.mark.parametrize(
    ("pair", "labels"),
    [
        ("a/case_#.nii.gz a/case_#_mask.nii.gz", "a"),
        ("a/roi_#.tif a/roi_#_roi.tif", "a"),
        ("a/case_#/imaging.nii.gz a/case_#/segmentation.nii.gz", "a"),
        ("a/#.tif a/labels/#.tif", "a/labels"),
        ("a/#.tif a/atlas.tif", "a/atlas.tif"),
    ],
)
def test_labels_among_the_images(paired, pair, labels):
    expected = [pair.replace("#", number) for number in "12"]
    assert paired(" ".join(expected), labels=labels) == (expected, {})


def test_hidden_files_and_companions_are_passed_over(paired):
    others = "a/._1.hdr a/.old/2.nii a/1.img a/1.json a/notes.txt b/.DS_Store b/1.raw b/table.csv"
    assert paired(f"a/1.hdr b/1.mhd {others}") == (["a/1.hdr b/1.mhd"], {})


def test_a_folder_of_slices_is_one_image(paired):
    slices = "a/p.1/IM1 a/p.1/IM2 a/p2/study/series/1.dcm a/p2/study/series/2.dcm"
    pairs, failures = paired(f"{slices} b/p.1.nii.gz b/p2_mask.nrrd")
    assert (pairs, failures) == (["a/p.1 b/p.1.nii.gz", "a/p2/study/series b/p2_mask.nrrd"], {})
    assert paired("", "a/p.1", "b/p.1.nii.gz") is None
    assert paired("", "a/p.1", "a/p2/study/series") is None


def test_nothing_is_guessed_or_lost(paired):
    images = "a/1.nii a/10.nii a/2.nii a/2.nrrd a/3.nii a/site/x.tif"
    pairs, failures = paired(f"{images} b/1.nii b/2.nii b/3.nii b/3_seg.nii b/4.nii b/site/y.tif")
    assert pairs == ["a/1.nii b/1.nii"]
    assert {name: " ".join(cause.split()[:3]) for name, cause in failures.items()} == {
        "a/10.nii": "no labels in",
        "a/3.nii": "its labels could",
        "a/site/x.tif": "no labels in",
        "b/2.nii": "could belong to",
        "b/4.nii": "no image has",
        "b/site/y.tif": "no image has",
    }


@pytest.mark.parametrize(
    ("names", "images", "cause"),
    [
        ("a/1.nii b/2.nii", "a", "pairs with labels by name"),
        ("a/notes.txt b/2.nii", "a", "holds no image"),
        ("a/1.nii b/1.nii", "a/1.nii", "is not a folder"),
    ],
)
def test_folders_without_a_pair_are_refused(paired, names, images, cause):
    with pytest.raises(ValueError, match=cause):
        paired(names, images)

"""NIfTI, NRRD and DICOM. Each is written by another library than the one that reads it."""

import os

import nibabel
import nrrd
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from imkern._io.formats import open_raster
from tests.files.saving import assert_reads_as, assert_refused, classes_in

SCAN = np.random.default_rng(0).integers(-1000, 1000, (12, 6, 7)).astype(np.int16)
LABELS = (SCAN > 0).astype(np.uint8)


def save_by_itk(path, values, origin=(10, 20, 30)):
    image = sitk.GetImageFromArray(values)
    image.SetOrigin(origin)
    image.SetSpacing((0.5, 0.75, 2))
    sitk.WriteImage(image, path)
    return path


def save_dicom(folder, values, series=1, slopes=None):
    """The files' names and numbers are in no order."""
    folder.mkdir(exist_ok=True)
    for z, name in enumerate(np.random.default_rng(series).permutation(len(values))):
        data = pydicom.Dataset()
        data.SOPClassUID, data.Modality = pydicom.uid.CTImageStorage, "CT"
        data.SOPInstanceUID, data.SeriesInstanceUID = f"1.2.{series}.{z}", f"1.2.{series}"
        data.SeriesNumber, data.InstanceNumber = series, int(name)
        data.ImagePositionPatient = [10, 20, 30 + 2 * z]
        data.ImageOrientationPatient, data.PixelSpacing = [1, 0, 0, 0, 1, 0], [0.75, 0.5]
        data.RescaleIntercept, data.RescaleSlope = -1024, slopes[z] if slopes else 1
        data.set_pixel_data((values[z] + 1024).astype(np.uint16), "MONOCHROME2", 12)
        data.save_as(folder / f"{series}-{name}", enforce_file_format=True)
    return folder


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.hdr", "a.img", "a.mha"])
def test_a_scan_is_a_volume_unless_a_slice_is_asked_for(tmp_path, name):
    path = save_by_itk(tmp_path / name, SCAN)
    assert_reads_as(path, SCAN)
    assert_reads_as(path, SCAN, volume=True)
    assert_reads_as(path, SCAN[10], band=11)
    assert_reads_as(path, SCAN[10], at=["z=11"])


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_niftis_nan_scale_and_time(tmp_path, kind):
    values = np.where(LABELS, SCAN, np.nan).astype(np.float32)
    image = kind(np.stack([values * 0, values]).T, np.eye(4))
    image.header.set_slope_inter(0.5, 3)
    nibabel.save(image, path := tmp_path / "a.nii")
    assert_reads_as(path, values * 0.5 + 3, LABELS > 0, at=["time=2"])
    assert_refused(path, "2 along time")


@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr"])
def test_nrrd(tmp_path, name):
    nrrd.write(str(path := tmp_path / name), SCAN, index_order="C")
    assert_reads_as(path, SCAN)


def test_dicom_slices_go_by_their_position_and_their_own_scale(tmp_path):
    (save_dicom(tmp_path / "ct", SCAN) / "notes.txt").write_text("not a slice")
    assert_reads_as(tmp_path / "ct", SCAN)
    for name, slopes in {"pet": [1] + [0.25] * 11, "more": [1] + [40] * 11}.items():
        expected = (SCAN + 1024) * np.reshape(slopes, (-1, 1, 1)) - 1024
        assert_reads_as(save_dicom(tmp_path / name, SCAN, slopes=slopes), expected)
    assert_reads_as(next(save_dicom(tmp_path / "one", SCAN[:1]).iterdir()), SCAN[0])


def test_several_series_are_listed(tmp_path):
    save_dicom(save_dicom(tmp_path / "ct", SCAN, series=3), -SCAN, series=5)
    assert_refused(tmp_path / "ct", "3, 5; choose one")
    assert_reads_as(tmp_path / "ct:5", -SCAN)


def test_a_missing_or_broken_slice_is_not_passed_over(tmp_path):
    files = sorted(
        save_dicom(tmp_path / "ct", SCAN).iterdir(),
        key=lambda file: pydicom.dcmread(file).ImagePositionPatient[2],
    )
    os.truncate(files[-1], files[-1].stat().st_size - 20)
    with pytest.raises(ValueError, match=f"{files[-1].name} is truncated"):
        open_raster(tmp_path / "ct")
    files[-1].unlink()
    files[4].unlink()
    assert_refused(tmp_path / "ct", "from 2 to 4 mm apart; is one missing")


def test_labels_in_one_format_fit_a_scan_in_another(tmp_path):
    folder = save_dicom(tmp_path / "ct", SCAN)
    np.save(tmp_path / "labels.npy", LABELS)
    for name in ("labels.nii.gz", "labels.nrrd"):
        save_by_itk(tmp_path / name, LABELS)
        np.testing.assert_array_equal(classes_in(tmp_path / name, folder), LABELS)
        np.testing.assert_array_equal(classes_in(tmp_path / name, folder, band=3), LABELS[2])
    nifti = save_by_itk(tmp_path / "scan.nii", SCAN)
    np.testing.assert_array_equal(classes_in(tmp_path / "labels.npy", nifti), LABELS)


def test_labels_that_lie_otherwise_are_refused(tmp_path):
    scan = save_by_itk(tmp_path / "scan.nii", SCAN)
    moved = save_by_itk(tmp_path / "moved.nrrd", LABELS, origin=(10, 20, 32))
    with pytest.raises(ValueError, match=r"moved.nrrd: is not on the grid.*1 pixels away"):
        classes_in(moved, scan)
    labels = nibabel.load(save_by_itk(tmp_path / "labels.nii", LABELS))
    nibabel.save(nibabel.as_closest_canonical(labels), tmp_path / "turned.nii")
    with pytest.raises(ValueError, match="orientation is RAS, not LPS"):
        classes_in(tmp_path / "turned.nii", scan)


def test_an_array_of_labels_in_either_order_or_neither(tmp_path):
    scan = save_by_itk(tmp_path / "scan.nii", SCAN)
    np.save(tmp_path / "labels.npy", LABELS.T)
    np.testing.assert_array_equal(classes_in(tmp_path / "labels.npy", scan), LABELS)
    np.save(tmp_path / "labels.npy", LABELS[:7])
    with pytest.raises(ValueError, match="either way round"):
        classes_in(tmp_path / "labels.npy", save_by_itk(scan, SCAN[:7]))


def test_dicoms_padding_is_missing_data(tmp_path):
    for file in save_dicom(tmp_path / "ct", SCAN).iterdir():
        data = pydicom.dcmread(file)
        data.add_new("PixelPaddingValue", "US", int(SCAN[0, 0, 0]) + 1024)
        data.save_as(file)
    assert_reads_as(tmp_path / "ct", SCAN, np.not_equal(SCAN, SCAN[0, 0, 0]))


def test_a_compressed_nifti_with_a_wrong_checksum(tmp_path):
    data = bytearray(
        save_by_itk(path := tmp_path / "a.nii.gz", np.tile(SCAN, (9, 9, 9))).read_bytes()
    )
    data[-6] ^= 1
    path.write_bytes(data)
    with pytest.raises(ValueError, match="damaged"):
        open_raster(path)

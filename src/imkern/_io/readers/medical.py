"""DICOM, NRRD and MetaImage. By SimpleITK."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from ..dicom import says_it_is_a_slice
from ..errors import Refused, check_memory, choose_image, listed, not_read
from ..grids import TOLERANCE, ScannerGrid
from ..names import in_utf8, is_utf8
from ..raster import Raster

_LOSSY, _SERIES_NUMBER, _POSITION = "0028|2110", "0020|0011", "0020|0032"
_IS_SIGNED, _PADDING, _INTERCEPT, _SLOPE = "0028|0103", "0028|0120", "0028|1052", "0028|1053"

sitk.ProcessObject.SetGlobalWarningDisplay(False)


def read_file(path: Path) -> Raster:
    with _in_brief(), in_utf8(path) as name:
        reader = _header(str(name))
        check_memory((*reader.GetSize(), reader.GetNumberOfComponents()), np.uint16)
        return _describe(path, reader.Execute(), reader)


def read_folder(folder: Path, name: str) -> Raster:
    """The slices are ordered by their position, whatever their files are called."""
    files = [file for file in folder.iterdir() if file.is_file() and not file.name.startswith(".")]
    if odd := [file.name for file in files if not is_utf8(Path(file.name))]:
        raise Refused(f"has names that aren't UTF-8, which DICOM's reader needs: {listed(odd)}")
    with _in_brief(), in_utf8(folder) as place:
        reader = sitk.ImageSeriesReader()
        series = {
            identifier: reader.GetGDCMSeriesFileNames(str(place), identifier)
            for identifier in reader.GetGDCMSeriesIDs(str(place))
        }
        _check_none_is_lost(files, {Path(file).name for names in series.values() for file in names})
        if not series:
            raise Refused("is a folder, and has no DICOM slices directly in it")
        numbered = {_tag(_header(names[0]), _SERIES_NUMBER): names for names in series.values()}
        choices = numbered if len(numbered) == len(series) and all(numbered) else series
        slices = choices[choose_image(folder, choices, name)]
        headers = [_header(file) for file in slices]
        if len(slices) == 1:
            return _describe(folder, headers[0].Execute(), headers[0])
        _check_even(headers)
        check_memory((len(slices), *headers[0].GetSize()), np.float64)
        reader.SetFileNames(slices)
        # Each slice may have its own scale, and ITK would give them all the type of the first.
        if len({header.GetPixelID() for header in headers}) > 1:
            reader.SetOutputPixelType(sitk.sitkFloat64)
        return replace(_describe(folder, reader.Execute(), headers[0]), files=tuple(files))


@contextmanager
def _in_brief() -> Iterator[None]:
    """ITK's messages start with the place in its source, and end with the cause."""
    try:
        yield
    except RuntimeError as error:
        raise OSError(str(error).strip().splitlines()[-1]) from None


def _header(file: str) -> Any:
    reader = sitk.ImageFileReader()
    reader.SetFileName(file)
    if not reader.GetImageIOFromFileName(file):
        if says_it_is_a_slice(Path(file)):
            raise Refused("is truncated or damaged")
        raise not_read("it has no pixels, like a report or RTSTRUCT outlines, and that format")
    reader.ReadImageInformation()
    return reader


def _tag(header: Any, key: str) -> str:
    return str(header.GetMetaData(key)).strip() if header.HasMetaDataKey(key) else ""


def _check_none_is_lost(files: list[Path], found: set[str]) -> None:
    """GDCM leaves out a slice that it can't read, and says nothing."""
    for file in files:
        if file.name not in found and says_it_is_a_slice(file):
            raise Refused(f"its slice {file.name} is truncated or damaged")


def _check_even(headers: list[Any]) -> None:
    """ITK would spread the slices evenly, whatever lay between them."""
    if len({header.GetSize() for header in headers}) > 1:
        raise Refused("its slices differ in size")
    if all(_tag(header, _POSITION) for header in headers):
        gaps = np.linalg.norm(np.diff([header.GetOrigin() for header in headers], axis=0), axis=1)
        if not np.ptp(gaps) < TOLERANCE * np.median(gaps):
            raise Refused(
                f"its slices are from {gaps.min():.3g} to {gaps.max():.3g} mm apart; is one "
                "missing, or do some share a place?"
            )


def _padding(header: Any) -> tuple[float, ...]:
    """The value outside the field of view, after the scale that ITK has applied."""
    if not re.fullmatch(r"-?\d+", stored := _tag(header, _PADDING)):
        return ()
    value = int(stored)
    # Some files give a negative value as an unsigned one.
    value -= 2**16 if value >= 2**15 and _tag(header, _IS_SIGNED) == "1" else 0
    return (value * float(_tag(header, _SLOPE) or 1) + float(_tag(header, _INTERCEPT) or 0),)


def _describe(path: Path, image: Any, header: Any) -> Raster:
    dimensions, components = image.GetDimension(), image.GetNumberOfComponentsPerPixel()
    if dimensions > 4:
        raise Refused(f"has {dimensions} axes; save a part that has at most 4")
    axes = ("time", "z", "y", "x")[-dimensions:] + ("band",) * (components > 1)
    pixels = sitk.GetArrayFromImage(image)

    affine, spatial = np.eye(4), min(dimensions, 3)
    steps = np.reshape(image.GetDirection(), (dimensions, dimensions)) * image.GetSpacing()
    affine[:spatial, :spatial] = steps[:spatial, :spatial]
    affine[:spatial, 3] = image.GetOrigin()[:spatial]
    return Raster(
        path,
        pixels,
        axes,
        colour=components == 3 and pixels.dtype == np.uint8,
        nodata=_padding(header),
        grid=ScannerGrid(affine, image.GetSpacing()[:spatial]),
        lossy="lossy DICOM" if _tag(header, _LOSSY) == "01" else None,
    )

"""Which reader a file needs. Its first bytes decide where they can, since names can be wrong."""

import re
import warnings
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from .errors import Refused, explained, not_read, require
from .raster import Raster

# A reader is MODULE.FUNCTION in `readers`, imported only when a file needs it.
_BY_SIGNATURE = {
    rb".{128}DICM|NRRD000": "medical.read_file",
    rb"II[*+]\0|MM\0[*+]": "tiffs.read",
    rb"\x89PNG|\xff\xd8\xff[\xc0-\xfe]|GIF8[79]a|RIFF....WEBP": "photos.read",
    rb"....ftyp(....){0,8}avi[fs]": "photos.read",
    rb"BM....\0\0\0\0.{5}\0\0\0|P[1-6f]\s+[\d#]": "photos.read",
    rb"\x93NUMPY": "arrays.read_npy",
    rb"MATLAB \d": "arrays.read_matlab",
    rb"\x89HDF\r\n|CDF[\1\2\5]": "netcdf.read",
    rb"(\\\x01\0\0|\0\0\x01\\).{340}(n[i+]1\0|\0\0\0\0)|....n[i+]2\0": "nifti.read",
}
_BY_ENDING = {
    (".nii", ".nii.gz"): "nifti.read",
    (".dcm", ".mha", ".mhd"): "medical.read_file",
    (".npz",): "arrays.read_npz",
    (".mat",): "arrays.read_matlab",
    (".h5", ".hdf5"): "netcdf.read",
    (".hdr",): "envi.read_by_header",
}
_EXTRAS = {"medical": "medical", "nifti": "medical", "netcdf": "netcdf"}
_HOLDS_SEVERAL = ("tiffs.read", "netcdf.read", "arrays.read_npz", "arrays.read_matlab", "gdal.read")
_HEIF = rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)"

# A camera's raw file is often a TIFF, whose first image is only a preview.
CAMERA_RAW = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"}


def open_raster(path: Path) -> Raster:
    """Open FILE, FILE:NAME or a folder of DICOM slices. Large files are read as they are sliced."""
    file, name = split_name(path)
    with explained(file), warnings.catch_warnings(action="ignore"):
        reader = _reader_of(file)
        module, function = reader.split(".")
        if module in _EXTRAS:
            require(
                _EXTRAS[module], "a folder, as DICOM slices," if file.is_dir() else "this format"
            )
        read = getattr(import_module(f".readers.{module}", __package__), function)
        if reader in _HOLDS_SEVERAL or file.is_dir():
            raster: Raster = read(file, name)
        elif name:
            raise Refused(f"holds one image, so leave out :{name}")
        else:
            raster = read(file)
        return replace(raster, path=path, files=(file, *raster.files))


def split_name(path: Path) -> tuple[Path, str]:
    """Return the file and the name that FILE:NAME stands for. A name may hold slashes."""
    text = str(path)
    for colon in reversed([] if path.exists() else list(re.finditer(":", text))):
        if colon.start() > len(path.drive) and (file := Path(text[: colon.start()])).exists():
            return file, text[colon.end() :]
    return path, ""


def stem(path: Path) -> str:
    """What to name an output after: "scan" for scan.nii.gz, and for scan.nc:height."""
    file = split_name(path)[0]
    return file.resolve().name if file.is_dir() else Path(file.name.removesuffix(".gz")).stem


def _reader_of(file: Path) -> str:
    if file.is_dir():
        return "medical.read_folder"
    if not file.is_file():
        raise Refused("no such file")
    with file.open("rb") as stream:
        head = stream.read(512)
    if not head:
        raise Refused("the file is empty")
    if file.suffix.lower() in CAMERA_RAW:
        raise not_read("a camera's raw format")
    for signature, reader in _BY_SIGNATURE.items():
        if re.match(signature, head, re.DOTALL):
            return reader
    if re.match(_HEIF, head, re.DOTALL):
        raise not_read("the format HEIC")
    for endings, reader in _BY_ENDING.items():
        if file.name.lower().endswith(endings):
            return reader
    # Analyze and ENVI both have an .img beside an .hdr, but ENVI's header is text.
    header = file.with_suffix(".hdr")
    is_pair = file.suffix == ".img" and header.is_file()
    return "nifti.read" if is_pair and _reader_of(header) == "nifti.read" else "gdal.read"

"""Finding the pictures in a folder, so that none is lost without a word."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from .formats import CAMERA_RAW

# Pictures that we can't read are listed too, to be reported. Notes and tables are passed over.
_ENDINGS = """
    .apng .avif .bmp .btf .dcm .dib .exr .gif .hdr .heic .heif .hif .ico .j2c .j2k .jfif .jp2 .jpe
    .jpeg .jpf .jpg .jpx .jxl .jxr .mpo .nii .npy .nrrd .ntf .pbm .pcx .pfm .pgm .png .pnm .ppm .psd
    .qoi .sgi .tga .tif .tiff .vrt .webp .xcf
"""
PICTURES = {*_ENDINGS.split(), *CAMERA_RAW}


class Unreadable(NamedTuple):
    path: Path
    cause: str


def pictures_in(folder: Path) -> Iterator[Path | Unreadable]:
    return files_in(folder, lambda file: file.suffix.lower() in PICTURES)


def files_in(
    folder: Path, is_wanted: Callable[[Path], bool], within: tuple[Path, ...] = ()
) -> Iterator[Path | Unreadable]:
    """Yield the wanted files at any depth, in order of name, and what can't be looked into.

    Links are followed, unless they lead back to a folder that this one is `within`.
    """
    if (place := folder.resolve()) in within:
        return
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        folders = {path for path in paths if path.is_dir()}
    except OSError as error:
        yield Unreadable(folder, f"this folder can't be read: {error.strerror}")
        return
    for path in paths:
        if path in folders:
            yield from files_in(path, is_wanted, (*within, place))
        elif not path.exists():
            yield Unreadable(path, "is a link to nothing")
        elif is_wanted(path):
            yield path

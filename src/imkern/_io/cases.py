"""Pairing a folder of images with a folder of labels by their names, so that none is lost.

A file's name is its path within its folder, without its ending and in lower case. A file of labels
belongs to the image of the same name. Failing that, a word such as "mask" is dropped from its name,
and then a word such as "image" from the images' names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .dicom import says_it_is_a_slice
from .errors import listed
from .folders import PICTURES, Unreadable, files_in

# Beyond pictures. Not .img or .raw, which go with a header, nor .json, which is usually notes.
_OTHER_ENDINGS = ".fgb .geojson .gpkg .h5 .hdf5 .mat .mha .mhd .nc .nhdr .npz .shp"
_ENDINGS = {*PICTURES, *_OTHER_ENDINGS.split()}
_LABEL_WORDS = "cp_masks|masks?|labels?|seg|segmentations?|gt"
# A field of view is often called roi_01, so that word means labels only at the end of a name.
_LABEL_LAST_WORDS = f"{_LABEL_WORDS}|roi"
_IMAGE_WORDS = "images?|img|imaging|volume"
_IMAGE_LAST_WORDS = f"{_IMAGE_WORDS}|0000"  # nnU-Net's first channel


class Case(NamedTuple):
    image: Path
    labels: Path


class Pairing(NamedTuple):
    cases: list[Case]
    failures: list[Unreadable]


def are_folders_of_cases(images: Path, labels: Path) -> bool:
    """A folder of DICOM slices is one image, unless there is a folder of labels for its files."""
    if labels.is_dir():
        files = [file for file in _directly_in(labels) if _is_image(file)]
        return not files or not all(map(_is_slice, files))
    return images.is_dir() and not any(map(_is_slice, _directly_in(images)))


def pair_cases(images: Path, labels: Path) -> Pairing:
    """`labels` is a folder, which may be that of the images, or one file for them all."""
    if not images.is_dir():
        raise ValueError(f"{images}: is not a folder, so --labels can't be the folder {labels}")
    scans, failures = _entries(images, apart_from=labels)
    if not labels.is_dir():
        drawings = {}
    elif labels.samefile(images):
        drawings = {path: name for path, name in scans.items() if _bare_label_names(name)}
        scans = {path: name for path, name in scans.items() if path not in drawings}
    else:
        drawings, unreadable = _entries(labels, apart_from=images)
        failures += unreadable
    if not scans:
        raise ValueError(f"{images}: holds no image")
    if not labels.is_dir():
        return Pairing([Case(scan, labels) for scan in scans], failures)

    cases, unpaired = _pair(scans, drawings, labels)
    if not cases:
        first = unpaired[0]
        raise ValueError(
            f"no image in {images} pairs with labels by name, as case_01.nii.gz would with "
            f"case_01_mask.nrrd; {first.path}: {first.cause}"
        )
    return Pairing(cases, failures + unpaired)


def _pair(scans: dict[Path, str], drawings: dict[Path, str], labels: Path) -> Pairing:
    indices = _indices(scans)
    claims: dict[Path, list[Path]] = {scan: [] for scan in scans}
    strays, doubtful = [], set()
    for drawing, name in drawings.items():
        names = [name, *_bare_label_names(name)]
        owners = next((index[n] for index in indices for n in names if n in index), [])
        if len(owners) == 1:
            claims[owners[0]].append(drawing)
        elif owners:
            strays.append(Unreadable(drawing, f"could belong to any of {_listed(owners)}"))
            doubtful.update(owners)
        else:
            strays.append(Unreadable(drawing, "no image has its name"))

    cases, failures = [], []
    for scan, found in claims.items():
        if len(found) == 1:
            cases.append(Case(scan, found[0]))
        elif found:
            failures.append(Unreadable(scan, f"its labels could be any of {_listed(found)}"))
        elif scan not in doubtful:
            failures.append(Unreadable(scan, f"no labels in {labels} have its name"))
    return Pairing(cases, failures + strays)


def _indices(scans: dict[Path, str]) -> list[dict[str, list[Path]]]:
    """The images by their names, by their bare names, and by the subfolders they have alone."""
    whole, bare, alone = (defaultdict[str, list[Path]](list) for _ in range(3))
    held = Counter(folder for name in scans.values() for folder in _folders_of(name))
    for scan, name in scans.items():
        whole[name].append(scan)
        for shorter in _without_a_word(name, _IMAGE_WORDS, _IMAGE_LAST_WORDS):
            bare[shorter].append(scan)
        for folder in _folders_of(name):
            if held[folder] == 1:
                alone[folder].append(scan)
    return [whole, bare, alone]


def _folders_of(name: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(name).parents]


def _bare_label_names(name: str) -> list[str]:
    return _without_a_word(name, _LABEL_WORDS, _LABEL_LAST_WORDS)


def _without_a_word(name: str, first_words: str, last_words: str) -> list[str]:
    """Drop a word from either end of a file's name. If that is all of it, its folder's is left."""
    path = PurePosixPath(name)
    patterns = (rf"(^|[-_. ])({last_words})$", rf"^({first_words})([-_. ]|(?=\d))")
    shorter = (re.sub(pattern, "", path.name) for pattern in patterns)
    return [str(path.parent / rest) for rest in shorter if rest != path.name]


def _entries(folder: Path, apart_from: Path) -> tuple[dict[Path, str], list[Unreadable]]:
    """Return the images and their names. A subfolder's DICOM slices are one image."""
    names, failures = {}, []
    other = apart_from.resolve()
    holds_other = other != folder.resolve() and other.is_relative_to(folder.resolve())
    skipped = folder / other.relative_to(folder.resolve()) if holds_other else None
    for entry in files_in(folder, _is_image):
        path = entry.path if isinstance(entry, Unreadable) else entry
        if skipped and path.is_relative_to(skipped):
            continue
        if isinstance(entry, Unreadable):
            failures.append(entry)
        elif path.parent != folder and _is_slice(path):
            names[path.parent] = path.parent.relative_to(folder).as_posix().lower()
        else:
            names[path] = _without_ending(path.relative_to(folder).as_posix().lower())
    return names, failures


def _without_ending(name: str) -> str:
    path = PurePosixPath(name.removesuffix(".gz"))
    return str(path.with_suffix("")).removesuffix(".ome") if path.suffix in _ENDINGS else name


def _has_known_ending(file: Path) -> bool:
    return file.suffix.lower() in _ENDINGS or file.name.lower().endswith(".nii.gz")


def _is_image(file: Path) -> bool:
    return _has_known_ending(file) or _is_slice(file)


def _is_slice(file: Path) -> bool:
    if _has_known_ending(file):
        return file.suffix.lower() == ".dcm"
    try:
        return file.is_file() and says_it_is_a_slice(file)
    except OSError:
        return False


def _directly_in(folder: Path) -> Iterator[Path]:
    return (path for path in folder.iterdir() if not path.name.startswith(".") and path.is_file())


def _listed(paths: list[Path]) -> str:
    return listed([str(path) for path in paths])

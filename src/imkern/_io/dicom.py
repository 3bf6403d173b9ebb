"""Telling DICOM's slices from the files that lie beside them, without a library."""

import re
from pathlib import Path

# The classes of DICOM object that hold pixels: not outlines, plans, reports or waveforms.
_IMAGE_CLASS = re.compile(
    rb"1\.2\.840\.10008\.5\.1\.4\.1\.1\.(?!481\.[3-9]|88\.|104\.|11\.|66|9\.|4\.2)"
)


def says_it_is_a_slice(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(512)
    if len(head) < 512:
        # A slice starts with 128 zeros, and is numbered. A disc's LOCKFILE and VERSION are not.
        is_stump = not any(head[:128]) and bool(re.search(r"\d\Z", file.name))
        return is_stump or file.suffix.lower() == ".dcm" or head[128:132] == b"DICM"
    return head[128:132] == b"DICM" and bool(_IMAGE_CLASS.search(head))

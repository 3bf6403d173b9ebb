"""Reading through a memory-mapped file without keeping it in this process's memory."""

import mmap

import numpy as np


def release_pages(array: object) -> None:
    """Unmap the pages that have been touched of the file behind an array, if there is one.

    They count as the process's memory until then. The file and the array keep their values. A
    copy-on-write map is left alone, since its changes are nowhere but in those pages. Windows has
    no such call.
    """
    is_shared = False
    while isinstance(array, np.ndarray):
        is_shared |= isinstance(array, np.memmap) and array.mode in ("r", "r+", "w+")
        array = array.base
    if is_shared and isinstance(array, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        array.madvise(mmap.MADV_DONTNEED)

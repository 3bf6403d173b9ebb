"""Finding the image among a TIFF's pages, beside its thumbnails, masks and smaller levels."""

import re
from pathlib import Path
from typing import Any

from ..errors import Refused, choose_image, listed

# Slide scanners store these beside the slide.
_ASIDES = re.compile(r"(thumbnail|label|macro|overview)( image)?", re.IGNORECASE)


def choose_parts(file: Any, path: Path, name: str) -> list[Any]:
    """Return what makes up the image: one series, or the pages of a stack that has no plan."""
    numbered = {str(number): series for number, series in enumerate(file.series, 1)}
    if name:
        return [numbered[choose_image(path, numbered, name)]]
    full_size = {
        number: series
        for number, series in numbered.items()
        if not (series.keyframe.is_reduced or series.keyframe.is_mask)
        and not _ASIDES.fullmatch(series.name)
    } or numbered
    if not file.is_ome:
        largest = max((s.keyframe for s in full_size.values()), key=lambda page: page.size)
        full_size = {n: s for n, s in full_size.items() if not _is_miniature(s, largest)}
    if len(full_size) > 1 and _is_one_stack(list(full_size.values())):
        pages = (page.aspage() for series in full_size.values() for page in series.pages)
        return sorted(pages, key=lambda page: page.treeindex)
    if len(full_size) > 1:
        sizes = {f"{n} ({'×'.join(map(str, s.shape))})": n for n, s in full_size.items()}
        raise Refused(f"its images are {listed(sizes)}; choose one, as {path}:{min(full_size)}")
    return [full_size[choose_image(path, full_size, "")]]


def _is_miniature(series: Any, largest: Any) -> bool:
    """One page of the largest's proportions, at half its size or less: a level without its flag."""
    page = series.keyframe
    scale = page.imagewidth / largest.imagewidth
    slack = 1 + largest.imagelength / largest.imagewidth  # both sides were rounded
    has_proportions = abs(page.imagelength - scale * largest.imagelength) <= slack
    is_half = 2 * page.imagewidth <= largest.imagewidth + 1 and page.size < largest.size
    return bool(series.size == page.size and is_half and has_proportions)


def _is_one_stack(several: list[Any]) -> bool:
    """Pages that were saved one by one, in batches, or with different compressions."""
    layouts = {(s.keyframe.shape, s.dtype, s.keyframe.photometric) for s in several}
    return len(layouts) == 1 and all(
        series.kind in ("generic", "shaped")
        and not series.is_truncated
        and series.axes.removesuffix(series.keyframe.axes) in ("", "I", "Q", "Z", "T")
        for series in several
    )


def is_lone_page(file: Any) -> bool:
    """A slice that was copied from a stack may have kept the description of the whole."""
    page = file.pages.first
    has_more_pages = file.pages.is_multipage and not file.pages.get(1).is_reduced
    if has_more_pages or "FileName=" in page.description:
        return False
    # ImageJ and tifffile may store a whole stack behind one page, but only uncompressed.
    room = file.filehandle.size - page.dataoffsets[0]
    return not page.is_contiguous or room < 2 * page.nbytes or file.pages.is_multipage

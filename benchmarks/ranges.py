"""The README's table: each kernel's least and greatest speed-up on the benchmarks page."""

from collections import defaultdict
from collections.abc import Iterator

from benchmarks.tables import number, table

# A row's kernel is the one that has the first word of its name.
_KERNELS = {
    "`glcm`": ("glcm",),
    "`haralick`": ("haralick",),
    "`texture_map`": ("texture_map",),
    "`texture_table`": ("texture_table",),
    "`erode` and its kin": ("erode", "opening", "directional_profile"),
    "`reconstruct` and its kin": ("reconstruct", "fill_holes", "regional_maxima", "granularity"),
    "`kmeans`, `assign`": ("kmeans", "k-means++", "palette", "assign"),
    "Histograms": ("histogram", "histogramdd", "hsv_histogram"),
    "`Curvelet`": ("curvelet",),
}
_KERNEL_OF = {word: kernel for kernel, words in _KERNELS.items() for word in words}


def ranges_table(page: str) -> str:
    found = defaultdict(list)
    for name, speed_up in _speed_ups(page):
        found[_KERNEL_OF[name.split()[0].rstrip(",")]].append((speed_up, name))
    ends = ((kernel, min(found[kernel]), max(found[kernel])) for kernel in _KERNELS)
    return table(
        "Kernel | Least | Greatest | Its worst case",
        (
            [kernel, number(low, "×"), number(high, "×"), worst]
            for kernel, (low, worst), (high, _) in ends
        ),
    )


def _speed_ups(page: str) -> Iterator[tuple[str, float]]:
    """From every table that has that column, and each row whose peer is another library."""
    column = None
    for line in page.splitlines():
        cells = [cell.strip(" *") for cell in line.strip("|").split("|")]
        if "Speed-up" in cells:
            column = cells.index("Speed-up")
        elif not line.startswith("|"):
            column = None
        elif column and cells[column].endswith("×") and not cells[2].startswith("the crop"):
            yield cells[0], float(cells[column].rstrip("×").replace(",", ""))

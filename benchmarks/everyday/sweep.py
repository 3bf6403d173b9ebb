"""Race `erode` against OpenCV over footprints, their sides, dtypes and sizes of picture.

All of it takes many minutes. The options choose a slice, such as one size and one dtype.
"""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from itertools import product
from time import perf_counter
from typing import NamedTuple

import numpy as np

import imkern as ik
from benchmarks.everyday.erosion import for_opencv, picture
from benchmarks.peers import optional
from benchmarks.tables import number, table
from imkern._core.arrays import Array

SIDES = (1, 2, 3, 4, 5, 7, 9, 15, 31, 64, 101, 301)
DTYPES = ("uint8", "uint16", "int16", "float32", "float64", "bool")
SIZES = ("64x64", "250x333", "512x512", "1080x1920", "2048x2048")

# OpenCV compares every pixel of a footprint that is no rectangle. Beyond this many bytes of
# comparisons it takes a second, and has lost.
_MOST_COMPARED = 2e10
_ROUNDS, _TURN_SECONDS = 3, 0.003


def _of_opencv(kind: str, side: int) -> Array:
    cv2 = optional("cv2")
    return np.asarray(cv2.getStructuringElement(getattr(cv2, kind), (side, side)), bool)


def _diamond(side: int) -> Array:
    away = np.abs(np.arange(side) - side // 2)
    return np.asarray(away + away[:, None] <= side // 2)


SHAPES: dict[str, Callable[[int], Array]] = {
    "square": lambda side: np.ones((side, side), bool),
    "oblong": lambda side: np.ones((side // 3 + 1, side), bool),
    "row": lambda side: np.ones((1, side), bool),
    "column": lambda side: np.ones((side, 1), bool),
    "disk": lambda side: ik.disk(side // 2),
    "ellipse": lambda side: _of_opencv("MORPH_ELLIPSE", side),
    "cross": lambda side: _of_opencv("MORPH_CROSS", side),
    "diamond": _diamond,
    "diagonal": lambda side: np.eye(side, dtype=bool),
    "shallow": lambda side: ik.line(side, 0.3),
    "steep": lambda side: ik.line(side, 2.1),
}


class Result(NamedTuple):
    speed_up: float
    case: str
    seconds: float


def race(image: Array, footprint: Array) -> tuple[float, float]:
    """Return our least time and OpenCV's."""
    cv2, pixels, shape = optional("cv2"), for_opencv(image), footprint.view(np.uint8)
    calls = (lambda: ik.erode(image, footprint, workers=1), lambda: cv2.erode(pixels, shape))
    if not np.array_equal(calls[0](), calls[1]()):
        raise SystemExit(f"the results differ for a footprint of shape {footprint.shape}")
    best = [np.inf, np.inf]
    for _ in range(_ROUNDS):
        for index, call in enumerate(calls):
            turn_ends = perf_counter() + _TURN_SECONDS
            while (start := perf_counter()) < turn_ends:
                call()
                best[index] = min(best[index], perf_counter() - start)
        if best[1] > 3 * best[0]:
            break
    return best[0], best[1]


def sweep(
    sizes: list[str], dtypes: list[str], shapes: list[str], sides: list[int]
) -> Iterator[Result]:
    for size, dtype in product(sizes, dtypes):
        rows, columns = map(int, size.split("x"))
        image = picture(dtype, rows, columns)
        for shape, side in product(shapes, sides):
            footprint = SHAPES[shape](side)
            compared = sum(footprint.shape) if footprint.all() else footprint.sum()
            if compared * image.nbytes <= _MOST_COMPARED:
                ours, theirs = race(image, footprint)
                yield Result(theirs / ours, f"{size} {dtype}, {shape} {side}", ours)


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.everyday.sweep", description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="ROWSxCOLUMNS")
    parser.add_argument("--dtypes", nargs="+", default=DTYPES, choices=DTYPES)
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--sides", nargs="+", default=SIDES, type=int)
    parser.add_argument("--worst", default=10, type=int, help="how many rows to print")
    options = parser.parse_args()
    if not optional("cv2"):
        raise SystemExit("this needs OpenCV, from the peers extra")

    results = sorted(sweep(options.sizes, options.dtypes, options.shapes, options.sides))
    rows = (
        [result.case, f"{result.seconds * 1e3:.3g}", number(result.speed_up, "×")]
        for result in results[: options.worst]
    )
    print(table("Case | Ours, ms | Speed-up", rows))
    lost = sum(result.speed_up < 1 for result in results)
    median = results[len(results) // 2].speed_up
    print(f"\nOf {len(results)} cases, {lost} are slower than OpenCV. The median is {median:.2f}×.")


if __name__ == "__main__":
    main()

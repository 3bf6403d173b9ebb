"""`imkern demo`."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Annotated, Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Column, Table
from typer import Argument, Option

import imkern as ik

from .._core.arrays import Array
from .._io.formats import open_raster
from .._io.layers import Layer, choose_layers, name_axes
from .._io.raster import unnamed_array
from .._io.writing import check_output
from .console import say
from .demo_picture import draw
from .figures import SUFFIXES, save_figure
from .options import FORMATS, At, Axes, Workers
from .text import printable

_MOST_PIXELS = 400_000  # keeps the references to a few seconds
CREDIT = "china.jpg by danielbuechele (CC BY 2.0), from scikit-learn"


def command(
    image: Annotated[Path | None, Argument(help=f"{FORMATS} By default a bundled photo.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The picture of the results.")] = Path(
        "imkern-demo.png"
    ),
    band: Annotated[int | None, Option(min=1, help="The band or page to use, from 1.")] = None,
    at: At = None,
    axes: Axes = None,
    workers: Workers = None,
) -> None:
    """Run the five kernels on a photograph, each checked and timed against its reference."""
    if image is None:
        from sklearn.datasets import load_sample_image

        raster = unnamed_array(Path("china.jpg"), load_sample_image("china.jpg"))
    else:
        raster = name_axes(open_raster(image), axes)
    check_output(output, SUFFIXES, raster.files)
    (layer,) = choose_layers(raster, None if band is None else str(band), at or ())
    rgb, grey, step = _prepare(layer)
    title = f"{printable(raster.path.name) if image else CREDIT}, {grey.shape[1]}×{grey.shape[0]}"
    build = ik.info()
    print(title + (f" (1 row and column in {step})" if step > 1 else ""))
    print(f"instruction set {build['isa']}, workers {workers or build['workers']}")

    times = (Column(name, justify="right") for name in ("imkern", "reference", "speed-up"))
    table, results, wrong = Table("kernel", *times, "agree", box=box.SIMPLE_HEAD), [], []
    for name, kernel in _kernels(rgb, grey, workers).items():
        (result, fast), (expected, slow) = _best(kernel, ik), _best(kernel, ik.reference)
        agree = _agree(result, expected)
        figures = f"{fast * 1e3:.2f} ms", f"{slow * 1e3:.1f} ms", f"{slow / fast:.1f}×"
        table.add_row(name, *figures, "yes" if agree else "NO")
        results.append(result)
        wrong += [] if agree else [name]
    Console().print(table)
    if wrong:
        raise ValueError(f"{' and '.join(wrong)} disagreed with the reference, which is a bug")
    save_figure(draw(title, rgb, grey, *results), output)
    say(f"saved {output}")


def _prepare(layer: Layer) -> tuple[Array, Array, int]:
    """Return the picture as uint8 colours and greys, and the step at which it was sampled."""
    raster = layer.raster
    if len(layer.shape) == 3:
        raise ValueError(f"{raster.path}: is a volume; choose a slice, as --at z=1")
    grey, valid = layer.read()
    if "band" in layer.at:
        rgb = np.broadcast_to(grey[..., None], (*grey.shape, 3))
    else:
        channels = (replace(layer, at={**layer.at, "band": band}) for band in range(3))
        rgb = np.dstack([channel.read().values for channel in channels])
    step = math.ceil(math.sqrt(grey.size / _MOST_PIXELS))
    if min(grey[::step, ::step].shape) < 32:
        raise ValueError(f"{raster.path}: too small or too narrow; the demo needs 32×32 pixels")

    def to_bytes(values: Array) -> Array:
        values = values[::step, ::step]
        used = np.isfinite(values)
        if valid is not None:
            used = (used.T & valid[::step, ::step].T).T
        return ik.quantize(values, 256, range=(0, 256) if values.dtype == "u1" else None, mask=used)

    return to_bytes(rgb), to_bytes(grey), step


def _kernels(
    rgb: Array, grey: Array, workers: int | None
) -> dict[str, Callable[[ModuleType], Any]]:
    seed, pixels = np.maximum(grey, 40) - 40, rgb.reshape(-1, 3)
    plan = cache(lambda library: library.Curvelet(grey.shape))
    return {
        "glcm": lambda library: library.glcm(grey, workers=workers),
        "reconstruct": lambda library: library.reconstruct(seed, grey, workers=workers),
        "kmeans": lambda library: library.kmeans(pixels, 8, max_iter=20, rng=0, workers=workers),
        "histogram": lambda library: library.histogram(
            rgb, 256, (0, 256), axis=(0, 1), workers=workers
        ),
        "curvelet": lambda library: plan(library).forward(grey, workers=workers),
    }


def _best(kernel: Callable[[ModuleType], Any], library: ModuleType) -> tuple[Any, float]:
    """Return the result, and the least time of up to nine runs."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 9 and sum(times) < 0.3):
        start = perf_counter()
        result = kernel(library)
        times.append(perf_counter() - start)
    return result, min(times)


def _agree(result: Any, expected: Any) -> bool:
    if isinstance(result, ik.Coefficients):
        return bool(np.allclose(result.data, expected.data, rtol=0, atol=1e-9))
    if isinstance(result, ik.KMeansResult):
        return _agree((result.centers, result.labels), (expected.centers, expected.labels))
    if isinstance(result, tuple):
        return all(map(np.array_equal, result, expected))
    return np.array_equal(result, expected)

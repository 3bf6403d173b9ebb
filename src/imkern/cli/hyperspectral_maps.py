"""The files that `imkern hyperspectral` writes: a map, its picture, and the probabilities."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from .._core.files import replacing
from .._core.runtime import __version__
from .._io import geotiffs
from .._io.cubes import CubeFile
from .._io.formats import stem
from .._io.writing import check_output
from ..apps.hyperspectral import Accuracy, Model
from ..apps.hyperspectral._holdout import Holdout
from ..apps.hyperspectral._model import likeliest, scan
from ..apps.hyperspectral._windows import Window
from . import figures
from .console import Report
from .hyperspectral_picture import class_colours, draw


class Outputs(NamedTuple):
    map: Path
    picture: Path
    probabilities: Path | None

    def files(self) -> dict[str, Path]:
        return {name: path for name, path in self._asdict().items() if path}


def checked_outputs(
    cube: Path,
    output: Path | None,
    picture: Path | None,
    probabilities: Path | None,
    inputs: Iterable[Path],
) -> Outputs:
    output = output or Path(f"{stem(cube)}_classes.tif")
    picture = picture or output.with_suffix(".png")
    inputs = list(inputs)
    check_output(output, [*geotiffs.SUFFIXES, ".npy"], inputs)
    check_output(picture, figures.SUFFIXES, inputs)
    if probabilities:
        check_output(probabilities, geotiffs.SUFFIXES, inputs)
        if probabilities.resolve() == output.resolve():
            raise ValueError(f"{probabilities}: is also the map; choose another --probabilities")
    return Outputs(output, picture, probabilities)


def apply(
    model: Model, cube: CubeFile, probabilities: Path | None, progress: Report, workers: int | None
) -> Array:
    """Return the map, and write the probabilities a tile at a time if they are wanted."""
    classes, write = np.empty(cube.shape[:2], model.classes.dtype), None

    def keep(tile: Window, found: Array) -> None:
        classes[tile] = likeliest(model.classes, found)
        if write:
            write(0, tile, list(np.where(classes[tile] > 0, found, np.nan)))

    with ExitStack() as files:
        if probabilities:
            records: dict[str, dict[str, str | float]] = {
                model.names.get(number, str(number)): {
                    "imkern_version": __version__,
                    "class": number,
                }
                for number in model.classes.tolist()
            }
            write = files.enter_context(
                geotiffs.streaming_maps(probabilities, records, classes.shape, cube.raster.grid)
            )
        scan(model, cube, keep, progress, workers)
    return classes


def save_map(
    outputs: Outputs,
    cube: CubeFile,
    classes: Array,
    ids: Array,
    names: Mapping[int, str],
    holdout: Holdout | None = None,
    accuracy: Accuracy | None = None,
) -> None:
    """`ids` are the classes that the model knows."""
    colours = class_colours(ids)
    smallest = classes.astype(np.min_scalar_type(max(colours)), copy=False)
    if outputs.map.suffix.lower() in geotiffs.SUFFIXES:
        record = {"imkern_version": __version__, **{f"class_{n}": x for n, x in names.items()}}
        geotiffs.write_classes(outputs.map, smallest, colours, cube.raster.grid, record)
    else:
        with replacing(outputs.map) as stream:
            np.save(stream, smallest)
    figures.save_figure(draw(cube, holdout, classes, accuracy, colours), outputs.picture)

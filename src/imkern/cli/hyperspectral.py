"""`imkern hyperspectral`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from .._checks.arrays import Array
from ..apps import hyperspectral
from ..apps.hyperspectral.accuracy import check_labels
from . import figures
from .console import print_json, print_table, printable, progress
from .hyperspectral_picture import class_colours, draw
from .options import FORMATS, Json, Seed
from .raster import Raster
from .reading import read, read_integers
from .writing import check_output, write_classes


def command(
    cube: Annotated[Path, Argument(help=FORMATS)],
    labels: Annotated[Path, Argument(help="An image of class ids, with 0 for unlabelled.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The map: .tif or .npy. [default: CUBE_classes.tif]"),
    ] = None,
    picture: Annotated[
        Path | None, Option(help="A picture of it. [default: the map's name, with .png]")
    ] = None,
    per_class: Annotated[
        int | None,
        Option(min=1, help="Pixels of a class to train on, at most half of it. [default: 200]"),
    ] = None,
    test: Annotated[
        Path | None, Option(help="Other labels to test on; then all of LABELS trains.")
    ] = None,
    method: Annotated[str | None, Option(help="ensemble or paper. [default: ensemble]")] = None,
    components: Annotated[
        str | None, Option(help="For paper: kernel_pca, pca, ica, mnf or bands.")
    ] = None,
    reconstruction: Annotated[str | None, Option(help="For paper: partial, full or none.")] = None,
    largest_radius: Annotated[
        int | None,
        Option(min=0, max=100, help="For paper: radii are 2, 4... to this. [default: 8]"),
    ] = None,
    directional: Annotated[
        bool, Option("--directional", help="For paper: add profiles by lines.")
    ] = False,
    nodata: Annotated[float | None, Option(help="A value that stands for missing data.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Map land cover from a cube and some labelled pixels, and measure the map on the others."""
    raster = read(cube)
    output = output or Path(f"{raster.path.stem}_classes.tif")
    picture = picture or output.with_suffix(".png")
    inputs = [path for path in (raster.path, labels, test) if path]
    check_output(output, [".tif", ".tiff", ".npy"], inputs)
    check_output(picture, figures.SUFFIXES, inputs)
    train, held = _split(raster, labels, test, per_class, seed)

    with progress() as report:
        classes = hyperspectral.classify(
            raster.cube(),
            train,
            method=method,
            components=components,
            reconstruction=reconstruction,
            radii=None if largest_radius is None else range(2, largest_radius + 1, 2),
            directional=directional,
            nodata=nodata,
            rng=seed,
            progress=report,
        ).labels
    held = held * (classes > 0)
    accuracy = hyperspectral.assess(held, classes) if held.any() else None
    colours = class_colours(np.union1d(classes, held))
    write_classes(output, classes, colours, raster.georeferencing)
    figures.save_figure(draw(raster, train, classes, accuracy, colours), picture)

    trained, tested = np.count_nonzero(train), np.count_nonzero(held)
    if as_json:
        scores = accuracy._asdict() if accuracy else dict.fromkeys(hyperspectral.Accuracy._fields)
        files = {"map": output, "picture": picture}
        print_json({**files, "trained_on": trained, "tested_on": tested, **scores})
        return
    print(f"{printable(output)}: trained on {trained} pixels, tested on {tested}")
    if accuracy:
        _print_accuracy(accuracy)


def _split(
    raster: Raster, labels: Path, test: Path | None, per_class: int | None, seed: int
) -> tuple[Array, Array]:
    def labels_in(path: Path) -> Array:
        return check_labels(read_integers(path, raster, raster.pixels.shape[:2]), str(path))

    if test is None:
        return hyperspectral.split(labels_in(labels), per_class or 200, rng=seed)
    if per_class:
        raise ValueError("--per-class splits LABELS, so it can't go with --test")
    train = labels_in(labels)
    return train, labels_in(test) * (train == 0)


def _print_accuracy(accuracy: hyperspectral.Accuracy) -> None:
    print("overall {:.1%}, average {:.1%}, kappa {:.3f}\n".format(*accuracy[:3]))
    rows = (
        [name, *row, f"{row[number] / row.sum():.1%}" if row.any() else None]
        for number, (name, row) in enumerate(zip(accuracy.classes, accuracy.confusion, strict=True))
    )
    print_table(["true \\ called", *accuracy.classes, "right"], rows)

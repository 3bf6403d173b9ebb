"""`imkern hyperspectral`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from .._core.arrays import Array
from .._core.files import replacing
from .._core.runtime import __version__
from .._io import geotiffs
from .._io.formats import open_raster, stem
from .._io.labels import open_labels, read_classes
from .._io.layers import name_axes
from .._io.pictures import cube_of
from .._io.writing import check_output
from ..apps import hyperspectral
from . import figures
from .console import print_json, print_table, progress, say
from .hyperspectral_picture import class_colours, draw, false_colour
from .options import FORMATS, At, Axes, Field, Json, NoData, Seed


def command(
    cube: Annotated[Path, Argument(help=FORMATS)],
    labels: Annotated[
        Path, Argument(help="An image of class ids, with 0 or less for unlabelled, or polygons.")
    ],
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
    field: Field = None,
    nodata: NoData = None,
    at: At = None,
    axes: Axes = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Map land cover from a cube and some labelled pixels, and measure the map on the others."""
    raster = name_axes(open_raster(cube), axes).with_nodata(nodata)
    sources = [open_labels(path, field) for path in (labels, test) if path]
    output = output or Path(f"{stem(cube)}_classes.tif")
    picture = picture or output.with_suffix(".png")
    inputs = [*raster.files, *(file for source in sources for file in source.files)]
    check_output(output, [*geotiffs.SUFFIXES, ".npy"], inputs)
    check_output(picture, figures.SUFFIXES, inputs)
    spectra, plane = cube_of(raster, at or ())
    images, names = read_classes(sources, plane)
    train, held = _split(images, per_class, seed)

    with progress() as report:
        classes = hyperspectral.classify(
            spectra,
            train,
            method=method,
            components=components,
            reconstruction=reconstruction,
            radii=None if largest_radius is None else range(2, largest_radius + 1, 2),
            directional=directional,
            rng=seed,
            progress=report,
        ).labels
    held = held * (classes > 0)
    accuracy = hyperspectral.assess(held, classes) if held.any() else None
    colours = class_colours(np.union1d(classes, held))
    smallest = classes.astype(np.min_scalar_type(max(colours)))
    if output.suffix.lower() in geotiffs.SUFFIXES:
        record = {"imkern_version": __version__, **{f"class_{n}": x for n, x in names.items()}}
        geotiffs.write_classes(output, smallest, colours, raster.grid, record)
    else:
        with replacing(output) as stream:
            np.save(stream, smallest)
    preview = false_colour(spectra, raster.colour, classes > 0)
    figures.save_figure(draw(preview, train, classes, accuracy, colours), picture)

    trained, tested = np.count_nonzero(train), np.count_nonzero(held)
    if as_json:
        scores = accuracy._asdict() if accuracy else dict.fromkeys(hyperspectral.Accuracy._fields)
        files = {"map": output, "picture": picture, **({"names": names} if names else {})}
        print_json({**files, "trained_on": trained, "tested_on": tested, **scores})
        return
    say(f"{output}: trained on {trained} pixels, tested on {tested}")
    if names:
        say(", ".join(f"{number} is {name}" for number, name in names.items()))
    if accuracy:
        _print_accuracy(accuracy)


def _split(images: list[Array], per_class: int | None, seed: int) -> tuple[Array, Array]:
    """Return the labels to train on and to test on, from those of LABELS and any of --test."""
    if len(images) == 1:
        return hyperspectral.split(images[0], per_class or 200, rng=seed)
    if per_class:
        raise ValueError("--per-class splits LABELS, so it can't go with --test")
    train, test = images
    return train, test * (train == 0)


def _print_accuracy(accuracy: hyperspectral.Accuracy) -> None:
    print("overall {:.1%}, average {:.1%}, kappa {:.3f}\n".format(*accuracy[:3]))
    rows = (
        [name, *row, f"{row[number] / row.sum():.1%}" if row.any() else None]
        for number, (name, row) in enumerate(zip(accuracy.classes, accuracy.confusion, strict=True))
    )
    print_table(["true \\ called", *accuracy.classes, "right"], rows)

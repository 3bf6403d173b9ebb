"""`imkern hyperspectral`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from typer import Argument, Option
from typer.core import TyperGroup

from .._core.arrays import Array
from .._io.cubes import CubeFile
from .._io.formats import open_raster
from .._io.labels import Labels, open_labels, read_classes
from .._io.layers import name_axes
from .._io.writing import check_output
from ..apps import hyperspectral
from ..apps._threads import own_threads
from ..apps.hyperspectral import _holdout as holdouts, _paper as paper
from ..apps.hyperspectral._classification import features_of
from ..apps.hyperspectral._cube import Cube
from ..apps.hyperspectral._model import map_window
from ..apps.hyperspectral._training import train_each
from . import hyperspectral_maps as maps
from .console import Report, print_json, progress, say
from .hyperspectral_report import print_names, report
from .options import FORMATS, At, Axes, Field, Json, NoData, Seed, Workers, group

_PER_CLASS = 200

CubePath = Annotated[Path, Argument(help=FORMATS)]
LabelsPath = Annotated[
    Path, Argument(help="An image of class ids, with 0 or less for unlabelled, or polygons.")
]
MapPath = Annotated[
    Path | None, Option("--output", "-o", help="The map: .tif or .npy. [default: CUBE_classes.tif]")
]
PicturePath = Annotated[
    Path | None, Option(help="A picture of it. [default: the map's name, with .png]")
]
Probabilities = Annotated[
    Path | None, Option(help="Also save each class's probability, as the bands of a .tif.")
]
PerClass = Annotated[
    int | None, Option(min=1, help=f"Pixels of a class to train on. [default: {_PER_CLASS}]")
]
Test = Annotated[Path | None, Option(help="Other labels to test on; then all of LABELS trains.")]


class MapByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_named = not args or args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if is_named else ["map", *args])


app = group(
    "Map land cover from a cube and some labelled pixels. The word `map` may be left out: "
    "`imkern hyperspectral CUBE LABELS`."
)
app.info.cls = MapByDefault


@app.command("map")
def map_scene(
    cube: CubePath,
    labels: LabelsPath,
    output: MapPath = None,
    picture: PicturePath = None,
    probabilities: Probabilities = None,
    per_class: PerClass = None,
    test: Test = None,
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
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Map the scene that has the labels, and measure the accuracy."""
    radii = None if largest_radius is None else range(2, largest_radius + 1, 2)
    variant = paper.chosen_variant(method, components, reconstruction, radii, directional)
    if variant and probabilities:
        raise ValueError("the paper's method gives no probabilities; leave out one or the other")
    given = _open(cube, [labels, test], field, nodata, at, axes)
    outputs = maps.checked_outputs(cube, output, picture, probabilities, given.files)
    rng = np.random.default_rng(seed)

    with progress() as tell:
        holdout, names = _hold_out(given, per_class, rng)
        if variant:
            classes, *halves = _paper_maps(given.cube, holdout, variant, rng, tell, workers)
            mappers: list[holdouts.Mapper] = [half.__getitem__ for half in halves]
        else:
            model, mappers = _train(given.cube, holdout, names, rng, tell, workers)
            classes = maps.apply(model, given.file, probabilities, tell, workers)
            classes.flat[holdout.training.places] = holdout.training.ids
        accuracy = holdouts.measure(holdout, mappers or [classes.__getitem__], rng, tell)
    ids = np.unique(holdout.training.ids)
    maps.save_map(outputs, given.file, classes, ids, names, holdout, accuracy)
    report(outputs.files(), names, holdout, accuracy, as_json)


@app.command()
def train(
    cube: CubePath,
    labels: LabelsPath,
    output: Annotated[Path, Option("--output", "-o", help="The model.")] = Path(
        "hyperspectral.npz"
    ),
    per_class: PerClass = None,
    test: Test = None,
    field: Field = None,
    nodata: NoData = None,
    at: At = None,
    axes: Axes = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Save a model to apply to other scenes, and measure its accuracy."""
    given = _open(cube, [labels, test], field, nodata, at, axes)
    check_output(output, [".npz"], given.files)
    rng = np.random.default_rng(seed)
    with progress() as tell:
        holdout, names = _hold_out(given, per_class, rng)
        model, mappers = _train(given.cube, holdout, names, rng, tell, workers)
        model.save(output)
        mappers = mappers or [partial(map_window, model, given.cube, workers=workers)]
        accuracy = holdouts.measure(holdout, mappers, rng, tell)
    report({"model": output}, names, holdout, accuracy, as_json)


@app.command()
def predict(
    model: Annotated[Path, Argument(help="What `imkern hyperspectral train` saved.")],
    cube: CubePath,
    output: MapPath = None,
    picture: PicturePath = None,
    probabilities: Probabilities = None,
    nodata: NoData = None,
    at: At = None,
    axes: Axes = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Map a scene with the bands that a saved model was trained on."""
    trained, given = hyperspectral.load(model), _open(cube, [], None, nodata, at, axes)
    outputs = maps.checked_outputs(cube, output, picture, probabilities, [model, *given.files])
    trained = trained if nodata is None else replace(trained, nodata=None)
    with progress() as tell:
        classes = maps.apply(trained, given.file, probabilities, tell, workers)
    maps.save_map(outputs, given.file, classes, trained.classes, trained.names)
    if as_json:
        names = {"names": trained.names} if trained.names else {}
        print_json({**outputs.files(), **names, "classes": trained.classes})
    else:
        say(f"{outputs.map}: {len(trained.classes)} classes")
        print_names(trained.names)


class Inputs(NamedTuple):
    file: CubeFile
    cube: Cube
    labels: list[Labels]  # to train on, and any to test on

    @property
    def files(self) -> list[Path]:
        return [*self.file.raster.files, *(file for each in self.labels for file in each.files)]


def _open(
    cube: Path,
    labels: list[Path | None],
    field: str | None,
    nodata: float | None,
    at: list[str] | None,
    axes: str | None,
) -> Inputs:
    raster = name_axes(open_raster(cube), axes).with_nodata(nodata)
    sources = [open_labels(path, field) for path in labels if path]
    file = CubeFile(raster, at or ())
    # A model remembers --nodata, unless the values that it sees aren't the stored ones.
    is_stored = raster.packing is None and raster.palette is None
    return Inputs(file, Cube(file, nodata if is_stored else None), sources)


def _hold_out(
    given: Inputs, per_class: int | None, rng: np.random.Generator
) -> tuple[holdouts.Holdout, dict[int, str]]:
    """Returns the classes' names too."""
    (labels, *test), names = read_classes(given.labels, given.file.plane)
    if test and per_class:
        raise ValueError("--per-class splits LABELS, so it can't go with --test")
    if lost := holdouts.drop_missing(labels, given.cube):
        name = names.get(lost[0], lost[0])
        raise ValueError(f"labels has class {name} only where the cube has no data")
    if test:
        return holdouts.given_test(labels, test[0], rng), names
    return holdouts.hold_out(labels, per_class or _PER_CLASS, rng), names


def _train(
    cube: Cube,
    holdout: holdouts.Holdout,
    names: dict[int, str],
    rng: np.random.Generator,
    tell: Report,
    workers: int | None,
) -> tuple[hyperspectral.Model, list[holdouts.Mapper]]:
    """Return the model, and those of any halves that are to be tested in its place."""
    with own_threads(workers) as threads:
        model, *halves = train_each(cube, [holdout.training, *holdout.halves], rng, tell, threads)
    known = {number: name for number, name in names.items() if number in model.classes}
    return replace(model, names=known), [
        partial(map_window, half, cube, workers=workers) for half in halves
    ]


def _paper_maps(
    cube: Cube,
    holdout: holdouts.Holdout,
    variant: paper.Variant,
    rng: np.random.Generator,
    tell: Report,
    workers: int | None,
) -> list[Array]:
    """Return the map, and those of any halves that are to be tested in its place."""
    features = features_of(cube, variant, rng, tell, workers)
    paintings = (pixels.painted(cube.shape) for pixels in (holdout.training, *holdout.halves))
    return [
        features.classify(labels, rng=rng, progress=tell, workers=workers).labels
        for labels in paintings
    ]

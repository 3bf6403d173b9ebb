"""`imkern obstacles`."""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from .._core.arrays import Array
from .._core.files import replacing
from .._io import geography
from .._io.formats import open_raster, stem
from .._io.labels import open_labels
from .._io.pictures import picture_of, plane_of
from .._io.raster import Raster
from .._io.writing import check_output, write_table
from ..apps import obstacles
from . import figures
from .console import plain, print_json, print_table, progress, say
from .obstacles_picture import draw
from .options import FORMATS, Json, NoData, Seed, Workers

CAUTION = "A clear result doesn't show that a field is safe."
_WINDOWS = {6, 8, 10, 12, 14}


def command(
    image: Annotated[Path, Argument(help=FORMATS)],
    size: Annotated[float | None, Option(help="The objects' rough diameter, in pixels.")] = None,
    metres: Annotated[
        float | None, Option("--metres", "--meters", help="The same, if IMAGE is georeferenced.")
    ] = None,
    mask: Annotated[
        Path | None, Option(help="An image that is 0 outside the field, or polygons.")
    ] = None,
    nodata: NoData = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="The boxes: .csv or .geojson. [default: IMAGE_obstacles.csv]"
        ),
    ] = None,
    picture: Annotated[
        Path | None, Option(help="The overlay. [default: the boxes' name, with .png]")
    ] = None,
    method: Annotated[str, Option(help="blobs or paper.")] = "blobs",
    threshold: Annotated[
        float | None, Option(min=0, help="For paper: the Laplacian at an edge. [default: 30]")
    ] = None,
    window: Annotated[
        int | None, Option(min=3, help="For paper: the window. [default: 10]")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Find obstacles in a field seen from above. Finding none doesn't show that it is safe."""
    if (size is None) == (metres is None):
        raise ValueError("give the objects' rough diameter once: --size in pixels, or --metres")
    if method != "paper" and (threshold, window) != (None, None):
        raise ValueError(
            "--threshold and --window are for --method paper; the default needs neither"
        )
    raster = open_raster(image).with_nodata(nodata)
    cover = open_labels(mask, as_mask=True) if mask else None
    output = output or Path(f"{stem(image)}_obstacles.csv")
    picture = picture or output.with_suffix(".png")
    inputs = [*raster.files, *(cover.files if cover else ())]
    check_output(output, [".csv", ".geojson"], inputs)
    check_output(picture, figures.SUFFIXES, inputs)
    if output.suffix.lower() == ".geojson" and not geography.is_placed(raster):
        raise ValueError(f"{image}: isn't georeferenced, which GeoJSON needs; write .csv")
    sides = (
        size if metres is None else tuple((metres / geography.metres_per_pixel(raster)).tolist())
    )
    field = cover.over(plane_of(raster)).covered() if cover else None

    pixels = picture_of(raster)
    job: dict[str, Any] = {"object_size": sides, "mask": field, "rng": seed, "workers": workers}
    with progress() as report:
        if method == "paper":
            windows = sorted(_WINDOWS | {window or 10})
            least = 30 if threshold is None else threshold
            runs = obstacles.trace_paper(
                pixels, **job, windows=windows, threshold=least, progress=report
            )
            found = runs[windows.index(window or 10)]
            steps = [run.steps for run in runs if run.steps]
        else:
            found, steps = obstacles.detect(pixels, **job, method=method, progress=report), []

    columns = _columns(found, raster)
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if output.suffix.lower() == ".csv":
        write_table(output, columns)
    else:
        _write_geojson(output, raster, found.boxes, records)
    figures.save_figure(draw(pixels, field, found), picture)
    if as_json:
        table = {"steps": [row._asdict() for row in steps]} if steps else {}
        print_json(
            {
                "output": output,
                "picture": picture,
                "obstacles": records,
                **table,
                "caution": CAUTION,
            }
        )
        return
    say(f"{output}: {len(records)} found. {CAUTION}")
    if steps:
        print_table(obstacles.Steps._fields, steps, left=0)


def _columns(found: obstacles.Detection, raster: Raster) -> dict[str, Array]:
    columns = {"id": np.arange(1, len(found.scores) + 1), "score": found.scores.round(2)}
    columns |= zip(("top", "left", "bottom", "right"), found.boxes.T, strict=True)
    if geography.is_placed(raster):
        degrees = geography.to_degrees(raster, *found.centers.T).round(8)
        columns |= zip(("longitude", "latitude"), degrees.T, strict=True)
    return columns


def _write_geojson(path: Path, raster: Raster, boxes: Array, records: list[dict[str, Any]]) -> None:
    rings = geography.to_degrees(raster, boxes[:, [0, 2, 2, 0, 0]], boxes[:, [1, 1, 3, 3, 1]])
    features = [
        {"type": "Feature", "geometry": geography.geojson_polygon(ring), "properties": record}
        for ring, record in zip(rings, records, strict=True)
    ]
    with replacing(path) as stream:
        stream.write(
            json.dumps(plain({"type": "FeatureCollection", "features": features})).encode()
        )

"""`imkern blur`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from .._core.arrays import Array
from .._io.writing import check_output
from ..apps import blur
from ..apps.blur._tiles import busiest_window, check_photo
from . import figures
from .batches import Batch
from .console import print_json, print_table, progress, say
from .options import Json, Picture, Seed, Workers, group

app = group("Tell the kind of blur in photographs, such as those of codes.")


@app.command()
def train(
    pictures: Annotated[list[Path], Argument(help="Sharp pictures, or folders of them.")],
    output: Annotated[Path, Option("--output", "-o", help="The model.")] = Path("blur.npz"),
    method: Annotated[str, Option(help="cepstrum, cepstrum+curvelets or paper.")] = "cepstrum",
    samples: Annotated[
        int | None, Option(min=1, help="Examples to make. [default: 100 a picture, 3600 to 12000]")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Learn blur from sharp pictures, by blurring them."""
    batch, used = Batch(pictures), []
    check_output(output, [".npz"], batch.files)
    with progress() as report:

        def photos() -> Iterator[Array]:
            for file, grey in batch.map(check_photo, "Reading", report):
                used.append(file)
                yield grey
            if not used:
                raise ValueError("there is no picture to train on")

        model = blur.train(
            photos(), method=method, samples=samples, rng=seed, progress=report, workers=workers
        )
    model.save(output)
    if as_json:
        print_json(
            {"model": output, "method": method, "pictures": len(used), "failed": batch.failures}
        )
    else:
        say(f"{output}: trained on {len(used)} pictures")
    batch.finish()


@app.command()
def classify(
    model: Annotated[Path, Argument(help="What `imkern blur train` saved.")],
    pictures: Annotated[list[Path], Argument(help="Pictures, or folders of them.")],
    picture: Picture = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Print each picture's kind of blur, the confidence, and the blur's size where it shows."""
    classifier, batch = blur.load(model), Batch(pictures)
    panels: list[figures.Panel] = []
    if picture:
        check_output(picture, figures.SUFFIXES, batch.files)

    def diagnose(image: Array, name: str) -> dict[str, Any]:
        found = classifier.diagnose(image, name=name, workers=workers)
        if picture and len(panels) < figures.MOST_PANELS:
            close_up = busiest_window(check_photo(image, name), 256).astype(np.uint8)
            panels.append((close_up, [Path(name).name, *_caption(found)]))
        return {
            "kind": found.kind,
            "confidence": found.confidence,
            "length": found.length,
            "angle_degrees": None if found.angle is None else math.degrees(found.angle),
            "radius": found.radius,
        }

    with progress() as report:
        rows = [{"file": file, **row} for file, row in batch.map(diagnose, "Classifying", report)]
    if picture and panels:
        figures.save_figure(figures.contact_sheet(panels), picture)
    if as_json:
        print_json({"results": rows, "failed": batch.failures})
    elif rows:
        forms = ["", "", ".2f", ".1f", ".0f", ".1f"]
        cells = (
            [x if x is None else format(x, f) for x, f in zip(row.values(), forms, strict=True)]
            for row in rows
        )
        print_table(["file", "kind", "confidence", "length", "angle°", "radius"], cells, left=2)
    batch.finish()


def _caption(found: blur.Diagnosis) -> list[str]:
    sizes = (
        []
        if found.angle is None
        else [f"{found.length:.0f} px at {math.degrees(found.angle):.0f}°"]
    )
    sizes += [] if found.radius is None else [f"radius {found.radius:.1f}"]
    return [f"{found.kind}, {found.confidence:.0%}", ", ".join(sizes)]

"""`imkern aircraft`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from .._core.arrays import Array
from .._core.runtime import worker_count
from .._io.writing import check_output
from ..apps import aircraft
from ..apps._pictures import check_picture
from ..apps.aircraft._batches import LEAST_SIDE
from ..apps.aircraft._model import Comparison
from ..apps.aircraft._silhouettes import SIDE, Craft
from ..apps.aircraft._training import Lesson, Recipe
from . import figures
from .batches import Batch
from .console import complain, print_json, print_table, progress, say
from .options import Json, Picture, Seed, Workers, group

_BLUE = (60, 100, 150)
app = group("Recognise aircraft from above, on the ground or cut out.")


@app.command()
def train(
    pictures: Annotated[
        list[Path], Argument(help="Pictures, or folders. Each is named after its own folder.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The model.")] = Path("aircraft.npz"),
    by_file: Annotated[bool, Option("--by-file", help="Name each after its file instead.")] = False,
    method: Annotated[str, Option(help="auto, edges, outline, paper, hu or eigencrafts.")] = "auto",
    classifier: Annotated[
        str | None, Option(help="nearest or network. [default: network for paper and hu]")
    ] = None,
    bands: Annotated[
        int | None, Option(min=1, max=256, help="Bands of grey, for paper and hu. [default: 8]")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Learn aircraft from named pictures."""
    batch, recipe = Batch(pictures), Recipe.checked(method, classifier, bands)
    check_output(output, [".npz"], batch.files)

    def study(image: Array, name: str) -> Lesson:
        lesson = recipe.study(check_picture(image, name, LEAST_SIDE), worker_count(workers))
        if not lesson.usable:
            raise ValueError(f"{name} {lesson.remark}")
        if lesson.remark:
            complain(f"{name} {lesson.remark}")
        return lesson

    with progress() as report:
        found = list(batch.map(study, "Finding aircraft", report))
        if not found:
            raise ValueError("there is no picture to train on")
        names = [file.stem if by_file else file.absolute().parent.name for file, _ in found]
        if len(set(names)) == 1 < len(names):
            raise ValueError(
                f"every picture is in {names[0]!r}; give each type a folder, or use --by-file"
            )
        model = recipe.train(
            [lesson for _, lesson in found], names, np.random.default_rng(seed), report
        )
    model.save(output)
    counts = {name: names.count(name) for name in sorted(set(names))}
    if as_json:
        doubtful = [file for file, lesson in found if lesson.remark]
        summary = {"model": output, "method": method, "names": counts, "doubtful": doubtful}
        print_json({**summary, "failed": batch.failures})
    else:
        say(f"{output}: {len(counts)} names, from {len(names)} pictures")
    batch.finish()


@app.command()
def classify(
    model: Annotated[Path, Argument(help="What `imkern aircraft train` saved.")],
    pictures: Annotated[list[Path], Argument(help="Pictures, or folders of them.")],
    limit: Annotated[
        float | None,
        Option(min=0, help="A greater mismatch is unknown. [default: 2; none for the paper's]"),
    ] = None,
    picture: Picture = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Print the name of each picture's aircraft, or "unknown"."""
    recogniser, batch = aircraft.load(model), Batch(pictures)
    most = recogniser.checked_limit(limit)
    panels: list[figures.Panel] = []
    if picture:
        check_output(picture, figures.SUFFIXES, batch.files)

    def identify(image: Array, name: str) -> dict[str, object]:
        found = recogniser.compare(check_picture(image, name, LEAST_SIDE), worker_count(workers))
        if found.doubt:
            complain(found.complaint(name))
        answer = recogniser.answer(found, most)
        nearest = None if answer.nearest is None else recogniser.names[answer.nearest]
        if picture and len(panels) < figures.MOST_PANELS:
            note = "no object" if nearest is None else f"beside {nearest}: {answer.mismatch:.2f}"
            panels.append((_side_by_side(recogniser, found), [Path(name).name, answer.name, note]))
        return {"name": answer.name, "nearest": nearest, "mismatch": answer.mismatch}

    with progress() as report:
        rows = [{"file": file, **row} for file, row in batch.map(identify, "Classifying", report)]
    if picture and panels:
        figures.save_figure(figures.contact_sheet(panels, width=3.7), picture)
    if as_json:
        print_json({"results": rows, "failed": batch.failures})
    elif rows:
        cells = ([*texts, x and f"{x:.2f}"] for *texts, x in (row.values() for row in rows))
        print_table(list(rows[0]), cells, left=3)
    batch.finish()


def _side_by_side(model: aircraft.Model, found: Comparison) -> Array:
    """What was seen, and the training picture that fits it best."""
    if found.seen is None or found.nearest is None:
        return np.hstack([_shown(None)] * 2)
    if isinstance(found.seen, Craft):
        return np.hstack([_shown(found.seen), _shown(model.crafts[found.nearest])])
    views = np.hstack([found.seen, model.portraits[found.nearest].view])
    return np.where(views[..., 3:] > 127, views[..., :3], np.array(_BLUE, np.uint8))


def _shown(craft: Craft | None) -> Array:
    """Its greys on blue, so that both dark and light outlines show."""
    ground = np.full((SIDE, SIDE, 3), _BLUE, float)
    if craft is not None:
        ground += (craft.grey[..., None] - ground) * craft.cover[..., None] / 255
    return ground[20:-20, 20:-20].astype(np.uint8)

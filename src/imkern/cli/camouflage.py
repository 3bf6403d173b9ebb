"""`imkern camouflage`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from PIL import Image
from typer import Argument, Option

from .._core.arrays import Array
from .._core.files import replacing
from .._io.formats import open_raster
from .._io.labels import read_mask
from .._io.pictures import picture_of, plane_of
from .._io.writing import check_output
from ..apps._progress import tracked
from ..apps.camouflage import Score, _designing as designing, _paper as paper
from ..apps.camouflage._scoring import Look, check_method, noise
from ..apps.camouflage._surfaces import Surface
from .batches import Batch
from .camouflage_page import Ground, Settings, Swatches, colour_code, page, swatches_of
from .console import Report, print_json, print_table, progress, say
from .options import Json, Seed, Workers, group

app = group("Score camouflage against backgrounds, or design it for them.")

Backgrounds = Annotated[list[Path], Argument(help="Photographs of the ground, or folders of them.")]
Masks = Annotated[
    list[Path] | None,
    Option("--mask", help="An image that is 0 on the sky. Give one for each background, in order."),
]
Sky = Annotated[float, Option(min=0, max=0.95, help="The share of each background's top to drop.")]
Method = Annotated[str, Option(help="robust or paper.")]
Scale = Annotated[
    float | None,
    Option(
        min=0.1, help="Background pixels to one of the pattern's. [default: 1, or to span 1024]"
    ),
]
ForgiveExposure = Annotated[
    bool,
    Option("--forgive-exposure", help="Allow for pictures that were exposed up to 2 stops apart."),
]


@app.command()
def score(
    pattern: Annotated[Path, Argument(help="A picture of the pattern.")],
    backgrounds: Backgrounds,
    masks: Masks = None,
    sky: Sky = 0,
    method: Method = "robust",
    scale: Scale = None,
    forgive_exposure: ForgiveExposure = False,
    report: Annotated[
        Path | None, Option(help="Also write a page that shows it all: .html.")
    ] = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Score how well a pattern hides on each background, and how alike the two are."""
    check_method(method, forgive_exposure)
    batch, settings = Batch(backgrounds), Settings(method, forgive_exposure, workers)
    if report:
        check_output(report, [".html"], [pattern, *batch.files, *(masks or [])])
    cloth = Surface.checked(picture_of(open_raster(pattern)), None, 1, str(pattern))
    with progress() as tell:
        surfaces = _read_backgrounds(batch, masks, sky, scale, tell)
        grounds = _compare(cloth, surfaces, settings, tell)
    if report:
        _write_page(report, pattern, cloth, swatches_of(cloth, workers), grounds, settings)
    extra = {"texture_vector": paper.vector(cloth, workers)} if method == "paper" else {}
    _print({"pattern": pattern, "report": report, **extra}, grounds, batch, settings, as_json)


@app.command()
def design(
    backgrounds: Backgrounds,
    output: Annotated[Path, Option("--output", "-o", help="The tile: .png.")] = Path(
        "camouflage.png"
    ),
    size: Annotated[tuple[int, int], Option(metavar="WIDTH HEIGHT", help="In pixels.")] = (
        512,
        512,
    ),
    colors: Annotated[int, Option(min=1, max=32, help="The number of colours.")] = 8,
    masks: Masks = None,
    sky: Sky = 0,
    method: Method = "robust",
    scale: Scale = None,
    forgive_exposure: ForgiveExposure = False,
    report: Annotated[
        Path | None, Option(help="The page. [default: the tile's name, with .html]")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Design a seamless tile. Each folder of backgrounds is a terrain, and they count equally."""
    check_method(method, forgive_exposure)
    batch, settings = Batch(backgrounds), Settings(method, forgive_exposure, workers)
    report, inputs = report or output.with_suffix(".html"), [*batch.files, *(masks or [])]
    check_output(output, [".png"], inputs)
    check_output(report, [".html"], inputs)
    with progress() as tell:
        surfaces = _read_backgrounds(batch, masks, sky, scale, tell)
        terrains = [file.absolute().parent for file, _ in surfaces]
        weights = [1 / Counter(terrains)[terrain] for terrain in terrains]
        made = designing.design_for(
            [surface for _, surface in surfaces],
            size=size[::-1],
            colors=colors,
            weights=weights,
            method=method,
            forgive_exposure=forgive_exposure,
            rng=seed,
            progress=tell,
            workers=workers,
        )
        cloth = Surface.checked(made.image, None, 1, "the pattern")
        grounds = _compare(cloth, surfaces, settings, tell)
    with replacing(output) as stream:
        Image.fromarray(made.image).save(stream, "PNG")
    _write_page(report, output, cloth, (made.palette, made.shares), grounds, settings)

    palette = [
        {"color": colour_code(c), "share": s}
        for c, s in zip(made.palette, made.shares, strict=True)
    ]
    if not as_json:
        say(f"{output}: " + ", ".join("{color} {share:.0%}".format(**p) for p in palette))
    _print(
        {"pattern": output, "report": report, "palette": palette}, grounds, batch, settings, as_json
    )


def _read_backgrounds(
    batch: Batch, masks: list[Path] | None, sky: float, scale: float | None, tell: Report
) -> list[tuple[Path, Surface]]:
    if masks and len(masks) != len(batch.files):
        raise ValueError(f"there are {len(batch.files)} backgrounds, but {len(masks)} of --mask")
    mask_of = dict(zip(map(str, batch.files), masks or [], strict=False))

    def prepare(image: Array, name: str) -> Surface:
        used = np.ones(image.shape[:2], bool)
        if name in mask_of:
            used = read_mask(mask_of[name], plane_of(open_raster(Path(name))))
        used[: round(sky * len(used))] = False
        return Surface.checked(image, used, scale, name)

    if not (surfaces := list(batch.map(prepare, "Reading", tell))):
        raise ValueError("there is no background to use")
    return surfaces


def _compare(
    cloth: Surface, surfaces: list[tuple[Path, Surface]], settings: Settings, tell: Report
) -> list[Ground]:
    method, forgive_exposure, workers = settings
    own = Look.of(cloth, method, workers)
    baseline = Look.of(Surface.checked(noise(), None, 1, "noise"), method, workers)

    def compare(pair: tuple[Path, Surface]) -> Ground:
        look = Look.of(pair[1], method, workers)
        scores = own.against(look, forgive_exposure), baseline.against(look, forgive_exposure)
        return Ground(*pair, *scores)

    return tracked(compare, surfaces, "Scoring", tell)


def _write_page(
    path: Path,
    name: Path,
    cloth: Surface,
    swatches: Swatches,
    grounds: list[Ground],
    settings: Settings,
) -> None:
    text = page(name, cloth, swatches, grounds, settings)
    with replacing(path) as stream:
        stream.write(text.encode())


def _print(
    head: dict[str, Any], grounds: list[Ground], batch: Batch, settings: Settings, as_json: bool
) -> None:
    if as_json:
        rows = [{"file": g.file, **g.score._asdict(), "noise": g.noise._asdict()} for g in grounds]
        if "texture_vector" in head:
            rows = [
                r | {"texture_vector": paper.vector(g.surface, settings.workers)}
                for r, g in zip(rows, grounds, strict=True)
            ]
        print_json(
            {
                **head,
                "forgive_exposure": settings.forgive_exposure,
                "results": rows,
                "failed": batch.failures,
            }
        )
    else:
        cells = (
            [g.file, *(x if x is None else f"{x:.2f}" for x in (*g.score, g.noise.overall))]
            for g in grounds
        )
        print_table(["background", *Score._fields, "noise, overall"], cells)
    batch.finish()

"""The list of commands, and the options of those that run the kernels themselves."""

import platform
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

import imkern as ik

from . import aircraft, blur, camouflage, hyperspectral, obstacles
from .options import FORMATS, Band, Workers, group
from .texture_settings import Settings

app = group("Fast, exact image-analysis kernels, and applications of them.")
app.command("hyperspectral")(hyperspectral.command)
app.command("obstacles")(obstacles.command)
app.add_typer(camouflage.app, name="camouflage")
app.add_typer(blur.app, name="blur")
app.add_typer(aircraft.app, name="aircraft")


@app.command()
def info() -> None:
    """Print the build."""
    build = ik.info()
    print(f"version  {build['version']}")
    print(f"isa      {build['isa']} (this processor runs {', '.join(build['supported_isas'])})")
    print(f"workers  {build['workers']}")
    print(f"machine  {platform.system()} {platform.machine()}")
    print(f"python   {platform.python_version()}, NumPy {np.__version__}")


@app.command()
def demo(
    image: Annotated[Path | None, Argument(help=f"{FORMATS} By default a bundled photo.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The picture of the results.")] = Path(
        "imkern-demo.png"
    ),
    band: Band = None,
    workers: Workers = None,
) -> None:
    """Run the five kernels on a photograph, each checked and timed against its reference."""
    from .demo import run

    run(image, output, band, workers)


@app.command()
def texture(
    image: Annotated[Path, Argument(help=FORMATS)],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help=".tif or .npz; with --labels .csv. [default: IMAGE_texture.*]"
        ),
    ] = None,
    labels: Annotated[Path | None, Option(help="An image of labels: write a row for each.")] = None,
    mask: Annotated[Path | None, Option(help="An image that is 0 where IMAGE is left out.")] = None,
    features: Annotated[
        str | None, Option(help="Names with commas between, or haralick, skimage, ibsi or all.")
    ] = None,
    window: Annotated[int, Option(min=3, help="The odd side of a map's window.")] = 7,
    distance: Annotated[int, Option(min=1, help="The step between a pair's pixels.")] = 1,
    levels: Annotated[int, Option(min=2, max=65536, help="The number of grey levels.")] = 32,
    limits: Annotated[
        tuple[float, float] | None,
        Option("--range", metavar="LOW HIGH", help="What the levels span. [default: the data]"),
    ] = None,
    band: Band = None,
    volume: Annotated[bool, Option("--volume", help="Read a stack as one 3-D image.")] = False,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers can read IMAGE.")
    ] = None,
) -> None:
    """Write maps of texture features, or with --labels a table of them."""
    from .texture import run

    names = None if features is None else features.replace(",", " ").split()
    settings = Settings(names, window, distance, levels, limits, band, volume, workers)
    run(image, labels, mask, output, settings, scheduler)

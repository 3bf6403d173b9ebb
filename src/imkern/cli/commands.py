"""The commands and their options. Each imports what it needs only when it runs."""

import platform
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from typer import Argument, Option

import imkern as ik

app = typer.Typer(
    help="Fast, exact image-analysis kernels.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

FORMATS = "PNG, JPEG, TIFF, GeoTIFF, ENVI, .npy, or .mat (FILE.mat:NAME picks a variable)."
Band = Annotated[int | None, Option(min=1, help="The band or page to use, from 1.")]
Workers = Annotated[int | None, Option(min=1, help="The most threads to use. [default: all cores]")]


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
) -> None:
    """Write maps of texture features, or with --labels a table of them."""
    from .texture import Settings, run

    names = None if features is None else features.replace(",", " ").split()
    settings = Settings(names, window, distance, levels, limits, band, volume, workers)
    run(image, labels, mask, output, settings)

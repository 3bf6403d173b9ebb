"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

FORMATS = (
    "A photograph, TIFF stack, georeferenced raster, array, NetCDF or medical image, or a folder "
    "of DICOM slices. FILE:NAME picks one of a file's images."
)

At = Annotated[
    list[str] | None, Option(metavar="AXIS=N", help="Where to cut another axis, from 1: time=3.")
]
Axes = Annotated[
    str | None,
    Option(metavar="NAMES", help="A bare array's axes, such as band,y,x. [default: y,x,band]"),
]
Field = Annotated[str | None, Option(metavar="NAME", help="The field that has the polygons' ids.")]
NoData = Annotated[float | None, Option(help="A stored value that stands for missing data.")]
Workers = Annotated[int | None, Option(min=1, help="The most threads to use. [default: all cores]")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Picture = Annotated[
    Path | None, Option(help="Also save a picture of the result: .png, .pdf or .svg.")
]


def group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

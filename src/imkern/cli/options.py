"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

FORMATS = "PNG, JPEG, TIFF, GeoTIFF, ENVI, .npy, or .mat (FILE.mat:NAME picks a variable)."

Band = Annotated[int | None, Option(min=1, help="The band or page to use, from 1.")]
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

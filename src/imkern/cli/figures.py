"""What the commands' pictures share."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from .._core.arrays import Array
from .._core.files import replacing
from ..apps._pictures import check_picture
from .text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".jpg", ".pdf", ".svg")
MOST_PANELS = 48
Panel = tuple[Array, Sequence[str]]


def new_figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=100, layout="constrained")


def save_figure(figure: "Figure", path: Path) -> None:
    # A name may have characters that the font lacks.
    with replacing(path) as stream, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(stream, format=path.suffix[1:].lower())


def thumbnail(image: Array, side: int = 256) -> Array:
    """Return uint8 RGB of at most this side, mid-grey where the picture has no data."""
    picture = check_picture(image, "image")
    rgb = picture.rgb()
    if picture.present is not None:
        rgb = np.where(picture.present[..., None], rgb, np.uint8(128))
    (small := Image.fromarray(rgb)).thumbnail((side, side))
    return np.asarray(small)


def contact_sheet(panels: Sequence[Panel], width: float = 2.4) -> "Figure":
    """Lay out pictures, each under its lines of text."""
    shown = panels[:MOST_PANELS]
    columns = max(1, min(len(shown), int(15 / width)))
    rows = max(1, math.ceil(len(shown) / columns))
    figure = new_figure(max(3, columns * width), rows * 3.2)
    for number, (picture, lines) in enumerate(shown, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.imshow(picture, cmap="gray", vmin=0, vmax=255)
        title = "\n".join(_shortened(printable(line), int(13 * width)) for line in lines)
        axes.set_title(title, fontsize=9, parse_math=False)
        axes.set_axis_off()
    return figure


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else "…" + text[1 - most :]

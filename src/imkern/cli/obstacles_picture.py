"""The picture that `imkern obstacles` saves."""

from typing import TYPE_CHECKING

import numpy as np

from .._core.arrays import Array
from ..apps.obstacles import Choice, Detection
from .figures import new_figure, thumbnail

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INK = "#00e5ff"


def draw(image: Array, field: Array | None, found: Detection) -> "Figure":
    from matplotlib.collections import PolyCollection

    rows, columns = image.shape[:2]
    height = min(max(11 * rows / columns, 3), 14)
    figure = new_figure(16 if found.choice else 11, height + 0.4)
    overlay, *plot = (
        figure.subplots(1, 2, width_ratios=(11, 5)) if found.choice else [figure.subplots()]
    )
    small, extent = thumbnail(image, 1600), (0, columns, rows, 0)
    if image.dtype != np.uint8:  # reflectances and 12-bit counts are dark as they stand
        small = np.clip(small / max(np.quantile(small, 0.995), 1), 0, 1)
    overlay.imshow(small, extent=extent)
    if field is not None:
        step = max(field.shape) // 1600 + 1
        outside = ~field[::step, ::step]
        overlay.imshow(outside[..., None] * np.array([0, 0, 0, 0.6]), extent=extent)
    corners = found.boxes[:, [[1, 0], [3, 0], [3, 2], [1, 2]]]
    overlay.add_collection(
        PolyCollection(list(corners), facecolors="none", edgecolors=_INK), autolim=False
    )
    for number, (top, _, _, right) in enumerate(found.boxes[:100], 1):
        overlay.annotate(str(number), (right, top), color=_INK, weight="bold", size=9)
    overlay.set_title(f"{len(found.boxes)} found, numbered from the surest")
    overlay.set_axis_off()
    if found.choice and found.steps:
        overlay.plot(*found.choice.centers.T[::-1], "r+")
        _draw_inertia(plot[0], found.choice, found.steps.window)
    return figure


def _draw_inertia(axes: "Axes", choice: Choice, window: int) -> None:
    relative, ks = (
        choice.inertias / (choice.inertias[0] or 1),
        np.arange(1, len(choice.inertias) + 1),
    )
    axes.plot(ks, relative, ".-", label="W(k) / W(1)")
    if len(relative) >= window:
        means = np.convolve(relative, np.ones(window) / window, "valid")
        axes.plot(ks[window - 1 :], means, label=f"the mean of the last {window}")
    axes.axvline(
        choice.k, color="red", label=f"k = {choice.k}" + ("" if choice.stopped else ", the cap")
    )
    axes.set(
        xlabel="clusters", ylabel="relative inertia", yscale="log" if relative.all() else "linear"
    )
    axes.set_box_aspect(1)
    axes.legend()

"""The picture that `imkern hyperspectral` saves."""

import colorsys
import math
from typing import TYPE_CHECKING

import numpy as np

from .._core.arrays import Array
from .._io.cubes import CubeFile
from ..apps.hyperspectral import Accuracy
from ..apps.hyperspectral._holdout import Holdout
from .figures import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Colours = dict[int, tuple[int, ...]]
_LONGEST_SIDE = 1200  # pixels; a larger scene is thinned
_TESTED = {"regions": "held-out regions", "pixels": "held-out pixels", "test": "test labels"}


def class_colours(ids: Array) -> Colours:
    """Hues a golden angle apart, which stay distinct for any number of classes. 0 is black."""
    colours: Colours = {0: (0, 0, 0)}
    for n, name in enumerate(ids[ids > 0].tolist()):
        rgb = colorsys.hsv_to_rgb(n * 0.382 % 1, (0.75, 0.45)[n // 3 % 2], (0.95, 0.7)[n // 5 % 2])
        colours[name] = tuple(round(255 * channel) for channel in rgb)
    return colours


def draw(
    cube: CubeFile,
    holdout: Holdout | None,
    classes: Array,
    accuracy: Accuracy | None,
    colours: Colours,
) -> "Figure":
    from matplotlib.patches import Patch

    figure = new_figure(14 if accuracy else 9.5, 5.5)
    scene, result, *confusion = figure.subplots(1, 3 if accuracy else 2)
    ids, table = np.array(list(colours)), np.array(list(colours.values()), np.uint8)
    step = math.ceil(max(classes.shape) / _LONGEST_SIDE)
    shown = classes[::step, ::step]
    scene.imshow(_false_colour(cube, step, shown > 0))
    scene.set_title("the scene, and the training pixels" if holdout else "the scene")
    if holdout:
        train = holdout.training
        rows, columns = np.divide(np.unravel_index(train.places, classes.shape), step)
        dots = table[np.searchsorted(ids, train.ids)] / 255
        size, rim = (25, 0.8) if len(rows) < 500 else (2, 0)
        scene.scatter(columns, rows, size, dots, edgecolors="white", linewidths=rim)
    result.imshow(table[np.searchsorted(ids, shown)], interpolation="nearest")
    result.set_title("the map")
    if len(ids) <= 41:
        keys = [Patch(color=rgb / 255, label=n) for n, rgb in zip(ids[1:], table[1:], strict=True)]
        figure.legend(handles=keys, loc="outside lower center", ncols=20, frameon=False)
    for axes in (scene, result):
        axes.set_axis_off()
    if accuracy and holdout:
        _draw_confusion(confusion[0], accuracy, _TESTED[holdout.kind])
    return figure


def _false_colour(cube: CubeFile, step: int, valid: Array) -> Array:
    """Its own colours, or a late, a middle and an early band, each stretched."""
    good = cube.good_bands
    bands = [good[round(along * (len(good) - 1))] for along in (0.8, 0.5, 0.2)]
    channels = cube.thinned(step, [0, 1, 2] if cube.raster.colour else bands)
    channels = np.nan_to_num(channels.astype(float), posinf=0, neginf=0)
    if not valid.any():
        return np.zeros_like(channels)
    low, high = np.quantile(channels[valid], [0.02, 0.98], axis=0)
    return np.clip((channels - low) / np.where(high > low, high - low, 1), 0, 1) * valid[..., None]


def _draw_confusion(axes: "Axes", accuracy: Accuracy, tested: str) -> None:
    counts, names = accuracy.confusion, accuracy.classes.astype(str)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_title(f"{tested}: overall {accuracy.overall:.1%}, kappa {accuracy.kappa:.3f}")
    axes.set(xlabel="called", ylabel="true class", xticks=[], yticks=[])
    if len(names) <= 20:
        axes.set_xticks(range(len(names)), names)
        axes.set_yticks(range(len(names)), names)
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], color=ink, ha="center", va="center", size=7)

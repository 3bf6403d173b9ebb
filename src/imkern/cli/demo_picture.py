"""The picture that `imkern demo` saves."""

import numpy as np
from matplotlib.figure import Figure

import imkern as ik

from .._core.arrays import Array


def draw(
    title: str,
    rgb: Array,
    grey: Array,
    matrices: Array,
    reconstruction: Array,
    clusters: ik.KMeansResult,
    histograms: tuple[Array, Array],
    coefficients: ik.Coefficients,
) -> Figure:
    figure = Figure(figsize=(13, 6.6), dpi=90, layout="constrained")
    photo, domes, colours, pairs, counts, curvelets = figure.subplots(2, 3).flat

    photo.imshow(rgb)
    figure.suptitle(title, parse_math=False)
    photo.set_title("the picture")
    domes.imshow(grey - reconstruction, cmap="magma")
    domes.set_title("reconstruct: the top 40 levels of every peak")
    colours.imshow(clusters.centers.round().astype(np.uint8)[clusters.labels].reshape(rgb.shape))
    colours.set_title("kmeans: 8 colours")

    pairs.imshow(np.log1p(matrices.sum(axis=0)), cmap="viridis")
    pairs.set(title="glcm: log count of pairs", xlabel="neighbour's level", ylabel="level")
    for channel, colour in zip(histograms[0], ("tab:red", "tab:green", "tab:blue"), strict=True):
        counts.stairs(channel, histograms[1], color=colour)
    counts.set(title="histogram: each channel", xlabel="value", ylabel="pixels")

    magnitudes = np.abs(coefficients.data)
    largest = coefficients.data * (magnitudes >= np.quantile(magnitudes, 0.98))
    curvelets.imshow(ik.Curvelet(grey.shape).inverse(largest), cmap="gray", vmin=0, vmax=255)
    curvelets.set_title("curvelet: from the largest 2% of coefficients")
    for axes in (photo, domes, colours, curvelets):
        axes.set_axis_off()
    return figure

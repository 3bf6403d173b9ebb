"""Redraws the manual's pictures, from public-domain and CC0 photographs in scikit-image."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps, colors
from matplotlib.figure import Figure
from skimage import data

import imkern as ik
from imkern._core.arrays import Array

IMAGES = Path(__file__).parent / "images"


def save(name: str, panels: dict[str, Array], columns: int, height: float) -> None:
    figure = Figure(figsize=(10, height), dpi=80, layout="constrained")
    grid = figure.subplots(len(panels) // columns, columns)
    for axes, (title, panel) in zip(grid.flat, panels.items(), strict=True):
        if panel.dtype == np.uint8:
            axes.imshow(panel, cmap="gray", vmin=0, vmax=255)
        elif panel.min() < 0:
            axes.imshow(panel, cmap="RdBu", norm=colors.CenteredNorm())
        else:
            axes.imshow(panel)
        axes.set_title(title)
        axes.set_axis_off()
    figure.savefig(IMAGES / f"{name}.png")


def texture_maps() -> None:
    image = np.hstack([picture()[:300, :100] for picture in (data.brick, data.grass, data.gravel)])
    maps = ik.texture_map(
        image, 15, levels=32, range=(0, 256), features=["contrast", "entropy", "homogeneity"]
    )
    save("texture-maps", {"brick, grass, gravel": image, **maps}, 4, 2.8)


def reconstruction() -> None:
    image = data.coins()[160:300, 10:210]
    marked = np.dstack([image] * 3)
    marked[ik.dilate(ik.h_maxima(image, 100), ik.disk(3))] = 255, 0, 0
    panels = {
        "image": image,
        "suppress_maxima, h = 100": ik.suppress_maxima(image, 100),
        "h_maxima, as dots": marked,
        "fill_holes": ik.fill_holes(image),
    }
    save("reconstruction", panels, 4, 2.1)


def profiles() -> None:
    image = np.full((60, 90), 40, np.uint8)
    image[12:48, 8:44] = image[29:32, 44:] = image[8:15, 62:69] = 220
    openings = {
        f"radius 8, {kind}": ik.profile(image, [8], reconstruction=kind)[-1]
        for kind in ("none", "partial", "full")
    }
    save("profiles", {"image": image, **openings}, 4, 2.0)


def curvelets() -> None:
    plan = ik.Curvelet((256, 256), scales=4, dtype=complex)
    tiling, atoms = np.zeros((256, 256, 3)), {}
    for scale, wedges in enumerate(plan.wedges):
        for index, wedge in enumerate(wedges):
            c = np.zeros(plan.size, complex)
            c[wedge.start + wedge.shape[0] // 2 * wedge.shape[1] + wedge.shape[1] // 2] = 1
            atom = plan.inverse(c)
            window = np.abs(np.fft.fftshift(np.fft.fft2(atom, norm="ortho"))) ** 2 * np.prod(
                wedge.shape
            )
            tiling += window[..., None] * colormaps["tab20"](2 * scale + index % 2)[:3]
            if (scale, index) in [(1, 1), (2, 6), (3, 9)]:
                middle = atom.real[96:160, 96:160]
                atoms[f"scale {scale}, angle {np.degrees(wedge.angle):.0f}°"] = middle
    save("curvelets", {"wedges in the spectrum": tiling.clip(0, 1), **atoms}, 4, 2.8)


if __name__ == "__main__":
    texture_maps()
    reconstruction()
    profiles()
    curvelets()

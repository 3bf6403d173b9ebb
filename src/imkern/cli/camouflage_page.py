"""The page that `imkern camouflage` writes: one file, with no script and nothing to fetch."""

import base64
import colorsys
import html
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from .._core.arrays import Array
from ..apps.camouflage import Score, _paper as paper, _shapes as shapes
from ..apps.camouflage._lab import to_lab, to_rgb
from ..apps.camouflage._surfaces import Surface
from ..clustering._api import kmeans
from .text import printable

Swatches = tuple[Array, Array]  # colours, and their shares
_HUE_EDGES = (-15, 15, 25, 45, 55, 80, 108, 140, 165, 190, 220, 255, 275, 290, 316, 330, 345)
_SATURATIONS = (0.08, 0.28, 0.58, 0.88)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d1d1b; background: #fff;
       max-width: 1100px; margin: 2rem auto; padding: 0 1rem }
h1, h3, tbody th { overflow-wrap: anywhere }
h3 { margin: 1.6rem 0 .5rem }
.row { display: grid; grid-template-columns: repeat(auto-fit, minmax(260px, 1fr)); gap: 1rem }
figure { margin: 0 } figcaption, .note { color: #595955; font-size: 13px }
img, svg { display: block; width: 100%; max-height: 420px;
           object-fit: contain; object-position: left }
.wide { overflow-x: auto } table { border-collapse: collapse }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #ddd; text-align: right;
         white-space: nowrap }
tr > :first-child { text-align: left; padding-left: 0; white-space: normal; min-width: 7rem }
tbody th { font-weight: normal } td span { color: #6b6b66 }
.swatch { display: inline-block; width: 4rem; height: 1.2rem; border: 1px solid #bbb;
          vertical-align: middle; print-color-adjust: exact }
"""


class Settings(NamedTuple):
    method: str
    forgive_exposure: bool
    workers: int | None


class Ground(NamedTuple):
    file: Path
    surface: Surface
    score: Score
    noise: Score


def page(
    name: Path, cloth: Surface, swatches: Swatches, grounds: list[Ground], settings: Settings
) -> str:
    method, forgive_exposure, workers = settings
    exposure = "forgiving up to two stops of exposure" if forgive_exposure else "as exposed"
    palette = "".join(
        f'<tr><td><span class="swatch" style="background:{code}"></span></td><td>{code}</td>'
        f"<td>{share:.1%}</td></tr>"
        for code, share in zip(map(colour_code, swatches[0]), swatches[1], strict=True)
    )
    tile = _figure(_image(_shown(cloth.rgb, cloth.used), "the pattern", "PNG"), "The pattern")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Camouflage: {_text(name.name)}</title>
<style>{_STYLE}</style>
<h1>Camouflage: {_text(name.name)}</h1>
<div class="row">{tile}{_figure(f"<table>{palette}</table>", "Its colours, and their shares")}
{_hues(cloth, workers)}</div>
<h2>Scores</h2>
<p class="note">By the method “{method}”, {exposure}, from 0 to 1. In brackets is the score of
random noise. They hold for these photographs, and ignore an object's size and outline.</p>
{_scores(grounds)}
{_vectors(cloth, grounds, workers) if method == "paper" else ""}
<h2>Backgrounds</h2>
{"".join(_background(cloth, ground, workers) for ground in grounds)}
</html>
"""


def swatches_of(surface: Surface, workers: int | None) -> Swatches:
    """A picture's main colours, the commonest first."""
    count = min(8, len(np.unique(surface.sample, axis=0)))
    found = kmeans(to_lab(surface.sample), count, rng=0, workers=workers)
    shares = np.bincount(found.labels, minlength=count) / len(found.labels)
    order = np.argsort(-shares, kind="stable")
    return to_rgb(found.centers)[order], shares[order]


def colour_code(rgb: Array) -> str:
    return "#" + bytes(rgb.tolist()).hex()


def _scores(grounds: list[Ground]) -> str:
    shown = [number for number, value in enumerate(grounds[0].score) if value is not None]
    names = [_text(ground.file) for ground in grounds] + ["<b>Mean</b>"] * (len(grounds) > 1)
    values = np.array([(ground.score, ground.noise) for ground in grounds], float)[..., shown]
    rows = (
        [name, *(f"{own:.2f} <span>({noise:.2f})</span>" for own, noise in pair.T)]
        for name, pair in zip(names, [*values, values.mean(axis=0)], strict=False)
    )
    titles = np.take(["Colour", "Texture", "Patch sizes", "Lightness", "Overall"], shown)
    return _table(["Background", *titles], list(rows))


def _vectors(cloth: Surface, grounds: list[Ground], workers: int | None) -> str:
    pictures = [("The pattern", cloth), *((_text(g.file), g.surface) for g in grounds)]
    rows = []
    for name, surface in pictures:
        pairs = paper.vector(surface, workers).reshape(4, 2)
        rows.append([name, *(f"{mean:.4f} ± {spread:.4f}" for mean, spread in pairs)])
    header = ["Picture", "Σp²", "Entropy", "Inertia", "Correlation"]
    return "<h2>Texture vectors</h2>" + _table(header, rows)


def _table(header: list[str], rows: list[list[str]]) -> str:
    head = "".join(f"<th>{title}</th>" for title in header)
    body = "".join(
        f"<tr><th>{name}</th><td>{'</td><td>'.join(cells)}</td></tr>" for name, *cells in rows
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="wide">{table}</div>'


def _background(cloth: Surface, ground: Ground, workers: int | None) -> str:
    (rgb, used), regions = ground.surface.resampled, shapes.segment(ground.surface, workers)
    y, x = np.meshgrid(*map(np.arange, used.shape), indexing="ij")
    middle = np.median(y[used]), np.median(x[used])
    disc = np.hypot(y - middle[0], x - middle[1]) < 0.3 * min(used.shape)
    tile = y % cloth.used.shape[0], x % cloth.used.shape[1]
    laid = np.where((disc & cloth.used[tile])[..., None], cloth.rgb[tile], rgb)
    outlined = np.where(regions.edges[..., None], regions.image // 2, regions.image)
    shown = "Windows from all over it, with" if ground.surface.is_large else "With"
    return (
        f'<h3>{_text(ground.file)}</h3><div class="row">'
        + _figure(
            _image(_shown(laid, used), "the pattern on it"),
            f"{shown} a disc of the pattern in the middle",
        )
        + _figure(
            _image(_shown(outlined, used), "its regions"), "k-means regions, with edges darkened"
        )
        + _hues(ground.surface, workers)
        + "</div>"
    )


def _hues(surface: Surface, workers: int | None) -> str:
    """The 16 hues by 4 saturations, as bars of their own colours."""
    shares = paper.histogram(surface, workers).sum(axis=2)
    most, marks = shares.sum(axis=1).max(), ['<path d="M0 150H320" stroke="#999"/>']
    for hue, column in enumerate(shares):
        degrees, left, top = (_HUE_EDGES[hue] + _HUE_EDGES[hue + 1]) / 2, 20 * hue + 1, 150.0
        for saturation, share in zip(_SATURATIONS, column, strict=True):
            rgb = np.multiply(colorsys.hsv_to_rgb(degrees / 360, saturation, 0.8), 255).astype(int)
            top -= (height := 134 * share / most)
            place = f'x="{left}" y="{top:.1f}" width="18" height="{height:.1f}"'
            marks.append(f'<rect {place} fill="{colour_code(rgb)}"/>')
        if column.sum() >= 0.02:
            marks.append(f'<text x="{left + 9}" y="{top - 3:.1f}">{100 * column.sum():.0f}</text>')
        marks.append(f'<text x="{left + 9}" y="162">{degrees:.0f}</text>')
    chart = (
        '<svg viewBox="0 0 320 166" role="img" aria-label="a histogram of hue and saturation" '
        f'font-size="9" text-anchor="middle">{"".join(marks)}</svg>'
    )
    return _figure(chart, "% of the pixels by hue, in degrees, and by saturation, greyest lowest")


def _shown(rgb: Array, used: Array) -> Array:
    return np.where(used[..., None], rgb, np.uint8(255))


def _image(rgb: Array, description: str, kind: str = "JPEG") -> str:
    (picture := Image.fromarray(rgb)).thumbnail((720, 720))
    picture.save(stream := io.BytesIO(), kind, quality=85)
    data = base64.b64encode(stream.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/{kind.lower()};base64,{data}">'


def _figure(content: str, caption: str) -> str:
    return f"<figure>{content}<figcaption>{caption}</figcaption></figure>"


def _text(name: object) -> str:
    return html.escape(printable(name))

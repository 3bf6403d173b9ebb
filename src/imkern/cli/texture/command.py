"""The options of `imkern texture`, and what it prints."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from ..._core.runtime import worker_count
from ..._io import geotiffs
from ..._io.formats import open_raster, stem
from ..._io.labels import LabelImage, Labels, open_labels
from ..._io.layers import Layer, choose_layers, name_axes
from ..._io.readers import gdal
from ..._io.writing import check_output
from ...texture._args import check_pixels
from ...texture._args_features import DEFAULTS, MAP_DEFAULTS, check_wanted
from ..console import say
from ..options import FORMATS, At, Axes, Field, NoData, Workers
from .levels import Levels
from .maps import write_maps
from .settings import Settings
from .table import write_regions


def command(
    context: Context,
    image: Annotated[Path, Argument(help=FORMATS)],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help=".tif or .npz; with --labels .csv. [default: IMAGE_texture.*]"
        ),
    ] = None,
    labels: Annotated[
        Path | None, Option(help="An image of labels, or polygons: write a row for each.")
    ] = None,
    field: Field = None,
    mask: Annotated[
        Path | None, Option(help="An image that is 0 where IMAGE is left out, or polygons.")
    ] = None,
    nodata: NoData = None,
    features: Annotated[
        str | None, Option(help="Names with commas between, or haralick, skimage, ibsi or all.")
    ] = None,
    window: Annotated[int, Option(min=3, help="The odd side of a map's window.")] = 7,
    distance: Annotated[int, Option(min=1, help="The step between a pair's pixels.")] = 1,
    levels: Annotated[int, Option(min=2, max=65536, help="The number of grey levels.")] = 32,
    limits: Annotated[
        tuple[float, float] | None,
        Option(
            "--range",
            metavar="LOW HIGH",
            help="What the levels span. [default: the pixels measured, less far outliers]",
        ),
    ] = None,
    quantile: Annotated[
        bool, Option("--quantile", help="Give each level an equal share of the pixels.")
    ] = False,
    band: Annotated[
        list[str] | None,
        Option(metavar="BANDS", help="The bands or pages to use, from 1: 4, or 2,5-7, or all."),
    ] = None,
    volume: Annotated[bool, Option("--volume", help="Read a stack as one 3-D image.")] = False,
    at: At = None,
    axes: Axes = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers can read IMAGE.")
    ] = None,
) -> None:
    """Write maps of texture features, or with --labels a table of them."""
    if not labels and (window % 2 == 0 or window <= distance):
        raise ValueError(f"--window must be odd and more than --distance, not {window}")
    if field and not labels:
        raise ValueError("--field names the ids of polygons, so it needs --labels")
    check_pixels([[0]], None, levels, limits, None)
    default = DEFAULTS if labels else MAP_DEFAULTS
    words = default if features is None else features.lower().replace(",", " ").split()
    names = check_wanted(words, 0, None).names
    settings = Settings(names, tuple(words), window, distance, levels, limits, quantile, workers)

    context.with_resource(gdal.decoding_threads(worker_count(workers)))
    raster = name_axes(open_raster(image), axes).with_nodata(nodata)
    layers = choose_layers(raster, ",".join(band) if band else None, at or (), volume)
    regions = open_labels(labels, field) if labels else None
    cover = open_labels(mask, as_mask=True) if mask else None

    is_volume = len(layers[0].space) == 3
    suffixes = [".csv"] if labels else [".npz"] if is_volume else [*geotiffs.SUFFIXES, ".npz"]
    output = output or Path(f"{stem(image)}_texture{suffixes[0]}")
    inputs = [file for source in (raster, regions, cover) if source for file in source.files]
    check_output(output, suffixes, inputs)
    if scheduler and (regions or not _can_be_sent(layers[0], cover)):
        raise ValueError(
            "--scheduler is for maps of a file that workers can read in parts: IMAGE and any mask "
            "must each be a TIFF of one page, JPEG 2000, VRT, ENVI or the like"
        )

    if regions:
        spans, columns = write_regions(layers, regions, cover, output, settings)
        count = len(columns["label"]) // len(layers)
        summary = f"{len(names)} features of {count} labels"
    else:
        spans = write_maps(layers, cover, output, settings, scheduler)
        summary = f"{len(names) * len(layers)} maps in a window of {window}"
    if len(layers) == 1:
        say(f"{output}: {summary}, at {_described(spans[0])}")
    else:
        say(f"{output}: {summary}, from {len(layers)} bands")
        for layer, span in zip(layers, spans, strict=True):
            say(f"band {layer.number}: {_described(span)}")


def _can_be_sent(layer: Layer, mask: Labels | None) -> bool:
    rasters = [layer.raster, *([mask.raster] if isinstance(mask, LabelImage) else [])]
    return all(isinstance(raster.pixels, gdal.Windows) for raster in rasters)


def _described(levels: Levels) -> str:
    kind = "quantile levels" if levels.edges else "levels"
    text = f"{levels.number} {kind} from {levels.low:g} to {levels.high:g}"
    if not levels.outliers:
        return text
    return f"{text}, with {levels.outliers} far outlier{'s' * (levels.outliers > 1)} clipped"

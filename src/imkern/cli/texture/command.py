"""The options of `imkern texture`, and what it prints."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from ..._core.runtime import worker_count
from ..._io import geotiffs
from ..._io.cases import are_folders_of_cases
from ..._io.formats import open_raster, stem
from ..._io.labels import LabelImage, Labels, open_labels
from ..._io.layers import Layer, choose_layers, name_axes
from ..._io.readers import gdal
from ..._io.writing import check_output, write_table
from ...texture._args import check_pixels
from ...texture._args_features import DEFAULTS, MAP_DEFAULTS, check_wanted
from ..console import progress, say
from ..options import FORMATS, At, Axes, Field, NoData, Workers
from . import table_options as tabling
from .folders import write_cases
from .maps import write_maps
from .settings import Settings
from .table import measure_table

_LEVELS = 32


def command(
    context: Context,
    image: Annotated[Path, Argument(help=f"{FORMATS} With --labels, a folder of images too.")],
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help=".tif or .npz; with --labels .csv. [default: IMAGE_texture.*]"
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        Option(
            help="An image of labels, polygons, or a folder of them: write a row for each label."
        ),
    ] = None,
    field: Field = None,
    mask: Annotated[
        Path | None, Option(help="An image that is 0 where IMAGE is left out, or polygons.")
    ] = None,
    nodata: NoData = None,
    features: Annotated[
        str | None, Option(help="Names with commas between, or haralick, skimage, ibsi or all.")
    ] = None,
    families: tabling.Families = None,
    window: Annotated[int, Option(min=3, help="The odd side of a map's window.")] = 7,
    distance: tabling.Distances = None,
    aggregate: tabling.Aggregates = None,
    levels: Annotated[
        int | None,
        Option(min=2, max=65536, help=f"The number of grey levels. [default: {_LEVELS}]"),
    ] = None,
    bin_width: tabling.BinWidth = None,
    limits: Annotated[
        tuple[float, float] | None,
        Option(
            "--range",
            metavar="LOW HIGH",
            help="What the levels span. [default: the pixels measured, less far outliers; with "
            "--families, each region's own]",
        ),
    ] = None,
    quantile: Annotated[
        bool, Option("--quantile", help="Give each level an equal share of the pixels.")
    ] = False,
    keep: tabling.Keep = None,
    keep_sigmas: tabling.KeepSigmas = None,
    resample: tabling.Resample = None,
    interpolation: tabling.Interpolation = None,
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
    options = tabling.check_options(
        distance, families, aggregate, bin_width, keep, keep_sigmas, resample, interpolation
    )
    if not labels:
        options.refuse_for_maps()
    if not labels and (window % 2 == 0 or window <= options.distances[0]):
        raise ValueError(f"--window must be odd and more than --distance, not {window}")
    if field and not labels:
        raise ValueError("--field names the ids of polygons, so it needs --labels")
    _refuse_together(bin_width=bin_width, levels=levels)
    _refuse_together(bin_width=bin_width, quantile=quantile)
    _refuse_together(families=families, features=features)
    _refuse_together(families=families, quantile=quantile)
    levels = levels or _LEVELS
    check_pixels([[0]], None, levels, limits, None)
    default = DEFAULTS if labels else MAP_DEFAULTS
    words = tuple(default if features is None else tabling.words_of([features]))
    names = check_wanted(words, 0, None).names
    settings = Settings(
        names, words, window, options.distances[0], levels, limits, quantile, workers
    )

    def open_layers(path: Path) -> list[Layer]:
        raster = name_axes(open_raster(path), axes).with_nodata(nodata)
        return choose_layers(raster, ",".join(band) if band else None, at or (), volume)

    context.with_resource(gdal.decoding_threads(worker_count(workers)))
    cover = open_labels(mask, as_mask=True) if mask else None
    if labels and not scheduler and are_folders_of_cases(image, labels):
        output = _checked_output(output, image, [".csv"], cover.files if cover else ())
        write_cases(image, labels, field, open_layers, cover, output, settings, options)
        return

    layers = open_layers(image)
    regions = open_labels(labels, field) if labels else None
    is_volume = len(layers[0].space) == 3
    suffixes = [".csv"] if labels else [".npz"] if is_volume else [*geotiffs.SUFFIXES, ".npz"]
    sources = [source for source in (layers[0].raster, regions, cover) if source]
    output = _checked_output(output, image, suffixes, [f for s in sources for f in s.files])
    if scheduler and (regions or not _can_be_sent(layers[0], cover)):
        raise ValueError(
            "--scheduler is for maps of a file that workers can read in parts: IMAGE and any mask "
            "must each be a TIFF of one page, JPEG 2000, VRT, ENVI or the like"
        )

    if regions:
        with progress() as report:
            table = measure_table(layers, regions, cover, settings, options, report)
        write_table(output, table.columns)
        summary, gradings = f"{table.features} features of {table.labels} labels", table.gradings
    else:
        spans = write_maps(layers, cover, output, settings, scheduler)
        summary = f"{len(names) * len(layers)} maps in a window of {window}"
        gradings = [span.described() for span in spans]
    if len(layers) == 1:
        say(f"{output}: {summary}, at {gradings[0]}")
    else:
        say(f"{output}: {summary}, from {len(layers)} bands")
        for layer, grading in zip(layers, gradings, strict=True):
            say(f"band {layer.number}: {grading}")


def _refuse_together(**options: object) -> None:
    if all(options.values()):
        first, second = (f"--{name.replace('_', '-')}" for name in options)
        raise ValueError(f"give {first} or {second}, not both")


def _checked_output(
    output: Path | None, image: Path, suffixes: list[str], inputs: Sequence[Path]
) -> Path:
    output = output or Path(f"{stem(image)}_texture{suffixes[0]}")
    check_output(output, suffixes, inputs)
    return output


def _can_be_sent(layer: Layer, mask: Labels | None) -> bool:
    rasters = [layer.raster, *([mask.raster] if isinstance(mask, LabelImage) else [])]
    return all(isinstance(raster.pixels, gdal.Windows) for raster in rasters)

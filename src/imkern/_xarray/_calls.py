"""Running a public function on the data of DataArrays."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np
import xarray as xr

from .._core.arrays import as_mask
from . import Function, OnDask, _outputs as outputs
from ._aligning import aligned, on_coordinates
from ._dimensions import Layout, dimension_of, find_layout
from ._gaps import both, fill_values, masked_data, present, zero_where_missing

Arguments = dict[str, Any]

# What each function's result is, which says how it is labelled.
_OUTPUTS: dict[str, Callable[[outputs.Call], Any]] = {
    **dict.fromkeys(("erode", "dilate", "opening", "closing", "fill_holes"), outputs.selection),
    **dict.fromkeys(("opening_by_reconstruction", "closing_by_reconstruction"), outputs.selection),
    **dict.fromkeys(("suppress_maxima", "suppress_minima", "curvelet_denoise"), outputs.new_values),
    **dict.fromkeys(("white_tophat", "black_tophat"), outputs.differences),
    **dict.fromkeys(("h_maxima", "h_minima", "regional_maxima", "regional_minima"), outputs.marks),
    **dict.fromkeys(("profile", "directional_profile"), outputs.profile),
    "reconstruct": outputs.reconstruction,
    "differential_profile": outputs.differential_profile,
    "granularity": outputs.granularity,
    "quantize": outputs.grey_levels,
    "glcm": outputs.matrices,
    "glcm_features": outputs.matrix_features,
    "haralick": outputs.features,
    "texture_map": outputs.maps,
    "texture_table": outputs.table,
    "assign": outputs.classes,
    "kmeans": outputs.clustering,
}
_BESIDE = ("labels", "weights")
_SERIES = ("radii", "lengths")


def call(function: Function, on_dask: OnDask, arguments: Arguments) -> Any:
    name = function.__name__
    if name not in _OUTPUTS:
        return _run(function, on_dask, _for_counting(arguments))
    # The results are labelled by these, so an iterator must outlast the kernel.
    arguments |= {key: list(arguments[key]) for key in _SERIES if np.iterable(arguments.get(key))}
    layout, used, plain = _PREPARATIONS.get(name, _for_images)(dict(arguments))

    has_lazy_labels = hasattr(plain.get("labels"), "__dask_graph__")
    if has_lazy_labels and "index" in signature(function).parameters and plain.get("index") is None:
        # A dimension's length must be known.
        plain["index"] = np.arange(int(plain["labels"].max().compute())) + 1
    return _OUTPUTS[name](outputs.Call(_run(function, on_dask, plain), layout, used, arguments))


def _run(function: Function, on_dask: OnDask, arguments: Arguments) -> Any:
    """Chunked data goes to the function's counterpart on Dask if it has one, or else is read."""
    arguments = {key: x.data if isinstance(x, xr.DataArray) else x for key, x in arguments.items()}
    chunked = [key for key, value in arguments.items() if hasattr(value, "__dask_graph__")]
    if chunked and on_dask and (lazy := on_dask(function.__name__)):
        return lazy(**arguments)
    return function(**arguments | {key: arguments[key].compute() for key in chunked})


# The layout, where pixels aren't missing, and the arguments for plain arrays.
Prepared = tuple[Layout, xr.Variable | None, Arguments]


def _for_images(arguments: Arguments) -> Prepared:
    key, image = next(iter(arguments.items()))
    layout, used = find_layout(image, arguments), present(image)
    arguments[key] = layout.stacked(image.variable)
    return layout, used, _with_companions(arguments, layout, used, "mask")


def _with_companions(
    arguments: Arguments, layout: Layout, used: xr.Variable | None, mask: str
) -> Arguments:
    """Set the channel axis and the arrays beside the image. Its gaps go in the `mask` keyword."""
    if arguments.get(mask) is not None:
        given = zero_where_missing(aligned(arguments[mask], mask, layout))
        used = both(used, given.copy(data=_as_bool(given.data, mask)))
    if used is not None:
        arguments[mask] = layout.stacked(used)
    for key in _BESIDE:
        if arguments.get(key) is not None:
            arguments[key] = layout.stacked(
                zero_where_missing(aligned(arguments[key], key, layout))
            )
    if layout.is_known:
        arguments["channel_axis"] = 0 if layout.channels else None
    return arguments


def _as_bool(data: Any, name: str) -> Any:
    def convert(block: Any) -> Any:
        return as_mask(block, block.shape, name=name)

    return convert(data) if isinstance(data, np.ndarray) else data.map_blocks(convert, dtype=bool)


def _for_table(arguments: Arguments) -> Prepared:
    """`slice_axis` may be the name of a dimension."""
    layout, used, plain = _for_images(arguments)
    if isinstance(dim := plain.get("slice_axis"), str):
        if dim not in layout.spatial:
            raise ValueError(f"slice_axis must be one of {layout.spatial}, not {dim!r}")
        plain["slice_axis"] = layout.spatial.index(dim)
    return layout, used, plain


def _for_reconstruct(arguments: Arguments) -> Prepared:
    main, other = (
        ("mask", "seed") if isinstance(arguments["mask"], xr.DataArray) else ("seed", "mask")
    )
    image = arguments[main]
    layout = find_layout(image, arguments)
    second = aligned(arguments[other], other, layout)
    second = xr.DataArray(second.variable.set_dims(dict(image.sizes)))
    if fill_values(image):
        # A seed that is made from the mask inherits its attributes, but not their meaning.
        second.attrs = {}
    used = both(present(image), present(second))
    arguments |= {main: layout.stacked(image.variable), other: layout.stacked(second.variable)}
    return layout, used, _with_companions(arguments, layout, used, "valid")


def _for_clustering(arguments: Arguments) -> Prepared:
    points = arguments["points"]
    layout = find_layout(points, arguments)
    if not layout.is_known or arguments.get("channel_axis", ...) is None:
        if points.ndim != 2:
            raise ValueError(
                f"points has the dimensions {points.dims}, which don't say what the features are; "
                "name their dimension with channel_axis"
            )
        layout = Layout(points, points.dims[1:], points.dims[:1], True)
    for key in ("centers", "init"):
        centers = arguments.get(key)
        if (
            isinstance(centers, xr.DataArray)
            and layout.channels
            and set(layout.channels) <= set(centers.dims)
        ):
            arguments[key] = _centers_by_name(centers, key, layout)
    used = present(points)
    data = layout.stacked(points.variable)
    arguments = _with_companions(arguments, layout, used, "mask")
    return (
        layout,
        used,
        arguments | {"points": data if layout.channels else data[None], "channel_axis": 0},
    )


def _centers_by_name(centers: xr.DataArray, name: str, layout: Layout) -> Any:
    """Return (k, d), with the features in the order that the points have them."""
    for dim in layout.channels:
        centers = on_coordinates(centers, name, layout.image, dim)
    values = centers.transpose(..., *layout.channels).values
    return values.reshape(*values.shape[: -len(layout.channels)], -1)


def _for_denoising(arguments: Arguments) -> Prepared:
    """The kernel takes no mask, but refuses a masked pixel."""
    image = arguments["image"]
    layout = find_layout(image, arguments)
    data = layout.stacked_data(masked_data(image), image.dims)
    return layout, None, _with_companions(arguments | {"image": data}, layout, None, "mask")


def _for_differences(arguments: Arguments) -> Prepared:
    stack = arguments["profile"]
    layout, used = Layout(stack, (), stack.dims, False), present(stack)
    layer = Layout(stack[0], (), stack.dims[1:], False)
    used = None if used is None else used.all(stack.dims[0])
    return layout, used, _with_companions(arguments | {"profile": stack.data}, layer, used, "mask")


def _for_matrices(arguments: Arguments) -> Prepared:
    matrices = arguments["matrices"]
    return (
        Layout(matrices, (), matrices.dims, False),
        None,
        arguments | {"matrices": matrices.values},
    )


_PREPARATIONS = {
    "reconstruct": _for_reconstruct,
    "assign": _for_clustering,
    "kmeans": _for_clustering,
    "curvelet_denoise": _for_denoising,
    "differential_profile": _for_differences,
    "glcm_features": _for_matrices,
    "texture_table": _for_table,
}


def _for_counting(arguments: Arguments) -> Arguments:
    """Histograms and moments leave the gaps out, and return what they do for plain arrays."""
    key, image = next(iter(arguments.items()))
    # A colour or a point lies along the last axis, and has one mask and one weight.
    each = image[..., 0] if key in ("rgb", "sample") and image.ndim > 1 else image
    layout = Layout(each, (), each.dims, False)
    for name in ("mask", "weights"):
        if isinstance(arguments.get(name), xr.DataArray):
            arguments[name] = layout.stacked(
                zero_where_missing(aligned(arguments[name], name, layout))
            )
    if isinstance(axis := arguments.get("channel_axis"), str):
        arguments["channel_axis"] = image.get_axis_num(dimension_of(image, axis))
    return arguments | {key: masked_data(image)}

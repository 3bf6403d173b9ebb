"""The settings of a plan, its inputs, and those of denoising."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._core.arrays import Array, as_array, check_fits, choice, integer, real, split_masked
from .._core.channels import ChannelAxis, check_channel_axis, last_of_three
from ._results import Coefficients, Wedge

if TYPE_CHECKING:
    from ._plan import Plan

_LONGEST_SIDE = 2**28  # so that a padded FFT has 32-bit indices


def check_settings(
    shape: Any, scales: int | None, angles: int, finest: str, dtype: DTypeLike, workers: int | None
) -> dict[str, Any]:
    if np.shape(shape) != (2,):
        raise ValueError(f"shape must be (rows, columns), not {shape!r}")
    rows, columns = (integer(side, "each side of shape", 8, _LONGEST_SIDE) for side in shape)
    octaves = (min(rows, columns) - 1).bit_length()
    angles = integer(angles, "angles", 4, 4 * min(rows, columns))
    if angles % 4:
        raise ValueError(f"angles must be a multiple of 4, not {angles}")
    try:
        kind = np.dtype(dtype)
    except TypeError:
        kind = np.dtype(object)
    if kind.char not in "fdFD":
        raise TypeError(f"dtype must be float32, float64, complex64 or complex128, not {dtype}")
    # The coefficients and the windows come to about this many samples a pixel.
    check_fits((16, rows, columns), kind, "use a smaller shape")
    return {
        "shape": (rows, columns),
        "scales": max(2, octaves - 3) if scales is None else integer(scales, "scales", 2, octaves),
        "angles": angles,
        "finest": choice(finest, "finest", ("curvelets", "wavelets")),
        "dtype": kind.newbyteorder("="),
        "workers": None if workers is None else integer(workers, "workers", least=1),
    }


def _without_gaps(image: ArrayLike, kinds: str) -> Array:
    array, used = split_masked(image, "image", kinds)
    if used is not None:
        raise ValueError(
            "image has masked pixels, which curvelets can't leave out; interpolate them from their "
            "neighbours, as skimage.restoration.inpaint_biharmonic does, and mask them again "
            "afterwards (a constant would ring into the pixels round it)"
        )
    return array


def check_image(image: ArrayLike, plan: "Plan") -> Array:
    array = _without_gaps(image, "biufc")
    if array.shape != plan.shape:
        raise ValueError(f"image must have the plan's shape {plan.shape}, not {array.shape}")
    if array.dtype.kind == "c" and plan.dtype.kind == "f":
        raise TypeError("image is complex but the plan is real; make one with a complex dtype")
    with np.errstate(over="ignore"):
        return array.astype(plan.dtype, copy=False)


def check_coefficients(coefficients: Coefficients | ArrayLike, plan: "Plan") -> Array:
    if isinstance(coefficients, Coefficients):
        if _shapes(coefficients.wedges) != _shapes(plan.wedges):
            raise ValueError("coefficients come from a plan with other settings; use that one")
        coefficients = coefficients.data
    data = as_array(coefficients, "coefficients", "biufc")
    in_pairs = plan.dtype.kind == "f" and data.shape == (2 * plan.size,) and data.dtype.kind != "c"
    if data.shape != (plan.size,) and not in_pairs:
        raise ValueError(
            f"coefficients must be what forward or the operator returns, or a flat buffer of "
            f"{plan.size} complex numbers, not {data.dtype} of shape {data.shape}"
        )
    complex_dtype = plan.dtype.char.upper()
    with np.errstate(over="ignore"):
        flat = np.ascontiguousarray(data, plan.dtype if in_pairs else complex_dtype)
    return flat.view(complex_dtype)


def _shapes(wedges: tuple[tuple[Wedge, ...], ...]) -> list[tuple[int, int]]:
    return [wedge.shape for scale in wedges for wedge in scale]


def check_denoise(
    image: ArrayLike, sigma: float | None, noise: str, threshold: float, channel_axis: ChannelAxis
) -> tuple[Array, int | None, float | None, float]:
    """Return the channels, the image's axis of them if it has one, sigma, and the threshold.

    The channels are (channels, rows, columns), in float32 or float64.
    """
    pixels = _without_gaps(image, "biuf")
    if pixels.ndim not in (2, 3) or pixels.size == 0:
        raise ValueError(
            f"image must be (rows, columns), or have channels on a third axis, not {pixels.shape}"
        )
    axis = _axis_of_channels(pixels.shape, channel_axis)
    channels = pixels[None] if axis is None else np.moveaxis(pixels, axis, 0)
    if not np.isfinite(pixels).all():
        raise ValueError(
            "image holds NaN or infinity; interpolate those pixels from their neighbours"
        )
    colored = choice(noise, "noise", ("white", "colored")) == "colored"
    if colored and sigma is not None:
        raise ValueError('noise="colored" finds a level for each wedge by itself; leave sigma out')
    if not colored and sigma is None and min(channels.shape[1:]) < 3:
        raise ValueError("sigma must be given for an image with a side under 3 pixels")
    return (
        channels.astype("f4" if pixels.dtype == "f4" else "f8", copy=False),
        axis,
        None if sigma is None else real(sigma, "sigma", least=0),
        real(threshold, "threshold", least=0),
    )


def _axis_of_channels(shape: tuple[int, ...], channel_axis: ChannelAxis) -> int | None:
    axis = check_channel_axis(channel_axis, len(shape))
    if len(shape) == 2:
        if axis is not None:
            raise ValueError(f"an image of shape {shape} has no channels; leave channel_axis out")
        return None
    if channel_axis is None:
        raise ValueError(
            f"channel_axis=None makes an image of shape {shape} a volume, but curvelets are 2-D; "
            "name the axis of the channels or slices"
        )
    return last_of_three(shape) if axis is None else axis


def check_result(result: Array, source: str) -> Array:
    """Refuse a result that overflowed as it was brought back to the unit of its source."""
    if not np.isfinite(result).all():
        raise ValueError(f"the result would overflow {result.dtype}; scale the {source} down")
    return result

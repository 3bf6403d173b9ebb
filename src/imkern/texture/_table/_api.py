"""A table of texture features, with a row for each region."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ..._core.channels import ChannelAxis
from ..._core.runtime import worker_count
from .._args import check_channels
from .._boxes import find_crop
from ._args import check_request
from ._measuring import measure


def texture_table(
    image: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    families: str | Iterable[str] = "all",
    levels: int | None = None,
    bin_width: float | None = None,
    range: tuple[float, float] | None = None,
    keep: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    distances: int | Iterable[int] = 1,
    aggregate: str | None = None,
    channel_axis: ChannelAxis = ...,
    slice_axis: int = 0,
    tolerance: int = 0,
    workers: int | None = None,
) -> dict[str, Array]:
    """Measure the intensities and the texture of every region, by IBSI's definitions.

    Parameters
    ----------
    image : array_like
        2-D or 3-D raw values, which are read as float64. NaN or infinity in a region is an error,
        unless it is left out.
    labels : array_like of int or bool, optional
        Each label above 0 is a region, and a bool array is one region. Channels may share labels,
        or each have their own. By default the region is all that `mask` leaves.
    families : str or iterable of str
        Any of "statistics", "histogram", "glcm", "glrlm", "glszm", "gldzm", "ngtdm" and "ngldm",
        or "all". Single columns, such as "glcm_contrast", may be named too.
    levels : int, optional
        The number of grey levels, in equal steps over `range`. Give this or `bin_width`.
    bin_width : float, optional
        The width of a grey level. With neither, it is 1 for uint8 and bool.
    range : (low, high), optional
        Values beyond it get the first or last level. By default it is each region's own least and
        greatest value, except that bins of a `bin_width` start from the lower end of `keep`.
    keep : (low, high), optional
        Drops the pixels whose values are outside it. Either end may be infinite.
    mask : array_like of bool, optional
        True means use. Like `keep`, it drops pixels from a region without moving the border that
        "gldzm" measures its distances from.
    distances : int or iterable of int
        The length of a step for "glcm", and the neighbourhood's radius for "ngtdm" and "ngldm".
        With several, those families have columns for each, ending in ``_d1``, ``_d2`` and so on.
    aggregate : str, optional
        As for `haralick`; by default "averaged". The families that have no directions take from it
        only whether to work by slices ("2d-"), with the slices' matrices summed ("2.5d-"), or in
        the volume. "statistics" and "histogram" are always of the whole region.
    channel_axis : int or None, optional
        As for `glcm`.
    slice_axis : int
        The axis of a volume that its slices lie along, not counting that of any channels.
    tolerance : int
        The most by which a neighbour's level may differ for "ngldm" to count it: IBSI's alpha.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    dict of 1-D ndarray
        Columns for `pandas.DataFrame`, with a row for each label present, in ascending order, and
        for each channel in turn: "label", "channel" if there are channels, "pixels", which counts
        those measured, and then the features. Those are float64, and NaN where there is nothing
        to measure. `IBSI_TAGS` has IBSI's name for each.

    References
    ----------
    A. Zwanenburg and others, "The Image Biomarker Standardization Initiative", 2020.

    Examples
    --------
    >>> image = [[10, 10, 10, 10], [10, 20, 10, 20]]
    >>> labels = [[3, 3, 3, 3], [7, 7, 7, 7]]
    >>> table = ik.texture_table(image, labels, bin_width=10)
    >>> table["label"], table["statistics_mean"], table["glszm_zone_percentage"]
    (array([3, 7]), array([10., 15.]), array([0.25, 1.  ]))
    """
    return measure_regions(**locals())


def measure_regions(
    image: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
    **options: Any,
) -> dict[str, Array]:
    """`texture_table`, with five more options for the conventions of other libraries.

    Parameters
    ----------
    graded : bool, default False
        The image holds grey levels already, whole numbers from 1 to 65536, which are used as they
        are. The number of levels is then the greatest in each region.
    weigh : callable, optional
        Takes an (n, image.ndim) array of offsets, along the image's own axes, and returns their n
        weights. Where `aggregate` merges directions, each one's "glcm" and "glrlm" matrix is
        multiplied by its weight first. A weight of 0 leaves a direction out, even of an average.
    symmetric : bool, default True
        If False, "glcm" counts each pair once: its row is the level of the pixel that comes first
        in C order. The mean and variance are then those of the row.
    shells : bool, default False
        Take the `distances` together, as one set of offsets: all whose longest step along an axis
        is among them. That set is the directions of "glcm", and with its opposites the
        neighbourhood of "ngtdm" and "ngldm". No column's name gets an ending.
    count_lone : bool, default False
        Let "ngtdm" count a pixel that has no neighbour, with a difference of 0.

    Notes
    -----
    For offsets within slices and one matrix for the volume, use the "2.5d-" aggregations with
    `slice_axis`. For the maximal correlation coefficient, add "glcm_max_correlation" to `families`.
    """
    threads = worker_count(workers)
    aggregate = options.get("aggregate")
    axis = check_channels(image, channel_axis, mask=mask, labels=labels, aggregate=aggregate)
    if crop := find_crop(image, axis, mask if labels is None else labels, threads, [mask]):
        image, labels, mask = crop.of(image), crop.of(labels), crop.of(mask)
    return measure(check_request(image, labels, mask, axis, **options), threads)

"""The steps of an extraction, in pyradiomics's order."""

from typing import Any

from ._features import measure
from ._intensities import normalized, resegmented
from ._resampling import corrected, resampled
from ._scans import box_of, check_region, disagreement, read_scans
from ._settings import check_settings


def extract(image: Any, mask: Any, **settings: Any) -> dict[str, float]:
    """Measure one region, as ``RadiomicsFeatureExtractor(**settings).execute(image, mask)`` does.

    Parameters
    ----------
    image, mask : SimpleITK.Image, path or array_like
        2-D or 3-D. An array's axes are (z, y, x), as ``GetArrayFromImage`` gives them. It lies
        where the other does, if that is an image.
    **settings
        pyradiomics's, with its defaults: ``label``, ``label_channel``, ``binWidth``, ``binCount``,
        ``distances``, ``force2D``, ``force2Ddimension``, ``weightingNorm``, ``symmetricalGLCM``,
        ``gldm_a``, ``voxelArrayShift``, ``normalize``, ``normalizeScale``, ``removeOutliers``,
        ``resegmentRange``, ``resegmentMode``, ``resampledPixelSpacing``, ``interpolator``,
        ``padDistance``, ``correctMask``, ``geometryTolerance``, ``minimumROIDimensions`` and
        ``minimumROISize``. One more is imkern's own: ``pixelSpacing``, the (x, y, z) size of the
        pixels of two arrays, which is otherwise 1.

    Returns
    -------
    dict of float
        The 93 features of the classes firstorder, glcm, gldm, glrlm, glszm and ngtdm, under names
        such as ``"original_glcm_Contrast"``.

    Raises
    ------
    ValueError
        For a setting that isn't supported, and wherever pyradiomics refuses the mask.

    References
    ----------
    J. van Griethuysen and others, "Computational radiomics system to decode the radiographic
    phenotype", 2017.

    Examples
    --------
    >>> from imkern.compat.radiomics import extract
    >>> found = extract([[10, 60], [10, 60]], [[1, 1], [1, 1]], binWidth=25)
    >>> found["original_firstorder_Mean"], found["original_glcm_Contrast"]
    (35.0, 3.0)
    """
    options = check_settings(settings)
    scan, region = read_scans(image, mask, options)
    if options.normalize:
        scan = scan._replace(pixels=normalized(scan.pixels, options))
    if options.resampledPixelSpacing is not None and options.interpolator is not None:
        scan, region = resampled(scan, region, options)
    if difference := disagreement(scan, region, options.geometryTolerance):
        if not options.correctMask:
            raise ValueError(
                f"mask is not on the grid of image: {difference}; resample it with "
                "correctMask=True, or allow a small difference with geometryTolerance"
            )
        region = corrected(region, scan)

    box = check_region(region.pixels, options)
    values, inside = scan.pixels[box], region.pixels[box]
    inside = resegmented(values, inside, options)
    if options.resegmentRange is not None:
        check_region(inside, options, " within resegmentRange")
    box = box_of(inside)
    return measure(values[box], inside[box], scan.spacing[::-1], options)

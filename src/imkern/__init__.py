"""Fast, exact image-analysis kernels for NumPy arrays."""

from importlib import import_module
from typing import Any

from ._core.runtime import __version__, info

# A module is imported when one of its names is first used. __init__.pyi lists them for editors.
_EXPORTS = {
    "_core.arrays": "TooLargeError",
    "curvelets._results": "Coefficients Wedge",
    "clustering._results": "KMeansResult",
    "clustering._api": "assign kmeans",
    "morphology._connected": """closing_by_reconstruction fill_holes h_maxima h_minima
        opening_by_reconstruction suppress_maxima suppress_minima""",
    "curvelets._api": "Curvelet",
    "curvelets._denoising": "curvelet_denoise",
    "morphology._footprints": "disk line",
    "histograms._api": "histogram histogramdd hsv_histogram",
    "moments._api": "isodensity_moments",
    "morphology._api": "closing dilate erode opening reconstruct",
    "morphology._profiles": "differential_profile directional_profile profile",
    "texture._api": "FEATURE_SETS glcm glcm_features haralick quantize texture_map",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
_PACKAGES = ("apps", "compat", "dask", "jit", "reference")

__all__ = ["__version__", "info", "reference", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]
    if name in _EXPORTS or name in _PACKAGES:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

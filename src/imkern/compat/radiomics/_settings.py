"""pyradiomics's settings, under its names and with its defaults."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import choice, integer, real
from ...texture._args import MOST_LEVELS

# Each norm's order, as NumPy has it. "no_weighting" sums the directions as they are.
NORMS = {"manhattan": 1, "euclidean": 2, "infinity": np.inf, "no_weighting": None}
# These change no value that is returned here.
_WITHOUT_EFFECT = ("additionalInfo", "enableCExtensions", "preCrop", "resegmentShape")


class Settings(NamedTuple):
    label: int = 1
    label_channel: int = 0
    binWidth: float = 25
    binCount: int | None = None
    distances: tuple[int, ...] = (1,)
    force2D: bool = False
    force2Ddimension: int = 0
    weightingNorm: str | None = None
    symmetricalGLCM: bool = True
    gldm_a: float = 0
    voxelArrayShift: float = 0
    normalize: bool = False
    normalizeScale: float = 1
    removeOutliers: float | None = None
    resegmentRange: tuple[float, ...] | None = None
    resegmentMode: str = "absolute"
    resampledPixelSpacing: tuple[float, ...] | None = None
    interpolator: str | int | None = "sitkBSpline"
    padDistance: int = 5
    correctMask: bool = False
    geometryTolerance: float = 1e-6
    minimumROIDimensions: int = 2
    minimumROISize: int | None = None
    pixelSpacing: tuple[float, ...] | None = None


def _flag(value: Any, name: str) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _positive(value: Any, name: str) -> float:
    if (number := real(value, name)) <= 0:
        raise ValueError(f"{name} must be above 0, not {number}")
    return number


def _threshold(value: Any, name: str) -> float:
    is_open = isinstance(value, float | np.floating) and np.isinf(value)
    return float(value) if is_open else real(value, name)


def _name_or_number(value: Any, name: str) -> str | int:
    return value if isinstance(value, str) else integer(value, name, least=1)


Check = Callable[[Any, str], Any]


def _list_of(check: Check, *lengths: int) -> Check:
    def check_list(values: Any, name: str) -> tuple[Any, ...]:
        if isinstance(values, str) or not np.iterable(values):
            raise TypeError(f"{name} must be a list, not {values!r}")
        items = tuple(check(value, name) for value in values)
        if not items or (lengths and len(items) not in lengths):
            wanted = " or ".join(map(str, lengths or (1, "more")))
            raise ValueError(f"{name} must have {wanted} numbers, not {len(items)}")
        return items

    return check_list


_CHECKS: dict[str, Check] = {
    "label": partial(integer, least=0),
    "label_channel": partial(integer, least=0),
    "binWidth": _positive,
    "binCount": partial(integer, least=1, most=MOST_LEVELS),
    "distances": _list_of(partial(integer, least=1)),
    "force2D": _flag,
    "force2Ddimension": partial(integer, least=0, most=2),
    "weightingNorm": lambda value, name: choice(value, name, tuple(NORMS)),
    "symmetricalGLCM": _flag,
    "gldm_a": partial(real, least=0),
    "voxelArrayShift": real,
    "normalize": _flag,
    "normalizeScale": _positive,
    "removeOutliers": _positive,
    "resegmentRange": _list_of(_threshold, 1, 2),
    "resegmentMode": lambda value, name: choice(value, name, ("absolute", "relative", "sigma")),
    "resampledPixelSpacing": _list_of(partial(real, least=0), 2, 3),
    "interpolator": _name_or_number,
    "padDistance": partial(integer, least=0),
    "correctMask": _flag,
    "geometryTolerance": partial(real, least=0),
    "minimumROIDimensions": partial(integer, least=1, most=3),
    "minimumROISize": partial(integer, least=0),
    "pixelSpacing": _list_of(_positive, 2, 3),
}


def check_settings(given: Mapping[str, Any]) -> Settings:
    """None stands for the default, except that as the `interpolator` it turns resampling off."""
    checked = {}
    for name, value in given.items():
        if name in _WITHOUT_EFFECT or (name == "voxelBased" and not value):
            continue
        if name not in _CHECKS:
            raise ValueError(
                f"the setting {name} isn't supported: there are no shape features, image filters "
                f"or voxel-based maps here. The settings are {', '.join(_CHECKS)}"
            )
        if value is not None:
            checked[name] = _CHECKS[name](value, name)
        elif name == "interpolator":
            checked[name] = None
    return Settings(**checked)

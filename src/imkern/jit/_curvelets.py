"""The curvelet transform for compiled code, by a plan that Python has made."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from .._core.arrays import Array
from .._core.compiling import cached
from ._entry_points import check, entry_point
from ._plans import PlanType as PlanType  # which also lets Numba take plans

_forward, _inverse = map(entry_point, ["curvelet_forward", "curvelet_inverse"])


@cached
def curvelet_forward(plan: Any, image: Array, workers: int = 1) -> Array:
    """Return ``plan.forward(image).data``, for an `imkern.Curvelet`.

    Examples
    --------
    >>> plan = ik.Curvelet((16, 16))
    >>> curvelet_forward(plan, np.eye(16)).shape == (plan.size,)
    True
    """
    coefficients = np.empty(plan.size, plan.coefficient_dtype)
    check(_forward((plan.address, _as_reals(image), _as_reals(coefficients), workers)))
    return coefficients


@cached
def curvelet_inverse(plan: Any, coefficients: Array, workers: int = 1) -> Array:
    """Return ``plan.inverse(coefficients)``, for what `curvelet_forward` returns.

    Examples
    --------
    >>> plan = ik.Curvelet((16, 16))
    >>> np.allclose(curvelet_inverse(plan, curvelet_forward(plan, np.eye(16))), np.eye(16))
    True
    """
    image = np.empty(plan.shape, plan.dtype)
    check(_inverse((plan.address, _as_reals(coefficients), _as_reals(image), workers)))
    return image


def _as_reals(array: Array) -> Array:
    raise TypeError("only compiled code can call this")


@overload(_as_reals, strict=False)
def _typed_as_reals(array: Any) -> Any:
    """The kernels see a complex number as a pair, on a last axis."""
    if not isinstance(array.dtype, types.Complex):
        return lambda array: array
    real = array.dtype.underlying_float
    return lambda array: np.ascontiguousarray(array).view(real).reshape((*array.shape, 2))

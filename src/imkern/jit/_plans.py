"""Lets an `imkern.Curvelet` be passed to compiled code, which sees its `shape` and its `size`."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    make_attribute_wrapper,
    models,
    overload_attribute,
    register_model,
    typeof_impl,
    unbox,
)

from ..curvelets._api import Curvelet
from ._entry_points import link

_CURVELET_OF = link("curvelet_of")
_FIELDS = {"shape": types.UniTuple(types.intp, 2), "size": types.intp}


class PlanType(types.Type):  # type: ignore[misc]
    def __init__(self, image_dtype: np.dtype[Any]) -> None:
        self.image_dtype = image_dtype
        super().__init__(f"Curvelet({image_dtype})")


@typeof_impl.register(Curvelet)
def _type_of(plan: Curvelet, _: Any) -> PlanType:
    return PlanType(plan.dtype)


@register_model(PlanType)
class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: PlanType) -> None:
        # The owner holds a reference to the Python plan, which keeps the address valid.
        owner = types.MemInfoPointer(types.voidptr)
        fields = [("owner", owner), ("address", types.voidptr), *_FIELDS.items()]
        super().__init__(manager, kind, fields)


for _name in ("address", *_FIELDS):
    make_attribute_wrapper(PlanType, _name, _name)


@overload_attribute(PlanType, "dtype", strict=False)
def _dtype(plan: PlanType) -> Any:
    dtype = from_dtype(plan.image_dtype)
    return lambda plan: np.dtype(dtype)


@overload_attribute(PlanType, "coefficient_dtype", strict=False)
def _coefficient_dtype(plan: PlanType) -> Any:
    dtype = from_dtype(np.result_type(plan.image_dtype, np.complex64))
    return lambda plan: np.dtype(dtype)


@unbox(PlanType)
def _unbox(kind: PlanType, given: Any, unboxer: Any) -> Any:
    builder, python = unboxer.builder, unboxer.pyapi
    plan = cgutils.create_struct_proxy(kind)(unboxer.context, builder)
    prototype = ir.FunctionType(cgutils.voidptr_t, [python.pyobj])
    curvelet_of = cgutils.get_or_insert_function(builder.module, prototype, _CURVELET_OF)
    plan.address = builder.call(curvelet_of, [given])
    with builder.if_then(cgutils.is_not_null(builder, plan.address)):
        plan.owner = python.nrt_meminfo_new_from_pyobject(plan.address, given)
        for name, field_type in _FIELDS.items():
            value = python.object_getattr_string(given, name)
            setattr(plan, name, unboxer.unbox(field_type, value).value)
            python.decref(value)
    return NativeValue(plan._getvalue(), is_error=python.c_api_error())

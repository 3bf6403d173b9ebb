"""Arrays in random chunks, and lazy results beside those in memory."""

import dask
import dask.array as da
import numpy as np

import imkern as ik
from tests.twins import assert_same

_BESIDE = ("mask", "valid", "weights", "labels")


def chunked(rng, array):
    """In chunks that may be empty or one pixel long."""
    if array is None:
        return None
    cuts = (
        np.sort(rng.integers(0, side + 1, rng.integers(0, 8 // array.ndim + 2)))
        for side in array.shape
    )
    chunks = (np.diff([0, *at, side]).tolist() for at, side in zip(cuts, array.shape, strict=True))
    return da.from_array(array, tuple(map(tuple, chunks)))


def refuse(*args, **kwargs):
    raise AssertionError("it was to stay lazy")


def same(rng, name, *args, chunk=1, lazy=True, rtol=0, **kwargs):
    """The first `chunk` arguments, and the arrays beside them, are each chunked their own way."""
    arrays = {key: chunked(rng, kwargs[key]) for key in _BESIDE if key in kwargs}
    with dask.config.set(scheduler=refuse if lazy else "sync"):
        result = getattr(ik.dask, name)(
            *(chunked(rng, a) for a in args[:chunk]), *args[chunk:], **kwargs | arrays
        )
    (computed,) = dask.compute(result, scheduler="sync")
    assert_same(computed, getattr(ik, name)(*args, **kwargs), rtol, rtol)
    parts = (dask.base.unpack_collections(result)[0], flat(computed))
    assert [(a.shape, a.dtype) for a in parts[0]] == [(a.shape, a.dtype) for a in parts[1]]


def flat(result):
    return (
        list(result.values())
        if isinstance(result, dict)
        else list(result)
        if isinstance(result, tuple)
        else [result]
    )

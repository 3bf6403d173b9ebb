"""Running a kernel every way that it can run, and beside its reference."""

import dataclasses

import numpy as np
import pytest
from hypothesis import strategies as st

import imkern as ik
from imkern import _imkern_native as native
from imkern._core.runtime import instruction_set

INTEGERS = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8"]
DTYPES = ["?", *INTEGERS, "f4", "f8"]
generators = st.integers(0, 2**32).map(np.random.default_rng)


def arrays_in(result):
    if isinstance(result, ik.Coefficients):
        return [result.data]
    if dataclasses.is_dataclass(result):
        result = vars(result)
    if isinstance(result, dict):
        return [np.array(list(result)), *arrays_in(list(result.values()))]
    if isinstance(result, list | tuple):
        return [array for item in result for array in arrays_in(item)]
    return [np.asarray(result)]


def assert_same_masks(actual, expected):
    """Both are masked arrays with one mask, or neither is."""
    assert np.ma.isMaskedArray(actual) == np.ma.isMaskedArray(expected)
    np.testing.assert_array_equal(np.ma.getmaskarray(actual), np.ma.getmaskarray(expected))


def assert_same(actual, expected, rtol=0, atol=0):
    for a, b in zip(arrays_in(actual), arrays_in(expected), strict=True):
        assert (a.dtype, a.shape) == (b.dtype, b.shape)
        if a.dtype.kind in "fc" and (rtol or atol):
            np.testing.assert_allclose(a, b, rtol=rtol, atol=atol)
        else:
            np.testing.assert_array_equal(a, b)


def each_way(workers=(1, 2)):
    for isa in native.supported_isas():
        with instruction_set(isa):
            yield from workers


def everywhere(function, *args, teams=(1, 2), **kwargs):
    """Call on every instruction set and team size; the results must have the same bits."""
    results = []
    for workers in each_way(teams):
        results.append(function(*args, **kwargs, workers=workers))
        assert np.longdouble(1) / 3 > 0, "the kernel left the x87 registers unusable"
    for result in results[1:]:
        assert_same(result, results[0])
    return results[0]


def twins(name, *args, rtol=0, atol=0, teams=(1, 2), **kwargs):
    """Return the kernel's result, which must be the reference's."""
    result = everywhere(getattr(ik, name), *args, teams=teams, **kwargs)
    assert_same(result, getattr(ik.reference, name)(*args, **kwargs), rtol, atol)
    return result


def refused(error, match, name, *args, **kwargs):
    """The kernel and its reference must raise this error, with one message."""
    with pytest.raises(error, match=match) as expected:
        getattr(ik.reference, name)(*args, **kwargs)
    for workers in each_way():
        with pytest.raises(error) as raised:
            getattr(ik, name)(*args, **{"workers": workers, **kwargs})
        assert str(raised.value) == str(expected.value)


def random_values(rng, shape, dtype, distinct=None):
    """Values from all over a dtype's range, its ends included."""
    dtype = np.dtype(dtype)
    count = distinct or rng.choice([2, 5, 300])
    if dtype.kind == "b":
        return rng.random(shape) < rng.choice([0.3, 0.7])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        special = [-np.inf, limits.min, -0.0, 0.0, limits.smallest_subnormal, limits.max, np.inf]
        pool = np.array([*special, *rng.normal(size=count)], dtype)
    else:
        limits = np.iinfo(dtype)
        pool = rng.integers(limits.min, limits.max, count, dtype, endpoint=True)
        pool = np.concatenate([pool, np.array([limits.min, 0, limits.max - 1, limits.max], dtype)])
    return rng.choice(rng.choice(pool, count), shape)

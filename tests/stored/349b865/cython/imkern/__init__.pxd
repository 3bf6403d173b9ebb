# `cimport imkern`: kernels that Cython code can call without the GIL. See docs/embedding.md.
#
# Arguments are `array(...)`, or `absent()` for one that is left out. The kernels are those of
# imkern.hpp. Each takes the GIL only to raise ValueError or MemoryError.

from cpython.exc cimport PyErr_SetString

from imkern._imkern_native cimport (
    Array,
    imkern_assign,
    imkern_error,
    imkern_glcm,
    imkern_histogram,
    imkern_hsv_histogram,
    imkern_reconstruct,
)

cdef extern from * nogil:
    """
    static inline imkern_Array imkern_describe(const void *data, Py_ssize_t size, int real,
                                               int sign, int ndim, const Py_ssize_t *shape,
                                               const Py_ssize_t *strides) {
      imkern_Array result = {data, 0, ndim >= 0 && ndim <= 8 ? ndim : -1, {0}, {0}};
      int doublings = (size > 1) + (size > 2) + (size > 4) + 8 * (size > 8), axis;
      result.dtype = real ? 7 + doublings : 1 + 2 * doublings + sign;
      for (axis = result.ndim - 1; axis >= 0; size *= shape[axis--]) {
        result.shape[axis] = shape[axis];
        result.strides[axis] = strides ? strides[axis] : size;
      }
      return result;
    }
    /* Cython's fused types would tell apart `long` and `int64_t`, so the C compiler looks. */
    #define imkern_as(data, value) ((double)(__typeof__(*(data)))(value))
    #define imkern_array(data, ...) imkern_describe( \\
        data, sizeof *(data), imkern_as(data, 0.5) == 0.5, imkern_as(data, -1) < 0, __VA_ARGS__)
    #define imkern_absent() imkern_describe(NULL, 1, 0, 0, 0, NULL, NULL)
    """
    # `data` points to the first element, an integer, float or double. Strides are in bytes, and
    # NULL means C order.
    Array array "imkern_array"(const void* data, int ndim, const Py_ssize_t* shape,
                               const Py_ssize_t* strides)
    Array absent "imkern_absent"()


cdef inline int glcm(Array image, Array offsets, Array counts, bint symmetric, Array mask,
                     int workers) except -1 nogil:
    return _check(imkern_glcm(&image, &offsets, &counts, symmetric, &mask, workers))


cdef inline int reconstruct(Array seed, Array mask, Array out, bint erosion, Array footprint,
                            int workers) except -1 nogil:
    return _check(imkern_reconstruct(&seed, &mask, &out, erosion, &footprint, workers))


cdef inline int assign(Array points, Array centers, Array labels, int workers) except -1 nogil:
    return _check(imkern_assign(&points, &centers, &labels, workers))


cdef inline int histogram(Array values, Array edges, Array counts, Array weights, Array mask,
                          int workers) except -1 nogil:
    return _check(imkern_histogram(&values, &edges, &counts, &weights, &mask, workers))


cdef inline int hsv_histogram(Array rgb, Array counts, Array mask, int workers) except -1 nogil:
    return _check(imkern_hsv_histogram(&rgb, &counts, &mask, workers))


cdef inline int _check(int status) except -1 nogil:
    return _raise(status) if status else 0


cdef inline int _raise(int status) except -1 with gil:
    PyErr_SetString(ValueError if status == 1 else MemoryError, imkern_error())
    return -1

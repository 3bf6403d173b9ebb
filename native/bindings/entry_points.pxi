# What other Cython modules and Numba call. imkern/_imkern_native.pxd declares them.

cdef extern from "embed/entry_points.hpp" namespace "imkern::entry" nogil:
    const char* last_error
    int checked_glcm "imkern::entry::glcm"(const void*, const void*, const void*, bint, const void*, int)
    int checked_reconstruct "imkern::entry::reconstruct"(const void*, const void*, const void*, bint, const void*, int)
    int checked_assign "imkern::entry::assign"(const void*, const void*, const void*, int)
    int checked_histogram "imkern::entry::histogram"(const void*, const void*, const void*, const void*, const void*, int)
    int checked_hsv_histogram "imkern::entry::hsv_histogram"(const void*, const void*, const void*, int)
    int checked_curvelet_forward "imkern::entry::curvelet_forward"(const void*, const void*, const void*, int)
    int checked_curvelet_inverse "imkern::entry::curvelet_inverse"(const void*, const void*, const void*, int)


cdef const char* imkern_error() noexcept nogil:
    return last_error


cdef int imkern_glcm(const Array* image, const Array* offsets, const Array* counts, bint symmetric,
                     const Array* mask, int workers) noexcept nogil:
    return checked_glcm(image, offsets, counts, symmetric, mask, workers)


cdef int imkern_reconstruct(const Array* seed, const Array* mask, const Array* out, bint erosion,
                            const Array* footprint, int workers) noexcept nogil:
    return checked_reconstruct(seed, mask, out, erosion, footprint, workers)


cdef int imkern_assign(const Array* points, const Array* centers, const Array* labels,
                       int workers) noexcept nogil:
    return checked_assign(points, centers, labels, workers)


cdef int imkern_histogram(const Array* values, const Array* edges, const Array* counts,
                          const Array* weights, const Array* mask, int workers) noexcept nogil:
    return checked_histogram(values, edges, counts, weights, mask, workers)


cdef int imkern_hsv_histogram(const Array* rgb, const Array* counts, const Array* mask,
                              int workers) noexcept nogil:
    return checked_hsv_histogram(rgb, counts, mask, workers)


cdef const void* imkern_curvelet_of(object plan) except NULL:
    native = getattr(plan, "_native", None)
    if not isinstance(native, CurveletPlan):
        raise TypeError(f"plan must be an imkern.Curvelet, not {type(plan).__module__}.{type(plan).__name__}")
    return (<CurveletPlan>native).plan


cdef int imkern_curvelet_forward(const void* plan, const Array* image, const Array* coefficients,
                                 int workers) noexcept nogil:
    return checked_curvelet_forward(plan, image, coefficients, workers)


cdef int imkern_curvelet_inverse(const void* plan, const Array* coefficients, const Array* image,
                                 int workers) noexcept nogil:
    return checked_curvelet_inverse(plan, coefficients, image, workers)

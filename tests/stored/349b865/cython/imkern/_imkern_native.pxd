# The extension's C entry points, which `cimport imkern` and imkern.jit wrap. Compiled programs
# depend on this layout and these signatures, so they never change; new ones get new names.
#
# Each kernel is that of imkern.hpp, with NULL for an absent array. It returns 0, or 1 for a bad
# argument or 2 when out of memory, and imkern_error() then has the message.

cdef extern from *:
    """
    typedef struct {
      const void *data;
      int dtype, ndim;
      Py_ssize_t shape[8], strides[8];
    } imkern_Array;
    """
    ctypedef struct Array "imkern_Array":
        pass

cdef const char* imkern_error() noexcept nogil

cdef int imkern_glcm(const Array* image, const Array* offsets, const Array* counts, bint symmetric,
                     const Array* mask, int workers) noexcept nogil

cdef int imkern_reconstruct(const Array* seed, const Array* mask, const Array* out, bint erosion,
                            const Array* footprint, int workers) noexcept nogil

cdef int imkern_assign(const Array* points, const Array* centers, const Array* labels,
                       int workers) noexcept nogil

cdef int imkern_histogram(const Array* values, const Array* edges, const Array* counts,
                          const Array* weights, const Array* mask, int workers) noexcept nogil

cdef int imkern_hsv_histogram(const Array* rgb, const Array* counts, const Array* mask,
                              int workers) noexcept nogil

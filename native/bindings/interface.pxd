# include/imkern, as Cython sees it. Each topic's .pxi declares its own kernels.

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

cdef extern from "imkern/kernels.hpp" namespace "imkern" nogil:
    ctypedef Py_ssize_t Index

    enum class DType:
        Bool, U8, I8, U16, I16, U32, I32, U64, I64, F32, F64

    struct View:
        void* data
        DType dtype
        int ndim
        const Index* shape
        const Index* strides

    ctypedef int (*Poll)() except -1

    cppclass Context:
        Context(int workers, Poll poll)

    struct Points:
        View values
        View weights
        View used

    struct Texture:
        View image
        View mask
        View offsets
        int levels

    enum class Feature:
        pass

    const int kFeatureCount
    const char* const* kFeatureNames

    struct Features:
        const Feature* list
        Index count
        int first_level
        double log_of_base

    enum class Method:
        Dilation, Erosion

    cppclass Kernels:
        const char* isa

    const void* supported_kernels()
    const Kernels& active_kernels() except +
    void use_kernels(const Kernels&)

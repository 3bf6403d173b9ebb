# include/imkern, as Cython sees it.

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

    struct Texture:
        View image
        View mask
        View offsets
        int levels

    enum class Feature:
        contrast
        dissimilarity
        homogeneity
        second_moment
        energy
        entropy
        correlation
        mean
        variance
        cluster_shade
        cluster_prominence
        sum_average
        sum_variance
        sum_entropy
        difference_variance
        difference_entropy
        imc1
        imc2
        deviation
        maximum
        max_correlation
        autocorrelation
        cluster_tendency
        difference_average
        inverse_difference
        inverse_difference_normalized
        homogeneity_normalized
        inverse_variance

    struct Features:
        const Feature* list
        Index count
        int first_level
        double log_of_base

    enum class Method:
        Dilation, Erosion

    struct Run:
        pass

    struct Wedge:
        pass

    cppclass Tiling:
        vector[Wedge] wedges
        vector[Run] runs
        vector[double] window

    Tiling tile_spectrum(Context&, Index, Index, vector[int], bint) except +

    cppclass Kernels:
        const char* isa
        bint extrema(Context&, View, View, View) except +
        void histogram(Context&, int, const View*, const View*, View, View, View) except +
        void hsv_histogram(Context&, View, View, View) except +
        void quantize(Context&, View, View, double, double, int, View) except +
        void digitize(Context&, View, View, View, View) except +
        void glcm(Context&, Texture, bint, View) except +
        void interleaved_glcm(Context&, Texture, bint, View) except +
        void haralick(Context&, Texture, View, View, Features, View) except +
        void matrix_features(Context&, View, bint, Features, View) except +
        void texture_map(Context&, Texture, const Index*, Features, View) except +
        void extreme_filter(Context&, View, View, Method, View) except +
        void reconstruct(Context&, View, View, View, Method, View) except +
        void geodesic_steps(Context&, View, View, View, Method, Index, View) except +
        void assign(Context&, Points, View, View, View) except +
        void cluster_sums(Context&, Points, View, View) except +
        double inertia(Context&, Points, View, View, View) except +
        void seed_centers(Context&, Points, View, View) except +
        void wrap(View, View, View, Index, View) except +
        void unwrap(View, View, View, Index, View) except +

    const void* supported_kernels()
    const Kernels& active_kernels() except +
    void use_kernels(const Kernels&)

cdef extern from "imkern/kernels.hpp" nogil:
    enum class Filter "imkern::Filter":
        pass

    void run_reconstruct "imkern::active_kernels().reconstruct"(
        cpp.Context&, View, View, View, View, View, cpp.Method, View
    ) except +
    void run_geodesic_steps "imkern::active_kernels().geodesic_steps"(
        cpp.Context&, View, View, View, View, View, cpp.Method, Index, View
    ) except +
    void run_fill_holes "imkern::active_kernels().fill_holes"(
        cpp.Context&, View, View, View, View
    ) except +
    void run_extreme_filter "imkern::active_kernels().extreme_filter"(
        cpp.Context&, View, View, View, Filter, bint, View
    ) except +


# In the order of `Filter`.
cdef tuple FILTERS = ("dilation", "erosion", "opening", "closing", "white_tophat", "black_tophat")


cdef cpp.Method method_of(str name) noexcept:
    return cpp.Method.Erosion if name == "erosion" else cpp.Method.Dilation


def reconstruct(seed, mask, valid, kept, footprint, out, str method, int workers):
    call = Call(workers)
    cdef View seed_ = call.read(seed)
    cdef View mask_ = call.read(mask)
    cdef View valid_ = call.read(valid)
    cdef View kept_ = call.read(kept)
    cdef View footprint_ = call.read(footprint)
    cdef cpp.Method method_ = method_of(method)
    cdef View out_ = call.write(out)
    with nogil:
        run_reconstruct(call.context[0], seed_, mask_, valid_, kept_, footprint_, method_, out_)


def geodesic_steps(seed, mask, valid, kept, footprint, out, str method, Index steps, int workers):
    call = Call(workers)
    cdef View seed_ = call.read(seed)
    cdef View mask_ = call.read(mask)
    cdef View valid_ = call.read(valid)
    cdef View kept_ = call.read(kept)
    cdef View footprint_ = call.read(footprint)
    cdef cpp.Method method_ = method_of(method)
    cdef View out_ = call.write(out)
    with nogil:
        run_geodesic_steps(
            call.context[0], seed_, mask_, valid_, kept_, footprint_, method_, steps, out_
        )


def fill_holes(image, valid, footprint, out, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View valid_ = call.read(valid)
    cdef View footprint_ = call.read(footprint)
    cdef View out_ = call.write(out)
    with nogil:
        run_fill_holes(call.context[0], image_, valid_, footprint_, out_)


def extreme_filter(image, valid, footprint, out, str name, bint merges, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View valid_ = call.read(valid)
    cdef View footprint_ = call.read(footprint)
    cdef Filter filter_ = <Filter><int>FILTERS.index(name)
    cdef View out_ = call.write(out)
    with nogil:
        run_extreme_filter(call.context[0], image_, valid_, footprint_, filter_, merges, out_)

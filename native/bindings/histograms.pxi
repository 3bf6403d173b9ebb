cdef extern from "imkern/kernels.hpp" nogil:
    bint run_extrema "imkern::active_kernels().extrema"(cpp.Context&, View, View, View) except +
    void run_histogram "imkern::active_kernels().histogram"(
        cpp.Context&, int, const View*, const View*, View, View, View
    ) except +
    void run_hsv_histogram "imkern::active_kernels().hsv_histogram"(
        cpp.Context&, View, View, View
    ) except +


def extrema(values, mask, out, int workers):
    call = Call(workers)
    cdef View values_ = call.read(values)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    cdef bint result
    with nogil:
        result = run_extrema(call.context[0], values_, mask_, out_)
    return result


def histogram(columns, edges, mask, weights, out, int workers):
    call = Call(workers)
    cdef vector[View] columns_, edges_
    for column, bounds in zip(columns, edges):
        columns_.push_back(call.read(column))
        edges_.push_back(call.read(bounds))
    cdef View mask_ = call.read(mask)
    cdef View weights_ = call.read(weights)
    cdef View out_ = call.write(out)
    with nogil:
        run_histogram(
            call.context[0], columns_.size(), columns_.data(), edges_.data(), mask_, weights_, out_
        )


def hsv_histogram(rgb, mask, out, int workers):
    call = Call(workers)
    cdef View rgb_ = call.read(rgb)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    with nogil:
        run_hsv_histogram(call.context[0], rgb_, mask_, out_)

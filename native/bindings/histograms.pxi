cdef extern from "imkern/kernels.hpp" nogil:
    bint run_extrema "imkern::active_kernels().extrema"(cpp.Context&, View, View, View) except +
    void run_histogram "imkern::active_kernels().histogram"(
        cpp.Context&, int, const View*, const View*, View, View, View
    ) except +
    void run_count_values "imkern::active_kernels().count_values"(
        cpp.Context&, View, View, int, int, View
    ) except +
    void run_even_edges "imkern::active_kernels().even_edges"(double, double, View) except +
    bint run_starts_at_each_value "imkern::active_kernels().starts_at_each_value"(View, int) except +
    void run_hsv_histogram "imkern::active_kernels().hsv_histogram"(
        cpp.Context&, View, View, View
    ) except +

cdef extern from "kernels/histograms/reorder_mask.hpp" nogil:
    void run_reorder_mask "imkern::reorder_mask"(cpp.Context&, View, int, View) except +


def reorder_mask(mask, int axis, out, int workers):
    call = Call(workers)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    with nogil:
        run_reorder_mask(call.context[0], mask_, axis, out_)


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


def count_values(values, mask, int first, int last, out, int workers):
    call = Call(workers)
    cdef View values_ = call.read(values)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    with nogil:
        run_count_values(call.context[0], values_, mask_, first, last, out_)


def even_edges(double low, double high, out):
    call = Call(1)
    cdef View out_ = call.write(out)
    with nogil:
        run_even_edges(low, high, out_)


def starts_at_each_value(edges, int first):
    call = Call(1)
    return run_starts_at_each_value(call.read(edges), first)


def hsv_histogram(rgb, mask, out, int workers):
    call = Call(workers)
    cdef View rgb_ = call.read(rgb)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    with nogil:
        run_hsv_histogram(call.context[0], rgb_, mask_, out_)

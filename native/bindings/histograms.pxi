def extrema(values, mask, out, int workers):
    call = Call(workers)
    cdef View values_ = call.read(values)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    cdef bint result
    with nogil:
        result = kernels.extrema(call.context[0], values_, mask_, out_)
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
        kernels.histogram(
            call.context[0], columns_.size(), columns_.data(), edges_.data(), mask_, weights_, out_
        )


def hsv_histogram(rgb, mask, out, int workers):
    call = Call(workers)
    cdef View rgb_ = call.read(rgb)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    with nogil:
        kernels.hsv_histogram(call.context[0], rgb_, mask_, out_)

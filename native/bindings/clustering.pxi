def assign(points, weights, centers, labels, sums, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View centers_ = call.read(centers)
    cdef View labels_ = call.write(labels)
    cdef View sums_ = call.write(sums)
    with nogil:
        kernels.assign(call.context[0], points_, centers_, labels_, sums_)


def cluster_sums(points, weights, labels, sums, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View labels_ = call.read(labels)
    cdef View sums_ = call.write(sums)
    with nogil:
        kernels.cluster_sums(call.context[0], points_, labels_, sums_)


def inertia(points, weights, centers, labels, distances, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View centers_ = call.read(centers)
    cdef View labels_ = call.read(labels)
    cdef View distances_ = call.write(distances)
    cdef double result
    with nogil:
        result = kernels.inertia(call.context[0], points_, centers_, labels_, distances_)
    return result


def seed_centers(points, weights, draws, chosen, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View draws_ = call.read(draws)
    cdef View chosen_ = call.write(chosen)
    with nogil:
        kernels.seed_centers(call.context[0], points_, draws_, chosen_)

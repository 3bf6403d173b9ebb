cdef extern from "imkern/kernels.hpp" nogil:
    void run_assign "imkern::active_kernels().assign"(
        cpp.Context&, cpp.Points, View, View, View
    ) except +
    void run_cluster_sums "imkern::active_kernels().cluster_sums"(
        cpp.Context&, cpp.Points, View, View
    ) except +
    double run_inertia "imkern::active_kernels().inertia"(
        cpp.Context&, cpp.Points, View, View, View
    ) except +
    void run_seed_centers "imkern::active_kernels().seed_centers"(
        cpp.Context&, cpp.Points, View, View
    ) except +


def assign(points, weights, centers, labels, sums, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View centers_ = call.read(centers)
    cdef View labels_ = call.write(labels)
    cdef View sums_ = call.write(sums)
    with nogil:
        run_assign(call.context[0], points_, centers_, labels_, sums_)


def cluster_sums(points, weights, labels, sums, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View labels_ = call.read(labels)
    cdef View sums_ = call.write(sums)
    with nogil:
        run_cluster_sums(call.context[0], points_, labels_, sums_)


def inertia(points, weights, centers, labels, distances, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View centers_ = call.read(centers)
    cdef View labels_ = call.read(labels)
    cdef View distances_ = call.write(distances)
    cdef double result
    with nogil:
        result = run_inertia(call.context[0], points_, centers_, labels_, distances_)
    return result


def seed_centers(points, weights, draws, chosen, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = cpp.Points(call.read(points), call.read(weights))
    cdef View draws_ = call.read(draws)
    cdef View chosen_ = call.write(chosen)
    with nogil:
        run_seed_centers(call.context[0], points_, draws_, chosen_)

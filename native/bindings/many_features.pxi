cdef extern from "imkern/kernels.hpp" nogil:
    cdef struct Trails "imkern::Trails":
        View order
        View places
        View bounds
        View origin
        View scales
        View previous
        bint scaled
        bint summed

    void run_assign_by_panels "imkern::active_kernels().assign_by_panels"(
        cpp.Context&, cpp.Points, View, View, View, Trails
    ) except +
    void run_seed_by_panels "imkern::active_kernels().seed_by_panels"(
        cpp.Context&, cpp.Points, View, View, Index
    ) except +
    bint run_sums_are_exact "imkern::active_kernels().sums_are_exact"(
        cpp.Context&, cpp.Points
    ) except +


def assign_by_panels(points, centers, labels, sums, trails, int workers):
    call = Call(workers)
    order, places, bounds, origin, scales, previous, scaled, summed = trails
    cdef cpp.Points points_ = read_points(call, points)
    cdef View centers_ = call.read(centers)
    cdef View labels_ = call.write(labels)
    cdef View sums_ = call.write(sums)
    cdef Trails trails_ = Trails(
        call.write(order), call.write(places), call.write(bounds), call.write(origin),
        call.write(scales), call.read(previous), scaled, summed
    )
    with nogil:
        run_assign_by_panels(call.context[0], points_, centers_, labels_, sums_, trails_)


def seed_by_panels(points, draws, chosen, Index spare_bytes, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = read_points(call, points)
    cdef View draws_ = call.read(draws)
    cdef View chosen_ = call.write(chosen)
    with nogil:
        run_seed_by_panels(call.context[0], points_, draws_, chosen_, spare_bytes)


def sums_are_exact(points):
    call = Call(1)
    cdef cpp.Points points_ = read_points(call, points)
    cdef bint result
    with nogil:
        result = run_sums_are_exact(call.context[0], points_)
    return result

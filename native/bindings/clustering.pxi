cdef extern from "imkern/kernels.hpp" nogil:
    struct PointTree "imkern::PointTree":
        cpp.Points points
        View words
        View origins
        View starts
        View eldest
        View families

    struct TreeSize "imkern::TreeSize":
        Index leaves
        Index families

    void run_drop_pixels "imkern::active_kernels().drop_pixels"(
        cpp.Context&, View, bint, View
    ) except +
    void run_assign "imkern::active_kernels().assign"(
        cpp.Context&, cpp.Points, View, View, View
    ) except +
    void run_cluster_sums "imkern::active_kernels().cluster_sums"(
        cpp.Context&, cpp.Points, View, View
    ) except +
    void run_cluster_bounds "imkern::active_kernels().cluster_bounds"(
        cpp.Context&, cpp.Points, View, View
    ) except +
    double run_inertia "imkern::active_kernels().inertia"(
        cpp.Context&, cpp.Points, View, View, View
    ) except +
    void run_seed_centers "imkern::active_kernels().seed_centers"(
        cpp.Context&, cpp.Points, View, View
    ) except +
    TreeSize run_sort_points "imkern::active_kernels().sort_points"(
        cpp.Context&, PointTree
    ) except +
    void run_measure_boxes "imkern::active_kernels().measure_boxes"(
        cpp.Context&, PointTree
    ) except +
    double run_mean_variance "imkern::active_kernels().mean_variance"(
        cpp.Context&, PointTree
    ) except +
    Index run_sum_by_boxes "imkern::active_kernels().sum_by_boxes"(
        cpp.Context&, PointTree, View, View
    ) except +
    void run_seed_by_boxes "imkern::active_kernels().seed_by_boxes"(
        cpp.Context&, PointTree, View, View
    ) except +


cdef cpp.Points read_points(Call call, points) except *:
    return cpp.Points(call.read(points.values), call.read(points.weights), call.read(points.used))


cdef PointTree borrow_tree(Call call, tree) except *:
    return PointTree(
        read_points(call, tree.points),
        call.write(tree.words),
        call.write(tree.origins),
        call.write(tree.starts),
        call.write(tree.eldest),
        call.write(tree.families),
    )


def drop_pixels(flags, bint missing_if, used, int workers):
    call = Call(workers)
    cdef View flags_ = call.read(flags)
    cdef View used_ = call.write(used)
    with nogil:
        run_drop_pixels(call.context[0], flags_, missing_if, used_)


def assign(points, centers, labels, sums, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = read_points(call, points)
    cdef View centers_ = call.read(centers)
    cdef View labels_ = call.write(labels)
    cdef View sums_ = call.write(sums)
    with nogil:
        run_assign(call.context[0], points_, centers_, labels_, sums_)


def cluster_sums(points, labels, sums, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = read_points(call, points)
    cdef View labels_ = call.read(labels)
    cdef View sums_ = call.write(sums)
    with nogil:
        run_cluster_sums(call.context[0], points_, labels_, sums_)


def cluster_bounds(points, labels, bounds, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = read_points(call, points)
    cdef View labels_ = call.read(labels)
    cdef View bounds_ = call.write(bounds)
    with nogil:
        run_cluster_bounds(call.context[0], points_, labels_, bounds_)


def inertia(points, centers, labels, distances, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = read_points(call, points)
    cdef View centers_ = call.read(centers)
    cdef View labels_ = call.read(labels)
    cdef View distances_ = call.write(distances)
    cdef double result
    with nogil:
        result = run_inertia(call.context[0], points_, centers_, labels_, distances_)
    return result


def seed_centers(points, draws, chosen, int workers):
    call = Call(workers)
    cdef cpp.Points points_ = read_points(call, points)
    cdef View draws_ = call.read(draws)
    cdef View chosen_ = call.write(chosen)
    with nogil:
        run_seed_centers(call.context[0], points_, draws_, chosen_)


def sort_points(tree, int workers):
    call = Call(workers)
    cdef PointTree tree_ = borrow_tree(call, tree)
    cdef TreeSize size
    with nogil:
        size = run_sort_points(call.context[0], tree_)
    return size.leaves, size.families


def measure_boxes(tree, int workers):
    call = Call(workers)
    cdef PointTree tree_ = borrow_tree(call, tree)
    with nogil:
        run_measure_boxes(call.context[0], tree_)


def mean_variance(tree, int workers):
    call = Call(workers)
    cdef PointTree tree_ = borrow_tree(call, tree)
    cdef double result
    with nogil:
        result = run_mean_variance(call.context[0], tree_)
    return result


def sum_by_boxes(tree, centers, sums, int workers):
    call = Call(workers)
    cdef PointTree tree_ = borrow_tree(call, tree)
    cdef View centers_ = call.read(centers)
    cdef View sums_ = call.write(sums)
    cdef Index comparisons
    with nogil:
        comparisons = run_sum_by_boxes(call.context[0], tree_, centers_, sums_)
    return comparisons


def seed_by_boxes(tree, draws, chosen, int workers):
    call = Call(workers)
    cdef PointTree tree_ = borrow_tree(call, tree)
    cdef View draws_ = call.read(draws)
    cdef View chosen_ = call.write(chosen)
    with nogil:
        run_seed_by_boxes(call.context[0], tree_, draws_, chosen_)

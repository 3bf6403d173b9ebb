cdef extern from "imkern/kernels.hpp" nogil:
    void run_wrap "imkern::active_kernels().wrap"(View, View, View, Index, View) except +
    void run_unwrap "imkern::active_kernels().unwrap"(View, View, View, Index, View) except +


def tile_spectrum(Index rows, Index columns, vector[int] directions, bint real):
    """Return the bytes of the wedges, the runs and the window."""
    call = Call(1)
    cdef cpp.Tiling tiling
    with nogil:
        tiling = cpp.tile_spectrum(call.context[0], rows, columns, directions, real)
    return (
        (<char*>tiling.wedges.data())[: tiling.wedges.size() * sizeof(cpp.Wedge)],
        (<char*>tiling.runs.data())[: tiling.runs.size() * sizeof(cpp.Run)],
        (<char*>tiling.window.data())[: tiling.window.size() * sizeof(double)],
    )


def wrap(spectrum, runs, window, Index first, wedges):
    call = Call(1)
    cdef View spectrum_ = call.read(spectrum)
    cdef View runs_ = call.read(runs)
    cdef View window_ = call.read(window)
    cdef View wedges_ = call.write(wedges)
    with nogil:
        run_wrap(spectrum_, runs_, window_, first, wedges_)


def unwrap(spectrum, runs, window, Index first, wedges):
    call = Call(1)
    cdef View spectrum_ = call.write(spectrum)
    cdef View runs_ = call.read(runs)
    cdef View window_ = call.read(window)
    cdef View wedges_ = call.read(wedges)
    with nogil:
        run_unwrap(spectrum_, runs_, window_, first, wedges_)

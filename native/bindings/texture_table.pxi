# Arrays are (channels, planes, rows, columns).

cdef extern from "imkern/kernels.hpp" nogil:
    struct Region "imkern::Region":
        long long label
        Index channel
        Index pixels

    cppclass RegionList "imkern::RegionList":
        void find(cpp.Context&, View) except +
        Index count()
        const Region* regions()

    struct Grading "imkern::Grading":
        int levels
        double low
        double high
        double width
        double unit
        int top

    enum class Family "imkern::Family":
        pass

    struct Columns "imkern::Columns":
        Family family
        View offsets
        View weights
        View out

    struct Table "imkern::Table":
        View image
        View mask
        const RegionList* list
        double keep_low
        double keep_high
        Grading grading
        bint by_slice
        bint merge
        bint symmetric
        bint count_lone
        int tolerance
        cpp.Features of_pairs
        const Columns* columns
        Index column_count

    void run_texture_table "imkern::active_kernels().texture_table"(
        cpp.Context&, Table, View
    ) except +


@cython.final
@cython.auto_pickle(False)
cdef class Regions:
    """The regions of an array of labels."""

    cdef RegionList found

    def __init__(self, labels):
        call = Call(1)
        cdef View labels_ = call.read(labels)
        with nogil:
            self.found.find(call.context[0], labels_)

    def __len__(self):
        return self.found.count()

    def describe(self, out):
        """Fill `out`, which is int64 (3, regions), with their labels, channels and sizes."""
        call = Call(1)
        cdef long long* column = <long long*>call.write(out).data
        cdef Index count = self.found.count(), number
        for number in range(count):
            column[number] = self.found.regions()[number].label
            column[count + number] = self.found.regions()[number].channel
            column[2 * count + number] = self.found.regions()[number].pixels


def texture_table(
    request, Regions regions, bint by_slice, bint merge, wanted, families, pixels, int workers
):
    """`families` has the fields of a `Columns` for each."""
    call = Call(workers)
    cdef vector[Columns] columns
    for family, offsets, weights, out in families:
        columns.push_back(
            Columns(<Family><int>family, call.read(offsets), call.read(weights), call.write(out))
        )
    cdef vector[cpp.Feature] storage
    cdef Table table
    table.image = call.read(request.image)
    table.mask = call.read(request.mask)
    table.list = &regions.found
    table.keep_low, table.keep_high = request.keep
    bins = request.bins
    table.grading = Grading(bins.levels, bins.low, bins.high, bins.width, bins.unit, bins.top)
    table.by_slice = by_slice
    table.merge = merge
    table.symmetric = request.symmetric
    table.count_lone = request.count_lone
    table.tolerance = request.tolerance
    table.of_pairs = list_features(wanted, storage)
    table.columns = columns.data()
    table.column_count = columns.size()
    cdef View pixels_ = call.write(pixels)
    with nogil:
        run_texture_table(call.context[0], table, pixels_)

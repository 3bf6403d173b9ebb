# Images and textures have their channels on the first axis, except for interleaved_glcm and
# region_cells.

cdef extern from "imkern/kernels.hpp" nogil:
    struct Labels "imkern::Labels":
        View image
        View ids
        bint by_slice

    void run_channel_extrema "imkern::each_channel::extrema"(
        cpp.Context&, View, View, View
    ) except +
    void run_pack "imkern::each_channel::pack"(cpp.Context&, View, View, View, View) except +
    void run_grade "imkern::each_channel::grade"(cpp.Context&, View, View, View, int, View) except +
    void run_digitize "imkern::each_channel::digitize"(
        cpp.Context&, View, View, View, int, View
    ) except +
    void run_bounding_box "imkern::active_kernels().bounding_box"(cpp.Context&, View, View) except +
    void run_glcm "imkern::each_channel::glcm"(cpp.Context&, cpp.Texture, bint, View) except +
    void run_interleaved_glcm "imkern::active_kernels().interleaved_glcm"(
        cpp.Context&, cpp.Texture, bint, View
    ) except +
    void run_haralick "imkern::each_channel::haralick"(
        cpp.Context&, cpp.Texture, cpp.Features, View
    ) except +
    void run_region_features "imkern::each_channel::region_features"(
        cpp.Context&, cpp.Texture, Labels, cpp.Features, View
    ) except +
    Index run_region_cells "imkern::active_kernels().region_cells"(
        cpp.Context&, cpp.Texture, Labels, bint, View
    ) except +
    void run_cell_features "imkern::active_kernels().cell_features"(
        cpp.Context&, View, View, View, int, cpp.Features, View
    ) except +
    void run_matrix_features "imkern::active_kernels().matrix_features"(
        cpp.Context&, View, bint, cpp.Features, View
    ) except +
    bint run_share_nans "imkern::share_nans"(View) except +
    void run_texture_map "imkern::each_channel::texture_map"(
        cpp.Context&, cpp.Texture, const Index*, cpp.Features, View
    ) except +


cdef cpp.Texture borrow_texture(Call call, texture) except *:
    return cpp.Texture(
        call.read(texture.image), call.read(texture.mask), call.read(texture.offsets), texture.levels
    )


cdef Labels borrow_labels(Call call, labels, ids, bint by_slice) except *:
    return Labels(call.read(labels), call.read(ids), by_slice)


def channel_extrema(image, mask, out, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    with nogil:
        run_channel_extrema(call.context[0], image_, mask_, out_)


def pack(image, mask, out, counts, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    cdef View counts_ = call.write(counts)
    with nogil:
        run_pack(call.context[0], image_, mask_, out_, counts_)


def grade(image, mask, scales, int first, out, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View mask_ = call.read(mask)
    cdef View scales_ = call.read(scales)
    cdef View out_ = call.write(out)
    with nogil:
        run_grade(call.context[0], image_, mask_, scales_, first, out_)


def digitize(image, mask, edges, int first, out, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View mask_ = call.read(mask)
    cdef View edges_ = call.read(edges)
    cdef View out_ = call.write(out)
    with nogil:
        run_digitize(call.context[0], image_, mask_, edges_, first, out_)


def bounding_box(values, out, int workers):
    call = Call(workers)
    cdef View values_ = call.read(values)
    cdef View out_ = call.write(out)
    with nogil:
        run_bounding_box(call.context[0], values_, out_)


def glcm(texture, bint symmetric, out, int workers):
    call = Call(workers)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        run_glcm(call.context[0], texture_, symmetric, out_)


def interleaved_glcm(texture, bint symmetric, out, int workers):
    call = Call(workers)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        run_interleaved_glcm(call.context[0], texture_, symmetric, out_)


FEATURES = tuple([cpp.kFeatureNames[number].decode() for number in range(cpp.kFeatureCount)])
cdef dict FEATURE_NUMBERS = {name: number for number, name in enumerate(FEATURES)}


cdef cpp.Features list_features(wanted, vector[cpp.Feature]& storage) except *:
    for name in wanted.names:
        storage.push_back(<cpp.Feature><int>FEATURE_NUMBERS[name])
    return cpp.Features(storage.data(), storage.size(), wanted.first_level, wanted.log_of_base)


def haralick(texture, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        run_haralick(call.context[0], texture_, wanted_, out_)


def region_features(texture, labels, ids, bint by_slice, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef Labels labels_ = borrow_labels(call, labels, ids, by_slice)
    cdef View out_ = call.write(out)
    with nogil:
        run_region_features(call.context[0], texture_, labels_, wanted_, out_)


def region_cells(texture, labels, ids, bint by_slice, bint merge, out, int workers):
    call = Call(workers)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef Labels labels_ = borrow_labels(call, labels, ids, by_slice)
    cdef View out_ = call.write(out)
    cdef Index count
    with nogil:
        count = run_region_cells(call.context[0], texture_, labels_, merge, out_)
    return count


def cell_features(places, counts, starts, int levels, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef View places_ = call.read(places)
    cdef View counts_ = call.read(counts)
    cdef View starts_ = call.read(starts)
    cdef View out_ = call.write(out)
    with nogil:
        run_cell_features(call.context[0], places_, counts_, starts_, levels, wanted_, out_)


def matrix_features(matrices, bint symmetric, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef View matrices_ = call.read(matrices)
    cdef View out_ = call.write(out)
    with nogil:
        run_matrix_features(call.context[0], matrices_, symmetric, wanted_, out_)


def share_nans(out):
    call = Call(1)
    cdef View out_ = call.write(out)
    cdef bint done
    with nogil:
        done = run_share_nans(out_)
    return done


def texture_map(texture, vector[Index] radii, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        run_texture_map(call.context[0], texture_, radii.data(), wanted_, out_)

cdef extern from "imkern/kernels.hpp" nogil:
    void run_quantize "imkern::active_kernels().quantize"(
        cpp.Context&, View, View, double, double, int, View
    ) except +
    void run_digitize "imkern::active_kernels().digitize"(
        cpp.Context&, View, View, View, View
    ) except +
    void run_glcm "imkern::active_kernels().glcm"(cpp.Context&, cpp.Texture, bint, View) except +
    void run_interleaved_glcm "imkern::active_kernels().interleaved_glcm"(
        cpp.Context&, cpp.Texture, bint, View
    ) except +
    void run_haralick "imkern::active_kernels().haralick"(
        cpp.Context&, cpp.Texture, View, View, cpp.Features, View
    ) except +
    void run_matrix_features "imkern::active_kernels().matrix_features"(
        cpp.Context&, View, bint, cpp.Features, View
    ) except +
    void run_texture_map "imkern::active_kernels().texture_map"(
        cpp.Context&, cpp.Texture, const Index*, cpp.Features, View
    ) except +


cdef cpp.Texture borrow_texture(Call call, texture) except *:
    return cpp.Texture(
        call.read(texture.image), call.read(texture.mask), call.read(texture.offsets), texture.levels
    )


def quantize(image, mask, double low, double high, int levels, out, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View mask_ = call.read(mask)
    cdef View out_ = call.write(out)
    with nogil:
        run_quantize(call.context[0], image_, mask_, low, high, levels, out_)


def digitize(image, mask, edges, out, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View mask_ = call.read(mask)
    cdef View edges_ = call.read(edges)
    cdef View out_ = call.write(out)
    with nogil:
        run_digitize(call.context[0], image_, mask_, edges_, out_)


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


def haralick(texture, labels, ids, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View labels_ = call.read(labels)
    cdef View ids_ = call.read(ids)
    cdef View out_ = call.write(out)
    with nogil:
        run_haralick(call.context[0], texture_, labels_, ids_, wanted_, out_)


def matrix_features(matrices, bint symmetric, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef View matrices_ = call.read(matrices)
    cdef View out_ = call.write(out)
    with nogil:
        run_matrix_features(call.context[0], matrices_, symmetric, wanted_, out_)


def texture_map(texture, vector[Index] radii, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        run_texture_map(call.context[0], texture_, radii.data(), wanted_, out_)

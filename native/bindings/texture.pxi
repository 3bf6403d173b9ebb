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
        kernels.quantize(call.context[0], image_, mask_, low, high, levels, out_)


def digitize(image, mask, edges, out, int workers):
    call = Call(workers)
    cdef View image_ = call.read(image)
    cdef View mask_ = call.read(mask)
    cdef View edges_ = call.read(edges)
    cdef View out_ = call.write(out)
    with nogil:
        kernels.digitize(call.context[0], image_, mask_, edges_, out_)


def glcm(texture, bint symmetric, out, int workers):
    call = Call(workers)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        kernels.glcm(call.context[0], texture_, symmetric, out_)


def interleaved_glcm(texture, bint symmetric, out, int workers):
    call = Call(workers)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        kernels.interleaved_glcm(call.context[0], texture_, symmetric, out_)


cdef dict FEATURES = {
    "contrast": <int>cpp.Feature.contrast,
    "dissimilarity": <int>cpp.Feature.dissimilarity,
    "homogeneity": <int>cpp.Feature.homogeneity,
    "asm": <int>cpp.Feature.second_moment,
    "energy": <int>cpp.Feature.energy,
    "entropy": <int>cpp.Feature.entropy,
    "correlation": <int>cpp.Feature.correlation,
    "mean": <int>cpp.Feature.mean,
    "variance": <int>cpp.Feature.variance,
    "cluster_shade": <int>cpp.Feature.cluster_shade,
    "cluster_prominence": <int>cpp.Feature.cluster_prominence,
    "sum_average": <int>cpp.Feature.sum_average,
    "sum_variance": <int>cpp.Feature.sum_variance,
    "sum_entropy": <int>cpp.Feature.sum_entropy,
    "difference_variance": <int>cpp.Feature.difference_variance,
    "difference_entropy": <int>cpp.Feature.difference_entropy,
    "imc1": <int>cpp.Feature.imc1,
    "imc2": <int>cpp.Feature.imc2,
    "std": <int>cpp.Feature.deviation,
    "maximum": <int>cpp.Feature.maximum,
    "max_correlation": <int>cpp.Feature.max_correlation,
    "autocorrelation": <int>cpp.Feature.autocorrelation,
    "cluster_tendency": <int>cpp.Feature.cluster_tendency,
    "difference_average": <int>cpp.Feature.difference_average,
    "inverse_difference": <int>cpp.Feature.inverse_difference,
    "inverse_difference_normalized": <int>cpp.Feature.inverse_difference_normalized,
    "homogeneity_normalized": <int>cpp.Feature.homogeneity_normalized,
    "inverse_variance": <int>cpp.Feature.inverse_variance,
}


cdef cpp.Features list_features(wanted, vector[cpp.Feature]& storage) except *:
    for name in wanted.names:
        storage.push_back(<cpp.Feature><int>FEATURES[name])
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
        kernels.haralick(call.context[0], texture_, labels_, ids_, wanted_, out_)


def matrix_features(matrices, bint symmetric, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef View matrices_ = call.read(matrices)
    cdef View out_ = call.write(out)
    with nogil:
        kernels.matrix_features(call.context[0], matrices_, symmetric, wanted_, out_)


def texture_map(texture, vector[Index] radii, wanted, out, int workers):
    call = Call(workers)
    cdef vector[cpp.Feature] storage
    cdef cpp.Features wanted_ = list_features(wanted, storage)
    cdef cpp.Texture texture_ = borrow_texture(call, texture)
    cdef View out_ = call.write(out)
    with nogil:
        kernels.texture_map(call.context[0], texture_, radii.data(), wanted_, out_)

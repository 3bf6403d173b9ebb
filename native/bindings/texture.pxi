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

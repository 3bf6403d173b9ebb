"""imkern's kernels in a Cython module, without the GIL."""

cimport imkern as ik
from libc.stdint cimport int64_t, uint8_t

import numpy as np


def band_matrices(const uint8_t[:, :] image, const int64_t[:, :] offsets, int levels, int height):
    """Return the co-occurrence matrices of each band of `height` rows."""
    result = np.empty((len(image) // height, len(offsets), levels, levels), np.int64)
    cdef int64_t[:, :, :, ::1] counts = result
    cdef Py_ssize_t[2] shape = [height, image.shape[1]]
    cdef Py_ssize_t band
    with nogil:
        for band in range(counts.shape[0]):
            ik.glcm(
                ik.array(&image[band * height, 0], 2, shape, image.strides),
                ik.array(&offsets[0, 0], 2, offsets.shape, offsets.strides),
                ik.array(&counts[band, 0, 0, 0], 3, &counts.shape[1], NULL),
                symmetric=True,
                mask=ik.absent(),
                workers=1,
            )
    return result


def rebuilt_histogram(const float[:, :] seed, const float[:, :] image, const double[:] edges):
    """Return the histogram of a reconstruction by dilation."""
    result = np.empty(len(edges) - 1, np.int64)
    cdef int64_t[::1] counts = result
    cdef float[:, ::1] scratch = np.empty((image.shape[0], image.shape[1]), np.float32)
    cdef ik.Array rebuilt = ik.array(&scratch[0, 0], 2, scratch.shape, NULL)
    with nogil:
        ik.reconstruct(
            ik.array(&seed[0, 0], 2, seed.shape, seed.strides),
            ik.array(&image[0, 0], 2, image.shape, image.strides),
            rebuilt,
            erosion=False,
            footprint=ik.absent(),
            workers=1,
        )
        ik.histogram(
            rebuilt,
            ik.array(&edges[0], 1, edges.shape, edges.strides),
            ik.array(&counts[0], 1, counts.shape, NULL),
            weights=ik.absent(),
            mask=ik.absent(),
            workers=1,
        )
    return result


def colours(const unsigned char[:, :] pixels, const short[:, :] palette):
    """Return each pixel's nearest colour of the palette, and the pixels' HSV histogram."""
    nearest, histogram = np.empty(len(pixels), np.intc), np.empty((16, 4, 4), np.int64)
    cdef int[::1] labels = nearest
    cdef int64_t[:, :, ::1] counts = histogram
    cdef ik.Array rgb = ik.array(&pixels[0, 0], 2, pixels.shape, pixels.strides)
    with nogil:
        ik.assign(
            rgb,
            ik.array(&palette[0, 0], 2, palette.shape, palette.strides),
            ik.array(&labels[0], 1, labels.shape, NULL),
            workers=2,
        )
        ik.hsv_histogram(rgb, ik.array(&counts[0, 0, 0], 3, counts.shape, NULL), ik.absent(), 2)
    return nearest, histogram

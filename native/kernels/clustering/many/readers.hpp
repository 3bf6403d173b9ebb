// Reading long points. Converting and gathering them takes much code, so none of it is inlined.
#pragma once

#include "kernels/clustering/points.hpp"

namespace imkern::many {
namespace {

// Reads consecutive points, in batches whose length is a whole number of tiles.
template <class T>
class BatchReader {
 public:
  [[gnu::noinline]] BatchReader(const Selection& points, Index length)
      : length_(length), reader_(points, length * points.features) {}

  template <class Body>
  void for_each_batch(const Chunks& chunks, Index chunk, const Body& body) {
    const Index end = chunks.end(chunk);
    for (Index start = chunks.begin(chunk); start < end; start += length_) {
      body(read(start, min(start + length_, end)));
    }
  }

 private:
  [[gnu::noinline]] Batch<T> read(Index begin, Index end) {
    Batch<T> only{};
    reader_.for_each_batch(begin, end, [&](const Batch<T>& batch) { only = batch; });
    return only;
  }

  const Index length_;
  PointReader<T> reader_;
};

// Reads one point at a time, in any order.
template <class T>
class RowReader {
 public:
  explicit RowReader(const Selection& points)
      : points_(points), reader_(points.points.values, points.features) {}

  // The result is valid until the next read.
  [[gnu::noinline]] const T* read(Index point) {
    return reader_.read(points_.pixel_of(point) * points_.features, points_.features);
  }

  void copy(Index point, double* values) {
    const T* const row = read(point);
    for (Index f = 0; f < points_.features; ++f) values[f] = row[f];
  }

  // Starts to fetch a point, if the picture is contiguous.
  void expect(Index point) const {
    const View& values = points_.points.values;
    const Index pixel_bytes = points_.features * itemsize(values.dtype);
    if (values.strides[values.ndim - 2] != pixel_bytes) return;
    prefetch(values.data, points_.pixel_of(point) * pixel_bytes, pixel_bytes);
  }

 private:
  const Selection& points_;
  Reader<T> reader_;
};

}  // namespace
}  // namespace imkern::many

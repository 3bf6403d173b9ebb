// Reading one channel of interleaved pixels, such as rgb[..., 1], nearly as fast as a whole array.
//
// `Strided` copies such values one at a time. Here they are picked out by vectors, or are not
// copied at all if the caller can step over the other channels itself.
#pragma once

#include "core/strided.hpp"
#include "core/support.hpp"

namespace imkern::IMKERN_ISA {

// The most channels that vectors pick one from.
constexpr Index kMostChannels = 4;

// out[i] = first[i * step], for a step from 2 to kMostChannels.
void pick_channel(DType dtype, const void* first, Index step, Index count, void* out);

// Value i is first[i * step].
template <class T>
struct Spaced {
  const T* first;
  Index step;
};

namespace {

// Reads the bits of a view whose elements are as wide as T, as a flat sequence in C order. An
// absent view reads as null. A result is valid until the next read.
template <class T>
class PlaneReader {
 public:
  explicit PlaneReader(const View& view) { switch_to(view); }

  // Goes on with another view, in the same buffer.
  void switch_to(const View& view) {
    view_ = view;
    width_ = step_ = 1;
    for (outer_axes_ = view.data ? view.ndim : 0; outer_axes_ > 0; --outer_axes_) {
      const Index side = view.shape[outer_axes_ - 1];
      const Index step = view.strides[outer_axes_ - 1] / Index(sizeof(T));
      if (side == 1) continue;
      if (width_ == 1) step_ = step;
      if (step != step_ * width_) break;
      width_ *= side;
    }
  }

  // How many elements apart the values of a row are.
  Index step() const { return step_; }

  // How many values from `start` on `read_spaced` can give without copying.
  Index left_in_row(Index start) const { return width_ - start % width_; }

  Spaced<T> read_spaced(Index start, Index count) {
    if (count <= left_in_row(start)) return {locate(start), step_};
    return {read(start, count), 1};
  }

  const T* read(Index start, Index count) {
    if (!view_.data) return nullptr;
    if (step_ == 1 && count <= left_in_row(start)) return locate(start);
    buffer_.reset(count);
    if (step_ < 2 || step_ > kMostChannels || width_ < kShortestRow) {
      return static_cast<const T*>(Strided(view_).read(start, count, buffer_.data()));
    }
    for (Index done = 0; done < count;) {
      const Index run = min(count - done, left_in_row(start + done));
      pick_channel(view_.dtype, locate(start + done), step_, run, &buffer_[done]);
      done += run;
    }
    return buffer_.data();
  }

 private:
  // A shorter row fills no vector.
  static constexpr Index kShortestRow = 32;

  const T* locate(Index flat) const {
    const char* row = static_cast<const char*>(view_.data);
    Index place = flat / width_;
    for (int axis = outer_axes_ - 1; place > 0; place /= view_.shape[axis--]) {
      row += place % view_.shape[axis] * view_.strides[axis];
    }
    return reinterpret_cast<const T*>(row) + flat % width_ * step_;
  }

  View view_;
  // A row is as many of the last axes as are evenly spaced in memory. The others are the outer.
  int outer_axes_;
  Index width_, step_;
  Buffer<T> buffer_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA

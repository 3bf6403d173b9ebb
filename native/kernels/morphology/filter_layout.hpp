// The axes of a flat filter's arrays, arranged so that the last one gives long rows.
//
// They are taken in the order of memory. Where the pixels hold a few values that the footprint
// keeps apart, such as red, green and blue, these channels stay interleaved in one wide row.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

// One array's steps in bytes, along the arranged axes and between channels.
struct Strides {
  char* data;
  DType dtype;
  Index along[kMaxDims], channel;
};

class Layout {
 public:
  Layout(const View& out, const View& footprint) : footprint_(footprint) {
    for (int axis = 0; axis < out.ndim; ++axis) {
      if (out.shape[axis] > 1) order_[axes++] = axis;
    }
    sort_by_stride(out);
    if (has_channels(out, footprint)) channel_axis_ = order_[--axes];
    if (channel_axis_ != kNone) channels = out.shape[channel_axis_];
    if (axes > 0 && out.shape[order_[axes - 1]] * channels < kShortestRow) put_longest_last(out);
    while (axes < 2) insert_first(kNone);

    for (int axis = 0; axis < axes; ++axis) {
      const int own = order_[axis];
      sides[axis] = own == kNone ? 1 : out.shape[own];
      footprint_sides_[axis] = own == kNone ? 1 : footprint.shape[own];
      footprint_strides_[axis] = own == kNone ? 0 : footprint.strides[own];
      reaches[axis] = min(footprint_sides_[axis] / 2, sides[axis] - 1);
    }
    // Along an axis of one pixel, only the footprint's middle meets the image.
    char* middle = static_cast<char*>(footprint.data);
    for (int axis = 0; axis < out.ndim; ++axis) {
      if (out.shape[axis] == 1) middle += footprint.shape[axis] / 2 * footprint.strides[axis];
    }
    footprint_ = {middle, footprint.dtype, axes, footprint_sides_, footprint_strides_};
  }
  Layout(const Layout&) = delete;

  const View& footprint() const { return footprint_; }

  Strides strides_of(const View& view) const {
    const auto stride = [&](int axis) {
      return view.data && axis != kNone ? view.strides[axis] : 0;
    };
    Strides strides;
    strides.data = static_cast<char*>(view.data);
    strides.dtype = view.dtype;
    strides.channel = stride(channel_axis_);
    for (int axis = 0; axis < axes; ++axis) strides.along[axis] = stride(order_[axis]);
    return strides;
  }

  int axes = 0;  // two at least, and apart from the channels
  Index channels = 1;
  Index sides[kMaxDims];
  Index reaches[kMaxDims];  // how far from its origin the footprint can see, either way

 private:
  static constexpr int kNone = -1;
  // In values. It is quicker to gather a long row from across memory than to walk shorter ones.
  static constexpr Index kShortestRow = 8;
  // Beyond these, in bytes, the channels make a good row by themselves, or too wide a margin.
  static constexpr Index kWidestPixel = 256, kWidestChord = 4096;

  void sort_by_stride(const View& out) {
    const auto stride = [&](int i) { return abs(out.strides[order_[i]]); };
    for (int sorted = 1; sorted < axes; ++sorted) {
      for (int i = sorted; i > 0 && stride(i - 1) < stride(i); --i) swap(order_[i - 1], order_[i]);
    }
  }

  bool has_channels(const View& out, const View& footprint) const {
    if (axes < 2 || footprint.shape[order_[axes - 1]] > 1) return false;
    const Index pixel = out.shape[order_[axes - 1]] * itemsize(out.dtype);
    const Index chord = pixel * footprint.shape[order_[axes - 2]];
    return pixel < kShortestRow || (axes > 2 && pixel <= kWidestPixel && chord <= kWidestChord);
  }

  void put_longest_last(const View& out) {
    int longest = axes - 1;
    for (int i = axes - 2; i >= 0; --i) {
      if (out.shape[order_[i]] > out.shape[order_[longest]]) longest = i;
    }
    for (int i = longest; i + 1 < axes; ++i) swap(order_[i], order_[i + 1]);
  }

  void insert_first(int axis) {
    for (int i = axes++; i > 0; --i) order_[i] = order_[i - 1];
    order_[0] = axis;
  }

  int order_[kMaxDims], channel_axis_ = kNone;
  Index footprint_sides_[kMaxDims], footprint_strides_[kMaxDims];
  View footprint_;
};

}  // namespace
}  // namespace imkern

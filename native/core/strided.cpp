#include "core/strided.hpp"

#include "core/support.hpp"

namespace imkern {

Strided::Strided(const View& view)
    : data_(static_cast<char*>(view.data)), dtype_(view.dtype), itemsize_(itemsize(view.dtype)) {
  for (int axis = view.ndim - 1; axis >= 0; --axis) {
    if (view.shape[axis] == 1) continue;
    if (ndim_ > 0 && view.strides[axis] == strides_[ndim_ - 1] * shape_[ndim_ - 1]) {
      shape_[ndim_ - 1] *= view.shape[axis];
    } else {
      shape_[ndim_] = view.shape[axis];
      strides_[ndim_++] = view.strides[axis];
    }
  }
  for (; ndim_ < 2; ++ndim_) {
    shape_[ndim_] = 1;
    strides_[ndim_] = itemsize_;
  }
}

char* Strided::locate(Index flat, Index& left_in_row) const {
  if (flat < shape_[0]) {
    left_in_row = shape_[0] - flat;
    return data_ + flat * strides_[0];
  }
  left_in_row = shape_[0] - flat % shape_[0];
  char* element = data_;
  for (int axis = 0; axis < ndim_; ++axis) {
    element += flat % shape_[axis] * strides_[axis];
    flat /= shape_[axis];
  }
  return element;
}

template <bool kWrite>
void Strided::copy(Index start, Index count, void* block) const {
  visit_width(dtype_, [&](auto zero) {
    constexpr Index kBytes = sizeof zero;
    const auto move = [](char* element, Index stride, char* item, Index item_stride, Index n) {
      if (stride == kBytes && item_stride == kBytes) {
        std::memcpy(kWrite ? element : item, kWrite ? item : element, n * kBytes);
        return;
      }
#pragma GCC unroll 4
      for (Index i = 0; i < n; ++i, element += stride, item += item_stride) {
        std::memcpy(kWrite ? element : item, kWrite ? item : element, kBytes);
      }
    };
    const Index width = shape_[0];
    for (Index done = 0; done < count;) {
      Index run;
      char* element = locate(start + done, run);
      char* item = static_cast<char*>(block) + done * kBytes;
      // Several whole rows go column by column if they are short, or interleaved in memory.
      const Index rows =
          min((count - done) / width, shape_[1] - (start + done) / width % shape_[1]);
      if (run == width && rows > 1 && (width < 8 || abs(strides_[1]) < abs(strides_[0]))) {
        for (Index x = 0; x < width; ++x) {
          move(element + x * strides_[0], strides_[1], item + x * kBytes, width * kBytes, rows);
        }
        done += rows * width;
      } else {
        run = min(run, count - done);
        move(element, strides_[0], item, kBytes, run);
        done += run;
      }
    }
  });
}

const void* Strided::read(Index start, Index count, void* buffer) const {
  Index run;
  const char* first = locate(start, run);
  if (run >= count && strides_[0] == itemsize_) return first;
  copy<false>(start, count, buffer);
  return buffer;
}

void Strided::write(Index start, Index count, const void* values) const {
  copy<true>(start, count, const_cast<void*>(values));
}

}  // namespace imkern

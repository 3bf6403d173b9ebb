// Blocks of any view, as contiguous values of the type that a kernel wants.
#pragma once

#include <type_traits>

#include "core/strided.hpp"
#include "core/support.hpp"

namespace imkern {
namespace {

// Reads the bits of a view whose elements are as wide as T. An absent view reads as null.
template <class T>
class RawReader {
 public:
  RawReader(const View& view, Index capacity)
      : present_(view.data), source_(view), buffer_(present_ ? capacity : 0) {}

  // The result is valid until the next read.
  const T* read(Index start, Index count) {
    return present_ ? static_cast<const T*>(source_.read(start, count, buffer_.data())) : nullptr;
  }

 private:
  bool present_;
  Strided source_;
  Buffer<T> buffer_;
};

using MaskReader = RawReader<uint8_t>;

// Whether float holds every value of the dtype.
inline bool fits_float(DType dtype) { return dtype == DType::F32 || itemsize(dtype) <= 2; }

// Reads the values of a view of any dtype, converted to T. An absent view reads as null.
template <class T>
class Reader {
 public:
  Reader(const View& view, Index capacity)
      : dtype_(view.dtype),
        source_(view),
        raw_(view.data ? capacity : 0),
        converted_(raw_.size()) {}

  // Goes on with another view, in the same buffers.
  void switch_to(const View& view) {
    dtype_ = view.dtype;
    source_ = Strided(view);
  }

  // The result is valid until the next read.
  const T* read(Index start, Index count) {
    if (raw_.size() == 0) return nullptr;
    const void* raw = source_.read(start, count, raw_.data());
    T* __restrict converted = converted_.data();
    const T* result = converted;
    visit(dtype_, [&](auto zero) {
      using Source = decltype(zero);
      const Source* values = static_cast<const Source*>(raw);
      if (sizeof(Source) == 1 && dtype_ == DType::Bool) {
        for (Index i = 0; i < count; ++i) converted[i] = T(min<Source>(values[i], 1));
      } else if constexpr (std::is_same_v<Source, T>) {
        result = values;
      } else {
        for (Index i = 0; i < count; ++i) converted[i] = T(values[i]);
      }
    });
    return result;
  }

 private:
  DType dtype_;
  Strided source_;
  Buffer<uint64_t> raw_;
  Buffer<T> converted_;
};

}  // namespace
}  // namespace imkern

// Arrays as the kernels see them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace imkern {

using Index = std::ptrdiff_t;

constexpr int kMaxDims = 64;

enum class DType { Bool, U8, I8, U16, I16, U32, I32, U64, I64, F32, F64 };

// An array that someone else owns: aligned, in native byte order, with strides in bytes. An
// optional argument is absent when its `data` is null. A Bool is true when its byte is not zero.
struct View {
  void* data;
  DType dtype;
  int ndim;
  const Index* shape;
  const Index* strides;
};

Index size(const View& view);
Index itemsize(DType dtype);

}  // namespace imkern

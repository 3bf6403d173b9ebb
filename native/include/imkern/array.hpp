// Arrays as a C++ program hands them over.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <type_traits>

#include "imkern/view.hpp"

namespace imkern {

constexpr int kArrayDims = 8;

// Describes memory that the caller owns. Strides are in bytes. `Array{}` is an absent argument.
// The Cython and Numba interfaces share this layout.
struct Array {
  const void* data;
  DType dtype;
  int ndim;
  Index shape[kArrayDims];
  Index strides[kArrayDims];
};

template <class T>
constexpr DType dtype_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "no kernel reads this type");
  if (std::is_same_v<T, bool>) return DType::Bool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::F32 : DType::F64;
  const int doublings = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
  return DType(int(DType::U8) + 2 * doublings + std::is_signed_v<T>);
}

// Describes an array in C order, or with the given strides in bytes.
template <class T>
Array array(const T* data, std::initializer_list<Index> shape,
            std::initializer_list<Index> strides = {}) {
  if (shape.size() < 1 || shape.size() > kArrayDims ||
      (strides.size() && strides.size() != shape.size())) {
    throw std::invalid_argument("an array has 1 to 8 axes, and a stride for each or for none");
  }
  Array result{data, dtype_of<T>(), int(shape.size()), {}, {}};
  Index step = sizeof(T);
  for (int axis = result.ndim - 1; axis >= 0; --axis) {
    result.shape[axis] = shape.begin()[axis];
    result.strides[axis] = strides.size() ? strides.begin()[axis] : step;
    step *= result.shape[axis];
  }
  return result;
}

}  // namespace imkern

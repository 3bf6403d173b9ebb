// The little of a standard library that kernels need. They cannot instantiate std:: templates,
// which the linker would share between instruction sets (see check_symbols.cmake).
#pragma once

#include <cstring>

#include "imkern/view.hpp"

namespace imkern {

// Throws std::invalid_argument.
[[noreturn]] void fail(const char* message);

// Memory aligned for any vector. Throws std::bad_alloc.
void* allocate(Index count, Index item_bytes);
void release(void* memory);

// Sorts `indices` by their keys, none of which is NaN. Ties keep their order.
void sort_by(const double* keys, int32_t* indices, Index count);

namespace {

constexpr double kInfinity = __builtin_inf();
constexpr double kNaN = __builtin_nan("");

// These four serve vectors too, lane by lane.
template <class T>
T min(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T max(T a, T b) {
  return a > b ? a : b;
}
template <class T>
T clamp(T value, T lowest, T highest) {
  return min(max(value, lowest), highest);
}
template <class T>
T abs(T value) {
  return value < 0 ? -value : value;
}

template <class T>
void swap(T& a, T& b) {
  const T old = a;
  a = b;
  b = old;
}

template <class T>
void fill(T* values, Index count, T value) {
  for (Index i = 0; i < count; ++i) values[i] = value;
}

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index floor_div(Index a, Index b) { return (a < 0 ? a - b + 1 : a) / b; }
constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

// An owned array of plain values, uninitialised unless a value is given.
template <class T>
class Buffer {
 public:
  explicit Buffer(Index size = 0) { reset(size); }
  Buffer(Index size, T value) : Buffer(size) { fill(data_, size, value); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(data_); }

  T* data() const { return data_; }
  Index size() const { return size_; }
  T& operator[](Index i) const { return data_[i]; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }

  // Changes the size, keeping the values that still fit.
  void resize(Index size) {
    if (size > capacity_) reserve(max(size, 2 * capacity_));
    size_ = size;
  }
  // Changes the size, and may lose the values.
  void reset(Index size) {
    size_ = 0;
    if (size > capacity_) reserve(size);
    size_ = size;
  }
  void assign(Index size, T value) {
    reset(size);
    fill(data_, size, value);
  }
  void push(T value) {
    resize(size_ + 1);
    data_[size_ - 1] = value;
  }

 private:
  void reserve(Index capacity) {
    T* larger = static_cast<T*>(allocate(capacity, sizeof(T)));
    if (size_) std::memcpy(larger, data_, size_ * sizeof(T));
    release(data_);
    data_ = larger;
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  Index size_ = 0, capacity_ = 0;
};

// Calls `body` with a zero of the C++ type that stores `dtype`.
template <class Body>
void visit(DType dtype, const Body& body) {
  switch (dtype) {
    case DType::Bool:
    case DType::U8:
      return body(uint8_t{});
    case DType::I8:
      return body(int8_t{});
    case DType::U16:
      return body(uint16_t{});
    case DType::I16:
      return body(int16_t{});
    case DType::U32:
      return body(uint32_t{});
    case DType::I32:
      return body(int32_t{});
    case DType::U64:
      return body(uint64_t{});
    case DType::I64:
      return body(int64_t{});
    case DType::F32:
      return body(float{});
    case DType::F64:
      return body(double{});
  }
}

// Calls `body` with a zero of the unsigned integer type that is as wide as `dtype`.
template <class Body>
void visit_width(DType dtype, const Body& body) {
  switch (itemsize(dtype)) {
    case 1:
      return body(uint8_t{});
    case 2:
      return body(uint16_t{});
    case 4:
      return body(uint32_t{});
    default:
      return body(uint64_t{});
  }
}

}  // namespace
}  // namespace imkern

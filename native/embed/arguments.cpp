#include "embed/arguments.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/reader.hpp"

namespace imkern::api {
namespace {

constexpr const char* kDTypeNames[] = {"bool",  "uint8",  "int8",  "uint16",  "int16",  "uint32",
                                       "int32", "uint64", "int64", "float32", "float64"};

[[noreturn]] void refuse(const char* name, const std::string& rule) {
  throw std::invalid_argument(name + (" must " + rule));
}

std::string describe(const Index* shape, std::size_t ndim) {
  std::string text;
  for (std::size_t axis = 0; axis < ndim; ++axis) {
    text += (axis ? ", " : "") + std::to_string(shape[axis]);
  }
  return "(" + text + ")";
}

// The first byte of a view, and the one after its last.
std::pair<uintptr_t, uintptr_t> extent(const View& view) {
  uintptr_t first = uintptr_t(view.data), last = first;
  for (int axis = 0; axis < view.ndim; ++axis) {
    (view.strides[axis] < 0 ? first : last) += (view.shape[axis] - 1) * view.strides[axis];
  }
  return {first, last + itemsize(view.dtype)};
}

bool overlap(const View& a, const View& b) {
  if (!a.data || !b.data || size(a) == 0 || size(b) == 0) return false;
  return extent(a).first < extent(b).second && extent(b).first < extent(a).second;
}

}  // namespace

void require(bool holds, const char* message) {
  if (!holds) fail(message);
}

View input(const Array& array, const char* name) {
  if (array.ndim < 1 || array.ndim > kArrayDims || array.dtype < DType::Bool ||
      array.dtype > DType::F64 || *std::min_element(array.shape, array.shape + array.ndim) < 0) {
    refuse(name, "be an array of 1 to 8 axes");
  }
  const View view{const_cast<void*>(array.data), array.dtype, array.ndim, array.shape,
                  array.strides};
  if (size(view) == 0) return view;
  uintptr_t bits = uintptr_t(view.data);
  for (int axis = 0; axis < view.ndim; ++axis)
    bits |= view.shape[axis] > 1 ? view.strides[axis] : 0;
  if (!view.data || bits % itemsize(view.dtype)) refuse(name, "point to aligned memory");
  return view;
}

View optional(const Array& array, const char* name, const View& like) {
  if (array.ndim == 0) return View{};
  const View view = input(array, name);
  if (!same_shape(view, like)) {
    refuse(name, "have shape " + describe(like.shape, like.ndim) + ", not " +
                     describe(view.shape, view.ndim));
  }
  return view;
}

View optional_mask(const Array& mask, const View& like) {
  View view = optional(mask, "mask", like);
  require(is_bytes(view), "mask must be bool or uint8");
  view.dtype = DType::Bool;
  return view;
}

View output(const Array& array, const char* name, DType dtype, const std::vector<Index>& shape,
            std::initializer_list<View> inputs) {
  const View view = input(array, name);
  if (view.dtype != dtype || !is_contiguous(view) ||
      !std::equal(shape.begin(), shape.end(), view.shape, view.shape + view.ndim)) {
    refuse(name, std::string("be ") + kDTypeNames[int(dtype)] + " of shape " +
                     describe(shape.data(), shape.size()) + ", in C order");
  }
  for (const View& other : inputs) {
    if (overlap(view, other)) refuse(name, "not share memory with an input");
  }
  return view;
}

Context context_for(int workers) {
  require(workers >= 1, "workers must be at least 1");
  return Context(std::min(workers, 1024));
}

bool is_contiguous(const View& view) {
  Index step = itemsize(view.dtype);
  for (int axis = view.ndim - 1; axis >= 0; --axis) {
    if (view.shape[axis] > 1 && view.strides[axis] != step) return size(view) == 0;
    step *= view.shape[axis];
  }
  return true;
}

bool is_integer(const View& view) { return view.dtype < DType::F32; }

bool is_bytes(const View& view) { return view.dtype <= DType::U8; }

bool same_shape(const View& a, const View& b) {
  return std::equal(a.shape, a.shape + a.ndim, b.shape, b.shape + b.ndim);
}

void clear(const View& contiguous) {
  std::fill_n(static_cast<char*>(contiguous.data), size(contiguous) * itemsize(contiguous.dtype),
              0);
}

std::vector<double> to_doubles(const View& view) {
  const Index count = size(view);
  if (count == 0) return {};
  Reader<double> reader(view, count);
  const double* values = reader.read(0, count);
  return {values, values + count};
}

Scratch::Scratch(DType dtype, std::vector<Index> shape)
    : dtype_(dtype), shape_(std::move(shape)), strides_(shape_.size()) {
  Index bytes = itemsize(dtype);
  for (std::size_t axis = shape_.size(); axis-- > 0; bytes *= shape_[axis]) strides_[axis] = bytes;
  words_.resize(bytes / sizeof(uint64_t) + 1);
}

View Scratch::view() {
  return {words_.data(), dtype_, int(shape_.size()), shape_.data(), strides_.data()};
}

}  // namespace imkern::api

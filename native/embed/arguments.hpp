// The checks and conversions that stand between a caller's arrays and the kernels' views.
#pragma once

#include <initializer_list>
#include <vector>

#include "imkern/array.hpp"
#include "imkern/context.hpp"

namespace imkern::api {

void require(bool holds, const char* message);

// A view of an array that must be present. It lives as long as the array.
View input(const Array& array, const char* name);

// A view of an array that is absent, or has the shape of `like`.
View optional(const Array& array, const char* name, const View& like);
View optional_mask(const Array& mask, const View& like);

// A view of an array of this dtype and shape, in C order and apart from all the `inputs`.
View output(const Array& array, const char* name, DType dtype, const std::vector<Index>& shape,
            std::initializer_list<View> inputs);

Context context_for(int workers);
bool is_contiguous(const View& view);
bool is_integer(const View& view);
bool is_bytes(const View& view);
bool same_shape(const View& a, const View& b);
void clear(const View& contiguous);

// The values in C order.
std::vector<double> to_doubles(const View& view);

// A zeroed array in C order.
class Scratch {
 public:
  Scratch(DType dtype, std::vector<Index> shape);
  Scratch(const Scratch&) = delete;

  View view();

  template <class T>
  T* data() {
    return reinterpret_cast<T*>(words_.data());
  }

 private:
  DType dtype_;
  std::vector<Index> shape_, strides_;
  std::vector<uint64_t> words_;
};

}  // namespace imkern::api

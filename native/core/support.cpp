#include "core/support.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <stdexcept>

namespace imkern {

Index size(const View& view) {
  Index elements = 1;
  for (int axis = 0; axis < view.ndim; ++axis) elements *= view.shape[axis];
  return elements;
}

Index itemsize(DType dtype) {
  Index bytes = 0;
  visit(dtype, [&](auto zero) { bytes = sizeof zero; });
  return bytes;
}

void fail(const char* message) { throw std::invalid_argument(message); }

void* allocate(Index count, Index item_bytes) {
  constexpr Index kCacheLine = 64, kHugePage = 2 << 20;
  Index bytes;
  void* memory;
  if (__builtin_mul_overflow(count, item_bytes, &bytes)) throw std::bad_alloc();
  const bool huge = bytes >= kHugePage;
  if (posix_memalign(&memory, huge ? kHugePage : kCacheLine, bytes)) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faulting in small pages takes longer than most kernels spend on them.
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void sort_by(const double* keys, int32_t* indices, Index count) {
  std::stable_sort(indices, indices + count,
                   [keys](int32_t a, int32_t b) { return keys[a] < keys[b]; });
}

void release(void* memory) { std::free(memory); }

}  // namespace imkern

#include "core/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <stdexcept>

#if defined(__linux__)
#include <sys/mman.h>
#endif
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

namespace imkern {
namespace {

// These tell AddressSanitizer which bytes of a block a kernel may touch.
#if defined(__SANITIZE_ADDRESS__)
void forbid(const void* first, std::size_t bytes) { ASAN_POISON_MEMORY_REGION(first, bytes); }
void allow(const void* first, std::size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(first, bytes); }
#else
void forbid(const void*, std::size_t) {}
void allow(const void*, std::size_t) {}
#endif

}  // namespace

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

// malloc serves a small block several times as fast as posix_memalign does. So a block is aligned
// here, within a longer one whose address is kept just before it:
//
//   | slack | address of the whole | the caller's bytes | slack |
void* allocate(Index count, Index item_bytes) {
  constexpr Index kCacheLine = 64, kHugePage = 2 << 20;
  Index bytes;
  if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes < 0) throw std::bad_alloc();
  const bool huge = bytes >= kHugePage;
  const std::size_t alignment = huge ? kHugePage : kCacheLine;
  char* whole = static_cast<char*>(std::malloc(bytes + alignment));
  if (!whole) throw std::bad_alloc();
  // What malloc returns is aligned for a pointer, so this leaves room for one.
  const std::size_t before = alignment - (reinterpret_cast<uintptr_t>(whole) & (alignment - 1));
  char* memory = whole + before;
  std::memcpy(memory - sizeof whole, &whole, sizeof whole);
  forbid(whole, before);
  forbid(memory + bytes, alignment - before);
#ifdef MADV_HUGEPAGE
  // Faulting in small pages takes longer than most kernels spend on them.
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void release(void* memory) {
  if (!memory) return;
  char* address = static_cast<char*>(memory) - sizeof(void*);
  allow(address, sizeof(void*));
  void* whole;
  std::memcpy(&whole, address, sizeof whole);
  std::free(whole);
}

void sort_by(const double* keys, int32_t* indices, Index count) {
  std::stable_sort(indices, indices + count,
                   [keys](int32_t a, int32_t b) { return keys[a] < keys[b]; });
}

}  // namespace imkern

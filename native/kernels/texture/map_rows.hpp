// Rows of numbers, with one for each pixel or pair of a tile's row. A texture map is made by short
// loops over such rows, which are padded to whole vectors and stay in the first-level cache.
#pragma once

#include "imkern/context.hpp"
#include "kernels/texture/conversions.hpp"

namespace imkern {
namespace {

// For sums that outgrow 64 bits.
using Wide = __int128;

// Whole numbers below this are exact as doubles, with a bit to spare.
constexpr double kExactInDouble = 0x1p52;

// The double nearest to a whole number of up to 106 bits, several times as fast as by a cast.
inline double real(Wide whole) {
  if (whole == int64_t(whole)) return double(int64_t(whole));
  // Both halves convert exactly, so the only rounding is in their sum.
  constexpr int kLowBits = 53;
  constexpr int64_t kLowSpan = int64_t{1} << kLowBits;
  const int64_t high = int64_t(whole >> kLowBits), low = int64_t(whole & (kLowSpan - 1));
  return double(high) * double(kLowSpan) + double(low);
}

inline Index padded(Index width) { return (width + kLanes<int32_t> - 1) & -kLanes<int32_t>; }

// row[x] = value_at(x), in the padding too. The compiler makes vectors of this.
template <class T, class ValueAt>
[[gnu::noinline]] void fill_row(T* __restrict row, Index width, const ValueAt value_at) {
  for (Index x = 0, end = padded(width); x < end; ++x) row[x] = value_at(x);
}

// Covers a row of the image, whose pixels are `stride` apart, by calling `body(x, x · stride,
// lanes)` for vectors that start at x. There is no padding, so the last vector overlaps its
// neighbour. A row that is short or strided has vectors of one lane.
template <class Body>
[[gnu::always_inline]] inline void cover_row(Index width, Index stride, const Body& body) {
  constexpr Index kCount = kLanes<int32_t>;
  if (width < kCount || stride != 1) {
    for (Index x = 0; x < width; ++x) body(x, x * stride, std::integral_constant<Index, 1>{});
    return;
  }
  constexpr std::integral_constant<Index, kCount> lanes;
  const Index last = width - kCount;
  for (Index x = 0; x < last; x += kCount) body(x, x, lanes);
  body(last, last, lanes);
}

// Calls a checkpoint now and then, in loops whose steps are too short to pay for one each.
class Pacer {
 public:
  explicit Pacer(Context& context) : context_(context) {}

  void count(Index pairs) {
    constexpr Index kPairsPerCheckpoint = 1 << 16;
    if ((pairs_ += pairs) < kPairsPerCheckpoint) return;
    pairs_ = 0;
    context_.checkpoint();
  }

 private:
  Context& context_;
  Index pairs_ = 0;
};

}  // namespace
}  // namespace imkern
